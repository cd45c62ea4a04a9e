//! The integration tests, as one program. A test whose needs are not met shows as ignored.

mod support;

mod animate;
mod arithmetic;
mod backends;
mod catalog;
mod compare;
mod golden;
mod interpolation;
mod jwildfire;
mod kernels;
mod large;
mod manual;
mod reader;
mod render;
mod safety;
mod stand_ins;
mod vectors;
mod video;

fn main() {
    let trials = [
        animate::trials(),
        arithmetic::trials(),
        backends::trials(),
        kernels::trials(),
        catalog::trials(),
        compare::trials(),
        golden::trials(),
        interpolation::trials(),
        jwildfire::trials(),
        large::trials(),
        manual::trials(),
        reader::trials(),
        safety::trials(),
        stand_ins::trials(),
        render::trials(),
        vectors::trials(),
        video::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

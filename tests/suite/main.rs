//! The integration tests, as one program. A test whose needs are not met shows as ignored.

mod support;

mod backends;
mod catalog;
mod compare;
mod interpolation;
mod kernels;
mod reader;
mod vectors;

fn main() {
    let trials = [
        backends::trials(),
        kernels::trials(),
        catalog::trials(),
        compare::trials(),
        interpolation::trials(),
        reader::trials(),
        vectors::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

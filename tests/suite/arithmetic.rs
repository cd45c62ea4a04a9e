//! The operations that the GPU builds on its hardware's estimates give the CPU's bits.

use flamekiln::trace::{F, Tracer, Value};
use libtest_mimic::Trial;

use crate::support::{GPU, Need, trial};

/// Every mantissa, and then both ends of every exponent with both signs: zeros, denormals, infinities and NaNs too.
fn operands() -> Vec<f32> {
    let ends = (0..512).flat_map(|top| (0..64).chain((1 << 23) - 64..1 << 23).map(move |low| top << 23 | low));
    (1f32.to_bits()..2f32.to_bits()).chain(ends).map(f32::from_bits).collect()
}

fn check(formula: fn(F, F) -> F) {
    let tracer = Tracer::start();
    let result = formula(tracer.input(0), tracer.input(1));
    let (program, mut others) = (tracer.finish().program(vec![(0, result.ids()[0])]), operands());
    others.rotate_right(1001);
    let inputs = [&operands()[..], &others];
    let gpu = GPU.as_ref().unwrap().evaluate(&program, &[], &inputs).unwrap();
    for (at, (gpu, cpu)) in gpu[0].iter().zip(&program.evaluate(&[], &inputs)[0]).enumerate() {
        let is_same = gpu.to_bits() == cpu.to_bits() || gpu.is_nan() && cpu.is_nan();
        assert!(is_same, "{:e} and {:e} give {gpu:e}, not {cpu:e}", inputs[0][at], inputs[1][at]);
    }
}

pub fn trials() -> Vec<Trial> {
    let formulas = [
        ("reciprocal", (|a, _| 1.0 / a) as fn(F, F) -> F),
        ("quotient", |a, b| a / b),
        ("ln", |a, _| a.ln()),
        ("atan2", |a, b| a.atan2(b)),
    ];
    formulas
        .map(|(name, formula)| trial(format!("arithmetic::{name}::gpu"), &[Need::Gpu], move || check(formula)))
        .into()
}

//! Random numbers: each is a hash of the program's stream value and of the draw's number in tracing order.
//!
//! A draw that no output needs costs nothing, and leaves the others as they are.

use std::f64::consts::TAU;

use super::graph;
use super::plane::{Xy, polar};
use super::prim::Prim;
use super::value::{B, F, I, apply};

/// Spaces the draws' numbers far apart.
const STRIDE: u32 = 0x9e37_79b9;

fn draw(prim: Prim) -> graph::Id {
    let (stream, number) = graph::with(|graph| {
        let (stream, count) = graph.stream.as_mut().expect("a program that draws has a stream");
        *count += 1;
        (*stream, *count)
    });
    apply(prim, &[stream, I::unsigned(number.wrapping_mul(STRIDE)).0])
}

/// Runs `body` on a stream of its own, which differs for each `round`.
pub(super) fn fork<T>(round: I, body: impl FnOnce() -> T) -> T {
    if graph::with(|graph| graph.stream.is_none()) {
        return body();
    }
    let inner = round * I::unsigned(0x632b_e5ab) + random_bits();
    let outer = graph::with(|graph| graph.stream.replace((inner.0, 0)));
    let result = body();
    graph::with(|graph| graph.stream = outer);
    result
}

/// 32 random bits. The high ones are the best mixed.
pub fn random_bits() -> I {
    I(draw(Prim::Hash))
}

/// Uniform in [0, 1).
pub fn random() -> F {
    F(draw(Prim::Draw))
}

/// `floor(count · random())`.
pub fn random_below(count: impl Into<F>) -> F {
    (random() * count.into()).floor()
}

pub fn coin() -> B {
    random_bits().lt(0)
}

/// A point of the unit circle.
pub fn random_direction() -> Xy {
    polar(1.0, random() * TAU)
}

/// The field's stand-in for a normal distribution: the sum of four uniform numbers, less 2.
pub fn gaussian() -> F {
    let pair = |bits: I| bits.shr_unsigned(16) + ((bits ^ bits.shr_unsigned(16)) & 0xffff);
    (pair(random_bits()) + pair(random_bits()) - 2 * 0xffff).real() / 65536.0
}

//! Random numbers. One hash serves a whole step: draw number k is that hash times the k-th power of a multiplier, plus
//! the step's key.
//!
//! So the draws of a step lie on the lattice of a good congruential generator, which each step shifts anew. A draw that
//! no output needs costs nothing, and leaves the others as they are.

use std::f64::consts::TAU;

use super::graph;
use super::plane::{Xy, polar};
use super::prim::Prim;
use super::value::{B, F, I, apply};

/// From Steele and Vigna's "Computationally easy, spectrally good multipliers", for a modulus of 2^32.
const MULTIPLIER: u32 = 0x915f_77f5;

/// What a program's draws are made from.
#[derive(Clone, Copy, Debug)]
pub struct Dice {
    /// A [`hash`] that differs from lane to lane.
    pub bits: I,
    pub key: I,
    /// The number of the last draw.
    pub count: u32,
}

/// Mixes the bits of `a + b`.
pub fn hash(a: I, b: I) -> I {
    I(apply(Prim::Hash, &[a.0, b.0]))
}

/// Runs `body` on dice of its own, which differ for each `round`.
pub(super) fn fork<T>(round: I, body: impl FnOnce() -> T) -> T {
    let Some(Dice { key, .. }) = graph::with(|graph| graph.dice) else { return body() };
    let bits = hash(round * I::unsigned(0x632b_e5ab), random_bits());
    let outer = graph::with(|graph| graph.dice.replace(Dice { bits, key, count: 0 }));
    let result = body();
    graph::with(|graph| graph.dice = outer);
    result
}

/// 32 random bits. Only the high ones are independent of other draws.
pub fn random_bits() -> I {
    let Dice { bits, key, count } = graph::with(|graph| {
        let dice = graph.dice.as_mut().expect("a program that draws has dice");
        dice.count += 1;
        *dice
    });
    bits * I::unsigned(MULTIPLIER.wrapping_pow(count)) + key
}

/// Uniform in [0, 1).
pub fn random() -> F {
    F(apply(Prim::Unit, &[random_bits().0]))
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
    let quarter = || random_bits() >> 2;
    (quarter() + quarter() + quarter() + quarter()).real() / f64::from(1 << 30)
}

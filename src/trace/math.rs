//! The transcendental functions, as polynomials over IEEE operations, so that they round alike on every machine.
//!
//! Each is written once over [`Arith`]: with `f32` or `f64` it is a CPU loop's body, and with the CUDA back end's text
//! type it prints itself. The coefficients are Chebyshev fits, lowest order first. A NaN always gives a NaN.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};
use std::ops::{Add, Mul, Neg, Sub};

/// The operations that the functions of this module are made of.
pub trait Arith: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
    type Mask: Copy;
    const DOUBLE: bool;

    fn lit(value: f64) -> Self;
    fn fma(self, b: Self, c: Self) -> Self;
    /// In single precision, the product with the divisor's rounded reciprocal, which takes a GPU half as long as a
    /// division. A denormal divisor or reciprocal counts as zero.
    fn quotient(self, divisor: Self) -> Self;
    fn abs(self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn pick(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Changes the sign if the lowest bits of `a` and `b` differ.
    fn flip(self, a: Self, b: Self) -> Self;
    /// Two to the power of the integer in the lowest bits.
    fn pow2(self) -> Self;
    /// A mantissa in [2/3, 4/3) and its binary exponent.
    fn split(self) -> (Self, Self);
    /// `value` for a positive normal number, and otherwise its logarithm's limit. A denormal counts as zero.
    fn ln_or(self, value: Self) -> Self;
}

/// Adding this rounds to an integer, which is left in the lowest bits.
#[inline(always)]
fn rounder<T: Arith>() -> T {
    T::lit(if T::DOUBLE { 6755399441055744.0 } else { 12582912.0 })
}

#[inline(always)]
fn horner<T: Arith, const N: usize>(x: T, terms: [f64; N]) -> T {
    let mut sum = T::lit(terms[N - 1]);
    for i in (0..N - 1).rev() {
        sum = sum.fma(x, T::lit(terms[i]));
    }
    sum
}

#[inline(always)]
fn polynomial<T: Arith, const S: usize, const D: usize>(x: T, single: [f64; S], double: [f64; D]) -> T {
    if T::DOUBLE { horner(x, double) } else { horner(x, single) }
}

/// The angle in half turns, within ±1/2, and two values whose parities say whether a half turn is left over.
/// The second rounding keeps huge angles bounded and evenly spread.
#[inline(always)]
fn half_turns<T: Arith>(x: T) -> (T, T, T) {
    let first = x.fma(T::lit(FRAC_1_PI), rounder());
    let rest = x.fma(T::lit(FRAC_1_PI), rounder::<T>() - first);
    let second = rest + rounder();
    (rest - (second - rounder()), first, second)
}

/// Absolute error: about two ulps of 1, plus one ulp of the angle.
#[inline(always)]
pub fn sin<T: Arith>(x: T) -> T {
    let (t, first, second) = half_turns(x);
    #[rustfmt::skip]
    let sum = polynomial(t * t, [PI, -5.16771008, 2.55007739, -0.598290411, 0.0776559123], [
        PI, -5.167712780049969, 2.5501640398773007, -0.5992645293189447, 0.0821458865731029,
        -0.007370430505916944, 0.0004662998161898394, -2.1903497074626018e-05, 7.697826768224191e-07,
    ]);
    (sum * t).flip(first, second)
}

/// Absolute error as for [`sin`].
#[inline(always)]
pub fn cos<T: Arith>(x: T) -> T {
    let (t, first, second) = half_turns(x);
    #[rustfmt::skip]
    let sum = polynomial(t * t, [1.0, -4.9348022, 4.05871141, -1.33523996, 0.235074368, -0.0246271116], [
        1.0, -4.934802200544679, 4.0587121264167685, -1.3352627688545824, 0.23533063035860233,
        -0.025806891384027284, 0.0019295742401671152, -0.00010463763434072599, 4.301203720851614e-06,
        -1.3479054836358117e-07,
    ]);
    sum.flip(first, second)
}

/// Within four ulps. The sign of a zero is ignored, and the origin has angle 0.
#[inline(always)]
pub fn atan2<T: Arith>(y: T, x: T) -> T {
    let zero = T::lit(0.0);
    let steep = x.abs().less(y.abs());
    let (small, large) = (T::pick(steep, x, y).abs(), T::pick(steep, y, x).abs());
    let t = small.quotient(large + T::lit(if T::DOUBLE { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() }));
    let square = t * t;
    #[rustfmt::skip]
    let sum = polynomial(square, [
        -0.333333231, 0.199986812, -0.142570449, 0.108657591, -0.0800968172, 0.0489143215, -0.0200267476,
        0.00386673891,
    ], [
        -0.3333333333333333, 0.1999999999999753, -0.14285714285384132, 0.11111111093490827, -0.09090908590891934,
        0.07692298971033217, -0.06666564699289104, 0.05881506877793656, -0.052579733342841106,
        0.04737749579527779, -0.04260356632601652, 0.03749486812535247, -0.031277189066996385,
        0.023696731580048622, -0.015535152475414177, 0.008368931178450162, -0.0034958859739163094,
        0.0010496035084968515, -0.00019996189377901382, 1.806195461861215e-05,
    ]);
    let octant = (sum * square).fma(t, t);
    let quadrant = T::pick(steep, T::lit(FRAC_PI_2) - octant, octant);
    let half = T::pick(x.less(zero), T::lit(PI) - quadrant, quadrant);
    T::pick(y.less(zero), -half, half)
}

/// Within three ulps. Underflows to 0 without denormals, and overflows half a binade early.
#[inline(always)]
pub fn exp<T: Arith>(x: T) -> T {
    let (low, high, ln2_tail) =
        if T::DOUBLE { (-709.0, 710.0, 2.3190468138462996e-17) } else { (-88.0, 89.0, -1.904654323148236e-9) };
    let x = T::pick(x.less(T::lit(low)), T::lit(low), x);
    let x = T::pick(T::lit(high).less(x), T::lit(high), x);
    let rounded = x.fma(T::lit(LOG2_E), rounder());
    let whole = rounded - rounder();
    let rest = whole.fma(T::lit(-ln2_tail), whole.fma(T::lit(-LN_2), x));
    #[rustfmt::skip]
    let sum = polynomial(rest, [1.0, 1.0, 0.499993719, 0.16666577, 0.0418756764, 0.00836317763], [
        1.0, 1.0, 0.5000000000000006, 0.1666666666666667, 0.041666666666573086, 0.008333333333326136,
        0.0013888888932508548, 0.00019841269874815834, 2.4801504321690158e-05, 2.7557255406285044e-06,
        2.7626367775723217e-07, 2.5105214474751413e-08,
    ]);
    sum * rounded.pow2()
}

/// Within three ulps. A denormal counts as zero.
#[inline(always)]
pub fn ln<T: Arith>(x: T) -> T {
    let (mantissa, exponent) = x.split();
    let t = mantissa - T::lit(1.0);
    #[rustfmt::skip]
    let sum = polynomial(t, [
        -0.499999856, 0.333333202, -0.250041462, 0.200037803, -0.164830175, 0.141183099, -0.150407637, 0.13425749,
    ], [
        -0.49999999999999994, 0.3333333333333333, -0.2500000000000761, 0.20000000000007292, -0.16666666664412896,
        0.1428571428355438, -0.12500000258367291, 0.11111111358713932, -0.0999998500191164, 0.09090894718066429,
        -0.08333831458095989, 0.07692785032479312, -0.07132844225315155, 0.06657072104827468,
        -0.06373347905830112, 0.06000536404795356, -0.04654923911241156, 0.04400369243072337,
        -0.08466866046871965, 0.08082022805971766,
    ]);
    x.ln_or(exponent.fma(T::lit(LN_2), (sum * t).fma(t, t)))
}

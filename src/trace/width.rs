//! The two widths of the arithmetic.

use std::ops::Div;

use super::math::Arith;

/// `f32` or `f64`. A value of the same size also carries an integer or a truth value, as its bits.
pub trait Width:
    Arith<Mask = bool> + Div<Output = Self> + bytemuck::Pod + PartialOrd + Default + Send + Sync + std::fmt::Debug
{
    /// The value that carries an integer.
    fn word(bits: u32) -> Self;
    /// The integer that this value carries.
    fn bits(self) -> u32;
    /// The value that carries a truth value: all ones or all zeros.
    fn mask(truth: bool) -> Self;
    /// The truth value that this value carries.
    fn truth(self) -> bool;
    fn widen(self) -> f64;
    fn from_int(int: i32) -> Self;
    /// Rounds down into the range of `i32`. NaN gives the lowest integer.
    fn floor_int(self) -> i32;
    /// See [`super::F::floor_near`].
    fn floor_near(self) -> i32;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn trunc(self) -> Self;
    fn round_even(self) -> Self;
}

macro_rules! width {
    ($real:ident, $unsigned:ident, $signed:ident) => {
        impl Width for $real {
            #[inline(always)]
            fn word(bits: u32) -> Self {
                Self::from_bits(bits.into())
            }
            #[inline(always)]
            fn bits(self) -> u32 {
                self.to_bits() as _
            }
            #[inline(always)]
            fn mask(truth: bool) -> Self {
                Self::from_bits($unsigned::from(truth).wrapping_neg())
            }
            #[inline(always)]
            fn truth(self) -> bool {
                self.to_bits().cast_signed() < 0
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn from_int(int: i32) -> Self {
                int as _
            }
            #[inline(always)]
            fn floor_int(self) -> i32 {
                let low = if self > -2147483648.0 { self } else { -2147483648.0 };
                let clamped = if low < 2147483520.0 { low } else { 2147483520.0 };
                // SAFETY: the value is now finite and within i32. A saturating cast would not be vectorised.
                unsafe { clamped.floor().to_int_unchecked() }
            }
            #[inline(always)]
            fn floor_near(self) -> i32 {
                // The sum's low bits hold the integer. In double precision they would wrap.
                let (sum, rounder) = ((self.floor() + 12582912.0).bits(), $real::bits(12582912.0));
                if Self::DOUBLE { self.floor_int() } else { sum.wrapping_sub(rounder).cast_signed() }
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn floor(self) -> Self {
                self.floor()
            }
            #[inline(always)]
            fn trunc(self) -> Self {
                self.trunc()
            }
            #[inline(always)]
            fn round_even(self) -> Self {
                self.round_ties_even()
            }
        }

        impl Arith for $real {
            type Mask = bool;
            const DOUBLE: bool = $unsigned::BITS == 64;

            #[inline(always)]
            fn lit(value: f64) -> Self {
                value as _
            }
            #[inline(always)]
            fn fma(self, b: Self, c: Self) -> Self {
                self.mul_add(b, c)
            }
            #[inline(always)]
            fn quotient(self, divisor: Self) -> Self {
                let flush = |x: Self| if x.abs() < Self::MIN_POSITIVE { $real::copysign(0.0, x) } else { x };
                if Self::DOUBLE { self / divisor } else { self * flush(1.0 / flush(divisor)) }
            }
            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }
            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn pick(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }
            #[inline(always)]
            fn flip(self, a: Self, b: Self) -> Self {
                Self::from_bits(self.to_bits() ^ ((a.to_bits() ^ b.to_bits()) << ($unsigned::BITS - 1)))
            }
            #[inline(always)]
            fn pow2(self) -> Self {
                Self::from_bits((self.to_bits() << (Self::MANTISSA_DIGITS - 1)).wrapping_add($real::to_bits(1.0)))
            }
            #[inline(always)]
            fn split(self) -> (Self, Self) {
                let shift = Self::MANTISSA_DIGITS - 1;
                let exponent: $signed = self.to_bits().wrapping_sub($real::to_bits(2.0 / 3.0)).cast_signed() >> shift;
                let mantissa = self.to_bits().wrapping_sub(exponent.cast_unsigned() << shift);
                (Self::from_bits(mantissa), Self::from_int(exponent as _))
            }
            #[inline(always)]
            fn ln_or(self, value: Self) -> Self {
                let low = if self.abs() < Self::MIN_POSITIVE { Self::NEG_INFINITY } else { Self::NAN };
                let high = if self == Self::INFINITY { self } else { value };
                if self >= Self::MIN_POSITIVE { high } else { low }
            }
        }
    };
}

width!(f32, u32, i32);
width!(f64, u64, i64);

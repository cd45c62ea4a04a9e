//! The traced scalar types and their arithmetic.

use std::ops::*;

use super::control::select;
use super::graph::{self, Id, Op, Ty};
use super::prim::Prim;

/// A real number, of the program's width.
#[derive(Clone, Copy, Debug)]
pub struct F(pub(super) Id);

/// A 32-bit integer that wraps. It is signed unless a method says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct I(pub(super) Id);

/// A truth value. Combine with `&`, `|`, `^` and `!`.
#[derive(Clone, Copy, Debug)]
pub struct B(pub(super) Id);

#[inline(never)]
pub(super) fn apply(prim: Prim, args: &[Id]) -> Id {
    graph::with(|graph| graph.apply(prim, args))
}

#[inline(never)]
fn constant(bits: u64, ty: Ty) -> Id {
    graph::with(|graph| graph.leaf(Op::Const(bits), ty, 0))
}

impl From<f64> for F {
    fn from(value: f64) -> Self {
        Self(constant(value.to_bits(), Ty::Real))
    }
}

impl From<i32> for I {
    fn from(value: i32) -> Self {
        Self(constant(value.cast_unsigned().into(), Ty::Int))
    }
}

impl From<bool> for B {
    fn from(value: bool) -> Self {
        Self(constant(value.into(), Ty::Bool))
    }
}

macro_rules! operators {
    ($ty:ident, $plain:ident: $($op:ident $method:ident $assign:ident $assign_method:ident $prim:ident),*) => {$(
        impl<T: Into<$ty>> $op<T> for $ty {
            type Output = $ty;
            #[inline(never)]
            fn $method(self, other: T) -> $ty {
                $ty(apply(Prim::$prim, &[self.0, other.into().0]))
            }
        }
        impl $op<$ty> for $plain {
            type Output = $ty;
            #[inline(never)]
            fn $method(self, other: $ty) -> $ty {
                $op::$method($ty::from(self), other)
            }
        }
        impl<T: Into<$ty>> $assign<T> for $ty {
            fn $assign_method(&mut self, other: T) {
                *self = $op::$method(*self, other);
            }
        }
    )*};
}

operators!(F, f64: Add add AddAssign add_assign Add, Sub sub SubAssign sub_assign Sub,
    Mul mul MulAssign mul_assign Mul, Div div DivAssign div_assign Div);
operators!(I, i32: Add add AddAssign add_assign IAdd, Sub sub SubAssign sub_assign ISub,
    Mul mul MulAssign mul_assign IMul, Rem rem RemAssign rem_assign IRem,
    BitAnd bitand BitAndAssign bitand_assign IAnd, BitOr bitor BitOrAssign bitor_assign IOr,
    BitXor bitxor BitXorAssign bitxor_assign IXor, Shl shl ShlAssign shl_assign Shl, Shr shr ShrAssign shr_assign Sar);
operators!(B, bool: BitAnd bitand BitAndAssign bitand_assign And, BitOr bitor BitOrAssign bitor_assign Or,
    BitXor bitxor BitXorAssign bitxor_assign Xor);

macro_rules! methods {
    ($ty:ident: $($(#[$doc:meta])* $name:ident($($arg:ident)?) -> $out:ident = $prim:ident;)*) => {
        impl $ty {$(
            $(#[$doc])*
            pub fn $name(self $(, $arg: impl Into<$ty>)?) -> $out {
                $out(apply(Prim::$prim, &[self.0 $(, $arg.into().0)?]))
            }
        )*}
    };
}

methods! { F:
    abs() -> F = Abs;
    sqrt() -> F = Sqrt;
    floor() -> F = Floor;
    trunc() -> F = Trunc;
    /// Rounds to the nearest integer, ties to even.
    rint() -> F = Rint;
    sin() -> F = Sin;
    cos() -> F = Cos;
    exp() -> F = Exp;
    ln() -> F = Ln;
    atan2(x) -> F = Atan2;
    /// Gives `other` if either is NaN.
    min(other) -> F = Min;
    /// Gives `other` if either is NaN.
    max(other) -> F = Max;
    lt(other) -> B = Less;
    le(other) -> B = AtMost;
    eq(other) -> B = Equal;
    /// Rounds down into the range of `i32`. NaN gives the lowest integer.
    floor_int() -> I = FloorInt;
    /// Rounds down if within ±2^22. Anything else, NaN included, gives some integer beyond that, so use it only as a
    /// coordinate that is then checked.
    floor_near() -> I = FloorNear;
    /// Rounds down into 0..=`last`. NaN gives 0.
    index(last) -> I = Index;
}

methods! { I:
    real() -> F = ToReal;
    lt(other) -> B = ILess;
    eq(other) -> B = IEqual;
    /// `<`, reading both as unsigned.
    below(other) -> B = Below;
    /// `>>`, reading the value as unsigned.
    shr_unsigned(count) -> I = Shr;
}

impl Neg for F {
    type Output = F;
    fn neg(self) -> F {
        F(apply(Prim::Neg, &[self.0]))
    }
}

impl Not for B {
    type Output = B;
    fn not(self) -> B {
        B(apply(Prim::Not, &[self.0]))
    }
}

impl std::iter::Sum for F {
    fn sum<T: Iterator<Item = F>>(terms: T) -> F {
        terms.fold(0.0.into(), |sum, term| sum + term)
    }
}

/// C's `fmod`: the remainder has the sign of `x`.
pub fn fmod(x: F, divisor: impl Into<F>) -> F {
    let divisor = divisor.into();
    x - divisor * x.over(divisor).trunc()
}

impl F {
    pub fn gt(self, other: impl Into<F>) -> B {
        other.into().lt(self)
    }

    pub fn ge(self, other: impl Into<F>) -> B {
        other.into().le(self)
    }

    pub fn ne(self, other: impl Into<F>) -> B {
        !self.eq(other)
    }

    /// A correctly rounded division, for quotients that must come out whole. `/` multiplies by a reciprocal.
    pub fn over(self, divisor: impl Into<F>) -> F {
        let divisor = divisor.into();
        F(graph::with(|graph| graph.plain(Prim::Over, &[self.0, divisor.0])))
    }

    pub fn square(self) -> F {
        self * self
    }

    /// NaN gives `low`.
    pub fn clamp(self, low: impl Into<F>, high: impl Into<F>) -> F {
        self.max(low).min(high)
    }

    pub fn ceil(self) -> F {
        -(-self).floor()
    }

    /// Rounds to the nearest integer, ties away from zero.
    pub fn round(self) -> F {
        (self + select(self.lt(0.0), -0.5, 0.5)).trunc()
    }

    /// `self - floor(self)`.
    pub fn fract(self) -> F {
        self - self.floor()
    }

    /// C's conversion to `int`: toward zero.
    pub fn int(self) -> I {
        self.trunc().floor_int()
    }

    /// Whether a whole number is odd.
    pub fn is_odd(self) -> B {
        (self * 0.5).fract().ne(0.0)
    }

    /// -1, 0 or 1.
    pub fn signum(self) -> F {
        select(self.lt(0.0), -1.0, select(self.gt(0.0), 1.0, 0.0))
    }

    pub fn negate_if(self, condition: B) -> F {
        select(condition, -self, self)
    }

    /// Double precision's epsilon in place of zero: the usual guard of a divisor.
    pub fn nonzero(self) -> F {
        select(self.eq(0.0), f64::EPSILON, self)
    }

    /// Goes from `self` to `other` as `t` goes from 0 to 1.
    pub fn lerp(self, other: impl Into<F>, t: impl Into<F>) -> F {
        self + (other.into() - self) * t.into()
    }

    pub fn sin_cos(self) -> (F, F) {
        (self.sin(), self.cos())
    }

    pub fn tan(self) -> F {
        self.sin() / self.cos()
    }

    pub fn atan(self) -> F {
        self.atan2(1.0)
    }

    pub fn asin(self) -> F {
        self.atan2(((1.0 - self) * (1.0 + self)).sqrt())
    }

    pub fn acos(self) -> F {
        ((1.0 - self) * (1.0 + self)).sqrt().atan2(self)
    }

    pub fn sinh(self) -> F {
        // The difference cancels near zero, where a short series is exact.
        let series = self + self * self.square() * (self.square() * (1.0 / 120.0) + 1.0 / 6.0);
        select(self.abs().lt(0.01), series, self.exp() * 0.5 - 0.5 / self.exp())
    }

    pub fn cosh(self) -> F {
        self.exp() * 0.5 + 0.5 / self.exp()
    }

    pub fn tanh(self) -> F {
        1.0 - 2.0 / ((self * 2.0).exp() + 1.0)
    }

    /// The power of a base that is not negative.
    pub fn powf(self, exponent: impl Into<F>) -> F {
        let exponent = exponent.into();
        (select(exponent.eq(0.0), 1.0, self).ln() * exponent).exp()
    }

    /// C's `pow`: a negative base is allowed with a whole exponent, and gives NaN otherwise.
    pub fn pow(self, exponent: impl Into<F>) -> F {
        let exponent = exponent.into();
        let sign = select(exponent.floor().eq(exponent), select(exponent.is_odd(), -1.0, 1.0), f64::NAN);
        self.abs().powf(exponent) * select(self.lt(0.0), sign, 1.0)
    }

    /// Whether neither this nor `other` is NaN or beyond ±`limit`.
    pub fn both_within(self, other: F, limit: impl Into<F>) -> B {
        B(apply(Prim::Within, &[self.0, other.0, limit.into().0]))
    }
}

impl I {
    /// The integer with these bits.
    pub fn unsigned(bits: u32) -> I {
        bits.cast_signed().into()
    }

    pub fn ne(self, other: impl Into<I>) -> B {
        !self.eq(other)
    }

    pub fn is_odd(self) -> B {
        (self & 1).eq(1)
    }

    /// The pool's integer at this index.
    pub fn fetch(self) -> I {
        I(graph::with(|graph| graph.fetch(self.0, 0, Ty::Int)))
    }
}

impl B {
    /// The same value. A [`select`] on it skips its second arm, however cheap that is.
    pub fn usually(self) -> B {
        B(apply(Prim::Usually, &[self.0]))
    }

    /// 1 or 0.
    pub fn real(self) -> F {
        select(self, 1.0, 0.0)
    }
}

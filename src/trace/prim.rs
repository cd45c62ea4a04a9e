//! The primitive operations: for each, its types, its cost, its CUDA spelling and its meaning on the CPU.

use super::graph::Ty;
use super::kernel::{Handler, Kernel, MOST_OPERANDS, MOST_RESULTS, map_any};
use super::math;
use super::width::Width;

/// A 32-bit finaliser (Wellons' low-bias constants) without its last shift, which changes only the low half.
#[inline(always)]
fn scramble(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x21f0_aaad);
    (x ^ (x >> 15)).wrapping_mul(0x735a_2d97)
}

macro_rules! unwrap {
    (Real, $value:expr) => {
        $value
    };
    (Int, $value:expr) => {
        $value.bits()
    };
    (Bool, $value:expr) => {
        $value.truth()
    };
}

macro_rules! wrap {
    ($R:ident, Real, $value:expr) => {
        $value
    };
    ($R:ident, Int, $value:expr) => {
        $R::word($value)
    };
    ($R:ident, Bool, $value:expr) => {
        $R::mask($value)
    };
}

macro_rules! prims {
    ($R:ident; $($name:ident($($arg:ident: $ty:ident),*) -> $out:ident, $cost:literal, $cuda:literal, $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Prim { $($name),* }

        impl Prim {
            /// The result's type. That of `Select` is really the type of its arms.
            pub fn ty(self) -> Ty {
                match self { $(Self::$name => Ty::$out),* }
            }

            pub fn arity(self) -> usize {
                match self { $(Self::$name => [$(Ty::$ty),*].len()),* }
            }

            /// Roughly the number of GPU instructions.
            pub fn cost(self) -> u32 {
                match self { $(Self::$name => $cost),* }
            }

            /// A CUDA expression with `$0`, `$1` and `$2` for the operands. See `cuda/prelude.cuh`.
            pub fn cuda(self) -> &'static str {
                match self { $(Self::$name => $cuda),* }
            }

            /// The CPU's loop, given a bit for each uniform operand.
            pub(super) fn handler<R: Width>(self, uniform: u32) -> Handler<R> {
                match self { $(Self::$name => {
                    struct Body;
                    impl Kernel for Body {
                        const OPERANDS: usize = [$(Ty::$ty),*].len();

                        #[inline(always)]
                        fn compute<R: Width>(&[$($arg,)* ..]: &[R; MOST_OPERANDS]) -> [R; MOST_RESULTS] {
                            [scalar::$name($($arg),*); MOST_RESULTS]
                        }
                    }
                    map_any::<R, Body>(uniform)
                })* }
            }
        }

        /// Each operation on one lane.
        #[expect(non_snake_case, reason = "the functions have their operations' names")]
        pub(super) mod scalar {
            use super::*;
            $(
                #[inline(always)]
                pub fn $name<$R: Width>($($arg: $R),*) -> $R {
                    $(let $arg = unwrap!($ty, $arg);)*
                    wrap!($R, $out, $body)
                }
            )*
        }
    };
}

prims! { R;
    Add(a: Real, b: Real) -> Real, 1, "$0 + $1", a + b;
    Sub(a: Real, b: Real) -> Real, 1, "$0 - $1", a - b;
    Mul(a: Real, b: Real) -> Real, 1, "$0 * $1", a * b;
    Div(a: Real, b: Real) -> Real, 7, "quotient($0, $1)", a.quotient(b);
    Over(a: Real, b: Real) -> Real, 10, "$0 / $1", a / b;
    MulAdd(a: Real, b: Real, c: Real) -> Real, 1, "fma($0, $1, $2)", a.fma(b, c);
    MulSub(a: Real, b: Real, c: Real) -> Real, 1, "fma($0, $1, -$2)", a.fma(b, -c);
    SubMul(a: Real, b: Real, c: Real) -> Real, 1, "fma(-$0, $1, $2)", (-a).fma(b, c);
    Neg(a: Real) -> Real, 0, "-$0", -a;
    Abs(a: Real) -> Real, 0, "fabs($0)", a.abs();
    Min(a: Real, b: Real) -> Real, 2, "$0 < $1 ? $0 : $1", if a < b { a } else { b };
    Max(a: Real, b: Real) -> Real, 2, "$0 > $1 ? $0 : $1", if a > b { a } else { b };
    Sqrt(a: Real) -> Real, 9, "sqrt($0)", a.sqrt();
    Floor(a: Real) -> Real, 2, "floor($0)", a.floor();
    Trunc(a: Real) -> Real, 2, "trunc($0)", a.trunc();
    Rint(a: Real) -> Real, 2, "rint($0)", a.round_even();
    Sin(a: Real) -> Real, 14, "poly_sin($0)", math::sin(a);
    Cos(a: Real) -> Real, 10, "poly_cos($0)", math::cos(a);
    Exp(a: Real) -> Real, 16, "poly_exp($0)", math::exp(a);
    Ln(a: Real) -> Real, 17, "poly_ln($0)", math::ln(a);
    Atan2(a: Real, b: Real) -> Real, 26, "poly_atan2($0, $1)", math::atan2(a, b);
    Less(a: Real, b: Real) -> Bool, 1, "$0 < $1", a < b;
    AtMost(a: Real, b: Real) -> Bool, 1, "$0 <= $1", a <= b;
    Equal(a: Real, b: Real) -> Bool, 1, "$0 == $1", a == b;
    Within(a: Real, b: Real, c: Real) -> Bool, 2, "(fabs($0) <= $2) & (fabs($1) <= $2)", (a.abs() <= c) & (b.abs() <= c);
    Select(a: Bool, b: Real, c: Real) -> Real, 1, "$0 ? $1 : $2", if a { b } else { c };
    And(a: Bool, b: Bool) -> Bool, 1, "$0 & $1", a & b;
    Or(a: Bool, b: Bool) -> Bool, 1, "$0 | $1", a | b;
    Xor(a: Bool, b: Bool) -> Bool, 1, "$0 != $1", a ^ b;
    Usually(a: Bool) -> Bool, 0, "$0", a;
    Not(a: Bool) -> Bool, 0, "!$0", !a;
    FloorInt(a: Real) -> Int, 4, "floor_int($0)", a.floor_int().cast_unsigned();
    FloorNear(a: Real) -> Int, 1, "floor_near($0)", a.floor_near().cast_unsigned();
    Index(a: Real, b: Real) -> Int, 4, "index_int($0, $1)", {
        let low = if a > R::lit(0.0) { a } else { R::lit(0.0) };
        (if b < low { b } else { low }).floor_int().cast_unsigned()
    };
    ToReal(a: Int) -> Real, 2, "(real)(int)$0", R::from_int(a.cast_signed());
    IAdd(a: Int, b: Int) -> Int, 1, "$0 + $1", a.wrapping_add(b);
    ISub(a: Int, b: Int) -> Int, 1, "$0 - $1", a.wrapping_sub(b);
    IMul(a: Int, b: Int) -> Int, 1, "$0 * $1", a.wrapping_mul(b);
    IMulAdd(a: Int, b: Int, c: Int) -> Int, 1, "$0 * $1 + $2", a.wrapping_mul(b).wrapping_add(c);
    IRem(a: Int, b: Int) -> Int, 20, "remainder_int($0, $1)", a.cast_signed().checked_rem(b.cast_signed()).unwrap_or(0).cast_unsigned();
    IAnd(a: Int, b: Int) -> Int, 1, "$0 & $1", a & b;
    IOr(a: Int, b: Int) -> Int, 1, "$0 | $1", a | b;
    IXor(a: Int, b: Int) -> Int, 1, "$0 ^ $1", a ^ b;
    Shl(a: Int, b: Int) -> Int, 1, "$0 << ($1 & 31)", a.wrapping_shl(b);
    Shr(a: Int, b: Int) -> Int, 1, "$0 >> ($1 & 31)", a.wrapping_shr(b);
    Sar(a: Int, b: Int) -> Int, 1, "(u32)((int)$0 >> ($1 & 31))", a.cast_signed().wrapping_shr(b).cast_unsigned();
    ILess(a: Int, b: Int) -> Bool, 1, "(int)$0 < (int)$1", a.cast_signed() < b.cast_signed();
    Below(a: Int, b: Int) -> Bool, 1, "$0 < $1", a < b;
    IEqual(a: Int, b: Int) -> Bool, 1, "$0 == $1", a == b;
    Hash(a: Int, b: Int) -> Int, 7, "scramble($0 + $1)", scramble(a.wrapping_add(b));
    Unit(a: Int) -> Real, 3, "(real)(__uint_as_float(($0 >> 9) + 0x3f800000) - 1)", R::lit((f32::from_bits((a >> 9) + 0x3f80_0000) - 1.0).into());
}

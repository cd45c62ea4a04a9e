//! Traced points: in the plane, where they are also complex numbers, and in space.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::control::select;
use super::value::F;

/// A point of the plane. The product and quotient of two are those of complex numbers.
#[derive(Clone, Copy, Debug)]
pub struct Xy {
    pub x: F,
    pub y: F,
}

/// A point of space.
#[derive(Clone, Copy, Debug)]
pub struct Xyz {
    pub x: F,
    pub y: F,
    pub z: F,
}

pub fn xy(x: impl Into<F>, y: impl Into<F>) -> Xy {
    Xy { x: x.into(), y: y.into() }
}

pub fn xyz(x: impl Into<F>, y: impl Into<F>, z: impl Into<F>) -> Xyz {
    Xyz { x: x.into(), y: y.into(), z: z.into() }
}

/// `radius · (cos angle, sin angle)`.
pub fn polar(radius: impl Into<F>, angle: F) -> Xy {
    xy(angle.cos(), angle.sin()) * radius.into()
}

macro_rules! vector {
    ($ty:ident { $($axis:ident),* }) => {
        impl $ty {
            /// Applies a function to each coordinate.
            pub fn map(self, mut function: impl FnMut(F) -> F) -> Self {
                Self { $($axis: function(self.$axis)),* }
            }

            /// Applies a function to each pair of like coordinates.
            pub fn zip(self, other: Self, mut function: impl FnMut(F, F) -> F) -> Self {
                Self { $($axis: function(self.$axis, other.$axis)),* }
            }

            pub fn dot(self, other: Self) -> F {
                [$(self.$axis * other.$axis),*].into_iter().sum()
            }

            /// The square of the length.
            pub fn norm2(self) -> F {
                self.dot(self)
            }

            pub fn norm(self) -> F {
                self.norm2().sqrt()
            }
        }

        impl Add for $ty {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                self.zip(other, F::add)
            }
        }

        impl Sub for $ty {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                self.zip(other, F::sub)
            }
        }

        impl Neg for $ty {
            type Output = Self;
            fn neg(self) -> Self {
                self.map(F::neg)
            }
        }

        impl<T: Into<F>> Mul<T> for $ty {
            type Output = Self;
            fn mul(self, factor: T) -> Self {
                let factor = factor.into();
                self.map(|axis| axis * factor)
            }
        }

        impl<T: Into<F>> Div<T> for $ty {
            type Output = Self;
            fn div(self, divisor: T) -> Self {
                self * (1.0 / divisor.into())
            }
        }
    };
}

vector!(Xy { x, y });
vector!(Xyz { x, y, z });

impl Mul for Xy {
    type Output = Xy;
    fn mul(self, other: Xy) -> Xy {
        xy(self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x)
    }
}

impl Div for Xy {
    type Output = Xy;
    fn div(self, other: Xy) -> Xy {
        self * other.conj() / other.norm2()
    }
}

impl Xy {
    /// `atan2(y, x)`.
    pub fn angle(self) -> F {
        self.y.atan2(self.x)
    }

    pub fn conj(self) -> Xy {
        xy(self.x, -self.y)
    }

    /// `(y, x)`.
    pub fn swap(self) -> Xy {
        xy(self.y, self.x)
    }

    /// Turns from the x axis toward the y axis.
    pub fn rotate(self, angle: F) -> Xy {
        self * polar(1.0, angle)
    }

    pub fn exp(self) -> Xy {
        polar(self.x.exp(), self.y)
    }

    pub fn ln(self) -> Xy {
        xy(self.norm2().ln() * 0.5, self.angle())
    }

    /// The two parts of a square root, given the point's length, without cancellation: the larger in size, then the
    /// other, with the sign of y. The larger is the real part unless x is negative.
    pub fn sqrt_parts(self, length: F) -> (F, F) {
        let twice = ((length + self.x.abs()) * 2.0).sqrt();
        (twice * 0.5, self.y / (twice + 1e-30))
    }

    /// The principal square root.
    pub fn sqrt(self) -> Xy {
        let (large, small) = self.sqrt_parts(self.norm());
        select(self.x.lt(0.0), xy(small.abs(), large.negate_if(self.y.lt(0.0))), xy(large, small))
    }

    pub fn with_z(self, z: impl Into<F>) -> Xyz {
        xyz(self.x, self.y, z)
    }
}

impl Xyz {
    pub fn xy(self) -> Xy {
        xy(self.x, self.y)
    }
}

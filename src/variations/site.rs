//! What a formula sees of the xform that it is part of.

use super::{Flavor, Form, Stage};
use crate::trace::{B, F, Xy, Xyz};

pub struct Site {
    /// The input. In the main stage, a change is seen by the variations that follow.
    pub x: F,
    pub y: F,
    pub z: F,
    /// The weight.
    pub w: F,
    /// In the main stage, what earlier variations have added up to; otherwise the input. It may be changed.
    pub sum: Xyz,
    /// The input of the main stage, which a post variation does not otherwise see.
    pub input: Xyz,
    /// The palette position, which direct-colour variations set.
    pub color: F,
    /// Whether this sample is kept out of the picture.
    pub hidden: B,
    /// The xform's own `coefs`, in the file's order.
    pub coefs: [F; 6],
    /// Values that last until the orbit next meets this variation. They start at 0. Only those that are set cost time.
    pub state: [F; Site::STATE],
    pub form: Form,
    pub(crate) params: Vec<F>,
}

impl Site {
    pub const STATE: usize = 6;

    /// All the parameters, in the entry's order.
    pub fn params<const N: usize>(&self) -> [F; N] {
        self.params[..].try_into().expect("a formula names as many parameters as its entry lists")
    }

    /// One parameter, by its name in the entry.
    pub fn param(&self, name: &str) -> F {
        self.params[self.form.variation.params.iter().position(|param| param.name == name).expect("a listed name")]
    }

    pub fn p(&self) -> Xy {
        Xy { x: self.x, y: self.y }
    }

    pub fn p3(&self) -> Xyz {
        self.p().with_z(self.z)
    }

    /// x² + y².
    pub fn r2(&self) -> F {
        self.p().norm2()
    }

    pub fn r(&self) -> F {
        self.p().norm()
    }

    /// `atan2(y, x)`.
    pub fn angle(&self) -> F {
        self.p().angle()
    }

    /// `atan2(x, y)`: the angle from the y axis.
    pub fn bearing(&self) -> F {
        self.p().swap().angle()
    }

    pub fn is_main(&self) -> bool {
        self.form.stage == Stage::Main
    }

    /// Whether to use Fractorium's own formula: its "flam3 compatibility" switch is off.
    pub fn ember_own(&self) -> bool {
        self.form.flavor == Flavor::Ember { compat: false }
    }

    /// The xform's input in the post stage, where some of Fractorium's formulas mix it with the sum. JWildfire, which
    /// can move any variation to that stage, gives it only the sum.
    pub fn origin(&self) -> Xyz {
        let is_jwildfire = matches!(self.form.flavor, Flavor::JWildfire { .. });
        if self.form.stage == Stage::Post && !is_jwildfire { self.input } else { self.p3() }
    }

    /// The result of a plane variation that has no say in z.
    pub fn flat(&self, result: Xy) -> Xyz {
        match self.form.flavor {
            _ if !self.is_main() && !self.form.adds => result.with_z(self.z),
            Flavor::JWildfire { preserve_z: true } => result.with_z(self.w * self.z),
            _ => result.with_z(0.0),
        }
    }

    /// The result of a plane variation that passes `w·z` along.
    pub fn carry(&self, result: Xy) -> Xyz {
        match self.form.flavor {
            Flavor::JWildfire { .. } => self.flat(result),
            _ => result.with_z(self.w * self.z),
        }
    }
}

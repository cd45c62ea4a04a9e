//! One function of a flame's system.

use super::Coloring;
use crate::variations::Form;

/// `[a, b, c, d, e, f]` maps (x, y) to (a·x + c·y + e, b·x + d·y + f).
pub type Affine = [f64; 6];

pub const IDENTITY: Affine = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

#[derive(Clone, Debug, PartialEq)]
pub struct Xform {
    pub weight: f64,
    pub coefs: Affine,
    pub post: Affine,
    /// Maps of (y, z) and of (x, z). Their linear parts follow that of `coefs`, and all offsets are added last.
    pub depth_coefs: [Affine; 2],
    /// The same for `post`.
    pub depth_post: [Affine; 2],
    /// The variations. Within a stage they act in this order.
    pub terms: Vec<Term>,
    pub color: f64,
    pub color_speed: f64,
    pub coloring: Coloring,
    pub target_color: [f64; 3],
    /// How far the colour follows direct-colour variations.
    pub direct_color: f64,
    pub opacity: f64,
    /// Factors on the weights of the xforms that may follow this one. Missing entries are 1.
    pub chaos: Vec<f64>,
    /// Other than 0 if the xform spins in a loop.
    pub animate: f64,
    pub motions: Vec<Motion>,
}

/// A variation with its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub form: Form,
    pub weight: f64,
    /// One for each of the variation's parameters.
    pub params: Vec<f64>,
}

/// A periodic change of an xform over a loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// Cycles a loop.
    pub frequency: f64,
    /// Added to the loop's phase.
    pub offset: f64,
    pub wave: Wave,
    /// The amplitude of each number. Its terms may name variations that the xform lacks.
    pub amplitude: Xform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    Sine,
    Triangle,
    Hill,
    Saw,
}

impl Default for Xform {
    fn default() -> Self {
        Xform {
            weight: 0.0,
            coefs: IDENTITY,
            post: IDENTITY,
            depth_coefs: [IDENTITY; 2],
            depth_post: [IDENTITY; 2],
            terms: Vec::new(),
            color: 0.0,
            color_speed: 0.5,
            coloring: Coloring::Blend,
            target_color: [0.0; 3],
            direct_color: 1.0,
            opacity: 1.0,
            chaos: Vec::new(),
            animate: 1.0,
            motions: Vec::new(),
        }
    }
}

impl Xform {
    /// The amplitudes of a motion that moves nothing.
    pub fn zero() -> Xform {
        let (coefs, post) = ([0.0; 6], [0.0; 6]);
        Xform {
            coefs,
            post,
            depth_coefs: [coefs; 2],
            depth_post: [post; 2],
            color_speed: 0.0,
            direct_color: 0.0,
            opacity: 0.0,
            animate: 0.0,
            ..Xform::default()
        }
    }

    /// A copy without the lists.
    pub(super) fn bare(&self) -> Xform {
        Xform { terms: Vec::new(), chaos: Vec::new(), motions: Vec::new(), ..*self }
    }
}

impl Default for Motion {
    fn default() -> Self {
        Motion { frequency: 0.0, offset: 0.0, wave: Wave::Hill, amplitude: Xform::zero() }
    }
}

//! The xforms that make a flame symmetric.

use std::f64::consts::TAU;

use super::{Affine, Term, Xform};
use crate::variations::{Flavor, Form};

impl Xform {
    /// The xforms that `<symmetry kind>` stands for: |kind| − 1 rotations, after a mirror if `kind` is negative.
    pub fn symmetry(kind: i32, flavor: Flavor) -> Vec<Xform> {
        let form = Form::named("linear", flavor).expect("linear is a variation");
        let xform = |coefs, color| {
            let terms = vec![Term { form, weight: 1.0, params: Vec::new() }];
            Xform { weight: 1.0, coefs, terms, color, color_speed: 0.0, animate: 0.0, ..Xform::default() }
        };
        let order = f64::from(kind.unsigned_abs());
        let rotation = |step: f64| {
            let (sin, cos) = libm::sincos(step * TAU / order);
            let color = if order < 3.0 { 0.0 } else { (step - 1.0) / (order - 2.0) };
            xform([cos, sin, -sin, cos, 0.0, 0.0].map(|value| (value * 1e6).round() / 1e6), color)
        };
        let mirror = (kind < 0).then(|| xform([-1.0, 0.0, 0.0, 1.0, 0.0, 0.0], 1.0));
        let mut xforms: Vec<_> =
            mirror.into_iter().chain((1..kind.unsigned_abs()).map(f64::from).map(rotation)).collect();
        // flam3's order, which rounding decides. It matters to `chaos` and to the pairing of xforms in an animation.
        let determinant = |[a, b, c, d, ..]: Affine| a * d - b * c;
        xforms.sort_by(|left, right| determinant(left.coefs).total_cmp(&determinant(right.coefs)));
        xforms
    }
}

//! Functions of x + iy + jz.
//!
//! The quotients are not what their names say: all divide by the argument's squared length, not by the divisor's.

use super::classic::is_jwildfire;
use super::complex::cosh;
use super::complex::sinh;
use super::prelude::*;

#[rustfmt::skip]
const MOBIQ: &[Param] = &[
    real("at", 1.0), real("ax", 0.0), real("ay", 0.0), real("az", 0.0),
    real("bt", 0.0), real("bx", 0.0), real("by", 0.0), real("bz", 0.0),
    real("ct", 0.0), real("cx", 0.0), real("cy", 0.0), real("cz", 0.0),
    real("dt", 1.0), real("dx", 0.0), real("dy", 0.0), real("dz", 0.0),
];

pub const FAMILY: &[Variation] = &[
    Variation::new("estiq", &[], |v| extend(v, v.w, Xy::exp)),
    Variation::new("loq", &[real("base", E).at_least(f64::EPSILON)], |v| {
        // Fractorium leaves the real part unweighted.
        let weight = if is_jwildfire(v) { v.w } else { 1.0.into() };
        extend(v, 1.0.into(), |q| xy(q.norm2().ln() * (weight * 0.5 / v.param("base").ln()), q.angle() * v.w))
    }),
    Variation::new("sinq", &[], |v| extend(v, v.w, |q| sinh(q.swap()).swap())),
    Variation::new("cosq", &[], |v| extend(v, v.w, |q| cosh(q.swap()).conj())),
    Variation::new("tanq", &[], |v| extend(v, inverse(v), |q| tanh_numerator(q.swap()).swap())),
    Variation::new("cotq", &[], |v| extend(v, inverse(v), |q| tanh_numerator(q.swap()).swap().conj())),
    Variation::new("secq", &[], |v| extend(v, inverse(v), |q| cosh(q.swap()))),
    Variation::new("cscq", &[], |v| extend(v, inverse(v), |q| sinh(q.swap()).swap().conj())),
    Variation::new("sinhq", &[], |v| extend(v, v.w, sinh)),
    Variation::new("coshq", &[], |v| extend(v, v.w, cosh)),
    Variation::new("tanhq", &[], |v| extend(v, inverse(v), tanh_numerator)),
    Variation::new("cothq", &[], |v| {
        let scale = if is_jwildfire(v) { inverse(v) } else { v.w / v.p3().norm2().square().nonzero() };
        extend(v, scale, tanh_numerator)
    }),
    Variation::new("sechq", &[], |v| extend(v, inverse(v), |q| cosh(q).conj())),
    Variation::new("cschq", &[], |v| extend(v, inverse(v), |q| sinh(q).conj())),
    Variation::new("mobiq", MOBIQ, mobiq),
];

/// Applies a complex function in the plane that holds the real axis and the point.
fn extend(v: &Site, scale: F, function: impl FnOnce(Xy) -> Xy) -> Xyz {
    let imaginary = xy(v.y, v.z);
    let result = function(xy(v.x, imaginary.norm())) * scale;
    let imaginary = imaginary * (result.y / imaginary.norm().nonzero());
    xyz(result.x, imaginary.x, imaginary.y)
}

/// The weight over the point's squared length.
pub(super) fn inverse(v: &Site) -> F {
    v.w / v.p3().norm2().nonzero()
}

/// sinh q times the conjugate of cosh q.
fn tanh_numerator(q: Xy) -> Xy {
    xy((q.x * 2.0).sinh(), (q.y * 2.0).sin()) * 0.5
}

/// The quaternion a + bj as its complex halves.
type Quaternion = [Xy; 2];

fn product([a, b]: Quaternion, [c, d]: Quaternion) -> Quaternion {
    [a * c - b * d.conj(), a * d + b * c.conj()]
}

/// (aq + b) / (cq + d), without its k part.
fn mobiq(v: &mut Site) -> Xyz {
    let parts: [F; 16] = v.params();
    let [a, b, c, d] = [0, 4, 8, 12].map(|at| [at, at + 2].map(|at| xy(parts[at], parts[at + 1])));
    let line = |slope, offset: Quaternion| {
        let [first, second] = product(slope, [v.p(), xy(v.z, 0.0)]);
        [first + offset[0], second + offset[1]]
    };
    let divisor = line(c, d);
    let [first, second] = product(line(a, b), [divisor[0].conj(), -divisor[1]]);
    first.with_z(second.x) * (v.w / (divisor[0].norm2() + divisor[1].norm2()))
}

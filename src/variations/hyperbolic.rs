//! Maps and tilings of the hyperbolic plane and of hyperbolic space.

use super::classic::{is_ember, is_jwildfire};
use super::julia::{any_branch, branch};
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("hypertile", &[P, Q, real("n", 0.0)], |v| {
        let [p, q, n] = v.params();
        v.flat(slide(v, polar(stride(p, q), -n * TAU / p.nonzero())))
    }),
    Variation::new("hypertile1", &[P, Q], |v| {
        let [p, q] = v.params();
        let turn = if v.ember_own() { branch(p.trunc(), p.nonzero()) } else { any_branch(p) };
        v.flat(slide(v, polar(stride(p, q), turn).conj()))
    }),
    Variation::new("hypertile2", &[P, Q], |v| {
        let [p, q] = v.params();
        v.flat(slide(v, xy(stride(p, q), 0.0)).rotate(-any_branch(p)))
    }),
    Variation::new("hypertile3D", &[WHOLE_P, WHOLE_Q, integer("n", 0.0)], |v| {
        let [p, q, n] = v.params();
        // Fractorium forgets to square z.
        let length2 = if is_ember(v) { v.r2() + v.z } else { v.p3().norm2() };
        slide_3d(v, polar(stride(p, q).min(1.0), -n * TAU / p).with_z(0.0), length2)
    }),
    Variation::new("hypertile3D1", &[WHOLE_P, WHOLE_Q], |v| {
        let [p, q] = v.params();
        slide_3d(v, polar(stride(p, q).min(1.0), branch(p, p)).with_z(0.0), v.p3().norm2())
    }),
    Variation::new("hypertile3D2", &[WHOLE_P, WHOLE_Q], |v| {
        let [p, q] = v.params();
        let moved = slide_3d(v, xyz(stride(p, q).min(1.0), 0.0, 0.0), v.p3().norm2());
        moved.xy().rotate(branch(p, p)).with_z(moved.z)
    }),
    Variation::new("hypershift", &[real("shift", 0.01), real("stretch", 1.0).jwildfire()], |v| {
        let [shift, stretch] = v.params();
        let moved = hypershift(v, v.p(), shift);
        v.flat(if is_jwildfire(v) { xy(moved.x, moved.y * stretch) } else { moved.xy() })
    }),
    Variation::new("hypershift2", &[P.at_least(2.0), Q.at_least(2.0)], |v| {
        let [p, q] = v.params();
        let (a, b) = (PI / p, PI / q);
        let shift = (a + b).cos() / (a.cos().square() - b.sin().square()).sqrt();
        let ratio = a.cos() / b.sin();
        let moved = hypershift(v, v.p() * ((ratio - 1.0) / (ratio.square() - 1.0).sqrt()), shift);
        moved.xy().rotate(branch(p, p) + a).with_z(moved.z)
    }),
    // Two reflections. The weight plays no part.
    Variation::new("poincare", &[real("c1r", 1.0), angle("c1a", -1.0), real("c2r", 1.0), angle("c2a", 1.0)], |v| {
        let [c1r, c1a, c2r, c2a] = v.params();
        v.flat(reflect(reflect(v.p(), c1r, c1a), c2r, c2a))
    }),
    Variation::new("poincare2", &[P, Q], |v| {
        let [p, q] = v.params();
        let distance = select((1.0 / p + 1.0 / q).lt(0.5), stride(p, q), 0.0);
        v.flat(slide(v, polar(-distance, TAU / p.nonzero())))
    }),
    Variation::new("poincare3D", &[real("r", 0.0), real("a", 0.0), real("b", 0.0)], |v| {
        let [r, a, b] = v.params();
        let meridian = polar(r, b * FRAC_PI_2);
        slide_3d(v, polar(meridian.x, a * -FRAC_PI_2).with_z(meridian.y), v.p3().norm2())
    }),
    // A point outside the disc is moved as its mirror image inside is.
    Variation::new("ortho", &[angle("in", 0.0), angle("out", 0.0)], |v| {
        let [inner, outer] = v.params();
        let inside = v.r2().lt(1.0);
        let mirror = |p: Xy| select(inside, p, p / p.norm2());
        v.flat(mirror(along_geodesic(mirror(v.p()), select(inside, inner, outer))) * v.w)
    }),
];

const P: Param = real("p", 3.0);
const Q: Param = real("q", 7.0);
const WHOLE_P: Param = integer("p", 3.0).at_least(3.0);
const WHOLE_Q: Param = integer("q", 7.0).at_least(3.0);

/// A parameter that wraps into ±π.
pub(super) const fn angle(name: &'static str, default: f64) -> Param {
    real(name, default).cyclic(-PI, PI)
}

/// The distance from the disc's centre to that of the next tile, where `q` polygons of `p` sides meet at each corner.
fn stride(p: F, q: F) -> F {
    let [cos_p, cos_q] = [p, q].map(|count| (TAU / count.nonzero()).cos());
    let inverse2 = 1.0 + (1.0 - cos_p) / (cos_p + cos_q);
    select(inverse2.gt(0.0), 1.0 / inverse2.sqrt(), 1.0)
}

/// The weighted translation of the Poincaré disc that takes its centre to `to`.
fn slide(v: &Site, to: Xy) -> Xy {
    let divisor = xy(1.0, 0.0) + to.conj() * v.p();
    (v.p() + to) * divisor.conj() * (v.w / divisor.norm2().nonzero())
}

/// [`slide`] in the Poincaré ball. `length2` is the square of the input's length.
fn slide_3d(v: &Site, to: Xyz, length2: F) -> Xyz {
    let common = 1.0 + (to * 2.0).dot(v.p3());
    (v.p3() * (1.0 - to.norm2()) + to * (common + length2)) * (v.w / (common + to.norm2() * length2).nonzero())
}

/// A translation along x, made of two inversions. The weight does not scale the last step.
fn hypershift(v: &mut Site, p: Xy, shift: F) -> Xyz {
    if v.is_main() && !v.ember_own() && !(is_jwildfire(v) && v.form.variation.name == "hypershift") {
        v.sum = xyz(0.0, 0.0, 0.0);
    }
    let q = p / p.norm2().nonzero() + xy(shift, 0.0);
    q.with_z(v.z) * (v.w * (1.0 - shift.square()) / q.norm2().nonzero()) + xyz(shift, 0.0, 0.0)
}

/// Inversion in the circle of this radius that meets the unit circle at right angles.
fn reflect(p: Xy, radius: F, direction: F) -> Xy {
    let center = polar((1.0 + radius.square()).sqrt(), fmod(direction, PI));
    center + (p - center) * (radius.square() / (p - center).norm2().nonzero())
}

/// Moves a point by `amount` halves of its geodesic that crosses the x axis at right angles, wrapping at the rim.
fn along_geodesic(p: Xy, amount: F) -> Xy {
    let center = (p.norm2() + 1.0) / (p.x.abs() * 2.0).nonzero();
    let arm = xy(center - p.x.abs(), p.y);
    let (radius, half_span) = (arm.norm(), xy(arm.norm(), 1.0).angle());
    let angle = fmod(arm.angle() + half_span * (amount + 1.0), half_span * 2.0) - half_span;
    // center − radius·cos(angle) would cancel near the y axis, where the circle is huge.
    let half = polar(1.0, angle * 0.5);
    let chord = half.swap() * (radius * half.y * 2.0);
    xy((chord.x + 1.0 / (center + radius)).negate_if(p.x.lt(0.0)), chord.y)
}

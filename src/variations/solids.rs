//! Variations that work in three dimensions.

mod bubble_t;
mod rose;

use super::classic::{self, is_ember, is_jwildfire};
use super::classic_random::superformula;
use super::prelude::*;
use super::quaternion::inverse;
use super::radial::roundspher;
use super::warps::loonie;

#[rustfmt::skip]
const MOBIUS_STRIP: &[Param] = &[
    real("radius", 2.0), real("width", 1.0), real("rect_x", TAU), real("rect_y", 1.0),
    real("rotate_x", 0.0), real("rotate_y", 0.0),
];

#[rustfmt::skip]
const SUPER_SHAPE: &[Param] = &[
    real("rho", 9.9), real("phi", 2.5), real("m1", 6.0), real("m2", 3.0),
    real("a1", 1.0), real("a2", 1.0), real("b1", 1.0), real("b2", 1.0),
    real("n1_1", 1.0), real("n1_2", 1.0), real("n2_1", 1.0), real("n2_2", 1.0), real("n3_1", 1.0), real("n3_2", 1.0),
    real("spiral", 0.0), switch("toroidmap", 0.0),
];

const SPHYP: &[Param] = &[real("stretchX", 1.0), real("stretchY", 1.0), real("stretchZ", 1.0), switch("zOn", 1.0)];

pub const FAMILY: &[Variation] = &[
    Variation::new("blade3D", &[], |v| {
        let (sin, cos) = (random() * v.w * v.r()).sin_cos();
        let depth = if is_jwildfire(v) { v.y } else { v.z };
        xyz(v.x * (cos + sin), v.x * (cos - sin), depth * (sin - cos)) * v.w
    }),
    Variation::new("blob3D", &[real("low", 0.0), real("high", 1.0), real("waves", 1.0)], |v| {
        let [low, high, waves] = v.params();
        let wave = (v.bearing() * waves).sin();
        v.p().with_z(v.r() * wave) * (wave * ((high - low) * v.w * 0.5) + (high + low) * v.w * 0.5)
    }),
    Variation::new("bubble2", &[real("x", 1.0), real("y", 1.0), real("z", 0.0)], |v| {
        let lift = (v.z + v.param("z").negate_if(v.z.lt(0.0))) * v.w;
        stretched(v) * (v.w / (v.p3().norm2() * 0.25 + 1.0)) + xyz(0.0, 0.0, lift)
    }),
    Variation::new("bubbleT3D", bubble_t::PARAMS, bubble_t::formula),
    Variation::new("curl3D", &[real("cx", 0.0), real("cy", 0.0), real("cz", 0.0)], curl),
    Variation::new("disc3d", &[real("pi", PI)], |v| {
        let [pi] = v.params();
        polar(1.0, v.r() * pi).swap().with_z(v.r() * v.z.cos()) * (v.bearing() * (v.w / pi.nonzero()))
    }),
    Variation::new("foci_3D", &[], |v| {
        // (sinh x, sin y, sin z) / (cosh x − cos y cos z), in half angles so that the divisor does not cancel.
        let half = v.p().with_z(z_or_angle(v)) * 0.5;
        let (sinh, y, z) = (half.x.sinh(), polar(1.0, half.y), polar(1.0, half.z));
        xyz(sinh * half.x.cosh(), y.x * y.y, z.x * z.y) * (v.w / xyz(sinh, y.y * z.x, y.x * z.y).norm2().nonzero())
    }),
    Variation::new("helicoid", &[real("frequency", 1.0)], |v| {
        v.p().rotate(v.z * (v.param("frequency") * TAU)).with_z(v.z) * v.w
    }),
    Variation::new("helix", &[real("frequency", 1.0), real("width", 0.5)], |v| {
        let [frequency, width] = v.params();
        (v.p() + polar(width, v.z * (frequency * TAU))).with_z(v.z) * v.w
    }),
    Variation::new("hemisphere", &[], |v| v.p().with_z(1.0) * (v.w / (v.r2() + 1.0).sqrt())),
    Variation::new("ho", &[real("xpow", 3.0), real("ypow", 3.0), real("zpow", 3.0)], |v| {
        let [x, y, z] = v.params();
        let swell = |t: F, power: F| t * power + if is_jwildfire(v) { t.pow(power) } else { t.abs().powf(power) };
        let lean = v.p().swap().map(|t| t.square().atan2(v.z.square()) * 0.25);
        (globe(v.x, v.y).zip(xyz(x, y, z), swell) + lean.with_z(0.0)) * v.w
    }),
    Variation::new("loonie_3D", &[], |v| {
        let z = z_or_angle(v);
        v.p().with_z(z * 0.5) * loonie(v.w, v.p().with_z(z).norm2())
    }),
    Variation::new("mobius_strip", MOBIUS_STRIP, mobius_strip),
    Variation::new("ovoid3d", &[real("x", 1.0), real("y", 1.0), real("z", 1.0)], |v| stretched(v) * inverse(v)),
    Variation::new("popcorn2_3D", &[real("x", 0.1), real("y", 0.1), real("z", 0.1), real("c", 3.0)], popcorn),
    Variation::new("pRose3D", rose::PARAMS, rose::formula),
    Variation::new("psphere", &[real("zscale", 0.0)], |v| {
        let [x, y] = [v.x, v.y].map(|t| polar(1.0, t * (v.w * PI)));
        xyz(-x.x * y.y, x.y * y.x, y.x * v.param("zscale"))
    }),
    Variation::new("roundspher3D", &[], |v| {
        let p = v.p().with_z(or_else(v.z, v.r().cos()));
        let floor = or_else(std::mem::replace(&mut v.sum.z, 0.0.into()), v.r().cos());
        p * roundspher(v.w, p.norm2()) + xyz(0.0, 0.0, floor)
    }),
    Variation::new("scry_3D", &[], |v| {
        v.p().with_z(z_or_angle(v)) / (v.p3().norm() * (v.p3().norm2() + 1.0 / v.w.nonzero())).nonzero()
    }),
    Variation::new("sinusoidal3D", &[], |v| {
        v.p().map(F::sin).with_z(v.x.square().atan2(v.y.square()) * v.z.cos()) * v.w
    }),
    Variation::new("Spherical3D", &[], |v| v.p3() * inverse(v)),
    Variation::new("spherivoid", &[real("radius", 0.0)], |v| v.p3() * (v.w * v.param("radius") / v.p3().norm() + v.w)),
    Variation::new("sphyp3D", SPHYP, |v| {
        let [x, y, z, z_on] = v.params();
        let ln = v.p3().norm2().nonzero().ln();
        let result = v.p3().zip(xyz(x, y, z), |t, power| t * (ln * -power).exp()) * v.w;
        select(z_on.ge(1.0), result, v.flat(result.xy()))
    }),
    Variation::new("SuperShape3D", SUPER_SHAPE, super_shape).adds(),
    Variation::new("svf", &[real("n", 2.0)], |v| globe(v.x, v.y) * ((v.y * v.param("n")).cos() * v.w)),
    Variation::new("taurus", &[real("r", 3.0), real("n", 5.0), real("inv", 1.5), real("sor", 1.0)], |v| {
        let [r, n, inv, sor] = v.params();
        let radius = (v.x * n).cos() * ((1.0 - inv) * r) + inv * r + v.y.sin();
        polar(radius * v.w, v.x).with_z(v.y.cos() * (sor * v.w) + v.y * (1.0 - sor))
    }),
];

/// The point of the unit sphere.
fn globe(longitude: F, latitude: F) -> Xyz {
    polar(latitude.cos(), longitude).with_z(latitude.sin())
}

/// The point, scaled along each axis by a parameter.
fn stretched(v: &Site) -> Xyz {
    let [x, y, z] = v.params();
    xyz(v.x * x, v.y * y, v.z * z)
}

/// Several variations make up a depth for a flame that has none yet.
fn or_else(z: F, stand_in: F) -> F {
    select(z.eq(0.0), stand_in, z)
}

fn z_or_angle(v: &Site) -> F {
    or_else(v.z, v.angle())
}

fn curl(v: &mut Site) -> Xyz {
    let [x, y, z] = v.params();
    // Outside Fractorium, the weight of the post form scales the bend and not the result.
    let bends = v.form.stage == Stage::Post && !v.form.adds && !is_ember(v);
    let (bend, weight) = if bends { (xyz(x, -y, z) * v.w, 1.0.into()) } else { (xyz(x, -y, z), v.w) };
    let r2 = v.p3().norm2();
    (v.p3() + bend * r2) * (weight / (r2 * bend.norm2() + 1.0 + v.p3().dot(bend * 2.0)).nonzero())
}

/// Tiles the plane with a rectangle, and bends that into the strip.
fn mobius_strip(v: &mut Site) -> Xyz {
    let [radius, width, half_x, half_y, turns_x, turns_y] = v.params();
    let place = |t: F, half: F| (t * (0.5 / half) + 0.5).fract();
    let twist = polar(1.0, select(half_x.eq(0.0), 0.0, place(v.x, half_x) * PI));
    let across = twist * select(half_y.eq(0.0), 0.0, place(v.y, half_y) * (width * 2.0) - width);
    let ring = twist * twist * (across.x + radius);
    let yz = xy(ring.y, across.y).rotate(turns_y * -TAU);
    v.flat(xy(xy(ring.x, yz.y).rotate(turns_x * TAU).x, yz.x) * v.w)
}

fn popcorn(v: &mut Site) -> Xyz {
    let [x, y, z, c] = v.params();
    let rise = v.w * v.w.abs().min(1.0) * c.tan().sin();
    let stand_in = v.angle() * rise;
    let lift = or_else(v.z, stand_in) * (rise * z) + select(v.sum.z.eq(0.0), stand_in, 0.0);
    (classic::popcorn(v, xy(x, y), c) * 0.5).with_z(lift)
}

/// The spherical or toroidal product of two of Gielis's superformulas.
fn super_shape(v: &mut Site) -> Xyz {
    let [rho, phi, m1, m2, a1, a2, b1, b2, n1_1, n1_2, n2_1, n2_2, n3_1, n3_2, spiral, toroid] = v.params();
    let outline = |angle: F, [m, a, b, n1, n2, n3]: [F; 6]| {
        let (sin, cos) = (angle * (m * 0.25)).sin_cos();
        // JWildfire has Gielis's own exponent.
        superformula(xy(cos / a, sin / b), [if is_jwildfire(v) { n1 } else { -1.0 / n1 }, n2, n3])
    };
    let (rho, phi) = (random() * (rho * FRAC_2_PI), (random() - 0.5) * (phi * FRAC_2_PI * 2.0));
    let around = outline(rho, [m1, a1, b1, n1_1, n2_1, n3_1]) + rho * spiral;
    let section = polar(outline(phi, [m2, a2, b2, n1_2, n2_2, n3_2]), phi);
    polar(select(toroid.ge(1.0), around + section.x, around * section.x), rho).with_z(section.y) * v.w
}

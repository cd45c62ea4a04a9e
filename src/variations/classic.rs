//! The first variations of flam3, from Draves and Reckase's paper.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("linear", &[], |v| v.carry(v.p() * v.w)),
    Variation::new("sinusoidal", &[], |v| v.carry(v.p().map(F::sin) * v.w)),
    Variation::new("spherical", &[], |v| {
        let guard = if v.form.flavor == Flavor::Apophysis && v.form.stage == Stage::Pre { 1e-5 } else { eps(v) };
        v.carry(v.p() * (v.w / (v.r2() + guard)))
    }),
    Variation::new("swirl", &[], |v| v.carry(v.p() * polar(v.w, v.r2()).swap())),
    Variation::new("horseshoe", &[], |v| v.carry(v.p() * (v.p() * (v.w / (v.r() + eps(v)))))),
    Variation::new("polar", &[], |v| v.carry(xy(v.bearing() * (v.w / PI), v.r() * v.w - v.w))),
    Variation::new("handkerchief", &[], |v| v.flat(handkerchief(v) * v.w)),
    Variation::new("heart", &[], |v| v.flat(polar(v.w * v.r(), v.r() * v.bearing()).swap().conj())),
    Variation::new("disc", &[], |v| v.carry(polar(v.bearing() * (v.w / PI), v.r() * PI).swap())),
    Variation::new("spiral", &[], |v| {
        v.carry((direction(v).swap() + xy(v.r().sin(), -v.r().cos())) * (v.w * inverse_r(v)))
    }),
    Variation::new("hyperbolic", &[], |v| v.carry(xy(v.x / (v.r2() + tiny(v)), v.y) * v.w)),
    Variation::new("diamond", &[], |v| carry_in_apophysis(v, scaled(v.p(), polar(v.w * inverse_r(v), v.r())))),
    Variation::new("ex", &[], |v| {
        let scale = v.w / (v.r2() + TINY);
        let cubes = handkerchief(v).map(|t| t * (t.square() * scale));
        v.flat(xy(cubes.x + cubes.y, cubes.x - cubes.y))
    }),
    Variation::new("bent", &[], |v| bent(v, xy(2.0, 0.5))),
    Variation::new("fisheye", &[], |v| v.flat(eyefish(v).swap())),
    Variation::new("exponential", &[], |v| v.flat(polar(v.x.exp() * (v.w / E), v.y * PI))),
    Variation::new("power", &[], |v| v.flat(direction(v).swap() * (v.w * v.r().powf(direction(v).x)))),
    Variation::new("cosine", &[], |v| v.flat(super::complex::cosh(xy(v.y, v.x * PI)).conj() * v.w)),
    Variation::new("rings", &[], |v| v.flat(rings(v, v.coefs[4], false).swap())),
    Variation::new("fan", &[], |v| v.flat(fan(v, v.coefs[4], v.coefs[5]))),
    Variation::new("blob", &[real("low", 0.0), real("high", 1.0), real("waves", 1.0)], |v| {
        let [low, high, waves] = v.params();
        let half = v.w * 0.5;
        v.flat(v.p() * ((high + low) * half + (v.bearing() * waves).sin() * ((high - low) * half)))
    }),
    Variation::new("pdj", &[real("a", 0.0), real("b", 0.0), real("c", 0.0), real("d", 0.0)], |v| {
        let [a, b, c, d] = v.params();
        v.carry(xy((a * v.y).sin() - (b * v.x).cos(), (c * v.x).sin() - (d * v.y).cos()) * v.w)
    }),
    Variation::new("fan2", &[real("x", FRAC_1_SQRT_2).in_flam3(0.0), real("y", -FRAC_1_SQRT_2).in_flam3(0.0)], |v| {
        let [x, y] = v.params();
        let turned = fan(v, x, y);
        v.carry(if v.ember_own() || v.form.flavor == Flavor::Apophysis { turned } else { turned.swap() })
    }),
    Variation::new("rings2", &[real("val", 1.0).in_flam3(0.0)], |v| {
        v.carry(rings(v, v.param("val"), v.form.flavor != Flavor::Apophysis))
    }),
    Variation::new("eyefish", &[], |v| v.carry(eyefish(v))),
    Variation::new("bubble", &[], |v| {
        let scale = v.w * 4.0 / (v.r2() + 4.0);
        (v.p() * scale).with_z(if is_ember(v) { v.w * 8.0 / (v.r2() + TINY) } else { scale * 2.0 - v.w })
    }),
    Variation::new("cylinder", &[], |v| solid_but_in_jwildfire(v, xyz(v.x.sin(), v.y, v.x.cos()) * v.w)),
    Variation::new("perspective", &[real("angle", 0.0), real("dist", 0.0)], |v| {
        let [angle, dist] = v.params();
        let (sin, cos) = (angle * FRAC_PI_2).sin_cos();
        v.flat(xy(v.x, v.y * cos) * (v.w * dist / (dist - v.y * sin + tiny(v))))
    }),
    Variation::new("ngon", NGON, ngon),
    Variation::new("curl", &[real("c1", 1.0), real("c2", 0.0)], curl),
    Variation::new("rectangles", &[real("x", 1.0), real("y", 1.0)], |v| {
        let [x, y] = v.params();
        let mirror = |t: F, size: F| select(size.eq(0.0), t, t.over(size).floor() * (size * 2.0) + size - t);
        v.carry(v.p().zip(xy(x, y), mirror) * v.w)
    }),
    Variation::new("tangent", &[], |v| v.flat(v.p().map(F::sin) * (v.w / v.y.cos()))),
    Variation::new("secant2", &[], |v| {
        let cos = (v.w * v.r()).cos();
        v.flat(xy(v.w * v.x, v.w / cos - v.w.negate_if(cos.lt(0.0))))
    }),
    Variation::new("cross", &[], |v| {
        let gap = (v.x - v.y) * (v.x + v.y);
        let divisor = match v.form.flavor {
            Flavor::Flam3 => (gap.square() + EPS).sqrt(),
            Flavor::Apophysis => (gap + 1e-6).abs(),
            Flavor::Ember { compat: false } => gap.nonzero(),
            _ => gap.abs().nonzero(),
        };
        v.carry(v.p() * (v.w / divisor))
    }),
    Variation::new("disc2", &[real("rot", 0.0), real("twist", 0.0)], |v| {
        let [rot, twist] = v.params();
        // Past a full turn the offset grows, or shrinks, with the excess.
        let offset = (polar(1.0, twist) - xy(1.0, 0.0)) * (1.0 + twist - twist.clamp(-TAU, TAU));
        v.flat((polar(1.0, (v.x + v.y) * (rot * PI)).swap() + offset) * (v.bearing() * (v.w / PI)))
    }),
    Variation::new("waves", &[], |v| {
        let [_, _, c, d, e, f] = v.coefs;
        // With no translation the wave is noise, which single precision loses at a higher frequency.
        let frequency = |shift: F| 1.0 / (shift.square() + eps(v)).max(EPS);
        v.flat(waves(v, xy(c, d), xy(e, f).map(frequency), F::sin))
    }),
    Variation::new("popcorn", &[], |v| v.flat(popcorn(v, xy(v.coefs[4], v.coefs[5]), 3.0.into()))),
];

/// Keeps a divisor off zero, and is too small to move a point that can be seen.
pub(super) const TINY: f64 = 1e-20;

/// The guard of a divisor to which flam3 adds [`EPS`].
pub(super) fn eps(v: &Site) -> f64 {
    if v.form.flavor == Flavor::Flam3 { EPS } else { TINY }
}

/// The guard of a divisor that flam3 lets be zero, so that the orbit starts again.
pub(super) fn tiny(v: &Site) -> f64 {
    if v.form.flavor == Flavor::Flam3 { 0.0 } else { TINY }
}

pub(super) fn is_ember(v: &Site) -> bool {
    matches!(v.form.flavor, Flavor::Ember { .. })
}

pub(super) fn is_jwildfire(v: &Site) -> bool {
    matches!(v.form.flavor, Flavor::JWildfire { .. })
}

/// The result of a plane variation that passes `w·z` along in Apophysis, but not in Fractorium.
pub(super) fn carry_in_apophysis(v: &Site, result: Xy) -> Xyz {
    if v.form.flavor == Flavor::Apophysis { v.carry(result) } else { v.flat(result) }
}

/// The result of a variation that computes z, except in JWildfire.
pub(super) fn solid_but_in_jwildfire(v: &Site, result: Xyz) -> Xyz {
    if is_jwildfire(v) { v.flat(result.xy()) } else { result }
}

/// Multiplies each coordinate by its own factor.
pub(super) fn scaled(p: Xy, factors: Xy) -> Xy {
    p.zip(factors, |t, factor| t * factor)
}

pub(super) fn inverse_r(v: &Site) -> F {
    1.0 / (v.r() + tiny(v))
}

/// The input at length 1.
fn direction(v: &Site) -> Xy {
    v.p() * inverse_r(v)
}

/// `r · (sin(θ + r), cos(θ − r))`, where θ is the bearing.
fn handkerchief(v: &Site) -> Xy {
    v.p() * v.r().cos() + v.p().swap() * v.r().sin()
}

fn eyefish(v: &Site) -> Xy {
    v.p() * (v.w * 2.0 / (v.r() + 1.0))
}

/// Stretches the negative half of each axis.
pub(super) fn bent(v: &Site, factors: Xy) -> Xyz {
    v.flat(v.p().zip(factors, |t, factor| t * select(t.lt(0.0), v.w * factor, v.w)))
}

/// With `overflows`, the ring's number is a C `int`, which shows when the size is zero.
fn rings(v: &Site, size: F, overflows: bool) -> Xy {
    let half_width = size.square() + eps(v);
    let ring = (v.r() * (0.5 / half_width) + 0.5).floor();
    let ring = select(ring.gt(f64::from(i32::MAX)) & overflows, f64::from(i32::MIN), ring);
    v.p() * (v.w * (2.0 - half_width) - ring * inverse_r(v) * (v.w * half_width * 2.0))
}

/// Swaps x with y, and each blade of the fan with its neighbour.
fn fan(v: &Site, size: F, phase: F) -> Xy {
    let pair = (size.square() + eps(v)) * PI;
    let place = v.bearing() / pair + phase / pair;
    let turn = polar(v.w, pair * 0.5);
    v.p().swap() * select((place - place.trunc()).gt(0.5), turn.conj(), turn)
}

/// Shifts each coordinate by a wave along the other.
pub(super) fn waves(v: &Site, heights: Xy, frequencies: Xy, wave: fn(F) -> F) -> Xy {
    (v.p() + scaled(scaled(v.p().swap(), frequencies).map(wave), heights)) * v.w
}

pub(super) fn popcorn(v: &Site, heights: Xy, frequency: F) -> Xy {
    // In single precision the cosine can be exactly zero.
    waves(v, heights, xy(frequency, frequency), |t| (t.sin() / (t.cos() + TINY)).sin())
}

const NGON: &[Param] =
    &[integer("sides", 5.0).nonzero(), real("power", 3.0), real("circle", 1.0), real("corners", 2.0)];

fn ngon(v: &mut Site) -> Xyz {
    let [sides, power, circle, corners] = v.params();
    let side = TAU / sides;
    let turn = (v.angle() / side).fract() * side;
    let cos = select(turn.gt(side * 0.5), turn - side, turn).cos();
    let falloff = match v.form.flavor {
        Flavor::Flam3 => v.r2().powf(power * 0.5) + EPS,
        _ => select(v.r2().eq(0.0), 1.0, v.r2().powf(power * 0.5)),
    };
    v.carry(v.p() * ((v.w * corners + cos * (v.w * (circle - corners))) / (cos * falloff)))
}

/// z / (1 + c₁z + c₂z²).
fn curl(v: &mut Site) -> Xyz {
    let [c1, c2] = v.params();
    // The post_curl of Apophysis and JWildfire weighs the coefficients, not the result.
    let own_post = v.form.stage == Stage::Post && !v.form.adds && !is_ember(v);
    let (c1, c2, w) = if own_post { (c1 * v.w, c2 * v.w, 1.0.into()) } else { (c1, c2, v.w) };
    let result = quotient(v, w, v.p(), v.p() * (v.p() * c2 + xy(c1, 0.0)) + xy(1.0, 0.0));
    if own_post { v.flat(result) } else { carry_in_apophysis(v, result) }
}

/// `w · above / below`, in complex numbers.
pub(super) fn quotient(v: &Site, w: F, above: Xy, below: Xy) -> Xy {
    above * (below.conj() * (w / (below.norm2() + tiny(v))))
}

#[cfg(test)]
mod tests;

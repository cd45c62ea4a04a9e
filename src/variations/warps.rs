//! Other maps of the plane.

use super::classic::{is_jwildfire, scaled};
use super::coordinates::{elliptic, focal_ratio2, subtended};
use super::prelude::*;
use super::radial::overwrite;

#[rustfmt::skip]
const DRAGONFIRE: &[Param] = &[
    real("c1", 0.5), real("c2", 0.25), real("fuzzyMode", 0.0).within(0.0, 7.0), real("fuzzyRadius", 1.0),
    real("fuzzyInterpolationMode", 0.0).within(0.0, 6.0), real("fuzzyInterpolationPosition", 1.0),
    real("logScalarFuzzy", TAU), real("adjustedFuzzyScalar", 0.5),
];

#[rustfmt::skip]
const LISSAJOUS: &[Param] = &[
    real("tmin", -PI), real("tmax", PI), real("a", 3.0), real("b", 2.0), real("c", 0.0), real("d", 0.0), real("e", 0.0),
];

#[rustfmt::skip]
const SPIROGRAPH: &[Param] = &[
    real("a", 3.0), real("b", 2.0), real("d", 1.0), real("tmin", -1.0), real("ymin", -1.0),
    real("tmax", 1.0), real("ymax", 1.0), real("c1", 0.0), real("c2", 0.0),
];

#[rustfmt::skip]
const UNICORN: &[Param] = &[
    real("mult_x", 1.0), real("mult_y", 1.0), real("sine", 0.0), real("sin_x_amplitude", 1.0), real("sin_x_freq", 0.1),
    real("sin_y_amplitude", 2.0), real("sin_y_freq", 0.2), real("mode", 0.0).within(0.0, 4.0),
];

const EXCINIS: &[Param] = &[real("lengthscalar", 1.0), real("radiusFunc", 0.0).within(0.0, 5.0), real("eps", 0.1)];
const FOURTH: &[Param] =
    &[real("spin", PI).cyclic(0.0, TAU), real("space", 0.0), real("twist", 0.0), real("x", 0.0), real("y", 0.0)];
/// Only JWildfire has these.
const MASK: &[Param] =
    &[real("xshift", 0.0), real("yshift", 0.0), real("ushift", 1.0), real("xscale", 1.0), real("yscale", 1.0)];
/// Only JWildfire has the offsets.
const STWIN: &[Param] = &[real("distort", 1.0), real("offset_xy", 0.0), real("offset_x2", 0.0), real("offset_y2", 0.0)];

pub const FAMILY: &[Variation] = &[
    Variation::new("barycentroid", &[real("a", 1.0), real("b", 0.0), real("c", 0.0), real("d", 1.0)], |v| {
        let [a, b, c, d] = v.params();
        // The point's coordinates in the basis (a, b), (c, d), or zero if that is no basis.
        let area = a * d - b * c;
        let place = xy(v.x * d - v.y * c, v.y * a - v.x * b) * (area / area.square().nonzero());
        v.carry(place.zip(v.p(), |place, t| xy(place, t).norm() * place.signum()) * v.w)
    }),
    Variation::new("block", &[], |v| v.flat(block(v) * (v.w * FRAC_2_PI))),
    Variation::new("blocky", &[real("x", 1.0), real("y", 1.0), real("mp", 4.0).nonzero()], |v| {
        let [x, y, calm] = v.params();
        let scale = v.w.square() * FRAC_2_PI / ((v.x.cos() + v.y.cos()) / calm + 1.0).nonzero();
        v.flat(scaled(block(v), xy(x, y)) * scale)
    }),
    Variation::new("crescents", &[], |v| v.flat(crescents(v.p(), 1.0.into()) * v.w)),
    Variation::new("curvature", &[], |v| v.flat(xy(v.w / v.r().nonzero(), v.angle()))),
    Variation::new("cylinder2", &[], |v| v.flat(xy(v.x / (v.x.square() + 1.0).sqrt(), v.y) * v.w)),
    Variation::new("deltaa", &[], |v| {
        let half_way = subtended(v.p()).sqrt();
        v.flat(half_way * ((focal_ratio2(v.p()) / half_way.norm2().nonzero()).sqrt() * v.w))
    }),
    Variation::new("dragonfire", DRAGONFIRE, dragonfire),
    Variation::new("ennepers", &[], |v| {
        overwrite_in_jwildfire(v);
        v.flat(v.p().zip(v.p().swap(), |t, other| t * (v.w - t.square() * (v.w / 3.0) + other.square())))
    }),
    Variation::new("excinis", EXCINIS, excinis),
    Variation::new("foci_p", &[real("c1", 0.5), real("c2", 0.5)], |v| {
        v.flat(foci(v, v.x.exp() * v.param("c1"), v.param("c2") / v.x.exp().nonzero()))
    }),
    Variation::new("fourth", FOURTH, fourth),
    Variation::new("funnel", &[integer("effect", 8.0)], |v| {
        let across = if is_jwildfire(v) { v.p() } else { xy(v.y, v.y) };
        v.flat(v.p().zip(across, |t, across| t.tanh() * (v.w / across.cos().nonzero() + v.param("effect") * PI * v.w)))
    }),
    Variation::new("Lissajous", LISSAJOUS, lissajous).adds(),
    Variation::new("mask", MASK, |v| {
        let [x_shift, y_shift, lift, x_scale, y_scale] = v.params();
        v.flat(crescents(xy(v.x * x_scale + x_shift, v.y * y_scale + y_shift), lift) * (v.w / v.r2().nonzero()))
    }),
    Variation::new("mcarpet", &[real("x", 0.0), real("y", 0.0), real("twist", 0.0), real("tilt", 0.0)], |v| {
        let [x, y, twist, tilt] = v.params();
        let bubble = xy(v.x * x, v.y * y) / (v.r2() * 0.25 + 1.0);
        v.flat((bubble + xy(1.0 - v.x.square() * twist + v.y, v.x * tilt)) * v.w)
    }),
    Variation::new("petal", &[], |v| v.flat(polar(v.y.cos(), v.x).map(|t| t * t.square()) * (v.x.cos() * v.w))),
    Variation::new("Spirograph", SPIROGRAPH, spirograph).adds(),
    Variation::new("squirrel", &[real("a", 1.0), real("b", 1.0)], |v| {
        let [a, b] = v.params();
        overwrite_in_jwildfire(v);
        let angle = (v.x.square() * a + v.y.square() * b).max(0.0).sqrt();
        v.flat(scaled(polar(v.w, angle), v.p().map(F::tan)))
    }),
    Variation::new("stwin", STWIN, stwin),
    Variation::new("tancos", &[], |v| {
        // The quotient tends to 1, and tanh loses its digits on the way.
        let flattening = select(v.r2().lt(1e-3), 1.0, v.r2().tanh() / v.r2());
        v.flat(xy(v.x * flattening, v.y * v.r2().cos() / v.r2().nonzero()) * (v.w * 2.0))
    }),
    Variation::new("unicorngaloshen", UNICORN, unicorn),
    Variation::new("xheart", &[real("angle", 0.0), real("ratio", 0.0)], |v| {
        let [angle, ratio] = v.params();
        let oval = xy(v.x * 4.0, v.y * (ratio * 2.0 + 6.0)).rotate(angle * FRAC_PI_8 + FRAC_PI_4);
        v.flat(select(oval.x.gt(0.0), oval, oval.conj()) * (v.w / (v.r2() + 4.0)))
    }),
];

/// The scale that turns a disc of radius `weight` inside out.
pub(super) fn loonie(weight: F, r2: F) -> F {
    select(r2.lt(weight.square()), (weight.square() / r2 - 1.0).sqrt() * weight, weight)
}

/// The arm whose number is the floor of `mode`, or else the nearest.
fn by_mode<V: Value + Lift<Value = V>, const N: usize>(mode: F, arms: [V; N]) -> V {
    (1..N).rfold(arms[N - 1], |later, next| select(mode.lt(next as f64), arms[next - 1], later))
}

fn overwrite_in_jwildfire(v: &mut Site) {
    if is_jwildfire(v) {
        overwrite(v);
    }
}

/// The complement of the elliptic angle, for foci on each axis in turn.
fn block(v: &Site) -> Xy {
    let [x, y] = [v.p(), v.p().swap()].map(|p| elliptic(p).1).map(|toward| toward.x.atan2(toward.y.abs()));
    xy(x, y)
}

fn crescents(p: Xy, lift: F) -> Xy {
    polar((p.y.cosh() + lift) * p.x.sin().square(), p.x).swap()
}

/// `foci`, given its terms in eˣ and e⁻ˣ.
fn foci(v: &Site, rising: F, falling: F) -> Xy {
    xy(rising - falling, v.y.sin()) * (v.w / (rising + falling - v.y.cos()).nonzero())
}

/// `foci_p`, roughened in one of six ways.
fn dragonfire(v: &mut Site) -> Xyz {
    let [c1, c2, mode, radius, easing, position, frequency, strength] = v.params();
    let rising = v.x.exp() * c1;
    let smooth = foci(v, rising, c2 / rising.nonzero());
    let fuzz = smooth.map(|t| (frequency / t.abs().ln().nonzero()).cos());
    let step = |size: fn(F) -> F| fuzz.map(|t| select(t.lt(0.0), size(-radius), size(radius)));
    let ways = [
        smooth + fuzz,
        smooth.zip(fuzz, |t, fuzz| t * fuzz.sin()),
        smooth.zip(fuzz, |t, fuzz| t * fuzz.sin().exp()),
        smooth + step(|t| t),
        smooth + step(F::exp),
        smooth + xy(step(|t| t.sin().exp()).x, radius.cos().exp()),
    ];
    let angle = position * PI;
    let asinh = (angle + (angle.square() + 1.0).sqrt()).ln();
    let eased = (1.0 - by_mode(easing - 2.0, [angle.cos(), angle.tan(), angle.sinh(), asinh])) * strength;
    let share = by_mode(easing, [1.0.into(), position, eased]);
    v.flat(select(mode.lt(1.0), smooth, smooth.zip(by_mode(mode - 1.0, ways), |from, to| from.lerp(to, share))))
}

/// z², scaled by a function of 1/r.
fn excinis(v: &mut Site) -> Xyz {
    let [scale, function, margin] = v.params();
    let length = v.r() * scale;
    let nudge = select(length.abs().gt(margin), 0.0, margin.negate_if(scale.lt(0.0)));
    let t = v.w / (length + nudge).nonzero();
    let arms = [t, t.cos(), t.exp(), (t.abs() + nudge.abs()).ln(), 1.0 / (t + nudge).nonzero()];
    v.flat(v.p() * v.p() * by_mode(function, arms))
}

/// `spherical`, `lazysusan`, `linear` and `loonie`, a quadrant each.
fn fourth(v: &mut Site) -> Xyz {
    let [spin, space, twist, x, y] = v.params();
    let offset = v.p() - xy(x, -y);
    let r = offset.norm();
    let susan = select(r.lt(v.w), offset.rotate(spin + (v.w - r) * twist), offset * (space / r.nonzero() + 1.0));
    let right = select(v.y.gt(0.0), v.w / v.r2(), loonie(v.w, v.r2()));
    let scale = select(v.x.gt(0.0) & v.y.ne(0.0), right, v.w);
    v.flat(select(v.x.lt(0.0) & v.y.gt(0.0), susan * v.w + xy(x, -y), v.p() * scale))
}

fn lissajous(v: &mut Site) -> Xyz {
    let [from, to, x_rate, y_rate, drift, phase, blur] = v.params();
    let t = from.lerp(to, random());
    let diagonal = t * drift + (random() - 0.5) * blur;
    v.flat(xy(t * x_rate + phase, t * y_rate).map(|angle| angle.sin() + diagonal) * v.w)
}

fn spirograph(v: &mut Site) -> Xyz {
    let [a, b, d, from, low, to, high, x_arm, y_arm] = v.params();
    let (t, diagonal) = (from.lerp(to, random()), low.lerp(high, random()));
    let (sin, cos) = (t * ((a + b) / b)).sin_cos();
    v.flat((polar(a + b + d, t) + xy(diagonal - cos * x_arm, diagonal - sin * y_arm)) * v.w)
}

fn stwin(v: &mut Site) -> Xyz {
    let [distort, phase, x_offset, y_offset] = v.params();
    let p = v.p() * (v.w * 0.05);
    let (x2, y2) = (p.x.square() + x_offset * 1e-4, p.y.square() + y_offset * 1e-4);
    let wave = ((p.x + p.y + phase * 0.1) * (distort * TAU)).sin() * (x2 - y2) / (x2 + y2).nonzero();
    v.flat(v.p() * v.w + xy(wave, wave))
}

/// `horseshoe` on an ellipse, with each axis scaled by a wave.
fn unicorn(v: &mut Site) -> Xyz {
    let [x_scale, y_scale, sine, x_size, x_rate, y_size, y_rate, mode] = v.params();
    let p = v.p();
    let logs = xy(p.x.abs().ln(), p.y.abs().ln() * y_size);
    let arms = [p, (-p).map(F::exp), p.map(|t| 1.0 / t.nonzero()), logs, xy(v.bearing(), v.angle())];
    let phase = by_mode(mode.ceil(), arms);
    let waves = xy((phase.x * (x_rate * PI)).sin() * x_size + 1.0, (phase.y * (y_rate * PI)).sin() * y_size + 2.0);
    let size = select(sine.le(0.0), xy(x_size, y_size), waves);
    let r = (p.x.square() * x_scale + p.y.square() * y_scale).sqrt();
    v.flat(xy((p.x - p.y) * (p.x + p.y * y_scale) * size.x, p.x * p.y * size.y) * (v.w / r.nonzero()))
}

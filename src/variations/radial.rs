//! Variations in radius and angle.

use super::classic::{is_jwildfire, scaled};
use super::prelude::*;

#[rustfmt::skip]
const BLOB2: &[Param] = &[
    real("mode", 0.5), real("n", 1.0), real("radius", 0.0), real("prescale", 1.0), real("postscale", 0.5),
    real("symmetry", 0.0).within(-1.0, 1.0), real("compensation", 0.0),
];

/// Only JWildfire has these.
#[rustfmt::skip]
const FDISC: &[Param] = &[
    real("ashift", 1.0), real("rshift", 1.0), real("xshift", 0.0), real("yshift", 0.0),
    real("term1", 1.0), real("term2", 0.0), real("term3", 0.0), real("term4", 0.0),
];

const CONCENTRIC: &[Param] =
    &[real("radius", 1.0), real("density", 10.0).nonzero(), real("R_blur", 0.0), real("Z_blur", 0.0)];
const SWIRL3R: &[Param] = &[real("shift", 0.5), real("min", 0.5).at_least(0.0), real("max", 1.0).at_least(0.0)];
const TRADE: &[Param] = &[positive("r1"), real("d1", 1.0).at_least(0.0), positive("r2"), real("d2", 1.0).at_least(0.0)];
const EVEN: Param = real("even", 0.0).cyclic(0.0, TAU);
const ODD: Param = real("odd", 0.0).cyclic(0.0, TAU);

const fn positive(name: &'static str) -> Param {
    real(name, 1.0).at_least(f64::EPSILON)
}

pub const FAMILY: &[Variation] = &[
    Variation::new("bcircle", &[real("scale", 1.0), real("borderwidth", 0.0)], |v| {
        let [scale, border] = v.params();
        let p = v.p() * scale;
        let rim = select(border.eq(0.0), 0.0, (random() * (border.abs() * 0.2) + 1.0) / p.norm());
        v.flat(p * (select(p.norm2().le(1.0), 1.0, rim) * v.w))
    }),
    Variation::new("blob2", BLOB2, blob2),
    Variation::new("cardioid", &[real("a", 1.0)], |v| {
        v.flat(unit(v.p()) * ((v.r2() + ((v.angle() * v.param("a")).sin() + 1.0).max(0.0)).sqrt() * v.w))
    }),
    Variation::new("circlesplit", &[real("radius", 1.0), real("split", 0.5)], |v| {
        let [radius, split] = v.params();
        v.flat((v.p() + heading(v.p()) * select(v.r().lt(radius - split), 0.0, split)) * v.w)
    }),
    Variation::new("circus", &[real("scale", 1.0)], |v| {
        let [scale] = v.params();
        v.flat(v.p() * select(v.r2().le(1.0), v.w * scale, v.w / scale))
    }),
    Variation::new("concentric", CONCENTRIC, concentric).adds(),
    Variation::new("d_spherical", &[real("weight", 0.5)], |v| {
        v.flat(v.p() * select(random().lt(v.param("weight")), v.w / v.r2().nonzero(), v.w))
    }),
    Variation::new("eclipse", &[real("shift", 0.0).cyclic(-2.0, 2.0)], |v| {
        let moved = xy(v.x + v.param("shift") * v.w, v.y);
        let in_disc = select(moved.norm2().lt(v.w.square()), moved.x, -v.x);
        v.flat(xy(select(v.r2().le(v.w * v.w.abs()), in_disc, v.x), v.y) * v.w)
    }),
    Variation::new("epispiral", &[real("n", 6.0), real("thickness", 0.0), real("holes", 1.0)], |v| {
        let [n, thickness, holes] = v.params();
        // Apophysis takes a thickness of zero at its word. The others draw the thin curve.
        let thin = thickness.eq(0.0) & (v.form.flavor != Flavor::Apophysis);
        let reach = select(thin, 1.0, random() * thickness) / (v.angle() * n).cos();
        v.flat(heading(v.p()) * ((reach - holes) * v.w))
    }),
    Variation::new("fdisc", FDISC, fdisc),
    Variation::new("flowerdb", &[real("petals", 6.0), real("petal_split", 0.0), real("petal_spread", 1.0)], |v| {
        let [petals, split, spread] = v.params();
        v.flat(v.p() * ((((v.angle() * petals).sin() + spread) * (v.angle() * (petals * split)).cos()).abs() * v.w))
    }),
    Variation::new("hole", &[real("a", 1.0), switch("inside", 0.0)], hole),
    Variation::new("idisc", &[], |v| v.flat(polar(v.angle() * (v.w / PI), PI / (v.r() + 1.0)))),
    Variation::new("wdisc", &[], |v| {
        let disc = polar(v.angle() * (v.w / PI), PI / (v.r() + 1.0));
        v.flat(xy(disc.x.negate_if(v.angle().gt(0.0)), disc.y))
    }),
    Variation::new("inkdrop", &[real("r", 0.5).at_least(0.0), real("x", 0.0), real("y", 0.0)], |v| {
        let [radius, x, y] = v.params();
        let offset = v.p() - xy(x, y);
        v.flat((xy(x, y) + heading(offset) * (offset.norm2() + radius.square()).sqrt()) * v.w)
    }),
    Variation::new("lens", &[], |v| v.flat(v.p() * v.p() * (v.w * 0.5))),
    Variation::new("ovoid", &[real("x", 1.0), real("y", 1.0)], |v| {
        v.flat(scaled(v.p(), xy(v.param("x"), v.param("y"))) * (v.w / v.r2().nonzero()))
    }),
    Variation::new("roundspher", &[], |v| v.flat(v.p() * roundspher(v.w, v.r2()))),
    Variation::new("spher", &[], |v| v.flat(v.p() * select(v.r2().gt(1.0), select(coin(), v.w / v.r2(), v.w), 0.0))),
    Variation::new("spiralwing", &[], |v| v.flat(polar(v.y.square().sin() * v.w / v.r2().nonzero(), v.x.square()))),
    Variation::new("swirl3", &[real("shift", 0.5)], |v| {
        v.flat(v.p().rotate(v.r2().ln() * (v.param("shift") * 0.5)) * v.w)
    }),
    Variation::new("swirl3r", SWIRL3R, |v| {
        let [shift, from, to] = v.params();
        let (low, high) = (from.min(to), from.max(to));
        let angle = v.r2().clamp(low.square(), high.square()).nonzero().ln() * select(high.gt(0.0), shift * 0.5, 0.0);
        v.flat(v.p().rotate(angle) * v.w)
    }),
    // Alone of the three, this one ignores its weight.
    Variation::new("target", &[EVEN, ODD, positive("size")], |v| target(v, 1.0.into(), v.r2().ln() * 0.5)),
    Variation::new("target0", &[EVEN, ODD, real("size", 0.0).at_least(0.0)], |v| target(v, v.w, v.r2().ln() * 0.5)),
    Variation::new("target2", &[EVEN, ODD, positive("size"), real("thightness", 0.0)], |v| {
        target(v, v.w, v.r2().ln() * (v.param("thightness") * 0.5) + (v.angle() / PI + 1.0))
    }),
    Variation::new("trade", TRADE, trade),
    Variation::new("twoface", &[], |v| v.flat(v.p() * select(v.x.gt(0.0), v.w / v.r2(), v.w))),
    Variation::new("unpolar", &[], |v| v.flat(polar(v.y.exp() * (v.w / TAU), v.x).swap())),
    Variation::new("panorama1", &[], |v| panorama(v, (v.origin().xy().norm2() / (v.r2() + 1.0)).sqrt())),
    Variation::new("panorama2", &[], |v| panorama(v, v.origin().xy().norm() / (v.r() + 1.0))),
    Variation::new("rays1", &[], |v| {
        let reach = (v.r().cos() / v.r().sin().nonzero() + v.w * (FRAC_2_PI * FRAC_2_PI)) * v.w;
        rays(v, xy(reach, reach))
    }),
    Variation::new("rays2", &[], |v| {
        let reach = v.w * 0.1 / (v.r2() * (1.0 / v.r2().nonzero()).tan()).cos();
        rays(v, xy(reach, reach))
    }),
    Variation::new("rays3", &[], |v| {
        let r4 = v.r2().square();
        let reach = v.w * 0.1 / (r4.sin() * (1.0 / r4.nonzero()).sin()).cos().sqrt();
        rays(v, xy(v.r2().cos(), v.r2().tan()) * reach)
    }),
];

/// The point over its length. The origin stays where it is.
pub(super) fn unit(p: Xy) -> Xy {
    p / p.norm().nonzero()
}

/// The cosine and sine of the point's angle, which is zero at the origin.
pub(super) fn heading(p: Xy) -> Xy {
    select(p.norm2().eq(0.0), xy(1.0, 0.0), p / p.norm())
}

/// The scale of an inversion that is rounded off at the origin. The weight counts twice.
pub(super) fn roundspher(weight: F, r2: F) -> F {
    weight.square() / (r2 * (FRAC_2_PI * FRAC_2_PI) + 1.0)
}

/// Discards the x and y that earlier variations have added up to.
pub(super) fn overwrite(v: &mut Site) {
    v.sum = xyz(0.0, 0.0, v.sum.z);
}

fn blob2(v: &mut Site) -> Xyz {
    let [mode, n, radius, power, scale, symmetry, compensation] = v.params();
    let wave = ((v.angle() * n).sin() + symmetry) / (1.0 + compensation * symmetry.abs());
    let stretch = wave.abs().powf(power) * select(mode.eq(0.0), scale.negate_if(wave.lt(0.0)), scale * mode);
    let outside = (unit(v.p()) * radius.lerp(v.r(), stretch)).with_z(v.z) * v.w;
    select(v.r().lt(radius), v.flat(v.p() * v.w), outside)
}

/// Rings on a cone, in place of all that earlier variations have added.
fn concentric(v: &mut Site) -> Xyz {
    let [radius, density, radial_blur, depth_blur] = v.params();
    if v.is_main() {
        v.sum = xyz(0.0, 0.0, 0.0);
    }
    let level = random_below(density) / density.nonzero();
    let radius = level * radius + (random().sqrt() * 2.0 - 1.0) * radial_blur;
    (random_direction() * radius).with_z((random() * 2.0 - 1.0) * depth_blur - level) * v.w
}

fn fdisc(v: &mut Site) -> Xyz {
    let [r_shift, angle_shift, x_phase, y_phase, disc, product, spoke, linear] = v.params();
    let angle = TAU / (v.r() + r_shift);
    let radius = v.angle() * (v.w / TAU) + angle_shift * v.w * 0.5;
    let wave = xy((angle + x_phase).cos(), (angle + y_phase).sin());
    v.flat(v.p().zip(wave, |t, wave| (wave * (t * product + disc) + t * spoke) * radius + t * linear))
}

fn hole(v: &mut Site) -> Xyz {
    let [power, inside] = v.params();
    let gap = (v.angle() / PI + 1.0).max(0.0).powf(power);
    let (reach, outside) =
        if is_jwildfire(v) { (v.r2(), (v.r2() + gap).sqrt() * v.w) } else { (v.r(), v.r() * v.w + gap) };
    v.flat(unit(v.p()) * select(inside.ne(0.0), gap * v.w / (reach + gap), outside))
}

/// Turns alternate bands of `level` by two angles.
fn target(v: &Site, weight: F, level: F) -> Xyz {
    let even = (level / v.param("size")).fract().lt(0.5);
    v.flat(v.p() * select(even, polar(weight, v.param("even")), polar(weight, v.param("odd"))))
}

/// Exchanges a disc right of the origin with one left of it.
fn trade(v: &mut Site) -> Xyz {
    let [r1, d1, r2, d2] = v.params();
    let (right, left) = (r1 + d1, -(r2 + d2));
    let (from, radius2, scale, to) =
        select(v.x.gt(0.0), (right, r1.square(), r2 / r1, left), (left, r2.square(), r1 / r2, right));
    let offset = xy(from - v.x, v.y);
    v.flat(select(offset.norm2().le(radius2), offset * scale + xy(to, 0.0), v.p()) * v.w)
}

fn panorama(v: &Site, height: F) -> Xyz {
    v.flat(xy(v.origin().xy().swap().angle() * (v.w / PI), (height - 0.5) * v.w))
}

fn rays(v: &mut Site, reach: Xy) -> Xyz {
    overwrite(v);
    v.carry((reach * v.r2()).zip(v.p(), |reach, t| reach / t.nonzero()))
}

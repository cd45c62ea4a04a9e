//! Blurs that grow with the distance from a centre.

use std::array::from_fn;

use super::blur::{SINE_POWER, cube, sine_radius, spherical, star};
use super::classic::{is_ember, is_jwildfire, scaled};
use super::prelude::*;
use super::radial::heading;

const fn share(name: &'static str, default: f64) -> Param {
    real(name, default).within(0.0, 1.0)
}

const FALLOFF: &[Param] = &[
    real("scatter", 1.0).at_least(f64::EPSILON),
    real("mindist", 0.5).at_least(0.0),
    share("mul_x", 1.0),
    share("mul_y", 1.0),
    share("mul_z", 0.0),
    X0,
    Y0,
    real("z0", 0.0),
    switch("invert", 0.0),
    integer("type", 0.0).within(0.0, 2.0),
    integer("boxpow", 2.0).within(2.0, 32.0),
];
const FALLOFF2: &[Param] = &[
    real("scatter", 1.0),
    real("mindist", 0.5),
    real("mul_x", 1.0),
    real("mul_y", 1.0),
    real("mul_z", 0.0),
    real("mul_c", 0.0),
    X0,
    Y0,
    real("z0", 0.0),
    share("invert", 0.0),
    real("type", 0.0).within(0.0, 2.0),
];
const FALLOFF3: &[Param] = &[
    integer("blur_type", 0.0).within(0.0, 3.0),
    switch("blur_shape", 0.0),
    real("blur_strength", 1.0).at_least(f64::EPSILON),
    real("min_distance", 0.5).at_least(0.0),
    switch("invert_distance", 0.0),
    share("mul_x", 1.0),
    share("mul_y", 1.0),
    share("mul_z", 0.0),
    share("mul_c", 0.0),
    real("center_x", 0.0),
    real("center_y", 0.0),
    real("center_z", 0.0),
    real("alpha", 0.0),
];
const POWER: Param = real("power", 5.0);
const RANGE: Param = real("range", 0.401623);
const BLUR: Param = real("blur", 1.0);
const RADIUS: Param = real("radius", 1.0);
const X0: Param = real("x0", 0.0);
const Y0: Param = real("y0", 0.0);
const MULX: Param = real("mulx", 1.0);
const MULY: Param = real("muly", 1.0);
const EXP: Param = real("exp", 1.0);

pub const FAMILY: &[Variation] = &[
    Variation::new("falloff", FALLOFF, falloff),
    Variation::new("falloff2", FALLOFF2, falloff2),
    Variation::new("falloff3", FALLOFF3, falloff3),
    Variation::new("depth", &[real("power", 1.0)], |v| {
        let (power, depth) = (v.param("power"), v.z.abs());
        let growth = select(power.eq(1.0) | depth.eq(0.0), depth, depth.powf(power));
        match v.form.stage {
            Stage::Post if is_jwildfire(v) => v.p3() + (v.input + v.p3() * growth) * v.w,
            Stage::Post => (v.input + v.p3() * growth) * v.w,
            _ => v.p3() * (v.w + v.w * growth),
        }
    }),
    Variation::new("depth_blur", &[POWER, RANGE, BLUR, RADIUS], |v| beyond_circle(v, star(v, false))),
    Variation::new("depth_blur2", &[POWER, RANGE, BLUR, RADIUS, X0, Y0, MULX, MULY, EXP], |v| {
        beyond_ellipse(v, |axis| 1.0 / axis.nonzero(), star(v, true))
    }),
    Variation::new("depth_gaussian", &[BLUR, RADIUS], |v| beyond_circle(v, normal())),
    Variation::new("depth_gaussian2", &[BLUR, RADIUS, X0, Y0, MULX, MULY, EXP], |v| {
        beyond_ellipse(v, F::square, normal())
    }),
    Variation::new("depth_ngon", &[POWER, BLUR, RADIUS], |v| beyond_circle(v, polygon(v))),
    Variation::new("depth_ngon2", &[POWER, BLUR, RADIUS, X0, Y0, MULX, MULY, EXP], |v| match v.form.flavor {
        Flavor::Ember { compat: true } => beyond_circle(v, polygon(v)),
        _ => beyond_ellipse(v, |axis| 1.0 / axis.nonzero(), polygon(v)),
    }),
    Variation::new("depth_sine", &[SINE_POWER, BLUR, RADIUS], |v| {
        beyond_circle(v, random_direction() * sine_radius(v))
    }),
    Variation::new("depth_sine2", &[SINE_POWER, BLUR, RADIUS, X0, Y0, MULX, MULY, EXP], |v| {
        beyond_ellipse(v, |axis| 1.0 / axis.nonzero(), random_direction() * sine_radius(v))
    }),
];

/// The arm that a mode's number names, from 0. A larger number takes the last.
pub(super) fn choose<V: Value + Lift<Value = V>, const N: usize>(mode: F, arms: [V; N]) -> V {
    (1..N).rev().fold(arms[N - 1], |later, next| select(mode.lt(next as f64), arms[next - 1], later))
}

/// How strong the blur is at a distance.
fn amount(distance: F, invert: F, clear: F, scatter: F) -> F {
    ((select(invert.ne(0.0), (1.0 - distance).max(0.0), distance) - clear) * (0.04 * scatter)).max(0.0)
}

fn times(a: Xyz, b: Xyz) -> Xyz {
    a.zip(b, |a, b| a * b)
}

/// Adds to the radius, longitude and latitude of a point whose radius is taken to be `r`. Gives direction and radius.
fn radial(p: Xyz, r: F, change: Xyz) -> (Xyz, F) {
    let height = p.z / r.nonzero();
    let tilt = xy(((1.0 - height) * (1.0 + height)).sqrt(), height).rotate(change.z);
    ((heading(p.xy()).rotate(change.y) * tilt.x).with_z(tilt.y), r + change.x)
}

/// What the editors call a Gaussian blur.
fn swirled(draws: Xyz, amount: F) -> Xyz {
    spherical(draws.z * amount * PI, draws.y * amount * TAU) * (draws.x * amount)
}

fn shift_color(v: &mut Site, shift: F) {
    v.color = (v.color + shift).abs().fract();
}

fn falloff(v: &mut Site) -> Xyz {
    let [scatter, clear, x, y, z, x0, y0, z0, invert, mode, power] = v.params();
    let (p, draws, distance) = (v.p3(), cube(), (v.p3() - xyz(x0, y0, z0)).norm());
    let amount = amount(distance, invert, clear, scatter);
    let reach = xyz(x, y, z) * amount;
    let (direction, r) = radial(p, distance, times(reach, draws));
    let size = amount.min(0.9) + 0.1;
    let pull = p.zip(draws, |axis, draw| ((axis * (1.0 / size)).floor() + size * draw - axis) * v.w);
    let boxed = p * v.w + times(reach, pull + draws.map(|draw| draw.pow(power)) / size);
    choose(mode, [(p + times(reach, draws)) * v.w, direction * (r * v.w), boxed])
}

fn falloff2(v: &mut Site) -> Xyz {
    let [scatter, clear, x, y, z, color, x0, y0, z0, invert, mode] = v.params();
    let (p, factors) = (v.p3(), xyz(x, y, z));
    let amount = amount((p - xyz(x0, y0, z0)).norm(), invert, clear, scatter);
    // Only Fractorium centres its draws on zero, and only it gives the radial blur's z its radius.
    let [a, b, c, shade] = from_fn(|_| random() - if is_ember(v) { 0.5 } else { 0.0 });
    let change = times(factors, xyz(a, b, c)) * amount;
    let (direction, r) = radial(p, p.norm(), change);
    let radial = (direction.xy() * r).with_z(if is_ember(v) { direction.z * r } else { direction.z });
    shift_color(v, color * shade * amount);
    choose(mode, [p + change, radial, p + times(factors, swirled(xyz(a, b, c), amount))]) * v.w
}

fn falloff3(v: &mut Site) -> Xyz {
    let [mode, shape, scatter, clear, invert, x, y, z, color, x0, y0, z0, alpha] = v.params();
    let (p, factors, draws, shade) = (v.p3(), xyz(x, y, z), cube(), random() - 0.5);
    let away = (p - xyz(x0, y0, z0)).map(F::abs);
    let amount = amount(select(shape.eq(0.0), away.norm(), away.x.max(away.y).max(away.z)), invert, clear, scatter);

    let turn = if is_jwildfire(v) { y + alpha / (0.04 * scatter).sqrt() } else { y };
    let (direction, r) = radial(p, p.norm(), times(xyz(x, turn, z), draws) * amount);

    let level = |t: F| select(t.eq(0.0), 0.0, (t.ln() + (E + 1.0)) * 0.25);
    let logged = |factor: F, draw: F| {
        ((draw.abs() + 1.0).ln() + 1.0).negate_if(draw.lt(0.0))
            * (level(factor) / E)
            * amount.lerp(level(amount), alpha)
    };
    shift_color(v, select(mode.lt(2.0), color * shade * amount, logged(color, shade)));
    choose(mode, [p + times(factors, swirled(draws, amount)), direction * r, p + factors.zip(draws, logged)]) * v.w
}

/// Adds a random point of a shape, scaled by how far `distance` passes the radius.
fn defocus(v: &Site, distance: F, growth: impl FnOnce(F) -> F, shape: Xy) -> Xyz {
    let excess = distance - v.param("radius");
    v.flat(select(excess.gt(0.0), v.p() + shape * (growth(excess) * (v.param("blur") * 0.1)), v.p()) * v.w)
}

fn beyond_circle(v: &Site, shape: Xy) -> Xyz {
    defocus(v, v.r(), |excess| excess, shape)
}

/// `factor` turns `mulx` and `muly` into what each axis is multiplied by.
fn beyond_ellipse(v: &Site, factor: fn(F) -> F, shape: Xy) -> Xyz {
    let [x0, y0, x, y, exponent] = ["x0", "y0", "mulx", "muly", "exp"].map(|name| v.param(name));
    let distance = scaled(v.p() - xy(x0, y0), xy(x, y).map(factor)).norm();
    defocus(v, distance, |excess| select(exponent.eq(1.0), excess, excess.powf(exponent)), shape)
}

/// Box and Muller's normal distribution.
fn normal() -> Xy {
    random_direction() * ((1.0 - random()).ln() * -2.0).sqrt()
}

/// A random point of the outline of a polygon with `power` sides.
fn polygon(v: &Site) -> Xy {
    let (angle, sector) = (random() * TAU, TAU / v.param("power").nonzero());
    let within = (angle / sector).fract() * sector;
    polar(1.0 / select(within.gt(sector * 0.5), within - sector, within).cos().nonzero(), angle)
}

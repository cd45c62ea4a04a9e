//! flam3's variations that draw random numbers.

use super::classic::{TINY, eps, inverse_r, is_ember, is_jwildfire, scaled, tiny};
use super::complex::exp;
use super::plugin_pack::wedged;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    // Either square root of y + ix.
    Variation::new("julia", &[], |v| {
        let (large, small) = v.p().swap().sqrt_parts(v.r());
        v.flat(select(v.y.lt(0.0), xy(small, large), xy(large, small)) * v.w.negate_if(coin()))
    }),
    Variation::new("noise", &[], |v| v.carry(scaled(v.p(), random_direction() * (v.w * random())))),
    Variation::new("julian", &[real("power", 1.0), real("dist", 1.0)], |v| {
        let power = julia_power(v);
        let branch = if v.ember_own() { (random() * power).trunc() } else { random_branch(v, power) };
        v.carry(polar(julia_radius(v), v.angle() / power + branch * (TAU / power)))
    }),
    Variation::new("juliascope", &[real("power", 1.0).nonzero(), real("dist", 1.0)], |v| {
        let power = julia_power(v);
        let branch = random_below(if v.ember_own() { power } else { power.abs() });
        v.carry(polar(julia_radius(v), v.angle().negate_if(branch.is_odd()) / power + branch * (TAU / power)))
    }),
    Variation::new("blur", &[], |v| v.carry(random_direction() * (v.w * random()))).adds(),
    Variation::new("gaussian_blur", &[], |v| {
        let blur = random_direction() * (v.w * gaussian());
        // The pre form is the other editors' pre_blur, which leaves z alone.
        if v.is_main() || is_ember(v) { v.carry(blur) } else { v.flat(blur) }
    })
    .adds(),
    Variation::new("radial_blur", &[real("angle", 0.0)], |v| {
        let (spin, zoom) = (v.param("angle") * FRAC_PI_2).sin_cos();
        let amount = gaussian();
        v.carry(v.p() * (polar(1.0, amount * (v.w * spin)) + xy(amount * (v.w * zoom) - 1.0, 0.0)))
    }),
    Variation::new("pie", PIE, |v| {
        let [slices, rotation, thickness] = v.params();
        let slice = if is_ember(v) { random_branch(v, slices) } else { (random() * slices + 0.5).trunc() };
        v.flat(polar(v.w * random(), rotation + (slice + random() * thickness) * (TAU / slices)))
    })
    .adds(),
    Variation::new("arch", &[], |v| {
        let angle = random() * (v.w * PI);
        v.flat(xy(1.0, angle.tan()) * (v.w * angle.sin()))
    })
    .adds(),
    Variation::new("square", &[], |v| {
        let point = xy(random(), random()).map(|t| t * v.w - v.w * 0.5);
        if is_ember(v) { v.carry(point) } else { v.flat(point) }
    })
    .adds(),
    Variation::new("rays", &[], |v| {
        let (sin, cos) = (random() * (v.w * PI)).sin_cos();
        v.flat(xy(v.x.cos(), v.y.sin()) * (sin * v.w.square() / (cos * (v.r2() + eps(v)))))
    }),
    Variation::new("blade", &[], |v| v.flat(polar(v.x * (v.w * SQRT_2), random() * v.w * v.r() + FRAC_PI_4).swap())),
    Variation::new("TwinTrian", &[], |v| {
        let (sin, cos) = (random() * v.w * v.r()).sin_cos();
        let level = select(sin.eq(0.0), -30.0, sin.abs().ln() * (2.0 * LOG10_E) + cos);
        v.flat(xy(level, level - sin * PI) * (v.w * v.x))
    }),
    Variation::new("super_shape", SUPER_SHAPE, super_shape),
    Variation::new("flower", &[real("petals", 0.0), real("holes", 0.0)], |v| {
        let [petals, holes] = v.params();
        v.flat(v.p() * ((random() * v.w - holes * v.w) * (petals * v.angle()).cos() * inverse_r(v)))
    }),
    Variation::new("conic", &[real("eccentricity", 1.0), real("holes", 0.0)], |v| {
        let [eccentricity, holes] = v.params();
        let size = (random() - holes) * (v.w * eccentricity);
        // r + e·x, in a form that does not cancel along a parabola's axis.
        let beyond = v.y.square() / (v.r() + v.x.abs() + TINY);
        v.flat(v.p() * (size / (beyond + v.x * select(v.x.lt(0.0), eccentricity - 1.0, eccentricity + 1.0) + tiny(v))))
    }),
    Variation::new("parabola", &[real("height", 0.0), real("width", 0.0)], |v| {
        let [height, width] = v.params();
        v.flat(xy(v.r().sin().square() * random() * (v.w * height), v.r().cos() * random() * (v.w * width)))
    }),
    // Halves each unit cell, and moves three points in four out to its border.
    Variation::new("boarders", &[], |v| {
        let centre = v.p().map(F::rint);
        let offset = v.p() - centre;
        let push = select(random().lt(0.75), 0.25 / offset.x.abs().max(offset.y.abs()), 0.0);
        v.flat((centre + offset * (push + 0.5)) * v.w)
    }),
    Variation::new("cpow", &[real("r", 1.0), real("i", 0.0), integer("power", 1.0).nonzero()], |v| {
        let [r, i, power] = v.params();
        let branch = if is_ember(v) { random_branch(v, power) } else { random_below(power) };
        v.flat(exp(v.w, v.p().ln() * (xy(r, i) / power) + xy(0.0, branch * (TAU / power))))
    }),
    Variation::new("wedge_julia", WEDGE_JULIA, |v| {
        let [gap, count, power, dist] = v.params();
        let angle = v.angle() / power + random_branch(v, power) * (TAU / power);
        v.flat(polar(v.w * v.r2().powf(dist / power * 0.5), wedged(angle, count, gap)))
    }),
];

const PIE: &[Param] = &[
    integer("slices", 6.0).nonzero().at_least(1.0),
    real("rotation", 0.5).cyclic(0.0, TAU).in_flam3(0.0),
    real("thickness", 0.5).within(0.0, 1.0),
];

const WEDGE_JULIA: &[Param] = &[real("angle", 0.0), real("count", 1.0), real("power", 1.0), real("dist", 0.0)];

/// One of |count| branches. The fraction of a count is a less likely last branch, except in Fractorium, which drops it
/// and takes a count under 1 as no limit.
fn random_branch(v: &Site, count: F) -> F {
    let whole = count.abs().floor();
    random_below(if is_ember(v) { select(whole.eq(0.0), 1024.0, whole) } else { count.abs() })
}

/// Apophysis and JWildfire hold the power as an integer.
fn julia_power(v: &Site) -> F {
    let power = v.param("power");
    if v.form.flavor == Flavor::Apophysis || is_jwildfire(v) {
        select(power.rint().eq(0.0), 1.0, power.rint())
    } else {
        power
    }
}

fn julia_radius(v: &Site) -> F {
    v.w * v.r2().powf(v.param("dist") / julia_power(v) * 0.5)
}

const SUPER_SHAPE: &[Param] =
    &[real("m", 0.0), real("n1", 1.0), real("n2", 1.0), real("n3", 1.0), real("rnd", 0.0), real("holes", 0.0)];

/// Gielis's superformula, (|x|^n2 + |y|^n3)^(−1/n1).
pub(super) fn superformula(p: Xy, [n1, n2, n3]: [F; 3]) -> F {
    // The terms are added as logarithms, since the high powers that give straight sides would underflow.
    let logs = scaled(p.map(|t| (t.abs() + TINY).ln()), xy(n2, n3));
    let log_sum = logs.x.max(logs.y) + ((-(logs.x - logs.y).abs()).exp() + 1.0).ln();
    (log_sum / -n1).exp()
}

fn super_shape(v: &mut Site) -> Xyz {
    let [m, n1, n2, n3, rnd, holes] = v.params();
    let rnd = if v.form.flavor == Flavor::Flam3 { rnd.clamp(0.0, 1.0) } else { rnd };
    let outline = superformula(polar(1.0, v.angle() * (m / 4.0) + FRAC_PI_4), [n1, n2, n3]);
    let stretch = (random() * (v.w * rnd) - v.w * holes) * inverse_r(v) + v.w * (1.0 - rnd);
    v.flat(v.p() * (stretch * outline))
}

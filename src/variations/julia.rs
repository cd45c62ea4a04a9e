//! Roots and powers with a random branch.

use super::classic::is_jwildfire;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("julia3D", &[integer("power", 2.0).nonzero()], |v| {
        let [power] = v.params();
        power_3d(v, v.z / power.abs(), 1.0 / power, v.angle() / power + branch(power.abs(), power))
    }),
    Variation::new("julia3Dq", &[integer("power", 3.0).nonzero(), integer("divisor", 2.0).nonzero()], |v| {
        let [power, divisor] = v.params();
        let exponent = divisor / power;
        power_3d(v, v.z * exponent.abs(), exponent, v.angle() * exponent + branch(power.abs(), power))
    }),
    Variation::new("julia3Dz", &[integer("power", 2.0).nonzero()], |v| {
        let [power] = v.params();
        let radius = v.w * v.r2().powf(0.5 / power);
        let angle = v.angle() / power + branch(power.abs(), power);
        polar(radius, angle).with_z(radius * v.z / (v.r() * power.abs()).nonzero())
    }),
    Variation::new("Juliac", &[real("re", 2.0), real("im", 1.0), real("dist", 1.0)], |v| {
        let [re, im, dist] = v.params();
        let turns = fmod(random_below(ANY), re.nonzero());
        let log = xy(v.r2().ln() * (dist * 0.5), v.angle() + turns * TAU);
        v.flat((log * xy(1.0 / re.nonzero(), im * 0.01)).exp() * v.w)
    }),
    Variation::new("julian2", &with_affine(real("power", 2.0).nonzero()), |v| {
        let [power, dist, ..] = v.params::<8>();
        let turn = if v.ember_own() { branch(power.abs(), power) } else { whole_branch(power) };
        v.flat(root(own_affine(v), power, dist, turn) * v.w)
    }),
    Variation::new("julian3Dx", &with_affine(integer("power", 2.0).nonzero()), |v| {
        let [power, dist, ..] = v.params::<8>();
        let height = if is_jwildfire(v) { v.x } else { v.z };
        power_3d(v, height / power.abs(), dist / power, own_affine(v).angle() / power + branch(power.abs(), power))
    }),
    Variation::new("juliaNab", &[real("n", 1.0), real("a", 1.0), real("b", 1.0), real("separ", 1.0)], |v| {
        let [n, a, b, separ] = v.params();
        let power = n.abs().nonzero();
        let angle = v.y.atan2(v.x.abs().powf(separ)) / power + branch(power, power);
        if v.is_main() {
            v.sum.z = 0.0.into();
        }
        (polar(v.w * v.r2().powf(a / power * 0.5), angle) + xy(b, b)).with_z(v.z)
    }),
    Variation::new("juliaq", &[real("power", 3.0).nonzero(), real("divisor", 2.0).nonzero()], |v| {
        let [power, divisor] = v.params();
        let exponent = divisor / power.nonzero();
        v.flat(polar(v.w * v.r2().powf(exponent * 0.5), v.angle() * exponent + any_branch(power)))
    }),
    Variation::new(
        "phoenix_julia",
        &[real("power", 2.0), real("dist", 1.0), real("x_distort", -0.5), real("y_distort", 0.0)],
        phoenix_julia,
    ),
    Variation::new("cpow2", &[real("r", 1.0), real("a", 0.0), real("divisor", 1.0), real("spread", 1.0)], |v| {
        let [r, a, divisor, spread] = v.params();
        let sheet = random_below(select(spread.lt(1.0), ANY, spread.trunc()));
        let angle = blend_cut(positive_angle(v.angle()) + sheet * TAU, spread.nonzero());
        complex_power(v, angle, polar(r, a * FRAC_PI_2), divisor)
    }),
    Variation::new(
        "cpow3",
        &[real("r", 1.0), real("d", 1.0).nonzero(), real("divisor", 1.0).nonzero(), real("spread", 1.0)],
        cpow3,
    ),
    Variation::new("npolar", &[real("parity", 0.0), real("n", 1.0)], npolar),
    Variation::new(
        "pow_block",
        &[
            real("numerator", 3.0),
            real("denominator", 2.0),
            real("root", 1.0),
            real("correctn", 1.0),
            real("correctd", 1.0),
        ],
        |v| {
            let [numerator, denominator, root, correctn, correctd] = v.params();
            let exponent = numerator / (denominator * correctn / correctd).nonzero();
            let angle = (v.angle() + random_below(denominator) * (root * TAU)) * (numerator / denominator.nonzero());
            v.flat(polar(v.w * v.r2().powf(exponent * 0.5), angle))
        },
    ),
    Variation::new("SphericalN", &[real("Power", 1.0), real("Dist", 1.0)], |v| {
        let [power, dist] = v.params();
        let result = v.p().rotate(branch(power, power.floor().nonzero())) * (v.w * v.r2().powf((dist + 1.0) * -0.5));
        v.flat(if v.ember_own() { result.swap() } else { result })
    }),
    Variation::new("MobiusN", MOBIUS_N, mobius_n),
    Variation::new("glynnia", &[], |v| glynnia(v, v.r2().gt(1.0))),
    Variation::new("glynnia2", &[], |v| glynnia(v, v.y.gt(0.0))),
    Variation::new(
        "GlynnSim1",
        &[
            RADIUS,
            real("radius1", 0.1),
            real("phi1", 0.0),
            THICKNESS.within(0.0, 1.0),
            real("contrast", 1.5),
            real("pow", 0.5).within(0.0, 1.0),
        ],
        |v| {
            let [radius, radius1, phi1, thickness, contrast, pow] = v.params();
            let center = polar(radius, phi1 * (PI / 180.0));
            let ring = center + random_direction() * (radius1 * thickness).lerp(radius1, random());
            let outer = glynn(v, radius, contrast, pow.abs(), v.p());
            let caught = is_within(v, radius) | (outer - center).norm2().lt(radius1.square());
            v.flat(select(caught, ring, outer) * v.w)
        },
    ),
    Variation::new(
        "GlynnSim2",
        &[RADIUS.at_least(0.0), THICKNESS.within(0.0, 1.0), CONTRAST, POW, real("Phi1", 0.0), real("Phi2", 360.0)],
        |v| {
            let [radius, thickness, contrast, pow, from, to] = v.params();
            let (outer, inner) = glynn_rings(radius, thickness);
            let arc = polar(outer.lerp(inner, random()), (from * (PI / 180.0)).lerp(to * (PI / 180.0), random()));
            v.flat(select(is_within(v, radius), arc, glynn(v, radius, contrast, pow.abs(), v.p())) * v.w)
        },
    ),
    Variation::new("GlynnSim3", &[RADIUS, THICKNESS, real("thickness2", 0.1), CONTRAST, POW], |v| {
        let [radius, thickness, _, contrast, pow] = v.params();
        let (outer, inner) = glynn_rings(radius, thickness);
        let ring = random_direction() * select(random().lt(outer / (outer + inner).nonzero()), outer, inner);
        v.flat(select(is_within(v, outer), ring, glynn(v, radius, contrast, pow, v.p())) * v.w)
    }),
    Variation::new("GlynnSim4", &[RADIUS, CONTRAST, POW, real("X", 0.0), real("Y", 0.0)], |v| {
        let [radius, contrast, pow, x, y] = v.params();
        v.flat(select(is_within(v, radius), xy(x, y), glynn(v, radius, contrast, pow, v.p())) * v.w)
    }),
    Variation::new("GlynnSim5", &[RADIUS, THICKNESS, CONTRAST, POW], |v| {
        let [radius, thickness, contrast, pow] = v.params();
        let outer = glynn(v, radius, contrast, pow, xy(1.0, 1.0));
        v.flat(select(is_within(v, radius + thickness), xy(0.0, 0.0), outer) * v.w)
    }),
];

const RADIUS: Param = real("radius", 1.0);
const THICKNESS: Param = real("thickness", 0.1);
const CONTRAST: Param = real("contrast", 0.5).within(0.0, 1.0);
const POW: Param = real("pow", 1.5);

const MOBIUS_N: &[Param] = &[
    real("Re_A", 1.0).spelled("MobiusNRe_A"),
    real("Im_A", 0.0).spelled("MobiusNIm_A"),
    real("Re_B", 0.0).spelled("MobiusNRe_B"),
    real("Im_B", 0.0).spelled("MobiusNIm_B"),
    real("Re_C", 0.0).spelled("MobiusNRe_C"),
    real("Im_C", 0.0).spelled("MobiusNIm_C"),
    real("Re_D", 1.0).spelled("MobiusNRe_D"),
    real("Im_D", 0.0).spelled("MobiusNIm_D"),
    real("Power", 2.0),
    real("Dist", 1.0),
];

/// The range of C's `rand()` on Windows, which plug-ins use for "any whole number".
const ANY: f64 = 32767.0;

/// A random one of the first `count` multiples of `τ / power`.
pub(super) fn branch(count: F, power: F) -> F {
    random_below(count) * (TAU / power)
}

/// Any multiple of `τ / power`. A fractional power has many.
pub(super) fn any_branch(power: F) -> F {
    // Nine bits of the step times fifteen of the count are exact in single precision, so whole turns drop out cleanly.
    let step = (1.0 / power.nonzero()).fract();
    let (coarse, count) = ((step * 512.0).rint() / 512.0, random_below(ANY));
    ((count * coarse).fract() + count * (step - coarse)) * TAU
}

/// A branch drawn from the truncated power, or from all if that is zero.
fn whole_branch(power: F) -> F {
    select(power.abs().lt(1.0), any_branch(power), branch(power.abs().trunc(), power))
}

/// julian's map on the branch that is `turn` further round.
pub(super) fn root(p: Xy, power: F, dist: F, turn: F) -> Xy {
    polar(p.norm2().powf(dist / power * 0.5), p.angle() / power + turn)
}

/// The same angle from 0 to τ.
pub(super) fn positive_angle(angle: F) -> F {
    select(angle.lt(0.0), angle + TAU, angle)
}

/// A random number whose density is ½·exp(−|x|).
pub(super) fn laplace() -> F {
    (1.0 - random()).ln().negate_if(coin())
}

/// Raises the length of (x, y, `z`) to a power, and keeps its latitude.
fn power_3d(v: &Site, z: F, exponent: F, longitude: F) -> Xyz {
    polar(v.r(), longitude).with_z(z) * (v.w * (v.r2() + z.square()).powf((exponent - 1.0) * 0.5))
}

const fn with_affine(power: Param) -> [Param; 8] {
    [
        power,
        real("dist", 1.0),
        real("a", 1.0),
        real("b", 0.0),
        real("c", 0.0),
        real("d", 1.0),
        real("e", 0.0),
        real("f", 0.0),
    ]
}

fn own_affine(v: &Site) -> Xy {
    let [.., a, b, c, d, e, f] = v.params::<8>();
    xy(e + a * v.x + b * v.y, f + c * v.x + d * v.y)
}

fn phoenix_julia(v: &mut Site) -> Xyz {
    let [power, dist, x_distort, y_distort] = v.params();
    let exponent = dist / power.nonzero();
    let angle = xy(v.x * (x_distort + 1.0), v.y * (y_distort + 1.0)).angle() * exponent;
    let radius = v.w * v.r2().powf(exponent * 0.5);
    if v.ember_own() {
        v.flat(polar(radius, angle + branch(power.abs(), power.abs().nonzero())))
    } else {
        v.carry(polar(radius, angle + any_branch(power)))
    }
}

/// Hides the branch cut: the further an angle is along its `sheets` turns, the likelier it is to go back by them all.
fn blend_cut(angle: F, sheets: F) -> F {
    select((angle * (0.5 / sheets)).cos().lt(random() * 2.0 - 1.0), angle - sheets * TAU, angle)
}

/// The input, taken to be at `angle`, to the power `exponent / divisor`.
fn complex_power(v: &Site, angle: F, exponent: Xy, divisor: F) -> Xyz {
    let log = xy(v.r2().ln() * 0.5, angle) * (exponent / divisor.nonzero());
    v.flat(polar(v.w * log.x.exp(), log.y + any_branch(divisor)))
}

fn cpow3(v: &mut Site) -> Xyz {
    let [r, d, divisor, spread] = v.params();
    let pitch = (d.abs().ln().negate_if(d.lt(0.0)) * r).atan2(TAU);
    let exponent = polar(r * pitch.cos(), pitch);
    let reach = select(exponent.y.eq(0.0), 0.0, 0.095 * spread * divisor / exponent.y);
    let angle = blend_cut(positive_angle(v.angle()), 1.0.into()) + (laplace() * reach).rint() * TAU;
    complex_power(v, angle, exponent, divisor)
}

/// A root of the point at odd parity. At even parity, a root between two passes of polar2.
fn npolar(v: &mut Site) -> Xyz {
    let [parity, n] = v.params();
    let power = select(n.eq(0.0), 1.0, n);
    let turn = whole_branch(power);
    let (odd_gain, even_gain) = if v.ember_own() { (v.w, v.w * parity) } else { (v.w * parity, v.w) };
    let odd = root(v.p(), power, 1.0.into(), turn) * odd_gain;

    let log = (xy(v.bearing(), v.r2().ln() * 0.5) * (v.w / PI)).ln() / power;
    let log_gain = if v.ember_own() { even_gain } else { even_gain.abs() }.ln();
    let bearing = select(even_gain.lt(0.0), 0.75, 0.25) - (log.y + turn) / TAU;
    let even = xy((log.x + log_gain) * (v.w / PI), (bearing - bearing.rint()) * (v.w * 2.0));
    v.flat(select(parity.is_odd(), odd, even))
}

/// A Möbius map between a power and a root.
fn mobius_n(v: &mut Site) -> Xyz {
    let [re_a, im_a, re_b, im_b, re_c, im_c, re_d, im_d, power, dist] = v.params();
    let power = select(power.abs().lt(1.0), 1.0, power);
    let exponent = 4.0 * dist / power;
    let q = polar(v.r2().powf(exponent * 0.5), v.angle() * power);
    let q = (xy(re_a, im_a) * q + xy(re_b, im_b)) / (xy(re_c, im_c) * q + xy(re_d, im_d));
    let whole = power.floor();
    v.flat(root(q, whole, whole / exponent, branch(power, whole)) * v.w)
}

/// The square root or its reciprocal, to the right or to the left.
fn glynnia(v: &Site, right: B) -> Xyz {
    let (half, inverse) = (v.p().sqrt(), v.w / v.r().nonzero());
    let result = select(coin(), half.conj() * v.w, half * inverse);
    v.flat(xy(result.x.negate_if(!right), result.y))
}

fn is_within(v: &Site, radius: F) -> B {
    v.r2().lt(radius * radius.abs())
}

/// The radius of a ring just outside the circle, and that of its mirror image inside.
fn glynn_rings(radius: F, thickness: F) -> (F, F) {
    (radius + thickness, radius.square() / (radius + thickness).nonzero())
}

/// The input or, with a chance that falls with distance, `image` scaled as by inversion in the circle.
fn glynn(v: &Site, radius: F, contrast: F, pow: F, image: Xy) -> Xy {
    let inversion = radius.square() / v.r2().nonzero();
    select(random().gt(contrast * inversion.powf(pow * 0.5)), v.p(), image * inversion)
}

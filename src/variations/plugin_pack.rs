//! The Apophysis plug-ins that flam3 took in.

use super::classic::{
    bent, carry_in_apophysis, eps, is_ember, is_jwildfire, popcorn, quotient, scaled, solid_but_in_jwildfire, tiny,
    waves,
};
use super::complex::{Confocal, cosh, coth, exp, focal_distances2};
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("bent2", &[real("x", 1.0), real("y", 1.0)], |v| bent(v, xy(v.param("x"), v.param("y")))),
    Variation::new("bipolar", &[real("shift", 0.0)], bipolar),
    Variation::new("butterfly", &[], |v| {
        let tall = xy(v.x, v.y * 2.0);
        let size = v.w * 4.0 / F::from(3.0 * PI).sqrt();
        v.flat(tall * (((v.x * v.y).abs() / (tall.norm2() + eps(v))).sqrt() * size))
    }),
    // Cells 0, 1, 2 ... of each axis go to the even places, and cells −1, −2 ... to the odd ones.
    Variation::new("cell", &[real("size", 1.0)], |v| {
        let [size] = v.params();
        let steps = v.p().map(|t| (t / size).floor()).map(|cell| cell.max(cell * -3.0 - 1.0));
        v.flat((v.p() + steps * size).conj() * v.w)
    }),
    Variation::new("curve", &[real("xamp", 0.0), real("yamp", 0.0), real("xlength", 1.0), real("ylength", 1.0)], |v| {
        let [xamp, yamp, xlength, ylength] = v.params();
        let spread = |length: F| if v.ember_own() { length.nonzero() } else { length.square().max(1e-20) };
        let bell = |t: F, length| (t.square() / -spread(length)).exp();
        v.flat(xy(v.x + xamp * bell(v.y, xlength), v.y + yamp * bell(v.x, ylength)) * v.w)
    }),
    Variation::new("edisc", &[], |v| {
        let at = Confocal::at(v.p());
        let turn = at.rough_acosh().negate_if(v.y.gt(0.0) ^ !v.ember_own());
        v.flat(cosh(xy(at.acos(), turn)) * (v.w / 11.57034632))
    }),
    // In JWildfire's mode 1, a coin picks the half of the plane.
    Variation::new("elliptic", &[integer("mode", 1.0).within(0.0, 2.0).jwildfire()], |v| {
        let at = Confocal::at(v.p());
        let below = if is_jwildfire(v) { select(v.param("mode").eq(1.0), coin(), v.y.le(0.0)) } else { v.y.le(0.0) };
        carry_in_apophysis(v, xy(at.asin(), at.rough_acosh().negate_if(below)) * (v.w * FRAC_2_PI))
    }),
    Variation::new("escher", &[real("beta", 3.0).in_flam3(0.0)], |v| {
        let p = if v.ember_own() { v.p().swap() } else { v.p() };
        v.carry(exp(v.w, p.ln() * (polar(0.5, v.param("beta")) + xy(0.5, 0.0))))
    }),
    Variation::new("foci", &[], |v| v.carry(coth(v, v.p() * 0.5))),
    Variation::new("lazysusan", LAZYSUSAN, lazysusan),
    Variation::new("loonie", &[], |v| {
        let rim = v.w.square();
        v.carry(v.p() * (v.w * select(v.r2().lt(rim), ((rim - v.r2()) / (v.r2() + tiny(v))).sqrt(), 1.0)))
    }),
    Variation::new("modulus", &[real("x", 1.0).in_flam3(0.0), real("y", 1.0).in_flam3(0.0)], |v| {
        let [x, y] = v.params();
        let wrap = |t: F, half: F| {
            let edge = select(t.gt(half), half, select(t.lt(-half), -half, 0.0));
            t - (t + edge).over(half * 2.0).trunc() * (half * 2.0)
        };
        v.flat(v.p().zip(xy(x, y), wrap) * v.w)
    }),
    Variation::new("oscilloscope", OSCILLOSCOPE, |v| {
        let [separation, frequency, amplitude, damping] = v.params();
        let height = select(damping.eq(0.0), amplitude, amplitude * (v.x.abs() * -damping).exp());
        let inside = v.y.abs().le(height * (v.x * (frequency * TAU)).cos() + separation);
        v.flat(xy(v.x, v.y.negate_if(inside)) * v.w)
    }),
    Variation::new("polar2", &[], |v| v.carry(xy(v.bearing() * (v.w / PI), v.r2().ln() * (v.w / TAU)))),
    Variation::new("popcorn2", POPCORN2, |v| {
        let [x, y, c] = v.params();
        v.flat(popcorn(v, xy(x, y), c))
    }),
    Variation::new("scry", &[], |v| carry_in_apophysis(v, v.p() / (v.r() * (v.r2() + 1.0 / (v.w + eps(v))) + tiny(v)))),
    Variation::new("separation", SEPARATION, |v| {
        let [x, xinside, y, yinside] = v.params();
        let part = |t: F, gap: F, inside: F| (t.square() + gap.square()).sqrt().negate_if(t.le(0.0)) - t * inside;
        v.carry(xy(part(v.x, x, xinside), part(v.y, y, yinside)) * v.w)
    }),
    Variation::new("split", &[real("xsize", 0.5).in_flam3(0.0), real("ysize", 0.5).in_flam3(0.0)], |v| {
        let [xsize, ysize] = v.params();
        // Whether cos(π·t·size) is negative.
        let flips = |t: F, size: F| {
            let turns = t * (size * 0.5);
            (turns - turns.rint()).abs().gt(0.25)
        };
        v.flat(xy(v.x.negate_if(flips(v.y, ysize)), v.y.negate_if(flips(v.x, xsize))) * v.w)
    }),
    Variation::new("splits", SPLITS, |v| {
        let [x, y, left, right, up, down] = v.params();
        let split = v.p().zip(xy(x, y), |t, gap| t * v.w + (gap * v.w).negate_if(t.lt(0.0)));
        let shear = xy(select(v.y.lt(0.0), -down, up), select(v.x.lt(0.0), -left, right));
        v.carry(if is_jwildfire(v) { split + shear * v.w } else { split })
    }),
    Variation::new("stripes", &[real("space", 0.5).within(0.5, 5.0).in_flam3(0.0), real("warp", 0.0)], |v| {
        let [space, warp] = v.params();
        let offset = v.x - if is_ember(v) { v.x.round() } else { (v.x + 0.5).floor() };
        v.flat(xy(v.x - offset * space, v.y + offset.square() * warp) * v.w)
    }),
    Variation::new("wedge", WEDGE, |v| v.carry(wedge(v, v.r()))),
    Variation::new("wedge_sph", WEDGE, |v| v.flat(wedge(v, 1.0 / (v.r() + eps(v))))),
    Variation::new("whorl", &[real("inside", 1.0).in_flam3(0.0), real("outside", 1.0).in_flam3(0.0)], |v| {
        let [inside, outside] = v.params();
        v.flat(v.p() * polar(v.w, select(v.r().lt(v.w), inside, outside) / (v.w - v.r()).nonzero()))
    }),
    Variation::new("waves2", WAVES2, |v| {
        let [freqx, scalex, freqy, scaley, freqz, scalez] = v.params();
        let z = v.z + select(scalez.eq(0.0), 0.0, scalez * (v.r() * freqz).sin());
        solid_but_in_jwildfire(v, waves(v, xy(scalex, scaley), xy(freqx, freqy), F::sin).with_z(v.w * z))
    }),
    Variation::new("auger", AUGER, |v| {
        let [sym, weight, freq, scale] = v.params();
        let height = |t: F, weight: F| t.abs() * weight + scale * weight * 0.5;
        v.carry(waves(v, xy(height(v.x, weight * sym), height(v.y, weight)), xy(freq, freq), F::sin))
    }),
    Variation::new("flux", &[real("spread", 0.0)], flux),
    Variation::new("Mobius", MOBIUS, |v| {
        let [re_a, im_a, re_b, im_b, re_c, im_c, re_d, im_d] = v.params();
        v.carry(quotient(v, v.w, v.p() * xy(re_a, im_a) + xy(re_b, im_b), v.p() * xy(re_c, im_c) + xy(re_d, im_d)))
    }),
];

const SPLITS: &[Param] = &[
    real("x", 0.0),
    real("y", 0.0),
    real("lshear", 0.0).jwildfire(),
    real("rshear", 0.0).jwildfire(),
    real("ushear", 0.0).jwildfire(),
    real("dshear", 0.0).jwildfire(),
];

const OSCILLOSCOPE: &[Param] =
    &[real("separation", 1.0), real("frequency", PI), real("amplitude", 1.0), real("damping", 0.0)];

const POPCORN2: &[Param] = &[real("x", 0.1).in_flam3(0.0), real("y", 0.1).in_flam3(0.0), real("c", 3.0).in_flam3(0.0)];

const SEPARATION: &[Param] =
    &[real("x", 1.0).in_flam3(0.0), real("xinside", 0.0), real("y", 1.0).in_flam3(0.0), real("yinside", 0.0)];

const WAVES2: &[Param] = &[
    real("freqx", 2.0).in_flam3(0.0),
    real("scalex", 0.0),
    real("freqy", 2.0).in_flam3(0.0),
    real("scaley", 0.0),
    real("freqz", 0.0),
    real("scalez", 0.0),
];

const AUGER: &[Param] =
    &[real("sym", 0.0), real("weight", 0.5), real("freq", 5.0).in_flam3(1.0), real("scale", 0.1).in_flam3(1.0)];

const MOBIUS: &[Param] = &[
    real("Re_A", 1.0).in_flam3(0.0),
    real("Im_A", 0.0),
    real("Re_B", 0.0),
    real("Im_B", 0.0),
    real("Re_C", 0.0),
    real("Im_C", 0.0),
    real("Re_D", 1.0).in_flam3(0.0),
    real("Im_D", 0.0),
];

fn bipolar(v: &mut Site) -> Xyz {
    let (left, right) = focal_distances2(v.p());
    let turns = (v.y * 2.0).atan2(v.r2() - 1.0) / TAU - v.param("shift") * 0.5;
    let result = v.carry(xy((left / right).ln() * (v.w / TAU), (turns - turns.rint()) * (v.w * 2.0)));
    let at_poles = match v.form.flavor {
        Flavor::Flam3 => return result,
        Flavor::Ember { compat } if !(compat && v.is_main()) => v.p3(),
        _ => xyz(0.0, 0.0, 0.0),
    };
    select(left.min(right).eq(0.0), at_poles, result)
}

const LAZYSUSAN: &[Param] =
    &[real("spin", PI).in_flam3(0.0), real("space", 0.0), real("twist", 0.0), real("x", 0.0), real("y", 0.0)];

/// Turns a disc whose radius is the weight, and pushes the rest of the plane away from it.
fn lazysusan(v: &mut Site) -> Xyz {
    let [spin, space, twist, x, y] = v.params();
    let centre = xy(x, -y);
    let p = v.p() - centre;
    let turned = p * polar(v.w, spin + twist * v.w - twist * p.norm());
    let pushed = p * (v.w + v.w * space / (p.norm() + tiny(v)));
    let centre = if is_ember(v) || v.form.flavor == Flavor::Apophysis { centre * v.w } else { centre };
    v.carry(select(p.norm().lt(v.w), turned, pushed) + centre)
}

const WEDGE: &[Param] = &[
    real("angle", FRAC_PI_2).in_flam3(0.0),
    real("hole", 0.0),
    integer("count", 2.0).at_least(1.0).in_flam3(1.0),
    real("swirl", 0.0),
];

fn wedge(v: &Site, r: F) -> Xy {
    let [gap, hole, count, swirl] = v.params();
    polar(v.w * r + v.w * hole, wedged(v.angle() + swirl * r, count, gap))
}

/// Squeezes the circle's angles to make room for `count` gaps.
pub(super) fn wedged(angle: F, count: F, gap: F) -> F {
    angle * (1.0 - gap * count / TAU) + (angle * (count / TAU) + 0.5).floor() * gap
}

/// The conjugate of √((z + w) / (z − w)).
fn flux(v: &mut Site) -> Xyz {
    // With |w| here and the sign put back at the end, the cut from −w to w falls on the same side as in flam3.
    let ratio = xy(v.r2() - v.w.square(), v.y * (v.w.abs() * 2.0)) / (xy(v.x - v.w, v.y).norm2() + tiny(v));
    let result = scaled(ratio.sqrt(), xy(v.w, v.w.abs()) * (v.param("spread") + 2.0));
    if is_ember(v) { result.with_z(v.z) } else { v.flat(result) }
}

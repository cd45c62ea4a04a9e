//! Elementary functions of x + iy.

use super::classic::{TINY, is_jwildfire, tiny};
use super::prelude::*;

// Each circular function is its hyperbolic twin with x and y swapped.
pub const FAMILY: &[Variation] = &[
    Variation::new("exp", &[], |v| v.flat(exp(v.w, v.p()))),
    Variation::new("log", &[real("base", E).at_least(f64::EPSILON)], |v| v.carry(log(v, v.param("base").ln()))),
    Variation::new("sin", &[], |v| v.flat(sinh(input(v, FRAC_PI_2).swap()).swap() * v.w)),
    Variation::new("cos", &[], |v| v.flat(cosh(input(v, FRAC_PI_2).swap()).conj() * v.w)),
    Variation::new("tan", &[], |v| v.flat(tanh(v, input(v, FRAC_PI_4).swap()).swap())),
    Variation::new("sec", &[], |v| v.flat(over_cosh2(v, input(v, PI).swap(), cosh))),
    Variation::new("csc", &[], |v| mirrored(v, over_sinh2(v, input(v, FRAC_PI_2).swap(), sinh).swap())),
    Variation::new("cot", &[], |v| mirrored(v, coth(v, input(v, FRAC_PI_4).swap()).swap())),
    Variation::new("sinh", &[], |v| v.flat(sinh(input(v, FRAC_PI_4)) * v.w)),
    Variation::new("cosh", &[], |v| v.flat(cosh(input(v, FRAC_PI_2)) * v.w)),
    Variation::new("tanh", &[], |v| v.flat(tanh(v, input(v, FRAC_PI_4)))),
    Variation::new("sech", &[], |v| mirrored(v, over_cosh2(v, input(v, FRAC_PI_4), cosh))),
    Variation::new("csch", &[], |v| mirrored(v, over_sinh2(v, input(v, FRAC_PI_4), sinh))),
    Variation::new("coth", &[], |v| v.flat(coth(v, input(v, FRAC_PI_4)))),
    Variation::new("arcsech", &[], |v| v.flat(arcsech(v) * (v.w / PI))),
    Variation::new("arcsech2", &[], |v| {
        let p = arcsech(v) * (v.w * FRAC_2_PI);
        v.flat(select(p.y.lt(0.0), xy(p.x, p.y + 1.0), xy(-p.x, p.y - 1.0)))
    }),
    Variation::new("arcsinh", &[], |v| {
        let at = Confocal::at(v.p().swap());
        v.flat(xy(at.acosh().negate_if(v.x.lt(0.0)), at.asin()) * (v.w * FRAC_2_PI))
    }),
    Variation::new("arctanh", &[], |v| {
        let (left, right) = focal_distances2(v.p());
        let scale = v.w * if is_jwildfire(v) { FRAC_2_PI } else { FRAC_1_PI };
        v.flat(xy((left / right).ln() * (scale * 0.5), (v.y * 2.0).atan2(1.0 - v.r2()) * scale))
    }),
    Variation::new("coth_spiral", &[real("a", 4.0)], |v| v.flat(coth(v, random_on_line(v)).conj())),
    Variation::new("tanh_spiral", &[real("a", 4.0)], |v| v.flat(tanh(v, random_on_line(v)))),
    Variation::new("exp2", &[], |v| v.flat(exp(v.w, v.p() * PI))),
    Variation::new("expo", &[real("real", -1.0), real("imaginary", 1.0)], |v| {
        let base = xy(v.param("real"), v.param("imaginary"));
        v.flat(exp(v.w, v.p() * xy(base.norm2().nonzero().ln() * 0.5, base.angle())))
    }),
    // The logarithm, moved up or down by a bell-shaped number of periods.
    Variation::new("log_db", &[real("base", 1.0), real("fix_period", 1.0)], |v| {
        let [base, period] = v.params().map(|value| select(value.gt(f64::EPSILON), value, 1.0));
        let steps = (0..7).map(|_| random_below(10.0) - 2.0).map(|step| select(step.gt(2.0), 0.0, step));
        v.carry(log(v, base.ln() + 1.0) + xy(0.0, steps.sum::<F>() * (v.w * period * PI)))
    }),
];

/// The input, which Fractorium's own formulas scale.
fn input(v: &Site, own_scale: f64) -> Xy {
    v.p() * if v.ember_own() { own_scale } else { 1.0 }
}

/// The conjugate, which Fractorium's own formulas do not take.
fn mirrored(v: &Site, result: Xy) -> Xyz {
    v.flat(if v.ember_own() { result } else { result.conj() })
}

/// `w · exp z`.
pub(super) fn exp(w: F, z: Xy) -> Xy {
    polar(w * z.x.exp(), z.y)
}

/// Only the real part depends on the base.
fn log(v: &Site, ln_base: F) -> Xy {
    xy(v.r2().ln() * (v.w * 0.5 / ln_base), v.angle() * v.w)
}

pub(super) fn sinh(z: Xy) -> Xy {
    xy(z.x.sinh() * z.y.cos(), z.x.cosh() * z.y.sin())
}

pub(super) fn cosh(z: Xy) -> Xy {
    xy(z.x.cosh() * z.y.cos(), z.x.sinh() * z.y.sin())
}

/// `w · above(z) / (sinh² x + wave² y)`. Unlike the usual cosh 2x ± cos 2y, the divisor does not cancel near a pole.
fn ratio(v: &Site, z: Xy, above: fn(Xy) -> Xy, wave: fn(F) -> F) -> Xy {
    // Further out the quotient no longer changes, and its terms would overflow single precision.
    let z = xy(F::from(-30.0).max(F::from(30.0).min(z.x)), z.y);
    above(z) * (v.w / (z.x.sinh().square() + wave(z.y).square() + tiny(v)))
}

/// `w · above(z) / |sinh z|²`.
fn over_sinh2(v: &Site, z: Xy, above: fn(Xy) -> Xy) -> Xy {
    ratio(v, z, above, F::sin)
}

/// `w · above(z) / |cosh z|²`.
fn over_cosh2(v: &Site, z: Xy, above: fn(Xy) -> Xy) -> Xy {
    ratio(v, z, above, F::cos)
}

/// sinh z times the conjugate of cosh z.
fn sinh_cosh(z: Xy) -> Xy {
    xy(z.x.sinh() * z.x.cosh(), z.y.sin() * z.y.cos())
}

/// `w · tanh z`.
fn tanh(v: &Site, z: Xy) -> Xy {
    over_cosh2(v, z, sinh_cosh)
}

/// flam3's `w · coth z`, which is the conjugate of the true one.
pub(super) fn coth(v: &Site, z: Xy) -> Xy {
    over_sinh2(v, z, sinh_cosh)
}

/// A point of the line through the origin with slope `a`, up to π/2 either side.
fn random_on_line(v: &Site) -> Xy {
    xy(1.0, v.param("a")) * (random() * PI - FRAC_PI_2)
}

fn arcsech(v: &Site) -> Xy {
    let at = Confocal::at(v.p() / v.r2());
    xy(at.acosh(), at.acos().negate_if(v.y.gt(0.0)))
}

/// The squares of the distances to (−1, 0) and (1, 0).
pub(super) fn focal_distances2(p: Xy) -> (F, F) {
    (xy(p.y, p.x + 1.0).norm2(), xy(p.y, p.x - 1.0).norm2())
}

/// A point's place among the ellipses with foci (±1, 0). `a` is the half major axis of the one that it lies on.
pub(super) struct Confocal {
    x: F,
    /// a − max(|x|, 1), which is tiny near the x axis and so is not found by subtracting.
    excess: F,
}

impl Confocal {
    pub(super) fn at(p: Xy) -> Self {
        let (left, right) = focal_distances2(p);
        let (left, right) = (left.sqrt() + (p.x + 1.0).abs(), right.sqrt() + (p.x - 1.0).abs());
        Self { x: p.x, excess: p.y.square() * ((left + right) * 0.5 / (left * right + TINY)) }
    }

    fn a_less_1(&self) -> F {
        (self.x.abs() - 1.0).max(0.0) + self.excess
    }

    /// √(a² − x²).
    fn rise(&self) -> F {
        let gap = (1.0 - self.x.abs()).max(0.0) + self.excess;
        (gap * (gap + self.x.abs() * 2.0)).sqrt()
    }

    /// asin(x / a).
    pub(super) fn asin(&self) -> F {
        self.x.atan2(self.rise())
    }

    /// acos(x / a).
    pub(super) fn acos(&self) -> F {
        self.rise().atan2(self.x)
    }

    /// acosh a.
    fn acosh(&self) -> F {
        let over = self.a_less_1();
        (over + (over * (over + 2.0)).sqrt() + 1.0).ln()
    }

    /// ln(a + √(a − 1)), which the Apophysis plug-ins have in place of acosh a.
    pub(super) fn rough_acosh(&self) -> F {
        (self.a_less_1() + self.a_less_1().sqrt() + 1.0).ln()
    }
}

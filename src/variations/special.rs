//! Elliptic, error, gamma and other named functions.

use super::classic::quotient;
use super::prelude::*;

const JACOBI: &[Param] = &[real("k", 0.5).within(-1.0, 1.0)];
/// Only JWildfire has `c`.
const HENON: &[Param] = &[real("a", 0.5), real("b", 1.0), real("c", 1.0)];

#[rustfmt::skip]
const POLYNOMIAL: &[Param] =
    &[real("powx", 1.0), real("powy", 1.0), real("lcx", 0.0), real("lcy", 0.0), real("scx", 0.0), real("scy", 0.0)];

#[rustfmt::skip]
const RATIONAL3: &[Param] = &[
    real("t3", 1.0), real("t2", 0.0), real("t1", 0.0), real("tc", 1.0),
    real("b3", 0.0), real("b2", 1.0), real("b1", 0.0), real("bc", 1.0),
];

#[rustfmt::skip]
const PROJECTIVE: &[Param] = &[
    real("A", 0.0), real("B", 0.0), real("C", 1.0),
    real("A1", 1.0), real("B1", 0.0), real("C1", 0.0),
    real("A2", 0.0), real("B2", 1.0), real("C2", 0.0),
];

#[rustfmt::skip]
const Q_ODE: &[Param] = &[
    bare("q_ode01", 1.0), bare("q_ode02", -1.0), bare("q_ode03", 0.0),
    bare("q_ode04", 0.0), bare("q_ode05", 0.0), bare("q_ode06", 0.0),
    bare("q_ode07", 1.0), bare("q_ode08", 0.0), bare("q_ode09", 0.0),
    bare("q_ode10", 0.0), bare("q_ode11", 0.0), bare("q_ode12", 0.0),
];

/// A parameter whose attribute has no prefix.
const fn bare(name: &'static str, default: f64) -> Param {
    real(name, default).spelled(name)
}

pub const FAMILY: &[Variation] = &[
    Variation::new("jac_cn", JACOBI, |v| addition(v, |x, y, _| xy(x.cn * y.cn, -x.sn * x.dn * y.sn * y.dn))),
    Variation::new("jac_dn", JACOBI, |v| addition(v, |x, y, k| xy(x.dn * y.cn * y.dn, x.sn * x.cn * y.sn * -k))),
    Variation::new("jac_sn", JACOBI, |v| addition(v, |x, y, _| xy(x.sn * y.dn, x.cn * x.dn * y.sn * y.cn))),
    Variation::new("erf", &[], |v| v.flat(v.p().map(erf) * v.w)),
    Variation::new("xerf", &[], |v| v.p3().map(|t| select(t.abs().lt(2.0), erf(t), t * (1.0 / v.p3().norm2()))) * v.w),
    Variation::new("gamma", &[], |v| v.flat(xy(ln_gamma(v.r()), v.angle()) * v.w)),
    Variation::new("sigmoid", &[real("shiftx", 1.0), real("shifty", 1.0)], |v| {
        let [x, y] = v.params();
        v.flat(v.p().zip(xy(x, y), sigmoid) * v.w.abs())
    }),
    Variation::new("fibonacci", &[], |v| binet(v, [1.0.into(); 2])),
    Variation::new("fibonacci2", &[real("sc", 1.0), real("sc2", 1.0)], |v| binet(v, v.params())),
    Variation::new("polynomial", POLYNOMIAL, |v| {
        let [x_power, y_power, x_slope, y_slope, x_offset, y_offset] = v.params();
        let axis =
            |t: F, power: F, slope: F, offset: F| (t * v.w).abs().powf(power) * t.signum() + (t * slope + offset);
        v.carry(xy(axis(v.x, x_power, x_slope, x_offset), axis(v.y, y_power, y_slope, y_offset)))
    }),
    Variation::new("rational3", RATIONAL3, |v| {
        let terms: [F; 8] = v.params();
        let cubic = |terms: &[F]| terms.iter().fold(xy(0.0, 0.0), |sum, &term| sum * v.p() + xy(term, 0.0));
        v.flat(quotient(v, v.w, cubic(&terms[..4]), cubic(&terms[4..])))
    }),
    Variation::new("q_ode", Q_ODE, |v| {
        // The weight scales only each axis's own linear term.
        let mut terms: [F; 12] = v.params();
        terms[1] *= v.w;
        terms[10] *= v.w;
        let quadric = |c: &[F]| c[0] + v.x * (c[1] + v.x * c[2] + v.y * c[3]) + v.y * (c[4] + v.y * c[5]);
        v.flat(xy(quadric(&terms[..6]), quadric(&terms[6..])))
    }),
    Variation::new("projective", PROJECTIVE, |v| {
        let matrix: [F; 9] = v.params();
        let [depth, x, y] = [0, 3, 6].map(|row| matrix[row + 2] + v.x * matrix[row] + v.y * matrix[row + 1]);
        v.flat(xy(x, y) * (v.w / depth.nonzero()))
    }),
    Variation::new("henon", HENON, |v| henon(v, v.x.square())),
    Variation::new("lozi", HENON, |v| henon(v, v.x.abs())),
    Variation::new("murl", &[real("c", 0.0), real("power", 2.0).at_least(2.0)], |v| {
        let [c, power] = v.params();
        let c = select(power.eq(1.0), c, c / (power - 1.0));
        v.flat(v.p() / murl_base(v, c, power) * (v.w * (c + 1.0)))
    }),
    Variation::new("murl2", &[real("c", 0.0).within(-1.0, 1.0), real("power", 1.0)], |v| {
        let [c, power] = v.params();
        let scale = select(c.eq(-1.0), 0.0, v.w * (c + 1.0).pow(2.0 / power));
        v.flat(v.p() * (murl_base(v, c, power).ln() * (-2.0 / power)).exp() * scale)
    }),
];

/// Jacobi's elliptic functions of one real argument.
pub(super) struct Jacobi {
    pub sn: F,
    cn: F,
    dn: F,
}

/// Five steps leave an error under 1e-9 for a `complement` down to 1e-4.
const LANDEN_STEPS: usize = 5;

/// The functions for the parameter m = 1 − `complement`, by the descending Landen transformation (DLMF 22.7).
pub(super) fn jacobi(u: F, complement: F) -> Jacobi {
    // A parameter above 1 is exchanged for its reciprocal (DLMF 22.17).
    let reciprocal = complement.lt(0.0);
    let stretch = select(reciprocal, (1.0 - complement).sqrt(), 1.0);
    let mut co_modulus = complement.abs().sqrt() / stretch;
    let mut rate = stretch;
    let moduli: [F; LANDEN_STEPS] = std::array::from_fn(|_| {
        let modulus = (1.0 - co_modulus) / (1.0 + co_modulus);
        co_modulus = co_modulus.sqrt() * 2.0 / (1.0 + co_modulus);
        rate /= 1.0 + modulus;
        modulus
    });
    // The three share one divisor, which saves a division a step.
    let (mut sn, mut cn) = (u * rate).sin_cos();
    let [mut dn, mut divisor] = [F::from(1.0); 2];
    for modulus in moduli.into_iter().rev() {
        let (whole, part) = (divisor.square(), sn.square() * modulus);
        (sn, cn, dn, divisor) = (sn * divisor * (1.0 + modulus), cn * dn, whole - part, whole + part);
    }
    let (cn, dn) = select(reciprocal, (dn, cn), (cn, dn));
    let sech = 1.0 / u.cosh();
    let all = select(complement.eq(0.0), xyz(u.tanh(), sech, sech), xyz(sn / stretch, cn, dn) / divisor);
    Jacobi { sn: all.x, cn: all.y, dn: all.z }
}

/// An addition formula for x + iy. The editors give it m = k, but evaluate its parts at m = 1 − k.
fn addition(v: &Site, numerator: fn(&Jacobi, &Jacobi, F) -> Xy) -> Xyz {
    let [k] = v.params();
    let (x, y) = (jacobi(v.x, k), jacobi(v.y, 1.0 - k));
    v.flat(numerator(&x, &y, k) * (v.w / ((x.sn * y.sn).square() * k + y.cn.square()).nonzero()))
}

/// The polynomial with these coefficients, lowest order first.
fn horner(x: F, terms: &[f64]) -> F {
    terms.iter().rev().fold(0.0.into(), |sum: F, &term| sum * x + term)
}

/// A minimax rational fit on ±4, with a relative error of 2.5e-8.
fn erf(x: F) -> F {
    const ABOVE: [f64; 6] =
        [1.1283791394, 0.19354299, 0.053101466044, 3.8832529303e-3, 2.8456346886e-4, 1.9867936691e-6];
    const BELOW: [f64; 6] = [1.0, 0.50485556556, 0.1153491376, 0.015207070118, 1.1855482841e-3, 3.7420164048e-5];
    let x = x.clamp(-4.0, 4.0);
    x * horner(x.square(), &ABOVE) / horner(x.square(), &BELOW)
}

/// Stirling's series at x + 4, stepped back down, for x ≥ 0. The error is under 4e-8.
fn ln_gamma(x: F) -> F {
    let shifted = x + 4.0;
    let inverse = 1.0 / shifted;
    let series = inverse * horner(inverse.square(), &[1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0]);
    let outer = x * (x + 3.0);
    (shifted - 0.5) * shifted.ln() - shifted + F::from(TAU).ln() * 0.5 + series - (outer * (outer + 2.0)).ln()
}

/// A `shift` within ±1 stands for its reciprocal, and if it is also negative the curve hangs below the axis.
fn sigmoid(t: F, shift: F) -> F {
    let small = shift.abs().lt(1.0) & shift.ne(0.0);
    let rate = select(small, 1.0 / shift, shift) * -5.0;
    select(small & shift.lt(0.0), -2.0, 2.0) / ((t * rate).exp() + 1.0) - 1.0
}

/// Binet's formula, (φᶻ − (−φ)⁻ᶻ) / √5, with the lengths of both terms raised to a power.
fn binet(v: &Site, [scale, power]: [F; 2]) -> Xyz {
    let ln_phi = F::from(GOLDEN_RATIO).ln();
    let term = |exponent: Xy| xy(exponent.x * power, exponent.y).exp();
    v.flat((term(v.p() * ln_phi) - term(v.p() * xy(-ln_phi, -PI))) * (v.w * scale / F::from(5.0).sqrt()))
}

fn henon(v: &Site, fold: F) -> Xyz {
    let [a, b, c] = v.params();
    v.flat(xy((c - fold * a + v.y) * v.w, v.x * (b * v.w)))
}

/// 1 + c·zᵖ.
fn murl_base(v: &Site, c: F, power: F) -> Xy {
    polar(v.r2().powf(power * 0.5) * c, v.angle() * power) + xy(1.0, 0.0)
}

//! Waves, ripples and vibrations.

mod shapes;

use super::cells::cell_centre;
use super::cells::noise::drifting_hash;
use super::classic::{is_jwildfire, scaled, waves};
use super::falloff::choose;
use super::prelude::*;
use super::radial::{heading, overwrite};
use super::special::jacobi;
use shapes::bessel_j1;

const WAVES: &[Param] = &[real("scalex", 0.05), real("scaley", 0.05), real("freqx", 7.0), real("freqy", 13.0)];
const WAVES22: &[Param] = &[
    WAVES[0],
    WAVES[1],
    WAVES[2],
    WAVES[3],
    switch("modex", 0.0),
    switch("modey", 0.0),
    real("powerx", 2.0),
    real("powery", 2.0),
];
const WAVES3: &[Param] = &[WAVES[0], WAVES[1], WAVES[2], WAVES[3], real("sx_freq", 0.0), real("sy_freq", 2.0)];
const WAVES4: &[Param] = &[WAVES[0], WAVES[1], WAVES[2], WAVES[3], switch("cont", 0.0), real("yfact", 0.1)];
const WAVES42: &[Param] = &[WAVES[0], WAVES[1], WAVES[2], WAVES[3], WAVES4[4], WAVES4[5], real("freqx2", 1.0)];
const WAVES2B: &[Param] = &[
    real("freqx", 2.0),
    real("freqy", 2.0),
    real("pwx", 1.0).within(-10.0, 10.0),
    real("pwy", 1.0).within(-10.0, 10.0),
    real("scalex", 1.0),
    real("scaleinfx", 1.0),
    real("scaley", 1.0),
    real("scaleinfy", 1.0),
    real("unity", 1.0),
    real("jacok", 0.25).within(-1.0, 1.0),
];
const RADIAL: &[Param] = &[
    real("freqx", 7.0),
    real("scalex", 0.1),
    real("freqy", 13.0),
    real("scaley", 0.1),
    real("null", 2.0),
    real("distance", 10.0),
];
const WAVESN: &[Param] = &[
    real("freqx", 2.0),
    real("freqy", 2.0),
    real("scalex", 1.0),
    real("scaley", 1.0),
    real("incx", 0.0),
    real("incy", 0.0),
    real("power", 1.0),
];
const VIBRATION: &[Param] = &[
    real("dir", 0.0).cyclic(0.0, TAU),
    real("angle", FRAC_PI_2).cyclic(0.0, TAU),
    real("freq", 1.0),
    real("amp", 0.25),
    real("phase", 0.0).cyclic(0.0, 1.0),
    real("dir2", FRAC_PI_2).cyclic(0.0, TAU),
    real("angle2", FRAC_PI_2).cyclic(0.0, TAU),
    real("freq2", 1.0),
    real("amp2", 0.25),
    real("phase2", 0.0).cyclic(0.0, 1.0),
];
const VIBRATION2: &[Param] = &[
    real("dir", 0.0),
    real("angle", FRAC_PI_2),
    real("freq", 1.0),
    real("amp", 0.25),
    real("phase", 0.0),
    real("dir2", FRAC_PI_2),
    real("angle2", FRAC_PI_2),
    real("freq2", 1.0),
    real("amp2", 0.25),
    real("phase2", 0.0),
    real("dm", 0.0),
    real("dmfreq", 0.0),
    real("tm", 0.0),
    real("tmfreq", 0.0),
    real("fm", 0.0),
    real("fmfreq", 0.0),
    real("am", 0.0),
    real("amfreq", 0.0),
    real("dm2", 0.0),
    real("dmfreq2", 0.0),
    real("tm2", 0.0),
    real("tmfreq2", 0.0),
    real("fm2", 0.0),
    real("fmfreq2", 0.0),
    real("am2", 0.0),
    real("amfreq2", 0.0),
];
const RIPPLE: &[Param] = &[
    real("frequency", 2.0),
    real("velocity", 1.0),
    real("amplitude", 0.5),
    real("centerx", 0.0),
    real("centery", 0.0),
    real("phase", 0.0),
    real("scale", 1.0),
    switch("fixed_dist_calc", 0.0),
];
const PULSE: &[Param] = &[real("freqx", 2.0), real("freqy", 2.0), real("scalex", 1.0), real("scaley", 1.0)];
const OSCILLOSCOPE: &[Param] = &[
    real("separation", 1.0).at_least(0.0),
    real("frequencyx", PI),
    real("frequencyy", PI),
    real("amplitude", 1.0),
    real("perturbation", 1.0),
    real("damping", 0.0),
];
const SINUSGRID: &[Param] = &[real("ampx", 0.5), real("ampy", 0.5), real("freqx", 1.0), real("freqy", 1.0)];
const COSWRAP: &[Param] = &[
    integer("repeat", 1.0).nonzero(),
    real("amount_x", 0.0),
    real("amount_y", 0.0),
    real("phase_x", 0.0).cyclic(-1.0, 1.0),
    real("phase_y", 0.0).cyclic(-1.0, 1.0),
];
const INTERFERENCE: &[Param] = &[
    real("a1", 1.0),
    real("b1", 1.0),
    real("c1", 0.0),
    real("p1", 1.0),
    integer("t1", 0.0).within(0.0, 2.0),
    real("a2", 1.0),
    real("b2", 1.0),
    real("c2", 0.0),
    real("p2", 1.0),
    integer("t2", 0.0).within(0.0, 2.0),
];
const HEAT: &[Param] = &[
    real("theta_period", 1.0),
    real("theta_phase", 0.0),
    real("theta_amp", 1.0),
    real("phi_period", 1.0),
    real("phi_phase", 0.0),
    real("phi_amp", 0.0),
    real("r_period", 1.0),
    real("r_phase", 0.0),
    real("r_amp", 0.0),
];

pub const FAMILY: &[Variation] = &[
    Variation::new("waves22", WAVES22, waves22),
    Variation::new("waves23", WAVES, |v| {
        let saw = |turns: F| select(turns.fract().gt(0.5), 0.5 - turns.fract(), turns.fract());
        v.flat((v.p() + scaled(scaled(v.p().swap(), pair(v, "freq") / TAU).map(saw), pair(v, "scale"))) * v.w)
    }),
    Variation::new("waves2_3D", &[real("freq", 2.0), real("scale", 1.0)], |v| {
        let [frequency, height] = v.params();
        (v.p3() + (xyz(v.y, v.x, (v.x + v.y) * 0.5) * frequency).map(F::sin) * height) * v.w
    }),
    Variation::new("waves2b", WAVES2B, waves2b),
    Variation::new("waves2_radial", RADIAL, |v| {
        let [.., calm, full] = v.params::<6>();
        let rise = select(v.r().lt(full), (v.r() - calm) / (full - calm).nonzero(), 1.0);
        let share = select(v.r().lt(calm), 0.0, rise);
        modulated(v, xy(share, share))
    }),
    Variation::new("waves3", WAVES3, |v| {
        let [.., x, y] = v.params::<6>();
        modulated(v, scaled(v.p().swap(), xy(x, y)).map(|angle| angle.sin() * 0.5 + 0.5))
    }),
    Variation::new("waves4", WAVES4, |v| banded(v, v.param("freqx") / TAU)),
    Variation::new("waves42", WAVES42, |v| banded(v, v.param("freqx2"))),
    Variation::new("wavesn", WAVESN, wavesn),
    Variation::new("vibration", VIBRATION, |v| {
        let [first, second] = [0, 5].map(|at| vibration(v.p(), five(v, at), 0.0.into()));
        v.flat((v.p() + first + second) * v.w)
    }),
    Variation::new("vibration2", VIBRATION2, vibration2),
    Variation::new("ripple", RIPPLE, ripple),
    Variation::new("rippled", &[], |v| v.flat(scaled(v.p(), xy(v.r2().tanh(), v.r2().cos())) * v.w)),
    Variation::new("pulse", PULSE, |v| pulse(v, pair(v, "scale"), pair(v, "freq"))),
    Variation::new("pressure_wave", &[real("x_freq", 1.0), real("y_freq", 1.0)], |v| {
        let [x, y] = v.params().map(|frequency| frequency * TAU);
        pulse(v, xy(1.0 / x.nonzero(), 1.0 / y.nonzero()), xy(x, y))
    }),
    Variation::new("oscilloscope2", OSCILLOSCOPE, |v| {
        let [separation, x, y, amplitude, perturbation, damping] = v.params();
        let wave = amplitude * (v.x * (x * TAU) + perturbation * (v.y * (y * TAU)).sin()).cos();
        let trace = select(damping.eq(0.0), wave, wave * (v.x.abs() * -damping).exp());
        v.flat(v.p() * v.w.negate_if(v.y.abs().le(trace + separation)))
    }),
    Variation::new("sintrange", &[real("w", 1.0)], |v| {
        let dome = v.param("w") * (1.0 - v.r2());
        v.flat(v.p().map(|axis| axis.sin() * (axis.square() + dome)) * v.w)
    }),
    Variation::new("sinusgrid", SINUSGRID, |v| {
        let crests = scaled(v.p(), pair(v, "freq") * TAU).map(F::cos);
        v.flat((v.p() - scaled(v.p() + crests, pair(v, "amp"))) * v.w)
    }),
    Variation::new("coswrap", COSWRAP, coswrap),
    Variation::new("interference2", INTERFERENCE, |v| {
        v.flat(v.p().map(|axis| interference(axis, five(v, 0)) + interference(axis, five(v, 5))) * v.w)
    }),
    Variation::new("gnarly", &[real("cellsize", 1.0), real("twist", 1.0)], |v| {
        let [size, twist] = v.params();
        let centre = cell_centre(v.p(), size);
        let share = (v.p() - centre).norm2() * (4.0 / size.square());
        v.flat(select(share.le(1.0), centre + (v.p() - centre).rotate(share.ln() * -twist), v.p()) * v.w)
    }),
    Variation::new("heat", HEAT, heat),
];

/// The parameters whose names are the stem with x and with y.
fn pair(v: &Site, stem: &str) -> Xy {
    xy(v.param(&format!("{stem}x")), v.param(&format!("{stem}y")))
}

/// The five parameters of one of two like waves.
fn five(v: &Site, first: usize) -> [F; 5] {
    std::array::from_fn(|at| v.params[first + at])
}

/// waves2, with a share of each height.
fn modulated(v: &Site, shares: Xy) -> Xyz {
    v.flat(waves(v, scaled(pair(v, "scale"), shares), pair(v, "freq"), F::sin))
}

/// Shifts each coordinate by a wave along itself.
fn pulse(v: &Site, heights: Xy, frequencies: Xy) -> Xyz {
    v.flat((v.p() + scaled(scaled(v.p(), frequencies).map(F::sin), heights)) * v.w)
}

/// Each band of y has a height of its own.
fn banded(v: &Site, bands: F) -> Xyz {
    let height = drifting_hash((v.y * bands).floor(), v.y * (v.param("yfact") * 0.001));
    modulated(v, xy(select(v.param("cont").eq(1.0), height.gt(0.5).real(), height.square()), 1.0))
}

fn waves22(v: &mut Site) -> Xyz {
    let sines = scaled(v.p().swap(), pair(v, "freq")).map(F::sin);
    let bases = sines.zip(pair(v, "mode"), |sine, mode| select(mode.lt(0.5), sine, sine * 0.5 + 0.5));
    v.flat((v.p() + scaled(bases.zip(pair(v, "power"), |base, power| base.pow(power.trunc())), pair(v, "scale"))) * v.w)
}

/// The height fades from `scale` on the axis to `scaleinf`. A power next to zero picks a special function.
fn waves2b(v: &mut Site) -> Xyz {
    let shifted = |axis: &str, own: F, other: F| {
        let [frequency, power, near, far] =
            ["freq", "pw", "scale", "scaleinf"].map(|stem| v.param(&format!("{stem}{axis}")));
        let divisor = v.param("unity") + own.square();
        let height = far.lerp(near, select(divisor.lt(f64::EPSILON), 1.0, v.param("unity")) / divisor);
        let bent = select(power.eq(1.0), other, other.abs().nonzero().powf(power).negate_if(other.lt(0.0)));
        let special =
            select(power.lt(0.0), bessel_j1(other * frequency), jacobi(other * frequency, v.param("jacok")).sn);
        own + height * select(power.abs().lt(1e-4), special, (bent * frequency).sin())
    };
    v.flat(xy(shifted("x", v.x, v.y), shifted("y", v.y, v.x)) * v.w)
}

/// Waves over julian. The weight counts twice.
fn wavesn(v: &mut Site) -> Xyz {
    let power = select(v.param("power").eq(0.0), 2.0, v.param("power"));
    // With no whole branch, Fractorium takes any.
    let branch = random_below(select(power.abs().lt(1.0), 1024.0, power.abs().trunc()));
    let root = polar(v.w * v.r2().powf(0.5 / power), (v.angle() + branch * TAU) / power);
    let heights = pair(v, "scale") * 0.5 + scaled(root.map(F::abs), pair(v, "inc") * 0.5);
    v.flat((root + scaled(scaled(root.swap(), pair(v, "freq")).map(F::sin), heights)) * v.w)
}

/// The shift by a wave that runs in a direction, and swings at an angle to it.
fn vibration(p: Xy, [direction, angle, frequency, amplitude, phase]: [F; 5], lead: F) -> Xy {
    let phase = (phase * TAU + lead) / frequency.nonzero();
    polar(amplitude, direction + angle) * (p.dot(polar(frequency * TAU, direction)) + phase).sin()
}

/// Each wave's direction, angle, phase and amplitude are waves themselves.
fn vibration2(v: &mut Site) -> Xyz {
    let [first, second] = [(0, ""), (5, "2")].map(|(at, suffix)| {
        let [direction, angle, frequency, amplitude, phase] = five(v, at);
        let along = v.p().dot(polar(TAU, direction));
        let [turn, tilt, lead, swell] = ["dm", "tm", "fm", "am"]
            .map(|stem| v.param(&format!("{stem}{suffix}")) * (along * v.param(&format!("{stem}freq{suffix}"))).cos());
        vibration(v.p(), [direction + turn, angle + tilt, frequency, amplitude + amplitude * swell, phase], lead)
    });
    v.flat((v.p() + first + second) * v.w)
}

/// The plug-in takes |xy| for the distance from the centre. JWildfire has a switch that mends this.
fn ripple(v: &mut Site) -> Xyz {
    let [frequency, velocity, amplitude, x, y, phase, scale, mended] = v.params();
    let (phase, scale, centre) = (phase * TAU - PI, scale.nonzero(), xy(x, -y));
    let offset = v.p() * scale - centre;
    let distance = select(mended.ne(0.0), offset.norm(), (offset.x * offset.y).abs()).max(f64::EPSILON);
    let wave =
        (distance * (frequency * 5.0) - velocity * phase).cos() * (amplitude * 0.01 * phase.lerp(PI - phase, phase));
    if is_jwildfire(v) {
        overwrite(v);
    }
    v.flat((centre + offset * (1.0 + wave / distance)) * (v.w / scale))
}

fn coswrap(v: &mut Site) -> Xyz {
    let [repeats, x_amount, y_amount, x_phase, y_phase] = v.params();
    let wrapped = |axis: F, amount: F, phase: F| {
        let swing = |angle: F| 0.5 - 0.5 * (angle + phase * PI).cos();
        let (t, share) = (axis * 0.5 + 0.5, swing(amount));
        t.lerp(swing(t * 4.0), share).lerp(swing(fmod(t * repeats.abs(), 1.0) * 4.0), share) * (2.0 * v.w) - 1.0
    };
    v.flat(xy(wrapped(v.x, x_amount, x_phase), wrapped(v.y, y_amount, y_phase)))
}

/// A power of a rectified sine, triangle or square wave.
fn interference(t: F, [height, frequency, phase, power, shape]: [F; 5]) -> F {
    let angle = t * frequency + phase;
    let (sine, triangle) = (angle.sin(), angle / PI - (angle / PI).rint());
    let base = choose(shape, [sine, triangle, select(sine.lt(0.0), f64::EPSILON, 1.0)]).abs();
    select(power.eq(1.0), base, base.powf(power)) * select(shape.trunc().eq(1.0), 2.0 * height, height)
}

/// Waves in the spherical coordinates. The weight scales only the waves, and z is not squared.
fn heat(v: &mut Site) -> Xyz {
    let wave = |stem: &str, r: F| {
        let [period, phase, height] = ["period", "phase", "amp"].map(|name| v.param(&format!("{stem}_{name}")));
        let rate = select(period.eq(0.0), 0.0, 1.0 / period);
        (r * (TAU * rate) + phase * rate).sin() * (v.w * height)
    };
    let r = (v.r2() + v.z).abs().sqrt();
    let r = (r + wave("r", r)).nonzero();
    let height = (v.z / r).clamp(-1.0, 1.0);
    let tilt = xy(height, ((1.0 - height) * (1.0 + height)).sqrt()).rotate(wave("phi", r)) * r;
    (heading(v.p()).rotate(wave("theta", r)) * tilt.y).with_z(tilt.x)
}

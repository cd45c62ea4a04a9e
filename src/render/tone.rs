//! The two per-cell formulas between a histogram and an image. Both are the same code for every genome.

use std::array::from_fn;
use std::sync::LazyLock;

use super::estimator::{EXACT_COUNTS, Kernels};
use super::settings::Settings;
use crate::genome::{Curves, Genome, Grading};
use crate::output::Depth;
use crate::trace::{F, Pool, Program, Table, Tracer, Value, select};

/// Intervals in a colour curve's table.
const CURVE_STEPS: u32 = 4096;

/// From a bin's four sums, and the sum of alpha around it, to its log-scaled colour and the index of its kernel.
pub static EXPOSE: LazyLock<Program> = LazyLock::new(|| {
    let mut tracer = Tracer::start();
    let [gain, density_scale, hits_per_sum, curve, dense, last] = from_fn(|_| tracer.param());
    let [glow, hit] = from_fn(|_| tracer.param());
    let (sums, around): ([F; 4], F) = (from_fn(|plane| tracer.input(plane as u32)), tracer.input(4));
    let density = sums[3] * density_scale;
    // 1 + density loses a faint density's digits.
    let log = select(density.lt(0.01), density * (1.0 - density * (0.5 - density / 3.0)), (1.0 + density).ln());
    let light = select(glow.eq(0.0), gain * log, gain * log + glow * hit / (sums[3] + hit));
    // Every cell stays finite, so a back end may skip a kernel's taps of weight 0 or add some.
    let scale = select(sums[3].gt(0.0), light.clamp(-1e12, 1e12) / sums[3], 0.0);
    // The nudge keeps a whole number of hits whole through the rounding of its factors.
    let hits = around * hits_per_sum * (1.0 - 1e-6);
    let coarse = EXACT_COUNTS + ((hits - EXACT_COUNTS).ln() * curve).exp();
    let kernel = select(hits.gt(dense), last, select(hits.le(EXACT_COUNTS), hits.ceil() - 1.0, coarse)).index(last);
    let outputs = (0..).zip((sums.map(|sum| sum * scale), kernel).ids()).collect();
    tracer.finish().program(outputs)
});

/// From a log-scaled colour and density to red, green, blue and alpha: levels of 255, or linear light.
pub static TONE: LazyLock<Program> = LazyLock::new(|| {
    let mut tracer = Tracer::start();
    let [power, threshold, vibrancy, highlight, white] = from_fn(|_| tracer.param());
    let background: [F; 3] = from_fn(|_| tracer.param());
    let [transparent, linear_light, curves_before, curves_after] = from_fn(|_| tracer.param().ne(0.0));
    let curves = Table::in_pool(tracer.param().floor_int(), 3 * (CURVE_STEPS + 1));
    let (tint, [cover, boost]): ([F; 3], _) = (from_fn(|_| tracer.param()), from_fn(|_| tracer.param()));
    let color: [F; 3] = from_fn(|plane| (tracer.input(plane as u32) * tint[plane]).max(0.0));
    let density = tracer.input(3);

    let (gamma, share) = (|x: F| (x.ln() * power).exp(), density / threshold);
    let toe = (density * (gamma(threshold) / threshold)).lerp(gamma(density), share);
    let lit = density.gt(0.0);
    let strength = select(lit, select(density.lt(threshold), toe, gamma(density)), 0.0);
    let (alpha, gain) = ((strength * cover).clamp(0.0, 1.0), select(lit, strength * (white * vibrancy) / density, 0.0));

    let most = color[0].max(color[1]).max(color[2]);
    let saturation = ((255.0 / (gain * most)).ln() * highlight).exp();
    let hot_gain = (255.0 / most).lerp(gain, (-highlight).min(1.0));
    let curved = |channel: usize, level: F| {
        let at = (level * (f64::from(CURVE_STEPS) / white)).max(0.0);
        let (whole, start) = (at.floor().min(f64::from(CURVE_STEPS - 1)), channel as i32 * (CURVE_STEPS as i32 + 1));
        let [from, to] = [0, 1].map(|next| curves.get(whole.floor_int() + (start + next)));
        from.lerp(to, (at - whole).min(1.0)) * white
    };
    let levels: [F; 3] = from_fn(|channel| {
        let value = color[channel];
        let hot =
            select(highlight.ge(0.0), 255.0 - 255.0 * saturation * (1.0 - value * (1.0 / most)), hot_gain * value);
        let vibrant = select((gain * most).gt(255.0), hot, gain * value);
        let level = select(vibrancy.eq(1.0), vibrant, vibrant + gamma(value) * (white * (1.0 - vibrancy)));
        let level = select(curves_before, select(level.gt(white), level, curved(channel, level)), level);
        let straight = select(alpha.gt(0.0), level / alpha, 0.0);
        let level = select(transparent, straight, level + (1.0 - alpha) * (white * background[channel]));
        select(curves_after, curved(channel, level), level).max(0.0)
    });
    let levels = select(boost.eq(0.0), levels, saturated(levels, boost)).map(|level| {
        let srgb = level / 255.0;
        let light = select(srgb.le(0.04045), srgb / 12.92, ((srgb + 0.055) / 1.055).powf(2.4));
        select(linear_light, light, level.min(255.0))
    });
    let outputs = (0..).zip((levels, alpha * select(linear_light, 1.0, 255.0)).ids()).collect();
    tracer.finish().program(outputs)
});

/// Adds to the HSL saturation of levels of 255. As in JWildfire, grey turns red.
fn saturated(levels: [F; 3], boost: F) -> [F; 3] {
    let levels = levels.map(|level| level.min(255.0));
    let (least, most) = (levels[0].min(levels[1]).min(levels[2]), levels[0].max(levels[1]).max(levels[2]));
    let (chroma, room) = (most - least, 255.0 - (most + least - 255.0).abs());
    from_fn(|channel| {
        let place = select(chroma.gt(0.0), (levels[channel] - least) / chroma, f64::from(channel == 0));
        (most + least) * 0.5 + (chroma + room * boost).clamp(0.0, room) * (place - 0.5)
    })
}

/// [`EXPOSE`]'s hoisted values. `density_scale` turns hits into density, and one hit adds `hit` to a sum.
pub fn bind_expose(genome: &Genome, kernels: Option<&Kernels>, density_scale: f64, samples: f64, hit: f64) -> Vec<f32> {
    let (grading, side) = (&genome.tone.grading, f64::from(genome.supersample));
    let contrast = grading.contrast * if grading.supersampled_contrast { side } else { 1.0 };
    let gain = genome.tone.brightness * genome.tone.gain * contrast / f64::from(genome.passes);
    let bins = f64::from(genome.size[0]) * f64::from(genome.size[1]) * side * side;
    let glow = grading.low_density / grading.contrast * bins / samples.max(1.0);
    // Hits are counted over an odd number of bins each way.
    let share = f64::from(genome.supersample) / f64::from(genome.supersample | 1);
    let (dense, last) = kernels.map_or((-1.0, 0.0), |all| (all.dense, (all.kernels.len() - 1) as f64));
    let numbers =
        [gain, density_scale / contrast / hit, share * share / hit, genome.estimator.curve, dense, last, glow, hit];
    EXPOSE.bind(&numbers, &mut Pool::default())
}

/// [`TONE`]'s hoisted values and its pool.
pub fn bind_tone(genome: &Genome, settings: &Settings) -> (Vec<f32>, Vec<f32>) {
    let (tone, mut pool) = (&genome.tone, Pool::default());
    let start = tone.curves.as_ref().map_or(0, |curves| {
        let table =
            |channel| (0..=CURVE_STEPS).map(move |i| curves.map(channel, f64::from(i) / f64::from(CURVE_STEPS)) as f32);
        pool.intern(0, Vec::new(), || (0..3).flat_map(table).collect())
    });
    let (before, after) =
        (matches!(tone.curves, Some(Curves::Bezier(_))), matches!(tone.curves, Some(Curves::Spline(_))));
    let switches = [settings.transparent, settings.depth == Depth::Float, before, after].map(f64::from);
    let curve = [1.0 / tone.gamma, tone.gamma_threshold, tone.vibrancy, tone.highlight_power, tone.white];
    let Grading { white_level, balance, saturation, foreground, .. } = tone.grading;
    let tint = balance.map(|factor| factor * Grading::NEUTRAL_WHITE / white_level);
    let finish = [1.0 - libm::atan(3.0 * (foreground - 1.0)) / 1.25, saturation - 1.0];
    let known =
        TONE.bind(&[&curve[..], &tone.background, &switches, &[start.into()], &tint, &finish].concat(), &mut pool);
    (known, pool.words)
}

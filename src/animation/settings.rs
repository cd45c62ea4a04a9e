//! Blending all that a genome holds besides its layers. What is not a number is the first key's.

use std::array::from_fn;

use super::mix::{Mix, ends, keyed};
use crate::genome::{Camera, Curves, Estimator, Filter, Genome, Grading, Jitter, Rig, Space, Timing, Tone};

/// The blend of the keys, with no layer.
pub fn genome(keys: &[Genome], mix: &Mix) -> Genome {
    let first = &keys[0];
    let at_least_zero = |number: fn(&Genome) -> f64| mix.of(keyed(keys, number)).max(0.0);
    let count = |number: fn(&Genome) -> u32| mix.count_of(keyed(keys, |key| number(key).into()));
    let radius = at_least_zero(|key| key.estimator.radius);
    Genome {
        name: ends(keys)[0].name.clone(),
        size: [count(|key| key.size[0]), count(|key| key.size[1])],
        quality: mix.positive_of(keyed(keys, |key| key.quality)),
        supersample: count(|key| key.supersample),
        passes: count(|key| key.passes),
        camera: camera(keys, mix),
        layers: Vec::new(),
        orbits: first.orbits.clone(),
        estimator: Estimator {
            radius,
            minimum: at_least_zero(|key| key.estimator.minimum).min(if radius > 0.0 { radius } else { f64::INFINITY }),
            curve: mix.positive_of(keyed(keys, |key| key.estimator.curve)),
        },
        filter: Filter { radius: at_least_zero(|key| key.filter.radius), ..first.filter },
        tone: Tone { curves: curves(keys, mix), ..tone(keys, mix) },
        timing: Timing {
            temporal_samples: count(|key| key.timing.temporal_samples),
            temporal_filter_width: at_least_zero(|key| key.timing.temporal_filter_width),
            temporal_filter_exp: mix.of(keyed(keys, |key| key.timing.temporal_filter_exp)),
            smooth: false,
            ..first.timing
        },
        ..*first
    }
}

pub fn camera(keys: &[Genome], mix: &Mix) -> Camera {
    let of = |number: fn(&Camera) -> f64| mix.of(keyed(keys, |key| number(&key.camera)));
    Camera {
        center: [of(|camera| camera.center[0]), of(|camera| camera.center[1])],
        scale: mix.positive_of(keyed(keys, |key| key.camera.scale)),
        zoom: of(|camera| camera.zoom),
        rotate: of(|camera| camera.rotate),
        pixel_aspect: mix.positive_of(keyed(keys, |key| key.camera.pixel_aspect)),
        space: Space {
            pitch: of(|camera| camera.space.pitch),
            yaw: of(|camera| camera.space.yaw),
            perspective: of(|camera| camera.space.perspective),
            z_position: of(|camera| camera.space.z_position),
            depth_of_field: of(|camera| camera.space.depth_of_field),
            blur_curve: of(|camera| camera.space.blur_curve),
            rig: rig(keys, mix),
        },
        jitter: Jitter { share: of(|camera| camera.jitter.share), radius: of(|camera| camera.jitter.radius) },
    }
}

fn rig(keys: &[Genome], mix: &Mix) -> Rig {
    let of = |number: &dyn Fn(&Rig) -> f64| mix.of(keyed(keys, |key| number(&key.camera.space.rig)));
    Rig {
        bank: of(&|rig| rig.bank),
        position: from_fn(|axis| of(&|rig| rig.position[axis])),
        blur_scale: of(&|rig| rig.blur_scale),
        blur_fade: of(&|rig| rig.blur_fade),
        focus: from_fn(|axis| of(&|rig| rig.focus[axis])),
        focus_area: of(&|rig| rig.focus_area),
        focus_exponent: of(&|rig| rig.focus_exponent),
        fog: of(&|rig| rig.fog),
        fog_start: of(&|rig| rig.fog_start),
        fog_color: from_fn(|channel| of(&|rig| rig.fog_color[channel])),
        ..keys[0].camera.space.rig
    }
}

fn grading(keys: &[Genome], mix: &Mix) -> Grading {
    let values = |number: &dyn Fn(&Grading) -> f64| keyed(keys, |key| number(&key.tone.grading));
    Grading {
        contrast: mix.positive_of(values(&|grading| grading.contrast)),
        low_density: mix.of(values(&|grading| grading.low_density)),
        white_level: mix.positive_of(values(&|grading| grading.white_level)),
        balance: from_fn(|channel| mix.of(values(&|grading| grading.balance[channel]))),
        saturation: mix.of(values(&|grading| grading.saturation)),
        foreground: mix.of(values(&|grading| grading.foreground)),
        ..keys[0].tone.grading
    }
}

/// The tone without its curves.
pub fn tone(keys: &[Genome], mix: &Mix) -> Tone {
    let of = |number: fn(&Tone) -> f64| mix.of(keyed(keys, |key| number(&key.tone)));
    let first = &keys[0].tone;
    let density_scale = |own| mix.positive_of(keyed(keys, |key| key.tone.density_scale.unwrap_or(own)));
    Tone {
        brightness: of(|tone| tone.brightness).max(0.0),
        gain: of(|tone| tone.gain),
        white: of(|tone| tone.white),
        density_scale: ends(keys)[0].tone.density_scale.map(density_scale),
        gamma: mix.positive_of(keyed(keys, |key| key.tone.gamma)),
        gamma_threshold: of(|tone| tone.gamma_threshold).max(0.0),
        vibrancy: of(|tone| tone.vibrancy),
        highlight_power: of(|tone| tone.highlight_power),
        background: from_fn(|channel| mix.of(keyed(keys, |key| key.tone.background[channel]))),
        curves: None,
        early_clip: first.early_clip,
        grading: grading(keys, mix),
    }
}

/// Curves may differ in kind and in their number of points, so it is mostly what they do to a value that is blended.
fn curves(keys: &[Genome], mix: &Mix) -> Option<Curves> {
    /// The straight line as a cubic.
    const LINE: [[f64; 3]; 4] =
        [[0.0, 0.0, 1.0], [1.0 / 3.0, 1.0 / 3.0, 1.0], [2.0 / 3.0, 2.0 / 3.0, 1.0], [1.0, 1.0, 1.0]];
    const STEPS: u32 = 64;

    let [from, to] = ends(keys).map(|key| &key.tone.curves);
    if from == to || mix.progress <= 0.0 {
        return from.clone();
    } else if mix.progress >= 1.0 {
        return to.clone();
    }
    let between = |from: f64, to: f64| from + mix.progress * (to - from);
    let bezier = |curves: &Option<Curves>| match curves {
        None => Some([LINE; 4]),
        Some(Curves::Bezier(points)) => Some(**points),
        Some(Curves::Spline(_)) => None,
    };
    if let (Some(from), Some(to)) = (bezier(from), bezier(to)) {
        let point = |curve: usize, at: usize| from_fn(|i| between(from[curve][at][i], to[curve][at][i]));
        return Some(Curves::Bezier(Box::new(from_fn(|curve| from_fn(|at| point(curve, at))))));
    }
    let sampled = |channel| {
        let map = |curves: &Option<Curves>, x| curves.as_ref().map_or(x, |curves| curves.map(channel, x));
        let inputs = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        inputs.map(|x| [x, between(map(from, x), map(to, x))]).collect()
    };
    Some(Curves::Spline([vec![[0.0, 0.0], [1.0, 1.0]], sampled(0), sampled(1), sampled(2)]))
}

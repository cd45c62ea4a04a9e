//! Motion blur.

use std::sync::Arc;

use super::*;
use crate::genome::{PaletteBlend, TemporalFilter};
use crate::render::Moment;

fn sampled(temporal_samples: u32, x: f64) -> Genome {
    edited(flame([plain()]), |genome| (genome.timing.temporal_samples, genome.camera.center[0]) = (temporal_samples, x))
}

fn each<const N: usize>(moments: &[Moment], number: impl Fn(&Moment) -> f64) -> [f64; N] {
    moments.iter().map(number).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn the_shutter_is_centred_and_crosses_keyframes() {
    let frame = keyframes([sampled(5, 0.0), sampled(5, 4.0), sampled(5, 12.0)]).frame(1);
    assert_near(each(&frame.moments, |moment| moment.camera.center[0]), [2.0, 3.0, 4.0, 6.0, 8.0]);
    let sharp = keyframes([sampled(1, 0.0), sampled(1, 4.0), sampled(1, 12.0)]).frame(1);
    assert_eq!((&sharp.genome.camera, sharp.genome.size), (&frame.genome.camera, frame.genome.size));
    assert_eq!((&sharp.genome.camera, sharp.moments.len()), (&frame.moments[2].camera, 0));
}

#[test]
fn passes_multiply_the_moments_up_to_a_limit() {
    let count = |passes, samples| sequence([Genome { passes, ..sampled(samples, 0.0) }], 9, 0).frame(0).moments.len();
    assert_eq!([count(3, 5), count(2, 1), count(3, u32::MAX)], [15, 2, 16383]);
    assert!(keyframes([sampled(5, 0.0)]).frame(3).moments.is_empty());
}

#[test]
fn temporal_filters() {
    let weights = |filter, exponent| {
        let mut key = sampled(4, 0.0);
        (key.timing.temporal_filter, key.timing.temporal_filter_exp) = (filter, exponent);
        each(&sequence([key], 9, 0).frame(0).moments, |moment| moment.weight)
    };
    assert_near(weights(TemporalFilter::Box, 2.0), [1.0; 4]);
    assert_near(weights(TemporalFilter::Gaussian, 0.0), [-4.5, -1.125, 0.0, -1.125].map(f64::exp));
    assert_near(weights(TemporalFilter::Exp, 2.0), [0.0625, 0.25, 0.5625, 1.0]);
    assert_near(weights(TemporalFilter::Exp, -1.0), [1.0, 0.75, 0.5, 0.25]);
}

#[test]
fn a_frame_has_the_first_size_and_the_shutters_tone() {
    let key = |level: f64| {
        let mut key = Genome { size: [level as u32; 2], ..sampled(3, 0.0) };
        (key.tone.gamma, key.tone.brightness) = (level, level);
        key
    };
    let timeline = keyframes([key(2.0), key(8.0), key(2.0)]);
    let genome = timeline.frame(1).genome;
    assert_eq!((genome.size, genome.tone.gamma, genome.tone.brightness), ([2, 2], 6.0, 5.0));
    assert!(timeline.sizes_differ());
}

#[test]
fn a_shutter_wraps_around_its_own_loop() {
    let timeline = sequence([sampled(3, 1.0), sampled(3, 2.0)], 4, 0);
    for (number, x) in [(0, 1.0), (4, 2.0)] {
        let moments = timeline.frame(number).moments;
        assert_eq!(each(&moments, |moment| moment.camera.center[0]), [x; 3]);
        assert_near(moments[0].layers[0].xforms[0].coefs, turned(-45.0, 1.0));
        assert_eq!(moments[0].layers, timeline.frame(number + 3).moments[2].layers);
    }
}

#[test]
fn a_shutter_runs_from_a_loop_into_a_blend() {
    let timeline = sequence([sampled(3, 0.0), flame([plain(), plain()])], 4, 4);
    let moments = timeline.frame(4).moments;
    for (moment, time) in moments.iter().zip([3.5, 4.0, 4.5]) {
        assert_eq!(moment.layers, timeline.genome_at(time).layers);
    }
    assert_eq!(each(&moments, |moment| moment.layers[0].xforms.len() as f64), [1.0, 1.0, 2.0]);
}

#[test]
fn moments_share_a_few_palettes() {
    let grey = |level| {
        let mut key = sampled(1000, 0.0);
        (key.layers[0].palette, key.timing.palette_blend) = (palette(&[[level; 3]]), PaletteBlend::Rgb);
        key
    };
    let palettes = |levels: [f64; 3]| {
        let moments = keyframes(levels.map(grey)).frame(1).moments;
        let mut palettes: Vec<_> = moments.iter().map(|moment| moment.layers[0].palette.colors.clone()).collect();
        palettes.dedup_by(|a, b| Arc::ptr_eq(a, b));
        palettes
    };
    let changing = palettes([0.0, 0.5, 1.0]);
    assert_eq!(changing.len(), 16);
    for (group, colors) in changing.iter().enumerate() {
        assert!((colors[0][0] - 0.25 - (group as f64 + 0.5) / 32.0).abs() < 1e-3);
    }
    assert_eq!(palettes([0.5; 3]).len(), 2);
}

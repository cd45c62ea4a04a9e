//! Motion blur: the moments that one frame sees, and their weights.

use super::segment::{Place, Segment};
use crate::genome::{Genome, TemporalFilter, Timing, Tone};
use crate::render::{Frame, Moment};

/// More moments than this would take memory and change nothing that can be seen.
const MOST_MOMENTS: u32 = 1 << 14;
/// The renderer reads no more palettes than this from a frame.
const PALETTES: usize = 16;

/// The frame whose middle is `genome`. `place_at` takes a time relative to that middle.
///
/// As in flam3, gamma, vibrancy and background are means over the shutter, and brightness and the gamma threshold are
/// those at its end.
pub fn expose<'a>(
    mut genome: Genome,
    place_at: impl Fn(f64) -> Place,
    segment_of: impl Fn(&Place) -> Segment<'a>,
) -> Frame {
    let passes = genome.passes.max(1);
    let count = (passes * genome.timing.temporal_samples.min(MOST_MOMENTS / passes).max(1)) as usize;
    let width = genome.timing.temporal_filter_width;
    if count == 1 || width == 0.0 {
        return genome.into();
    }
    let place_of = |index: usize| place_at((index as f64 / (count - 1) as f64 - 0.5) * width);
    let weights = weights(&genome.timing, count);

    let mut segment = segment_of(&place_of(0));
    let mut moments = Vec::with_capacity(count);
    let mut drift = [0.0; 5];
    let centre = averaged(&mut genome.tone).map(|value| *value);
    for group in 0..PALETTES {
        let indices = group * count / PALETTES..(group + 1) * count / PALETTES;
        if indices.is_empty() {
            continue;
        }
        let middle = place_of((indices.start + indices.end) / 2);
        let palettes =
            if middle.span == segment.span { segment.palettes(&middle) } else { segment_of(&middle).palettes(&middle) };
        for index in indices {
            let place = place_of(index);
            if place.span != segment.span {
                segment = segment_of(&place);
            }
            let layers = segment.layers(&place, &palettes);
            moments.push(Moment { camera: segment.camera(&place), layers, weight: weights[index] });

            let mut tone = segment.tone(&place);
            (genome.tone.brightness, genome.tone.gamma_threshold) = (tone.brightness, tone.gamma_threshold);
            for ((drift, value), centre) in drift.iter_mut().zip(averaged(&mut tone)).zip(centre) {
                *drift += *value - centre;
            }
        }
    }
    for (value, drift) in averaged(&mut genome.tone).into_iter().zip(drift) {
        *value += drift / count as f64;
    }
    Frame { genome, moments }
}

fn averaged(tone: &mut Tone) -> [&mut f64; 5] {
    let [red, green, blue] = &mut tone.background;
    [&mut tone.gamma, &mut tone.vibrancy, red, green, blue]
}

/// The temporal filter, with a peak of 1.
fn weights(timing: &Timing, count: usize) -> Vec<f64> {
    let (n, exponent) = (count as f64, timing.temporal_filter_exp);
    let bell = |i: f64| libm::exp(-4.5 * (2.0 * i / n - 1.0) * (2.0 * i / n - 1.0));
    let peak = bell((n / 2.0).floor());
    let weight = |i: f64| match timing.temporal_filter {
        TemporalFilter::Box => 1.0,
        TemporalFilter::Gaussian => bell(i) / peak,
        TemporalFilter::Exp => libm::pow(if exponent >= 0.0 { i + 1.0 } else { n - i } / n, exponent.abs()),
    };
    (0..count).map(|i| weight(i as f64)).collect()
}

//! How far a flame's pictures are from each other when only the seed changes.

use rayon::prelude::*;

use super::difference::{WHITE, pixels};
use crate::output::Image;
use crate::render::{Frame, RenderError, Renderer, Settings};

/// The side of a block. Its mean has an eighth of a pixel's noise, so it shows faint changes of tone and colour.
pub(super) const BLOCK: usize = 8;
/// Pictures drawn for a measurement. Every pair of them gives one distance.
const SEEDS: u64 = 8;
/// A limit is this many standard deviations above the mean distance. It is wide because so few pictures give only a
/// rough deviation, and because the distances of a sparse flame have a long tail.
const DEVIATIONS: f64 = 6.0;
/// This share of the mean is added, since in a large picture the deviation is next to nothing.
const MARGIN: f64 = 0.1;

/// Root mean square differences, in levels of 255. Colours are multiplied by alpha, whose own difference adds to theirs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Distance {
    pub pixels: f64,
    /// Between the means of 8x8 blocks.
    pub blocks: f64,
}

impl Distance {
    /// `None` if the sizes differ.
    pub fn between(a: &Image, b: &Image) -> Option<Distance> {
        if a.size != b.size {
            return None;
        }
        let [width, height] = a.size.map(|side| side as usize);
        let [strips_a, strips_b] = [a, b].map(|it| it.data.par_chunks((BLOCK * it.layout().row_bytes()).max(1)));
        let weighted = |[red, green, blue, alpha]: [f64; 4]| [red, green, blue, WHITE].map(|it| it * alpha / WHITE);
        let squares = |(in_a, in_b)| {
            let (mut of_pixels, mut blocks) = (0.0, vec![([0.0; 4], 0.0); width.div_ceil(BLOCK)]);
            for (x, (a, b)) in (0..width).cycle().zip(pixels(a, in_a).zip(pixels(b, in_b))) {
                let (sums, area) = &mut blocks[x / BLOCK];
                for ((sum, a), b) in sums.iter_mut().zip(weighted(a)).zip(weighted(b)) {
                    *sum += a - b;
                    of_pixels += (a - b) * (a - b);
                }
                *area += 1.0;
            }
            [of_pixels, blocks.iter().flat_map(|(sums, area)| sums.map(|sum| sum * sum / area)).sum()]
        };
        let strips: Vec<[f64; 2]> = strips_a.zip(strips_b).map(squares).collect();
        let rms = |at: usize| (strips.iter().map(|strip| strip[at]).sum::<f64>() / (3 * width * height) as f64).sqrt();
        Some(Distance { pixels: rms(0), blocks: rms(1) })
    }

    /// The farthest that the seed alone takes one picture of this frame from another. It draws eight of them.
    pub fn of_noise(renderer: &Renderer, frame: &Frame, settings: &Settings) -> Result<Distance, RenderError> {
        let draw = |step| {
            let settings = Settings { seed: settings.seed.wrapping_add(step), ..*settings };
            renderer.render(frame, &settings).map(|picture| picture.image)
        };
        let images = (1..=SEEDS).map(draw).collect::<Result<Vec<_>, _>>()?;
        let pairs = images.iter().enumerate().flat_map(|(at, a)| images[..at].iter().map(move |b| (a, b)));
        let distances: Vec<_> = pairs.filter_map(|(a, b)| Distance::between(a, b)).collect();
        let limit = |measure: fn(&Distance) -> f64| {
            let (values, count) = (distances.iter().map(measure), distances.len() as f64);
            let mean = values.clone().sum::<f64>() / count;
            let variance = values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0);
            mean * (1.0 + MARGIN) + DEVIATIONS * variance.sqrt()
        };
        Ok(Distance { pixels: limit(|it| it.pixels), blocks: limit(|it| it.blocks) })
    }

    pub fn is_within(&self, limit: &Distance) -> bool {
        self.pixels <= limit.pixels && self.blocks <= limit.blocks
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Depth;

    fn grey(size: [u32; 2], level: fn(u32) -> u8) -> Image {
        let data = (0..size[0] * size[1]).flat_map(|at| [level(at); 3]).collect();
        Image { size, alpha: false, depth: Depth::Eight, data }
    }

    #[test]
    fn blocks_average_grain_away_and_keep_a_shift() {
        let [flat, grain, shifted] =
            [|_| 100, |at| [97, 103][at as usize % 2], |_| 102].map(|level| grey([10, 11], level));
        assert_eq!(Distance::between(&flat, &grain), Some(Distance { pixels: 3.0, blocks: 0.0 }));
        assert_eq!(Distance::between(&flat, &shifted), Some(Distance { pixels: 2.0, blocks: 2.0 }));
        assert_eq!(Distance::between(&flat, &grey([11, 10], |_| 100)), None);
    }

    #[test]
    fn a_colour_that_cannot_be_seen_is_no_distance() {
        let [black, red, opaque] = [[0, 0, 0, 0], [255, 0, 0, 0], [0, 0, 0, 255]].map(|pixel| Image {
            size: [1, 1],
            alpha: true,
            depth: Depth::Eight,
            data: pixel.into(),
        });
        assert_eq!(Distance::between(&black, &red).unwrap().pixels, 0.0);
        assert!(Distance::between(&black, &opaque).unwrap().pixels > 100.0);
    }
}

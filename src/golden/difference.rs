//! Measures and draws the difference between two pictures of one size.
//!
//! Samples are compared by value, from 0 to 255 at any depth, and a picture without alpha is opaque. So a picture equals
//! its copy at 16 bits, or with an alpha channel added.

use image::{Rgb, RgbImage};
use rayon::prelude::*;

use crate::output::{Depth, Image};

pub(super) const WHITE: f64 = 255.0;
/// Pictures are measured in bands, to bound the memory. This is a multiple of the side of SSIM's windows.
const BAND_ROWS: u32 = 64;

/// How far apart two pictures are.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    /// How many pixels are not exactly equal.
    pub differing_pixels: u64,
    /// The root mean square difference of a sample, from 0 to 255. Alpha counts if either picture has transparency.
    pub rms: f64,
    /// The largest difference of a sample, from 0 to 255.
    pub largest_difference: f64,
    /// How alike they look, from 0 to 1: SSIM of brightness with the distance of colours, at 8 bits. With transparency
    /// it is the lower of the scores over black and over white. `image-compare` does not divide variances by the
    /// window's area, so noise in flat parts costs more than in other tools' SSIM.
    pub similarity: f64,
}

impl Difference {
    const NONE: Difference = Difference { differing_pixels: 0, rms: 0.0, largest_difference: 0.0, similarity: 1.0 };

    /// `None` if the sizes differ.
    pub fn between(a: &Image, b: &Image) -> Option<Difference> {
        if a.size != b.size || a == b {
            return (a == b).then_some(Self::NONE);
        }
        let is_transparent =
            [a, b].iter().any(|image| image.alpha && pixels(image, &image.data).any(|p| p[3] != WHITE));
        let backgrounds: &[f64] = if is_transparent { &[0.0, WHITE] } else { &[0.0] };
        let sums: Vec<_> =
            bands(a).zip(bands(b)).map(|(in_a, in_b)| Sums::of([(a, in_a), (b, in_b)], backgrounds)).collect();
        let area = f64::from(a.size[0]) * f64::from(a.size[1]);
        let samples = area * if is_transparent { 4.0 } else { 3.0 };
        let score_over = |background: usize| sums.iter().map(|band| band.scores[background]).sum::<f64>() / area;
        Some(Difference {
            differing_pixels: sums.iter().map(|band| band.differing).sum(),
            rms: (sums.iter().map(|band| band.squares).sum::<f64>() / samples).sqrt(),
            largest_difference: sums.iter().map(|band| band.largest).fold(0.0, f64::max),
            similarity: (0..backgrounds.len()).map(score_over).fold(1.0, f64::min),
        })
    }
}

/// One band's share of a [`Difference`].
#[derive(Default)]
struct Sums {
    differing: u64,
    squares: f64,
    largest: f64,
    /// The similarity over each background, times the band's area.
    scores: Vec<f64>,
}

impl Sums {
    fn of(pair: [(&Image, &[u8]); 2], backgrounds: &[f64]) -> Sums {
        let mut sums = Sums::default();
        let [a, b] = pair.map(|(image, band)| pixels(image, band));
        for gaps in a.zip(b).map(|(a, b)| gaps(a, b)) {
            sums.differing += u64::from(gaps != [0.0; 4]);
            sums.squares += gaps.iter().map(|gap| gap * gap).sum::<f64>();
            sums.largest = gaps.into_iter().fold(sums.largest, f64::max);
        }
        for &background in backgrounds {
            let [a, b] = pair.map(|(image, band)| flatten(image, band, background));
            let score = image_compare::rgb_hybrid_compare(&a, &b).expect("the sizes are equal").score;
            sums.scores.push(score * f64::from(a.width()) * f64::from(a.height()));
        }
        sums
    }
}

/// `expected` in dim grey, with every pixel that differs in colour: from blue for the least difference, through red at
/// 16 levels, to yellow from 64. `None` if the sizes differ.
pub fn difference_image(expected: &Image, actual: &Image) -> Option<Image> {
    let paint = |(a, b): ([f64; 4], [f64; 4])| {
        let gap = gaps(a, b).into_iter().fold(0.0, f64::max);
        if gap == 0.0 {
            return [((a[0] + a[1] + a[2]) * a[3] / WHITE / 12.0) as u8; 3];
        }
        let (red, yellow) = ((gap / 16.0).min(1.0), ((gap - 16.0) / 48.0).clamp(0.0, 1.0));
        [red, yellow + 0.4 * (1.0 - red), 1.0 - red].map(|share| (WHITE * share) as u8)
    };
    (expected.size == actual.size).then(|| {
        let pairs = pixels(expected, &expected.data).zip(pixels(actual, &actual.data));
        Image { size: expected.size, alpha: false, depth: Depth::Eight, data: pairs.flat_map(paint).collect() }
    })
}

fn bands(image: &Image) -> impl IndexedParallelIterator<Item = &[u8]> {
    image.data.par_chunks((BAND_ROWS as usize * image.layout().row_bytes()).max(1))
}

/// The RGBA values in some of a picture's rows.
pub(super) fn pixels(image: &Image, rows: &[u8]) -> impl Iterator<Item = [f64; 4]> {
    let value = |bytes: &[u8]| match image.depth {
        Depth::Eight => f64::from(bytes[0]),
        Depth::Sixteen => f64::from(u16::from_be_bytes([bytes[0], bytes[1]])) / 257.0,
        Depth::Float => f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])) * WHITE,
    };
    rows.chunks_exact(image.layout().pixel_bytes()).map(move |pixel| {
        let mut samples = pixel.chunks_exact(image.depth.bytes());
        std::array::from_fn(|_| samples.next().map_or(WHITE, value))
    })
}

fn gaps(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    std::array::from_fn(|channel| (a[channel] - b[channel]).abs())
}

/// The rows as they look over a grey.
fn flatten(image: &Image, rows: &[u8], background: f64) -> RgbImage {
    let mut flat = RgbImage::new(image.size[0], (rows.len() / image.layout().row_bytes()) as u32);
    for (out, [red, green, blue, alpha]) in flat.pixels_mut().zip(pixels(image, rows)) {
        *out = Rgb([red, green, blue].map(|level| (background + (level - background) * alpha / WHITE + 0.5) as u8));
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image(size: [u32; 2], alpha: bool, depth: Depth, pixel: &[u8]) -> Image {
        Image { size, alpha, depth, data: pixel.repeat((size[0] * size[1]) as usize) }
    }

    #[test]
    fn depth_and_an_opaque_alpha_channel_make_no_difference() {
        let plain = image([9, 70], false, Depth::Eight, &[1, 128, 255]);
        let mut deep = image([9, 70], true, Depth::Sixteen, &[1, 1, 128, 128, 255, 255, 255, 255]);
        assert_eq!(Difference::between(&plain, &deep), Some(Difference::NONE));
        deep.data[1] += 1;
        let difference = Difference::between(&plain, &deep).unwrap();
        assert_eq!(difference.differing_pixels, 1);
        assert!((difference.largest_difference - 1.0 / 257.0).abs() < 1e-12);
    }

    #[test]
    fn known_differences_are_measured_in_every_band() {
        let a = image([2, 150], false, Depth::Eight, &[50; 3]);
        let mut b = a.clone();
        (b.data[0], b.data[1], b.data[899]) = (53, 46, 62);
        let difference = Difference::between(&a, &b).unwrap();
        assert_eq!((difference.differing_pixels, difference.largest_difference), (2, 12.0));
        assert!((difference.rms - 13.0 / 30.0).abs() < 1e-12);
    }

    #[test]
    fn bands_give_the_score_of_the_whole_picture() {
        let noise = |step: usize| (0..21 * 150 * 3).map(|at| (at * at / 97 + at % step) as u8).collect::<Vec<_>>();
        let [a, b] =
            [3, 40].map(|step| Image { size: [21, 150], alpha: false, depth: Depth::Eight, data: noise(step) });
        let [whole_a, whole_b] = [&a, &b].map(|image| RgbImage::from_raw(21, 150, image.data.clone()).unwrap());
        let whole = image_compare::rgb_hybrid_compare(&whole_a, &whole_b).unwrap().score;
        assert!(whole < 0.99 && (Difference::between(&a, &b).unwrap().similarity - whole).abs() < 1e-9);
    }

    #[test]
    fn clear_black_does_not_look_like_opaque_black() {
        let [clear, opaque] = [0, 255].map(|alpha| image([8, 8], true, Depth::Eight, &[0, 0, 0, alpha]));
        let difference = Difference::between(&clear, &opaque).unwrap();
        assert_eq!(difference.rms, 127.5);
        assert!(difference.similarity < 0.01);
    }

    #[test]
    fn the_least_difference_stands_out() {
        let a = image([2, 1], false, Depth::Sixteen, &[255; 6]);
        let mut b = a.clone();
        b.data[11] -= 1;
        assert_eq!(difference_image(&a, &b).unwrap().data, [63, 63, 63, 0, 101, 254]);
    }

    #[test]
    fn other_sizes_are_not_measured() {
        let [wide, tall] = [[2, 1], [1, 2]].map(|size| image(size, false, Depth::Eight, &[0; 3]));
        assert_eq!((Difference::between(&wide, &tall), difference_image(&wide, &tall)), (None, None));
    }
}

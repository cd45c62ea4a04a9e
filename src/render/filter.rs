//! The spatial filter, which averages bins into pixels.

use std::f64::consts::{LOG10_E, PI};

use crate::genome::{Filter, FilterShape};

/// The filter's weights along each axis. Both have the same number, of the supersampling's parity, and sum to 1.
pub struct Taps {
    pub across: Vec<f32>,
    pub down: Vec<f32>,
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { libm::sin(PI * x) / (PI * x) }
}

fn support(shape: FilterShape) -> f64 {
    use FilterShape::*;
    match shape {
        Box => 0.5,
        Hermite | Triangle | Blackman | Hann | Hamming | SinePower5 | SinePower10 | SinePower15 => 1.0,
        Gaussian | Bell => 1.5,
        WideGaussian => 1.8,
        BSpline | Mitchell | MitchellSmooth | CatmullRom | Lanczos2 | Lanczos2Squared => 2.0,
        Lanczos3 | Lanczos3Squared => 3.0,
    }
}

/// The Mitchell-Netravali family, up to a constant factor.
fn cubic(b: f64, c: f64, t: f64) -> f64 {
    if t < 1.0 {
        ((12.0 - 9.0 * b - 6.0 * c) * t + (12.0 * b + 6.0 * c - 18.0)) * t * t + 6.0 - 2.0 * b
    } else {
        (((-b - 6.0 * c) * t + 6.0 * b + 30.0 * c) * t - 12.0 * b - 48.0 * c) * t + 8.0 * b + 24.0 * c
    }
}

/// JWildfire's, which ends where the arc cosine does.
fn sine_power(power: f64, t: f64) -> f64 {
    libm::acos((4.0 * libm::pow(t, power * LOG10_E) - 1.0).min(1.0))
}

fn weight(shape: FilterShape, x: f64) -> f64 {
    use FilterShape::*;
    let (t, support, wave) = (x.abs(), support(shape), |n: f64| libm::cos(n * PI * x));
    match shape {
        // These are not cut off at their support.
        Gaussian | WideGaussian => libm::exp(-2.0 * x * x),
        Blackman => sinc(x) * (0.42 + 0.5 * wave(1.0) + 0.08 * wave(2.0)),
        Hann => sinc(x) * (0.5 + 0.5 * wave(1.0)),
        Hamming => sinc(x) * (0.54 + 0.46 * wave(1.0)),
        Box => f64::from(-0.5 < x && x <= 0.5),
        _ if t >= support => 0.0,
        Hermite => (2.0 * t - 3.0) * t * t + 1.0,
        Triangle => 1.0 - t,
        Bell if t < 0.5 => 0.75 - t * t,
        Bell => (t - 1.5) * (t - 1.5) / 2.0,
        BSpline => cubic(1.0, 0.0, t),
        Mitchell => cubic(1.0 / 3.0, 1.0 / 3.0, t),
        MitchellSmooth => cubic(0.42, 0.29, t),
        SinePower5 => sine_power(5.0, t),
        SinePower10 => sine_power(10.0, t),
        SinePower15 => sine_power(15.0, t),
        CatmullRom => cubic(0.0, 0.5, t),
        Lanczos2 | Lanczos3 => sinc(x) * sinc(x / support),
        Lanczos2Squared | Lanczos3Squared => sinc(x) * sinc(x / support) * sinc(x / support),
    }
}

impl Taps {
    pub fn new(filter: &Filter, supersample: u32, pixel_aspect: f64) -> Taps {
        if filter.corner_at_zero && filter.radius == 0.0 {
            let first: Vec<f32> = (0..supersample).map(|tap| f32::from(tap == 0)).collect();
            return Taps { across: first.clone(), down: first };
        }
        let mut span = 2.0 * support(filter.shape) * f64::from(supersample) * filter.radius.max(0.0) / pixel_aspect;
        if filter.shape == FilterShape::WideGaussian || filter.round {
            span = span.floor();
        }
        if filter.round && span == 0.0 {
            let even = vec![1.0 / supersample as f32; supersample as usize];
            return Taps { across: even.clone(), down: even };
        }
        let count = span as u32 + 1 + (span as u32 + 1 + supersample) % 2;
        let spacing = if span > 0.0 { support(filter.shape) / span } else { 1.0 / f64::from(count) };
        let axis = |stretch: f64| {
            let offsets = || (0..count).map(|i| f64::from(2 * i + 1) - f64::from(count));
            // A round filter is stood in for by its sums along each axis, which blur a straight edge alike.
            let tap = |x: f64| match filter.round {
                true => offsets().map(|y| weight(filter.shape, libm::hypot(x, y * spacing))).sum(),
                false => weight(filter.shape, x),
            };
            let mut weights: Vec<f64> = offsets().map(|offset| tap(offset * spacing / stretch)).collect();
            if weights.iter().sum::<f64>() <= 0.0 {
                // The filter is so narrow that it falls between the middle bins.
                weights = offsets().map(|offset| f64::from(offset.abs() <= 1.0)).collect();
            }
            let total: f64 = weights.iter().sum();
            weights.into_iter().map(|weight| (weight / total) as f32).collect()
        };
        Taps { across: axis(1.0), down: axis(pixel_aspect) }
    }

    /// How far the taps reach beyond their pixel, in bins. It is negative if they do not cover it.
    pub fn overhang(&self, supersample: u32) -> i32 {
        (self.across.len() as i32 - supersample as i32) / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_follow_flam3s_spacing() {
        let taps = |shape, radius, supersample| {
            Taps::new(
                &Filter { radius, shape, corner_at_zero: shape == FilterShape::Box, round: false },
                supersample,
                1.0,
            )
            .across
        };
        let edge = (libm::exp(-8.0) / (1.0 + 2.0 * libm::exp(-8.0))) as f32;
        assert_eq!(taps(FilterShape::Gaussian, 0.5, 1)[0], edge);
        assert_eq!(taps(FilterShape::Triangle, 1.0, 2), [0.0, 0.125, 0.375, 0.375, 0.125, 0.0]);
        assert_eq!(taps(FilterShape::Hermite, 0.01, 2), [0.5, 0.5]);
        assert_eq!(taps(FilterShape::Gaussian, 0.0, 3), [1.0]);
        assert_eq!(taps(FilterShape::Box, 0.0, 3), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn round_taps_follow_jwildfires_spacing() {
        let taps = |shape, radius, side| {
            Taps::new(&Filter { radius, shape, corner_at_zero: false, round: true }, side, 1.0).across
        };
        // Its default kernel is 0.86 in the middle, -0.02222 beside that and -0.00326 at the corners.
        let sharp = taps(FilterShape::MitchellSmooth, 0.75, 1);
        assert!(sharp.len() == 5 && sharp[0] == 0.0 && (sharp[1] + 0.02874 / 0.75808).abs() < 1e-4, "{sharp:?}");
        assert_eq!(taps(FilterShape::Gaussian, 0.0, 4), [0.25; 4]);
    }
}

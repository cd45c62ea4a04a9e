//! Density estimation's kernels, as flam3 builds them: the fewer hits around a bin, the wider it is spread.

use crate::genome::Estimator;

/// Up to this many hits, each count has a kernel of its own.
pub const EXACT_COUNTS: f64 = 100.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Kernel {
    /// Where its (2·radius + 1)² weights start, row by row.
    pub start: u32,
    pub radius: u32,
}

pub struct Kernels {
    /// From the widest to the narrowest.
    pub kernels: Vec<Kernel>,
    pub weights: Vec<f32>,
    /// Above this many hits the last kernel is used.
    pub dense: f64,
}

impl Kernels {
    /// The gutter that flam3 gives these settings, in bins.
    pub fn gutter(estimator: &Estimator, supersample: u32) -> u32 {
        if estimator.radius > 0.0 { estimator.radius.ceil() as u32 * supersample + supersample - 1 } else { 0 }
    }

    /// `None` if the settings turn estimation off.
    pub fn new(estimator: &Estimator, supersample: u32) -> Option<Kernels> {
        let curve = estimator.curve;
        if !(estimator.radius > estimator.minimum.max(0.0) && curve > 0.0) {
            return None;
        }
        let [widest, narrowest] =
            [estimator.radius, estimator.minimum.max(0.0)].map(|r| r * f64::from(supersample) + 1.0);
        let levels = libm::pow(widest / narrowest, 1.0 / curve).ceil().min(1e15);
        let (count, dense) = if levels <= EXACT_COUNTS {
            (levels, levels)
        } else {
            let count = (EXACT_COUNTS + libm::pow(levels - EXACT_COUNTS, curve)).ceil() + 1.0;
            (count, libm::pow(count - EXACT_COUNTS, 1.0 / curve).floor() + EXACT_COUNTS)
        };
        let mut all = Kernels { kernels: Vec::new(), weights: Vec::new(), dense };
        for k in (0..count as u32).map(f64::from) {
            let hits = if k < EXACT_COUNTS { k } else { libm::pow(k - EXACT_COUNTS, 1.0 / curve) + EXACT_COUNTS } + 1.0;
            let width = widest / libm::pow(hits, curve);
            all.push(width.max(narrowest), widest);
            if width <= narrowest {
                break;
            }
        }
        Some(all)
    }

    /// As in flam3, taps at exactly `width` count toward the total but are not deposited, which dims dense areas by 4%.
    fn push(&mut self, width: f64, widest: f64) {
        let (radius, counted) = (width.ceil() as i32 - 1, (width as i32).min(widest.ceil() as i32 - 1));
        let bell: Vec<f64> = (0..=counted).map(|i| libm::exp(-4.5 * f64::from(i * i) / (width * width))).collect();
        let raw = |(i, j): (i32, i32)| match f64::from(i * i + j * j).sqrt() <= width {
            true => bell[i.unsigned_abs() as usize] * bell[j.unsigned_abs() as usize],
            false => 0.0,
        };
        let square = |reach: i32| (-reach..=reach).flat_map(move |j| (-reach..=reach).map(move |i| (i, j)));
        let total: f64 = square(counted).map(raw).sum();
        self.kernels.push(Kernel { start: self.weights.len() as u32, radius: radius as u32 });
        self.weights.extend(square(radius).map(|tap| (raw(tap) / total) as f32));
    }

    /// The widest kernel's radius.
    pub fn reach(&self) -> u32 {
        self.kernels[0].radius
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_kernels_are_flam3s() {
        let all = Kernels::new(&Estimator { radius: 9.0, minimum: 0.0, curve: 0.4 }, 1).unwrap();
        assert_eq!((all.reach(), all.kernels.len(), all.kernels[109].radius), (9, 110, 0));
        assert!((all.weights[all.weights.len() - 1] - 0.95745).abs() < 1e-5);
        assert!((all.weights[..19 * 19].iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(Kernels::new(&Estimator { radius: 3.0, minimum: 3.0, curve: 0.4 }, 2).is_none());
    }
}

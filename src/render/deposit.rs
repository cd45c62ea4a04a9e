//! What a sample adds to its bin: an integer colour from a table, times an integer weight.
//!
//! Colours have four steps to each 8-bit level, and weights up to 256. What falls between two table entries or two
//! weights is rounded up or down at random, in proportion, so no opacity is too faint and no hue shifts. One deposit
//! is below 2^18, which leaves a 64-bit sum room for 7·10^13 of them.

use std::array::from_fn;

use crate::genome::{Indexing, Layer, OpacityLaw, Palette};
use crate::trace::{F, I, Tracer};

/// A sample's shade holds its index in the colour table in this many low bits, and its weight less one above them.
pub const INDEX_BITS: u32 = 10;
pub const COLORS: usize = 1 << INDEX_BITS;
pub const WEIGHT_BITS: u32 = 8;
/// The fraction bits of a position or weight that is yet to be rounded.
const FRACTION_BITS: i32 = 16;
const ONE: f64 = (1 << FRACTION_BITS) as f64;
const FULL_COLOR: f64 = 1020.0;

/// Red, green, blue and alpha for each index.
pub type ColorTable = [[u16; 4]; COLORS];

/// How much the samples of an xform with this opacity weigh. The bounds keep the ratio of any two finite.
pub fn visibility(law: OpacityLaw, opacity: f64) -> f64 {
    let unbounded = match law {
        _ if opacity <= 0.0 => return 0.0,
        OpacityLaw::Power => libm::pow(opacity, std::f64::consts::LOG2_10),
        OpacityLaw::Linear => opacity,
        OpacityLaw::Chance => opacity.min(1.0),
    };
    unbounded.clamp(1e-100, 1e100)
}

/// The largest value in these palettes, or 1 if that is more.
pub fn brightest<'a>(palettes: impl Iterator<Item = &'a Palette>) -> f64 {
    let mut palettes: Vec<_> = palettes.collect();
    palettes.dedup_by(|a, b| std::sync::Arc::ptr_eq(&a.colors, &b.colors));
    palettes.iter().flat_map(|palette| palette.colors.as_flattened()).fold(1.0, |most, &x| x.max(most))
}

/// The units of a render's histogram.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// The integer for a colour of 1.
    color: f64,
    /// The integer for a visibility of 1.
    weight: f64,
    /// Whether visible samples differ in weight.
    pub weighted: bool,
}

impl Units {
    /// For colours up to `brightest`, which is at least 1.
    pub fn of(brightest: f64, visibilities: &[f64]) -> Units {
        let heaviest = visibilities.iter().copied().fold(0.0, f64::max);
        let weighted = visibilities.iter().any(|&visibility| visibility != 0.0 && visibility != heaviest);
        let steps = if weighted { f64::from(1 << WEIGHT_BITS) } else { 1.0 };
        Units {
            color: FULL_COLOR / brightest,
            // A moment's or a layer's share can make even the heaviest too faint to divide by.
            weight: if heaviest > 1e-200 { steps / heaviest } else { 1.0 },
            weighted,
        }
    }

    /// What one opaque sample of visibility 1 adds to alpha.
    pub fn hit(&self) -> f64 {
        self.color * self.weight
    }

    /// A table's entry for one of a layer's colours.
    pub fn quantize(&self, color: [f64; 4], layer: &Layer) -> [u16; 4] {
        let factors = [layer.weight, layer.weight, layer.weight, 1.0];
        from_fn(|c| (color[c] * factors[c] * self.color).round().min(FULL_COLOR) as u16)
    }

    /// The number from which [`weight`] makes a sample's weight.
    pub fn fine_weight(&self, visibility: f64) -> f64 {
        (visibility * self.weight * ONE).round()
    }
}

/// A sample's weight, from [`Units::fine_weight`] and random bits.
pub fn weight(fine: I, bits: I) -> I {
    (fine + (bits & 0xffff)).shr_unsigned(FRACTION_BITS)
}

/// How a palette is laid out in a colour table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// Table entries to a palette entry.
    density: f64,
    entries: usize,
    indexing: Indexing,
    pub linear: bool,
}

impl Sampling {
    pub fn of(palette: &Palette) -> Sampling {
        let entries = palette.colors.len();
        let room = (COLORS - 1) as f64 / (entries - 1).max(1) as f64;
        let density = if palette.linear { room.floor() } else { 1.0 };
        Sampling {
            density: if room < 1.0 { room } else { density },
            entries,
            indexing: palette.indexing,
            linear: palette.linear,
        }
    }

    /// The colour at an index of the table. The palette is stretched if its length is another than this layout's.
    pub fn color(&self, palette: &Palette, index: usize) -> [f64; 4] {
        let last = palette.colors.len() - 1;
        let stretch = last as f64 / (self.entries - 1).max(1) as f64;
        let position = (index as f64 / self.density * stretch).min(last as f64);
        let (from, to) = (palette.colors[position as usize], palette.colors[last.min(position as usize + 1)]);
        from_fn(|c| from[c] + (to[c] - from[c]) * position.fract())
    }

    pub fn table(&self, layer: &Layer, units: &Units) -> ColorTable {
        from_fn(|index| units.quantize(self.color(&layer.palette, index), layer))
    }

    /// The factor and the offset that turn a position into an entry of the palette.
    fn placing(&self) -> (f64, f64) {
        let (last, half) = ((self.entries - 1) as f64, if self.linear { 0.0 } else { 0.5 });
        match self.indexing {
            Indexing::Bands => (last + 1.0, 0.0),
            Indexing::Ends => (last, 0.0),
            Indexing::Nearest => (last, half),
            Indexing::Short => ((last - 1.0).max(1.0), half),
        }
    }

    /// The position at which the first entry starts, and the span of all entries.
    pub fn wrap(&self) -> [f64; 2] {
        let (scale, offset) = self.placing();
        [-offset, self.entries as f64].map(|entries| entries / scale.max(1.0))
    }

    /// Appends the numbers that [`Sampling::trace`] asks for.
    pub fn numbers(&self, numbers: &mut Vec<f64>) {
        let (scale, offset) = self.placing();
        numbers.extend([scale * self.density, offset, ((self.entries - 1) as f64 * self.density).round()]);
    }

    /// The table's index for a palette position. A `linear` layout rounds it with the random `bits`.
    pub fn trace(tracer: &mut Tracer, linear: bool, color: F, bits: I) -> I {
        let [scale, offset, last] = from_fn(|_| tracer.param());
        if linear {
            ((color * (scale * ONE)).index(last * ONE) + (bits & 0xffff)).shr_unsigned(FRACTION_BITS)
        } else {
            (color * scale + offset).index(last)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_of_any_opacities_has_the_full_weight() {
        for law in [OpacityLaw::Power, OpacityLaw::Linear] {
            for opacities in [[f64::MAX, 1.0, 0.0], [1e-25, 5e-324, 0.0], [1e300, 1e-300, -1e300]] {
                let visibilities = opacities.map(|opacity| visibility(law, opacity));
                let units = Units::of(1.0, &visibilities);
                assert_eq!(visibilities.map(|it| units.fine_weight(it)), [256.0 * ONE, 0.0, 0.0], "{opacities:?}");
            }
        }
    }
}

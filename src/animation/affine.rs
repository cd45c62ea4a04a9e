//! Spinning and blending affine maps.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use super::mix::{Keyed, Mix, is_constant, keyed, within_turn};
use crate::genome::Affine;

/// How far the xforms that spin have turned.
#[derive(Clone, Copy, Debug)]
pub struct Spin {
    /// In turns, from 0 to 1.
    pub phase: f64,
    sin: f64,
    cos: f64,
}

impl Spin {
    pub const NONE: Spin = Spin { phase: 0.0, sin: 0.0, cos: 1.0 };

    pub fn new(phase: f64) -> Spin {
        let phase = within_turn(phase, 0.0, 1.0);
        let (sin, cos) = libm::sincos(TAU * phase);
        Spin { phase, sin, cos }
    }

    /// Turns both axes and leaves the offset.
    pub fn apply(&self, [a, b, c, d, e, f]: Affine) -> Affine {
        let Spin { sin, cos, .. } = *self;
        [a * cos - b * sin, a * sin + b * cos, c * cos - d * sin, c * sin + d * cos, e, f]
    }
}

/// One key's map, and whether it spins.
pub type Key = (Affine, bool);

/// An affine map's path through the keys of a segment.
pub enum AffineTrack {
    /// Number by number. The axes of the keys that spin are summed apart from those of the others.
    Linear { still: [Keyed; 6], spinning: [Keyed; 4] },
    /// Each axis by its angle and length.
    Polar { axes: [Axis; 2], offset: [Keyed; 2], spins: Keyed },
}

pub struct Axis {
    angle: Keyed,
    /// The length, or its logarithm if `geometric`.
    length: Keyed,
    geometric: bool,
}

impl AffineTrack {
    pub fn new(keys: &[Key], polar: bool) -> AffineTrack {
        if polar && keys.iter().any(|key| *key != keys[0]) {
            let offset = from_fn(|i| keyed(keys, |key| key.0[4 + i]));
            let spins = keyed(keys, |key| key.1.into());
            return AffineTrack::Polar { axes: from_fn(|axis| Axis::new(keys, axis, spins)), offset, spins };
        }
        let part = |i: usize, spins| keyed(keys, |key| if (key.1 && i < 4) == spins { key.0[i] } else { 0.0 });
        AffineTrack::Linear { still: from_fn(|i| part(i, false)), spinning: from_fn(|i| part(i, true)) }
    }

    pub fn at(&self, mix: &Mix, spin: &Spin) -> Affine {
        match self {
            AffineTrack::Linear { still, spinning } => {
                let spun = spin.apply(from_fn(|i| spinning.get(i).map_or(0.0, |&values| mix.of(values))));
                from_fn(|i| mix.of(still[i]) + spun[i])
            }
            AffineTrack::Polar { axes, offset, spins } => {
                let turned = TAU * spin.phase * mix.of(*spins);
                let [[a, b], [c, d]] = axes.each_ref().map(|axis| axis.at(mix, turned));
                [a, b, c, d, mix.of(offset[0]), mix.of(offset[1])]
            }
        }
    }
}

impl Axis {
    fn new(keys: &[Key], axis: usize, spins: Keyed) -> Axis {
        /// With this margin an exact half turn goes in the positive direction, however it was rounded.
        const MARGIN: f64 = 1e-10;
        let length_of = |map: &Affine, axis: usize| libm::hypot(map[2 * axis], map[2 * axis + 1]);
        let length = keyed(keys, |(map, _)| length_of(map, axis));
        let mut angle = keyed(keys, |(map, _)| {
            let borrows = length_of(map, axis) == 0.0 && length_of(map, 1 - axis) != 0.0;
            let axis = if borrows { 1 - axis } else { axis };
            libm::atan2(map[2 * axis + 1], map[2 * axis])
        });
        let raw = angle;
        for k in 1..keys.len() {
            let step = angle[k] - angle[k - 1];
            if step > PI + MARGIN {
                angle[k] -= TAU;
            } else if step < -PI + MARGIN {
                angle[k] += TAU;
            }
        }
        // The short way would flip as one side spins past the other, so the still side is put within the turn ahead.
        if !is_constant(spins) {
            let (spinning, still) = if keys[0].1 { (0, 1) } else { (1, 0) };
            angle[still] = within_turn(raw[still], angle[spinning], TAU);
        }
        let logarithm = length.map(libm::log);
        let geometric = !is_constant(length) && logarithm.iter().all(|&logarithm| logarithm >= -10.0);
        Axis { angle, length: if geometric { logarithm } else { length }, geometric }
    }

    fn at(&self, mix: &Mix, turned: f64) -> [f64; 2] {
        let length = mix.of(self.length);
        let length = if self.geometric { libm::exp(length) } else { length };
        let (sin, cos) = libm::sincos(mix.of(self.angle) + turned);
        [length * cos, length * sin]
    }
}

//! What one picture is drawn from.

use crate::genome::{Camera, Genome, Layer};

/// A still, or a frame of an animation with its motion blur.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Supplies the size, quality, filters and tone, and for a still everything else.
    pub genome: Genome,
    /// What the shutter sees, in order of time. A still has none.
    pub moments: Vec<Moment>,
}

/// The flame at one instant. Xforms of different moments are matched by their index.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub camera: Camera,
    pub layers: Vec<Layer>,
    /// The temporal filter's weight.
    pub weight: f64,
}

impl From<Genome> for Frame {
    fn from(genome: Genome) -> Frame {
        Frame { genome, moments: Vec::new() }
    }
}

impl Genome {
    /// Does what flam3's `earlyclip` does: tone-maps before the spatial filter, after a longer warm-up.
    pub fn clip_early(&mut self) {
        (self.tone.early_clip, self.orbits.warm_up) = (true, self.orbits.warm_up.max(100));
    }
}

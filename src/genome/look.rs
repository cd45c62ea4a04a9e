//! The changes that a user asks of every flame of a run.

use super::{Fit, Genome};

/// Replaces what it states, and leaves the rest of a genome as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub size: Option<[u32; 2]>,
    /// Without a `size`, resizes to this width and keeps the shape.
    pub width: Option<u32>,
    pub fit: Fit,
    pub quality: Option<f64>,
    pub supersample: Option<u32>,
    /// See [`Genome::clip_early`].
    pub early_clip: bool,
}

impl Look {
    pub fn apply(&self, mut genome: Genome) -> Genome {
        let [width, height] = genome.size.map(f64::from);
        let scaled = self.width.map(|wanted| [wanted, (height * f64::from(wanted) / width).round().max(1.0) as u32]);
        if let Some([width, height]) = self.size.or(scaled) {
            genome.resize(width, height, self.fit);
        }
        genome.quality = self.quality.unwrap_or(genome.quality);
        genome.supersample = self.supersample.unwrap_or(genome.supersample);
        if self.early_clip {
            genome.clip_early();
        }
        genome
    }

    /// Gives all the first one's size. The flames of a collection were each framed for a size of their own.
    pub fn match_sizes(&self, genomes: &mut [Genome]) {
        if let Some([width, height]) = genomes.first().map(|first| first.size) {
            genomes.iter_mut().for_each(|genome| genome.resize(width, height, self.fit));
        }
    }
}

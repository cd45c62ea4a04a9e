//! What a render gives.

use std::time::Duration;

use super::plan::Tally;
use super::settings::Settings;
use crate::genome::Genome;
use crate::output::{Image, Metadata, RENDERING_KEY};

/// Changes when, and only when, some genome's pixels do.
pub const RENDERING_VERSION: u32 = 2;

#[derive(Clone, Debug)]
pub struct Picture {
    pub image: Image,
    pub stats: Stats,
}

/// How a picture was drawn. The times leave out allocating memory and waiting for other pictures.
#[derive(Clone, Copy, Debug)]
pub struct Stats {
    /// `cpu` or `cuda`.
    pub backend: &'static str,
    /// Where tiles overlap, samples of less than full opacity may count twice as plotted.
    pub tally: Tally,
    /// Tracing the genome, and on a GPU starting CUDA and compiling or loading the kernels.
    pub compile: Duration,
    pub iterate: Duration,
    /// Density estimation, the spatial filter and tone mapping.
    pub filter: Duration,
}

impl Tally {
    /// Where the samples went, if so few were plotted that the picture may look empty.
    pub fn why_blank(&self) -> Option<String> {
        let percent = |count: u64| 100.0 * count as f64 / self.steps as f64;
        let outside = self.samples().saturating_sub(self.hidden + self.plotted);
        (percent(self.plotted) < 0.01).then(|| {
            let [outside, hidden, bad] = [outside, self.hidden, self.bad].map(percent);
            format!("the picture is blank or nearly so: {outside:.1}% of the points are out of frame, {hidden:.1}% are invisible and {bad:.1}% diverge")
        })
    }
}

/// What an image file records about its picture: enough to draw it again.
pub fn metadata(genome: &Genome, settings: &Settings) -> Metadata {
    let entries = [
        (RENDERING_KEY, RENDERING_VERSION.to_string()),
        ("flamekiln_seed", settings.seed.to_string()),
        ("flam3_genome", genome.to_xml()),
    ];
    entries.map(|(key, text)| (key.into(), text)).into()
}

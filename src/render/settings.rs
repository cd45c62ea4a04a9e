//! The choices, beside the genome, that a picture's bytes depend on.

use crate::output::{Depth, Layout};

/// The width of the chaos game's arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// Double where single precision would visibly spoil the picture, as in a deep zoom.
    #[default]
    Auto,
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Chooses the samples.
    pub seed: u64,
    pub precision: Precision,
    pub depth: Depth,
    /// Gives the image an alpha channel in place of the background.
    pub transparent: bool,
}

impl Settings {
    /// The image that these settings give at a size.
    pub fn layout(&self, size: [u32; 2]) -> Layout {
        Layout { size, alpha: self.transparent, depth: self.depth }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings { seed: 0, precision: Precision::Auto, depth: Depth::Eight, transparent: false }
    }
}

//! The choices, beside the genome, that a picture's bytes depend on.

use super::camera::needs_double;
use crate::genome::Genome;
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
    /// Settles [`Precision::Auto`] for every frame between these keys, so that the arithmetic does not change midway.
    pub fn for_animation(self, keys: &[Genome]) -> Settings {
        let precision = match self.precision {
            Precision::Auto if keys.iter().any(|key| needs_double(&key.camera, key.supersample)) => Precision::Double,
            Precision::Auto => Precision::Single,
            chosen => chosen,
        };
        Settings { precision, ..self }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_deep_key_makes_a_whole_animation_double() {
        let mut keys = [Genome::default(), Genome::default()];
        keys[1].camera.zoom = 20.0;
        let settled = |precision, keys| Settings { precision, ..Settings::default() }.for_animation(keys).precision;
        assert_eq!(settled(Precision::Auto, &keys[..1]), Precision::Single);
        assert_eq!(settled(Precision::Auto, &keys), Precision::Double);
        assert_eq!(settled(Precision::Single, &keys), Precision::Single);
    }
}

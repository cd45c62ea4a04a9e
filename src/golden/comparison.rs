//! Judges whether two pictures are alike enough, and says why not.

use super::noise::BLOCK;
use super::{Difference, Distance};
use crate::output::{Image, RENDERING_KEY};
use crate::render::{Frame, RenderError, Renderer, Settings};

/// Limits on a [`Difference`], all of which have to hold. With none, the pixels have to be equal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub max_rms: Option<f64>,
    pub max_difference: Option<f64>,
    pub min_similarity: Option<f64>,
}

impl Tolerance {
    pub const EXACT: Tolerance = Tolerance { max_rms: None, max_difference: None, min_similarity: None };

    pub fn allows(&self, difference: &Difference) -> bool {
        difference.differing_pixels == 0
            || *self != Self::EXACT
                && self.max_rms.is_none_or(|most| difference.rms <= most)
                && self.max_difference.is_none_or(|most| difference.largest_difference <= most)
                && self.min_similarity.is_none_or(|least| difference.similarity >= least)
    }
}

/// How far apart two pictures are, and how far the seed alone could have put them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Noise {
    pub distance: Distance,
    pub limit: Distance,
}

/// What was found between an expected picture and an actual one. Each pair holds the expected one's value first.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Comparison {
    pub sizes: [[u32; 2]; 2],
    /// The rendering versions that the pictures record.
    pub renderings: [Option<String>; 2],
    /// `None` if the sizes differ.
    pub difference: Option<Difference>,
    /// `None` unless it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
}

impl Comparison {
    pub fn new(expected: &Image, actual: &Image) -> Comparison {
        let difference = Difference::between(expected, actual);
        Comparison { sizes: [expected.size, actual.size], renderings: [None, None], difference, noise: None }
    }

    /// Takes the rendering versions from the pictures' metadata.
    pub fn with_metadata(self, expected: &[(String, String)], actual: &[(String, String)]) -> Comparison {
        let renderings = [expected, actual]
            .map(|metadata| metadata.iter().find(|(key, _)| key == RENDERING_KEY).map(|(_, version)| version.clone()));
        Comparison { renderings, ..self }
    }

    /// Measures the noise of the frame that the pictures show, unless they are equal or of two sizes.
    pub fn with_noise(
        self,
        [expected, actual]: [&Image; 2],
        renderer: &Renderer,
        frame: &Frame,
        settings: &Settings,
    ) -> Result<Comparison, RenderError> {
        let distance = Distance::between(expected, actual).filter(|_| !self.passes(&Tolerance::EXACT));
        let noise = |distance| Distance::of_noise(renderer, frame, settings).map(|limit| Noise { distance, limit });
        Ok(Comparison { noise: distance.map(noise).transpose()?, ..self })
    }

    /// Whether the difference is within the tolerance, or within the noise if that was measured.
    pub fn passes(&self, tolerance: &Tolerance) -> bool {
        self.difference.is_some_and(|difference| tolerance.allows(&difference))
            || self.noise.is_some_and(|noise| noise.distance.is_within(&noise.limit))
    }

    /// The verdict and the figures in a line, and another on what to do if a change of version may be the cause.
    pub fn describe(&self, tolerance: &Tolerance) -> String {
        let [[width, height], [actual_width, actual_height]] = self.sizes;
        let Some(difference) = self.difference else {
            return format!("different: the sizes are {width}x{height} and {actual_width}x{actual_height}");
        };
        let Difference { differing_pixels, rms, largest_difference, similarity } = difference;
        let area = u64::from(width) * u64::from(height);
        if differing_pixels == 0 {
            return format!("same: all {area} pixels are equal");
        }
        let mut figures = format!(
            "{differing_pixels} of {area} pixels differ; RMS {rms:.4} and largest difference {} of 255; similarity \
             {similarity:.5}",
            (largest_difference * 1e4).round() / 1e4
        );
        if let Some(Noise { distance, limit }) = self.noise {
            figures += &format!(
                "; distance {:.3} by pixels and {:.3} by {BLOCK}x{BLOCK} blocks, where noise allows {:.3} and {:.3}",
                distance.pixels, distance.blocks, limit.pixels, limit.blocks
            );
        }
        match &self.renderings {
            _ if tolerance.allows(&difference) => format!("within tolerance: {figures}"),
            _ if self.passes(tolerance) => format!("within noise: {figures}"),
            [Some(expected), Some(actual)] if expected != actual => format!(
                "different: {figures}\nThe pictures have rendering versions {expected} and {actual}, which do not give \
                 the same pixels. Draw both with one release of flamekiln (for golden images, look them over and run \
                 `flamekiln test --bless`), or allow a tolerance or the flame's noise."
            ),
            _ => format!("different: {figures}"),
        }
    }
}

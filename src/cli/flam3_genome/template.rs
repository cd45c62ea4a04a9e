//! A flame that lends its size, quality and filters to others.

use std::path::Path;

use anyhow::{Context, Result};
use flamekiln::genome::{self, Genome, ReadOptions};

use crate::cli::{input, say};

pub struct Template {
    name: String,
    options: ReadOptions,
}

/// These are lent even if the template does not state them.
const DEFAULTS: [(&str, &str); 3] =
    [("interpolation", "linear"), ("palette_interpolation", "hsv_circular"), ("hsv_rgb_palette_blend", "0")];

/// Whether flam3 lends this attribute. It takes a value below the usual range for one that is not stated.
fn is_lent(name: &str, value: &str) -> bool {
    let number = value.split_whitespace().next().and_then(|word| word.parse::<f64>().ok());
    match name {
        "size" | "supersample" | "oversample" | "quality" | "passes" | "temporal_samples" | "temporal_filter_width" => {
            number.is_none_or(|number| number > 0.0)
        }
        "background" | "filter" | "gamma_threshold" | "highlight_power" | "hsv_rgb_palette_blend" => {
            number.is_none_or(|number| number >= 0.0)
        }
        "estimator_radius" | "estimator_minimum" | "estimator_curve" => number.is_none_or(|number| number >= 0.0),
        "filter_shape" => value != "gaussian",
        "zoom" | "temporal_filter_type" | "temporal_filter_exp" | "palette_mode" | "palette_interpolation" => true,
        "interpolation" | "interpolation_type" | "interpolation_space" => true,
        _ => false,
    }
}

impl Template {
    pub fn open(path: &Path) -> Result<Template> {
        let name = format!("the template {}", input::file_name(path));
        let document = input::open(path, &ReadOptions::default()).context(name.clone())?;
        if document.count() > 1 {
            say(format_args!("warning: {name} has {} flames, and only the first is used", document.count()));
        }
        let stated = document.attributes(0).context(name.clone())?.into_iter();
        let defaults = DEFAULTS.map(|(name, value)| (name.into(), value.into())).into_iter();
        let overrides = defaults.chain(stated.filter(|(name, value)| is_lent(name, value))).collect();
        let options = ReadOptions { overrides, ..ReadOptions::default() };
        options.check().context(name.clone())?;
        Ok(Template { name, options })
    }

    /// The genome with the template's settings. A new size keeps the view's height.
    pub fn apply(&self, genome: &Genome) -> Result<Genome> {
        let read =
            genome::read(genome.to_xml().as_bytes(), &self.options).and_then(|mut flames| flames.remove(0).genome);
        let mut lent = read.with_context(|| format!("the frame at time {} with {}", genome.time, self.name))?;
        lent.camera.scale *= f64::from(lent.size[1]) / f64::from(genome.size[1]);
        Ok(lent)
    }
}

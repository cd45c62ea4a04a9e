//! The TOML files that say how cases are drawn and judged.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de::Error as _};
use toml::{Table, Value};

use super::{SuiteError, Tolerance};
use crate::animation::{Sequence, Timeline, TimelineError};
use crate::genome::{Dialect, Fit, Genome, Look, ReadOptions};
use crate::output::Depth;
use crate::render::{Precision, Settings};

/// The keys are the options of `render`, `animate` and `compare`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Recipe {
    size: Option<Vec<NonZeroU32>>,
    #[serde(deserialize_with = "word")]
    fit: Option<Fit>,
    quality: Option<f64>,
    supersample: Option<NonZeroU32>,
    early_clip: bool,
    seed: u64,
    #[serde(deserialize_with = "word")]
    precision: Option<Precision>,
    depth: Option<u8>,
    transparent: bool,
    #[serde(deserialize_with = "word")]
    dialect: Option<Dialect>,
    ignore_unknown: bool,
    palettes: Option<PathBuf>,
    set: BTreeMap<String, Value>,
    /// With any, the file is an animation and these frames are its cases.
    pub frames: Vec<u32>,
    #[serde(rename = "loop")]
    loop_frames: u32,
    blend: u32,
    pub noise: bool,
    max_rms: Option<f64>,
    max_difference: Option<f64>,
    min_similarity: Option<f64>,
}

/// One of the words that the command line takes for a `T`.
fn word<'de, D: Deserializer<'de>, T: clap::ValueEnum>(source: D) -> Result<Option<T>, D::Error> {
    T::from_str(&String::deserialize(source)?, true).map(Some).map_err(|_| {
        let words = T::value_variants().iter().filter_map(|it| Some(it.to_possible_value()?.get_name().to_string()));
        D::Error::custom(format!("expected one of {}", words.collect::<Vec<_>>().join(", ")))
    })
}

/// A value as the text of an attribute.
fn attribute(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Boolean(is_on) => u8::from(*is_on).to_string(),
        Value::Array(values) => values.iter().map(attribute).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

impl Recipe {
    /// The keys of one file, checked on their own so that a mistake is blamed on that file.
    pub fn read(path: &Path) -> Result<Table, SuiteError> {
        let read = || {
            let text = encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned();
            toml::from_str::<Recipe>(&text)?.check()?;
            Ok::<_, Box<dyn std::error::Error>>(toml::from_str(&text)?)
        };
        read().map_err(|cause| SuiteError::Settings { path: path.into(), cause: cause.to_string().trim_end().into() })
    }

    /// Joins the keys of files that were [read](Self::read). Later ones win, also within `set`.
    pub fn join<'a>(files: impl IntoIterator<Item = &'a Table>) -> Recipe {
        let mut joined = Table::new();
        for (key, value) in files.into_iter().flatten() {
            match (joined.get_mut(key), value.clone()) {
                (Some(Value::Table(earlier)), Value::Table(later)) => earlier.extend(later),
                (_, value) => drop(joined.insert(key.clone(), value)),
            }
        }
        joined.try_into().expect("each key was checked in its own file")
    }

    fn check(&self) -> Result<(), String> {
        let up_to = |most: f64, limit: Option<f64>| limit.is_none_or(|limit| (0.0..=most).contains(&limit));
        let rules = [
            (self.size.as_ref().is_none_or(|size| size.len() == 2), "size is a width and a height, such as [64, 48]"),
            (self.quality.is_none_or(|it| it.is_finite() && it > 0.0), "quality is a number above 0"),
            (matches!(self.depth, None | Some(8 | 16)), "depth is 8 or 16"),
            (up_to(255.0, self.max_rms), "max_rms is from 0 to 255"),
            (up_to(255.0, self.max_difference), "max_difference is from 0 to 255"),
            (up_to(1.0, self.min_similarity), "min_similarity is from 0 to 1"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(rule.into()),
            None => self.read_options(Path::new("")).check().map_err(|cause| cause.to_string()),
        }
    }

    /// For a flame file in `folder`.
    pub fn read_options(&self, folder: &Path) -> ReadOptions {
        ReadOptions {
            dialect: self.dialect,
            ignore_unknown: self.ignore_unknown,
            palettes: self.palettes.as_ref().map(|path| folder.join(path)),
            palette: None,
            overrides: self.set.iter().map(|(name, value)| (name.clone(), attribute(value))).collect(),
        }
    }

    pub fn look(&self) -> Look {
        Look {
            size: self.size.as_ref().map(|size| [size[0].get(), size[1].get()]),
            width: None,
            fit: self.fit.unwrap_or_default(),
            quality: self.quality,
            supersample: self.supersample.map(NonZeroU32::get),
            early_clip: self.early_clip,
        }
    }

    pub fn settings(&self) -> Settings {
        let depth = if self.depth == Some(16) { Depth::Sixteen } else { Depth::Eight };
        let precision = self.precision.unwrap_or_default();
        Settings { seed: self.seed, precision, depth, transparent: self.transparent }
    }

    /// `None` if the flames are keyframes.
    pub fn sequence(&self) -> Option<Sequence> {
        let Recipe { loop_frames, blend: blend_frames, .. } = *self;
        (loop_frames > 0 || blend_frames > 0).then_some(Sequence { loop_frames, blend_frames, eased: true })
    }

    /// As `animate` makes it.
    pub fn timeline(&self, mut keys: Vec<Genome>) -> Result<Timeline, TimelineError> {
        let Some(sequence) = self.sequence() else { return Timeline::keyframes(keys) };
        self.look().match_sizes(&mut keys);
        Timeline::sequence(keys, sequence)
    }

    pub fn tolerance(&self) -> Tolerance {
        Tolerance { max_rms: self.max_rms, max_difference: self.max_difference, min_similarity: self.min_similarity }
    }
}

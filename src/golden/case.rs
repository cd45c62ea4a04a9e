//! One picture of a suite: how it is read, drawn, judged and blessed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::recipe::Recipe;
use super::{CaseResult, Comparison, Failure, Mode};
use crate::animation::Timeline;
use crate::genome::{self, Flame, Genome};
use crate::output::{Destination, Format, Image, RENDERING_KEY};
use crate::render::{RENDERING_VERSION, Renderer};

pub(super) struct Case {
    /// The golden image's path within the suite, without its ending.
    pub name: String,
    pub golden: PathBuf,
    pub recipe: Arc<Recipe>,
    pub subject: Subject,
    pub warnings: Vec<String>,
}

pub(super) enum Subject {
    /// With its position and name, if its file holds several.
    Still(Box<Genome>, Option<(usize, String)>),
    Frame(Arc<Timeline>, u32),
    /// Why a file or a flame cannot be drawn.
    Broken(String),
    /// There is only a golden image.
    Orphan,
}

/// What a flame file gives to draw, each with the reader's warnings.
pub(super) fn read_subjects(path: &Path, recipe: &Recipe) -> Result<Vec<(Subject, Vec<String>)>, String> {
    let options = recipe.read_options(path.parent().unwrap_or(path));
    let flames = genome::read_file(path, &options).map_err(|error| error.to_string())?;
    let warnings = |flame: &Flame| flame.warnings.iter().map(|warning| flame.describe(warning)).collect::<Vec<_>>();
    let genome =
        |flame: &Flame| flame.genome.clone().map(|it| recipe.look().apply(it)).map_err(|error| error.to_string());
    if recipe.frames.is_empty() {
        if recipe.sequence().is_some() {
            return Err("`loop` and `blend` need a list of `frames` to draw".into());
        }
        let still = |flame: &Flame| {
            let among_several = (flames.len() > 1).then(|| (flame.index, flame.name.clone()));
            Ok((Subject::Still(genome(flame)?.into(), among_several), warnings(flame)))
        };
        return flames.iter().map(still).collect();
    }
    let keys = flames.iter().map(genome).collect::<Result<_, _>>()?;
    let timeline = Arc::new(recipe.timeline(keys).map_err(|error| error.to_string())?);
    let mut warnings = flames.iter().flat_map(warnings).collect();
    let frame = |&number| (Subject::Frame(timeline.clone(), number), std::mem::take(&mut warnings));
    Ok(recipe.frames.iter().map(frame).collect())
}

impl Case {
    pub fn run(&self, renderer: &Renderer, mode: Mode) -> CaseResult {
        let started = std::time::Instant::now();
        let mut result = CaseResult { name: self.name.clone(), warnings: self.warnings.clone(), ..Default::default() };
        let outcome = self.judge(renderer, &mut result.warnings).and_then(|failure| match failure {
            Some(failure) if mode == Mode::Bless => self.bless(&failure).map(|change| (None, Some(change))),
            failure => Ok((failure, None)),
        });
        (result.failure, result.blessed) = outcome.unwrap_or_else(|error| {
            let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
            (Some(Failure { message: format!("{error}{cause}"), expected: None, actual: None }), None)
        });
        CaseResult { seconds: started.elapsed().as_secs_f64(), ..result }
    }

    /// A failure is one that blessing mends, and an error one that it does not.
    fn judge(&self, renderer: &Renderer, warnings: &mut Vec<String>) -> Result<Option<Failure>, Trouble> {
        let (path, settings) = (self.golden.display(), self.recipe.settings());
        let (frame, settings) = match &self.subject {
            Subject::Still(genome, _) => (Genome::clone(genome).into(), settings),
            Subject::Frame(timeline, number) => {
                (timeline.frame((*number).into()), settings.for_animation(timeline.keys()))
            }
            Subject::Broken(why) => return Err(why.as_str().into()),
            Subject::Orphan => {
                let message = format!("no flame draws the golden image {path}: `flamekiln test --bless` removes it");
                return Ok(Some(Failure { message, expected: Image::open(&self.golden).ok(), actual: None }));
            }
        };
        let picture = renderer.render(&frame, &settings)?;
        warnings.extend(picture.stats.tally.why_blank());
        let (message, expected) = match Image::open_with_metadata(&self.golden) {
            Err(_) if !self.golden.exists() => {
                (format!("the golden image {path} is missing: `flamekiln test --bless` writes it"), None)
            }
            Err(error) => (error.to_string(), None),
            Ok((expected, recorded)) => {
                let (actual, tolerance) = (&picture.image, self.recipe.tolerance());
                let mut comparison = Comparison::new(&expected, actual).with_metadata(&recorded, &metadata());
                if self.recipe.noise && !comparison.passes(&tolerance) {
                    comparison = comparison.with_noise([&expected, actual], renderer, &frame, &settings)?;
                }
                if comparison.passes(&tolerance) {
                    return Ok(None);
                }
                (comparison.describe(&tolerance), Some(expected))
            }
        };
        Ok(Some(Failure { message, expected, actual: Some(picture.image) }))
    }

    /// Mends a failure, and says what changed.
    fn bless(&self, failure: &Failure) -> Result<String, Trouble> {
        let (path, existed) = (self.golden.display(), self.golden.exists());
        let Some(actual) = &failure.actual else {
            std::fs::remove_file(&self.golden).map_err(|error| format!("cannot remove {path}: {error}"))?;
            return Ok(format!("removed {path}"));
        };
        actual.save(&Destination::File(self.golden.clone()), Format::Png, &metadata())?;
        let figures = failure.message.lines().next().unwrap_or_default().trim_start_matches("different: ");
        Ok(if existed { format!("changed {path}: {figures}") } else { format!("added {path}") })
    }
}

type Trouble = Box<dyn std::error::Error>;

/// The genome is left out: it lies beside the image, and can be larger.
fn metadata() -> [(String, String); 1] {
    [(RENDERING_KEY.into(), RENDERING_VERSION.to_string())]
}

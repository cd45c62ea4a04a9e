//! Renders that are saved, resumed, shared out or ended by the clock.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use flamekiln::genome::Genome;
use flamekiln::histogram::{Course, Histogram, Saved, most_quality};
use flamekiln::output::Names;
use flamekiln::render::RENDERING_VERSION;

use crate::cli::options::positive;
use crate::cli::shard::Shard;
use crate::cli::studio::Studio;
use crate::cli::{interrupt, usage};

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = positive(text).ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time above 0, such as 30s, 5m or 1h30m")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long renders")]
pub struct Long {
    /// Save the histogram: at each checkpoint, when interrupted and at the end
    #[arg(long, value_name = "FILE")]
    pub histogram: Option<PathBuf>,
    /// How long to draw between checkpoints
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration, requires = "histogram")]
    checkpoint_every: Duration,
    /// Carry on from the histogram if it exists, also to a higher quality
    #[arg(long, requires = "histogram")]
    resume: bool,
    /// Draw share I of N, from 1, for `tonemap` to sum. A picture is written only with -o
    #[arg(long, value_name = "I/N", requires = "histogram")]
    pub shard: Option<Shard>,
    /// Draw for this long, such as 30s, whatever the flame's quality; --quality may end it sooner
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "shard")]
    pub time: Option<Duration>,
}

/// Keeps the histogram from overwriting an input or a picture.
pub fn claim(path: &Path, names: &mut Names) -> Result<()> {
    if path == "-" {
        return Err(usage("--histogram takes a file, and not the standard output"));
    }
    Ok(names.claim(path).map(drop)?)
}

impl Long {
    pub fn is_used(&self) -> bool {
        self.histogram.is_some() || self.time.is_some()
    }

    pub fn check(&self, flames: usize, names: &mut Names) -> Result<()> {
        let Some(path) = &self.histogram else { return Ok(()) };
        if flames > 1 {
            let problem = format!("a histogram holds one flame, not {flames}: choose it with --index or --name");
            return Err(usage(problem));
        }
        claim(path, names)
    }

    /// Draws all that is asked for. An interrupt ends the program here, once the histogram is saved.
    pub fn draw<'a>(&self, mut genome: Genome, has_quality: bool, studio: &Studio<'a>) -> Result<Histogram<'a>> {
        let (path, shard) = (self.histogram.as_deref(), self.shard.unwrap_or_default());
        let progress = &|share| studio.journal.advance(share);
        let course =
            Course { path, interval: self.checkpoint_every, time: self.time, stop: &interrupt::REQUESTED, progress };
        if self.time.is_some() && !has_quality {
            genome.quality = most_quality(&genome);
        }
        let mut files = Vec::new();
        if let Some(path) = path {
            match (self.resume, path.try_exists()) {
                (true, Ok(false)) => {
                    studio.journal.note(format_args!("{} does not exist yet: starting it", path.display()))
                }
                (true, _) => files.push(Saved::open(path)?),
                _ if path.is_file() => studio
                    .journal
                    .note(format_args!("{} will be replaced; --resume carries on from it", path.display())),
                _ => {}
            }
        }
        let mut histogram = Histogram::new(studio.renderer, genome, &studio.settings, files, Some(&course))?;
        let began = histogram.description().rendering;
        if began != RENDERING_VERSION {
            studio.journal.warn(format_args!(
                "warning: rendering version {began} began this histogram, and this is {RENDERING_VERSION}: \
                 the picture's bytes will not be those of a new render"
            ));
        }
        studio.note_tiles(histogram.tiles());
        let steps = shard.range(histogram.description().steps);
        let mut draw = || histogram.draw(steps.clone(), shard.count, &course);
        match path {
            Some(path) => interrupt::defer(draw, || {
                studio.journal.warn(format_args!("interrupted: {} is saved, and --resume carries on", path.display()));
            })?,
            None => draw()?,
        }
        if self.time.is_some() {
            // Even --quiet says this, since the picture cannot be drawn again without it.
            let quality = histogram.genome().quality;
            studio.journal.warn(format_args!("to reproduce this picture, use --quality {quality} in place of --time"));
        }
        Ok(histogram)
    }
}

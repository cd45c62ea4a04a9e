//! What a run says while it draws: a progress bar on a terminal, else a line a picture, and the `--report` file.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Context;
use flamekiln::output::{Destination, Names, WholeFile};
use flamekiln::render::{Renderer, Stats};
use indicatif::{ProgressBar, ProgressStyle};

use super::say;

/// The bar's steps for one picture.
const TICKS: f64 = 1e6;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Say nothing but errors and warnings
    #[arg(short, long)]
    pub quiet: bool,
    /// Write a JSON line for each picture, with its counts and times, to this file or - for stdout
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

/// A picture that has been written.
pub struct Written {
    pub destination: Destination,
    pub size: [u32; 2],
    pub stats: Stats,
    /// The picture's share of reading its file.
    pub read: Duration,
    pub encode: Duration,
    pub total: Duration,
}

pub struct Journal<'a> {
    renderer: &'a Renderer,
    quiet: bool,
    bar: ProgressBar,
    report: Option<(Destination, std::sync::Mutex<WholeFile>)>,
    failures: AtomicUsize,
    explained: Once,
}

impl Messages {
    /// `names` keeps the report from overwriting an input or a picture.
    pub fn open<'a>(&self, renderer: &'a Renderer, pictures: u64, names: &mut Names) -> anyhow::Result<Journal<'a>> {
        let open = |path: &PathBuf| {
            let destination = if path.as_os_str() == "-" { Destination::Stdout } else { names.claim(path)? };
            let file = destination.open().map_err(|error| destination.error(error))?;
            anyhow::Ok((destination, file.into()))
        };
        let report = self.report.as_ref().map(open).transpose()?;
        let bar =
            if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(pictures.saturating_mul(TICKS as u64)) };
        bar.set_style(ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} so far, {eta} to go")?);
        Ok(Journal { renderer, quiet: self.quiet, bar, report, failures: 0.into(), explained: Once::new() })
    }
}

impl Journal<'_> {
    /// Moves the bar by a share of one picture.
    pub fn advance(&self, share: f64) {
        self.bar.inc((share * TICKS).round() as u64);
    }

    /// Takes a picture that needs no drawing off the bar, so that it does not count towards the speed.
    pub fn skip(&self) {
        self.bar.dec_length(TICKS as u64);
    }

    /// Says something that `--quiet` leaves out.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.warn(message);
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.bar.suspend(|| say(message));
    }

    /// Reports something that makes the run fail when it ends.
    pub fn fail(&self, message: impl Display) {
        self.failures.fetch_add(1, Ordering::Relaxed);
        self.warn(message);
    }

    pub fn written(&self, picture: &Written) -> anyhow::Result<()> {
        self.record(picture, None)
    }

    /// Frames come too fast to read, so on a terminal they only move the bar.
    pub fn frame_written(&self, number: i64, picture: &Written) -> anyhow::Result<()> {
        self.record(picture, Some(number))
    }

    fn record(&self, picture: &Written, frame: Option<i64>) -> anyhow::Result<()> {
        let Written { destination, size: [width, height], stats, read, encode, total } = picture;
        let label = frame.map_or_else(|| destination.to_string(), |number| format!("frame {number}: {destination}"));
        if let Some(why) = self.renderer.passed_over() {
            self.explained.call_once(|| self.note(format_args!("drawing on the CPU: {why}")));
        }
        if frame.is_none() || self.bar.is_hidden() {
            let (samples, seconds) = (stats.tally.samples() as f64 / 1e6, total.as_secs_f64());
            self.note(format_args!(
                "{label}: {width}x{height}, {samples:.1}M samples, {}, {seconds:.2} s",
                stats.backend
            ));
        }
        if let Some(why) = stats.tally.why_blank() {
            self.warn(format_args!("{label}: {why}"));
        }
        let Some((report, file)) = &self.report else { return Ok(()) };
        let [read, compile, iterate, filter, encode, total] =
            [*read, stats.compile, stats.iterate, stats.filter, *encode, *total].map(|time| time.as_secs_f64());
        let mut line = serde_json::json!({
            "output": if let Destination::File(path) = destination { path.to_string_lossy() } else { "-".into() },
            "backend": stats.backend,
            "iterations": stats.tally.samples(),
            "in_frame": stats.tally.plotted,
            "invisible": stats.tally.hidden,
            "diverged": stats.tally.bad,
            "seconds": { "read": read, "compile": compile, "iterate": iterate, "filter": filter, "encode": encode, "total": total },
        });
        if let Some(number) = frame {
            line["frame"] = number.into();
        }
        let mut file = file.lock().ok().context("the report was left unfinished")?;
        Ok(file.write_all((super::json(&line)? + "\n").as_bytes()).map_err(|error| report.error(error))?)
    }

    pub fn close(self) -> anyhow::Result<ExitCode> {
        self.bar.finish_and_clear();
        if let Some((report, file)) = self.report {
            file.into_inner()
                .ok()
                .context("the report was left unfinished")?
                .commit()
                .map_err(|error| report.error(error))?;
        }
        Ok(if self.failures.into_inner() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

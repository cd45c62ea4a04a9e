//! The `compare` command.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use flamekiln::golden::{Comparison, Tolerance, difference_image};
use flamekiln::output::{Format, Image, Target};
use flamekiln::render::{Frame, Settings};

use super::input::{self, Input, Selection};
use super::options::{Hardware, Look};

/// Compare the pixels of two pictures
///
/// They have to be equal, unless limits are given: then all of those have to hold. Differences are in levels from 0 to
/// 255 at any depth. The exit status is 0 if the pictures pass, 1 if they differ and 2 if they could not be compared.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("drawing").multiple(true).requires("noise").args([
    "size", "width", "fit", "quality", "supersample", "early_clip", "index", "name", "set", "dialect",
]))]
pub struct Args {
    /// The expected picture: PNG, JPEG or PPM
    a: PathBuf,
    /// The actual picture
    b: PathBuf,
    /// Allow this root mean square difference
    #[arg(long, value_name = "LEVELS", value_parser = number_in(0.0..=255.0))]
    max_rms: Option<f64>,
    /// Allow this difference in any one sample
    #[arg(long, value_name = "LEVELS", value_parser = number_in(0.0..=255.0))]
    max_difference: Option<f64>,
    /// Allow a perceptual score as low as this, from 0 (unlike) to 1 (alike)
    #[arg(long, value_name = "SCORE", value_parser = number_in(0.0..=1.0))]
    min_similarity: Option<f64>,
    /// Allow as much difference as a change of seed makes to this flame, which is drawn eight times at the pictures' size
    #[arg(long, value_name = "FLAME", conflicts_with_all = ["max_rms", "max_difference", "min_similarity"])]
    noise: Option<PathBuf>,
    /// Write a picture of where they differ: blue for the least difference, red for 16 levels, yellow from 64
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Print the result as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    hardware: Hardware,
}

fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

#[derive(serde::Serialize)]
struct Line<'a> {
    ok: bool,
    message: &'a str,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

/// As with `diff`, 1 means that the pictures differ, so trouble is 2.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    Ok(match compare(&args) {
        Ok(passes) => ExitCode::from(u8::from(!passes)),
        Err(error) => {
            super::say(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    })
}

/// The one flame that was chosen, as it would be drawn to give a picture of this size.
fn frame(args: &Args, path: &Path, [width, height]: [u32; 2]) -> anyhow::Result<Frame> {
    let ((document, picked), name) = (args.input.read(path, &args.selection)?, input::file_name(path));
    ensure!(picked.len() == 1, "{name} has several flames: choose the pictures' with --index or --name");
    let mut genome = args.look.resolve().apply(input::accept(path, document.flame(picked[0]))?);
    let is_sized = args.look.size.is_some() || args.look.width.is_some();
    ensure!(!is_sized || genome.size == [width, height], "the size asked for is not the pictures' {width}x{height}");
    genome.resize(width, height, args.look.fit);
    Ok(genome.into())
}

fn compare(args: &Args) -> anyhow::Result<bool> {
    let renderer = args.hardware.start()?;
    let (a, b) = rayon::join(|| Image::open_with_metadata(&args.a), || Image::open_with_metadata(&args.b));
    let ((a, a_metadata), (b, b_metadata)) = (a?, b?);
    if let Some(path) = &args.diff {
        ensure!(path != "-", "--diff needs a file, since the result goes to stdout");
        let format = Format::from_path(path)?;
        let inputs = [&args.a, &args.b].into_iter().chain(&args.noise);
        let destination = args.input.names(Target::File(path.clone()), format, inputs).claim(path)?;
        match difference_image(&a, &b) {
            Some(image) => image.save(&destination, format, &[])?,
            None => super::say(format_args!("{destination} is not written, since the sizes differ")),
        }
    }
    let Args { max_rms, max_difference, min_similarity, .. } = *args;
    let tolerance = Tolerance { max_rms, max_difference, min_similarity };
    let mut comparison = Comparison::new(&a, &b).with_metadata(&a_metadata, &b_metadata);
    if let Some(path) = &args.noise {
        let settings = Settings { depth: b.depth, transparent: a.alpha && b.alpha, ..Settings::default() };
        comparison = comparison.with_noise([&a, &b], renderer, &frame(args, path, a.size)?, &settings)?;
    }
    let (ok, message) = (comparison.passes(&tolerance), &super::printable(&comparison.describe(&tolerance)));
    let text = if args.json { &super::json(&Line { ok, message, comparison: &comparison })? } else { message };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ok),
    }
}

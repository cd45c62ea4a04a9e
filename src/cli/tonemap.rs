//! The `tonemap` command.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use flamekiln::genome::Genome;
use flamekiln::histogram::{Description, Histogram, Saved};

use super::input::Input;
use super::journal::Messages;
use super::options::{Hardware, Output, Sampling};
use super::render::long;
use super::shard::Shard;
use super::studio::{Packing, Studio};

/// Missing shards are listed up to this many.
const MOST_LISTED: usize = 50;

/// Sum saved histograms and make the picture, with other tone or filters if --set says so
#[derive(clap::Args)]
#[command(mut_args = |arg| match arg.get_id().as_str() {
    "dialect" | "ignore_unknown" | "palettes" | "palette" => arg.hide(true),
    _ => arg,
})]
pub struct Args {
    /// Files from `render --histogram`
    #[arg(required = true, value_name = "HISTOGRAM")]
    files: Vec<PathBuf>,
    /// Fail if a shard is missing or unfinished, and do not just warn
    #[arg(long)]
    complete: bool,
    /// Save the sum too, as one histogram that `render --resume` can carry on
    #[arg(long, value_name = "FILE")]
    histogram: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Draw the background, though the render was transparent
    #[arg(long, conflicts_with = "transparent", help_heading = "Output")]
    opaque: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    messages: Messages,
}

/// The file whose genome the picture takes: that of the highest quality, in which alone they may differ.
fn leader(files: &[Saved]) -> Result<&Saved> {
    let leader = files.iter().max_by_key(|file| file.description().steps).context("there is no histogram")?;
    let differs = |file: &&Saved| Genome { quality: leader.genome.quality, ..file.genome.clone() } != leader.genome;
    match files.iter().find(differs) {
        Some(other) => bail!("{} and {} hold different genomes", other.path.display(), leader.path.display()),
        None => Ok(leader),
    }
}

/// What the sum lacks of the whole render, if anything.
fn shortfall(sum: &Description) -> Option<String> {
    let (count, gaps) = (sum.shards, sum.gaps(0..sum.steps));
    let lacking = gaps.iter().map(|gap| gap.end - gap.start).reduce(|a, b| a + b)?;
    let share = format!("{:.1}% of the samples are there", 100.0 * (1.0 - lacking as f64 / sum.steps as f64));
    if count == 1 {
        return Some(format!("the render is unfinished: {share}"));
    }
    let shards = (1..=count).map(|number| Shard { number, count });
    let mut short = shards.filter(|shard| !sum.gaps(shard.range(sum.steps)).is_empty()).map(|shard| shard.to_string());
    let listed = short.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    Some(format!("missing or unfinished shards: {listed}{}; {share}", short.next().map_or("", |_| " and more")))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (started, (target, format)) = (Instant::now(), args.output.target(&args.messages)?);
    let files = args.files.iter().map(|path| Saved::open(path)).collect::<Result<Vec<_>, _>>()?;
    let leader = leader(&files)?;
    let genome = leader.description().read_genome(&args.input.options()?)?;
    ensure!(genome.quality == leader.genome.quality, "another quality needs other samples: use `render --resume`");

    // The render's transparency and depth hold where the format has them.
    let saved = leader.description().settings();
    let mut settings = args.output.settings(Sampling { seed: saved.seed, precision: saved.precision }, format)?;
    settings.transparent |= saved.transparent && format.holds_alpha() && !args.opaque;
    if args.output.depth.is_none() && format.depths().contains(&saved.depth) {
        settings.depth = saved.depth;
    }
    format.check(settings.layout(genome.size))?;

    let (renderer, read) = (args.hardware.start()?, started.elapsed());
    let mut names = args.input.names(target, format, &args.files);
    args.histogram.as_ref().map(|path| long::claim(path, &mut names)).transpose()?;
    let destination = names.still(0, &args.files[0], None)?;
    let journal = args.messages.open(renderer, 1, &mut names)?;
    let mut histogram = Histogram::new(renderer, genome, &settings, files, None)?;
    if let Some(shortfall) = shortfall(histogram.description()) {
        ensure!(!args.complete, "{shortfall}");
        journal.warn(format_args!("warning: {shortfall}"));
    }
    if let Some(path) = &args.histogram {
        histogram.save(path)?;
    }
    histogram.settle();
    let (studio, genome) =
        (Studio { renderer, settings, packing: Packing::Saved(format), journal, read }, histogram.genome().clone());
    let packed = studio.encode_still(&genome, destination, started + read, |sink| histogram.stream(sink))?;
    studio.journal.written(&packed.written)?;
    studio.journal.close()
}

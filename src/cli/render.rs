//! The `render` command.

pub mod long;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use flamekiln::genome::{Document, Genome};
use flamekiln::output::{Destination, Names};

use self::long::Long;
use super::input::{self, Input, Selection};
use super::journal::Messages;
use super::options::{Hardware, Look, Output, Sampling};
use super::pipeline;
use super::studio::{Packed, Packing, Sink, Studio, stream_of};

/// Draw every flame of each file
#[derive(clap::Args)]
pub struct Args {
    /// Flame files, PNG files with an embedded genome, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    long: Long,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    messages: Messages,
}

/// A flame that has been read and has somewhere to go.
struct Job {
    /// How messages refer to it.
    label: String,
    genome: Genome,
    to: Destination,
    /// The time that parsing it took.
    parsed: Duration,
}

impl Job {
    fn new(path: &Path, document: &Document, index: usize, number: u64, look: &Look, names: &mut Names) -> Result<Job> {
        let (started, flame) = (Instant::now(), document.flame(index));
        let label = input::describe(path, format_args!("line {}: flame {index} \"{}\"", flame.line, flame.name));
        let to = names.still(number, path, (document.count() > 1).then_some((index, &flame.name)))?;
        Ok(Job { label, genome: look.resolve().apply(input::accept(path, flame)?), to, parsed: started.elapsed() })
    }

    fn run(self, studio: &Studio, args: &Args) -> Result<Packed> {
        let Job { label, genome, to, parsed } = self;
        let drawn = studio.check(genome.size).and_then(|()| match args.long.is_used() {
            true => draw_long(studio, genome, to, args),
            false => draw(studio, genome, to),
        });
        let mut packed = drawn.context(label)?;
        packed.written.read += parsed;
        packed.written.total += parsed;
        Ok(packed)
    }
}

fn draw(studio: &Studio, genome: Genome, to: Destination) -> Result<Packed> {
    let (started, frame) = (Instant::now(), genome.into());
    let easel = studio.renderer.easel(&frame, &studio.settings)?;
    studio.note_tiles(easel.tiles());
    studio.encode_still(&frame.genome, to, started, |sink| easel.stream(&|share| studio.journal.advance(share), sink))
}

/// Draws a picture by way of a [`Histogram`](flamekiln::histogram::Histogram).
fn draw_long(studio: &Studio, genome: Genome, to: Destination, args: &Args) -> Result<Packed> {
    let (started, long) = (Instant::now(), &args.long);
    let only_histogram = long.histogram.as_ref().filter(|_| long.shard.is_some() && args.output.output.is_none());
    // A folder that cannot be written is better found before the work.
    if only_histogram.is_none() && matches!(&to, Destination::File(path) if !path.exists()) {
        to.open().map_err(|error| to.error(error))?;
    }
    let histogram = long.draw(genome, args.look.quality.is_some(), studio)?;
    let genome = histogram.genome().clone();
    match only_histogram.cloned().map(Destination::File) {
        Some(to) => {
            Ok(Packed { written: studio.written(to, genome.size, histogram.stats(), started), bytes: Vec::new() })
        }
        None => studio.encode_still(&genome, to, started, |sink| histogram.stream(sink)),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (target, format) = args.output.target(&args.messages)?;
    let (settings, options) = (args.output.settings(args.sampling, format)?, args.input.options()?);
    let (renderer, started) = (args.hardware.start()?, Instant::now());
    let open = |path| args.selection.open(path, &options).with_context(|| input::file_name(path));
    let sources: Vec<_> = args.files.iter().map(|path| open(path).map(|source| (path, source))).collect();
    let count = sources.iter().flatten().map(|(_, (_, picked))| picked.len()).sum();
    let read = started.elapsed().div_f64(usize::max(count, 1) as f64);
    target.check_count(count)?;
    let stream = stream_of(&target).filter(|_| count > 1);
    let (packing, mut sink) = (Packing::of(format, stream.as_ref()), Sink::open(stream)?);
    let mut names = args.input.names(target, format, &args.files);
    args.long.check(count, &mut names)?;
    let journal = args.messages.open(renderer, count as u64, &mut names)?;
    sources.iter().filter_map(|source| source.as_ref().err()).for_each(|error| journal.fail(format_args!("{error:#}")));

    let flames = sources.iter().flatten();
    let flames = flames.flat_map(|(path, (document, picked))| picked.iter().map(move |&at| (path, document, at)));
    let jobs = (0..).zip(flames);
    let jobs = jobs.map(|(number, (path, document, at))| Job::new(path, document, at, number, &args.look, &mut names));
    let studio = Studio { renderer, settings, packing, journal, read };
    let (work, finish) = (|job: Result<Job>| job?.run(&studio, &args), |packed| sink.take(packed, &studio.journal));
    if args.long.is_used() {
        // Each has the machine to itself.
        jobs.map(work).try_for_each(finish)?;
    } else {
        pipeline::in_order(jobs, work, finish)?;
    }
    studio.journal.close()
}

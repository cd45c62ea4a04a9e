//! The `render` command.

pub mod long;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use flamekiln::genome::{Document, Genome};
use flamekiln::output::{self, Destination, Encoder, Format, Names, WholeFile};
use flamekiln::render::{self, Renderer, Settings, Sink, Stats};

use self::long::Long;
use super::input::{self, Input, Selection};
use super::journal::{Journal, Messages, Written};
use super::options::{Hardware, Look, Output, Sampling};
use super::{pipeline, studio};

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

/// A file and the positions of its chosen flames.
struct Source<'a> {
    path: &'a Path,
    document: Document,
    picked: Vec<usize>,
    read: Duration,
}

/// A flame that has been read and has somewhere to go.
pub struct Job {
    /// How messages refer to it.
    pub label: String,
    pub genome: Genome,
    pub destination: Destination,
    pub read: Duration,
}

impl Source<'_> {
    fn job(&self, index: usize, number: u64, look: &Look, names: &mut Names) -> Result<Job> {
        let (started, flame) = (Instant::now(), self.document.flame(index));
        let label = input::describe(self.path, format_args!("line {}: flame {index} \"{}\"", flame.line, flame.name));
        let among_several = (self.document.count() > 1).then_some((index, flame.name.as_str()));
        let destination = names.still(number, self.path, among_several)?;
        let mut genome = input::accept(self.path, flame)?;
        look.apply(&mut genome);
        Ok(Job { label, genome, destination, read: self.read / self.picked.len() as u32 + started.elapsed() })
    }
}

/// What the pictures of a run share.
pub struct Press<'a> {
    pub renderer: &'a Renderer,
    pub settings: Settings,
    pub format: Format,
    pub journal: &'a Journal<'a>,
}

impl Press<'_> {
    fn note_tiles(&self, tiles: usize) {
        if tiles > 1 {
            self.journal.note(format_args!("drawing in {tiles} tiles to fit in memory; each runs all the samples"));
        }
    }

    /// Encodes a picture as `stream` makes it, into `buffer` if there is one and else to its destination.
    pub fn save(
        &self,
        Job { genome, destination, read, .. }: Job,
        started: Instant,
        buffer: Option<&mut Vec<u8>>,
        stream: impl FnOnce(Sink<anyhow::Error>) -> Result<Stats>,
    ) -> Result<Written> {
        let (opened, failed) = (Instant::now(), |error| destination.error(error));
        let (size, metadata) = (genome.size, render::metadata(&genome, &self.settings));
        let mut file = None;
        let out: &mut (dyn Write + Send) = match buffer {
            Some(buffer) => buffer,
            None => file.insert(destination.open().map_err(failed)?),
        };
        let mut encoder = Encoder::new(out, self.format, self.settings.layout(size), &metadata).map_err(failed)?;
        let mut encode = opened.elapsed();
        let stats = stream(&mut |band| {
            let began = Instant::now();
            Ok(encoder.write_band(band).map(|()| encode += began.elapsed()).map_err(failed)?)
        })?;
        let streamed = Instant::now();
        encoder.finish().map(drop).and_then(|()| file.map_or(Ok(()), WholeFile::commit)).map_err(failed)?;
        let (encode, total) = (encode + streamed.elapsed(), read + started.elapsed());
        Ok(Written { destination, size, stats, read, encode, total })
    }

    /// Draws and saves a picture. If it shares a stream with others its bytes are returned, to be sent in order.
    fn draw(&self, job: Job, is_shared: bool) -> Result<(Written, Vec<u8>)> {
        let (started, label, mut bytes) = (Instant::now(), job.label.clone(), Vec::new());
        let easel = self.renderer.easel(&job.genome.clone().into(), &self.settings).context(label.clone())?;
        self.note_tiles(easel.tiles());
        let buffer = is_shared.then_some(&mut bytes);
        let stream = |sink: Sink<_>| easel.stream(&|share| self.journal.advance(share), sink).context(label);
        Ok((self.save(job, started, buffer, stream)?, bytes))
    }

    /// Draws a picture by way of a [`Histogram`](flamekiln::histogram::Histogram).
    fn draw_long(&self, job: Job, args: &Args) -> Result<(Written, Vec<u8>)> {
        let (started, long) = (Instant::now(), &args.long);
        let only_histogram = long.histogram.as_ref().filter(|_| long.shard.is_some() && args.output.output.is_none());
        // A folder that cannot be written is better found before the work.
        if only_histogram.is_none() && matches!(&job.destination, Destination::File(path) if !path.exists()) {
            job.destination.open().map_err(|error| job.destination.error(error))?;
        }
        let histogram = long.draw(job.genome, args.look.quality.is_some(), self).context(job.label.clone())?;
        let job = Job { genome: histogram.genome().clone(), ..job };
        let written = match only_histogram {
            Some(path) => Written {
                destination: Destination::File(path.clone()),
                size: job.genome.size,
                stats: histogram.stats(),
                read: job.read,
                encode: Duration::ZERO,
                total: job.read + started.elapsed(),
            },
            None => self.save(job, started, None, |sink| histogram.stream(sink))?,
        };
        Ok((written, Vec::new()))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (target, format) = args.output.target()?;
    let (settings, options) = (args.output.settings(args.sampling, format)?, args.input.options()?);
    let renderer = args.hardware.start()?;
    let open = |path| {
        let started = Instant::now();
        let document = input::open(path, &options)?;
        anyhow::Ok(Source { path, picked: args.selection.pick(&document)?, document, read: started.elapsed() })
    };
    let sources: Vec<_> = args.files.iter().map(|path| open(path).with_context(|| input::file_name(path))).collect();
    let count = sources.iter().flatten().map(|source| source.picked.len()).sum();
    target.check_count(count)?;
    let stream = studio::stream_of(&target).filter(|_| count > 1);
    let (is_shared, mut shared) = (stream.is_some(), studio::Sink::open(stream)?);
    let mut names = Names::new(target, format, &args.files);
    args.long.check(count, &mut names)?;
    let journal = args.messages.open(renderer, count as u64, &mut names)?;
    sources.iter().filter_map(|source| source.as_ref().err()).for_each(|error| journal.fail(format_args!("{error:#}")));

    let flames = sources.iter().flatten().flat_map(|source| source.picked.iter().map(move |&index| (source, index)));
    let jobs = (0..).zip(flames).map(|(number, (source, index))| source.job(index, number, &args.look, &mut names));
    let jobs = jobs.map(|job| {
        let job = job?;
        format.check(settings.layout(job.genome.size)).context(job.label.clone()).map(|()| job)
    });
    let finish = |outcome: Result<(Written, Vec<u8>)>| match outcome {
        Ok((written, bytes)) => {
            shared.send(bytes)?;
            journal.written(&written)
        }
        Err(error)
            if matches!(error.downcast_ref(), Some(output::Error::Write { destination: Destination::Stdout, .. })) =>
        {
            Err(error)
        }
        Err(error) => {
            journal.fail(format_args!("{error:#}"));
            Ok(())
        }
    };
    let press = Press { renderer, settings, format, journal: &journal };
    if args.long.is_used() {
        // Each has the machine to itself.
        jobs.map(|job| press.draw_long(job?, &args)).try_for_each(finish)?;
    } else {
        pipeline::in_order(jobs, |job| press.draw(job?, is_shared), finish)?;
    }
    journal.close()
}

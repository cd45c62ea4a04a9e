//! The `render` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use flamekiln::genome::{Document, Genome};
use flamekiln::output::{Destination, Format, Names};
use flamekiln::render::{self, Renderer, Settings};

use super::input::{self, Input, Selection};
use super::journal::{Journal, Messages, Written};
use super::options::{Hardware, Look, Output, Sampling};
use super::pipeline;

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
struct Job {
    /// How messages refer to it.
    label: String,
    genome: Genome,
    destination: Destination,
    read: Duration,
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

impl Job {
    /// Draws and saves the picture. What is bound for stdout is returned, to be written in order.
    fn run(
        self,
        renderer: &Renderer,
        settings: &Settings,
        format: Format,
        journal: &Journal,
    ) -> Result<(Written, Vec<u8>)> {
        let (Job { label, genome, destination, read }, started) = (self, Instant::now());
        let (size, frame) = (genome.size, genome.into());
        format.check(settings.layout(size)).context(label.clone())?;
        let picture =
            renderer.render_with_progress(&frame, settings, &|share| journal.advance(share)).context(label)?;
        let (drawn, metadata) = (Instant::now(), render::metadata(&frame.genome, settings));
        let bytes = match destination {
            Destination::Stdout => picture.image.encode(format, &metadata)?,
            _ => picture.image.save(&destination, format, &metadata).map(|()| Vec::new())?,
        };
        let (encode, total) = (drawn.elapsed(), read + started.elapsed());
        Ok((Written { destination, size, stats: picture.stats, read, encode, total }, bytes))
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
    let mut names = Names::new(target, format, &args.files);
    let journal = args.messages.open(renderer, count as u64, &mut names)?;
    sources.iter().filter_map(|source| source.as_ref().err()).for_each(|error| journal.fail(format_args!("{error:#}")));

    let flames = sources.iter().flatten().flat_map(|source| source.picked.iter().map(move |&index| (source, index)));
    let jobs = (0..).zip(flames).map(|(number, (source, index))| source.job(index, number, &args.look, &mut names));
    let finish = |outcome: Result<(Written, Vec<u8>)>| match outcome {
        Ok((written, bytes)) => {
            std::io::Write::write_all(&mut std::io::stdout(), &bytes)?;
            journal.written(&written)
        }
        Err(error) => {
            journal.fail(format_args!("{error:#}"));
            Ok(())
        }
    };
    pipeline::in_order(jobs, |job| job?.run(renderer, &settings, format, &journal), finish)?;
    journal.close()
}

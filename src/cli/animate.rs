//! The `animate` command.

mod outlet;
mod resume;
pub mod script;

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use flamekiln::animation::Timeline;
use flamekiln::genome::Genome;
use flamekiln::output::Destination;
use flamekiln::render;

use super::input::{Input, Selection};
use super::journal::Messages;
use super::options::{Hardware, Look, Output, Sampling};
use super::studio::{Packed, Studio};
use super::{pipeline, say};
use outlet::Outlet;
use script::Script;

/// Draw the frames between keyframes, or loop and blend flames, to pictures or a video
#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.help(OUTPUT_HELP)))]
pub struct Args {
    /// A flame file, a PNG file with an embedded genome, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    script: Script,
    /// Write each frame's flame as XML on stdout, and draw nothing
    #[arg(long, conflicts_with_all = ["output", "resume", "report"])]
    print_genomes: bool,
    #[command(flatten)]
    output: Output,
    /// The frames a second of a video [default: 30]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,
    /// Keep the frames that are already there, if they were drawn from the same flames and options
    #[arg(long)]
    resume: bool,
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

const OUTPUT_HELP: &str = "A folder, a pattern such as out/%05d.png, a .mp4, .webm, .mov or .gif video, or - for raw \
                           frames on stdout [default: the current folder]";

pub fn run(args: Args) -> Result<ExitCode> {
    let outlet = Outlet::choose(&args)?;
    let (renderer, started) = (args.hardware.start()?, Instant::now());
    let keys = script::read_keys(&args.file, &args.input, &args.selection)?;
    let timeline = args.script.timeline(keys, args.look.resolve())?;
    let frames = args.script.frames(&timeline)?;
    if args.print_genomes {
        return print_genomes(&timeline, frames).map(|()| ExitCode::SUCCESS);
    } else if frames.is_empty() {
        say("this shard has no frame: there are more shards than frames");
        return Ok(ExitCode::SUCCESS);
    }

    let count = frames.start.abs_diff(frames.end);
    let read = started.elapsed().div_f64(count as f64);
    let settings = outlet.settings.for_animation(timeline.keys());
    let journal = args.messages.open(renderer, count, &mut outlet.names())?;
    let mut sink = outlet.open(&frames, settings.layout(timeline.keys()[0].size), &journal)?;
    let studio = Studio { renderer, settings, packing: outlet.packing, journal, read };
    let work = |number| {
        let packed = outlet.destination(number).and_then(|to| draw(&studio, &timeline, number, to, args.resume));
        (number, packed)
    };
    let mut kept = 0;
    pipeline::in_order(frames, work, |(number, packed)| {
        let Some(Packed { written, bytes }) = packed.with_context(|| format!("frame {number}"))? else {
            kept += 1;
            return Ok(());
        };
        sink.send(bytes)?;
        studio.journal.frame_written(number, &written)
    })?;
    sink.finish()?;
    if args.resume {
        studio.journal.note(format_args!("kept {kept} of {count} frames"));
    }
    studio.journal.close()
}

/// All the work on one frame. It gives nothing for a frame that is kept from an earlier run.
fn draw(studio: &Studio, timeline: &Timeline, number: i64, to: Destination, resume: bool) -> Result<Option<Packed>> {
    let started = Instant::now();
    let (frame, mut metadata) = (timeline.frame(number), Vec::new());
    if let Some(format) = studio.packing.format() {
        metadata = render::metadata(&frame.genome, &studio.settings);
        let fingerprint = resume::fingerprint(&frame, &metadata, &studio.settings, format);
        if resume && resume::is_finished(&to, format, &fingerprint) {
            studio.journal.skip();
            return Ok(None);
        }
        metadata.push((resume::KEY.into(), fingerprint));
    }
    studio.pack(studio.draw(&frame, 1.0)?, to, &metadata, started).map(Some)
}

fn print_genomes(timeline: &Timeline, frames: Range<i64>) -> Result<()> {
    let xml = |number| {
        let genome = Genome { size: timeline.keys()[0].size, ..timeline.genome_at(number as f64) };
        genome.validate().map(|()| genome.to_xml()).with_context(|| format!("frame {number}"))
    };
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    writeln!(out, "<flames>")?;
    pipeline::in_order(frames, xml, |xml| Ok(out.write_all(xml?.as_bytes())?))?;
    writeln!(out, "</flames>")?;
    Ok(out.flush()?)
}

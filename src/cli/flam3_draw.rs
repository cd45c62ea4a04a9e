//! The `flam3-render` and `flam3-animate` commands.

mod fields;
mod naming;
mod touches;
mod variables;

use std::ops::Range;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use flamekiln::animation::Timeline;
use flamekiln::genome::Genome;
use flamekiln::output::{Destination, write_whole};
use flamekiln::render::{Backend, Picture};

use super::animate::script;
use super::flam3_genome::environment;
use super::input::{self, Selection};
use super::pipeline;
use super::studio::{Packed, Sink, Studio};
use variables::Variables;

#[derive(clap::Args)]
#[command(after_help = variables::HELP)]
pub struct Args {
    /// Where to draw
    #[arg(long, value_enum, default_value_t, env = "FLAMEKILN_BACKEND")]
    backend: Backend,
}

pub fn render(args: Args) -> Result<ExitCode> {
    let variables = Variables::read()?;
    let (renderer, started, path) = (variables.hardware(args.backend).start()?, Instant::now(), &variables.path);
    let (document, _) = variables.input.read(path, &Selection::default())?;
    let count = document.count();
    let studio = variables.studio(renderer, count as u64, started)?;
    let (by_name, mut names) = (environment::switch("name_enable") == Some(true), variables.naming.names());
    let mut sink = Sink::open(variables.naming.stream())?;

    let jobs = document.flames().enumerate().map(|(index, flame)| {
        let name = if by_name { flame.name.as_str() } else { "" };
        let to = variables.naming.destination(index as i64, name, index + 1 == count, &mut names)?;
        let label = input::describe(path, format_args!("flame {index}"));
        let genome = variables.adjusted(input::accept(path, flame)?).context(label.clone())?;
        anyhow::Ok((label, genome, to))
    });
    let work = |job: Result<(String, Genome, Destination)>| {
        let ((label, genome, to), started) = (job?, Instant::now());
        let frame = genome.into();
        let picture = studio.draw(&frame, 1.0).context(label)?;
        pack(&studio, &variables, picture, &frame.genome, to, started)
    };
    pipeline::in_order(jobs, work, |packed| sink.take(packed, &studio.journal))?;
    studio.journal.close()
}

pub fn animate(args: Args) -> Result<ExitCode> {
    let variables = Variables::read()?;
    let (renderer, started) = (variables.hardware(args.backend).start()?, Instant::now());
    let keys = script::read_keys(&variables.path, &variables.input, &Selection::default())?;
    let timeline = script::keyframes(keys.into_iter().map(|key| variables.adjusted(key)).collect::<Result<_>>()?)?;
    let odd_fields =
        environment::switch("fields").unwrap_or(false).then(|| fields::half_a_frame_on(&timeline)).transpose()?;
    let writes_genomes = environment::switch("write_genome").unwrap_or(false);
    let (frames, step) = frames(&timeline)?;
    let count = (frames.end - frames.start).max(0).unsigned_abs().div_ceil(step.into());
    let mut studio = variables.studio(renderer, count, started)?;
    studio.settings = studio.settings.for_animation(timeline.keys());
    let mut sink = Sink::open(variables.naming.stream())?;

    let work = |number: i64| {
        let (started, is_last) = (Instant::now(), number + i64::from(step) >= frames.end);
        let to = variables.naming.destination(number, "", is_last, &mut variables.naming.names())?;
        let frame = timeline.frame(number);
        let picture = match &odd_fields {
            Some(later) => fields::draw(&studio, frame.clone(), later.frame(number))?,
            None => studio.draw(&frame, 1.0)?,
        };
        if writes_genomes && let Destination::File(path) = &to {
            let path = path.with_added_extension("flam3");
            variables.naming.names().claim(&path)?;
            write_whole(&path, frame.genome.to_xml().as_bytes())?;
        }
        pack(&studio, &variables, picture, &frame.genome, to, started)
    };
    pipeline::in_order(
        frames.clone().step_by(step as usize),
        |number| (number, work(number)),
        |(number, packed)| {
            // As text, because flam3 exits with 1 even for wrong usage.
            let Packed { written, bytes } = packed.or_else(|error| bail!("frame {number}: {error:#}"))?;
            sink.send(bytes)?;
            studio.journal.frame_written(number, &written)
        },
    )?;
    studio.journal.close()
}

fn pack(
    studio: &Studio,
    variables: &Variables,
    mut picture: Picture,
    genome: &Genome,
    to: Destination,
    started: Instant,
) -> Result<Packed> {
    let metadata = variables.touches.apply(&mut picture, genome, &studio.settings);
    studio.pack(picture, to, &metadata, started)
}

/// The frames that were asked for, and the step between those that are drawn.
fn frames(timeline: &Timeline) -> Result<(Range<i64>, u32)> {
    let [time, frame, begin, end, step] = ["time", "frame", "begin", "end", "dtime"].map(environment::integer);
    ensure!(time.and(frame).is_none(), "set only one of time and frame");
    let only = time.or(frame);
    ensure!(only.and(begin.or(end)).is_none(), "time and frame cannot be set with begin or end");
    let step = step.unwrap_or(1);
    ensure!(step >= 1, "dtime must be positive, not {step}");
    let (first, last) = timeline.frames(only.or(begin), None).into_inner();
    Ok((script::bounded(first..=only.or(end).unwrap_or(last))?, step.try_into().unwrap_or(u32::MAX)))
}

//! The `flam3-genome` command: flam3's ways of making the frames of an animation.

pub mod environment;
mod printer;
mod template;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use flamekiln::animation::{Sequence, Timeline};
use flamekiln::genome::{AffineBlend, Genome, PaletteBlend};

use super::animate::script::read_keys;
use super::input::Selection;
use printer::Printer;

/// Stand in for flam3-genome: print the frames of loops, blends and keyframes as XML
#[derive(clap::Args)]
#[command(after_help = VARIABLES)]
pub struct Args {}

const VARIABLES: &str = "\
Options are environment variables. One of these names the file to read:
  sequence   A loop of each flame, then a blend to the next
  rotate     Three frames of one flame's loop, around `frame`
  inter      Three frames of the blend of two flames, around `frame`
  animate    Every frame from `begin` to `end` between keyframes
  clone_all  Every flame as it is

These adjust it:
  nframes         Frames in a loop or blend [default: 100]
  frame           The middle frame of `rotate` and `inter` [default: 0]
  begin, end      The range of `animate` [default: the first and last keyframe]
  loops           0 leaves the loops out of `sequence`
  stagger         From 0 to 1: how strictly xforms change one after another
  unsmoother      1 blends at an even speed
  template        A file whose first flame supplies size, quality and filters
  offset          X:Y moves the view by so many bins
  enclosed        0 leaves out the root element of `sequence`, `rotate` and `inter`
  extras          Attributes to add to every flame
  intpalette, hexpalette
                  Round colours to whole levels
  flam3_palettes  flam3's file of numbered palettes";

type Mode = fn(Vec<Genome>, Printer) -> Result<()>;

/// In flam3's order of precedence.
const MODES: [(&str, Mode); 5] =
    [("clone_all", clone_all), ("animate", animate), ("sequence", sequence), ("inter", inter), ("rotate", rotate)];
const OTHER_MODES: [&str; 6] = ["mutate", "cross0", "cross1", "clone", "strip", "find_parents"];
const HISTORY: [&str; 8] = ["nick", "url", "id", "gen", "comment", "sheep_gen", "sheep_id", "print_edit_depth"];

pub fn run(_: Args) -> Result<ExitCode> {
    let names = MODES.map(|mode| mode.0);
    let Some((at, path)) = names.iter().enumerate().find_map(|(at, name)| Some((at, environment::path(name)?))) else {
        let asked = OTHER_MODES.into_iter().find(|name| environment::is_set(name)).unwrap_or("making random flames");
        bail!("{asked} is not supported: set one of the variables {} to a file", names.join(", "));
    };
    ensure!(!(environment::is_set("inter") && environment::is_set("rotate")), "set only one of inter and rotate");
    environment::report_ignored(&[&names[at + 1..], &OTHER_MODES].concat(), &format!("{} is set", names[at]));
    environment::report_ignored(&["flam27"], "flam3 2.7's format is not written");
    environment::report_ignored(&["seed"], "the output depends only on the input");
    if !environment::is_set("noedits") {
        environment::report_ignored(&HISTORY, "no <edit> history is written");
    }

    let printer = Printer::from_environment()?;
    MODES[at].1(read_keys(&path, &environment::input(), &Selection::default())?, printer)?;
    Ok(ExitCode::SUCCESS)
}

fn clone_all(genomes: Vec<Genome>, printer: Printer) -> Result<()> {
    printer.print(Some("clone_all"), genomes.into_iter().map(|genome| printer.framed(genome)))
}

fn animate(mut keys: Vec<Genome>, printer: Printer) -> Result<()> {
    let layers = keys.iter_mut().flat_map(|key| &mut key.layers);
    layers.flat_map(|layer| layer.xforms.iter_mut().chain(&mut layer.finals)).for_each(|xform| xform.motions.clear());
    let timeline = staggered(Timeline::keyframes(keys)?)?;
    let keys = timeline.keys();
    let key_at = |time: f64| keys.get(keys.partition_point(|key| key.time < time)).filter(|key| key.time == time);
    let frame = |number: i64| {
        let time = number as f64;
        let mut genome = key_at(time).cloned().unwrap_or_else(|| timeline.genome_at(time));
        if key_at(time).or(key_at(time + 1.0)).is_none() {
            genome.timing.affine_blend = AffineBlend::Linear;
        }
        printer.templated(genome)
    };
    let end = environment::integer("end").unwrap_or(*timeline.times().end() as i64);
    printer.print(Some("animate"), timeline.frames(environment::integer("begin"), Some(end)).map(frame))
}

fn sequence(keys: Vec<Genome>, printer: Printer) -> Result<()> {
    let length = nframes()?;
    let looping = if environment::switch("loops").unwrap_or(true) { length } else { 0 };
    let timeline = sheep(keys, looping, length)?;
    let last = *timeline.times().end() as i64;
    let frames = (0..=last).map(|number| {
        let genome = printer.framed(numbered(timeline.genome_at(number as f64), number))?;
        let is_loop = number == last || number % (i64::from(looping) + i64::from(length)) < looping.into();
        Ok(if is_loop { as_loop_frame(genome) } else { genome })
    });
    printer.print(root("sequence"), frames)
}

fn rotate(keys: Vec<Genome>, printer: Printer) -> Result<()> {
    ensure!(keys.len() == 1, "rotate needs a file of one flame, not {}", keys.len());
    let timeline = sheep(keys, nframes()?, 0)?;
    let frame = |number| printer.framed(numbered(timeline.genome_at(number as f64), number)).map(as_loop_frame);
    printer.print(root("pick"), around_frame().map(frame))
}

fn inter(keys: Vec<Genome>, printer: Printer) -> Result<()> {
    ensure!(keys.len() == 2, "inter needs a file of two flames, not {}", keys.len());
    let length = nframes()?;
    let timeline = sheep(keys, 0, length)?;
    let frame = |number| {
        let genome = timeline.blend_at(0, number as f64 / f64::from(length)).expect("two keys have a blend");
        printer.framed(numbered(genome, number))
    };
    printer.print(root("pick"), around_frame().map(frame))
}

fn sheep(keys: Vec<Genome>, loop_frames: u32, blend_frames: u32) -> Result<Timeline> {
    let eased = !environment::switch("unsmoother").unwrap_or(false);
    staggered(Timeline::sequence(keys, Sequence { loop_frames, blend_frames, eased })?)
}

fn staggered(timeline: Timeline) -> Result<Timeline> {
    Ok(timeline.staggered(environment::real("stagger").unwrap_or(0.0).max(0.0))?)
}

fn nframes() -> Result<u32> {
    let count = environment::integer("nframes").unwrap_or(100);
    let usable = u32::try_from(count).ok().filter(|&count| count > 0);
    usable.with_context(|| format!("nframes must be from 1 to {}, not {count}", u32::MAX))
}

/// The frame that was asked for, and the two that its motion blur needs.
fn around_frame() -> impl Iterator<Item = i64> {
    let frame = environment::integer("frame").unwrap_or(0);
    frame.saturating_sub(1)..=frame.saturating_add(1)
}

fn root(name: &str) -> Option<&str> {
    environment::switch("enclosed").unwrap_or(true).then_some(name)
}

fn numbered(genome: Genome, number: i64) -> Genome {
    Genome { time: number as f64, name: format!("{number}.000000"), ..genome }
}

fn as_loop_frame(mut genome: Genome) -> Genome {
    let timing = &mut genome.timing;
    (timing.smooth, timing.palette_blend, timing.rgb_share) = (false, PaletteBlend::HsvCircular, 0.0);
    genome
}

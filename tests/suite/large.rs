//! Tiles, shards, checkpoints and time budgets, through the binary: each gives the file of one plain run.

mod farm;
mod files;
#[cfg(unix)]
mod stops;

use std::fs;
use std::process::Command;

use flamekiln::output::Image;
use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::support::{Need, binary, flame, trial};

const XFORMS: &str = r#"
    <xform weight="1" color="0" julian="0.8" julian_power="3" coefs="0.8 0.3 -0.3 0.8 0.2 0"/>
    <xform weight="2" color="1" swirl="0.5" linear="0.4" coefs="0.7 0 0 0.7 -0.4 0.3"/>
    <xform weight="0.5" color="0.4" spherical="0.6" linear="0.3"/>"#;

/// With rotation and density estimation, and past the picture's edges.
const SMALL: &str = r#"size="83 61" scale="45" rotate="31" supersample="2" quality="40" estimator_radius="3""#;
/// About 2.4 million bins, which is more than [`Place::cramped`] has room for.
const LARGE: &str = r#"size="401 661" scale="330" rotate="31" supersample="3" quality="2" estimator_radius="1""#;

/// Where to draw.
#[derive(Clone, Copy)]
struct Place {
    roomy: &'static str,
    cramped: &'static str,
}

const CPU: Place = Place { roomy: "--backend cpu --threads 2", cramped: "--backend cpu --threads 2 --memory 48M" };
const GPU: Place = Place { roomy: "--backend cuda", cramped: "--backend cuda --memory 665M" };

/// A folder that holds `a.flame`, and the picture of its plain render as `plain.png`.
struct Desk(TempDir);

impl Desk {
    fn empty() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    fn new(attributes: &str) -> Desk {
        let desk = Desk::empty();
        desk.write("a.flame", flame(attributes, XFORMS));
        desk.render(&format!("-o plain.png {}", CPU.roomy));
        desk
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("FLAMEKILN_BACKEND", "cpu").env("FLAMEKILN", binary());
        command
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(binary());
        command.args(arguments.split_whitespace());
        command
    }

    /// What a run that succeeds says.
    fn run(&self, arguments: &str) -> String {
        ends(&mut self.command(arguments), 0, "")
    }

    fn render(&self, options: &str) -> String {
        self.run(&format!("render a.flame --transparent {options}"))
    }

    fn refuses(&self, arguments: &str, why: &str) {
        ends(self.command(arguments).args(["-o", "refused.png"]), 1, why);
        assert!(!self.has("refused.png"));
    }

    #[track_caller]
    fn assert_same(&self, name: &str, other: &str) {
        assert!(self.read(name) == self.read(other), "{name} differs from {other}");
    }
}

/// Runs a command that ends with this status and says these words, and gives all that it says.
#[track_caller]
fn ends(command: &mut Command, status: i32, words: &str) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.code() == Some(status) && said.contains(words), "{command:?}: {}: {said}", output.status);
    said
}

/// The word that follows these.
fn word_after<'a>(text: &'a str, words: &str) -> &'a str {
    text.split_once(words).and_then(|(_, rest)| rest.split_whitespace().next()).expect(text)
}

fn assert_tiled(said: &str) {
    assert!(word_after(said, "drawing in").parse::<u32>().unwrap() > 1);
}

fn tiled(place: Place) {
    let desk = Desk::new(LARGE);
    assert_tiled(&desk.render(&format!("-o tiled.png --report tiled.json {}", place.cramped)));
    desk.assert_same("tiled.png", "plain.png");
    assert!(!desk.render(&format!("-o whole.png --report whole.json {}", place.roomy)).contains("tiles"));
    let [tiled, whole] = ["tiled.json", "whole.json"].map(|name| {
        let report: serde_json::Value = serde_json::from_slice(&desk.read(name)).unwrap();
        ["iterations", "in_frame"].map(|key| report[key].as_u64().unwrap())
    });
    assert_eq!(tiled, whole);
}

fn spilled(place: Place) {
    let desk = Desk::new(&format!(r#"{LARGE} passes="2""#));
    desk.render(&format!("-o whole.png --histogram whole.hist {}", CPU.roomy));
    let options = format!("-o spilled.png --histogram spilled.hist --resume {}", place.cramped);
    assert_tiled(&desk.render(&format!("--quality 0.7 {options}")));
    desk.render(&options);
    desk.run(&format!("tonemap spilled.hist -o mapped.png {}", place.cramped));
    ["whole.png", "spilled.png", "mapped.png"].iter().for_each(|name| desk.assert_same(name, "plain.png"));
    desk.assert_same("spilled.hist", "whole.hist");
}

/// The second shard is drawn at this place, and the others on the CPU.
fn sharded(place: Place) {
    let desk = Desk::new(SMALL);
    for (shard, place) in [(1, CPU), (2, place), (3, CPU)] {
        desk.render(&format!("--shard {shard}/3 --histogram {shard}.hist {}", place.roomy));
    }
    assert!(!desk.has("a.png"));
    desk.run("tonemap 3.hist 1.hist 2.hist --complete -o merged.png");
    desk.assert_same("merged.png", "plain.png");

    desk.refuses("tonemap 1.hist 3.hist --complete", "shards: 2/3;");
    assert!(desk.run("tonemap 1.hist 3.hist --histogram sum.hist -o part.png").contains("shards: 2/3; 66.7%"));
    desk.render(&format!("--histogram sum.hist --resume -o filled.png {}", place.roomy));
    desk.assert_same("filled.png", "plain.png");
}

fn timed(place: Place) {
    let desk = Desk::new(SMALL);
    let said = desk.render(&format!("--time 100ms --histogram a.hist -o timed.png {}", place.roomy));
    desk.render(&format!("--quality {} -o again.png {}", word_after(&said, "--quality"), place.roomy));
    desk.run("tonemap a.hist --complete -o mapped.png");
    ["again.png", "mapped.png"].iter().for_each(|name| desk.assert_same(name, "timed.png"));
    desk.render(&format!("--time 1h --quality 40 -o capped.png {}", place.roomy));
    desk.assert_same("capped.png", "plain.png");
    desk.refuses(&format!("render a.flame --time 1s --width 2000 {}", place.cramped), "in one tile");
}

/// A Sierpinski triangle 10^-9 wide at (100, -70) looks like a well warmed-up one of width 1 at the origin.
fn deep_zoom(place: Place) {
    let desk = Desk::empty();
    let draw = |[x, y]: [f64; 2], width: f64, options: &str| {
        let corner = |[u, v]: [f64; 2]| {
            let [e, f] = [(x + u * width) / 2.0, (y + v * width) / 2.0];
            format!(r#"<xform weight="1" color="0" linear="1" coefs="0.5 0 0 0.5 {e} {f}"/>"#)
        };
        // Exposure would otherwise grow with the zoom.
        let exposure = r#"quality="200" logscale_k2="0.1""#;
        let view = format!(r#"size="64 64" rotate="31" {exposure} center="{x} {y}" scale="{}""#, 64.0 / width);
        desk.write("a.flame", flame(&view, &[[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5]].map(corner).concat()));
        desk.run(&format!("render a.flame -o a.png {} {options}", place.roomy));
        Image::open(desk.0.path().join("a.png")).unwrap().data
    };
    let shallow = draw([0.0; 2], 1.0, "--set fuse=1000");
    let error = |deep: Vec<u8>| {
        let differences = deep.iter().zip(&shallow).map(|(a, b)| f64::from(a.abs_diff(*b)));
        differences.sum::<f64>() / shallow.iter().map(|&level| f64::from(level)).sum::<f64>()
    };
    let [auto, single] = ["", "--precision single"].map(|options| error(draw([100.0, -70.0], 1e-9, options)));
    assert!(auto < 0.001 && single > 0.9, "{auto} and {single}");
}

fn refusal_names_enough_memory() {
    let desk = Desk::new(LARGE);
    let said = ends(&mut desk.command("render a.flame --transparent --threads 2 --memory 9M"), 1, "9 MB are free");
    assert!(!desk.has("a.png"));
    assert_tiled(&desk.render(&format!("--threads 2 --quality 0.1 --memory {}M", word_after(&said, "needs"))));
}

/// Four pictures, each of which alone would fill the memory, on enough threads to have them all in flight.
#[cfg(target_os = "linux")]
fn batch_stays_within_memory() {
    let desk = Desk::empty();
    desk.write(
        "a.flame",
        flame(r#"size="2400 1500" scale="900" quality="0.02" estimator_radius="0""#, XFORMS).repeat(4),
    );
    let mut timed = desk.program("time");
    timed.args(["-f", "peak %M"]).arg(binary()).args("render a.flame --depth 16 --threads 4 --memory 70M".split(' '));
    let peak = 1024 * word_after(&ends(&mut timed, 0, "tiles"), "peak").parse::<u64>().unwrap();
    assert!(peak < 70_000_000, "{peak}");
}

fn library_tiles() {
    use flamekiln::render::{Backend, Machine, Renderer, Settings};
    let frame = crate::support::parse(&flame(LARGE, XFORMS)).into();
    let renderers =
        [None, Some(40_000_000)].map(|memory| Renderer::new(Machine { backend: Backend::Cpu, device: 0, memory }));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| {
        assert!(renderers[1].easel(&frame, &Settings::default()).unwrap().tiles() > 1);
        let [whole, tiled] = renderers.each_ref().map(|it| it.render(&frame, &Settings::default()).unwrap().image);
        assert_eq!(whole, tiled);
    });
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("large::refusal_names_enough_memory", &[], refusal_names_enough_memory),
        #[cfg(target_os = "linux")]
        trial("large::batch_stays_within_memory", &[Need::Program("time")], batch_stays_within_memory),
        trial("large::library_tiles", &[], library_tiles),
    ];
    let anywhere = [
        ("tiled", tiled as fn(Place)),
        ("spilled", spilled),
        ("sharded", sharded),
        ("timed", timed),
        ("deep_zoom", deep_zoom),
        #[cfg(unix)]
        ("killed_and_resumed", stops::killed_and_resumed),
        #[cfg(unix)]
        ("signals_save", stops::signals_save),
    ];
    for (name, test) in anywhere {
        trials.push(trial(format!("large::{name}::cpu"), &[], move || test(CPU)));
        trials.push(trial(format!("large::{name}::gpu"), &[Need::Gpu], move || test(GPU)));
    }
    trials.into_iter().chain(files::trials()).chain(farm::trials()).collect()
}

//! Compiles, disassembles and times a variant.

use std::fmt::{self, Display};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use flamekiln::backend::Executor;
use flamekiln::backend::cuda::nvrtc::Nvrtc;
use flamekiln::backend::cuda::{Cuda, Strategy};
use flamekiln::render::Tally;
use flamekiln::render::plan::Plan;

/// The product with a strategy forced, or with one module replaced.
pub struct Variant {
    pub name: String,
    pub strategy: Strategy,
    /// A module's source as the product asks for it, and what it is given.
    pub original: String,
    pub replacement: String,
    /// The source whose registers and instructions are reported.
    pub shown: String,
    /// Whether it must give the product's histogram and image.
    pub exact: bool,
    pub was_asked_for: Arc<AtomicBool>,
}

impl Variant {
    pub fn of(name: &str, original: String) -> Variant {
        let (name, replacement, shown) = (name.into(), original.clone(), original.clone());
        Variant {
            name,
            strategy: <_>::default(),
            original,
            replacement,
            shown,
            exact: true,
            was_asked_for: <_>::default(),
        }
    }

    pub fn rewritten(self, rewrite: impl FnOnce(&str) -> String) -> Variant {
        let replacement = rewrite(&self.original);
        Variant { shown: replacement.clone(), replacement, ..self }
    }

    pub fn load(&self, plan: &Plan) -> Cuda {
        let (original, replacement) = (self.original.clone(), self.replacement.clone());
        let (mut gpu, was_asked_for) = (Cuda::open(0, None).unwrap(), self.was_asked_for.clone());
        gpu.strategy = self.strategy;
        gpu.rewrite = Some(Box::new(move |source| {
            was_asked_for.fetch_or(source == original, Ordering::Relaxed);
            if source == original { replacement.clone() } else { source.into() }
        }));
        gpu.prepare(plan).unwrap();
        gpu
    }

    /// Takes the executor, so that its memory is free for the next.
    pub fn run(&self, gpu: Cuda, plan: &Plan) -> Run {
        let run = Run::of(&gpu, plan);
        assert!(self.was_asked_for.load(Ordering::Relaxed), "{}: the product never asked for this module", self.name);
        run
    }
}

/// What the compiler made of a module.
pub struct Build {
    seconds: f64,
    log: String,
    /// Empty without `nvdisasm`.
    opcodes: Vec<String>,
}

impl Build {
    pub const HEADINGS: &str = "Registers | Spilled bytes | Compile, s | Instructions | Branches | Selects";

    pub fn of(source: &str, nvrtc: &Nvrtc, arch: u32) -> Build {
        let started = Instant::now();
        let compiled = nvrtc.compile(source, arch).unwrap_or_else(|error| panic!("{error}"));
        let (seconds, file) = (started.elapsed().as_secs_f64(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, compiled.cubin).unwrap();
        let listing = Command::new("nvdisasm").arg("--print-code").arg(file.path()).output().map(|output| {
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8_lossy(&output.stdout).into_owned()
        });
        // An instruction's line is like `/*01a0*/ @!P0 FSEL.FTZ R1, R2, R3, P1 ;`.
        let opcode = |line: &str| {
            let mut words = line.trim().strip_prefix("/*")?.split_once("*/")?.1.split_whitespace();
            Some(words.find(|word| !word.starts_with('@'))?.split(['.', ';']).next()?.to_owned())
        };
        let opcodes = listing.unwrap_or_default().lines().filter_map(opcode).filter(|it| it != "NOP").collect();
        Build { seconds, log: compiled.log, opcodes }
    }

    /// The largest number that comes before these words in the assembler's report.
    fn reported(&self, words: &str) -> Option<usize> {
        self.log.lines().filter_map(|line| line.split_once(words)?.0.split_whitespace().last()?.parse().ok()).max()
    }

    fn count(&self, wanted: fn(&str) -> bool) -> Option<usize> {
        (!self.opcodes.is_empty()).then(|| self.opcodes.iter().filter(|opcode| wanted(opcode)).count())
    }
}

impl Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [registers, spills, all, branches, selects] = [
            self.reported(" registers"),
            self.reported(" bytes spill stores"),
            self.count(|_| true),
            self.count(|opcode| matches!(opcode, "BRA" | "BRX")),
            self.count(|opcode| matches!(opcode, "SEL" | "FSEL")),
        ]
        .map(|number| number.map_or("unknown".into(), |number| number.to_string()));
        write!(formatter, "{registers} | {spills} | {:.2} | {all} | {branches} | {selects}", self.seconds)
    }
}

/// One picture, drawn and timed.
pub struct Run {
    /// Steps a second.
    pub rate: f64,
    develop_seconds: f64,
    /// The tally, and the hashes of the histogram and the image.
    pub result: (Tally, [blake3::Hash; 2]),
}

/// The seconds of the quickest of as many runs as start within the time, which is at least one.
fn quickest(time: Duration, mut run: impl FnMut()) -> f64 {
    let (first, mut best) = (Instant::now(), Duration::MAX);
    while best == Duration::MAX || first.elapsed() < time {
        let started = Instant::now();
        run();
        best = best.min(started.elapsed());
    }
    best.as_secs_f64()
}

impl Run {
    pub const HEADINGS: &str = "Iterate, G/s | Relative | Plotted | Develop, ms | Same bytes";

    pub fn of(gpu: &dyn Executor, plan: &Plan) -> Run {
        gpu.prepare(plan).unwrap();
        let mut canvas = gpu.canvas(plan, plan.grid.whole()).unwrap();
        let tally = canvas.draw(plan, 0..plan.steps, &|_| {}).unwrap();
        let darkroom = plan.darkroom(&tally).unwrap();
        let (mut sums, mut image) = (vec![[0; 4]; plan.grid.whole().bins()], vec![0; darkroom.layout.bytes()]);
        canvas.read(0, &mut sums).unwrap();
        let develop = || canvas.develop(&darkroom, 0..plan.grid.size[1], &mut image).unwrap();
        let develop_seconds = quickest(Duration::from_millis(30), develop);
        let draw = || _ = canvas.draw(plan, 0..plan.steps, &|_| {}).unwrap();
        let rate = plan.steps as f64 / quickest(Duration::from_millis(100), draw);
        Run { rate, develop_seconds, result: (tally, [bytemuck::cast_slice(&sums), &image[..]].map(blake3::hash)) }
    }

    /// All but the last of the [`Run::HEADINGS`].
    pub fn cells(&self, baseline: f64) -> String {
        let (Run { rate, develop_seconds, .. }, Tally { plotted, steps, .. }) = (self, self.result.0);
        let percent = 100.0 * plotted as f64 / steps as f64;
        format!("{:.1} | {:.2} | {percent:.1}% | {:.3}", rate / 1e9, rate / baseline, 1e3 * develop_seconds)
    }
}

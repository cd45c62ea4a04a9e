//! Puts generated functions and the hand-written CUDA of `cuda/` together into whole modules.

use std::sync::LazyLock;

use super::emit::{self, SIGNATURE};
use crate::render::code::{Code, RETRY_SHIFT, SLOT_SHIFT, plane};
use crate::render::deposit::COLORS;
use crate::render::system::System;
use crate::render::tone::{EXPOSE, TONE};
use crate::trace::Program;

/// The log entries that one thread of `sort` takes.
pub const ENTRIES_PER_THREAD: u32 = 32;
/// What follows each plane of a bucket's sums: a bin for each lane, and eight that put the next plane in other banks.
pub const SPARE_BINS: u32 = 40;
/// The cells that one warp of `spread` sums: across and down.
pub const TILE: [u32; 2] = [16, 8];
/// About what regrouping a block costs each step, in instructions.
const REGROUP_COST: u32 = 60;
/// The static shared memory that the xforms' numbers may take, and that regrouping may.
const SHARED_BYTES: usize = 23 << 10;

fn module(double: bool, constants: &[(&str, u32)], functions: &str, kernels: &str) -> String {
    let defines: String = constants.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let polynomials = if double { emit::polynomials::<true>(functions) } else { emit::polynomials::<false>(functions) };
    let prelude = include_str!("../../../cuda/prelude.cuh");
    format!("#define DOUBLE {}\n{defines}\n{prelude}\n{polynomials}{functions}{kernels}", u8::from(double))
}

/// The kernels of `cuda/plot.cu`. Each is a module of its own, so that they compile side by side.
#[derive(Clone, Copy, Debug)]
pub enum Plot {
    Sort,
    Divide,
    Gather,
    GatherPacked,
    GatherFar,
    Scatter,
}

impl Plot {
    pub const ALL: [Plot; 6] =
        [Plot::Sort, Plot::Divide, Plot::Gather, Plot::GatherPacked, Plot::GatherFar, Plot::Scatter];

    pub fn name(self) -> &'static str {
        ["sort", "divide", "gather", "gather_packed", "gather_far", "scatter"][self as usize]
    }

    pub fn source(self) -> String {
        let chosen = self.name().to_uppercase();
        let constants = [
            (&*chosen, 1),
            ("ENTRIES_PER_THREAD", ENTRIES_PER_THREAD),
            ("SPARE_BINS", SPARE_BINS),
            ("COLORS", COLORS as u32),
        ];
        module(false, &constants, "", include_str!("../../../cuda/plot.cu"))
    }
}

/// The parts of `cuda/develop.cu`, each a module of its own for the same reason.
#[derive(Clone, Copy, Debug)]
pub enum Develop {
    Expose,
    Spread,
    Clip,
    Filter,
}

impl Develop {
    pub const ALL: [Develop; 4] = [Develop::Expose, Develop::Spread, Develop::Clip, Develop::Filter];

    pub fn source(self) -> &'static str {
        static SOURCES: LazyLock<[String; 4]> = LazyLock::new(|| {
            let (expose, tone) = (emit::function("expose_bin", &EXPOSE), emit::function("tone_cell", &TONE));
            [("EXPOSE", &*expose), ("SPREAD", ""), ("CLIP", &tone), ("FILTER", &tone)].map(|(chosen, functions)| {
                let constants = [(chosen, 1), ("TILE_WIDTH", TILE[0]), ("TILE_HEIGHT", TILE[1])];
                module(false, &constants, functions, include_str!("../../../cuda/develop.cu"))
            })
        });
        &SOURCES[self as usize]
    }
}

pub fn evaluate(program: &Program, double: bool, inputs: usize) -> String {
    let constants = [("INPUTS", inputs as u32), ("OUTPUTS", program.output_planes() as u32)];
    module(double, &constants, &emit::function("formula", program), include_str!("../../../cuda/evaluate.cu"))
}

/// How a kernel's threads are arranged. No choice here changes a sample.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub threads: u32,
    /// Whether orbits change threads each step to be with others on their path.
    pub regroup: bool,
}

impl Blocks {
    pub fn for_code(code: &Code, regroup: Option<bool>) -> Blocks {
        let total: u32 = code.paths.iter().map(|path| path.cost).sum();
        let saved = total - total / code.paths.len() as u32;
        let parcel = code.carried.len().next_multiple_of(4) * code.word_bytes();
        let threads = [512, 256, 128, 64].into_iter().find(|threads| threads * parcel <= SHARED_BYTES);
        let regroup = regroup.unwrap_or(saved > 3 * REGROUP_COST / 2);
        match threads {
            Some(threads) if regroup => Blocks { threads: threads as u32, regroup },
            _ => Blocks { threads: 128, regroup: false },
        }
    }
}

/// The module that runs a system's orbits. It depends on the system's structure, and on none of its numbers.
pub fn iterate(system: &System, blocks: Blocks) -> String {
    let (code, layout) = (&system.code, system.layout);
    let mut functions = emit::function("start", &code.start) + &emit::function("roll", &code.roll);
    let mut cases = String::new();
    for (index, path) in code.paths.iter().enumerate() {
        functions += &emit::function(&format!("path{index}"), path);
        let label = if index + 1 == code.paths.len() { "default".into() } else { format!("case {index}") };
        cases += &format!("    {label}: return path{index}(in, out, known, shared, pool);\n");
    }
    functions += &format!(
        "template <class Four>\nINLINE void move(u32 path, {SIGNATURE}) {{\n  switch (path) {{\n{cases}  }}\n}}\n\n"
    );
    functions += &emit::function("step", &code.step);
    let carried: String = code.carried.iter().enumerate().map(|(at, plane)| format!(" DO({at}, {plane})")).collect();
    functions += &format!("#define EACH_CARRIED(DO){carried}\n\n");

    let quads = |values: usize| values as u32 / 4;
    let constants = [
        ("THREADS", blocks.threads),
        ("REGROUP", blocks.regroup.into()),
        ("GROUP_BITS", code.paths.len().next_power_of_two().ilog2().min(5)),
        ("PATHS", code.paths.len() as u32),
        ("XFORMS", system.paths.len() as u32),
        ("CACHES_NUMBERS", ((layout.slice_stride + 4 * system.paths.len()) * code.word_bytes() <= SHARED_BYTES).into()),
        ("STEP_AT", quads(layout.step)),
        ("XFORMS_AT", quads(layout.xforms)),
        ("XFORM_QUADS", quads(layout.xform_stride)),
        ("SLICE_QUADS", quads(layout.slice_stride)),
        ("MOVED_PLANES", code.moved_planes),
        ("KEPT_PLANES", code.kept_planes),
        ("CARRIED_COUNT", code.carried.len() as u32),
        ("NEXT", plane::NEXT),
        ("DICE", plane::DICE),
        ("BIN", plane::BIN),
        ("SHADE", plane::SHADE),
        ("TAG", plane::TAG),
        ("SLOT_SHIFT", SLOT_SHIFT),
        ("RETRY_SHIFT", RETRY_SHIFT),
        ("NEXT_SHIFT", SLOT_SHIFT + blocks.threads.ilog2()),
        ("BAD", plane::BAD),
        ("HIDDEN", plane::HIDDEN),
    ];
    module(code.double, &constants, &functions, include_str!("../../../cuda/iterate.cu"))
}

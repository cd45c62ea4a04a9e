//! What each design choice of the CUDA back end is worth, on a sparse genome and a dense one, as Markdown tables.
//!
//! Run it from the checkout's root. It needs NVRTC. It counts instructions if `nvdisasm` is on the path, and times the
//! variants if there is a GPU. It fails if a variant that should give the product's histogram and image does not.

mod measure;
mod rewrite;
mod universal;

use std::process::ExitCode;

use flamekiln::backend::cuda::nvrtc::Nvrtc;
use flamekiln::backend::cuda::source::{self, Blocks, Plot};
use flamekiln::backend::cuda::{Cuda, Route, Strategy};
use flamekiln::genome::{self, ReadOptions};
use flamekiln::render::Settings;
use flamekiln::render::plan::Plan;
use rayon::prelude::*;

use self::measure::{Build, Run, Variant};
use self::universal::Dispatch;

const GENOMES: [&str; 2] = ["sparse", "dense"];

const TITLES: [&str; 7] = [
    "The specialised kernel against one for all of flam3's variations",
    "Divergent against regrouped warps",
    "Selects against branches inside variations",
    "Bounds tests against padding: plotting (the `sort` kernel)",
    "Bounds tests against padding: filtering (the module that develops)",
    "Exact arithmetic against hardware intrinsics",
    "Routes to the histogram (each one's last kernel), and the iterate kernel alone",
];

/// The rows of each of the [`TITLES`]. The first is what the others are compared with.
fn tables(plan: &Plan) -> [Vec<Variant>; 7] {
    let system = &plan.systems[0];
    let kernel = |regroup| source::iterate(system, Blocks::for_code(&system.code, regroup));
    let warps = |name: &str, regroup: bool| {
        let name = format!("{name}{}", if regroup { "regrouped" } else { "divergent" });
        Variant {
            strategy: Strategy { regroup: Some(regroup), route: None },
            ..Variant::of(&name, kernel(Some(regroup)))
        }
    };
    let route = |name: &str, route: Route| Variant {
        strategy: Strategy { regroup: None, route: Some(route) },
        ..Variant::of(name, route.kernels(system).last().unwrap().source())
    };
    let own = |name: &str| Variant::of(name, kernel(None));
    let inexact = |variant| Variant { exact: false, ..variant };
    let chosen = Blocks::for_code(&system.code, None).regroup;

    let mut dispatches = vec![warps("specialised, ", chosen)];
    for (name, dispatch) in
        [("switch, ", Dispatch::Switch), ("chain, ", Dispatch::Chain), ("masked chain, ", Dispatch::Masked)]
    {
        let rewritten = |regroup| warps(name, regroup).rewritten(|text| universal::kernel(text, plan, dispatch));
        dispatches.extend([true, false].map(rewritten));
    }
    let alone = route("iterate kernel alone", Route::Direct).rewritten(rewrite::plot_nothing);
    [
        dispatches,
        vec![warps("", false), warps("", true)],
        vec![
            own("costly arms branch (ours)"),
            own("all selects").rewritten(rewrite::all_selects),
            own("all written as `if`").rewritten(|text| rewrite::all_branches(text, false)),
            own("all forced to branch").rewritten(|text| rewrite::all_branches(text, true)),
        ],
        vec![
            Variant::of("spare buckets take the misses (ours)", Plot::Sort.source()),
            Variant::of("each sample is tested", Plot::Sort.source()).rewritten(rewrite::test_samples),
        ],
        vec![
            Variant::of("taps read the gutter (ours)", source::Develop::Filter.source().into()),
            Variant::of("each tap is tested", source::Develop::Filter.source().into()).rewritten(rewrite::test_taps),
        ],
        vec![
            own("exact (ours)"),
            inexact(own("hardware sin, cos, exp, log").rewritten(rewrite::hardware_functions)),
            inexact(own("also division and square root").rewritten(rewrite::hardware_arithmetic)),
        ],
        vec![
            route("shared memory (ours)", Route::Shared),
            route("L2 cache", Route::Cache),
            route("direct", Route::Direct),
            inexact(Variant { shown: kernel(None), ..alone }),
        ],
    ]
}

fn main() -> ExitCode {
    // SAFETY: there is no other thread yet. A compile that the driver's cache answers has no time and no report.
    unsafe { std::env::set_var("CUDA_CACHE_DISABLE", "1") };
    let gpu = Cuda::open(0, None).inspect_err(|error| println!("Speeds are skipped: {error}\n")).ok();
    let (arch, newest) = gpu.as_ref().map_or((90, 13), |gpu| (gpu.device.arch, gpu.device.driver_version / 1000));
    let nvrtc = Nvrtc::find(newest).unwrap_or_else(|error| panic!("{error}"));
    let ([major, minor], threads) = (nvrtc.version, rayon::current_num_threads());
    let card = gpu.as_ref().map_or("No GPU", |gpu| &gpu.device.name);
    println!("{card}, sm_{arch}, NVRTC {major}.{minor}, {threads} compiles at a time.");
    println!("Instructions, branches and selects are counted in the SASS, and need `nvdisasm` on the path.");
    println!("Iterating includes plotting, and developing includes copying the image to the host.");

    let plans = GENOMES.map(|name| {
        let flames = genome::read_file(format!("benches/choices/{name}.flame"), &ReadOptions::default());
        let genome = flames.expect("run from the checkout's root").remove(0).genome.unwrap();
        Plan::new(&genome.into(), &Settings::default()).unwrap()
    });
    let mut rows = Vec::new();
    for (genome, plan) in plans.iter().enumerate() {
        for (table, variants) in tables(plan).into_iter().enumerate() {
            rows.extend(variants.into_iter().map(|variant| (table, genome, variant)));
        }
    }
    rows.sort_by_key(|&(table, ..)| table);
    let each = || rows.par_iter().with_max_len(1);
    let builds: Vec<_> = each().map(|(.., variant)| Build::of(&variant.shown, &nvrtc, arch)).collect();
    // This also puts the modules that all variants share in the kernel cache.
    let references = gpu.map(|gpu| plans.each_ref().map(|plan| Run::of(&gpu, plan)));
    let load = |(_, genome, variant): &(_, usize, Variant)| references.is_some().then(|| variant.load(&plans[*genome]));
    let executors: Vec<_> = each().map(load).collect();

    let (mut previous, mut first, mut status) = (None, None, ExitCode::SUCCESS);
    for ((&(table, genome, ref variant), build), executor) in rows.iter().zip(builds).zip(executors) {
        if previous.is_none_or(|(last, _)| last != table) {
            let headings = format!("| Genome | Variant | {} | {} |", Build::HEADINGS, Run::HEADINGS);
            let rule = "---|".repeat(headings.matches(" |").count());
            println!("\n## {}\n\n{headings}\n|{rule}", TITLES[table]);
        }
        if previous.replace((table, genome)) != Some((table, genome)) {
            first = None;
        }
        let mut speeds = "skipped | | | | ".to_owned();
        if let Some((executor, references)) = executor.zip(references.as_ref()) {
            let run = variant.run(executor, &plans[genome]);
            let sameness = match (variant.exact, run.result == references[genome].result) {
                (false, _) => "not expected",
                (true, true) => "yes",
                (true, false) => {
                    status = ExitCode::FAILURE;
                    "**NO**"
                }
            };
            speeds = format!("{} | {sameness}", run.cells(*first.get_or_insert(run.rate)));
        }
        println!("| {} | {} | {build} | {speeds} |", GENOMES[genome], variant.name);
    }
    status
}

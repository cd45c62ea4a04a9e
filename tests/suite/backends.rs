//! Every way of running a plan gives the sums and the bytes of the plainest one.

use flamekiln::backend::cpu::Cpu;
use flamekiln::backend::cuda::{Cuda, Route, Strategy};
use flamekiln::backend::{Executor, Sums};
use flamekiln::genome::Genome;
use flamekiln::output::Depth;
use flamekiln::render::grid::Window;
use flamekiln::render::plan::Plan;
use flamekiln::render::{Frame, Moment, Precision, Settings, Tally};
use flamekiln::variations::FAMILIES;
use libtest_mimic::Trial;

use crate::kernels::showcase;
use crate::support::{GPU, Need, flame, parse, trial};

const XFORMS: &str = r#"
    <xform weight="1" color="0" julian="0.8" julian_power="3" coefs="0.8 0.3 -0.3 0.8 0.2 0"/>
    <xform weight="2" color="1" swirl="0.5" gaussian_blur="0.05" coefs="0.7 0 0 0.7 -0.4 0.3"/>
    <xform weight="0.5" color="0.4" spherical="0.6" linear="0.3" post="1 0.2 0 1 0.3 0"/>"#;

fn blurred(genome: Genome) -> Frame {
    let moment = |step: u8| {
        let (mut camera, mut layers, time) = (genome.camera.clone(), genome.layers.clone(), f64::from(step) / 40.0);
        camera.rotate += 20.0 * time;
        let (colors, xforms) = (layers[0].palette.colors.clone(), &mut layers[0].xforms);
        (xforms[0].weight, xforms[1].terms[0].weight, xforms[2].opacity) = (0.1 + time, time, 1.0 - time);
        layers[0].palette.colors = colors.iter().map(|&[r, g, b, a]| [r * time, g, b, a]).collect();
        Moment { camera, layers, weight: 1.0 + time }
    };
    Frame { moments: (0..=40).map(moment).collect(), genome }
}

fn cases() -> Vec<(&'static str, Frame, Settings)> {
    let with = |attributes: &str, more: &str| {
        parse(&flame(&format!(r#"scale="23" quality="90" {attributes}"#), &[XFORMS, more].concat()))
    };
    let (plain, odd) = (Settings::default(), r#"size="97 53""#);
    let clear = Settings { transparent: true, depth: Depth::Sixteen, ..plain };
    let mut early = with(
        r#"size="50 31" supersample="2" filter="1.3" filter_shape="hamming" vibrancy="0.6" highlight_power="1.5""#,
        "",
    );
    early.clip_early();
    let mut translucent = with(odd, "");
    translucent.layers[0].palette.colors = (0..9).map(|i| [0.9, 0.1, 0.5, f64::from(i) / 8.0]).collect();
    let wild = r#"<xform weight="1" exponential="900" opacity="0.4" chaos="2 0 1 3"/><xform weight="0.3" linear="1" opacity="0"/>
        <finalxform tangent="1" color="0.3" opacity="0.7"/>"#;
    vec![
        ("plain", with(odd, "").into(), plain),
        ("one_pixel", with(r#"size="1 1" estimator_radius="0" filter="20""#, "").into(), plain),
        (
            "sparse",
            with(r#"size="211 101" supersample="3" zoom="-2" rotate="31" estimator_radius="5""#, "").into(),
            clear,
        ),
        (
            "sharp",
            with(r#"size="64 40" supersample="4" filter="0" estimator_radius="0" palette_mode="linear""#, "").into(),
            plain,
        ),
        ("wild", with(odd, wild).into(), clear),
        ("double", with(odd, wild).into(), Settings { precision: Precision::Double, depth: Depth::Float, ..plain }),
        (
            "hot_bin",
            with(
                r#"size="200 200""#,
                r#"<xform weight="9" linear="0" color="1"/><xform weight="1" linear="1" opacity="0.5"/>"#,
            )
            .into(),
            plain,
        ),
        // Unweighted sums overflow the fields that the GPU packs them in.
        ("hot_opaque", with(r#"size="200 200""#, r#"<xform weight="9" linear="0" color="1"/>"#).into(), plain),
        ("passes", with(r#"size="97 53" passes="3""#, "").into(), plain),
        ("passes_sharp", with(r#"size="33 35" passes="2" estimator_radius="0""#, "").into(), plain),
        ("early_clip", early.into(), clear),
        ("translucent", translucent.into(), clear),
        ("jwildfire", crate::jwildfire::showcase().into(), plain),
        ("blurred", blurred(with(odd, "")), plain),
    ]
}

#[derive(PartialEq)]
struct Outcome {
    tally: Tally,
    sums: Vec<Sums>,
    pixels: Vec<u8>,
}

/// Draws the plan's steps in so many pieces, last first, moving the histogram to a new canvas for each.
fn run(executor: &dyn Executor, plan: &Plan, pieces: u64) -> Outcome {
    let (mut tally, mut sums) = (Tally::default(), vec![[0; 4]; plan.grid.whole().bins()]);
    let mut pixels = vec![0; plan.settings.layout(plan.grid.size).bytes()];
    executor.prepare(plan).unwrap();
    for piece in (0..pieces).rev() {
        let mut canvas = executor.canvas(plan, plan.grid.whole()).unwrap();
        canvas.write(0, &sums).unwrap();
        tally += canvas.draw(plan, plan.steps * piece / pieces..plan.steps * (piece + 1) / pieces, &|_| {}).unwrap();
        canvas.read(0, &mut sums).unwrap();
        canvas.develop(&plan.darkroom(&tally).unwrap(), 0..plan.grid.size[1], &mut pixels).unwrap();
    }
    Outcome { tally, sums, pixels }
}

fn assert_same(ours: &Outcome, plainest: &Outcome, how: &str) {
    assert_eq!(ours.tally, plainest.tally, "{how}");
    assert!(ours.sums == plainest.sums, "{how}: the histograms differ");
    assert!(ours.pixels == plainest.pixels, "{how}: the images differ");
}

fn plainest(plan: &Plan) -> Outcome {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let outcome = one_thread.install(|| run(&Cpu::default(), plan, 1));
    let steps = plan.steps * plan.genome.layers.len() as u64;
    assert!(outcome.tally.steps == steps && outcome.sums.iter().any(|sums| sums[3] > 0));
    outcome
}

fn check_pieces_and_tiles(executor: &dyn Executor, plan: &Plan, plainest: &Outcome) {
    assert_same(&run(executor, plan, 1), plainest, "whole");
    assert_same(&run(executor, plan, 3), plainest, "in pieces");
    let (darkroom, height) = (plan.darkroom(&plainest.tally).unwrap(), plan.grid.size[1]);
    for (top, expected) in (0..).step_by(19).zip(plainest.pixels.chunks(19 * darkroom.layout.row_bytes())) {
        let (rows, mut pixels) = (top..height.min(top + 19), vec![0; expected.len()]);
        let mut canvas = executor.canvas(plan, Window { grid: plan.grid, rows: darkroom.bin_rows(&rows) }).unwrap();
        canvas.draw(plan, 0..plan.steps, &|_| {}).unwrap();
        canvas.develop(&darkroom, rows, &mut pixels).unwrap();
        assert!(pixels == expected, "the tile from row {top} differs");
    }
}

fn check_gpu(plan: &Plan) {
    let plainest = plainest(plan);
    // The least memory makes for many launches.
    let mut gpu = Cuda::open(0, Some(48 << 20)).unwrap();
    check_pieces_and_tiles(&gpu, plan, &plainest);
    for (regroup, route) in [(true, Route::Shared), (false, Route::Cache), (false, Route::Direct)] {
        gpu.strategy = Strategy { regroup: Some(regroup), route: Some(route) };
        assert_same(&run(&gpu, plan, 1), &plainest, &format!("{:?}", gpu.strategy));
    }
}

/// 4.3·10^9 samples on one bin, which is more than 2^32. The last `drawn` are drawn, onto the sums of the others.
fn check_no_sample_is_lost(executor: &dyn Executor, drawn: u64) {
    const ALL: u64 = 4_300_000_000;
    let view = format!(r#"size="1 1" quality="{ALL}" estimator_radius="0" filter="0""#);
    let xml = flame(&view, r#"<xform weight="1" color="0" color_speed="1"/>"#);
    let plan = Plan::new(&parse(&xml).into(), &Settings::default()).unwrap();
    let (sums_of, mut sums) = (|count: u64| [[1020, 512, 0, 1020].map(|part| part * count)], [[0; 4]]);
    executor.prepare(&plan).unwrap();
    let mut canvas = executor.canvas(&plan, plan.grid.whole()).unwrap();
    canvas.write(0, &sums_of(ALL - drawn)).unwrap();
    canvas.draw(&plan, ALL - drawn..ALL, &|_| {}).unwrap();
    canvas.read(0, &mut sums).unwrap();
    assert_eq!(sums, sums_of(ALL));
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("backends::no_sample_is_lost::cpu", &[], || check_no_sample_is_lost(&Cpu::default(), 6_000_000)),
        trial("backends::no_sample_is_lost::gpu", &[Need::Gpu], || {
            check_no_sample_is_lost(GPU.as_ref().unwrap(), 4_300_000_000)
        }),
    ];
    for (name, frame, settings) in cases() {
        let plan = move || Plan::new(&frame, &settings).unwrap();
        let gpu_plan = plan.clone();
        trials.push(trial(format!("backends::{name}::gpu"), &[Need::Gpu], move || check_gpu(&gpu_plan())));
        trials.push(trial(format!("backends::{name}::cpu"), &[], move || {
            let (plan, threads) = (plan(), rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap());
            threads.install(|| check_pieces_and_tiles(&Cpu::default(), &plan, &plainest(&plan)));
        }));
    }
    for (family, variations) in FAMILIES {
        trials.push(trial(format!("backends::{family}::gpu"), &[Need::Gpu], || {
            let plan = Plan::new(&showcase(variations).into(), &Settings::default()).unwrap();
            assert_same(&run(GPU.as_ref().unwrap(), &plan, 1), &plainest(&plan), "on the GPU");
        }));
    }
    trials
}

//! Times each stage of a render, on flames of `flames/`. Run it from the checkout's root.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use flamekiln::animation::{Sequence, Timeline};
use flamekiln::backend::Executor;
use flamekiln::backend::cpu::Cpu;
use flamekiln::backend::cuda::Cuda;
use flamekiln::backend::cuda::nvrtc::Nvrtc;
use flamekiln::backend::cuda::source::{self, Blocks};
use flamekiln::genome::{self, Genome, ReadOptions};
use flamekiln::output::{Format, Image};
use flamekiln::render::plan::Plan;
use flamekiln::render::{Frame, Settings};

/// A plain flame that has density estimation, and one with xaos and a final xform.
const FLAMES: [&str; 2] = ["nebula", "frieze"];
/// A debug build's CPU back end is far slower, so the sides of the pictures that are developed are divided by this.
const SHRINK: u32 = if cfg!(debug_assertions) { 8 } else { 1 };
/// Enough, in an optimised build, for a core to step a thousand orbits together.
const STEPS_PER_CORE: u64 = 10_000_000 / (SHRINK * SHRINK) as u64;
/// The quality of the histograms that are developed. Density estimation is slower on a sparser one.
const QUALITY: f64 = 100.0;

fn time<T>(criterion: &mut Criterion, [stage, case]: [&str; 2], work: Option<Throughput>, mut run: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group(stage);
    if let Some(work) = work {
        group.throughput(work);
    }
    group.sampling_mode(SamplingMode::Flat).bench_function(case, |bencher| bencher.iter(&mut run));
    group.finish();
}

fn read(file: &[u8]) -> Genome {
    genome::read(file, &ReadOptions::default()).unwrap().remove(0).genome.unwrap()
}

fn plan(frame: &Frame) -> Plan {
    Plan::new(frame, &Settings::default()).unwrap()
}

fn kernel(plan: &Plan) -> String {
    source::iterate(&plan.systems[0], Blocks::for_code(&plan.systems[0].code, None))
}

fn blurred(mut genome: Genome) -> Frame {
    genome.timing.temporal_samples = 1000;
    let sequence = Sequence { loop_frames: 100, blend_frames: 0, eased: false };
    let frame = Timeline::sequence(vec![genome], sequence).unwrap().frame(10);
    assert_eq!(frame.moments.len(), 1000);
    frame
}

fn iterate(criterion: &mut Criterion, executor: &dyn Executor, name: &str, plan: &Plan, steps: u64) {
    executor.prepare(plan).unwrap();
    let mut canvas = executor.canvas(plan, plan.grid.whole()).unwrap();
    let (case, work) = (format!("{}/{name}", executor.name()), Throughput::Elements(steps));
    time(criterion, ["iterate", &case], Some(work), || canvas.draw(plan, 0..steps, &|_| {}).unwrap());
}

fn develop(criterion: &mut Criterion, executor: &dyn Executor, name: &str, genome: &Genome) -> Image {
    let mut genome = Genome { quality: QUALITY, size: genome.size.map(|side| side / SHRINK), ..genome.clone() };
    genome.camera.scale /= f64::from(SHRINK);
    let plan = plan(&genome.into());
    executor.prepare(&plan).unwrap();
    let mut canvas = executor.canvas(&plan, plan.grid.whole()).unwrap();
    let darkroom = plan.darkroom(&canvas.draw(&plan, 0..plan.steps, &|_| {}).unwrap()).unwrap();
    let (layout, case) = (darkroom.layout, format!("{}/{name}", executor.name()));
    let mut data = vec![0; layout.bytes()];
    let mut run = || canvas.develop(&darkroom, 0..layout.size[1], &mut data).unwrap();
    // A filter may pass this case over, and the image is still needed.
    run();
    time(criterion, ["develop", &case], None, run);
    Image { size: layout.size, alpha: layout.alpha, depth: layout.depth, data }
}

fn main() {
    // SAFETY: there is no other thread yet. NVRTC would answer all but the first compile from the driver's cache.
    unsafe { std::env::set_var("CUDA_CACHE_DISABLE", "1") };
    let criterion = &mut Criterion::default()
        .without_plots()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .configure_from_args();
    if SHRINK > 1 {
        eprintln!("This is a debug build: the CPU's times mean little, and developed pictures are 1/{SHRINK} as wide.");
    }
    let cpu = Cpu::default();
    let gpu = Cuda::open(0, None).inspect_err(|error| eprintln!("The GPU is skipped: {error}")).ok();
    let (arch, newest) = gpu.as_ref().map_or((90, 13), |gpu| (gpu.device.arch, gpu.device.driver_version / 1000));
    let nvrtc = Nvrtc::find(newest).inspect_err(|error| eprintln!("Compiling is skipped: {error}")).ok();
    let files = FLAMES.map(|name| std::fs::read(format!("flames/{name}.flame")).expect("run from the checkout's root"));

    for (name, file) in FLAMES.into_iter().zip(&files) {
        time(criterion, ["read", name], None, || read(file));
        let (still, frame) = (Frame::from(read(file)), blurred(read(file)));
        time(criterion, ["plan/still", name], None, || plan(&still));
        time(criterion, ["plan/1000_moments", name], None, || plan(&frame));
        let plan = plan(&still);
        time(criterion, ["generate", name], None, || kernel(&plan));
        if let Some(nvrtc) = &nvrtc {
            let source = kernel(&plan);
            time(criterion, ["compile", name], None, || nvrtc.compile(&source, arch).unwrap());
        }
        iterate(criterion, &cpu, name, &plan, STEPS_PER_CORE * rayon::current_num_threads() as u64);
        if let Some(gpu) = &gpu {
            iterate(criterion, gpu, name, &plan, plan.steps);
        }
    }

    let [estimated, mut sharp] = [read(&files[0]), read(&files[0])];
    sharp.estimator.radius = 0.0;
    for (name, genome) in [("with_estimation", estimated), ("without_estimation", sharp)] {
        if let Some(gpu) = &gpu {
            develop(criterion, gpu, name, &genome);
        }
        let image = develop(criterion, &cpu, name, &genome);
        let work = Throughput::Bytes(image.data.len() as u64);
        time(criterion, ["encode_png", name], Some(work), || image.encode(Format::Png, &[]).unwrap());
    }
    criterion.final_summary();
}

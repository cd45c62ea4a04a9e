//! Chooses where each picture is drawn, and draws it.

use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use super::budget::Budget;
use super::easel::Easel;
use super::error::RenderError;
use super::frame::Frame;
use super::picture::Picture;
use super::plan::Plan;
use super::settings::Settings;
use super::tiling::{Demands, Tiling};
use crate::backend::Executor;
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{CONTEXT_BYTES, Cuda, CudaError, HOST_BYTES, LEAST_SCRATCH, driver};

/// Roughly the seconds that one core takes over a step or a bin, that compiling a kernel takes, that starting CUDA takes
/// with a first compile, and that the GPU needs to step an orbit through, however few there are.
const CORE_SECONDS: f64 = 8e-9;
const COMPILE_SECONDS: f64 = 0.25;
const START_SECONDS: f64 = 0.45;
const ORBIT_SECONDS: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// A GPU if there is one, unless the CPU would finish first.
    #[default]
    Auto,
    /// An NVIDIA GPU, or an error.
    Cuda,
    Cpu,
}

/// What to draw on. None of it changes a picture's bytes. CPU work runs on the caller's rayon pool.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine {
    pub backend: Backend,
    /// The GPU's number.
    pub device: usize,
    /// The most bytes to use, on the host and on the card each. A histogram that needs more is drawn in tiles.
    pub memory: Option<usize>,
}

/// Draws pictures. Keep one for a batch: it holds the GPU's context, kernels and memory. Threads may share it, and
/// then one picture is compiled while another is drawn.
#[derive(Default)]
pub struct Renderer {
    machine: Machine,
    budget: Budget,
    cpu: Cpu,
    cuda: OnceLock<Result<Cuda, CudaError>>,
    /// The time that the CPU would have needed for the pictures that suit a GPU, so far.
    demand: Mutex<f64>,
    passed_over: OnceLock<String>,
}

impl Renderer {
    pub fn new(machine: Machine) -> Renderer {
        Renderer { machine, ..Renderer::default() }
    }

    /// Why [`Backend::Auto`] first drew on the CPU of a machine that has NVIDIA's driver.
    pub fn passed_over(&self) -> Option<&str> {
        self.passed_over.get().map(String::as_str)
    }

    pub fn render(&self, frame: &Frame, settings: &Settings) -> Result<Picture, RenderError> {
        self.render_with_progress(frame, settings, &|_| {})
    }

    /// `progress` is given each share of the picture, out of 1, as it is finished. Any thread may call it.
    pub fn render_with_progress(
        &self,
        frame: &Frame,
        settings: &Settings,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Picture, RenderError> {
        self.set_up(frame, settings, Demands { whole_image: true, ..Demands::default() })?.picture(progress)
    }

    /// Gets ready to draw a picture that need not fit in memory: see [`Easel::stream`].
    pub fn easel(&self, frame: &Frame, settings: &Settings) -> Result<Easel<'_>, RenderError> {
        self.set_up(frame, settings, Demands::default())
    }

    /// Plans a picture's memory, and waits until other pictures leave that much.
    pub(crate) fn set_up(
        &self,
        frame: &Frame,
        settings: &Settings,
        demands: Demands,
    ) -> Result<Easel<'_>, RenderError> {
        let (started, is_auto) = (Instant::now(), self.machine.backend == Backend::Auto);
        let plan = Plan::new(frame, settings)?;
        let host = self.budget.total(self.machine.memory);
        let tile = |executor: &dyn Executor| {
            // Once CUDA has started, pictures on the CPU go without its share of the host too.
            let taken = if matches!(self.cuda.get(), Some(Ok(_))) { HOST_BYTES } else { 0 };
            Tiling::new(&plan, executor.appetite(&plan)?, host, taken, demands)
        };
        // Sending sums to a GPU takes about as long as developing them where they are.
        let mut executor = if demands.develops_only && is_auto { &self.cpu } else { self.executor(&plan)? };
        let tiling = match tile(executor) {
            Err(error) if is_auto && executor.name() != self.cpu.name() => {
                executor = &self.cpu;
                self.passed_over.get_or_init(|| error.to_string());
                tile(executor)?
            }
            tiling => tiling?,
        };
        let compile = started.elapsed();
        let lease = self.budget.lease(tiling.canvas_bytes + tiling.buffer_bytes, tiling.shared_bytes);
        Ok(Easel::new(plan, executor, tiling, lease, compile))
    }

    /// The executor for a plan, prepared for it.
    #[doc(hidden)]
    pub fn executor(&self, plan: &Plan) -> Result<&dyn Executor, RenderError> {
        let gpu = || {
            let Machine { device, memory, .. } = self.machine;
            let memory = memory.map(|bytes| bytes.saturating_sub(CONTEXT_BYTES));
            let cuda = self.cuda.get_or_init(|| Cuda::open(device, memory)).as_ref().map_err(CudaError::clone)?;
            cuda.prepare(plan).map(|()| cuda as &dyn Executor)
        };
        let is_cramped = self.machine.memory.is_some_and(|bytes| bytes <= CONTEXT_BYTES + LEAST_SCRATCH);
        let why = match self.machine.backend {
            Backend::Cuda => return gpu(),
            Backend::Auto if driver::is_installed() && is_cramped => "CUDA needs more memory than is allowed".into(),
            Backend::Auto if driver::is_installed() && self.suits_gpu(plan) => match gpu() {
                Ok(executor) => return Ok(executor),
                Err(error) => error.to_string(),
            },
            Backend::Auto if driver::is_installed() => "it finishes so little work sooner than the GPU".into(),
            _ => return Ok(&self.cpu),
        };
        self.passed_over.get_or_init(|| why);
        Ok(&self.cpu)
    }

    fn suits_gpu(&self, plan: &Plan) -> bool {
        let work = (plan.steps as f64 + plan.grid.whole().bins() as f64) * CORE_SECONDS;
        let seconds = work / rayon::current_num_threads() as f64;
        // The frames of an animation share a compile.
        if seconds < ORBIT_SECONDS || (work < COMPILE_SECONDS && !plan.is_blurred) {
            return false;
        }
        let mut demand = self.demand.lock().expect("no thread panics here");
        *demand += seconds;
        *demand > START_SECONDS
    }
}

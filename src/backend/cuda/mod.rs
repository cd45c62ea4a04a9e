//! The CUDA back end: a kernel for each genome's structure, compiled at run time.

pub mod cache;
mod develop;
pub mod driver;
pub mod emit;
mod error;
mod modules;
pub mod nvrtc;
mod plot;
pub mod source;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytemuck::cast_slice;

use self::driver::{Address, Buffer, Device, Module, Stream};
pub use self::error::CudaError;
use self::modules::Modules;
pub use self::plot::Route;
use self::source::{Blocks, Develop};
use super::{Appetite, Canvas, Executor, Progress, Sums};
use crate::render::RenderError;
use crate::render::code::Code;
use crate::render::darkroom::Darkroom;
use crate::render::grid::Window;
use crate::render::plan::{Plan, Tally};
use crate::render::system::System;
use crate::trace::{Pool, Program, Width};

/// The streams that share a render, so that one's iteration fills the gaps of another's plotting.
pub const STREAMS: usize = 3;
/// The least memory, beside the histogram, that a canvas works in.
pub const LEAST_SCRATCH: usize = 32 << 20;
/// Larger logs than this are no faster.
const BEST_SCRATCH: usize = 2 << 30;
/// What a context takes of the card's memory, and with the driver and the compiler of the host's.
pub const CONTEXT_BYTES: usize = 600_000_000;
pub const HOST_BYTES: usize = 500_000_000;
/// What is left of the card's free memory for modules and for other programs.
const MARGIN: usize = 128 << 20;

/// Overrides of choices that change no sample, for tests and benchmarks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strategy {
    pub regroup: Option<bool>,
    pub route: Option<Route>,
}

/// Gives the source to compile in place of a module's own.
pub type Rewrite = Box<dyn Fn(&str) -> String + Send + Sync>;

pub struct Cuda {
    pub device: Device,
    pub strategy: Strategy,
    /// For benchmarks.
    pub rewrite: Option<Rewrite>,
    /// The most of the card's memory to use.
    memory: usize,
    /// The first [`Cuda::room`], with which every picture is planned: asking again would wait for the canvas in use.
    first_room: OnceLock<Result<usize, CudaError>>,
    modules: Modules,
    /// Held by the one canvas that there may be at a time.
    workspace: Mutex<Workspace>,
}

/// What is kept on the card from picture to picture.
#[derive(Default)]
struct Workspace {
    streams: Vec<Stream>,
    histogram: Buffer,
    scratch: Buffer,
    uploads: Buffer,
}

impl Cuda {
    pub fn open(index: usize, memory: Option<usize>) -> Result<Cuda, CudaError> {
        let (device, memory) = (Device::open(index)?, memory.unwrap_or(usize::MAX));
        Ok(Cuda {
            device,
            strategy: Strategy::default(),
            rewrite: None,
            memory,
            first_room: OnceLock::new(),
            modules: Modules::new(),
            workspace: Mutex::default(),
        })
    }

    fn module(&self, source: &str) -> Result<Arc<Module>, CudaError> {
        let rewritten = self.rewrite.as_ref().map(|rewrite| rewrite(source));
        self.modules.get(&self.device, rewritten.as_deref().unwrap_or(source))
    }

    fn blocks(&self, code: &Code) -> Blocks {
        Blocks::for_code(code, self.strategy.regroup)
    }

    fn workspace(&self) -> Result<MutexGuard<'_, Workspace>, CudaError> {
        self.device.enter()?;
        let mut workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        if workspace.streams.is_empty() {
            workspace.streams = (0..STREAMS).map(|_| Stream::new()).collect::<Result<_, _>>()?;
        }
        Ok(workspace)
    }

    fn room_of(&self, workspace: &Workspace) -> Result<usize, CudaError> {
        let held = workspace.histogram.bytes + workspace.scratch.bytes;
        Ok((self.device.free_bytes()? + held).saturating_sub(MARGIN).min(self.memory))
    }

    /// The bytes that a canvas may take: a histogram of [`Sums`], and at least [`LEAST_SCRATCH`].
    pub fn room(&self) -> Result<usize, CudaError> {
        self.room_of(&*self.workspace()?)
    }

    /// [`Program::evaluate`] on the GPU.
    pub fn evaluate<R: Width>(
        &self,
        program: &Program,
        params: &[f64],
        inputs: &[&[R]],
    ) -> Result<Vec<Vec<R>>, CudaError> {
        let module = self.module(&source::evaluate(program, R::DOUBLE, inputs.len()))?;
        let (count, mut pool) = (inputs[0].len(), Pool::default());
        let (known, input) = (program.bind::<R>(params, &mut pool), inputs.concat());
        let mut output = vec![R::default(); count * program.output_planes()];
        let Workspace { streams, uploads, scratch, .. } = &mut *self.workspace()?;
        let [input, known, pool] =
            uploads.fill(&streams[0], [cast_slice(&input), cast_slice(&known), cast_slice(&pool.words)])?;
        let [results] = scratch.carve([size_of_val(&output[..])])?;
        let lanes = [input, results, known, pool, count as u64];
        // SAFETY: this is `Lanes` of `cuda/evaluate.cu`, with buffers sized for it.
        unsafe { streams[0].launch(module.kernel("evaluate")?, count.div_ceil(128) as u32, 128, 0, &lanes) }?;
        streams[0].download(results, &mut output)?;
        Ok(output.chunks(count).map(<[R]>::to_vec).collect())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // The buffers and modules are freed in this context.
        if !self.workspace.get_mut().is_ok_and(|workspace| workspace.streams.is_empty()) {
            self.device.enter().ok();
        }
    }
}

impl Executor for Cuda {
    fn name(&self) -> &'static str {
        "cuda"
    }

    fn prepare(&self, plan: &Plan) -> Result<(), RenderError> {
        let kernel = |system: &System| self.module(&source::iterate(system, self.blocks(&system.code))).map(drop);
        // Making the context takes about as long as compiling, and each module compiles on a core of its own.
        std::thread::scope(|scope| {
            let mut others = vec![scope.spawn(|| self.device.enter())];
            let wanted = [true, plan.genome.estimator.radius > 0.0, plan.genome.tone.early_clip, true];
            for (part, _) in Develop::ALL.into_iter().zip(wanted).filter(|&(_, is_wanted)| is_wanted) {
                others.push(scope.spawn(move || self.module(part.source()).map(drop)));
            }
            for kernel in plan.systems.first().map_or(&[][..], |system| Route::Shared.kernels(system)) {
                others.push(scope.spawn(|| self.module(&kernel.source()).map(drop)));
            }
            plan.systems.iter().try_for_each(kernel)?;
            Ok(others.into_iter().try_for_each(|thread| thread.join().expect("compiling does not panic"))?)
        })
    }

    fn appetite(&self, plan: &Plan) -> Result<Appetite, RenderError> {
        let (room, grid) = (self.first_room.get_or_init(|| self.room()).clone()?, plan.grid);
        // The lowest band that is developed: eight rows of pixels and all that their filters reach.
        let band = develop::BYTES_PER_BIN * (9 * grid.supersample + 4 * grid.gutter) as usize * grid.columns() as usize;
        let least_scratch = LEAST_SCRATCH.max(band);
        Ok(Appetite {
            card: Some(room),
            bin_bytes: size_of::<Sums>(),
            least_scratch,
            best_scratch: BEST_SCRATCH.min(room / 4).max(least_scratch),
            orbits: 2048 * u64::from(self.device.multiprocessors),
        })
    }

    fn canvas(&self, plan: &Plan, window: Window) -> Result<Box<dyn Canvas + '_>, RenderError> {
        let mut workspace = self.workspace()?;
        let (bytes, room) = (window.bins() * size_of::<Sums>(), self.room_of(&workspace)?);
        if bytes + LEAST_SCRATCH > room {
            return Err(CudaError::Memory(format!(
                "{} bytes are needed, and {room} can be used",
                bytes + LEAST_SCRATCH
            ))
            .into());
        }
        // What an earlier picture left is given back if it would be in the way.
        if bytes.max(workspace.histogram.bytes) + workspace.scratch.bytes > room
            || workspace.histogram.bytes > (room + bytes) / 2
        {
            (workspace.histogram, workspace.scratch) = Default::default();
        }
        let address = workspace.histogram.reserve(bytes)?;
        workspace.streams[0].clear(address, bytes)?;
        let mut canvas =
            CudaCanvas { cuda: self, spare_bytes: room.saturating_sub(workspace.histogram.bytes), workspace, window };
        canvas.reserve_logs(plan.steps)?;
        Ok(Box::new(canvas))
    }
}

struct CudaCanvas<'a> {
    cuda: &'a Cuda,
    workspace: MutexGuard<'a, Workspace>,
    window: Window,
    /// What may be used beside the histogram.
    spare_bytes: usize,
}

impl CudaCanvas<'_> {
    /// The address of a run of bins.
    fn address(&self, first: usize, count: usize) -> Address {
        assert!(first + count <= self.window.bins());
        self.workspace.histogram.address + (first * size_of::<Sums>()) as Address
    }
}

impl Canvas for CudaCanvas<'_> {
    fn iterate(&mut self, system: &System, steps: Range<u64>, progress: Progress) -> Result<Tally, RenderError> {
        Ok(self.plot(system, steps, progress)?)
    }

    fn read(&mut self, first: usize, sums: &mut [Sums]) -> Result<(), RenderError> {
        Ok(self.workspace.streams[0].download(self.address(first, sums.len()), sums)?)
    }

    fn write(&mut self, first: usize, sums: &[Sums]) -> Result<(), RenderError> {
        Ok(self.workspace.streams[0].upload(self.address(first, sums.len()), sums)?)
    }

    fn develop(&mut self, darkroom: &Darkroom, rows: Range<u32>, pixels: &mut [u8]) -> Result<(), RenderError> {
        let needed = darkroom.bin_rows(&rows);
        assert!(self.window.rows.start <= needed.start && needed.end <= self.window.rows.end);
        Ok(self.develop_rows(darkroom, rows, pixels)?)
    }
}

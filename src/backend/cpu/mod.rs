//! The CPU back end: SIMD tapes on a pool of threads.

mod bins;
mod develop;
mod group;
mod log;
mod regroup;
mod stamps;
mod stripes;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use self::bins::{Bins, MOST_STRIPES};
use self::group::Tapes;
use self::stripes::{Backlogs, Stripes};
use super::{Appetite, Canvas, Executor, Progress, Sums, split};
use crate::render::RenderError;
use crate::render::darkroom::Darkroom;
use crate::render::deposit::{COLORS, WEIGHT_BITS};
use crate::render::grid::Window;
use crate::render::plan::{Plan, Tally};
use crate::render::system::System;
use crate::trace::Width;

/// The most orbits that one thread steps together. More would outgrow the second-level cache.
const GROUP: usize = 2048;
/// Canvases of more bins than this take turns, so that a batch holds one large histogram at a time.
const SMALL: usize = 1 << 20;
/// What a thread takes for its orbits and logs.
const THREAD_BYTES: usize = (2 << 20) + Backlogs::SPARE_BYTES;

/// Loops that store to computed places take this many lanes at a time, and load all before they store any. Many
/// machines, and most virtual ones, let no load pass a store whose address is not yet known.
const RUN: usize = 8;

/// The present value of each lane's counter, which then goes up by one.
#[inline(always)]
fn take_turns(indices: [u32; RUN], counters: &mut [u32]) -> [u32; RUN] {
    let mut turns = [0; RUN];
    for (turn, index) in turns.iter_mut().zip(indices) {
        let counter = &mut counters[index as usize];
        (*turn, *counter) = (*counter, *counter + 1);
    }
    turns
}

/// Works on the caller's rayon pool.
#[derive(Default)]
pub struct Cpu {
    turn: Mutex<()>,
    /// Each canvas holds a clone, so this counts them.
    canvases: Arc<()>,
}

impl Executor for Cpu {
    fn name(&self) -> &'static str {
        "cpu"
    }

    fn prepare(&self, _: &Plan) -> Result<(), RenderError> {
        Ok(())
    }

    fn appetite(&self, plan: &Plan) -> Result<Appetite, RenderError> {
        let (grid, threads) = (plan.grid, rayon::current_num_threads());
        // Each sum that passes 2^31 may double its stripe, which is under a hundredth of the bins unless they are few.
        let weight_bits = if plan.systems.iter().any(|system| system.weighted) { WEIGHT_BITS } else { 0 };
        let samples = plan.steps.saturating_mul(plan.genome.layers.len() as u64);
        let wide_stripes = (samples >> (31 - COLORS.ilog2() - weight_bits)).min(MOST_STRIPES as u64 / 2) as usize;
        // A developing band keeps the rows of cells that the filters reach or, with several passes, all of its own.
        let reached = 4 * grid.gutter + 2 * grid.supersample + 8;
        let rows = if grid.passes == 1 { reached } else { 8 * reached + 32 * grid.supersample };
        let scratch = threads * (THREAD_BYTES + 16 * rows as usize * grid.columns() as usize);
        Ok(Appetite {
            card: None,
            bin_bytes: 16 + Backlogs::BIN_BYTES + (16 * wide_stripes).div_ceil(MOST_STRIPES / 2),
            least_scratch: scratch,
            best_scratch: scratch,
            orbits: 128 * threads as u64,
        })
    }

    fn canvas(&self, plan: &Plan, window: Window) -> Result<Box<dyn Canvas + '_>, RenderError> {
        // A pool's thread may start another picture while it waits for this one, so it must not hold the turn.
        let waits = window.bins() > SMALL && rayon::current_thread_index().is_none();
        let turn = waits.then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner));
        let bins = Bins::new(window.bins())?;
        Ok(Box::new(CpuCanvas {
            backlogs: Backlogs::new(&bins, plan.steps)?,
            bins,
            window,
            canvases: self.canvases.clone(),
            _turn: turn,
        }))
    }
}

struct CpuCanvas<'a> {
    window: Window,
    bins: Bins,
    backlogs: Backlogs,
    canvases: Arc<()>,
    _turn: Option<MutexGuard<'a, ()>>,
}

impl CpuCanvas<'_> {
    fn run<R: Width>(&mut self, system: &System, steps: Range<u64>, progress: Progress) -> Tally {
        let (orbits, ticks) = system.course(steps.clone());
        // Larger groups are quicker, so pictures that are drawn side by side share the threads out.
        let threads = rayon::current_num_threads().div_ceil(Arc::strong_count(&self.canvases) - 1);
        let count = orbits.len().div_ceil(GROUP).next_multiple_of(threads);
        let groups: Vec<_> = split(orbits, count).collect();
        let tapes = Tapes::<R>::new(system, &self.window, groups.iter().map(Range::len).max().unwrap_or(0));
        let stripes = Stripes::open(&mut self.bins, &mut self.backlogs, system);
        let run = |orbits| {
            let tally = tapes.run(orbits, &ticks, &stripes);
            progress(tally.steps);
            tally
        };
        let tally = groups.into_par_iter().with_max_len(1).map(run).sum();
        stripes.close();
        tally
    }
}

impl Canvas for CpuCanvas<'_> {
    fn iterate(&mut self, system: &System, steps: Range<u64>, progress: Progress) -> Result<Tally, RenderError> {
        Ok(if system.code.double {
            self.run::<f64>(system, steps, progress)
        } else {
            self.run::<f32>(system, steps, progress)
        })
    }

    fn read(&mut self, first: usize, sums: &mut [Sums]) -> Result<(), RenderError> {
        self.bins.read(first, sums);
        Ok(())
    }

    fn write(&mut self, first: usize, sums: &[Sums]) -> Result<(), RenderError> {
        self.bins.write(first, sums);
        Ok(())
    }

    fn develop(&mut self, darkroom: &Darkroom, rows: Range<u32>, pixels: &mut [u8]) -> Result<(), RenderError> {
        develop::develop(darkroom, &self.window, &self.bins, rows, pixels);
        Ok(())
    }
}

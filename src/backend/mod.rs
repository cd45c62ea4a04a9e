//! The two executors of a plan, behind one interface. Given the same calls they give the same bytes.

pub mod cpu;
pub mod cuda;

use std::ops::Range;

use crate::render::RenderError;
use crate::render::darkroom::Darkroom;
use crate::render::grid::Window;
use crate::render::plan::{Plan, Tally};
use crate::render::system::System;

/// A bin's red, green, blue and alpha sums.
pub type Sums = [u64; 4];

/// Is told, from any thread, of each batch of steps that is finished.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// What an executor needs to draw a plan. Amounts of memory are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Appetite {
    /// The room for a canvas on the card, or `None` if canvases are on the host.
    pub card: Option<usize>,
    /// What a canvas takes at most for each bin.
    pub bin_bytes: usize,
    /// What a canvas needs beside its bins, and what it is fastest with.
    pub least_scratch: usize,
    pub best_scratch: usize,
    /// How many orbits keep it busy.
    pub orbits: u64,
}

pub trait Executor: Sync {
    /// `cpu` or `cuda`.
    fn name(&self) -> &'static str;

    /// Compiles what the plan needs. Several threads may do this at once, also while another is drawing.
    fn prepare(&self, plan: &Plan) -> Result<(), RenderError>;

    /// What the plan's canvases will need. This does not wait for other pictures.
    fn appetite(&self, plan: &Plan) -> Result<Appetite, RenderError>;

    /// An empty histogram for a window of the plan's grid. This may wait until another canvas is dropped.
    fn canvas(&self, plan: &Plan, window: Window) -> Result<Box<dyn Canvas + '_>, RenderError>;
}

/// A histogram in an executor's memory.
pub trait Canvas {
    /// Runs a range of one system's steps and plots their samples.
    fn iterate(&mut self, system: &System, steps: Range<u64>, progress: Progress) -> Result<Tally, RenderError>;

    /// Copies out the bins from number `first` on.
    fn read(&mut self, first: usize, sums: &mut [Sums]) -> Result<(), RenderError>;

    /// Replaces the bins from number `first` on.
    fn write(&mut self, first: usize, sums: &[Sums]) -> Result<(), RenderError>;

    /// Makes rows of the image. The window must hold their [`Darkroom::bin_rows`].
    fn develop(&mut self, darkroom: &Darkroom, rows: Range<u32>, pixels: &mut [u8]) -> Result<(), RenderError>;

    /// Runs a range of a plan's steps.
    fn draw(&mut self, plan: &Plan, steps: Range<u64>, progress: Progress) -> Result<Tally, RenderError> {
        let mut tally = Tally::default();
        for (system, steps) in plan.shares(steps) {
            tally += self.iterate(system, steps, progress)?;
        }
        Ok(tally)
    }
}

/// Cuts a range into `count` parts of nearly one length.
pub fn split(range: Range<u32>, count: usize) -> impl Iterator<Item = Range<u32>> {
    let count = count.min(range.len());
    let edge = move |part: usize| range.start + (range.len() * part / count) as u32;
    (0..count).map(move |part| edge(part)..edge(part + 1))
}

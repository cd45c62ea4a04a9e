//! Draws a picture tile by tile, and develops it band by band.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::budget::Lease;
use super::deposit::WEIGHT_BITS;
use super::error::RenderError;
use super::grid::Window;
use super::picture::{Picture, Stats};
use super::plan::{Plan, Tally};
use super::system::System;
use super::tiling::{BANDS, Tiling};
use crate::backend::{Canvas, Executor};
use crate::output::{Image, Layout};

/// Takes a picture's rows from the top down, as [`Encoder::write_band`](crate::output::Encoder::write_band) does.
pub type Sink<'a, E> = &'a mut (dyn FnMut(&[u8]) -> Result<(), E> + Send);

/// Gives a canvas with a window's finished sums, and keeps the easel's tally up to date.
type Fill<'f, 'a, E> = &'f mut dyn FnMut(&mut Easel<'a>, Window) -> Result<Box<dyn Canvas + 'a>, E>;

/// A picture that is ready to be drawn: its kernels are compiled, and its memory is set aside.
pub struct Easel<'a> {
    pub(crate) plan: Plan,
    pub(crate) tiling: Tiling,
    pub(crate) stats: Stats,
    executor: &'a dyn Executor,
    lease: Lease<'a>,
    /// The rows of bins that the tiles so far have covered.
    drawn_rows: u32,
}

impl<'a> Easel<'a> {
    pub(super) fn new(
        plan: Plan,
        executor: &'a dyn Executor,
        tiling: Tiling,
        lease: Lease<'a>,
        compile: Duration,
    ) -> Easel<'a> {
        let (tally, iterate, filter) = Default::default();
        let stats = Stats { backend: executor.name(), tally, compile, iterate, filter };
        Easel { plan, tiling, stats, executor, lease, drawn_rows: 0 }
    }

    /// How many tiles the picture is drawn in. Each runs all of its steps.
    pub fn tiles(&self) -> usize {
        self.tiling.count
    }

    /// Draws the picture and hands it over in bands. `sink` works on another thread while the next band is made.
    pub fn stream<E: From<RenderError> + Send>(
        self,
        progress: &(dyn Fn(f64) + Sync),
        sink: Sink<E>,
    ) -> Result<Stats, E> {
        self.stream_from(&mut |easel, window| Ok(easel.draw_tile(window, progress)?), sink)
    }

    pub(super) fn picture(mut self, progress: &(dyn Fn(f64) + Sync)) -> Result<Picture, RenderError> {
        let data = self.pixels(&mut |easel, window| easel.draw_tile(window, progress))?;
        let Layout { size, alpha, depth } = self.layout();
        Ok(Picture { image: Image { size, alpha, depth, data }, stats: self.stats })
    }

    pub(crate) fn stream_from<E: From<RenderError> + Send>(
        mut self,
        fill: Fill<'_, 'a, E>,
        sink: Sink<E>,
    ) -> Result<Stats, E> {
        let layout = self.layout();
        if self.tiling.band_rows == layout.size[1] as usize {
            return sink(&self.pixels(fill)?).map(|()| self.stats);
        }
        let ((send_full, full), (send_empty, empty)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        for _ in 0..BANDS {
            send_empty.send(vec![0; self.tiling.band_rows * layout.row_bytes()]).ok();
        }
        thread::scope(|scope| {
            // A sink that fails hangs up, which ends the developing.
            let sinking = scope.spawn(move || {
                full.into_iter().try_for_each(|band| sink(&band).map(|()| send_empty.send(band).unwrap_or(())))
            });
            let take = |bytes| {
                let mut band: Vec<u8> = empty.recv().ok()?;
                band.resize(bytes, 0);
                Some(band)
            };
            let developed = self.develop(fill, take, move |band| send_full.send(band).ok());
            let sunk = sinking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            developed.and(sunk).map(|()| self.stats)
        })
    }

    /// An empty canvas. The last one must have been dropped.
    pub(crate) fn canvas(&self, window: &Window) -> Result<Box<dyn Canvas + 'a>, RenderError> {
        self.executor.canvas(&self.plan, window.clone())
    }

    fn layout(&self) -> Layout {
        self.plan.settings.layout(self.plan.grid.size)
    }

    fn pixels<E: From<RenderError>>(&mut self, fill: Fill<'_, 'a, E>) -> Result<Vec<u8>, E> {
        let mut pixels = vec![0; self.layout().bytes()];
        let mut rest = &mut pixels[..];
        self.develop(fill, |bytes| rest.split_off_mut(..bytes), |_| Some(()))?;
        Ok(pixels)
    }

    /// Develops each band into a buffer from `take`, and passes that to `give`. Either may end the work with `None`.
    fn develop<E: From<RenderError>, B: AsMut<[u8]>>(
        &mut self,
        fill: Fill<'_, 'a, E>,
        mut take: impl FnMut(usize) -> Option<B>,
        mut give: impl FnMut(B) -> Option<()>,
    ) -> Result<(), E> {
        let (tiling, mut known) = (self.tiling, None);
        'tiles: for (rows, window) in tiling.tiles() {
            let mut canvas = fill(self, window)?;
            let darkroom = known.take().map_or_else(|| self.plan.darkroom(&self.stats.tally), Ok)?;
            for top in rows.clone().step_by(tiling.band_rows) {
                let rows = top..rows.end.min(top + tiling.band_rows as u32);
                let Some(mut band) = take(rows.len() * darkroom.layout.row_bytes()) else { break 'tiles };
                let started = Instant::now();
                canvas.develop(&darkroom, rows, band.as_mut())?;
                self.stats.filter += started.elapsed();
                let Some(()) = give(band) else { break 'tiles };
            }
            known = Some(darkroom);
        }
        self.lease.give_back(tiling.canvas_bytes);
        Ok(())
    }

    fn draw_tile(
        &mut self,
        window: Window,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Box<dyn Canvas + 'a>, RenderError> {
        let (mut canvas, plan) = (self.canvas(&window)?, &self.plan);
        let (started, all) = (Instant::now(), plan.steps as f64 * (plan.genome.layers.len() * self.tiles()) as f64);
        let tally = canvas.draw(plan, 0..plan.steps, &|steps| progress(steps as f64 / all))?;
        let new = tally.plotted - self.plotted_before(&mut *canvas, &window)?;
        self.stats.tally = Tally { plotted: self.stats.tally.plotted + new, ..tally };
        self.stats.iterate += started.elapsed();
        self.drawn_rows = window.rows.end;
        Ok(canvas)
    }

    /// The samples in the rows that earlier tiles held too, going by their alpha: too few if some are faint.
    fn plotted_before(&self, canvas: &mut dyn Canvas, window: &Window) -> Result<u64, RenderError> {
        if self.drawn_rows <= window.rows.start {
            return Ok(0);
        }
        let (mut sums, mut alpha) = (vec![[0; 4]; window.grid.columns() as usize], 0);
        for pass in 0..window.grid.passes {
            for row in window.rows.start..self.drawn_rows {
                canvas.read(window.start_of(pass, row), &mut sums)?;
                alpha += sums.iter().map(|sums| u128::from(sums[3])).sum::<u128>();
            }
        }
        let heaviest = |system: &System| {
            let most = system.colors.iter().flat_map(|(_, table)| table.iter()).map(|color| color[3]).max();
            u128::from(most.unwrap_or(0)) << if system.weighted { WEIGHT_BITS } else { 0 }
        };
        Ok((alpha / self.plan.systems.iter().map(heaviest).fold(1, u128::max)) as u64)
    }
}

//! How a histogram becomes an image.
//!
//! Both back ends take these steps, and add floats in this order, so that their results are equal:
//! 1. `tone::EXPOSE` log-scales each bin that was hit.
//! 2. Each is spread by its kernel. A cell sums what reaches it by pass, then row, then column.
//! 3. With early clipping, `tone::TONE` maps each cell.
//! 4. The taps are applied across, then down, each from first to last.
//! 5. Without early clipping, `tone::TONE` maps each pixel.

use std::ops::Range;

use super::camera::pixels_per_unit;
use super::error::RenderError;
use super::estimator::Kernels;
use super::filter::Taps;
use super::grid::Grid;
use super::settings::Settings;
use super::tone;
use crate::genome::Genome;
use crate::output::Layout;

pub struct Darkroom {
    pub grid: Grid,
    pub kernels: Option<Kernels>,
    pub taps: Taps,
    /// The bin at which the first pixel's taps start, on either axis.
    pub offset: u32,
    pub expose: Vec<f32>,
    pub tone: Vec<f32>,
    pub tone_pool: Vec<f32>,
    pub early_clip: bool,
    pub layout: Layout,
}

impl Darkroom {
    /// The grid whose gutter is just wide enough for the genome's filters.
    pub fn grid_for(genome: &Genome) -> Grid {
        let Genome { size, supersample, passes, .. } = *genome;
        let overhang = Taps::new(&genome.filter, supersample, genome.camera.pixel_aspect).overhang(supersample);
        let gutter = Kernels::gutter(&genome.estimator, supersample).max(overhang.max(0).unsigned_abs());
        Grid { size, supersample, gutter, passes }
    }

    /// For a histogram of `samples` samples, in which one hit adds `hit` to a sum. Its gutter may be wider than needed.
    pub fn new(
        genome: &Genome,
        settings: &Settings,
        grid: Grid,
        samples: f64,
        hit: f64,
    ) -> Result<Darkroom, RenderError> {
        let needed = Darkroom::grid_for(genome).gutter;
        if needed > grid.gutter {
            let has = grid.gutter;
            return Err(RenderError::Genome(format!(
                "these filters need a gutter of {needed} bins, and the histogram has {has}"
            )));
        }
        let kernels = Kernels::new(&genome.estimator, grid.supersample);
        let taps = Taps::new(&genome.filter, grid.supersample, genome.camera.pixel_aspect);
        let bins_per_area =
            pixels_per_unit(&genome.camera).map(|pixels| pixels * f64::from(grid.supersample)).iter().product::<f64>();
        let density_scale =
            genome.tone.density_scale.unwrap_or(bins_per_area * f64::from(grid.passes) / samples.max(1.0));
        let (tone, tone_pool) = tone::bind_tone(genome, settings);
        Ok(Darkroom {
            grid,
            expose: tone::bind_expose(genome, kernels.as_ref(), density_scale, samples, hit),
            kernels,
            offset: grid.gutter.wrapping_add_signed(-taps.overhang(grid.supersample)),
            taps,
            tone,
            tone_pool,
            early_clip: genome.tone.early_clip,
            layout: settings.layout(grid.size),
        })
    }

    /// How far density estimation spreads a bin.
    pub fn reach(&self) -> u32 {
        self.kernels.as_ref().map_or(0, Kernels::reach)
    }

    /// The rows of bins that spread into one row of pixels: about as many as neighbouring bands both expose.
    pub fn halo(&self) -> usize {
        2 * self.reach() as usize + self.taps.down.len()
    }

    /// How far around a bin hits are counted to choose its kernel.
    pub fn neighbourhood(&self) -> u32 {
        if self.kernels.is_some() { self.grid.supersample / 2 } else { 0 }
    }

    /// The rows of cells that the taps of these rows of pixels read.
    pub fn cell_rows(&self, pixel_rows: &Range<u32>) -> Range<u32> {
        let first = |row: u32| self.offset + row * self.grid.supersample;
        first(pixel_rows.start)..first(pixel_rows.end - 1) + self.taps.down.len() as u32
    }

    /// These rows and `by` more on each side, as far as the grid goes.
    pub fn widened(&self, rows: &Range<u32>, by: u32) -> Range<u32> {
        rows.start.saturating_sub(by)..(rows.end + by).min(self.grid.rows())
    }

    /// The rows of bins that these rows of pixels depend on: what a tile must hold.
    pub fn bin_rows(&self, pixel_rows: &Range<u32>) -> Range<u32> {
        self.widened(&self.cell_rows(pixel_rows), self.reach() + self.neighbourhood())
    }
}

//! Turns the histogram into pixels on the GPU, a band at a time.

use std::ops::Range;

use bytemuck::cast_slice;

use super::driver::Address;
use super::source::{Develop, TILE};
use super::{CudaCanvas, CudaError};
use crate::backend::{Sums, split};
use crate::render::darkroom::Darkroom;

const THREADS: u32 = 256;
/// The most bytes that a band's buffers take for each of its bins: two cells, a filtered one, a pixel and a kernel.
pub(super) const BYTES_PER_BIN: usize = 3 * 16 + 16 + 4;
/// Larger bands are no faster.
const MOST_BINS: usize = 16 << 20;

/// `Band` of `cuda/develop.cu`.
#[repr(C)]
struct Band {
    histogram: Address,
    kernels: Address,
    weights: Address,
    across: Address,
    down: Address,
    pool: Address,
    expose: Address,
    tone: Address,
    exposed: Address,
    cells: Address,
    filtered: Address,
    choices: Address,
    reaches: Address,
    pixels: Address,
    columns: u32,
    grid_rows: u32,
    window_top: u32,
    source_top: u32,
    source_rows: u32,
    cell_top: u32,
    cell_rows: u32,
    pixel_rows: u32,
    width: u32,
    supersample: u32,
    offset: u32,
    taps: u32,
    neighbourhood: u32,
    reach: u32,
    estimates: u32,
    is_first_pass: u32,
    early_clip: u32,
    channels: u32,
    sample_bytes: u32,
}

impl CudaCanvas<'_> {
    pub(super) fn develop_rows(
        &mut self,
        darkroom: &Darkroom,
        rows: Range<u32>,
        mut image: &mut [u8],
    ) -> Result<(), CudaError> {
        let (cuda, workspace, grid) = (self.cuda, &mut *self.workspace, darkroom.grid);
        let (stream, columns, estimator) = (&workspace.streams[0], grid.columns(), darkroom.kernels.as_ref());
        let parts = [
            estimator.map_or(&[][..], |all| cast_slice(&all.kernels)),
            estimator.map_or(&[][..], |all| cast_slice(&all.weights)),
            cast_slice(&darkroom.taps.across),
            cast_slice(&darkroom.taps.down),
            cast_slice(&darkroom.tone_pool),
            cast_slice(&darkroom.expose),
            cast_slice(&darkroom.tone),
        ];
        let [kernels, weights, across, down, pool, expose, tone] = workspace.uploads.fill(stream, parts)?;

        let most_rows = (self.spare_bytes / BYTES_PER_BIN).min(MOST_BINS) / columns as usize;
        let height = (most_rows.saturating_sub(darkroom.halo()) / grid.supersample as usize).max(8);
        for rows in split(rows.clone(), rows.len().div_ceil(height)) {
            let cell_rows = darkroom.cell_rows(&rows);
            let sources = darkroom.widened(&cell_rows, darkroom.reach());
            let tiles = |rows: &Range<u32>| columns.div_ceil(TILE[0]) * (rows.len() as u32).div_ceil(TILE[1]);
            let (source_bins, cell_count) = (sources.len() * columns as usize, cell_rows.len() * columns as usize);
            let (filtered_count, bytes) =
                (cell_rows.len() * grid.size[0] as usize, rows.len() * darkroom.layout.row_bytes());
            let (spread_bins, reach_bytes) =
                (if estimator.is_some() { source_bins } else { 0 }, 4 * tiles(&sources) as usize);
            let sizes = [16 * spread_bins, 16 * cell_count, 16 * filtered_count, 2 * spread_bins, reach_bytes, bytes];
            let [exposed, cells, filtered, choices, reaches, pixels] = workspace.scratch.carve(sizes)?;
            let mut band = Band {
                histogram: 0,
                kernels,
                weights,
                across,
                down,
                pool,
                expose,
                tone,
                exposed,
                cells,
                filtered,
                choices,
                reaches,
                pixels,
                columns,
                grid_rows: grid.rows(),
                window_top: self.window.rows.start,
                source_top: sources.start,
                source_rows: sources.len() as u32,
                cell_top: cell_rows.start,
                cell_rows: cell_rows.len() as u32,
                pixel_rows: rows.len() as u32,
                width: grid.size[0],
                supersample: grid.supersample,
                offset: darkroom.offset,
                taps: darkroom.taps.down.len() as u32,
                neighbourhood: darkroom.neighbourhood(),
                reach: darkroom.reach(),
                estimates: estimator.is_some().into(),
                is_first_pass: 1,
                early_clip: darkroom.early_clip.into(),
                channels: darkroom.layout.channels() as u32,
                sample_bytes: darkroom.layout.depth.bytes() as u32,
            };
            let launch = |part: Develop, name, threads: usize, band: &Band| {
                let module = cuda.module(part.source())?;
                // SAFETY: the buffers were sized above for this band, and the window holds its bins.
                unsafe {
                    stream.launch(module.kernel(name)?, threads.div_ceil(THREADS as usize) as u32, THREADS, 0, band)
                }
            };
            for pass in 0..grid.passes {
                let first_bin = self.window.start_of(pass, self.window.rows.start);
                band.histogram = workspace.histogram.address + (first_bin * size_of::<Sums>()) as Address;
                band.is_first_pass = (pass == 0).into();
                stream.clear(reaches, reach_bytes)?;
                launch(Develop::Expose, "expose", source_bins, &band)?;
                if estimator.is_some() {
                    launch(Develop::Spread, "spread", 32 * tiles(&cell_rows) as usize, &band)?;
                }
            }
            if darkroom.early_clip {
                launch(Develop::Clip, "clip_early", cell_count, &band)?;
            }
            launch(Develop::Filter, "filter_across", filtered_count, &band)?;
            launch(Develop::Filter, "finish", rows.len() * grid.size[0] as usize, &band)?;
            stream.download(pixels, image.split_off_mut(..bytes).expect("the image has room for its rows"))?;
        }
        Ok(())
    }
}

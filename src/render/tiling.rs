//! Fits a render into memory, by cutting it into tiles: bands of rows, for each of which all steps are run.

use std::ops::Range;

use super::error::RenderError;
use super::estimator::Kernels;
use super::filter::Taps;
use super::grid::{Grid, Window};
use super::plan::Plan;
use crate::backend::cuda::CONTEXT_BYTES;
use crate::backend::{Appetite, split};

/// What the program takes before it draws anything.
const PROGRAM_BYTES: usize = 24_000_000;
/// The bands of pixels in flight: one is developed, one waits and one is encoded.
pub const BANDS: usize = 3;
/// Lower bands spend most of their time on the rows that their filters share, and larger ones are no faster.
const LEAST_BAND_ROWS: usize = 32;
const MOST_BAND_BYTES: usize = 48 << 20;
/// The most that a bin takes on its way to or from a file, in all its forms, and the most bins to move at once.
const FILE_BIN_BYTES: usize = 128;
const MOST_FILE_BINS: usize = 2 << 20;

/// What a caller asks of a render, as far as memory goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// The image is kept whole, and not handed over in bands.
    pub whole_image: bool,
    /// Sums are read from files or written to one.
    pub files: bool,
    pub one_tile: bool,
    /// No step is run.
    pub develops_only: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    grid: Grid,
    /// The rows of bins that a tile holds above and below its own, for the filters.
    halo: u32,
    pub count: usize,
    /// The rows of pixels to develop at once, and the rows of bins to move to or from a file at once.
    pub band_rows: usize,
    pub file_rows: usize,
    /// How many orbits keep the executor busy.
    pub orbits: u64,
    /// The host's bytes for a canvas, for the rest of this picture, and for all pictures together.
    pub canvas_bytes: usize,
    pub buffer_bytes: usize,
    pub shared_bytes: usize,
}

fn check(needed: usize, room: usize, place: &str, demands: Demands) -> Result<(), RenderError> {
    let how = if demands.one_tile { "in one tile, as a time budget requires" } else { "even in tiles" };
    let [needed_mb, room_mb] = [needed.div_ceil(1_000_000), room / 1_000_000];
    let refusal = || format!("the picture needs {needed_mb} MB of {place} {how}, and {room_mb} MB are free to use");
    if needed <= room { Ok(()) } else { Err(RenderError::Memory(refusal())) }
}

impl Tiling {
    /// The fewest tiles that fit the executor's card and `host` bytes, of which some are `taken`.
    pub fn new(
        plan: &Plan,
        appetite: Appetite,
        host: usize,
        taken: usize,
        demands: Demands,
    ) -> Result<Tiling, RenderError> {
        let Appetite { card, bin_bytes, least_scratch, best_scratch, orbits } = appetite;
        let (grid, genome, layout) = (plan.grid, &plan.genome, plan.settings.layout(plan.grid.size));
        let taps = Taps::new(&genome.filter, grid.supersample, genome.camera.pixel_aspect);
        let spread = Kernels::gutter(&genome.estimator, grid.supersample);
        let halo = spread + taps.overhang(grid.supersample).max(0).unsigned_abs();
        let [height, supersample, halos, all_rows] =
            [grid.size[1], grid.supersample, 2 * halo, grid.rows()].map(|count| count as usize);
        let row_bins = grid.columns() as usize * grid.passes as usize;

        let bins = |rows: usize| (rows * supersample + halos).min(all_rows) * row_bins;
        let canvas = |rows: usize| bins(rows) * bin_bytes + least_scratch;
        let on_host = |rows: usize| if card.is_some() { 0 } else { canvas(rows) };
        let buffers = |band_rows: usize, file_rows: usize| {
            // An encoder's output takes up to a band more.
            let pixel_rows = if demands.whole_image { height } else { (BANDS * band_rows).min(height) + band_rows };
            let kernels = 64 * (2 * spread as usize + 1).pow(2);
            let file = if demands.files { file_rows * row_bins * FILE_BIN_BYTES } else { 0 };
            pixel_rows * layout.row_bytes() + kernels + file
        };

        // A lower tile would be mostly halo.
        let least_rows = if demands.one_tile { height } else { halos.div_ceil(supersample).max(8).min(height) };
        let (fixed, least_band) = (PROGRAM_BYTES + taken, LEAST_BAND_ROWS.min(height));
        let least_host = fixed + on_host(least_rows) + buffers(least_band, 1);
        if bins(least_rows) > Window::MOST_BINS {
            let (needed, most) = (bins(least_rows), Window::MOST_BINS);
            return Err(RenderError::Memory(format!(
                "the picture needs a tile of {needed} bins, and one holds {most}"
            )));
        }
        if let Some(room) = card {
            check(canvas(least_rows) + CONTEXT_BYTES, room + CONTEXT_BYTES.min(host), "the GPU's memory", demands)?;
        }
        check(least_host, host, "memory", demands)?;

        // Larger buffers get what a whole histogram leaves or, where there must be tiles, a small share.
        let spare = host - least_host;
        let each = spare.checked_sub(on_host(height) - on_host(least_rows)).unwrap_or(spare / 8) / 2;
        let band_rows = (least_band + (each / (BANDS + 1)).min(MOST_BAND_BYTES) / layout.row_bytes()).min(height);
        let file_rows = (1 + (each / FILE_BIN_BYTES).min(MOST_FILE_BINS) / row_bins).min(all_rows);
        let buffer_bytes = buffers(band_rows, file_rows);

        let room = card.unwrap_or(host - fixed - buffer_bytes);
        let most_bins = |scratch: usize| (room.saturating_sub(scratch) / bin_bytes).min(Window::MOST_BINS);
        // A second tile doubles the work, which costs more than cramped scratch does.
        let rows = match bins(height) <= most_bins(least_scratch.max(best_scratch / 4)) {
            true => height,
            false => ((most_bins(best_scratch) / row_bins).saturating_sub(halos) / supersample).max(least_rows),
        };
        let count = height.div_ceil(rows);
        Ok(Tiling {
            grid,
            halo,
            count,
            band_rows: if demands.whole_image { height } else { band_rows },
            file_rows,
            orbits,
            canvas_bytes: on_host(height.div_ceil(count)),
            buffer_bytes,
            shared_bytes: host - fixed,
        })
    }

    /// Each tile's rows of pixels, and its bins with `halo` more rows on each side.
    fn cut(self, halo: u32) -> impl Iterator<Item = (Range<u32>, Window)> {
        let grid = self.grid;
        let edge = move |row: u32| match row {
            0 => 0,
            _ if row == grid.size[1] => grid.rows(),
            _ => grid.gutter + row * grid.supersample,
        };
        split(0..grid.size[1], self.count).map(move |pixels| {
            let rows = edge(pixels.start).saturating_sub(halo)..grid.rows().min(edge(pixels.end) + halo);
            (pixels, Window { grid, rows })
        })
    }

    /// Each tile's rows of pixels, and a window with all the bins that they depend on.
    pub fn tiles(self) -> impl Iterator<Item = (Range<u32>, Window)> {
        self.cut(self.halo)
    }

    /// Windows, no larger than the tiles', that hold each bin once.
    pub fn parts(self) -> impl Iterator<Item = Window> {
        self.cut(0).map(|(_, window)| window)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{ReadOptions, read};
    use crate::render::{Settings, Tally};

    fn plan(attributes: &str) -> Plan {
        let xml =
            format!(r#"<flame {attributes}><xform weight="1" linear="1"/><color index="0" rgb="9 9 9"/></flame>"#);
        let genome = read(xml.as_bytes(), &ReadOptions::default()).unwrap().remove(0).genome.unwrap();
        Plan::new(&genome.into(), &Settings::default()).unwrap()
    }

    fn card(room: usize) -> Appetite {
        let (least_scratch, best_scratch) = (32 << 20, (room / 4).min(2 << 30));
        Appetite { card: Some(room), bin_bytes: 32, least_scratch, best_scratch, orbits: 1 }
    }

    #[test]
    fn tiles_fit_the_card_and_hold_what_their_pixels_need() {
        for attributes in [
            r#"size="18000 12000" supersample="2""#,
            r#"size="15001 10001" supersample="3" filter="4" estimator_radius="2.5" passes="2""#,
            r#"size="9000 7001" supersample="4" filter="0" estimator_radius="0""#,
        ] {
            let (plan, room) = (plan(attributes), 5_400_000_000);
            let darkroom = plan.darkroom(&Tally::default()).unwrap();
            let tiling = Tiling::new(&plan, card(room), 6_000_000_000, 0, Demands::default()).unwrap();
            assert!(
                tiling.count > 1 && tiling.buffer_bytes < plan.settings.layout(plan.grid.size).bytes() + (64 << 20)
            );
            for (pixels, window) in tiling.tiles() {
                let needed = darkroom.bin_rows(&pixels);
                assert!(window.rows.start <= needed.start && needed.end <= window.rows.end);
                assert!(window.bins() * 32 <= room * 3 / 4);
            }
            assert!(tiling.parts().flat_map(|window| window.rows).eq(0..plan.grid.rows()));
        }
    }

    #[test]
    fn a_large_card_is_tiled_only_past_the_bins_of_a_window() {
        let count = |size| Tiling::new(&plan(size), card(140 << 30), 1 << 40, 0, Demands::default()).unwrap().count;
        assert_eq!([r#"size="24000 16000""#, r#"size="40000 30000""#].map(count), [1, 2]);
    }
}

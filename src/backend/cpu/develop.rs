//! Turns bins into pixels on the CPU, in bands. `render::darkroom` gives the steps and the order of every sum.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use super::bins::Bins;
use super::stamps::{Cell, Quad, Stamps, add_scaled};
use crate::output::Depth;
use crate::render::darkroom::Darkroom;
use crate::render::grid::Window;
use crate::render::tone::{EXPOSE, TONE};
use crate::trace::simd::{one_at_a_time, vectorized};
use crate::trace::{Planes, Tape, Uniforms, Width, pitch_for};

fn pitch(darkroom: &Darkroom) -> usize {
    pitch_for(darkroom.grid.columns() as usize)
}

pub fn develop(darkroom: &Darkroom, window: &Window, bins: &Bins, rows: Range<u32>, pixels: &mut [u8]) {
    // A band exposes its neighbours' edge rows again, so it should be several times as high as they are.
    let halo = darkroom.halo().div_ceil(darkroom.grid.supersample as usize);
    let height = (6 * halo).max(32).min(rows.len().div_ceil(rayon::current_num_threads()));
    let stamps = darkroom.kernels.as_ref().map(Stamps::new);
    let tapes = [&EXPOSE, &TONE].map(|program| program.tape(pitch(darkroom)));
    let bands = pixels.par_chunks_mut(height * darkroom.layout.row_bytes()).enumerate().with_max_len(1);
    bands.for_each(|(index, pixels)| {
        let first = rows.start + (index * height) as u32;
        let mut band = Band::new(darkroom, &tapes, window, bins, first..rows.end.min(first + height as u32));
        vectorized(
            #[inline(always)]
            || band.develop(stamps.as_ref(), pixels),
        );
    });
}

/// Rows of cells, of which only the last few are kept.
struct Ring {
    quads: Vec<Quad>,
    /// In cells.
    width: usize,
    rows: u32,
}

impl Ring {
    fn new(width: usize, rows: u32) -> Ring {
        Ring { quads: vec![Quad::default(); width.div_ceil(4) * rows as usize], width, rows }
    }

    /// A row's first quad.
    #[inline(always)]
    fn start(&self, row: u32) -> usize {
        (row % self.rows) as usize * self.width.div_ceil(4)
    }

    #[inline(always)]
    fn quads(&mut self, row: u32) -> &mut [Quad] {
        let start = self.start(row);
        &mut self.quads[start..][..self.width.div_ceil(4)]
    }

    #[inline(always)]
    fn row(&mut self, row: u32) -> &mut [Cell] {
        let width = self.width;
        &mut bytemuck::cast_slice_mut(self.quads(row))[..width]
    }
}

/// Runs the two programs over a row.
struct Formulas<'a> {
    darkroom: &'a Darkroom,
    tapes: &'a [Tape<f32>; 2],
    /// Five for the inputs, then five for the outputs.
    planes: Planes<f32>,
}

impl Formulas<'_> {
    #[inline(always)]
    fn five(&mut self, first: usize, lanes: usize) -> [&mut [f32]; 5] {
        let mut planes = self.planes.values().chunks_mut(pitch(self.darkroom)).skip(first);
        from_fn(|_| &mut planes.next().expect("there are five planes")[..lanes])
    }

    #[inline(always)]
    fn inputs(&mut self, lanes: usize) -> [&mut [f32]; 5] {
        self.five(0, lanes)
    }

    #[inline(always)]
    fn run(&mut self, tape: usize, known: &[f32], lanes: usize) -> [&mut [f32]; 5] {
        let uniforms = Uniforms { known, shared: &[], pool: &self.darkroom.tone_pool };
        self.tapes[tape].run(&mut self.planes, [0, 5 * pitch(self.darkroom)], lanes, uniforms);
        self.five(5, lanes)
    }

    #[inline(always)]
    fn expose(&mut self, lanes: usize) -> [&mut [f32]; 5] {
        self.run(0, &self.darkroom.expose, lanes)
    }

    #[inline(always)]
    fn tone(&mut self, cells: &mut [Cell]) {
        let [red, green, blue, alpha, _] = self.inputs(cells.len());
        for (i, cell) in cells.iter().enumerate() {
            [red[i], green[i], blue[i], alpha[i]] = *cell;
        }
        let [red, green, blue, alpha, _] = self.run(1, &self.darkroom.tone, cells.len());
        for (i, cell) in cells.iter_mut().enumerate() {
            *cell = [red[i], green[i], blue[i], alpha[i]];
        }
    }
}

struct Band<'a> {
    darkroom: &'a Darkroom,
    window: &'a Window,
    bins: &'a Bins,
    pixel_rows: Range<u32>,
    cell_rows: Range<u32>,
    formulas: Formulas<'a>,
    /// The cells that bins are spread over, with a margin of the widest kernel's radius on each side.
    cells: Ring,
    /// Cells filtered across.
    filtered: Ring,
    /// A row's bins where some are too large for 31 bits, and the sums of alpha down each column's neighbourhood.
    wide: Vec<[u64; 4]>,
    alphas: Vec<u64>,
    /// The columns of a row's bins that were hit.
    hit: Vec<u32>,
}

impl<'a> Band<'a> {
    fn new(
        darkroom: &'a Darkroom,
        tapes: &'a [Tape<f32>; 2],
        window: &'a Window,
        bins: &'a Bins,
        pixel_rows: Range<u32>,
    ) -> Self {
        let (columns, reach, cell_rows) =
            (darkroom.grid.columns() as usize, darkroom.reach(), darkroom.cell_rows(&pixel_rows));
        // With several passes no row is finished until the last has reached it.
        let open_rows = if darkroom.grid.passes == 1 { 2 * reach + 1 } else { cell_rows.len() as u32 };
        Band {
            formulas: Formulas { darkroom, tapes, planes: Planes::new(10, pitch(darkroom)) },
            cells: Ring::new(columns + 2 * reach as usize, open_rows.min(cell_rows.len() as u32)),
            filtered: Ring::new(darkroom.grid.size[0] as usize, darkroom.taps.down.len() as u32),
            wide: vec![[0; 4]; columns],
            alphas: vec![0; columns + 2 * darkroom.neighbourhood() as usize],
            hit: vec![0; columns + 1],
            darkroom,
            window,
            bins,
            pixel_rows,
            cell_rows,
        }
    }

    #[inline(always)]
    fn develop(&mut self, stamps: Option<&Stamps>, pixels: &mut [u8]) {
        let darkroom = self.darkroom;
        let sources = darkroom.widened(&self.cell_rows, darkroom.reach());
        let (mut unfinished, mut next_pixels) = (self.cell_rows.start, self.pixel_rows.start);
        let mut line = vec![[0.0; 4]; darkroom.grid.size[0] as usize];
        for pass in 0..darkroom.grid.passes {
            for row in sources.clone() {
                match stamps {
                    Some(stamps) => self.spread_row(stamps, pass, row),
                    None => self.add_row(pass, row),
                }
                let is_final = |cells: u32| {
                    pass + 1 == darkroom.grid.passes && (cells + darkroom.reach() <= row || row + 1 == sources.end)
                };
                while unfinished < self.cell_rows.end && is_final(unfinished) {
                    self.filter_across(unfinished);
                    unfinished += 1;
                    let taps = darkroom.cell_rows(&(next_pixels..next_pixels + 1));
                    if taps.end == unfinished {
                        self.filter_down(taps, &mut line);
                        let at = (next_pixels - self.pixel_rows.start) as usize * darkroom.layout.row_bytes();
                        pack(darkroom, &line, &mut pixels[at..][..darkroom.layout.row_bytes()]);
                        next_pixels += 1;
                    }
                }
            }
        }
    }

    /// Puts a row's sums in the first four input planes.
    #[inline(always)]
    fn load(&mut self, pass: u32, row: u32) {
        let (first, columns) = (self.window.start_of(pass, row), self.wide.len());
        let [red, green, blue, alpha, _] = self.formulas.inputs(columns);
        if let Some(bins) = self.bins.narrow(first, columns) {
            for (i, sums) in bins.iter().enumerate() {
                [red[i], green[i], blue[i], alpha[i]] = from_fn(|c| sums[c].cast_signed() as f32);
            }
        } else {
            self.bins.read(first, &mut self.wide);
            for (i, sums) in self.wide.iter().enumerate() {
                [red[i], green[i], blue[i], alpha[i]] = from_fn(|c| sums[c].cast_signed() as f32);
            }
        }
    }

    #[inline(always)]
    fn add_row(&mut self, pass: u32, row: u32) {
        self.load(pass, row);
        let cells = self.cells.row(row);
        let [red, green, blue, alpha, _] = self.formulas.expose(cells.len());
        for (i, cell) in cells.iter_mut().enumerate() {
            *cell = [cell[0] + red[i], cell[1] + green[i], cell[2] + blue[i], cell[3] + alpha[i]];
        }
    }

    #[inline(always)]
    fn sum_alphas(&mut self, pass: u32, row: u32) {
        let margin = self.darkroom.neighbourhood();
        self.alphas.fill(0);
        for row in self.darkroom.widened(&(row..row + 1), margin) {
            let (first, alphas) = (self.window.start_of(pass, row), &mut self.alphas[margin as usize..]);
            if let Some(bins) = self.bins.narrow(first, self.wide.len()) {
                for (alpha, sums) in alphas.iter_mut().zip(bins) {
                    *alpha += u64::from(sums[3]);
                }
            } else {
                self.bins.read(first, &mut self.wide);
                alphas.iter_mut().zip(&self.wide).for_each(|(alpha, sums)| *alpha += sums[3]);
            }
        }
    }

    #[inline(always)]
    fn spread_row(&mut self, stamps: &Stamps, pass: u32, row: u32) {
        self.load(pass, row);
        self.sum_alphas(pass, row);
        let [red, green, blue, alpha, around] = self.formulas.inputs(self.wide.len());
        let (mut count, side) = (0, 2 * self.darkroom.neighbourhood() as usize + 1);
        for (column, &alpha) in alpha.iter().enumerate() {
            self.hit[count] = column as u32;
            count += usize::from(alpha > 0.0);
        }
        for (i, &column) in self.hit[..count].iter().enumerate() {
            let at = column as usize;
            (red[i], green[i], blue[i], alpha[i]) = (red[at], green[at], blue[at], alpha[at]);
            around[i] = self.alphas[at..at + side].iter().sum::<u64>().cast_signed() as f32;
        }
        let [red, green, blue, alpha, kernel] = self.formulas.expose(count);

        let (reach, rows) = (self.darkroom.reach(), &self.cell_rows);
        let targets = row.saturating_sub(reach).max(rows.start)..(row + reach + 1).min(rows.end);
        let starts: Vec<usize> = targets.clone().map(|target| self.cells.start(target)).collect();
        for (i, &column) in self.hit[..count].iter().enumerate() {
            let (cell, place) = (
                [red[i], green[i], blue[i], alpha[i]],
                [(column + reach) as isize, row as isize - targets.start as isize],
            );
            stamps.press(kernel[i].bits() as usize, cell, place, &starts, &mut self.cells.quads);
        }
    }

    /// Filters a finished row of cells, and clears it for reuse.
    #[inline(always)]
    fn filter_across(&mut self, row: u32) {
        let darkroom = self.darkroom;
        if darkroom.kernels.is_some() {
            self.cells.quads(row).iter_mut().for_each(Quad::finish);
        }
        let whole = self.cells.row(row);
        let cells = &mut whole[darkroom.reach() as usize..][..darkroom.grid.columns() as usize];
        if darkroom.early_clip {
            self.formulas.tone(cells);
        }
        let (sums, stride) = (self.filtered.row(row), darkroom.grid.supersample as usize);
        sums.fill([0.0; 4]);
        for (tap, &weight) in darkroom.taps.across.iter().enumerate() {
            for (sum, cells) in sums.iter_mut().zip(cells[darkroom.offset as usize + tap..].chunks(stride)) {
                add_scaled(sum, weight, cells[0]);
                one_at_a_time();
            }
        }
        self.cells.quads(row).fill(Quad::default());
    }

    #[inline(always)]
    fn filter_down(&mut self, rows: Range<u32>, line: &mut [Cell]) {
        line.fill([0.0; 4]);
        for (row, &weight) in rows.zip(&self.darkroom.taps.down) {
            for (sum, cell) in line.as_flattened_mut().iter_mut().zip(self.filtered.row(row).as_flattened()) {
                *sum = weight.mul_add(*cell, *sum);
            }
        }
        if !self.darkroom.early_clip {
            self.formulas.tone(line);
        }
    }
}

#[inline(always)]
fn pack(darkroom: &Darkroom, line: &[Cell], bytes: &mut [u8]) {
    #[inline(always)]
    fn each<const N: usize>(line: &[Cell], channels: usize, bytes: &mut [u8], encode: impl Fn(f32) -> [u8; N]) {
        let samples = bytes.as_chunks_mut::<N>().0;
        for (pixel, cell) in samples.chunks_exact_mut(channels).zip(line) {
            let encoded: [[u8; N]; 4] = from_fn(|c| encode(if cell[c] > 0.0 { cell[c] } else { 0.0 }));
            pixel[..3].copy_from_slice(&encoded[..3]);
            if let Some(alpha) = pixel.get_mut(3) {
                *alpha = encoded[3];
            }
        }
    }
    match darkroom.layout.depth {
        Depth::Eight => each(line, darkroom.layout.channels(), bytes, |level| [level.floor_int().min(255) as u8]),
        Depth::Sixteen => each(line, darkroom.layout.channels(), bytes, |level| {
            ((level * 257.0).floor_int().min(65535) as u16).to_be_bytes()
        }),
        Depth::Float => each(line, darkroom.layout.channels(), bytes, f32::to_le_bytes),
    }
}

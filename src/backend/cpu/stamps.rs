//! Density estimation's kernels, laid out so that the CPU adds one to four cells at a time.

use std::array::from_fn;

use crate::render::estimator::{Kernel, Kernels};
use crate::trace::simd::one_at_a_time;

pub type Cell = [f32; 4];

/// Four cells, on one cache line. While kernels are pressed on it, it holds their four reds, then their greens, and so on.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Quad([f32; 16]);

impl Quad {
    /// Puts each cell's channels together.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.0 = from_fn(|i| self.0[i % 4 * 4 + i / 4]);
        one_at_a_time();
    }
}

#[inline(always)]
pub fn add_scaled(sum: &mut Cell, weight: f32, cell: Cell) {
    *sum = from_fn(|c| weight.mul_add(cell[c], sum[c]));
}

/// One row of a kernel, without the zeros at its ends.
struct Line {
    /// Where its weights start. Three zeros lie on each side of them.
    start: u32,
    radius: u32,
}

pub struct Stamps {
    /// Here a kernel's start is its first line.
    kernels: Vec<Kernel>,
    lines: Vec<Line>,
    weights: Vec<f32>,
}

impl Stamps {
    pub fn new(all: &Kernels) -> Stamps {
        let mut stamps = Stamps { kernels: Vec::new(), lines: Vec::new(), weights: vec![0.0; 3] };
        for &Kernel { start, radius } in &all.kernels {
            stamps.kernels.push(Kernel { start: stamps.lines.len() as u32, radius });
            let side = 2 * radius as usize + 1;
            for row in all.weights[start as usize..].chunks(side).take(side) {
                let zeros = row[..side / 2].iter().take_while(|&&weight| weight == 0.0).count();
                stamps.lines.push(Line { start: stamps.weights.len() as u32, radius: radius - zeros as u32 });
                stamps.weights.extend(row[zeros..side - zeros].iter().chain(&[0.0; 3]));
            }
        }
        stamps
    }

    /// Spreads a cell about a column and row of the rows that begin at `starts`. The row may lie outside them.
    #[inline(always)]
    pub fn press(&self, kernel: usize, cell: Cell, [column, row]: [isize; 2], starts: &[usize], quads: &mut [Quad]) {
        let Kernel { start, radius } = self.kernels[kernel];
        let (top, cells): (_, [f32; 16]) = (row - radius as isize, from_fn(|i| cell[i / 4]));
        let lines = self.lines[start as usize..][..2 * radius as usize + 1].iter().skip((-top).max(0) as usize);
        for (line, &start) in lines.zip(starts.iter().skip(top.max(0) as usize)) {
            let (left, right) = (column as usize - line.radius as usize, column as usize + line.radius as usize);
            let weights = self.weights[line.start as usize - left % 4..].as_chunks::<4>().0;
            for (Quad(sums), weights) in quads[start + left / 4..=start + right / 4].iter_mut().zip(weights) {
                *sums = from_fn(|i| weights[i % 4].mul_add(cells[i], sums[i]));
                one_at_a_time();
            }
        }
    }
}

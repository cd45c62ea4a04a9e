//! The histogram's geometry.

use std::ops::Range;

/// The bins of a picture: `supersample` a pixel each way, and a gutter all round for the filters to draw on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The picture's width and height, in pixels.
    pub size: [u32; 2],
    pub supersample: u32,
    /// In bins.
    pub gutter: u32,
    /// The number of histograms, which are log-scaled separately.
    pub passes: u32,
}

impl Grid {
    pub fn columns(&self) -> u32 {
        self.size[0] * self.supersample + 2 * self.gutter
    }

    pub fn rows(&self) -> u32 {
        self.size[1] * self.supersample + 2 * self.gutter
    }

    pub fn whole(self) -> Window {
        Window { grid: self, rows: 0..self.rows() }
    }
}

/// Some rows of a grid. Its bins are numbered by pass, then row, then column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub grid: Grid,
    pub rows: Range<u32>,
}

impl Window {
    /// Bins are numbered in 32 bits, and the GPU's log has room for 30.
    pub const MOST_BINS: usize = 1_000_000_000;

    pub fn bins(&self) -> usize {
        self.start_of(self.grid.passes, self.rows.start)
    }

    /// The number of the first bin of one of the grid's rows.
    pub fn start_of(&self, pass: u32, row: u32) -> usize {
        (pass as usize * self.rows.len() + (row - self.rows.start) as usize) * self.grid.columns() as usize
    }
}

//! Repeatable noise: simplex noise, and the hashes that give each cell of a grid a number of its own.

use std::array::from_fn;
use std::sync::LazyLock;

use super::noise_data::{GRADIENTS, PERMUTATION};
use crate::variations::prelude::*;

/// Perlin's simplex noise, within ±1. The skew factors are cut short as in the plug-ins.
pub fn simplex(p: Xyz) -> F {
    // The permutation, then each coordinate of the gradients with the permutation's last round already applied.
    static TABLES: LazyLock<[[f64; 1024]; 4]> = LazyLock::new(|| {
        let gradient = |axis| PERMUTATION.map(|at| f64::from(GRADIENTS[3 * at as usize + axis]) / 32767.0);
        [PERMUTATION.map(f64::from), gradient(0), gradient(1), gradient(2)]
    });
    let [permutation, gx, gy, gz] = from_fn(|table| Table::fixed(&TABLES[table]));

    let skew = (p.x + p.y + p.z) * 0.333333;
    let cell = p.map(|axis| (axis + skew).floor());
    let unskew = (cell.x + cell.y + cell.z) * 0.1666666;
    let inside = p - cell.map(|axis| axis - unskew);
    // The way from the first corner to the last steps along the axes in order of size.
    let [xy, xz, yz] = [inside.x.lt(inside.y), inside.x.lt(inside.z), inside.y.lt(inside.z)].map(B::real);
    let rank = xyz(xy + xz, 1.0 - xy + yz, 2.0 - xz - yz);
    32.0 * repeat(4, 0.0, |sum: F, corner| {
        let step = rank.map(|rank| rank.lt(corner.real()).real());
        let (at, offset) = (cell + step, (inside - step).map(|axis| axis + corner.real() * 0.1666666));
        let wrap = |index: F| index.floor_int() & 1023;
        let index = wrap(at.x + permutation.get(wrap(at.y + permutation.get(wrap(at.z)))));
        let slope = xyz(gx.get(index), gy.get(index), gz.get(index)).dot(offset);
        (sum + (0.6 - offset.norm2()).max(0.0).square().square() * slope, true.into())
    })
}

/// The integer hash of Hugo Elias's noise tutorial, in [0, 1].
pub fn integer_hash(n: I) -> F {
    let n = (n << 13) ^ n;
    ((n * (n * n * 15731 + 789_221) + 1_376_312_589) & i32::MAX).real() / f64::from(i32::MAX)
}

/// Thomas Wang's integer hash with signed shifts, in [0, 1].
pub fn wang_hash(n: I) -> F {
    let n = (n ^ 61 ^ (n >> 16)) * 9;
    let n = (n ^ (n >> 4)) * 0x27d4_eb2d;
    (n ^ (n >> 15)).real() / f64::from(i32::MAX)
}

const STEEPNESS: f64 = 43758.5453;

fn hash_angle(p: Xy, seed: F) -> F {
    p.x * 12.9898 + p.y * 78.233 + seed
}

/// The hash of shader writers, in [0, 1). Single precision gives other values than double: see [`per_cell`].
pub fn sine_hash(p: Xy, seed: impl Into<F>) -> F {
    (hash_angle(p, seed.into()).sin() * STEEPNESS).fract()
}

/// The hash of (n, n) for the seed 1 + `drift`, with the sine's sign. A small drift keeps its digits at either width.
pub fn drifting_hash(n: F, drift: F) -> F {
    let start = per_cell(|cell| sine_hash(cell, 1.0))(xy(n, n));
    let angle = hash_angle(xy(n, n), 1.0 + drift);
    let change = (angle - drift * 0.5).cos() * (drift * 0.5).sin() * (2.0 * STEEPNESS);
    (start + change).fract() - angle.sin().lt(0.0).real()
}

/// A function's values at the whole-numbered points around the origin, computed on the host in double precision.
#[derive(Clone, Copy)]
pub struct Grid<const REACH: i32>(Table);

impl<const REACH: i32> Grid<REACH> {
    const WIDTH: i32 = 2 * REACH + 1;

    pub fn new(function: impl FnOnce(Xy) -> F) -> Self {
        Self(tabulate(Self::WIDTH.pow(2).cast_unsigned(), |index| {
            let row = ((index.real() + 0.5) / f64::from(Self::WIDTH)).floor();
            function(xy(index.real() - row * f64::from(Self::WIDTH), row).map(|axis| axis - f64::from(REACH)))
        }))
    }

    /// Looks up the values at most `steps` away from a cell each way. None may lie beyond `REACH`.
    pub fn around(self, cell: Xy, steps: i32) -> impl Fn([i32; 2]) -> F {
        let (index, corner) = ((cell.x + cell.y * f64::from(Self::WIDTH)).floor_near(), Self::WIDTH + 1);
        let run = self.0.run(index + (REACH - steps) * corner, (2 * steps * corner + 1).cast_unsigned());
        move |[right, up]| run((steps * corner + up * Self::WIDTH + right).cast_unsigned())
    }
}

/// The same function of a cell and of parameters, but with double precision's values near the origin at either width.
pub fn per_cell(function: impl Fn(Xy) -> F) -> impl Fn(Xy) -> F {
    const REACH: i32 = 24;
    let grid = Grid::<REACH>::new(&function);
    move |cell| select(cell.x.both_within(cell.y, f64::from(REACH)), grid.around(cell, 0)([0, 0]), function(cell))
}

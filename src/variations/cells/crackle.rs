//! crackle: a blurred disc, cut into Voronoi cells whose centres are a square grid moved about by noise.
//!
//! Lengths here are in units of the grid's spacing.

use super::noise::{Grid, simplex};
use super::{NEIGHBOURS, neighbour};
use crate::variations::prelude::*;

/// The blur's largest radius, in the flame's units.
const DISC: f64 = 1.125;
/// How far the tables of noise go. This covers a `cellsize` of 0.05.
const REACH: i32 = 48;

/// Where the noise that moves each centre comes from.
#[derive(Clone, Copy)]
enum Jitter {
    /// They depend on `z` alone, so an animation of the other parameters shares one pair.
    Tables([Grid<REACH>; 2]),
    /// Computed for this `z`, in loops, to keep the kernel small.
    Live(F),
}

/// The noise along x or y.
fn noise(cell: Xy, z: F, along_y: B) -> F {
    let p = cell.with_z(z) * 2.5;
    simplex(select(along_y, xyz(p.y + 30.2, p.x - 12.1, p.z + 19.8), p))
}

impl Jitter {
    fn tables(z: F) -> Jitter {
        Jitter::Tables([false, true].map(|along_y| Grid::new(|cell| noise(cell, z, along_y.into()))))
    }

    /// Folds over the first `count` of a cell's [`NEIGHBOURS`], giving `visit` the step to each and its noise.
    fn fold<V: Value + Lift<Value = V>>(self, cell: Xy, count: u16, first: V, visit: impl Fn(V, Xy, Xy) -> V) -> V {
        match self {
            Jitter::Tables(grids) => {
                let [x, y] = grids.map(|grid| grid.around(cell, 1));
                NEIGHBOURS[..count.into()].iter().fold(first, |state, &step| {
                    visit(state, xy(f64::from(step[0]), f64::from(step[1])), xy(x(step), y(step)))
                })
            }
            Jitter::Live(z) => repeat(count, first, |state, round| {
                let step = neighbour(round);
                let both = |last: Xy, axis: I| (xy(last.y, noise(cell + step, z, axis.is_odd())), true.into());
                (visit(state, step, repeat(2, xy(0.0, 0.0), both)), true.into())
            }),
        }
    }

    /// The way from the nearest centre to `p`, and the share that this is of the way to the cell's edge.
    fn locate(self, p: Xy, distort: F) -> (Xy, F) {
        let (home, origin) = (p.map(F::floor), xy(0.0, 0.0));
        let offset = |step: Xy, noise: Xy| p - home - step - noise * distort;
        let (_, step, own) = self.fold(home, 9, (F::from(f64::INFINITY), origin, origin), |best, step, noise| {
            let distance = offset(step, noise).norm2();
            select(distance.lt(best.0), (distance, step, noise), best)
        });
        let (offset, shift) = (offset(step, own), own * distort);
        // Fractions are compared by cross-multiplying, which leaves one division of eight.
        let (along, length) = self.fold(home + step, 8, (-1.0, 0.0).lift(), |best, step, noise| {
            let side = step - shift + noise * distort;
            let (along, length) = (offset.dot(side), side.norm2());
            select((along * best.1).gt(best.0 * length), (along, length), best)
        });
        (offset, 2.0 * along / length)
    }
}

pub fn crackle(v: &mut Site) -> Xyz {
    let [size, power, distort, scale, z] = v.params();
    let spacing = size.abs().max(1e-4) * 0.5;
    let p = random_direction() * ((random() + random() + random() * 0.5 - 0.25) * (0.5 / spacing));

    let square = p - p.map(F::rint);
    // Rounding down, the search and the edges each go one cell further.
    let covered = (DISC / spacing).le(f64::from(REACH - 3));
    let distorted = select(covered, Jitter::tables(z).locate(p, distort), Jitter::Live(z).locate(p, distort));
    let (offset, share) = select(distort.eq(0.0), (square, 2.0 * square.x.abs().max(square.y.abs())), distorted);

    let stretch = share.abs().max(f64::EPSILON).powf(power - 1.0).negate_if(share.lt(0.0));
    v.flat((p + offset * (stretch * scale - 1.0)) * (v.w * spacing))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each point's offset and share, with a `z` of 0.3 and a `distort` of 0.9.
    fn located(jitter: fn(F) -> Jitter, x: &[f64], y: &[f64]) -> Vec<f64> {
        let mut tracer = Tracer::start();
        let outputs = jitter(tracer.param()).locate(xy(tracer.input(0), tracer.input(1)), tracer.param());
        tracer.finish().program((0..).zip(outputs.ids()).collect()).evaluate(&[0.3, 0.9], &[x, y]).concat()
    }

    #[test]
    fn cells_are_those_measured_from_fractorium() {
        let measured = [0.08704, 0.20783, 0.14584, -0.51604, -0.17201, -0.30251, 0.75499, 0.41505, 0.44066];
        let ours = located(Jitter::tables, &[0.3, -3.6, 17.45], &[0.8, 2.1, -30.9]);
        assert!(ours.iter().zip(measured).all(|(a, b)| (a - b).abs() < 1e-4), "{ours:?}");
    }

    #[test]
    fn tables_and_loops_agree_wherever_the_tables_serve() {
        let [x, y] = [SQRT_2, PI].map(|step| {
            (1..2000).map(|n| ((f64::from(n) * step).fract() * 2.0 - 1.0) * f64::from(REACH - 3)).collect::<Vec<_>>()
        });
        let (tables, live) = (located(Jitter::tables, &x, &y), located(Jitter::Live, &x, &y));
        assert!(tables.iter().zip(live).all(|(a, b)| (a - b).abs() < 1e-9));
    }
}

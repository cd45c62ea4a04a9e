//! Voronoi cells and other cellular patterns.

mod crackle;
pub(super) mod noise;
mod noise_data;

use super::classic::is_jwildfire;
use super::prelude::*;
use noise::{integer_hash, per_cell, sine_hash};

const CELLSIZE: Param = real("cellsize", 1.0);
const CRACKLE: &[Param] =
    &[CELLSIZE.at_least(1e-4), real("power", 0.2), real("distort", 0.0), real("scale", 1.0), real("z", 0.0)];
const VORON: &[Param] = &[
    real("K", 0.99),
    real("Step", 0.25).nonzero(),
    integer("Num", 1.0).within(1.0, 25.0),
    integer("XSeed", 3.0),
    integer("YSeed", 7.0),
];
const BWRAPS: &[Param] =
    &[CELLSIZE, real("space", 0.0), real("gain", 1.0), real("inner_twist", 0.0), real("outer_twist", 0.0)];
const BWRAPS_RAND: &[Param] =
    &[CELLSIZE, BWRAPS[1], real("gain", 2.0), BWRAPS[3], BWRAPS[4], real("symm", 0.0), real("seed", 1.0)];
const CIRCLES: &[Param] =
    &[real("Sc", 1.0).nonzero(), real("Dens", 0.5), real("X", 10.0), real("Y", 10.0), integer("Seed", 0.0)];
const CIRCLE_LINEAR: &[Param] = &[
    CIRCLES[0],
    real("K", 0.5),
    real("Dens1", 0.5),
    real("Dens2", 0.5),
    real("Reverse", 1.0),
    CIRCLES[2],
    CIRCLES[3],
    CIRCLES[4],
];
const DISCS: &[Param] = &[
    real("X", 10.0),
    real("Y", 10.0),
    real("size", 1.0).at_least(0.0),
    real("power", 1.0),
    real("density", 1.0).within(0.0, 1.0),
    real("seed", 1.0),
];

pub const FAMILY: &[Variation] = &[
    Variation::new("crackle", CRACKLE, crackle::crackle),
    Variation::new("crackle2", &[CELLSIZE.at_least(1e-4)], crackle2),
    Variation::new("hexes", &[CELLSIZE, real("power", 1.0), real("rotate", 0.166), real("scale", 1.0)], hexes),
    Variation::new("Voron", VORON, voron),
    Variation::new("bwraps", BWRAPS, bwraps),
    Variation::new("bwraps_rand", BWRAPS_RAND, bwraps_rand),
    Variation::new("CircleLinear", CIRCLE_LINEAR, circle_linear),
    Variation::new("CircleRand", CIRCLES, circle_rand).adds(),
    Variation::new("CircleTrans1", CIRCLES, circle_trans),
    Variation::new("Circle_Rand", DISCS, discs),
];

/// The steps to the eight cells around one, and last to itself.
const NEIGHBOURS: [[i32; 2]; 9] = [[1, 0], [-1, 1], [0, 1], [1, 1], [-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0]];

/// One of the [`NEIGHBOURS`].
fn neighbour(index: I) -> Xy {
    let place = select(index.lt(4), index + 5, index - 4).real();
    let row = (place * 0.34).floor();
    xy(place - 3.0 * row - 1.0, row - 1.0)
}

/// The centre of the square cell that holds `p`.
pub(super) fn cell_centre(p: Xy, size: F) -> Xy {
    p.map(|axis| ((axis / size).floor() + 0.5) * size)
}

/// A point on the line from the cell's node to a neighbour's. The weight is not used.
fn crackle2(v: &mut Site) -> Xyz {
    let [size] = v.params();
    let (x, y) = (per_cell(|cell| sine_hash(cell, 34554.0)), per_cell(|c| sine_hash(xy(c.y, c.x * 3.0), 34561.0)));
    let node = |cell: Xy| cell * size + xy(x(cell), y(cell));
    let (cell, step) = (v.p().map(F::floor), select(coin(), 1.0, -1.0));
    let (from, to) = (node(cell), node(cell + select(coin(), xy(step, 0.0), xy(0.0, step))));
    v.flat(from + (to - from) * random())
}

/// Turns and scales each cell of a honeycomb about its centre.
fn hexes(v: &mut Site) -> Xyz {
    const ROOT_3: f64 = 1.732_050_807_568_877_2;
    let [size, power, turns, scale] = v.params();
    // The centres are two rectangular lattices, half a period apart.
    let (p, period) = (v.p() / size, xy(3.0, ROOT_3));
    let first = p.zip(period, |axis, period| axis - (axis / period).rint() * period);
    let second = first.zip(period * 0.5, |axis, half| axis - half.negate_if(axis.lt(0.0)));
    let offset = select(first.norm2().lt(second.norm2()), first, second);
    let turned = offset.rotate(turns * -TAU);
    // The share of the way to the edge. Near the edge, that after the turn keeps the point inside its cell.
    let share = |p: Xy| (p.y.abs() * (2.0 / ROOT_3)).max(p.x.abs() + p.y.abs() / ROOT_3).max(f64::EPSILON);
    let (before, after) = (share(offset), share(turned));
    let blend = ((before.max(after) - 0.5) / 0.3).clamp(0.0, 1.0);
    let stretch = before.powf(power - 1.0) * scale * F::from(1.0).lerp(before / after, blend);
    v.flat(select(size.eq(0.0), xy(0.0, 0.0), (p - offset + turned * stretch) * (v.w * size)))
}

/// Scales about the nearest of the seeds that are strewn over each square cell.
fn voron(v: &mut Site) -> Xyz {
    let [scale, size, most, x_seed, y_seed] = v.params();
    let home = v.p().map(|axis| (axis / size).floor());
    let (_, nearest) = repeat(9, (400.0, xy(0.0, 0.0)), |best: (F, Xy), round| {
        let cell = home + neighbour(round);
        let key = |x, y, seed: F| cell.x.floor_int() * x + cell.y.floor_int() * y + seed.int();
        let last = (most * integer_hash(key(19, 257, x_seed))).floor_int();
        let keys = (key(64, 15, x_seed), key(21, 33, y_seed));
        let best = repeat(26, best, |best: (F, Xy), index| {
            let seed = (cell + xy(integer_hash(keys.0 + index), integer_hash(keys.1 + index))) * size;
            let distance = (v.p() - seed).norm2();
            (select(distance.lt(best.0), (distance, seed), best), index.lt(last))
        });
        (best, true.into())
    });
    v.flat((nearest + (v.p() - nearest) * scale) * v.w)
}

/// Whether the point is in its cell's bubble, and where the bubble takes it.
fn bubble_wrap(v: &Site, radius: F, gain: F) -> (B, Xy) {
    let size = v.param("cellsize");
    let centre = cell_centre(v.p(), size);
    let (offset, rim) = (v.p() - centre, gain * radius);
    let peak = select(rim.gt(2.0), 1.0, rim / (rim.square() * 0.25 + 1.0));
    let swollen = offset * (rim / peak.nonzero() / (offset.norm2() * (gain.square() * 0.25) + 1.0));
    let twist = v.param("inner_twist").lerp(v.param("outer_twist"), swollen.norm2() / radius.square().nonzero());
    let twisted = v.param("inner_twist").ne(0.0) | v.param("outer_twist").ne(0.0);
    (size.ne(0.0) & offset.norm2().le(radius.square()), centre + select(twisted, swollen.rotate(-twist), swollen))
}

fn bubble_radius(v: &Site) -> F {
    0.5 * v.param("cellsize") / (1.0 + v.param("space").square())
}

fn bwraps(v: &mut Site) -> Xyz {
    let (radius, replaces) = (bubble_radius(v), !v.is_main() && !v.form.adds);
    let gain_unit = match v.form.flavor {
        Flavor::Apophysis => radius + 1e-6,
        Flavor::JWildfire { .. } if replaces => v.param("cellsize"),
        _ => 1.0.into(),
    };
    let (inside, wrapped) = bubble_wrap(v, radius, v.param("gain").square() / gain_unit + 1e-6);
    if replaces && v.form.flavor == Flavor::Apophysis {
        return select(inside, v.carry(wrapped * v.w), v.p3());
    }
    v.carry(select(inside, wrapped, v.p()) * v.w)
}

fn bwraps_rand(v: &mut Site) -> Xyz {
    let [size, _, gain, _, _, symmetric, seed] = v.params();
    let share = per_cell(|cell| {
        let centre = cell.map(|axis| (axis + 0.5) * size);
        sine_hash(select(symmetric.eq(0.0), centre, centre.map(F::square)), seed)
    });
    let radius = bubble_radius(v) * share(v.p().map(|axis| (axis / size).floor()));
    let (inside, wrapped) = bubble_wrap(v, radius, gain.square());
    v.flat(select(inside, wrapped, v.p()) * v.w)
}

/// The circle in a square cell of side `2·Sc`.
struct Circle {
    centre: Xy,
    /// In units of `Sc`.
    radius: F,
    /// The circle is there if this is within the density.
    rarity: F,
}

impl Circle {
    fn near(v: &Site, p: Xy) -> Circle {
        let side = 2.0 * v.param("Sc");
        let key = (p.x / side).floor_int() + (p.y / side).floor_int() * 57;
        let radius = 0.3 + 0.7 * integer_hash(key + (10 + 3 * 57));
        Circle { centre: cell_centre(p, side), radius, rarity: integer_hash(key + v.param("Seed").int()) }
    }

    /// Whether a circle is there and holds `p`.
    fn covers(v: &Site, p: Xy) -> B {
        let (circle, scale) = (Circle::near(v, p), v.param("Sc"));
        circle.rarity.le(v.param("Dens"))
            & scale.gt(0.0)
            & (p - circle.centre).norm2().le((circle.radius * scale).square())
    }
}

/// A random point within ±`X` and ±`Y` that is wanted, or else the last one tried.
fn seek(v: &Site, wanted: impl FnOnce(Xy) -> B) -> Xy {
    let tries = if is_jwildfire(v) { 101 } else { 11 };
    repeat(tries, xy(0.0, 0.0), |_, _| {
        let p = xy(v.param("X"), v.param("Y")).map(|reach| reach - random() * (2.0 * reach));
        (p, !wanted(p))
    })
}

fn circle_rand(v: &mut Site) -> Xyz {
    v.flat(seek(v, |p| Circle::covers(v, p)) * v.w)
}

/// Shrinks the circles, or pushes their insides toward the rim.
fn circle_linear(v: &mut Site) -> Xyz {
    let [scale, k, density, shrinking, reverse, _, _, _] = v.params();
    let Circle { centre, radius, rarity } = Circle::near(v, v.p());
    let (offset, split) = (v.p() - centre, density * shrinking);
    let (distance, radius) = (offset.norm().nonzero(), radius * scale);
    let shrinks = select(reverse.gt(0.0), rarity.lt(split), rarity.gt(split));
    let moved = centre + offset * select(shrinks, k, radius / distance * (1.0 - k) + k);
    v.flat(select(rarity.lt(density) & distance.lt(radius), moved, v.p()) * v.w)
}

/// Goes half way to (`X`, `Y`), and from inside a circle to the rim of a random one. That rim ignores `Sc`.
fn circle_trans(v: &mut Site) -> Xyz {
    let [_, density, x, y, _] = v.params();
    let p = (v.p() + xy(x, y)) * 0.5;
    let other = Circle::near(v, seek(v, |p| Circle::near(v, p).rarity.le(density)));
    v.flat(select(Circle::covers(v, p), other.centre + random_direction() * other.radius, p) * v.w)
}

/// Discs of many sizes on a grid.
fn discs(v: &mut Site) -> Xyz {
    let [width, height, size, power, density, seed] = v.params();
    let centre = |cell: Xy| cell * 2.0 - xy(width, height);
    let radius = per_cell(|cell| {
        let there = sine_hash(centre(cell).swap(), seed).lt(density);
        select(there, size * sine_hash(centre(cell), seed).powf(power), 0.0)
    });
    let cell = xy(width, height).map(|count| (random() * count + 0.5).floor());
    let radius = radius(cell);
    v.flat(select(radius.gt(0.0), (centre(cell) + random_direction() * (radius * random().sqrt())) * v.w, xy(0.0, 0.0)))
}

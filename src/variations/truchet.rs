//! Truchet tiles.

use super::cells::noise::{per_cell, sine_hash};
use super::classic::{is_ember, is_jwildfire};
use super::hexagons::{HEIGHT, THIRD_TURN, lattice, nearest_cell};
use super::julia::laplace;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new(
        "Truchet",
        &[
            real("extended", 1.0),
            real("exponent", 2.0).within(f64::EPSILON, 2.0).nonzero(),
            ARC_WIDTH.within(f64::EPSILON, 1.0).nonzero(),
            real("rotation", 0.0),
            real("size", 1.0).at_least(f64::EPSILON),
            real("seed", 50.0),
            switch("direct_color", 0.0).jwildfire(),
        ],
        truchet,
    ),
    Variation::new(
        "Truchet_fill",
        &[real("exponent", 2.0).cyclic(0.001, 2.0), ARC_WIDTH.cyclic(0.001, 1.0), real("seed", 0.0)],
        |v| {
            let [exponent, width, seed] = v.params();
            v.flat(fill(v, exponent, width, is_flipped(v.p().map(F::abs), seed, |cell| mix(cell, seed))))
        },
    ),
    Variation::new(
        "Truchet_hex_fill",
        &[
            integer("n", 3.0),
            switch("flipx", 1.0),
            switch("flipy", 1.0),
            real("spreadx", 1.0),
            real("spready", 1.0),
            integer("seed", 0.0),
        ],
        hex_fill,
    ),
    Variation::new(
        "Truchet_hex_crop",
        &[
            real("wd", 0.2).within(0.0, 5.0),
            integer("mode", 0.0).within(0.0, 2.0),
            switch("inv", 0.0),
            integer("seed", 0.0),
        ],
        hex_crop,
    ),
    Variation::new(
        "Truchet_glyph",
        &[
            EXPONENT,
            ARC_WIDTH,
            real("amp", 6.0).at_least(f64::EPSILON).nonzero(),
            real("max", 0.9).at_least(0.0),
            real("angle", 45.0),
            SEED,
        ],
        glyph,
    ),
    Variation::new(
        "Truchet_inv",
        &[EXPONENT, ARC_WIDTH, real("rotation", 0.0), real("size", 1.0).at_least(0.0), SEED],
        |v| {
            let [exponent, width, rotation, size, seed] = v.params();
            let flipped = is_flipped(v.p(), seed, |cell| mix(cell, seed));
            let (point, arcs) = tile(v, rotation, exponent, width, flipped);
            v.flat(select(arcs.eq(0.0), point * size, xy(0.0, 0.0)))
        },
    ),
    // A random point of a bar that lies across those of the neighbouring cells.
    Variation::new("truchet_knot", &[], |v| {
        let cell = v.p().map(F::floor);
        let bar = xy(random() * 0.5 - 0.25, random() * 1.3 - 0.65);
        v.flat((cell + select((cell.x + cell.y).is_odd(), bar.swap(), bar)) * v.w)
    }),
    Variation::new("hex_truchet", &[real("size", 1.0).within(-1.0, 1.0), real("side", 1.0), SEED], hex_truchet),
];

const EXPONENT: Param = real("exponent", 2.0).within(0.0, 2.0);
const ARC_WIDTH: Param = real("arc_width", 0.5);
const SEED: Param = real("seed", 1.0);

/// The generator that lays tiles out: x → (x·MULTIPLIER + INCREMENT) mod MODULUS.
const MULTIPLIER: i32 = 32747;
const INCREMENT: i32 = 12345;
const MODULUS: i32 = 65535;

/// The multiplier and increment that stand for 0 to 20 rounds of the generator. Multipliers are centred on zero, so
/// that their products fit 32 bits.
static ROUNDS: [f64; 42] = {
    let (mut rounds, mut at, mut multiplier, mut increment) = ([0.0; 42], 0, 1, 0);
    while at < rounds.len() {
        rounds[at] = ((multiplier + MODULUS / 2) % MODULUS - MODULUS / 2) as f64;
        rounds[at + 1] = increment as f64;
        multiplier = multiplier * MULTIPLIER % MODULUS;
        increment = (increment * MULTIPLIER + INCREMENT) % MODULUS;
        at += 2;
    }
    rounds
};

/// The number that starts the generator for a cell.
fn mix(cell: Xy, seed: F) -> F {
    let scale = (seed * 1.5).sqrt() / (seed * 2.0);
    let Xy { x, y } = cell * scale;
    (x + y + x * y + seed) * (scale * 0.5)
}

/// Which way the tile at `p` lies. Seeds 0 and 1 lay all tiles alike; others take one round of the generator.
fn is_flipped(p: Xy, seed: F, start: impl Fn(Xy) -> F) -> B {
    let kind = per_cell(|cell| {
        let number = start(cell) * f64::from(MULTIPLIER) + f64::from(INCREMENT);
        fmod(fmod(number, f64::from(MODULUS)), 2.0).floor()
    });
    !select(is_plain(seed), seed, kind(p.map(F::round))).lt(1.0)
}

fn is_plain(seed: F) -> B {
    seed.eq(0.0) | seed.eq(1.0)
}

/// Truchet's extended layout, in which the cell also decides how many rounds the generator takes.
fn is_flipped_extended(p: Xy, seed: F) -> B {
    let Xy { x, y } = p.map(F::round);
    let rounds = (x + y + x * y).abs();
    let (table, at) = (Table::fixed(&ROUNDS), (rounds.min(20.0) * 2.0).floor_int());
    let start = (seed.floor() + rounds).floor_int() % MODULUS;
    let number = (start * table.get(at).floor_int() + table.get(at + 1).floor_int()) % MODULUS;
    // A negative remainder is one odd modulus short.
    select(is_plain(seed), seed.eq(0.0), !(number.is_odd() ^ number.lt(0)))
}

/// The point's place in its tile, moved to the input's unit cell, and how many of the tile's two arcs it is on.
/// The weight sets the size of the tiles, and `rotation` only rescales them.
fn tile(v: &Site, rotation: F, exponent: F, width: F, flipped: B) -> (Xy, F) {
    let (point, [(first, _), (second, _)]) = arcs(v, rotation, exponent, width, flipped);
    (point, first.real() + second.real())
}

/// The same place, and for each arc whether the point is on it and how far it is from that arc's corner.
fn arcs(v: &Site, rotation: F, exponent: F, width: F, flipped: B) -> (Xy, [(B, F); 2]) {
    let local = (v.p() * ((rotation.cos() + rotation.sin()) / v.w)).map(F::fract);
    let exponent = exponent.clamp(0.001, 2.0);
    let half_width = ((LN_2 / exponent).exp() - 1.0) * width.clamp(0.001, 1.0) * 0.5;
    // Distances are compared by their powers, which saves taking a root.
    let [inner, outer] = [(0.5 - half_width).max(0.0), 0.5 + half_width].map(|radius| radius.powf(exponent));
    let on_arc = |p: Xy| {
        let power = select(exponent.eq(2.0), p.norm2(), p.x.powf(exponent) + p.y.powf(exponent));
        (power.ge(inner) & power.lt(outer), power.powf(1.0 / exponent))
    };
    let from_corner = xy(select(flipped, 1.0 - local.x, local.x), local.y);
    (v.p().map(F::floor) + local, [on_arc(from_corner), on_arc(xy(1.0, 1.0) - from_corner)])
}

fn truchet(v: &mut Site) -> Xyz {
    let [extended, exponent, width, rotation, size, seed, direct] = v.params();
    let seed = seed.abs();
    let extended = extended.trunc().ne(0.0) & !v.ember_own();
    let flipped = select(extended, is_flipped_extended(v.p(), seed), is_flipped(v.p(), seed, |cell| mix(cell, seed)));
    if is_jwildfire(v) {
        let (point, [(first, near), (second, far)]) = arcs(v, rotation, exponent, width, flipped);
        let color = select(second, 1.0 - far, near).clamp(0.0, 1.0);
        v.color = select(direct.eq(1.0) & (first | second), color, v.color);
        let result = v.flat(point * ((first.real() + second.real()) * size));
        return Xyz { z: select(second, result.z, 0.0), ..result };
    }
    // Fractorium takes the exponent for the arcs' width.
    let (point, arcs) = tile(v, rotation, exponent, if is_ember(v) { exponent } else { width }, flipped);
    v.flat(point * (arcs * size))
}

/// Keeps the arcs, and mirrors the rest through the origin to fill the gaps there.
fn fill(v: &Site, exponent: F, width: F, flipped: B) -> Xy {
    let (point, arcs) = tile(v, 0.0.into(), exponent, width, flipped);
    point * (arcs * 2.0) - v.p()
}

/// Truchet_fill, within a diamond in each block of side `amp`.
fn glyph(v: &mut Site) -> Xyz {
    let [exponent, width, amp, max, angle, seed] = v.params();
    let flipped = is_flipped(v.p().map(F::abs), seed, |cell| sine_hash(cell, seed));
    let offset = v.p().map(|x| (x / amp).fract() - 0.5).rotate(angle * (-PI / 180.0));
    v.flat(select((offset.x.abs() + offset.y.abs()).lt(max * 0.5), fill(v, exponent, width, flipped), v.p()))
}

/// The distance between the centres of hexagons whose sides are 1.
const PITCH: f64 = 2.0 * HEIGHT;

/// Whether a hexagon's arcs go round its other three corners: never for seed 0, regularly for 1, else by a hash.
fn is_turned(cell: Xy, seed: F) -> B {
    let hashed = per_cell(|cell| sine_hash(lattice(cell) * PITCH, seed))(cell).lt(0.5);
    select(seed.ge(2.0), hashed, seed.eq(1.0) & !(cell.x.is_odd() | cell.y.is_odd()))
}

/// Bends the input onto a random piece of an arc of a random hexagon.
fn hex_fill(v: &mut Site) -> Xyz {
    let [n, flip_x, flip_y, spread_x, spread_y, seed] = v.params();
    let steps = xy(spread_x, spread_y).map(|spread| (laplace() * spread).floor());
    // Rows lean right or left by chance.
    let cell = xy(select(coin(), steps.x, steps.x - steps.y), steps.y);
    let turned = is_turned(cell, seed);
    let p = v.p().zip(xy(flip_x, flip_y), |x, flip| x.negate_if(turned & flip.ne(0.0)));
    let pieces = (n * 3.0).nonzero();
    let (radius, turns) = (1.0 + p.x * (PI / pieces), (p.y * 0.5 + random_below(n * 3.0)) / pieces);
    let third = (select(radius.lt(0.0), turns + 0.5, turns).fract() * 3.0).floor();
    let arc = polar(radius * 0.5, turns * TAU) - polar(1.0, third * THIRD_TURN + FRAC_PI_3);
    v.flat((arc * xy(HEIGHT, select(turned, -0.5, 0.5)) + lattice(cell) * PITCH) * v.w)
}

/// Clears the arcs, or with `inv` all else, by moving points to the centre, the corner or the arc's edges.
fn hex_crop(v: &mut Site) -> Xyz {
    let [half_width, mode, inv, seed] = v.params();
    let cell = nearest_cell(v.p() / PITCH);
    let (center, turned) = (lattice(cell) * PITCH, is_turned(cell, seed));
    let p = v.p() - center;
    let is_tip = (p.y.negate_if(turned) * PITCH).lt(-p.x.abs());
    let corner = select(is_tip, xy(0.0, -1.0), xy(select(p.x.lt(0.0), -HEIGHT, HEIGHT), 0.5));
    let corner = xy(corner.x, corner.y.negate_if(turned));
    let distance = (p - corner).norm();
    let edge = corner + (p - corner) * ((0.5 + half_width.negate_if(coin())) / distance.nonzero());
    let moved = select(mode.lt(0.5), xy(0.0, 0.0), select(mode.lt(1.5), corner, edge));
    let cleared = (distance - 0.5).abs().lt(half_width) ^ inv.ne(0.0);
    v.flat(select(cleared, center + moved, v.p()) * v.w)
}

/// A random point of the arcs of a patch of hexagons.
fn hex_truchet(v: &mut Site) -> Xyz {
    let [size, side, seed] = v.params();
    let cell = xy(side, side).map(|side| random_below(side * 2.0 + 1.0) - side.floor());
    let steps = |cell: Xy| cell.map(|x| (x - side.fract()) * 2.0);
    let turned = per_cell(|cell| sine_hash(steps(cell), seed))(cell).ge(0.5);
    let margin = (1.0 - size) * 0.425;
    let radius = (0.15 + margin).square().lerp((1.0 - margin).square(), random()).sqrt();
    let corner = random_below(3.0) * THIRD_TURN + select(turned, -FRAC_PI_6, FRAC_PI_6);
    let arc = polar(1.0 / HEIGHT, corner) + polar(radius, corner + (1.0 + random()) * THIRD_TURN);
    v.flat((arc + lattice(steps(cell))) * v.w)
}

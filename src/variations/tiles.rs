//! Grids, borders and strips.

use super::cells::noise::{per_cell, sine_hash};
use super::classic::{is_jwildfire, scaled};
use super::falloff::choose;
use super::julia::laplace;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("boarders2", &[real("c", 0.5), real("left", 0.5), real("right", 0.5)], |v| {
        let [c, left, right] = v.params().map(F::abs);
        let cell = v.p().map(F::round);
        let offset = v.p() - cell;
        let border = select(random().lt(c + c * right), c * left / square_radius(offset).nonzero(), 0.0);
        v.flat((cell + offset * (c + border)) * v.w)
    }),
    Variation::new("SplitBrdr", &[real("x", 0.25), real("y", 0.25), real("px", 0.0), real("py", 0.0)], split_border),
    Variation::new("checks", CHECKS, |v| v.carry((v.p() + checker_shift(v)) * v.w)),
    Variation::new("sschecks", CHECKS, |v| {
        v.flat((v.p().map(F::sin) * (v.w / v.r2().nonzero()) + checker_shift(v)) * v.w)
    }),
    Variation::new("squares", SQUARES, squares),
    // One step round the square of cells about the origin.
    Variation::new("gridout", &[], |v| {
        let Xy { x, y } = v.p().map(F::round);
        let sideways = select(y.le(0.0), x.abs().le(-y), y.ge(x) & y.gt(-x));
        let step = select(sideways, xy(select(y.le(0.0), 1.0, -1.0), 0.0), xy(0.0, select(x.gt(0.0), 1.0, -1.0)));
        v.flat((v.p() + step) * v.w)
    }),
    Variation::new("tile_hlp", &[real("width", 1.0).nonzero()], |v| {
        let [width] = v.params();
        let x = v.x / width;
        let jumps = ((x - x.trunc()) * PI).cos().lt(random() * 2.0 - 1.0);
        v.flat(xy(v.x + select(jumps, width.negate_if(x.gt(0.0)), 0.0), v.y) * v.w)
    }),
    Variation::new("tile_log", &[real("spread", 1.0)], |v| {
        v.flat(xy(v.x + (laplace() * v.param("spread")).rint(), v.y) * v.w)
    }),
    Variation::new("modulusx", &[real("x", 1.0), real("shift", 0.0)], |v| v.flat(xy(modulus(v, v.x), v.y) * v.w)),
    Variation::new("modulusy", &[real("y", 1.0), real("shift", 0.0)], |v| v.flat(xy(v.x, modulus(v, v.y)) * v.w)),
    Variation::new("shredrad", &[real("n", 4.0).nonzero(), width("width")], |v| {
        let [n, width] = v.params();
        let sector = TAU / n;
        let place = shred(v.angle() / sector + (n * 1.5 + 0.5), width);
        v.carry(polar(v.w * v.r(), place * sector - (PI + sector * width * 0.5)))
    }),
    Variation::new(
        "shredlin",
        &[real("xdistance", 1.0).nonzero(), width("xwidth"), real("ydistance", 1.0).nonzero(), width("ywidth")],
        |v| {
            let [x_distance, x_width, y_distance, y_width] = v.params();
            let strips = |x: F, distance: F, width: F| {
                (shred(x / distance, width) + (0.5 - width * 0.5).negate_if(x.lt(0.0))) * (v.w * distance)
            };
            v.carry(xy(strips(v.x, x_distance, x_width), strips(v.y, y_distance, y_width)))
        },
    ),
    Variation::new(
        "waffle",
        &[real("slices", 6.0).nonzero(), real("xthickness", 0.5), real("ythickness", 0.5), real("rotation", 0.0)],
        waffle,
    )
    .adds(),
    // Neighbouring sectors turn in opposite directions, each wrapping within itself.
    Variation::new("collideoscope", &[real("a", 0.0), real("num", 1.0)], |v| {
        let [a, num] = v.params();
        let sector = PI / num.nonzero();
        let place = v.angle().abs() / sector;
        let turned = place + a.negate_if(place.trunc().is_odd());
        let angle = (place.trunc() + (turned - turned.trunc())) * sector;
        v.flat(polar(v.w * v.r(), angle.negate_if(v.y.lt(0.0))))
    }),
    // The weight plays no part.
    Variation::new(
        "Kaleidoscope",
        &[real("pull", 0.0), real("rotate", 1.0), real("line_up", 1.0), real("x", 0.0), real("y", 0.0)],
        |v| {
            let [pull, rotate, line_up, x, y] = v.params();
            let shift = xy(line_up + x, select(v.y.gt(0.0), pull + line_up + y, -(pull + line_up)));
            // JWildfire turns by 45 radians, not degrees.
            let turn = if is_jwildfire(v) {
                scaled(xy(rotate, 1.0), polar(1.0, 45.0.into()))
            } else {
                xy(rotate, 1.0) * FRAC_1_SQRT_2
            };
            v.flat(v.p() * turn + shift)
        },
    ),
    Variation::new("gdoffs", GDOFFS, gdoffs),
    Variation::new("splits3D", SHIFTS, splits_3d),
    Variation::new("bisplit", &[], |v| v.flat(xy(v.x.cos() * v.y.cos(), -v.y) * (v.w * 0.1 / v.x.sin()))),
    Variation::new("cubic3D", &[real("xpand", 0.25), real("style", 0.0)], cubic_3d),
    Variation::new("cubicLattice_3D", &[real("xpand", 0.2), integer("style", 1.0).within(1.0, 2.0)], |v| {
        let [xpand, style] = v.params();
        let lean = lean(v);
        let scale = select(style.eq(2.0), lean.with_z((lean.x + lean.y) * 0.5), xyz(1.0, 1.0, 1.0)) * fill(xpand);
        (v.sum + v.p3()).zip(scale, |x, scale| x * scale) + random_corner(v.w)
    }),
    Variation::new("octagon", OCTAGON, octagon),
    Variation::new(
        "octapol",
        &[real("polarweight", 0.0), real("radius", 1.0), real("s", 0.5), real("t", 0.5)],
        octapol,
    ),
];

const CHECKS: &[Param] = &[real("x", 0.5), real("y", 0.5), real("size", 0.5), real("rnd", 0.0)];
const SHIFTS: &[Param] = &[real("x", 0.0), real("y", 0.0), real("z", 0.0)];
const OCTAGON: &[Param] = &[SHIFTS[0], SHIFTS[1], SHIFTS[2], integer("mode", 1.0).within(0.0, 6.0).jwildfire()];

const SQUARES: &[Param] = &[
    real("cellsize", 0.0),
    real("min", 0.0).at_least(0.0),
    real("max", 10.0).at_least(0.0),
    real("num", 10.0),
    real("seed", 1.0),
    real("zero", 0.5),
    real("zero_seed", 1.0),
];

const GDOFFS: &[Param] = &[
    real("delta_x", 0.0).within(0.0, 16.0),
    real("delta_y", 0.0).within(0.0, 16.0),
    real("area_x", 2.0),
    real("area_y", 2.0),
    real("center_x", 0.0),
    real("center_y", 0.0),
    integer("gamma", 1.0).within(1.0, 6.0),
    switch("square", 0.0),
];

const fn width(name: &'static str) -> Param {
    real(name, 0.5).within(-1.0, 1.0)
}

/// Half the side of the square about the origin that the point lies on.
pub(super) fn square_radius(p: Xy) -> F {
    p.x.abs().max(p.y.abs())
}

/// How far a variation has taken over from the running sum: fully from a weight of ½.
pub(super) fn ease_in(weight: F) -> F {
    select(weight.abs().le(0.5), weight * 2.0, 1.0)
}

/// bubble plus boarders plus an unweighted stretch.
fn split_border(v: &mut Site) -> Xyz {
    let [x, y, px, py] = v.params();
    let cell = v.p().map(F::rint);
    let offset = v.p() - cell;
    // Only the right and bottom sides use the x parameter.
    let uses_x = select(offset.x.abs().ge(offset.y.abs()), offset.x.ge(0.0), offset.y.lt(0.0));
    let border = xy(offset.x * select(uses_x, x, y), offset.y * y) / square_radius(offset).nonzero();
    let tiled = cell + offset * 0.5 + select(random().lt(0.75), border, xy(0.0, 0.0));
    v.flat((tiled + v.p() / (v.r2() * 0.25 + 1.0)) * v.w + scaled(v.p(), xy(px, py)))
}

/// One way on the black squares of a chessboard and the other way on the white.
fn checker_shift(v: &Site) -> Xy {
    let [x, y, size, rnd] = v.params();
    let (cell, jitter) =
        ((v.p() / size.nonzero()).map(if is_jwildfire(v) { F::rint } else { F::round }), random() * rnd);
    select((cell.x + cell.y).is_odd() ^ is_jwildfire(v), xy(jitter - x, -y), xy(x, y + jitter))
}

/// Cuts each cell into nested square frames, and turns each frame a quarter further than the one inside it.
fn squares(v: &mut Site) -> Xyz {
    let [size, min, max, num, seed, zero, zero_seed] = v.params();
    let cell = (v.p() / size).map(F::floor);
    let center = |cell: Xy| (cell + xy(0.5, 0.5)) * size;
    let last_frame = per_cell(|cell| {
        let hash = |seed| sine_hash(center(cell).map(F::square), seed);
        select(hash(zero_seed).lt(zero), -1.0, max + (hash(seed) * (num - max)).floor())
    })(cell);
    let offset = v.p() - center(cell);
    let frame = square_radius(offset.map(|x| (x * (num * 2.0 / size) + 0.5).floor()));
    let quarters = select(frame.gt(last_frame), 0.0, (frame - min).max(0.0));
    v.flat(select(size.eq(0.0), v.p(), center(cell) + offset.rotate(quarters * FRAC_PI_2)) * v.w)
}

fn modulus(v: &Site, x: F) -> F {
    let [half, shift] = v.params();
    let rest = fmod(x + (half + shift), half * 2.0);
    rest - half.negate_if(rest.lt(0.0))
}

/// Squeezes each unit interval toward its end that is nearer to zero.
fn shred(x: F, width: F) -> F {
    x.trunc().lerp(x, width)
}

/// A random point of one of five parts of a waffle: its pits, two sets of walls and two sets of ridges.
fn waffle(v: &mut Site) -> Xyz {
    let [slices, x_thickness, y_thickness, rotation] = v.params();
    let part = random_below(5.0);
    let axis = |thickness: F, [along, across, free, ridge]: [f64; 4]| {
        let spread = random();
        let inset = select(part.eq(ridge), thickness.lerp(1.0, spread), thickness * spread);
        let inset = select(part.eq(along), spread, select(part.eq(across), thickness, inset));
        select(part.eq(free), spread, (random_below(slices.trunc()) + inset) / slices)
    };
    let point = xy(axis(x_thickness, [1.0, 2.0, 3.0, 4.0]), axis(y_thickness, [2.0, 1.0, 4.0, 3.0]));
    v.flat(point * polar(v.w, -rotation))
}

/// Pulls each coordinate toward two waves of itself.
fn gdoffs(v: &mut Site) -> Xyz {
    let [delta_x, delta_y, area_x, area_y, center_x, center_y, gamma, square] = v.params();
    let wave = |x: F, frequency: F| 0.5 - (x * (frequency * TAU)).cos() * 0.5;
    let frequency = gamma * 4.0 / square_radius(xy(area_x, area_y)).max(0.1);
    let axis = |x: F, delta: F| {
        let pull = wave(delta, 0.1.into()).fract();
        x.lerp(wave(x, 4.0.into()), pull).lerp(wave(x, frequency), pull)
    };
    v.carry(xy(axis(v.x + center_x, delta_x), axis(v.y + center_y, select(square.eq(0.0), delta_y, delta_x))) * v.w)
}

fn octagon(v: &mut Site) -> Xyz {
    let quartic = (v.p().map(F::square).norm2() + v.z.square() * 2.0).nonzero();
    if !is_jwildfire(v) {
        let scale = v.w / quartic;
        return select(scale.lt(2.0), v.p3() * scale, splits_3d(v));
    }
    let mode = v.param("mode");
    let taxicab = (v.x.abs() + v.y.abs() + select(mode.gt(1.0), v.z.abs(), v.z).sqrt() * 2.0).nonzero();
    let (r, t, one) = (1.0 / quartic, 1.0 / taxicab, F::from(1.0));
    let is_inner = select(mode.ge(5.0), taxicab, quartic).le(v.w * 0.5);
    let inner = choose(mode, [one + t, one + t, one + t, t, r, t, one + t]);
    let outer = choose(mode, [r, r + select(v.w.lt(0.0), one, t), one + r, r, r, r, one + r]);
    v.p3() * (v.w * select(is_inner, inner, outer)) + select(is_inner | mode.eq(1.0), splits_3d(v), xyz(0.0, 0.0, 0.0))
}

fn splits_3d(v: &mut Site) -> Xyz {
    let [x, y, z] = ["x", "y", "z"].map(|name| v.param(name));
    v.p3().zip(xyz(x, y, z), |x, gap| x + gap.negate_if(x.lt(0.0))) * v.w
}

/// cos(atan2(x, z)) and sin(atan2(y, z)).
fn lean(v: &Site) -> Xy {
    let z = v.z.nonzero();
    xy(z / xy(v.x, z).norm(), v.y / xy(v.y, z).norm())
}

fn fill(xpand: F) -> F {
    select(xpand.abs().le(1.0), xpand, xpand.sqrt()) * 0.5
}

/// One of the eight points (±half, ±half, ±half).
fn random_corner(half: F) -> Xyz {
    let bits = random_bits();
    let [x, y, z] = [0, 1, 2].map(|bit| half.negate_if((bits << bit).lt(0)));
    xyz(x, y, z)
}

fn cubic_3d(v: &mut Site) -> Xyz {
    let [xpand, style] = v.params();
    // Past ±1, the style grows a quarter as fast.
    let style = style.clamp(-1.0, 1.0).lerp(style, 0.25);
    let styled = |x: F| (1.0 - style) + style * x;
    let lean = lean(v).map(styled);
    let scale = lean.with_z(styled((lean.x + lean.y) * (style.max(1.0) * 0.5)));
    let pull = v.p3() * (ease_in(v.w) * fill(xpand)) - v.sum * (ease_in(v.w) * (1.0 - fill(xpand)));
    v.sum + pull.zip(scale, |x, scale| x * scale) + random_corner(v.w * 0.5)
}

/// Warps a central disc and doubles the four corner triangles of an octagon. Elsewhere it discards the running sum.
fn octapol(v: &mut Site) -> Xyz {
    let [polar_weight, radius, s, t] = v.params();
    let (p, half, t) = (v.p() * 0.15, s.abs() * 0.5, t.abs());
    let radius2 = (s * radius).square() * 0.5;
    let in_disc = radius2.gt(0.0) & p.norm2().le(radius2);
    let warped = p.zip(xy(p.angle(), p.norm()), |from, to| from.lerp(to, (p.norm2() / radius2).ln() * polar_weight));
    let (across, up) = ((p.x.abs() - half) / (t - half), (p.y.abs() - half) / t);
    let in_corner = across.gt(0.0) & up.gt(0.0) & (across + up).lt(1.0);
    if v.is_main() {
        v.sum = select(in_disc | in_corner, v.sum, xyz(0.0, 0.0, v.sum.z));
    }
    v.carry((p + select(in_disc, warped, p * in_corner.real())) * v.w)
}

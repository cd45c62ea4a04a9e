//! JWildfire's mirrors, rotations, friezes and wallpapers.

use super::prelude::*;

const STEP: &[Param] = &[real("stepx", 0.0), real("stepy", 0.0)];

pub const FAMILY: &[Variation] = &[
    Variation::new("post_axis_symmetry_wf", AXIS_SYMMETRY, axis_symmetry).only(Stage::Post),
    Variation::new("post_point_symmetry_wf", POINT_SYMMETRY, point_symmetry).only(Stage::Post),
    Variation::new("sym_bg3", STEP, |v| frieze(v, -v.p())),
    Variation::new("sym_bg4", STEP, |v| frieze(v, xy(-v.x, v.y))),
    Variation::new("sym_ng4", &[real("sepx", 0.0), real("sepy", 0.0), real("stepx", 0.0), real("stepy", 0.0)], |v| {
        let [sepx, sepy, stepx, stepy] = v.params();
        let p = v.p() + xy(-1.0 - sepx * 0.5, sepy * 0.5 - 0.5);
        let (p, shift) = (one_of([p, -p]), xy(1.0 + stepx * 0.5, stepy * 0.5));
        v.flat(one_of([p - shift - xy(0.0, 1.0), p.conj() + shift]) * v.w)
    }),
    Variation::new("sym_ng9", &[real("sepx", 0.0), real("sepy", 0.0)], |v| {
        let [sepx, sepy] = v.params();
        v.flat((v.p() + xy(sepx, sepy) * 0.5).map(|t| t.negate_if(coin())) * v.w)
    }),
    Variation::new("sym_ng10", &[real("space", 0.0), real("spacex", 0.0), real("spacey", 0.0)], |v| {
        let [space, spacex, spacey] = v.params();
        let p = v.p() + xy(space, space);
        let turned = one_of([p, xy(-p.y, p.x)]) + xy(spacex, spacey) * 0.5;
        v.flat(turned * v.w.negate_if(coin()))
    }),
    Variation::new("sym_ng15", &[real("radius", 0.0), real("stepx", 0.0), real("stepy", 0.0)], |v| {
        let [radius, stepx, stepy] = v.params();
        let (p, shift) = (v.p().map(|t| t + radius.abs() * FRAC_1_SQRT_2), xy(stepx, stepy) * 0.5);
        // JWildfire rounds the turns to three digits.
        let turn = one_of([xy(0.0, -1.0), xy(0.866, 0.5), xy(-0.866, 0.5)]);
        v.flat((one_of([p, p.conj()]) * turn + one_of([shift, -shift])) * v.w)
    }),
    Variation::new("rosoni", ROSONI, rosoni),
    Variation::new("tqmirror", TQMIRROR, tqmirror),
];

/// The result of a variation that overwrites the running sum. A JWildfire file can put one in any stage.
pub(super) fn replace_sum(v: &Site, sum: Xyz) -> Xyz {
    if v.is_main() || v.form.adds { sum - v.sum } else { sum }
}

/// Any of the choices, with equal chances.
fn one_of<const N: usize>(choices: [Xy; N]) -> Xy {
    let draw = random();
    (1..N).fold(choices[0], |earlier, at| select(draw.lt(at as f64 / N as f64), earlier, choices[at]))
}

/// The point or its image, a step apart.
fn frieze(v: &Site, image: Xy) -> Xyz {
    let [stepx, stepy] = v.params();
    let shift = xy(stepx + 2.0, stepy + 1.0) * 0.5;
    v.flat(one_of([v.p() - shift, image + shift]) * v.w)
}

const AXIS_SYMMETRY: &[Param] = &[
    integer("axis", 0.0).within(0.0, 2.0),
    real("centre_x", 0.25),
    real("centre_y", 0.5),
    real("centre_z", 0.5),
    real("rotation", 30.0),
    real("x1colorshift", 0.0),
    real("y1colorshift", 0.0),
    real("z1colorshift", 0.0),
    real("x2colorshift", 0.0),
    real("y2colorshift", 0.0),
    real("z2colorshift", 0.0),
];

/// Mirrors one coordinate or not, moves the two copies apart by the weight, and turns them in opposite ways.
fn axis_symmetry(v: &mut Site) -> Xyz {
    let [axis, centre_x, centre_y, centre_z, rotation, x1, y1, z1, x2, y2, z2] = v.params();
    let (on_x, on_z, mirrored) = (axis.lt(1.0), axis.ge(2.0), coin());
    // Two quirks: y's second colour shift needs a rotation, and a rotation puts z's centre at `centre_y`.
    let turns = (rotation * (PI / 180.0)).abs().gt(1e-8);
    let (shift1, shift2) = select(on_x, (x1, x2), select(on_z, (z1, z2), (y1, y2 * turns.real())));
    v.color = fmod(v.color + select(mirrored, shift2, shift1), 1.0);

    let offset = xy(v.sum.x - centre_x, select(on_z, v.sum.z - centre_z, v.sum.y - centre_y));
    let part = |t: F| (t + v.w * 0.5).negate_if(mirrored);
    let parted = select(on_x, xy(part(offset.x), offset.y), xy(offset.x, part(offset.y)));
    let turn = polar(1.0, rotation * (PI / 180.0));
    let p = xy(centre_x, select(on_z & !turns, centre_z, centre_y)) + parted * select(mirrored, turn, turn.conj());
    replace_sum(v, select(on_z, xyz(p.x, v.sum.y, p.y), p.with_z(v.sum.z)))
}

const POINT_SYMMETRY: &[Param] =
    &[real("centre_x", 0.25), real("centre_y", 0.5), integer("order", 3.0).at_least(1.0), real("colorshift", 0.0)];

fn point_symmetry(v: &mut Site) -> Xyz {
    let [x, y, order, colorshift] = v.params();
    let (centre, copy) = (xy(x, y), random_below(order.trunc()));
    v.color = fmod(v.color + copy * colorshift, 1.0);
    let p = centre + (v.sum.xy() - centre) * polar(v.w, copy * (-TAU / order.trunc()));
    replace_sum(v, p.with_z(v.sum.z))
}

const ROSONI_COPIES: u16 = 1024;

const ROSONI: &[Param] = &[
    integer("maxiter", 25.0).within(1.0, ROSONI_COPIES as f64),
    integer("sweetiter", 3.0).within(0.0, ROSONI_COPIES as f64 - 1.0),
    integer("altshapes", 0.0),
    real("cutoff", 1.0),
    real("radius", 0.4),
    real("dx", 0.6),
    real("dy", 0.0),
];

/// A rose window: a ring of copies of one shape. Whether an odd number of them hold the point decides if it is turned.
/// A negative size picks an angular shape in place of a round one.
fn rosoni(v: &mut Site) -> Xyz {
    let [copies, sweet, alternative, cutoff, radius, dx, dy] = v.params();
    let (copies, sweet) = (copies.trunc(), sweet.trunc());
    let within = |p: Xy, size: F| select(size.lt(0.0), p.x.abs().max(p.y.abs()).le(-size), p.norm2().le(size.square()));
    let holds = |p: Xy| {
        let petal = p.x.ge(0.0) & p.y.square().le(p.x.square() * (radius.square() - p.x.square()));
        let wedge = p.angle().abs().le(-radius * PI);
        select(alternative.eq(0.0), within(p, radius), select(radius.lt(0.0), wedge, petal))
    };
    let (_, odd) = repeat(ROSONI_COPIES, (v.p(), dx.gt(0.0)), |(p, odd): (Xy, B), round| {
        ((p.rotate(TAU / copies), odd ^ holds(p - xy(dx, dy))), (round + 1).lt(copies.int()))
    });
    let turned = v.p().rotate(select(sweet.lt(copies), sweet, 0.0) * TAU / copies);
    let moved = select(sweet.eq(0.0), xy(v.x.negate_if(dy.ne(0.0)), -v.y), turned);
    v.flat(select(within(v.p(), cutoff) & odd, moved, v.p()) * v.w)
}

// `preset` only fills in the letters in JWildfire's editor.
const TQMIRROR: &[Param] = &[
    integer("preset", 0.0),
    real("a", 1.0),
    real("b", 1.0),
    real("c", 1.0),
    real("d", 1.0),
    real("e", 1.0),
    real("f", 1.0),
    real("g", 1.0),
    real("h", 1.0),
    real("i", 1.0),
    real("j", 1.0),
    real("k", 1.0),
    real("l", 0.0),
    real("m", 0.0),
    real("n", 0.0),
    real("o", 0.0),
    real("p", 0.0),
    real("q", 0.0),
    real("r", 1.0),
    real("s", 1.0),
    switch("type", 0.0),
    integer("mode", 0.0).within(0.0, 2.0),
];

/// Cuts the plane into four regions, whose borders move with the weight, and shifts or mirrors each in its own way.
fn tqmirror(v: &mut Site) -> Xyz {
    let [_, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, kind, mode] = v.params();
    let (x, y, w, unswapped) = (v.x, v.y, v.w, kind.ge(1.0));
    let beyond = x.lt(l - w * d) | y.lt(m - w * e);
    let boxed = x.lt(w - q) & y.lt(w * a) & x.gt(l - w * b) & y.gt(p - w * c);
    let in_box = xy(y * h.negate_if(mode.lt(2.0)), x * -i);
    let elsewhere = xy(x * j.negate_if(mode.trunc().eq(1.0)), y * k.negate_if(mode.ge(1.0)));
    let near = select(x.lt(n) & y.lt(o), v.p() + xy(f, g) * w, select(boxed, in_box, elsewhere));
    // Here alone z is not preserved.
    let straight = xyz(x * r, y * s, 0.0);
    select(beyond & unswapped, straight, v.flat(select(beyond, xy(y * r, x * s), near)))
}

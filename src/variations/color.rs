//! Variations that set the colour, or read it.

mod perlin;

use super::blur::cube;
use super::cells::noise::wang_hash;
use super::falloff::choose;
use super::prelude::*;

const BUBBLE: &[Param] = &[real("centerx", 0.0), real("centery", 0.0), real("scale", 1.0), switch("invert", 1.0)];
const CUBE: &[Param] = &[
    real("c1", 0.0),
    real("c2", 0.0),
    real("c3", 0.0),
    real("c4", 0.0),
    real("c5", 0.0),
    real("c6", 0.0),
    real("x", 1.0),
    real("y", 1.0),
    real("z", 1.0),
];
const CYLINDER: &[Param] = &[
    real("offset", 0.0),
    real("angle", 0.0),
    real("scale", 0.5),
    real("x", 0.125),
    real("y", 0.125),
    real("blur", 1.0),
];
const TRIANGLE: &[Param] = &[real("scatter_area", 0.0).within(-1.0, 1.0), switch("zero_edges", 0.0)];
const ZTRANSL: &[Param] = &[
    real("x0", 0.0).within(0.0, 1.0),
    real("x1", 1.0).within(0.0, 1.0),
    real("factor", 1.0),
    switch("overwrite", 1.0),
    switch("clamp", 0.0),
];
const CURL: &[Param] =
    &[real("pow", 1.0).nonzero(), real("c1", 0.0), real("c2", 0.0), real("sx", 0.0), real("sy", 0.0), real("dc", 0.0)];
const FLOW: &[Param] =
    &[real("angle", 90.0), real("len", 0.1), real("width", 200.0), integer("seed", 42.0), switch("enable_dc", 0.0)];
const CUBES: &[Param] = &[
    real("blockSize", 1.0),
    real("blockHeight", 1.0),
    real("spread", 3.0),
    integer("seed", 1.0),
    real("density", 1.0),
];

pub const FAMILY: &[Variation] = &[
    Variation::new("dc_bubble", BUBBLE, bubble),
    Variation::new("dc_carpet", &[real("origin", 0.0)], carpet),
    Variation::new("dc_cube", CUBE, colored_cube).adds(),
    Variation::new("dc_cylinder", CYLINDER, |v| {
        let [.., x, y, blur] = v.params::<6>();
        let r = blur * gaussian();
        let angles = (random_direction() * r).map(|shift| v.x + shift);
        striped(v, xyz(angles.x.sin() * (v.w * x), r + v.y * y, angles.y.cos() * v.w))
    }),
    Variation::new("dc_gridout", &[], gridout),
    Variation::new("dc_linear", &[real("offset", 0.0), real("angle", 0.0), real("scale", 1.0)], |v| {
        striped(v, v.carry(v.p() * v.w))
    }),
    Variation::new("dc_perlin", perlin::PARAMS, perlin::formula),
    Variation::new("dc_triangle", TRIANGLE, triangle),
    Variation::new("dc_ztransl", ZTRANSL, |v| {
        let [from, to, factor, overwrite, clamp] = v.params();
        let z = (v.color - from.min(to)) * (factor / (to - from).abs().nonzero());
        let z = select(clamp.ne(0.0), z.clamp(0.0, 1.0), z);
        v.p().with_z(select(overwrite.eq(0.0), v.z * z, z)) * v.w
    }),
    Variation::new("curl_sp", CURL, curl),
    Variation::new("pixel_flow", FLOW, pixel_flow),
    Variation::new("randCubes", CUBES, random_cubes).adds(),
];

/// How often the palette repeats in a unit of length.
fn repeats(v: &Site) -> F {
    1.0 / select(v.param("scale").eq(0.0), 1e-5, v.param("scale"))
}

/// Colours by stripes over the sum so far, this term included.
fn striped(v: &mut Site, term: Xyz) -> Xyz {
    let across = (v.sum + term).xy().dot(polar(1.0, v.param("angle"))) + v.param("offset");
    v.color = (across * (0.5 * repeats(v)) + 0.5).abs().fract();
    term
}

/// Colours by rings. Only JWildfire can turn `invert` off, which gives z the shape that bubble's has.
fn bubble(v: &mut Site) -> Xyz {
    let [x, y, _, invert] = v.params();
    let divisor = v.r2() * 0.25 + 1.0;
    let z = select(invert.eq(1.0), divisor * 2.0, 2.0 * v.w / divisor) - v.w;
    let term = (v.p() * (v.w / divisor)).with_z(z);
    // The Apophysis plug-in adds the sum to itself.
    let term = if v.form.flavor == Flavor::Apophysis && v.is_main() { term + v.sum } else { term };
    v.color = (((v.sum + term).xy() + xy(x, y)).norm2() * repeats(v)).abs().fract();
    term
}

/// The xform's coefs as the plug-ins' a to f, which each editor fills in another order.
fn plugin_coefs(v: &Site) -> [F; 6] {
    let order = match v.form.flavor {
        Flavor::Ember { .. } => [0, 2, 4, 1, 3, 5],
        Flavor::JWildfire { .. } => [0, 2, 1, 3, 4, 5],
        Flavor::Flam3 | Flavor::Apophysis => [0, 1, 2, 3, 4, 5],
    };
    order.map(|at| v.coefs[at])
}

/// Steps to a random corner, and colours by the diagonal that the corner is on.
fn carpet(v: &mut Site) -> Xyz {
    let ([a, b, c, d, e, f], left, down) = (plugin_coefs(v), coin(), coin());
    let p = v.p() + xy(select(left, -1.0, 1.0), select(down, -1.0, 1.0));
    let bias = v.param("origin") * 0.2;
    v.color = select(left ^ down, v.color * (0.5 + 0.5 * bias) + (bias - 1.0), v.color * 0.5).abs().fract();
    v.flat(xy(e + a * p.x + b * p.y, f + c * p.x + d * p.y) * v.w)
}

fn colored_cube(v: &mut Site) -> Xyz {
    let [colors @ .., x, y, z] = v.params::<9>();
    let (axis, back, Xy { x: s, y: t }) = (random() * 3.0, coin(), cube().xy() * 2.0);
    let side = select(back, -1.0, 1.0);
    let color = |at: usize| select(back, colors[at].clamp(0.0, 1.0), colors[at + 1].clamp(0.0, 1.0));
    v.color = choose(axis, [0, 2, 4].map(color));
    let p = choose(axis, [xyz(side, s, t), xyz(s, side, t), xyz(s, t, side)]);
    p.zip(xyz(x, y, z) * v.w, |axis, size| axis * size)
}

/// Steps one cell along a square spiral.
fn gridout(v: &mut Site) -> Xyz {
    let Xy { x, y } = v.p().map(F::round);
    let sideways = y.abs().gt(x.abs()) | (y.abs().eq(x.abs()) & (y.le(0.0) | x.gt(0.0)));
    let step = select(sideways, xy(select(y.le(0.0), 1.0, -1.0), 0.0), xy(0.0, select(x.gt(0.0), 1.0, -1.0)));
    v.color = fmod(v.color + select(sideways, 0.25, 0.75), 1.0);
    v.flat((v.p() + step) * v.w)
}

/// Gathers points into the xform's triangle, and colours them by their distance from its origin.
fn triangle(v: &mut Site) -> Xyz {
    let ([a, b, c, d, e, f], [scatter, zero_edges]) = (plugin_coefs(v), v.params());
    let (first, second, origin, scatter) = (xy(a, b), -xy(c, d), xy(e, f), scatter.clamp(-1.0, 1.0));
    let area = first.x * second.y - first.y * second.x;
    let shares =
        xy((v.p() - origin).dot(second.swap().conj() / area), (v.p() - origin).dot(first.conj().swap() / area));

    let beyond = |shares: Xy| (shares.x + shares.y).gt(1.0);
    let onto_edge = |shares: Xy| {
        let larger = shares.x.max(shares.y).min(1.0);
        select(shares.x.gt(shares.y), xy(larger, 1.0 - larger), xy(1.0 - larger, larger))
    };
    let nearest = select(beyond(shares), onto_edge(shares), shares.map(|share| share.clamp(0.0, 1.0)));
    let strewn = nearest.map(|share| (share + random() * scatter.negate_if(beyond(shares))).clamp(-1.0, 1.0));
    let strewn = select(beyond(strewn) & scatter.gt(0.0), onto_edge(strewn), strewn);
    let outside = beyond(shares) | shares.x.min(shares.y).lt(0.0);
    let shares = select(outside, select(zero_edges.ne(0.0), xy(0.0, 0.0), strewn), shares);

    v.color = (shares.x + shares.y).abs().fract();
    v.carry((origin + first * shares.x + second * shares.y) * v.w)
}

/// curl, on a power of each coordinate and with a gap torn in the divisor.
fn curl(v: &mut Site) -> Xyz {
    let [power, c1, c2, x_gap, y_gap, shade] = v.params();
    let raised = |t: F, power: F| select(power.eq(1.0), t, t.abs().powf(power).negate_if(t.lt(0.0)));
    let p = v.p3().map(|axis| raised(axis, power.nonzero()));
    let curled = p.xy() * c1 + p.xy() * p.xy() * c2;
    let divisor = xy(1.0, 0.0) + curled.zip(xy(x_gap, y_gap), |t, gap| xy(t, gap).norm().negate_if(t.le(0.0)));
    let size = raised(divisor.norm2(), 1.0 / power.nonzero()).nonzero();
    if !v.ember_own() {
        v.color = (v.color + size * (0.1 * shade)).clamp(0.0, 1.0);
    }
    (p.xy() * divisor.conj()).with_z(p.z) * (v.w / size)
}

/// A streak whose length belongs to the block that holds the point. The point itself is not added.
fn pixel_flow(v: &mut Site) -> Xyz {
    let [degrees, length, blocks, seed, colors] = v.params();
    let [column, row] = [v.x, v.y].map(|axis| {
        let block = (axis * blocks).floor_int();
        block + (2.0 - 4.0 * wang_hash(block * seed.int() + 1)).int()
    });
    let own = wang_hash(row - column * seed.int()) + wang_hash((column.real() + row.real() * (seed * 0.5)).int());
    let along = random();
    v.color = select(colors.ne(0.0), along, v.color);
    v.flat(polar(v.w * length * 0.5, degrees * (PI / 180.0)) * (own * along.square().square()))
}

/// Towers of many heights, in place of the sum. The weight is not used.
fn random_cubes(v: &mut Site) -> Xyz {
    let [size, height, spread, seed, spacing] = v.params();
    let block = xy(spread, spread).map(|spread| ((1.0 - random()).ln() * spread.negate_if(coin())).floor());
    let [column, row] = [block.x, block.y].map(F::floor_int);
    let storeys = wang_hash(column * seed.int()) + wang_hash(column + row * seed.int());
    if v.is_main() {
        v.sum = xyz(0.0, 0.0, 0.0);
    }
    v.color = storeys * 0.5;
    (block.map(|axis| axis * spacing + random()) * size).with_z(height * storeys * random().sqrt().sqrt().sqrt())
}

//! Triangular and hexagonal lattices.

use super::cells::noise::{per_cell, sine_hash};
use super::julia::{branch, root};
use super::prelude::*;
use super::radial::overwrite;
use super::tiles::ease_in;

pub const FAMILY: &[Variation] = &[
    Variation::new("hexaplay3D", &[MAJP, SCALE, real("zlift", 0.25)], |v| {
        let [majp, scale, zlift] = v.params();
        let (corner, _) = tour(v);
        let boost = (majp.abs() - 1.0).max(0.0) * 0.5;
        let plane = (take_sum(v) + v.p()) * (scale * 0.5) + polar(v.w, corner * FRAC_PI_3);
        plane.with_z(v.z * (zlift * 0.5) + boost.negate_if(coin()))
    }),
    Variation::new("hexnix3D", &[MAJP, SCALE, real("zlift", 0.0), real("3side", 0.667)], hexnix_3d),
    Variation::new("hex_modulus", &[real("size", 1.0)], |v| {
        let p = v.p() * (0.5 / v.param("size").nonzero());
        v.flat((p - lattice(nearest_cell(p))) * (v.w * 2.0))
    }),
    Variation::new(
        "hex_rand",
        &[
            real("x", 10.0),
            real("y", 10.0),
            real("size", 1.0),
            real("power", 1.0),
            real("density", 1.0).within(0.0, 1.0),
            real("seed", 1.0),
        ],
        hex_rand,
    ),
    Variation::new(
        "xtrb",
        &[
            integer("power", 2.0).nonzero(),
            real("radius", 1.0),
            real("width", 0.5),
            real("dist", 1.0),
            real("a", 1.0),
            real("b", 1.0),
        ],
        xtrb,
    ),
];

const MAJP: Param = real("majp", 1.0);
const SCALE: Param = real("scale", 0.25);

/// The height of a triangle whose sides are 1.
pub(super) const HEIGHT: f64 = 0.866_025_403_784_438_6;
pub(super) const THIRD_TURN: f64 = TAU / 3.0;

/// A point of the triangular lattice with unit spacing, from its steps along 0° and along 60°.
pub(super) fn lattice(cell: Xy) -> Xy {
    xy(cell.x + cell.y * 0.5, cell.y * HEIGHT)
}

/// The steps to the [`lattice`] point that is nearest.
pub(super) fn nearest_cell(p: Xy) -> Xy {
    // Of three coordinates that add up to zero, the one that rounds worst follows from the other two.
    let steps = xy(p.x - p.y * (0.5 / HEIGHT), p.y / HEIGHT);
    let exact = steps.with_z(-steps.x - steps.y);
    let whole = exact.map(F::rint);
    let error = (whole - exact).map(F::abs);
    let x_is_worst = error.x.gt(error.y) & error.x.gt(error.z);
    let y = select(x_is_worst | error.z.gt(error.y), whole.y, -whole.x - whole.z);
    xy(select(x_is_worst, -whole.y - whole.z, whole.x), y)
}

/// Goes round a hexagon from call to call, each lap visiting all corners or, by chance, every other one.
/// Returns this call's corner and whether the lap visits all.
fn tour(v: &mut Site) -> (F, B) {
    let [corner, stride, ..] = v.state;
    let stride = select(corner.eq(0.0), select(coin(), 1.0, 2.0), stride);
    v.state[..2].copy_from_slice(&[select((corner + stride).lt(6.0), corner + stride, 0.0), stride]);
    (corner, stride.eq(1.0))
}

/// The running sum's x and y, for a variation that replaces them.
fn take_sum(v: &mut Site) -> Xy {
    let sum = v.sum.xy();
    if v.is_main() {
        overwrite(v);
    }
    sum
}

/// Turns and moves the point to a random corner of a hexagon or of a triangle, in one or two planes.
fn hexnix_3d(v: &mut Site) -> Xyz {
    let [majp, scale, zlift, triangle_size] = v.params();
    let (ease, (_, hexagon), sum) = (ease_in(v.w), tour(v), take_sum(v));
    let sixths = random_below(6.0);
    let angle = select(hexagon, sixths * FRAC_PI_3, sixths * THIRD_TURN - FRAC_PI_2);
    let reach = select(hexagon, ease * v.w, ease * v.w * triangle_size);
    let plane = sum * (1.0 - ease) + ((sum + v.p()) * (ease * scale) + xy(reach, 0.0)).rotate(angle);

    // Below −1, majp mirrors z instead of shifting it: partly at first, wholly from −2.
    let (lower, sum_z) = (coin(), v.sum.z);
    let (lift, boost) = (v.z * (ease * scale * zlift), ease * (majp.abs() - 2.0).max(0.0) * 0.5);
    let partly = select(lower, sum_z * ((majp + 1.0) * 2.0), 0.0);
    let wholly = select(lower, sum_z * (1.0 - ease * 2.0) - (lift + boost), lift + boost);
    if v.is_main() {
        v.sum.z = select(lower & majp.le(-2.0), 0.0, sum_z);
    }
    plane.with_z(select(majp.ge(-1.0), lift + boost.negate_if(lower), select(majp.gt(-2.0), partly, wholly)))
}

/// A random point of a field of hexagons whose sizes come from a hash. A missing hexagon's points go to the origin.
fn hex_rand(v: &mut Site) -> Xyz {
    let [x, y, size, power, density, seed] = v.params();
    let cell = xy(x, y).map(|half| random_below(half * 2.0) - half.floor());
    let center = |cell: Xy| lattice(cell - xy(x, y).map(F::fract));
    let scale = per_cell(|cell| {
        let present = sine_hash(center(cell).swap(), seed).lt(density);
        select(present, sine_hash(center(cell), seed).powf(power), -1.0)
    })(cell);
    let along = random() * 2.0 - 1.0;
    let rim = xy(1.0 - along.abs() * 0.5, along * HEIGHT).rotate(random_below(3.0) * THIRD_TURN - FRAC_PI_2);
    let point = center(cell) + rim * (scale * random().sqrt() * (size * 0.5 / HEIGHT));
    v.flat(select(scale.lt(0.0), xy(0.0, 0.0), point * v.w))
}

/// boarders on a lattice of triangles with any angles, followed by julian. The weight counts twice.
fn xtrb(v: &mut Site) -> Xyz {
    let [power, radius, width, dist, a, b] = v.params();
    let (second, third) = (a + 0.047, b + 0.047);
    let tan = xyz(PI - second - third, second, third).map(|angle| (angle * 0.5).tan());
    let sides = xyz(tan.y + tan.z, tan.x + tan.z, tan.x + tan.y) * radius;
    let area2 = radius * (sides.x + sides.y + sides.z);
    let heights = sides.xy().map(|side| area2 / side);

    // Trilinear coordinates: the distances from the three sides. Two triangles, one upside down, make a cell.
    let (sin, cos) = third.sin_cos();
    let distances = xy(v.y + radius, v.x * sin - v.y * cos + radius);
    let origin = distances.zip(heights, |distance, height| (distance / height).floor() * height);
    let local = distances - origin;
    let rest = (area2 - local.dot(sides.xy())) / sides.z;
    let upright = |p: Xy| select(rest.gt(0.0), p, heights - p);
    let moved = upright(triangle_border(upright(local).with_z(rest.abs()), sides, area2, width));

    let Xy { x: y, y: slanted } = moved + origin - xy(radius, radius);
    v.flat(root(xy((slanted + y * cos) / sin, y), power, dist, branch(power.abs(), power)) * v.w.square())
}

/// Shrinks trilinear coordinates toward the nearest corner or, by chance, moves them to a border around it.
/// `area2` is twice the triangle's area. Returns the first two coordinates.
fn triangle_border(p: Xyz, sides: Xyz, area2: F, width: F) -> Xy {
    let (low, high) = (p.x.min(p.y), p.x.max(p.y));
    let (least, middle) = (low.min(p.z), low.max(high.min(p.z)));
    let ratio = least / middle;
    let of_least = |q: Xyz| select(p.x.eq(least), q.x, select(p.y.eq(least), q.y, q.z));
    let (band, perimeter) = (width * area2 / 3.0, sides.x + sides.y + sides.z);
    let near = ratio * of_least(sides.map(|side| band / side));
    let far = (3.0 - ratio) * of_least(sides.map(|side| band / (perimeter - side)));
    let border = p.map(|distance| distance * (1.0 - width) + select(distance.eq(least), near, far));
    let moved = select(random().lt(1.0 - width.square()), border, p * width);

    // The greatest coordinate follows from the other two.
    let slack = area2 - moved.dot(sides);
    let x_is_greatest = p.x.gt(p.y) & p.x.gt(p.z);
    let y_is_greatest = p.y.ge(p.x) & p.y.gt(p.z);
    moved.xy() + xy(select(x_is_greatest, slack / sides.x, 0.0), select(y_is_greatest, slack / sides.y, 0.0))
}

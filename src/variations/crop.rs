//! Variations that cut the plane to a shape.

mod polygon;

use super::classic::{is_ember, is_jwildfire};
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("crop", CROP, crop),
    Variation::new("circlecrop", CIRCLECROP, circlecrop),
    Variation::new("circlecrop2", &[real("inner", 0.5), real("outer", 1.0), real("zero", 1.0).within(0.0, 1.0)], |v| {
        let [one, other, zero] = v.params();
        let (inner, outer) = (one.min(other), one.max(other));
        let moved = select(zero.eq(0.0), at_length(v.p(), outer), xy(0.0, 0.0));
        v.flat(select(v.r().gt(outer) | v.r().lt(inner), moved, v.p()) * v.w)
    }),
    Variation::new("cropn", polygon::CROPN, polygon::cropn),
    Variation::new("crob", CROB, crob),
    Variation::new("hexcrop", HEXCROP, hexcrop),
    Variation::new("hypercrop", &[real("n", 4.0), real("rad", 1.0), real("zero", 0.0)], hypercrop),
    Variation::new("post_smartcrop", polygon::SMARTCROP, polygon::smartcrop).only(Stage::Post),
    Variation::new("smartshape", polygon::SMARTSHAPE, polygon::smartshape),
    Variation::new("vignette", VIGNETTE, vignette),
];

/// The point at this distance from the origin in the direction of `p`. The origin's direction is the x axis.
fn at_length(p: Xy, length: F) -> Xy {
    select(p.norm2().eq(0.0), xy(length, 0.0), p * (length / p.norm()))
}

/// Where `condition` holds, sets x and y of what has been added up to zero.
fn clear_sum_if(v: &mut Site, condition: B) {
    v.sum = select(condition, xyz(0.0, 0.0, v.sum.z), v.sum);
}

const CROP: &[Param] = &[
    real("left", -1.0),
    real("top", -1.0),
    real("right", 1.0),
    real("bottom", 1.0),
    real("scatter_area", 0.0),
    switch("zero", 0.0),
];

/// A point outside the rectangle goes to the origin, or is scattered inward from the edge that it passed.
fn crop(v: &mut Site) -> Xyz {
    let [left, top, right, bottom, scatter, zero] = v.params();
    let confine = |t: F, one: F, other: F| {
        let (low, high) = (one.min(other), one.max(other));
        let depth = select(scatter.eq(0.0), 0.0, random() * ((high - low) * scatter * 0.5));
        (select(t.lt(low), low + depth, select(t.gt(high), high - depth, t)), t.lt(low) | t.gt(high))
    };
    let ((x, past_x), (y, past_y)) = (confine(v.x, left, right), confine(v.y, top, bottom));
    let dropped = (past_x | past_y) & zero.ne(0.0);
    let result = xy(x, y) * select(dropped, 0.0, v.w);
    if is_jwildfire(v) {
        v.hidden = dropped;
        clear_sum_if(v, v.is_main().into());
    }
    // The pre_crop and post_crop of Apophysis leave z alone.
    if v.is_main() || is_ember(v) { v.carry(result) } else { v.flat(result) }
}

const CIRCLECROP: &[Param] = &[
    real("radius", 1.0),
    real("x", 0.0),
    real("y", 0.0),
    real("scatter_area", 0.0),
    real("zero", 1.0).within(0.0, 1.0),
];

fn circlecrop(v: &mut Site) -> Xyz {
    let [radius, x, y, scatter, zero] = v.params();
    let p = v.p() - xy(x, y);
    let outside = p.norm().gt(radius);
    let dropped = outside & zero.ge(1.0);
    let rim = at_length(p, radius + random() * (scatter.clamp(-1.0, 1.0) * 0.5));
    let result = select(dropped, xy(0.0, 0.0), select(outside, rim, p) * v.w + xy(x, y));
    if is_jwildfire(v) {
        v.hidden = dropped;
    }
    if !v.is_main() || v.ember_own() {
        return result.with_z(v.z);
    }
    // The plug-in wipes the sum with a dropped point, and leaves the input moved.
    clear_sum_if(v, dropped);
    if !is_ember(v) {
        (v.x, v.y) = (p.x, p.y);
    }
    v.carry(result)
}

const CROB: &[Param] = &[
    real("top", -1.0),
    real("bottom", 1.0),
    real("left", -1.0),
    real("right", 1.0),
    integer("blur", 1.0),
    real("ratioBlur", 0.5).within(0.0, 1.0),
    real("directBlur", 2.0),
];

/// Crops to a rectangle, and makes a soft frame of the points outside. The weight is not used.
///
/// Fractorium's version mismeasures a rectangle that ends below zero, draws only one quarter of the top and bottom of
/// the frame, and drops the points inside.
fn crob(v: &mut Site) -> Xyz {
    let [top, bottom, left, right, blur, ratio, falloff] = v.params();
    let ordered = |a: F, b: F| select(a.eq(b), (-1.0, 1.0), (a.min(b), a.max(b)));
    let ((left, right), (top, bottom)) = (ordered(left, right), ordered(top, bottom));
    let end = xy(right, bottom);
    let half = (if is_ember(v) { end.map(F::abs) } else { end } - xy(left, top)) * 0.5;
    let mitre = half.x.min(half.y);
    let width = select(blur.eq(0.0), 0.0, mitre * ratio);
    let beyond = |t: F, low: F, high: F| t.lt(low + width) | t.gt(high - width);
    let outside = beyond(v.x, left, right) | beyond(v.y, top, bottom);

    // A point of the frame, measured inward from one corner. One past the mitre joint is drawn again.
    let upright = random().lt(half.y / (half.x + half.y));
    let (along, depth) = repeat(32, (0.0, 0.0), |_, _| {
        let (along, depth) = (random() * select(upright, half.y, half.x), random().powf(falloff.max(0.0)) * width);
        ((along, depth), along.lt(depth))
    });
    let inward = select(upright, xy(depth, along), xy(along, depth));
    let lopsided = !upright & is_ember(v);
    let x = select(coin() & !lopsided, left + inward.x, right - inward.x);
    let y = select(coin() | lopsided, bottom - inward.y, top + inward.y);
    let frame = select(blur.eq(0.0), xy(0.0, 0.0), xy(x, y));

    let result = select(outside, frame, if is_ember(v) { xy(0.0, 0.0) } else { v.p() });
    if is_ember(v) && v.is_main() {
        Xy { x: v.x, y: v.y } = select(outside, frame, v.p());
    }
    v.flat(result)
}

const HEXCROP: &[Param] =
    &[real("scale_x", 1.0), real("scale_y", 1.0), real("center_x", 0.0), real("center_y", 0.0), real("dropoff", 1e10)];

/// The hexagon's corners are (±√2, 0) and (±1/2, ±3√2/4). A point outside goes to (dropoff, dropoff).
fn hexcrop(v: &mut Site) -> Xyz {
    let [scale_x, scale_y, x, y, dropoff] = v.params();
    let p = v.p() + xy(x, y);
    let height = (p.y / (scale_y * (0.75 * SQRT_2))).abs();
    let inside = height.lt(1.0) & (p.x / scale_x).abs().lt(SQRT_2 - height * (SQRT_2 - 0.5));
    clear_sum_if(v, !inside);
    v.carry(select(inside, p * v.w, xy(dropoff, dropoff)))
}

/// Cuts a disc out at each corner of a regular polygon. Its points go to its rim, to the origin or to its centre.
fn hypercrop(v: &mut Site) -> Xyz {
    let [n, rad, zero] = v.params();
    let half_side = PI / n.nonzero();
    let corner = polar(1.0 / half_side.cos(), (v.angle() * (n / TAU)).floor() * (half_side * 2.0) + half_side);
    let (p, radius) = (v.p() - corner, rad * half_side.tan());
    let moved = select(zero.gt(1.5), corner, select(zero.gt(0.5), xy(0.0, 0.0), corner + at_length(p, radius)));
    select(p.norm().lt(radius), moved.with_z(0.0), v.p3()) * v.w
}

const VIGNETTE: &[Param] = &[
    real("posx", 0.0),
    real("posy", 0.0),
    real("inner_radius", 0.5),
    real("fade_radius", 0.5).nonzero(),
    real("power", 4.0).nonzero(),
    real("blur", 1.0),
];

/// Keeps a disc, and thins and blurs the ring around it. A negative radius turns its part the other way round.
fn vignette(v: &mut Site) -> Xyz {
    let [x, y, inner, fade, power, blur] = v.params();
    let depth = ((v.p() - xy(x, y)).norm() - inner.abs()) / fade.abs();
    let chance = random().powf(1.0 / power.abs());
    let faded = select(fade.gt(0.0), 1.0 - chance - depth, depth - chance).lt(0.0);
    let blurred = v.p() + random_direction() * ((depth * random()).square() * blur);
    let disc = v.p() * inner.ge(0.0).real();
    v.flat(select(depth.lt(0.0), disc, select(faded, xy(0.0, 0.0), blurred)) * v.w)
}

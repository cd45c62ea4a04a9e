//! Variations that cut the plane to a shape.

use super::classic::is_ember;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[Variation::new("crop", CROP, crop)];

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
    let result = xy(x, y) * select((past_x | past_y) & zero.ne(0.0), 0.0, v.w);
    // The pre_crop and post_crop of Apophysis leave z alone.
    if v.is_main() || is_ember(v) { v.carry(result) } else { v.flat(result) }
}

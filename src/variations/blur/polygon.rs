//! nBlur: a regular polygon or its circumcircle, with a hole and radial stripes.

use crate::variations::prelude::*;

pub const PARAMS: &[Param] = &[
    integer("numEdges", 3.0),
    integer("numStripes", 0.0),
    real("ratioStripes", 1.0).within(0.0, 2.0),
    real("ratioHole", 0.0).within(0.0, 1.0),
    switch("circumCircle", 0.0),
    switch("adjustToLinear", 1.0),
    switch("equalBlur", 1.0),
    switch("exactCalc", 0.0),
    real("highlightEdges", 1.0),
];

/// The thinnest frame that exact sampling allows takes 3% of the tries, so one point in 10^5 runs out.
const TRIES: u16 = 400;

/// Moves a place along an edge, from 0 to 1, into the nearest stripe. A negative count swaps stripes and gaps.
fn striped(along: F, count: F, ratio: F) -> F {
    let (shift, width) = select(count.lt(0.0), (2.0, 2.0 - ratio), (0.0, ratio));
    // A stripe and a gap together are 4 long.
    let length = 4.0 * count.abs().trunc();
    let centre = ((along * length - shift) * 0.25).rint() * 4.0 + shift;
    let offset = along * length - centre;
    let half = select(offset.abs().gt(1.0), offset.abs() - 1.0, offset.abs());
    let narrowed = select(half.gt(width), (half - width) * (width / (1.0 - width)), half);
    (centre + select(width.gt(1.0), half * width, narrowed).negate_if(offset.lt(0.0))) / length
}

pub fn formula(v: &mut Site) -> Xyz {
    let [edges, stripes, ratio, hole, round, adjust, equal, exact, highlight] = v.params();
    let (edges, round) = (edges.trunc().max(3.0), round.eq(1.0));
    let (sector, exact) = (TAU / edges, exact.eq(1.0) & !round);
    let hole = select(exact, hole.min(0.95), hole);
    let highlight = select(round, 0.1, highlight.max(0.1));
    let bunching = select(stripes.lt(0.0), 7.5, 13.0) / edges.powf(1.3) * highlight;
    let spread = |u: F| select(equal.eq(1.0), u.sqrt(), u);

    // Exact sampling tries points of the disc until one fits. Otherwise the first is stretched to fit.
    let (along, radius) = repeat(TRIES, (0.0, 0.0), |_: (F, F), _| {
        let u = random();
        let along = select(exact, u, 0.5 + (bunching * (u - 0.5)).atan() / (2.0 * (bunching * -0.5).atan()));
        let along = select(stripes.abs().lt(1.0), along, striped(along, stripes, ratio));
        let outer = (sector * 0.5).cos() / ((along - 0.5) * sector).cos().abs();
        let (inner, limit, radius) = (hole * outer, select(round, 1.0, outer), spread(random()));
        let fitted = select((radius * limit).lt(inner), inner.lerp(limit, spread(random())), radius * limit);
        ((along, select(exact, radius, fitted)), exact & (radius.lt(inner) | radius.gt(outer)))
    });

    let spanned = (edges * 0.5).floor() - (edges * 0.25).fract().eq(0.0).real();
    let weight = select(adjust.eq(1.0), v.w / (sector * 0.5 * spanned).sin(), v.w);
    v.flat(polar(radius * weight, (random_below(edges) + along - 0.5) * sector).swap())
}

//! Crops to a regular polygon, and the map that makes one of a circle.

use super::at_length;
use crate::variations::classic::is_jwildfire;
use crate::variations::prelude::*;

/// The angle from the middle of the nearest side, in sides, so within ±1/2. One side faces the negative x axis.
fn off_middle(p: Xy, sides: F) -> F {
    let place = p.angle() * (sides / TAU) + sides * 0.5;
    place - place.rint()
}

/// How far the outline is at this [`off_middle`], where it is 1 at the middle of a side. Reads the parameters that
/// round the corners and bend the sides.
fn outline(v: &Site, off: F, sides: F) -> F {
    let [strength, width, distortion] = ["roundstr", "roundwidth", "distortion"].map(|name| v.param(name));
    let straight = 1.0 / (off * (TAU / sides)).cos();
    let rounding = (off.abs() * 2.0).powf(width) * (strength * 2.0 / ((PI / sides).sin() * sides));
    let rounded = select(strength.eq(0.0), straight, straight.lerp(1.0, rounding).abs());
    select(distortion.eq(1.0), rounded, rounded.powf(distortion))
}

pub const CROPN: &[Param] = &[real("power", 5.0), real("radius", 1.0), real("scatterdist", 0.0), real("zero", 0.0)];

/// A negative `power` keeps the outside. Fractorium's own formula reads `zero` the other way round.
pub fn cropn(v: &mut Site) -> Xyz {
    let [power, radius, scatter, zero] = v.params();
    let sides = power.abs().max(2.0);
    let cos = (off_middle(v.p(), sides) * (TAU / sides)).cos();
    let rim = select(cos.gt(0.0), radius / cos, 1.0);
    let (limit, drops, scatter) =
        if v.ember_own() { (rim.abs(), zero.eq(0.0), scatter) } else { (rim, zero.eq(1.0), scatter * 0.5) };
    let moved = select(drops, xy(0.0, 0.0), at_length(v.p(), rim + random() * scatter));
    v.flat(select(v.r().gt(limit) ^ power.le(0.0), moved, v.p()) * v.w)
}

pub const SMARTSHAPE: &[Param] = &[
    real("power", 4.0).at_least(2.0),
    real("roundstr", 0.0),
    real("roundwidth", 1.0),
    real("distortion", 1.0),
    real("compensation", 0.0).within(0.0, 1.0),
];

/// Stretches each circle about the origin to a polygon. `compensation` spaces the points evenly along its sides.
pub fn smartshape(v: &mut Site) -> Xyz {
    let sides = v.param("power").max(2.0);
    let (side, off) = (TAU / sides, off_middle(v.p(), sides));
    let even = (off * ((side * 0.5).tan() * 2.0)).atan() / side;
    let compensates = v.param("compensation").gt(0.0) & v.param("distortion").ge(1.0);
    let (p, off) = select(compensates, (v.p().rotate((even - off) * side), even), (v.p(), off));
    v.flat(p * (v.w * outline(v, off, sides)))
}

pub const SMARTCROP: &[Param] = &[
    real("power", 4.0),
    real("radius", 1.0),
    real("roundstr", 0.0),
    real("roundwidth", 1.0),
    real("distortion", 1.0),
    real("edge", 0.0),
    real("scatter", 0.0),
    real("offset", 0.0),
    real("rotation", 0.0),
    real("cropmode", 1.0).within(-1.0, 2.0),
    real("static", 1.0).within(-1.0, 3.0),
];

/// Crops to a polygon or, with a `power` under 2, to a sector of that many half turns.
///
/// By `cropmode`, a point outside is turned (−1), dropped (0), moved to the outline (1) or replaced by the last point
/// that was inside (2). `static` says whether the xform's input or its sum is cropped, and when the result is added to
/// the sum.
pub fn smartcrop(v: &mut Site) -> Xyz {
    let [power, radius, _, _, _, edge, scatter, offset, rotation, mode, fixity] = v.params();
    let input = v.input;
    let source = select(fixity.gt(1.0), v.p3(), input);
    let (p, sides) = (source.xy(), power.abs());
    let (fuzz, spill) = (edge * (random() - 0.5), random() * scatter + offset);

    let past_sector = (p.angle() / TAU + fuzz).fract().gt(sides * 0.5);
    let by_sector = polar(p.norm(), select(coin(), sides + spill + fuzz, -(spill + fuzz)) * PI);

    let reach = outline(v, off_middle(p, sides), sides);
    let rim = reach * (radius.abs() + fuzz);
    // JWildfire scatters a dropped point about the origin.
    let (drops, scatters) = (mode.eq(0.0) & !is_jwildfire(v), mode.eq(0.0) & is_jwildfire(v));
    let by_polygon = select(mode.eq(-1.0), p, at_length(p, select(scatters, 0.0, rim) + reach * spill))
        .rotate(rotation * TAU / sides);

    let is_sector = sides.lt(2.0);
    let (past, moved) = select(is_sector, (past_sector, by_sector), (p.norm().gt(rim), by_polygon));
    let outside = past ^ power.gt(0.0) ^ radius.gt(0.0);
    let moved = moved.with_z(source.z) * select(drops & !is_sector, 0.0, v.w);

    let [x, y, z, color, ..] = v.state;
    let kept = select(fixity.eq(3.0), input, source) * v.w;
    let (last, color) = select(outside, (xyz(x, y, z), color), (kept, v.color));
    v.state[..4].copy_from_slice(&[last.x, last.y, last.z, color]);
    v.color = select(mode.eq(2.0), color, v.color);

    let result = select(outside & mode.ne(2.0), moved, last);
    let replaces = (outside & (fixity.gt(1.0) | fixity.eq(-1.0))) | (!outside & fixity.gt(0.0));
    select(is_sector & !outside & is_jwildfire(v), v.p3(), select(replaces, result, v.p3() + result))
}

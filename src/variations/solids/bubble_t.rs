//! `bubbleT3D`: the plane wrapped round a sphere, with stripes cut along its meridians and holes at its poles.
//!
//! What is cut out goes to the origin or, with `modusBlur`, is spread over what remains.

use crate::variations::classic::is_jwildfire;
use crate::variations::prelude::*;
use crate::variations::radial::unit;

pub const PARAMS: &[Param] = &[
    integer("number_of_stripes", 0.0),
    real("ratio_of_stripes", 1.0).within(0.0, 2.0),
    real("angle_of_hole", 0.0).within(-360.0, 360.0),
    real("exponentZ", 1.0),
    switch("symmetryZ", 0.0),
    switch("modusBlur", 0.0),
];

pub fn formula(v: &mut Site) -> Xyz {
    let [stripes, _, hole, exponent, ..] = v.params::<6>();
    let shrink = 1.0 / (v.r2() * 0.25 + 1.0);
    let plane = select(stripes.eq(0.0), v.p(), cut_stripes(v)) * shrink;
    let p = plane.with_z(select(exponent.eq(1.0), shrink, shrink.powf(exponent)) * 2.0 - 1.0);
    select(plane.x.eq(0.0) & plane.y.eq(0.0), xyz(0.0, 0.0, 0.0), select(hole.eq(0.0), p, cut_holes(v, p)) * v.w)
}

/// A negative number of stripes exchanges stripes and gaps.
fn cut_stripes(v: &Site) -> Xy {
    let [stripes, ratio, .., blur] = v.params::<6>();
    let (inverted, ratio) = (stripes.lt(0.0), ratio.clamp(0.01, 1.99));
    let period = TAU / stripes.abs();
    let edge = period * ratio * 0.5;
    let angle = (v.bearing() / period).fract() * period;
    let even = select(inverted, stripes.abs(), ratio).eq(1.0);
    let squeeze = select(inverted, (period - edge) / edge, edge / (period - edge));
    let turn = select(even, period * 0.5, angle - (angle - edge) * squeeze);
    select(angle.gt(edge) ^ inverted, select(blur.eq(0.0), xy(0.0, 0.0), v.p().rotate(turn)), v.p())
}

/// A negative angle keeps the hole and cuts the rest.
fn cut_holes(v: &Site, p: Xyz) -> Xyz {
    let [_, _, degrees, exponent, both_poles, blur] = v.params();
    let both_poles = both_poles.ne(0.0);
    let inverted = degrees.lt(0.0) & !both_poles;
    let degrees = if is_jwildfire(v) { degrees.abs() } else { degrees };
    let half = select(both_poles, degrees.min(179.9), degrees).abs() * (PI / 360.0);
    let opening = select(inverted, PI - half, half);
    let rest = PI - opening;

    let from_top = select(exponent.le(2.0), (p.z / p.norm2()).acos(), p.xy().norm2().square().atan2(p.z));
    let from_bottom = PI - from_top;
    let at_top = from_top.lt(opening);
    let cut = select(inverted, from_top.gt(opening), at_top | both_poles & from_bottom.lt(opening));

    let belt = select(at_top, from_top, from_bottom) * ((PI - opening * 2.0) / opening) + (opening - FRAC_PI_2);
    let along = select(inverted, -from_bottom, from_top);
    let cap = if is_jwildfire(v) {
        along * (rest / opening) - FRAC_PI_2
    } else {
        along / (opening * rest - FRAC_PI_2).nonzero()
    };
    let latitude = select(both_poles, belt.negate_if(!at_top), cap + select(inverted, PI, 0.0));
    let spread = (unit(p.xy()) * latitude.cos()).with_z(latitude.sin());
    select(cut, select(blur.ne(0.0) & exponent.eq(1.0), spread, xyz(0.0, 0.0, 0.0)), p)
}

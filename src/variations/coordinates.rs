//! Michael Faber's maps in bipolar and elliptic coordinates. Both systems have their foci at (±1, 0).

use super::classic::{is_jwildfire, scaled};
use super::complex::focal_distances2;
use super::julia::positive_angle;
use super::prelude::*;

const BAND: &[Param] = &[real("radius", 1.0).at_least(0.0), real("distance", 0.0).cyclic(0.0, 2.0)];
const SWIRL: &[Param] = &[real("in", 0.0), real("out", 0.0)];
const ROTATE: Param = real("rotate", 0.0).cyclic(-PI, PI);

pub const FAMILY: &[Variation] = &[
    Variation::new("bCollide", &[real("a", 0.0).cyclic(-1.0, 1.0), real("num", 1.0).at_least(f64::EPSILON)], |v| {
        let (tau, sigma) = bipolar(v.p());
        from_bipolar(v, tau, collide(v, positive_angle(sigma)))
    }),
    Variation::new("bMod", BAND, |v| {
        let (tau, sigma) = bipolar(v.p());
        from_bipolar(v, slide_in_band(v, tau), sigma)
    }),
    Variation::new("bSwirl", SWIRL, |v| {
        let (tau, sigma) = bipolar(v.p());
        from_bipolar(v, tau, swirl(v, tau, sigma))
    }),
    Variation::new(
        "bTransform",
        &[real("rotate", 0.0), real("power", 1.0).at_least(1.0).nonzero(), real("move", 0.0), real("split", 0.0)],
        |v| {
            let [rotate, power, shift, split] = v.params();
            let (tau, sigma) = bipolar(v.p());
            let tau = tau / power + select(v.x.lt(0.0), shift - split, shift + split);
            from_bipolar(v, tau, (positive_angle(sigma) + rotate + random_below(power) * TAU) / power)
        },
    ),
    Variation::new("eCollide", &[real("a", 0.0).cyclic(0.0, 1.0), integer("num", 1.0).at_least(1.0)], |v| {
        let (axes, toward) = elliptic(v.p());
        from_elliptic(v, axes, polar(1.0, collide(v, toward.angle().abs()).negate_if(v.y.le(0.0))))
    }),
    Variation::new("eJulia", &[integer("power", 2.0).nonzero()], |v| {
        let [power] = v.params();
        let (axes, toward) = elliptic(select(power.lt(0.0), v.p() / v.r2().nonzero(), v.p()));
        let nu = (toward.angle() + random_below(power) * TAU) / power;
        from_elliptic(v, semi_axes(mu(axes) / power), polar(1.0, nu))
    }),
    Variation::new("eMod", BAND, |v| {
        let (axes, toward) = elliptic(v.p());
        let below = v.y.lt(0.0);
        from_elliptic(v, semi_axes(slide_in_band(v, mu(axes).negate_if(below)).negate_if(below)), toward)
    }),
    Variation::new("eMotion", &[real("move", 0.0), real("rotate", 0.0).cyclic(0.0, TAU)], |v| {
        let [shift, rotate] = v.params();
        let (axes, toward) = elliptic(v.p());
        let exp_mu = (axes.x + axes.y) * select(v.y.lt(0.0), shift.exp(), (-shift).exp());
        let axes = xy(exp_mu + 1.0 / exp_mu, (exp_mu - 1.0 / exp_mu).abs()) * 0.5;
        // A point that is moved past μ = 0 comes out on the other side of the x axis.
        from_elliptic(v, axes, select(exp_mu.le(1.0), toward.conj(), toward).rotate(rotate))
    }),
    Variation::new("ePush", &[real("push", 0.0), real("dist", 1.0), ROTATE], |v| {
        let [push, dist, rotate] = v.params();
        let (axes, toward) = elliptic(v.p());
        from_elliptic(v, semi_axes(mu(axes) * dist + push), toward.rotate(rotate))
    }),
    Variation::new("eRotate", &[ROTATE], |v| {
        let (axes, toward) = elliptic(v.p());
        from_elliptic(v, axes, toward.rotate(v.param("rotate")))
    }),
    Variation::new(
        "eScale",
        &[real("scale", 1.0).within(0.0, 1.0).nonzero(), real("angle", 0.0).cyclic(0.0, TAU)],
        |v| {
            let [scale, angle] = v.params();
            let (axes, toward) = elliptic(v.p());
            let turns = toward.angle() / TAU + (angle / TAU + 0.5);
            let turns = if is_jwildfire(v) { turns - turns.trunc() } else { turns.fract() };
            from_elliptic(v, semi_axes(mu(axes) * scale), polar(1.0, turns * (scale * TAU) - (scale * PI + angle)))
        },
    ),
    Variation::new("eSwirl", SWIRL, |v| {
        let (axes, toward) = elliptic(v.p());
        from_elliptic(v, axes, toward.rotate(swirl(v, mu(axes), 0.0.into())))
    }),
];

/// (z − 1)(z̄ + 1), whose angle is the one under which the point sees the two foci.
pub(super) fn subtended(p: Xy) -> Xy {
    xy(p.norm2() - 1.0, p.y * 2.0)
}

/// The square of the ratio of the distances to the left and the right focus.
pub(super) fn focal_ratio2(p: Xy) -> F {
    let (left, right) = focal_distances2(p);
    left / right
}

/// τ and σ, the latter within ±π.
fn bipolar(p: Xy) -> (F, F) {
    (focal_ratio2(p).ln() * 0.5, subtended(p).angle())
}

/// (sinh τ, sin σ) / (cosh τ − cos σ), in half angles so that the divisor does not cancel far from the foci.
fn from_bipolar(v: &Site, tau: F, sigma: F) -> Xyz {
    let (tau, sigma) = (tau * 0.5, sigma * 0.5);
    let sines = xy(tau.sinh(), sigma.sin());
    v.flat(xy(sines.x * tau.cosh(), sines.y * sigma.cos()) * (v.w / sines.norm2().nonzero()))
}

/// (cosh μ, sinh μ), the semi-axes of the ellipse through the point, and (cos ν, sin ν), its place on that ellipse.
pub(super) fn elliptic(p: Xy) -> (Xy, Xy) {
    // (sinh μ + i sin ν)² = r² − 1 + 2iy. Unlike the sum of the focal distances, this is exact near the x axis.
    let Xy { x: sinh, y: sin } = subtended(p).sqrt();
    let cosh = (sinh.square() + 1.0).sqrt();
    (xy(cosh, sinh), xy(p.x / cosh, sin))
}

fn mu(axes: Xy) -> F {
    (axes.x + axes.y).ln()
}

fn semi_axes(mu: F) -> Xy {
    xy(mu.cosh(), mu.sinh())
}

fn from_elliptic(v: &Site, axes: Xy, toward: Xy) -> Xyz {
    v.flat(scaled(axes, toward) * v.w)
}

/// Cuts a half turn into `num` sectors, and slides the angle round within its own, neighbours in opposite directions.
fn collide(v: &Site, angle: F) -> F {
    let [shift, count] = v.params();
    let place = angle * (count / PI);
    let sector = place.trunc();
    let moved = place + select(sector.is_odd(), -shift, shift);
    (sector + (moved - moved.trunc())) * (PI / count.nonzero())
}

/// Slides a coordinate that is within ±`radius` round that band.
fn slide_in_band(v: &Site, at: F) -> F {
    let [radius, distance] = v.params();
    select(at.abs().lt(radius), fmod(at + (radius + distance * radius), radius * 2.0) - radius, at)
}

fn swirl(v: &Site, level: F, angle: F) -> F {
    let [inner, outer] = v.params();
    angle + level * outer + inner / level.nonzero()
}

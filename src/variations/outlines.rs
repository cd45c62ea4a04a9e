//! Variations that bend circles into other outlines.

use super::classic::is_ember;
use super::classic_random::superformula;
use super::hyperbolic::angle;
use super::julia::positive_angle;
use super::prelude::*;
use super::radial::heading;
use super::tiles::square_radius;

pub const FAMILY: &[Variation] = &[
    // Turns what is inside the outline, and keeps it inside.
    Variation::new("w", &TURNED_OUTLINE, |v| {
        let (before, turned) = (outline(v, v.angle()), v.p().rotate(v.param("angle")));
        let after = outline(v, wrap(v.angle() + v.param("angle"), TAU));
        v.flat(select(v.r().le(before), turned * (after / before), v.p()) * v.w)
    }),
    Variation::new("x", OUTLINE, |v| radial(v, (v.r2() + outline(v, v.angle()).square()).sqrt())),
    Variation::new("y", OUTLINE, |v| radial(v, outline(v, v.angle()).square() / v.r())),
    Variation::new("z", OUTLINE, |v| radial(v, v.r() + outline(v, v.angle()))),
    Variation::new("circlize", &[real("hole", 0.0)], |v| {
        v.flat(polar(square_radius(v.p()) * (v.w / FRAC_PI_4) + v.param("hole"), eighths(v.p()) * FRAC_PI_4))
    }),
    Variation::new("circlize2", &[real("hole", 0.0)], |v| {
        v.flat(polar((square_radius(v.p()) + v.param("hole")) * v.w, eighths(v.p()) * FRAC_PI_4))
    }),
    Variation::new("squarize", &[], |v| v.flat(on_square(positive_angle(v.angle()) / FRAC_PI_4) * (v.w * v.r()))),
    Variation::new("squish", &[real("power", 2.0).at_least(2.0).nonzero()], |v| {
        let [power] = v.params();
        let place = (eighths(v.p()) + random_below(power) * 8.0) / power;
        // Fractorium mirrors the last eighth.
        let last = xy(1.0, if is_ember(v) { 8.0 - place } else { place - 8.0 });
        v.flat(select(place.gt(7.0), last, on_square(place)) * (v.w * square_radius(v.p())))
    }),
    Variation::new(
        "lazyjess",
        &[real("n", 4.0).at_least(2.0).nonzero(), real("spin", PI), real("space", 0.0), real("corner", 1.0)],
        lazyjess,
    ),
    // lazysusan for squares.
    Variation::new(
        "lazyTravis",
        &[real("spin_in", 1.0).cyclic(0.0, 2.0), real("spin_out", 0.0).cyclic(0.0, 2.0), real("space", 0.0)],
        |v| {
            let [spin_in, spin_out, space] = v.params();
            let radius = square_radius(v.p());
            let (spin, radius) = select(radius.gt(v.w), (spin_out, radius + space), (spin_in, radius));
            v.flat(on_square((eighths(v.p()) * 0.125 + spin * 0.5).fract() * 8.0) * (v.w * radius))
        },
    ),
    // Fractorium's own version reads only `power`, and the plug-in's only the others.
    Variation::new(
        "loonie2",
        &[
            integer("sides", 4.0).within(1.0, 50.0),
            real("star", 0.0).within(-1.0, 1.0),
            real("circle", 0.0).within(-1.0, 1.0),
            real("power", 4.0),
        ],
        |v| if v.ember_own() { on_polygon(v, select(v.r2().lt(1.0), 1.0 - v.r2(), v.r2()).sqrt()) } else { loonie2(v) },
    ),
    Variation::new("loonie3", &[], |v| {
        let ratio = v.x * v.w.abs() / v.r2();
        v.flat(v.p() * (v.w * select(v.x.gt(f64::EPSILON) & ratio.gt(1.0), (ratio.square() - 1.0).sqrt(), 1.0)))
    }),
    Variation::new("scry2", &[real("power", 4.0)], |v| on_polygon(v, 1.0 / (v.r2() + 1.0))),
    Variation::new("asteria", &[real("alpha", 0.0).cyclic(0.0, 1.0)], asteria),
];

const TURNED_OUTLINE: [Param; 14] = [
    angle("angle", 0.0),
    real("hypergon", 0.0),
    integer("hypergon_n", 4.0).at_least(3.0),
    real("hypergon_r", 1.0),
    real("star", 0.0),
    integer("star_n", 5.0).at_least(3.0),
    real("star_slope", FRAC_PI_2).within(f64::EPSILON, FRAC_PI_2),
    real("lituus", 0.0),
    real("lituus_a", 1.0),
    real("super", 0.0),
    real("super_m", 1.0),
    real("super_n1", 1.0),
    real("super_n2", 1.0),
    real("super_n3", 1.0),
];
const OUTLINE: &[Param] = TURNED_OUTLINE.split_at(1).1;

/// The remainder that is nearest to zero.
fn wrap(x: F, period: impl Into<F>) -> F {
    let period = period.into();
    x - (x / period).rint() * period
}

/// The radius, at this angle, of a weighted sum of a hyperbolic polygon, a star, a lituus and a supershape.
fn outline(v: &Site, angle: F) -> F {
    let off_side = |count: &str| ((angle.abs() * (v.param(count) / TAU)).fract() - 0.5).abs() * (TAU / v.param(count));

    let reach = off_side("hypergon_n").cos() * (1.0 + v.param("hypergon_r").square()).sqrt();
    let hypergon = select(reach.le(1.0), 1.0, reach - (reach.square() - 1.0).sqrt());

    let slope = v.param("star_slope");
    let slope = select((slope - FRAC_PI_2).abs().lt(1e-6), slope - 0.05, slope);
    let star = (slope.sin() / (off_side("star_n") + slope).sin()).abs();

    let lituus = (angle / PI + 1.0).abs().powf(-v.param("lituus_a"));

    let [m, n1, n2, n3] = ["super_m", "super_n1", "super_n2", "super_n3"].map(|name| v.param(name));
    let supershape = superformula(polar(1.0, angle * (m * 0.25)), [n1.nonzero(), n2, n3]);

    let term = |(name, radius): (&str, F)| select(v.param(name).eq(0.0), 0.0, v.param(name) * radius);
    [("hypergon", hypergon), ("star", star), ("lituus", lituus), ("super", supershape)].into_iter().map(term).sum()
}

/// The weighted point at this radius in the input's direction.
fn radial(v: &Site, radius: F) -> Xyz {
    v.flat(heading(v.p()) * (radius * v.w))
}

/// How far a point is round its square from the +x axis, in half sides: from −1 to 7.
fn eighths(p: Xy) -> F {
    let on_side = (select(p.x.gt(0.0), 0.0, 4.0), p.y, p.x);
    let on_top = (select(p.y.gt(0.0), 2.0, 6.0), -p.x, p.y);
    let (middle, along, across) = select(p.x.abs().gt(p.y.abs()), on_side, on_top);
    middle + along / across.nonzero()
}

/// The point of the square of radius 1 at these [`eighths`], from −1 to 9.
fn on_square(place: F) -> Xy {
    xy((place - 4.0).abs() - 2.0, (2.0 - (place - 2.0).abs()).max(place - 8.0)).map(|x| x.clamp(-1.0, 1.0))
}

/// Spreads the input's angle evenly along the sides of a polygon with this inner radius and `power` sides.
fn on_polygon(v: &Site, radius: F) -> Xyz {
    let sector = TAU / v.param("power").nonzero();
    let place = (v.angle() + PI) / sector;
    let side = (place - 0.5).ceil();
    v.flat(xy(1.0, (place - side) * ((sector * 0.5).tan() * 2.0)) * polar(radius * -v.w, side * sector))
}

/// lazysusan for a polygon, or for a strip if `n` is 2. What would spin out of it is mirrored into a corner.
fn lazyjess(v: &mut Site) -> Xyz {
    let [n, spin, space, corner] = v.params();
    let (is_strip, sector) = (n.eq(2.0), TAU / n);
    let half = sector * 0.5;
    let edge = |angle: F| v.w * SQRT_2 * half.cos() / (fmod(angle + (TAU + half), sector) - half).cos();
    let spun = v.p() * polar(v.w, spin);
    let inside = select(is_strip, v.x.abs().lt(v.w), v.r().lt(edge(v.angle())));
    let stays = select(is_strip, spun.x.abs().lt(v.w), (v.r() * v.w.abs()).lt(edge(v.angle() + spin)));
    let mirrored = (v.p() * polar(select(is_strip, v.w, v.w.square()), (corner - 1.0) * sector)).conj();
    v.flat(select(inside, select(stays, spun, mirrored), v.p() * (v.w + v.w * space / v.r().nonzero())))
}

/// loonie with a distance whose circles are a blend of polygons, stars and circles.
fn loonie2(v: &Site) -> Xyz {
    let [sides, star, circle, _] = v.params();
    let tilt = star * -FRAC_PI_2;
    // The greatest of cos(|a| − tilt) over the point's turned copies is at a copy next to one of two peaks.
    let near = |peak: F| (wrap(peak + wrap(v.angle() - peak, TAU / sides.trunc()), TAU).abs() - tilt).cos();
    let polygon = near(tilt.max(0.0)).max(near(select(tilt.gt(0.0), -tilt, PI)));
    let blend = polar(1.0, circle * FRAC_PI_2);
    let distance = polygon * blend.x + blend.y;
    let excess = v.w.square() / (v.r2() * distance.square()) - 1.0;
    let negative = sides.lt(3.0) & distance.lt(0.0);
    let scale = select(negative, 1.0 / excess.sqrt(), select(excess.gt(0.0) & v.r2().gt(0.0), excess.sqrt(), 1.0));
    v.flat(v.p() * (v.w * scale))
}

/// Squeezes the unit disc into a four-pointed star.
fn asteria(v: &mut Site) -> Xyz {
    let (p, turn) = (v.p() * v.w, polar(1.0, v.param("alpha") * PI));
    let off_star = p.map(|x| x.abs() - 1.0).norm2().lt(1.0);
    let stays = p.norm2().ge(1.0) | (off_star & random().gt(0.35));
    let Xy { x, y } = p * turn;
    let x = if v.ember_own() { p.dot(turn) } else { x };
    let squeezed = x * (1.0 - (y.abs() * (2.0 - y.abs())).sqrt()) / (1.0 - y.square()).sqrt();
    v.flat(select(stays, p, xy(squeezed, y) * turn.conj()))
}

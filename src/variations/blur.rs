//! Blurs: variations that fill a shape with random points, or smear the point.

mod polygon;

use super::cells::cell_centre;
use super::cells::noise::{per_cell, sine_hash};
use super::classic::{is_ember, is_jwildfire};
use super::prelude::*;

const FARBLUR: &[Param] = &[
    real("x", 1.0),
    real("y", 1.0),
    real("z", 1.0),
    real("x_origin", 0.0),
    real("y_origin", 0.0),
    real("z_origin", 0.0),
];
const RBLUR: &[Param] = &[real("strength", 1.0), real("offset", 1.0), real("center_x", 0.0), real("center_y", 0.0)];
pub(super) const SINE_POWER: Param = real("power", 1.0).at_least(0.0);
const STAR: &[Param] = &[real("power", 5.0), real("range", 0.401_622_831_772_454_56)];
const STAR2: &[Param] = &[STAR[0], STAR[1], real("hole", 0.5), real("stripes", 5.0), real("width", 0.2)];
const PIE: &[Param] = &[
    integer("slices", 6.0).at_least(1.0).nonzero(),
    real("rotation", 0.5).cyclic(0.0, TAU),
    real("thickness", 0.5).within(0.0, 1.0),
];

pub const FAMILY: &[Variation] = &[
    Variation::new("blur_circle", &[], |v| v.carry(disc(v.w))).adds(),
    Variation::new("circleblur", &[], |v| v.flat(disc(v.w))).adds(),
    Variation::new("blur_square", &[], |v| v.flat(cube().xy() * (2.0 * v.w))).adds(),
    Variation::new("square3D", &[], |v| cube() * v.w).adds(),
    Variation::new("blur_heart", &[real("p", 0.5), real("a", -0.6), real("b", 0.7)], heart).adds(),
    Variation::new("blur_linear", &[real("length", 0.0), real("angle", 0.0).cyclic(0.0, TAU)], |v| {
        let [length, angle] = v.params();
        v.flat((v.p() + polar(length, angle) * random()) * v.w)
    }),
    Variation::new("blur_pixelize", &[real("size", 0.1).at_least(f64::EPSILON), real("scale", 1.0)], |v| {
        let [size, scale] = v.params();
        v.carry((cell_centre(v.p(), size.nonzero()) + cube().xy() * (scale * size)) * v.w)
    }),
    Variation::new("blur_zoom", &[real("length", 0.0), real("x", 0.0), real("y", 0.0)], |v| {
        let [length, x, y] = v.params();
        // Apophysis zooms from (x, y), and then moves the result to (x, −y).
        let from = xy(x, if v.form.flavor == Flavor::Apophysis { y } else { -y });
        v.carry(((v.p() - from) * (1.0 + length * random()) + xy(x, -y)) * v.w)
    }),
    Variation::new("blur3D", &[], |v| gaussian_ball(v.w)).adds(),
    Variation::new("farblur", FARBLUR, |v| {
        let [x, y, z, x0, y0, z0] = v.params();
        let p = if is_jwildfire(v) { v.sum } else { v.p3() };
        gaussian_ball(v.w * (p - xyz(x0, y0, z0)).norm2()).zip(xyz(x, y, z), |axis, factor| axis * factor)
    }),
    Variation::new("gaussian", &[], |v| v.flat(v.p() + random_direction() * (v.w * gaussian()))),
    Variation::new("rblur", RBLUR, |v| {
        let [strength, offset, x, y] = v.params();
        let reach = ((v.p() - xy(x, y)).norm() - offset).max(0.0) * (2.0 * strength);
        v.flat((v.p() + cube().xy() * reach) * v.w)
    }),
    Variation::new("sineblur", &[SINE_POWER], |v| v.flat(random_direction() * (v.w * sine_radius(v)))).adds(),
    Variation::new("sphereblur", &[SINE_POWER], |v| {
        let z = random() * 2.0 - 1.0;
        (random_direction() * (1.0 - z * z).sqrt()).with_z(z) * (v.w * sine_radius(v).powf(2.0 / 3.0))
    })
    .adds(),
    Variation::new("starblur", STAR, |v| v.flat(star(v, is_ember(v)) * v.w)).adds(),
    Variation::new("starblur2", STAR2, striped_star),
    Variation::new("nBlur", polygon::PARAMS, polygon::formula),
    Variation::new("pie3D", PIE, |v| {
        let [slices, rotation, thickness] = v.params();
        let slice = (random() * slices + 0.5).trunc() + random() * thickness;
        let r = v.w * random();
        polar(r, rotation + slice * (TAU / slices)).with_z(r.sin() * if is_jwildfire(v) { r } else { v.w })
    })
    .adds(),
    Variation::new("line", &[real("delta", 0.0), real("phi", 0.0)], |v| {
        let [longitude, latitude] = v.params().map(|half_turns| half_turns * PI);
        spherical(longitude, latitude) * v.w * random()
    })
    .adds(),
    Variation::new("dust", &[real("density", 5.0).nonzero(), real("distortion", 1.0), real("power", 1.0)], dust),
];

/// A point of the unit cube around the origin.
pub(super) fn cube() -> Xyz {
    xyz(random(), random(), random()).map(|axis| axis - 0.5)
}

fn disc(radius: F) -> Xy {
    random_direction() * (radius * random().sqrt())
}

/// A point of the unit sphere.
pub(super) fn spherical(longitude: F, latitude: F) -> Xyz {
    polar(latitude.cos(), longitude).with_z(latitude.sin())
}

/// The latitude is uniform, so points gather along the z axis.
fn gaussian_ball(radius: F) -> Xyz {
    spherical(random() * TAU, random() * PI) * (radius * gaussian())
}

/// A random radius within 1, whose density is a sine's arch where `power` is 1.
pub(super) fn sine_radius(v: &Site) -> F {
    let (power, u) = (v.param("power").max(0.0), random());
    (select(power.eq(1.0), u, u.powf(power)) * 2.0 - 1.0).min(1.0).acos() / PI
}

/// A square's points are pressed onto the outline of a heart.
fn heart(v: &mut Site) -> Xyz {
    let [power, a, b] = v.params();
    let Xy { x, y } = cube().xy() * 2.0;
    let lobe = (b * (1.0 - x * x).sqrt()).negate_if(y.lt(0.0));
    let edge = (a * x.abs().powf(power) - a + lobe) / (a.abs() + b.abs()).nonzero();
    v.flat(xy(x, select(y.lt(0.0), y.max(edge), y.min(edge))) * v.w)
}

/// The point that is `along` the way from a tip on one of a star's sides. Each tip has two, one of them `mirrored`.
fn star_outline(v: &Site, side: F, along: F, mirrored: B) -> Xy {
    let power = v.param("power").nonzero();
    let notch = polar(v.param("range"), PI / power);
    let point = xy((1.0 - along * (1.0 - notch.x).abs()).abs(), (along * notch.y).negate_if(mirrored));
    point.rotate((side * 0.5).trunc() * (TAU / power) - FRAC_PI_2)
}

/// A random point of a star. Which of a tip's sides comes first shows only with a fractional `power`.
pub(super) fn star(v: &Site, mirrored_first: bool) -> Xy {
    let place = random() * (2.0 * v.param("power"));
    let side = place.trunc();
    star_outline(v, side, place - side, side.is_odd() ^ mirrored_first) * random().sqrt()
}

fn striped_star(v: &mut Site) -> Xyz {
    let [power, _, hole, stripes, width] = v.params();
    let (place, stripes, hole) = (random() * (2.0 * power), stripes.abs().nonzero(), hole.square().min(1.0));
    let (side, stripe) = (place.floor(), place.fract() * stripes);
    let within = width * stripe.fract();
    let along = (stripe.floor() + select(side.is_odd(), 1.0 - within, within)) / stripes;
    v.flat(star_outline(v, side, along, !side.is_odd()) * (v.w * hole.lerp(1.0, random()).sqrt()))
}

/// Takes each unit square to one speck.
fn dust(v: &mut Site) -> Xyz {
    let [density, distortion, power] = v.params();
    let speck = |cell: Xy| {
        let place = cell.map(|axis| fmod(axis, density.nonzero()) / density.nonzero());
        let place = place + xy(sine_hash(place, 1.0), sine_hash(place.swap(), 2.0)) * distortion;
        polar(place.y.powf(power), place.x * TAU)
    };
    let cell = v.p().map(|axis| axis.abs().floor());
    v.flat(xy(per_cell(|cell| speck(cell).x)(cell), per_cell(|cell| speck(cell).y)(cell)) * v.w)
}

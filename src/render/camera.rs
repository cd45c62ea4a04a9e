//! From a point in space to its place in the picture.

use std::array::from_fn;

use super::grid::Grid;
use crate::genome::{Camera, Rig, Space};
use crate::trace::{F, Tracer, Xy, Xyz, random, random_direction, select, xy, xyz};

/// Which parts of the camera a render needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lens {
    space: bool,
    depth_of_field: bool,
    rig: bool,
    fog: bool,
    jitter: bool,
}

/// Pixels a world unit, across and down.
pub fn pixels_per_unit(camera: &Camera) -> [f64; 2] {
    let down = camera.zoomed_scale();
    [down / camera.pixel_aspect, down]
}

/// Whether the steps of single precision, near the camera's centre, are wider than an eighth of a bin.
///
/// Orbits reach even the origin by way of numbers near 1, so the steps are never taken to be finer than those.
pub fn needs_double(camera: &Camera, supersample: u32) -> bool {
    let magnitude = camera.center[0].abs().max(camera.center[1].abs()).max(1.0);
    let [across, down] = pixels_per_unit(camera);
    magnitude * f64::from(f32::EPSILON) * across.abs().max(down.abs()) * f64::from(supersample) > 0.125
}

impl Lens {
    pub fn of<'a>(cameras: impl Iterator<Item = &'a Camera> + Clone) -> Lens {
        let any = |test: fn(&Space) -> bool| cameras.clone().any(|camera| test(&camera.space));
        let moves = any(|Space { rig, .. }| rig.enabled && (rig.bank, rig.fog, rig.position) != (0.0, 0.0, [0.0; 3]));
        let space = moves || any(|space| [space.pitch, space.yaw, space.perspective, space.depth_of_field] != [0.0; 4]);
        Lens {
            space,
            depth_of_field: any(|space| space.depth_of_field != 0.0),
            rig: space && any(|space| space.rig.enabled),
            fog: any(|space| space.rig.enabled && space.rig.fog > 0.0),
            jitter: cameras.clone().any(|camera| camera.jitter.share > 0.0 && camera.jitter.radius > 0.0),
        }
    }

    /// Appends the numbers that [`Lens::trace`] asks for.
    pub fn numbers(camera: &Camera, grid: &Grid, numbers: &mut Vec<f64>) {
        let Space { pitch, yaw, perspective, z_position, depth_of_field, blur_curve, rig } = camera.space;
        numbers.extend([pitch, yaw, perspective, z_position, depth_of_field, blur_curve]);
        numbers.extend(camera.center.into_iter().chain([camera.rotate.to_radians()]));
        numbers.extend(pixels_per_unit(camera).map(|pixels| pixels * f64::from(grid.supersample)));
        numbers.extend(grid.size.map(|pixels| f64::from(pixels * grid.supersample) / 2.0));
        let Rig { bank, blur_scale, blur_fade, has_focus, focus_area, focus_exponent, fog, fog_start, .. } = rig;
        numbers.extend([camera.jitter.share, camera.jitter.radius, bank, fog, fog_start]);
        numbers.extend([blur_scale, blur_fade, has_focus.into(), focus_area, focus_exponent]);
        numbers.extend(rig.focus.into_iter().chain(rig.position));
    }

    /// The point in bins from the picture's centre, plus half a bin on an axis with an odd number of them, and the share
    /// of its colour that the fog leaves.
    pub fn trace(self, tracer: &mut Tracer, point: Xyz) -> (Xy, F) {
        let [pitch, yaw, perspective, z_position, depth_of_field, blur_curve] = from_fn(|_| tracer.param());
        let [center_x, center_y, mut angle, across, down, half_width, half_height] = from_fn(|_| tracer.param());
        let [jitter_share, jitter_radius, bank, fog, fog_start] = from_fn(|_| tracer.param());
        let (blur, [x, y, z]) = (from_fn(|_| tracer.param()), from_fn(|_| tracer.param()));
        let (mut flat, mut clarity) = (point.xy(), F::from(1.0));
        if self.rig {
            let turned = point.xy().rotate(-yaw);
            let banked = xy(turned.x, point.z).rotate(-bank);
            let tilted = xy(turned.y, banked.y).rotate(pitch);
            let seen = xy(banked.x, tilted.x).rotate(angle).with_z(tilted.y) + xyz(x, y, z);
            (flat, angle) = (seen.xy(), 0.0.into());
            if self.depth_of_field {
                flat = flat + random_direction() * (rig_blur(seen, z_position, blur) * (0.1 * depth_of_field));
            }
            if self.fog {
                clarity = ((fog_start - seen.z).max(0.0).square() * -fog.max(0.0)).exp();
            }
            let distance = (1.0 + z) - perspective * seen.z;
            flat = flat / select(distance.lt(1e-8), f64::NAN, distance);
        } else if self.space {
            let turned = point.xy().rotate(-yaw);
            let tilted = xy(turned.y, point.z - z_position).rotate(pitch);
            let depth = tilted.y;
            flat = xy(turned.x, tilted.x);
            if self.depth_of_field {
                let off_axis = xy(flat.x * (across / half_width), flat.y * (down / half_height)).norm2();
                let curve = select(blur_curve.eq(0.0), 1.0, off_axis * (25.0 / blur_curve));
                flat = flat + random_direction() * (random() * depth * (0.1 * depth_of_field) * curve);
            }
            flat = flat / (1.0 - perspective * depth);
        }
        let (Xy { x, y }, (sin, cos)) = (flat - xy(center_x, center_y), angle.sin_cos());
        let mut place = xy(
            half_width.fract() + x * (cos * across) - y * (sin * across),
            half_height.fract() + x * (sin * down) + y * (cos * down),
        );
        if self.jitter {
            let reach = ((-(1.0 - random()).ln()).max(0.0).sqrt() * jitter_radius.max(0.0)).exp() - 1.0;
            place = select(random().lt(jitter_share), place + random_direction() * reach, place);
        }
        (place, clarity)
    }
}

/// How far a [`Rig`] moves a sample, for a unit of the depth of field.
fn rig_blur(seen: Xyz, plane: F, [scale, fade, has_focus, area, exponent, x, y, z]: [F; 8]) -> F {
    let distance = (seen - xyz(x, y, z)).norm2().powf(1.0 / exponent);
    let t = ((distance - area) * (2.25 / area) + 1.0).clamp(0.0, 1.0);
    let eased = select(distance.gt(area), 1.0, t * t.square() * (t * (t * 6.0 - 15.0) + 10.0));
    let radius = select(has_focus.ne(0.0), distance * eased, (plane - seen.z).max(0.0));
    radius * scale * select(random().lt(fade), random(), 1.0)
}

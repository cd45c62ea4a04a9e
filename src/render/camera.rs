//! From a point in space to its place in the picture.

use std::array::from_fn;

use super::grid::Grid;
use crate::genome::{Camera, Space};
use crate::trace::{Tracer, Xy, Xyz, random, random_direction, select, xy};

/// Which parts of the camera a render needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lens {
    space: bool,
    depth_of_field: bool,
}

/// Pixels a world unit, across and down.
pub fn pixels_per_unit(camera: &Camera) -> [f64; 2] {
    let down = camera.scale * libm::exp2(camera.zoom);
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
        Lens {
            space: any(|space| [space.pitch, space.yaw, space.perspective, space.depth_of_field] != [0.0; 4]),
            depth_of_field: any(|space| space.depth_of_field != 0.0),
        }
    }

    /// Appends the numbers that [`Lens::trace`] asks for.
    pub fn numbers(camera: &Camera, grid: &Grid, numbers: &mut Vec<f64>) {
        let Space { pitch, yaw, perspective, z_position, depth_of_field, blur_curve } = camera.space;
        numbers.extend([pitch, yaw, perspective, z_position, depth_of_field, blur_curve]);
        numbers.extend(camera.center.into_iter().chain([camera.rotate.to_radians()]));
        numbers.extend(pixels_per_unit(camera).map(|pixels| pixels * f64::from(grid.supersample)));
        numbers.extend(grid.size.map(|pixels| f64::from(pixels * grid.supersample) / 2.0));
    }

    /// The point in bins from the picture's centre, plus half a bin on an axis with an odd number of them.
    pub fn trace(self, tracer: &mut Tracer, point: Xyz) -> Xy {
        let [pitch, yaw, perspective, z_position, depth_of_field, blur_curve] = from_fn(|_| tracer.param());
        let [center_x, center_y, angle, across, down, half_width, half_height] = from_fn(|_| tracer.param());
        let mut flat = point.xy();
        if self.space {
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
        xy(
            half_width.fract() + x * (cos * across) - y * (sin * across),
            half_height.fract() + x * (sin * down) + y * (cos * down),
        )
    }
}

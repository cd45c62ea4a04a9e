//! Tells a finished frame from one that was cut short or drawn from something else.

use std::sync::Arc;

use exr::meta::attribute::AttributeValue;
use flamekiln::genome::{Camera, Layer, Palette, Space, Term, Xform};
use flamekiln::output::{Destination, Format, Image, Metadata};
use flamekiln::render::{Frame, Moment, Settings};
use flamekiln::variations::Form;

/// The metadata key of a frame's fingerprint.
pub const KEY: &str = "flamekiln_frame";

/// A digest of all that a frame's file depends on, and of nothing else: editing a keyframe changes only the frames
/// that see it. `metadata` supplies the genome and the rendering version.
pub fn fingerprint(frame: &Frame, metadata: &Metadata, settings: &Settings, format: Format) -> String {
    let mut digest = Digest::default();
    metadata.iter().flat_map(|(key, text)| [key, text]).for_each(|text| digest.bytes(text.as_bytes()));
    digest.bytes(format!("{settings:?} {format:?}").as_bytes());
    frame.moments.iter().for_each(|moment| digest.moment(moment));
    blake3::hash(&digest.input).to_hex().to_string()
}

/// Whether the destination holds a whole picture with this fingerprint.
pub fn is_finished(destination: &Destination, format: Format, fingerprint: &str) -> bool {
    let Destination::File(path) = destination else { return false };
    if format == Format::Exr {
        let is_ours = |value: &AttributeValue| matches!(value, AttributeValue::Text(text) if text.eq(fingerprint));
        let image = exr::prelude::read_first_flat_layer_from_file(path);
        return image.is_ok_and(|image| image.layer_data.attributes.other.values().any(is_ours));
    }
    let is_ours = |(key, text): &(String, String)| key == KEY && text == fingerprint;
    Image::open_with_metadata(path).is_ok_and(|(_, metadata)| metadata.iter().any(is_ours))
}

/// Every field is named below, so that a new one cannot be forgotten.
#[derive(Default)]
struct Digest {
    input: Vec<u8>,
    /// The last colours seen. Long runs of moments share theirs.
    colors: Option<Arc<[[f64; 4]]>>,
}

impl Digest {
    fn bytes(&mut self, bytes: &[u8]) {
        self.input.extend((bytes.len() as u64).to_le_bytes());
        self.input.extend(bytes);
    }

    fn numbers(&mut self, numbers: &[f64]) {
        self.input.extend((numbers.len() as u64).to_le_bytes());
        self.input.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    fn moment(&mut self, Moment { camera, layers, weight }: &Moment) {
        let Camera { center: [x, y], scale, zoom, rotate, pixel_aspect, ref space, jitter } = *camera;
        let Space { pitch, yaw, perspective, z_position, depth_of_field, blur_curve, rig } = *space;
        self.bytes(format!("{jitter:?} {rig:?}").as_bytes());
        self.numbers(&[*weight, x, y, scale, zoom, rotate, pixel_aspect, layers.len() as f64]);
        self.numbers(&[pitch, yaw, perspective, z_position, depth_of_field, blur_curve]);
        for Layer { xforms, finals, palette: Palette { colors, linear, indexing }, weight, density } in layers {
            self.numbers(&[*weight, *density]);
            self.numbers(&[xforms.len(), finals.len(), usize::from(*linear), *indexing as usize].map(|it| it as f64));
            let is_new = self.colors.replace(colors.clone()).is_none_or(|last| !Arc::ptr_eq(&last, colors));
            self.numbers(if is_new { colors.as_flattened() } else { &[] });
            xforms.iter().chain(finals).for_each(|xform| self.xform(xform));
        }
    }

    fn xform(&mut self, xform: &Xform) {
        // A moment has already been spun and moved.
        let Xform {
            weight,
            coefs,
            post,
            depth_coefs,
            depth_post,
            coloring,
            target_color,
            terms,
            color,
            color_speed,
            direct_color,
            opacity,
            chaos,
            animate: _,
            motions: _,
        } = xform;
        self.numbers(&[
            *weight,
            *color,
            *color_speed,
            *direct_color,
            *opacity,
            terms.len() as f64,
            f64::from(*coloring as u8),
        ]);
        [&coefs[..], post, depth_coefs.as_flattened(), depth_post.as_flattened(), target_color, chaos]
            .into_iter()
            .for_each(|numbers| self.numbers(numbers));
        for Term { form: Form { variation, stage, adds, early, flavor }, weight, params } in terms {
            self.bytes(variation.name.as_bytes());
            self.bytes(format!("{stage:?} {adds} {early} {flavor:?}").as_bytes());
            self.numbers(&[*weight]);
            self.numbers(params);
        }
    }
}

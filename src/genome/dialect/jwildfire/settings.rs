//! The attributes of JWildfire's flames and layers.

use std::collections::BTreeSet;

use crate::genome::Cause;
use crate::genome::dialect::{is_on, prefer_own_colors};
use crate::genome::error::excerpt;
use crate::genome::fields::spell;
use crate::genome::read::Report;
use crate::genome::xml::{Attribute, Element};

/// A feature that the renderer lacks: the attribute that turns it on, its value when off, and the feature's name.
pub type Lack = (&'static str, &'static str, &'static str);

const GRADIENT_MAP: Lack = ("gradient_map", "", "an image as the palette");

const LACKS: &[Lack] = &[
    ("sld_render_enabled", "0", "solid rendering"),
    ("post_symmetry_type", "NONE", "post symmetry"),
    ("stereo3d_mode", "NONE", "stereo rendering"),
    ("mixer_mode", "OFF", "the channel mixer"),
    ("post_blur_radius", "0", "post blur"),
    ("motion_blur_length", "0", "JWildfire's motion blur"),
    ("background_image", "", "a background image"),
    GRADIENT_MAP,
];

/// The starts of the attributes that JWildfire does not read, that serve only its editor, or that belong to a feature
/// which is restated, off or refused.
#[rustfmt::skip]
const DROPPED: &[&str] = &[
    "zoom", "supersample", "filter_shape", "estimator_", "highlight_power", "passes", "hue", "soloxform", "curves",
    "color_oversample", "sample_jittering", "post_noise_filter", "uuid", "varset",
    "layer_name", "resolution_profile", "quality_profile", "frame", "fps", "zbuffer_", "bg_transparency",
    "cam_zoom", "cam_dof_shape", "cam_dof_rotate", "cam_dof_param", "background_", "smooth_gradient", "gradient_map",
    "filter_type", "filter_indicator", "filter_sharpness", "filter_low_density", "ai_post_denoiser", "post_optix_",
    "sld_render_", "post_bokeh_", "post_symmetry_", "stereo3d_", "mixer_", "post_blur_", "motion_blur_",
];

pub fn restate(flame: &mut Element, report: &mut Report) {
    drop_curves(flame, report);
    refuse(flame, LACKS, report);
    if is_on(flame, "cam_dof") {
        refuse(flame, &[("cam_dof_shape", "BUBBLE", "this shape of the depth of field")], report);
    }
    if let Some(kernel) = flame.attribute("filter_kernel").filter(|it| is(it, "MITCHELL_SINEPOW")) {
        unsupported("adaptive filtering", kernel, report);
    }
    if flame.attribute("ai_post_denoiser").is_some_and(|it| !is(it, "NONE")) || is_on(flame, "post_optix_denoiser") {
        report.note("the AI denoiser is not applied, as in JWildfire on a machine that lacks it");
    }
    if let Some(zoom) = report.number(flame, "cam_zoom") {
        let scale = report.number(flame, "scale").unwrap_or(50.0);
        flame.set("scale", spell(&[scale * zoom]));
    }
    if let Some(vibrancy) = report.number(flame, "vibrancy") {
        flame.set("vibrancy", spell(&[vibrancy.clamp(0.0, 1.0)]));
    }
    restate_background(flame, report);
    restate_gradient(flame);
    prefer_own_colors(flame);
    drop_starting(flame, DROPPED);
}

/// Says whether the layer is drawn.
pub fn restate_layer(layer: &mut Element, report: &mut Report) -> bool {
    let [visible, weight, density] =
        ["visible", "weight", "density"].map(|key| report.number(layer, key).unwrap_or(1.0));
    if visible != 1.0 || weight < 0.0 || density < 0.0 || layer.children.iter().all(|child| child.name != "xform") {
        return false;
    }
    if density > 1.0 {
        layer.set("density", "1");
    }
    drop_curves(layer, report);
    refuse(layer, &[GRADIENT_MAP], report);
    restate_gradient(layer);
    drop_starting(layer, &["name", "visible", "smooth_gradient", "gradient_map"]);
    true
}

fn restate_gradient(element: &mut Element) {
    if is_on(element, "smooth_gradient") {
        element.set("palette_mode", "linear");
    }
}

/// A gradient between equal colours is that colour.
fn restate_background(flame: &mut Element, report: &mut Report) {
    const STOPS: [&str; 5] = ["background_ul", "background_ur", "background_ll", "background_lr", "background_cc"];
    let stops = match flame.attribute("background_type") {
        None if flame.has("background") => return,
        Some(kind) if is(kind, "SINGLE_COLOR") => return,
        Some(kind) if is(kind, "GRADIENT_2X2") => &STOPS[..4],
        _ => &STOPS[..],
    };
    let mut color = |key| {
        let stated = flame.attribute(key).and_then(|it| report.parse(it, |numbers, text| numbers.exactly(3, text)));
        stated.unwrap_or(vec![0.0; 3])
    };
    let colors: Vec<_> = stops.iter().map(|key| color(key)).collect();
    if colors.iter().any(|color| *color != colors[0]) {
        report.refuse(Cause::Unsupported("a gradient as the background (background_type)".into()));
    }
    flame.set("background", spell(&colors[0]));
}

/// Whether the value is this word, or a number equal to it.
fn is(attribute: &Attribute, word: &str) -> bool {
    let value = attribute.value.trim();
    value.eq_ignore_ascii_case(word) || value.replace(',', ".").parse::<f64>().is_ok_and(|it| word.parse() == Ok(it))
}

pub fn unsupported(feature: &str, attribute: &Attribute, report: &mut Report) {
    let setting = format!("{feature} ({}=\"{}\")", excerpt(attribute.name), excerpt(&attribute.value));
    report.error(Cause::Unsupported(setting).at(attribute.line));
}

/// Reports each of these features that is on.
pub fn refuse(element: &Element, lacks: &[Lack], report: &mut Report) {
    for (key, off, feature) in lacks {
        if let Some(attribute) = element.attribute(key).filter(|it| !is(it, off)) {
            unsupported(feature, attribute, report);
        }
    }
}

pub fn drop_starting(element: &mut Element, starts: &[&str]) {
    element.attributes.retain(|attribute| !starts.iter().any(|start| attribute.key.starts_with(start)));
}

/// Drops the curves that change a number from frame to frame, and reports those that are on.
pub fn drop_curves(element: &mut Element, report: &mut Report) {
    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        "_enabled", "_view_xmin", "_view_xmax", "_view_ymin", "_view_ymax", "_interpolation", "_selected_idx",
        "_locked", "_point_count", "_parent_curve", "_x", "_y",
    ];
    let keys = element.attributes.iter().map(|attribute| &attribute.key);
    let curves: BTreeSet<String> = keys.filter_map(|key| key.strip_suffix("_point_count")).map(String::from).collect();
    element.attributes.retain(|attribute| {
        let key = attribute.key.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_part = PARTS.iter().filter_map(|part| key.strip_suffix(part)).any(|curve| curves.contains(curve));
        // The palette editor and the channel mixer keep curves that do not run over time.
        let is_motion = !["grad_edit", "gradienteditor", "mixer_"].iter().any(|start| key.starts_with(start));
        if is_part && is_motion && key.ends_with("_enabled") && is(attribute, "true") {
            unsupported("a motion curve", attribute, report);
        }
        !is_part
    });
}

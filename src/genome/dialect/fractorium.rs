//! Fractorium, and FLAM3H, which exports for it.

use super::*;
use crate::genome::{OpacityLaw, Orbits, PaletteBlend};

pub const PROFILE: Profile = Profile {
    versions: &["ember", "flam3h"],
    signs: &["sub_batch_size", "fuse", "rand_range", "overall_curve", "logscale_k2", "cam_persp"],
    marks: &[
        &[("version", "EMBER-flamekiln-25.25.12.1"), ("new_linear", "1")],
        &[("version", "EMBER-flamekiln-24.24.12.1"), ("new_linear", "1")],
        &[("version", "EMBER-flamekiln-1.0.0.16"), ("new_linear", "1")],
        &[("version", "EMBER-flamekiln-1.0.0.15"), ("new_linear", "1")],
    ],
    editor: |flame| Box::new(Fractorium::new(flame)),
};

/// The releases in which variations left the formulas that its "flam3 compatibility" switch brings back.
#[rustfmt::skip]
const CHANGES: &[([u32; 4], &[&str])] = &[
    ([1, 0, 0, 16], &["sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh", "sech", "csch", "coth"]),
    ([24, 24, 12, 1], &[
        "asteria", "bipolar", "circlecrop", "cropn", "cross", "curl_sp", "depth_ngon2", "edisc", "escher", "fan2",
        "hypershift", "hypershift2", "hypertile1", "julian", "julian2", "juliascope", "loonie2", "npolar",
        "phoenix_julia", "SphericalN", "Truchet",
    ]),
    ([25, 25, 12, 1], &["curve"]),
];

struct Fractorium {
    /// It wrote the flame itself. In other files it reads some names as Apophysis does.
    native: bool,
    new_linear: bool,
    /// The release whose formulas apply.
    release: Vec<u32>,
}

impl Fractorium {
    fn new(flame: &Element) -> Self {
        let version = version(flame);
        let native = version.contains("ember");
        let numbers = version.rsplit('-').next().unwrap_or_default().split('.').map(|part| part.parse().ok());
        let stated = numbers.collect::<Option<Vec<u32>>>().filter(|_| native);
        let release = match ["flam3_compat", "flam3h_f3c"].into_iter().find(|switch| flame.has(switch)) {
            Some(switch) if is_on(flame, switch) => vec![0],
            Some(_) => vec![u32::MAX],
            None => stated.unwrap_or(vec![u32::MAX]),
        };
        Fractorium { native, new_linear: native || is_on(flame, "new_linear"), release }
    }
}

impl Editor for Fractorium {
    fn defaults(&self) -> Genome {
        let mut genome =
            Genome { dialect: Dialect::Fractorium, size: [1920, 1080], quality: 100.0, ..Genome::default() };
        genome.camera.scale = 240.0;
        genome.orbits = Orbits { length: 10_240, limit: f64::INFINITY, opacity: OpacityLaw::Linear, ..genome.orbits };
        genome.filter.corner_at_zero = true;
        genome.tone.gain = 1.0;
        genome.tone.white = 255.0;
        genome.tone.highlight_power = 1.0;
        genome.timing.temporal_samples = 100;
        genome.timing.smooth = true;
        genome.timing.palette_blend = PaletteBlend::Hsv;
        genome
    }

    fn lookup(&self) -> (bool, Indexing) {
        (true, Indexing::Ends)
    }

    fn flavor(&self, variation: &Variation) -> Flavor {
        let mut later = CHANGES.iter().filter(|(release, _)| self.release[..] < release[..]);
        Flavor::Ember { compat: later.any(|(_, names)| names.contains(&variation.name)) }
    }

    fn pre_blur(&self) -> &'static str {
        if self.native { "pre_blur" } else { "pre_gaussian_blur" }
    }

    fn restate(&self, flame: &mut Element, report: &mut Report) {
        for key in ["zoom", "cam_zoom"] {
            if let Some(zoom) = report.number(flame, key) {
                flame.set("zoom", spell(&[zoom.max(0.0)]));
            }
        }
        if flame.get("flam3h_hsv").is_some_and(|hsv| hsv.split_whitespace().any(|it| it.parse() != Ok(1.0))) {
            report.note("`flam3h_hsv` is ignored, as in Fractorium: the palette is used as it is saved");
        }
        flame.remove(&["cam_zoom", "hue", "passes"]);
        drop_retired(flame, "auger_half_scale", report);
        prefer_own_colors(flame);

        for child in &mut flame.children {
            match &*child.name {
                "symmetry" => report.warn(Cause::Note("<symmetry> is ignored, as in Fractorium".into()).at(child.line)),
                "finalxform" => child.set_default("animate", "0"),
                _ => {}
            }
            if self.native && child.is_xform() {
                child.remove(&["symmetry"]);
            }
        }
        flame.children.retain(|child| child.name != "symmetry");
    }

    fn restrict(&self, _: &Variation, param: &Param, value: f64) -> f64 {
        param.restrict(value)
    }

    fn resolve_xform(&self, xform: &mut Xform) {
        let editor: &dyn Editor = self;
        if !self.new_linear {
            editor.flatten_old_xform(xform);
        }
        let has = |stage| xform.terms.iter().any(|term| term.form.stage == stage && term.weight != 0.0);
        if has(Stage::Pre) && !has(Stage::Main) {
            xform.terms.extend(editor.plain_term("linear3d"));
        }
        sort_terms(xform, |_| 0);
    }

    fn resolve_layer(&self, layer: &mut Layer, _: &mut Report) {
        // Where no xform may follow, the first one does.
        let count = layer.xforms.len();
        for index in 0..count {
            if layer.xforms[0].weight > 0.0 && layer.is_dead_end(index) {
                layer.xforms[index].chaos = (0..count).map(|next| f64::from(next == 0)).collect();
            }
        }
    }
}

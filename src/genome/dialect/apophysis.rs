//! Apophysis 2 and 7X, and IFStile, which exports for them.

use std::f64::consts::LN_10;

use super::*;
use crate::genome::names::flam3_number;
use crate::genome::{FilterShape, OpacityLaw, Orbits};
use crate::variations::Rule;

pub const PROFILE: Profile = Profile {
    versions: &["apophysis", "ifstile"],
    signs: &["enable_de", "angle", "cam_perspective", "plugins", "new_linear", "curves", "xdata"],
    marks: &[&[("version", "Apophysis 7x (flamekiln)"), ("new_linear", "1")]],
    editor: |flame| Box::new(Apophysis { new_linear: is_on(flame, "new_linear") }),
};

/// The order in which Apophysis runs its own pre and post variations, whatever the file's. Plug-ins come after them.
#[rustfmt::skip]
const ORDER: &[&str] = &[
    "pre_gaussian_blur", "pre_zscale", "pre_ztranslate", "pre_rotate_x", "pre_rotate_y", "pre_spherical",
    "pre_sinusoidal", "pre_disc", "pre_bwraps", "pre_crop", "pre_falloff2",
    "post_rotate_x", "post_rotate_y", "post_bwraps", "post_curl", "post_curl3D", "post_crop", "post_falloff2",
];

struct Apophysis {
    new_linear: bool,
}

impl Editor for Apophysis {
    fn defaults(&self) -> Genome {
        let mut genome = Genome { dialect: Dialect::Apophysis, quality: 50.0, ..Genome::default() };
        // A diverging point is lost there. It does not start again at random, which gives flam3's pictures a haze.
        let (limit, opacity) = (f64::INFINITY, OpacityLaw::Chance);
        genome.orbits = Orbits { warm_up: 16, limit, start_after_first: true, opacity, ..genome.orbits };
        genome.estimator.radius = 0.0;
        genome.filter.shape = FilterShape::WideGaussian;
        genome.tone.brightness = 1.0;
        genome.tone.gain *= 2.3 / LN_10;
        genome.tone.gamma = 1.0;
        genome.tone.gamma_threshold = 0.0;
        genome
    }

    fn lookup(&self) -> (bool, Indexing) {
        (false, Indexing::Nearest)
    }

    fn filter<'a>(&self, word: &'a str) -> &'a str {
        if word == "gaussian" { "wide_gaussian" } else { word }
    }

    fn flavor(&self, _: &Variation) -> Flavor {
        Flavor::Apophysis
    }

    fn default_param(&self, variation: &Variation, param: &Param) -> f64 {
        match (variation.name, param.name) {
            ("ngon", "sides") => 4.0,
            ("ngon", "power") => 2.0,
            ("ngon", _) => 1.0,
            ("curl", _) => 0.0,
            _ => param.default,
        }
    }

    fn restate(&self, flame: &mut Element, report: &mut Report) {
        // Its density estimation never runs, and it has one filter.
        flame.remove(&["estimator_radius", "filter_shape"]);
        if let Some(angle) = report.number(flame, "angle") {
            flame.set("rotate", spell(&[-angle.to_degrees()]));
        }
        if let Some(distance) =
            report.number(flame, "cam_dist").filter(|&it| it != 0.0 && !flame.has("cam_perspective"))
        {
            flame.set("cam_perspective", spell(&[1.0 / distance]));
        }
        if let Some(number) = flame.get("gradient").map(String::from) {
            flame.set("palette", number);
        }
        flame.remove(&["angle", "cam_dist", "gradient"]);
        prefer_own_colors(flame);
        restate_bwraps(flame, |radius| radius + 1e-6, report);

        flame.children.retain(|child| child.name != "finalxform" || !child.has("enabled") || is_on(child, "enabled"));
        for child in &mut flame.children {
            if child.name == "palette" && child.get("format").is_some_and(|it| it.eq_ignore_ascii_case("rgba")) {
                child.set("format", "XRGB");
            }
            if child.name == "finalxform" {
                child.remove(&["enabled", "opacity", "plotmode"]);
            }
            if child.is_xform() {
                child.set_default("color", "0");
            }
            if let Some(chaos) = child.get("chaos").filter(|chaos| chaos.contains('-')) {
                let absolute: Vec<_> = chaos.split_whitespace().map(|word| word.trim_start_matches('-')).collect();
                child.set("chaos", absolute.join(" "));
            }
        }
    }

    fn restrict(&self, variation: &Variation, param: &Param, value: f64) -> f64 {
        let is_power = matches!((variation.name, param.name), ("julian" | "juliascope", "power"));
        match if is_power { Rule::IntegerNonzero } else { param.rule } {
            _ if outgrows_range(variation, param) => value.round_ties_even(),
            rule @ (Rule::Integer | Rule::IntegerNonzero) => Param { rule, ..*param }.restrict(value.round_ties_even()),
            _ if flam3_number(variation).is_some() => value,
            // Fractorium took its ranges from the plug-ins.
            _ => param.restrict(value),
        }
    }

    fn resolve_xform(&self, xform: &mut Xform) {
        if !self.new_linear {
            (self as &dyn Editor).flatten_old_xform(xform);
        }
        sort_terms(xform, |form| {
            let name = form.name();
            ORDER.iter().position(|known| *known == name).unwrap_or(ORDER.len())
        });
    }

    fn resolve_layer(&self, layer: &mut Layer, report: &mut Report) {
        if let Some(end) = layer.xforms.iter().position(|xform| xform.weight == 0.0).filter(|&end| end > 0) {
            report.note(format!("xform {end} has weight 0, which ends the list of xforms in Apophysis"));
            layer.xforms.truncate(end);
        }
        // Every orbit starts from xform 0, and ends at an xform that no other may follow.
        let mut reached: Vec<_> = (0..layer.xforms.len()).map(|index| index == 0).collect();
        let mut queue: Vec<_> = (0..layer.xforms.len()).take(1).collect();
        while let Some(index) = queue.pop() {
            queue.extend(layer.successors(index).filter(|&next| !std::mem::replace(&mut reached[next], true)));
        }
        for (index, reached) in reached.into_iter().enumerate() {
            if !layer.xforms[index].chaos.is_empty() && layer.is_dead_end(index) {
                if reached {
                    report
                        .refuse(Cause::Unsupported(format!("ending an orbit by the all-zero chaos of xform {index}")));
                }
                layer.xforms[index].chaos.clear();
            }
        }
    }

    fn spell(&self, attribute: &str) -> Option<String> {
        match attribute {
            "supersample" => Some("oversample".into()),
            "cam_persp" => Some("cam_perspective".into()),
            "Mobius" => Some("mobius".into()),
            _ => attribute.strip_prefix("Mobius_").filter(|rest| !rest.starts_with("kiln")).map(String::from),
        }
    }

    fn needs_symmetry(&self) -> bool {
        true
    }
}

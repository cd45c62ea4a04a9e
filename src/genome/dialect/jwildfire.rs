//! JWildfire.

mod settings;
mod xforms;

use std::f64::consts::LN_10;

use super::*;
use crate::genome::{Filter, FilterShape, Grading, Jitter, OpacityLaw, Orbits};
use crate::variations::{FAMILIES, Rule};

pub const PROFILE: Profile = Profile {
    versions: &["jwildfire"],
    signs: &["jwf-flame", "cam_zoom", "white_level", "filter_kernel"],
    marks: &[&[("version", "JWildfire (flamekiln)")], &[("version", "JWildfire (flamekiln)"), ("preserve_z", "1")]],
    editor: |flame| {
        let switch = if flame.has("new_linear") { "new_linear" } else { "preserve_z" };
        Box::new(JWildfire { preserve_z: is_on(flame, switch) })
    },
};

struct JWildfire {
    preserve_z: bool,
}

impl Editor for JWildfire {
    fn defaults(&self) -> Genome {
        let mut genome = Genome { dialect: Dialect::JWildfire, size: [800, 600], quality: 100.0, ..Genome::default() };
        let (limit, opacity) = (f64::INFINITY, OpacityLaw::Chance);
        genome.orbits = Orbits { warm_up: 43, limit, start_after_first: true, opacity, ..genome.orbits };
        genome.camera.space.rig.enabled = true;
        genome.camera.jitter = Jitter { share: 0.25, radius: 0.5 };
        genome.estimator.radius = 0.0;
        genome.filter = Filter { radius: 0.75, shape: FilterShape::MitchellSmooth, round: true, ..genome.filter };
        genome.tone.gain = 2.0 / LN_10;
        genome.tone.grading =
            Grading { supersampled_contrast: true, low_density: 0.24, white_level: 220.0, ..Grading::default() };
        genome
    }

    fn lookup(&self) -> (bool, Indexing) {
        (false, Indexing::Short)
    }

    fn filter<'a>(&self, word: &'a str) -> &'a str {
        match word {
            "lanczos2" => "lanczos2_squared",
            "lanczos3" => "lanczos3_squared",
            "mitchell_sinepow" => "mitchell_smooth",
            _ => word,
        }
    }

    fn flavor(&self, _: &Variation) -> Flavor {
        Flavor::JWildfire { preserve_z: self.preserve_z }
    }

    fn pre_blur(&self) -> &'static str {
        "pre_blur_wf"
    }

    fn has_effects(&self) -> bool {
        true
    }

    fn restate(&self, flame: &mut Element, report: &mut Report) {
        settings::restate(flame, report);
        flame.children.retain_mut(|child| child.name != "layer" || settings::restate_layer(child, report));
        let mut antialiasing = Vec::new();
        let mut restate_xforms = |parent: &mut Element| {
            for xform in parent.children.iter_mut().filter(|child| child.is_xform()) {
                // Early versions kept these on each xform.
                for key in ["antialias_amount", "antialias_radius"] {
                    antialiasing.extend(report.number(xform, key).filter(|&it| it > 0.0).map(|value| (key, value)));
                    xform.remove(&[key]);
                }
                xforms::restate(self, xform, report);
            }
            for xform in parent.children.extract_if(.., |child| child.name == "bgxform") {
                report.error(Cause::Unsupported("a background xform (<bgxform>)".into()).at(xform.line));
            }
        };
        restate_xforms(flame);
        flame.children.iter_mut().filter(|child| child.name == "layer").for_each(restate_xforms);
        antialiasing.into_iter().for_each(|(key, value)| flame.set(key, spell(&[value])));
    }

    fn restrict(&self, variation: &Variation, param: &Param, value: f64) -> f64 {
        let mut own_families = FAMILIES.iter().filter(|(title, _)| title.starts_with("JWildfire"));
        if param.only_jwildfire || own_families.any(|(_, family)| family.contains(variation)) {
            return param.restrict(value);
        }
        // The ranges of all other variations are Fractorium's.
        match (variation.name, param.name) {
            ("falloff2", "mul_x" | "mul_y" | "mul_z" | "mul_c") => value.clamp(0.0, 1.0),
            ("falloff2", "scatter") => value.max(1e-6),
            ("falloff2", "mindist") => value.max(0.0),
            ("GlynnSim1" | "GlynnSim2", "thickness" | "contrast") => value.clamp(0.0, 1.0),
            ("Truchet", "size") => value.clamp(0.001, 10.0),
            _ if matches!(param.rule, Rule::Integer | Rule::IntegerNonzero) => value.round(),
            _ => value,
        }
    }

    fn resolve_xform(&self, xform: &mut Xform) {
        xform.terms.sort_by_key(|term| term.form.turn());
    }

    fn spell(&self, attribute: &str) -> Option<String> {
        let own = match attribute {
            "supersample" => "oversample",
            "filter_shape" => "filter_kernel",
            _ => attribute.strip_prefix(EFFECT)?,
        };
        Some(own.into())
    }

    fn needs_symmetry(&self) -> bool {
        true
    }
}

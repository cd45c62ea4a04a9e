//! flam3, and the programs that draw with it: Electric Sheep and fr0st.

use super::*;
use crate::genome::FLAM3_VARIATIONS;
use crate::genome::names::flam3_number;

pub const PROFILE: Profile = Profile {
    versions: &["flam3-", "fr0st"],
    signs: &[],
    marks: &[&[("version", "FLAM3-flamekiln")]],
    editor: |_| Box::new(Flam3),
};

struct Flam3;

impl Editor for Flam3 {
    fn defaults(&self) -> Genome {
        Genome::default()
    }

    fn lookup(&self) -> (bool, Indexing) {
        (false, Indexing::Bands)
    }

    fn filter<'a>(&self, word: &'a str) -> &'a str {
        match word {
            "lanczos3" => "mitchell",
            "lanczos2" => "blackman",
            "mitchell" => "catrom",
            "blackman" => "hanning",
            "catrom" => "hamming",
            "hamming" => "lanczos3_squared",
            "hanning" => "lanczos2_squared",
            _ => word,
        }
    }

    fn flavor(&self, _: &Variation) -> Flavor {
        Flavor::Flam3
    }

    fn default_param(&self, _: &Variation, param: &Param) -> f64 {
        param.flam3_default
    }

    fn solo_is_opaque(&self) -> bool {
        false
    }

    fn restate(&self, flame: &mut Element, report: &mut Report) {
        if let Some(contrast) = flame.attribute("contrast").filter(|it| it.value.trim().parse() != Ok(1.0)) {
            report.warn(Cause::Note("`contrast` is ignored, as in flam3".into()).at(contrast.line));
        }
        flame.remove(&["contrast"]);
        drop_retired(flame, "split_shift", report);
        restate_bwraps(flame, |_| 1.0, report);
        // A short palette is not stretched.
        for palette in flame.children.iter_mut().filter(|child| matches!(&*child.name, "palette" | "colors")) {
            palette.set("kiln_keep_length", "1");
        }
    }

    fn restrict(&self, variation: &Variation, param: &Param, value: f64) -> f64 {
        match (variation.name, param.name) {
            ("super_shape", "rnd") => value.clamp(0.0, 1.0),
            _ if flam3_number(variation).is_some() || outgrows_range(variation, param) => value,
            _ => param.restrict(value),
        }
    }

    fn resolve_xform(&self, xform: &mut Xform) {
        sort_terms(xform, |form| flam3_number(form.variation).unwrap_or(FLAM3_VARIATIONS.len()));
    }

    fn lacks(&self, attribute: &str) -> bool {
        matches!(attribute, "log_base" | "waves2_freqz" | "waves2_scalez")
    }

    fn spell(&self, attribute: &str) -> Option<String> {
        let key = attribute.to_ascii_lowercase();
        let is_flam3s =
            matches!(&*key, "mobius" | "twintrian") || key.starts_with("mobius_re_") || key.starts_with("mobius_im_");
        is_flam3s.then_some(key)
    }
}

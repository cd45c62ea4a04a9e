//! JWildfire, whose flames are recognised and refused.

use super::*;

pub const PROFILE: Profile = Profile {
    versions: &["jwildfire"],
    signs: &["jwf-flame", "cam_zoom", "white_level", "filter_kernel"],
    marks: &[&[("version", "JWildfire (flamekiln)")]],
    editor: |_| Box::new(JWildfire),
};

struct JWildfire;

impl Editor for JWildfire {
    fn defaults(&self) -> Genome {
        Genome { dialect: Dialect::JWildfire, ..Genome::default() }
    }

    fn lookup(&self) -> (bool, Indexing) {
        (false, Indexing::Bands)
    }

    fn flavor(&self, _: &Variation) -> Flavor {
        Flavor::JWildfire { preserve_z: false }
    }

    fn restate(&self, _: &mut Element, report: &mut Report) {
        report.refuse(Cause::Invalid("JWildfire's flames are not supported".into()));
    }

    fn restrict(&self, _: &Variation, _: &Param, value: f64) -> f64 {
        value
    }

    fn resolve_xform(&self, _: &mut Xform) {}
}

//! The attributes of `<flame>`.

use super::Reader;
use crate::genome::error::excerpt;
use crate::genome::fields::{self, Field, Numbers, SPLINES};
use crate::genome::xml::{self, Element};
use crate::genome::{Cause, Curves, Dialect, Genome, Palette, limits, names};

/// Settings that no single field holds.
const OTHERS: &[&str] =
    &["name", "filter_shape", "curves", "palette", "hue", "soloxform", "new_linear", "preserve_z", "flam3_compat"];

/// Attributes that editors write and that have no bearing on a picture.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "version", "kiln_exact", "plugins", "nick", "url", "notes", "batches", "rot_center", "jitters", "estimator",
    "motion_exponent", "enable_de", "angle", "singularity", "genebank", "brood", "parents", "flam3h_f3c", "flam3h_hsv",
    "flam3h_rip", "stagger", "rotations", "seconds_per_rotation", "rotate_xforms_cw", "blend_seconds",
    "rotations_per_blend", "blend_rotate_xforms_cw", "linear_blend", "animations",
];

/// Other editors' settings that change the picture unless they have this value.
const LACKING: &[(&str, f64)] = &[
    ("cam_zoom", 1.0),
    ("cam_roll", 0.0),
    ("cam_dist", 0.0),
    ("contrast", 1.0),
    ("saturation", 1.0),
    ("sld_render_enabled", 0.0),
];

fn usual_name(key: &str) -> &str {
    match key {
        "oversample" => "supersample",
        "interpolation_space" => "interpolation_type",
        "cam_perspective" => "cam_persp",
        other => other,
    }
}

/// Refuses an override that names no setting, or whose value does not suit it.
pub fn check_overrides(overrides: &[(String, String)]) -> Result<(), Cause> {
    let editor = (Dialect::Flam3.profile().editor)(&Element::default());
    let (mut genome, mut palette) = (editor.defaults(), editor.palette());
    let mut fields = fields::of_genome(&mut genome);
    fields.extend(fields::of_palette(&mut palette));
    for (name, value) in overrides {
        let key = name.to_ascii_lowercase();
        if let Some(field) = fields::find_with(&mut fields, usual_name(&key), true) {
            field.read(value, Numbers::default()).map_err(|expected| Cause::value(name, value, expected))?;
        } else if matches!(&*key, "new_linear" | "preserve_z" | "flam3_compat") && !matches!(value.trim(), "0" | "1") {
            return Err(Cause::value(name, value, "0 or 1"));
        } else if !OTHERS.contains(&&*key) && !SPLINES.contains(&&*key) {
            let known = fields.iter().map(|(name, _)| name).chain(OTHERS).chain(&SPLINES).copied();
            return Err(Cause::UnknownSetting {
                name: excerpt(name),
                nearest: names::closest(&key, known).map(String::from),
            });
        }
    }
    Ok(())
}

impl Reader<'_> {
    /// Reads the settings in order, so that the later of two wins. `strict` refuses an unknown keyword.
    pub(super) fn settings(&mut self, flame: &Element, strict: bool, genome: &mut Genome, palette: &mut Palette) {
        if let Some(name) = flame.attribute("name") {
            genome.name = xml::legal(&name.value);
        }
        let mut fields = fields::of_genome(genome);
        fields.extend(fields::of_palette(palette));
        let effects = self.editor.has_effects();
        for attribute in &flame.attributes {
            let is_filter = attribute.key == "filter_shape" || effects && attribute.key == "filter_kernel";
            let word = is_filter.then(|| attribute.value.trim().to_ascii_lowercase());
            let (key, value) = match &word {
                Some(word) => ("kiln_filter_shape", self.editor.filter(word)),
                None => (usual_name(&attribute.key), &*attribute.value),
            };
            if let Some(field) = fields::find_with(&mut fields, key, effects) {
                if let Err(expected) = field.read(value, self.report.numbers) {
                    let problem = Cause::value(attribute.name, value, expected).at(attribute.line);
                    // Like flam3, keep the default in place of an unknown keyword.
                    let is_keyword = matches!(field, Field::Choice(_)) && !strict;
                    if is_keyword { self.report.warn(problem) } else { self.report.error(problem) }
                }
            } else if let Some((_, neutral)) = LACKING.iter().find(|(name, _)| *name == key) {
                if self.report.numbers.one(value) != Ok(*neutral) {
                    let setting = format!("{key}=\"{}\" in a flame of this dialect", excerpt(value));
                    self.report.error(Cause::Unsupported(setting).at(attribute.line));
                }
            } else if ![OTHERS, INERT, &SPLINES].iter().any(|names| names.contains(&key)) {
                let note = format!("the unknown attribute `{}` is ignored", excerpt(attribute.name));
                self.report.warn(Cause::Note(note).at(attribute.line));
            }
        }
    }

    pub(super) fn curves(&mut self, flame: &Element) -> Option<Curves> {
        // Beside its own curves, Fractorium writes their first four points as Apophysis' attribute.
        if SPLINES.iter().any(|key| flame.has(key)) {
            let curves = SPLINES.map(|key| self.spline(flame, key).unwrap_or_else(|| vec![[0.0; 2], [1.0; 2]]));
            let is_identity = |points: &Vec<[f64; 2]>| {
                points.iter().all(|[x, y]| x == y) && points[0][0] == 0.0 && points[points.len() - 1][0] == 1.0
            };
            return (self.exact || !curves.iter().all(is_identity)).then_some(Curves::Spline(curves));
        }
        let attribute = flame.attribute("curves").filter(|curves| !curves.value.trim().is_empty())?;
        let mut curves = [[[0.0; 3]; 4]; 4];
        self.report.read(attribute, &mut Field::Reals(curves.as_flattened_mut().as_flattened_mut()));
        // Neither editor's default evaluates to the identity, but both mean "off".
        let all_have =
            |places: [f64; 4]| curves.iter().all(|points| points.map(|[x, y, _]| [x, y]) == places.map(|it| [it; 2]));
        let is_off = all_have([0.0, 0.0, 1.0, 1.0]) || all_have([0.0, 0.25, 0.5, 0.75]);
        (self.exact || !is_off).then(|| Curves::Bezier(Box::new(curves)))
    }

    /// Gives at least two points, of rising x.
    fn spline(&mut self, flame: &Element, key: &str) -> Option<Vec<[f64; 2]>> {
        let attribute = flame.attribute(key)?;
        let most = 2 * (limits::CURVE_POINTS.most as usize + 1);
        let values = self.report.parse(attribute, |numbers, text| match numbers.list(most, text)? {
            values if values.len() % 2 == 0 => Ok(values),
            _ => Err("pairs of numbers".into()),
        })?;
        self.report.check(attribute.line, limits::CURVE_POINTS.count(values.len() / 2))?;
        let mut points: Vec<_> = values.as_chunks().0.iter().map(|point| point.map(|it| it.clamp(0.0, 1.0))).collect();
        points.sort_by(|left: &[f64; 2], right| left[0].total_cmp(&right[0]));
        points.dedup_by_key(|point| point[0]);
        (points.len() >= 2).then_some(points)
    }
}

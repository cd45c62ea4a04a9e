//! What each editor means by its files. A dialect is one file that implements [`Editor`].

mod apophysis;
mod flam3;
mod fractorium;
mod jwildfire;

use clap::ValueEnum;

use super::fields::{EFFECT, spell};
use super::read::Report;
use super::xml::Element;
use super::{Cause, Dialect, Genome, Indexing, Layer, Palette, Term, Xform};
use crate::variations::{Flavor, Form, Param, Stage, Variation};

/// How to recognise a dialect. Texts are in lower case, except in `marks`.
pub struct Profile {
    /// A `version` that holds one of these is of this dialect.
    pub versions: &'static [&'static str],
    /// So is a flame of no known version that has one of these attributes or elements.
    pub signs: &'static [&'static str],
    /// The attributes with which a written flame declares the dialect. The set that best fits its formulas is used.
    pub marks: &'static [&'static [(&'static str, &'static str)]],
    /// The editor for a `<flame>`. It may look at the attributes, but not at the children.
    pub editor: fn(&Element) -> Box<dyn Editor>,
}

/// The conventions of the program that wrote a flame.
///
/// [`restate`](Self::restate), [`restrict`](Self::restrict) and the `resolve` methods repeat what that program does to
/// a file on loading it. They are skipped for a flame marked `kiln_exact`, so any genome can be written in any dialect.
pub trait Editor {
    /// The settings of a flame that states none.
    fn defaults(&self) -> Genome;

    /// How colours are looked up by default: whether they are interpolated, and where they lie.
    fn lookup(&self) -> (bool, Indexing);

    /// The true name of the filter that a lower-case `filter_shape` selects.
    fn filter<'a>(&self, word: &'a str) -> &'a str {
        word
    }

    /// Whose formula a variation has.
    fn flavor(&self, variation: &Variation) -> Flavor;

    /// The value of a parameter that is not stated.
    fn default_param(&self, _: &Variation, param: &Param) -> f64 {
        param.default
    }

    /// The form that the editor calls `pre_blur`.
    fn pre_blur(&self) -> &'static str {
        "pre_gaussian_blur"
    }

    /// Whether the editor has JWildfire's settings, its extra parameters and several final xforms.
    fn has_effects(&self) -> bool {
        false
    }

    /// Whether the xform that `soloxform` picks becomes opaque.
    fn solo_is_opaque(&self) -> bool {
        true
    }

    /// Rewrites the flame in the common vocabulary, and drops what the editor ignores. An error ends the reading.
    fn restate(&self, flame: &mut Element, report: &mut Report);

    /// The value that the editor makes of a parameter.
    fn restrict(&self, variation: &Variation, param: &Param, value: f64) -> f64;

    /// Puts the variations in order, and adds those that the editor implies.
    fn resolve_xform(&self, xform: &mut Xform);

    /// Settles what concerns several xforms, such as xaos.
    fn resolve_layer(&self, _: &mut Layer, _: &mut Report) {}

    /// The editor's own spelling of an attribute that is being written, where it differs.
    fn spell(&self, _attribute: &str) -> Option<String> {
        None
    }

    /// Whether the editor has the variation but not this parameter, which is then written only if it has to be.
    fn lacks(&self, _attribute: &str) -> bool {
        false
    }

    /// Whether the editor knows an xform's colour speed only as `symmetry`.
    fn needs_symmetry(&self) -> bool {
        false
    }
}

impl dyn Editor + '_ {
    /// The form that a lower-case attribute names.
    pub fn form(&self, key: &str) -> Option<Form> {
        let key = if key == "pre_blur" { self.pre_blur() } else { key };
        super::names::form(key).map(|form| Form { flavor: self.flavor(form.variation), ..form })
    }

    /// A variation of weight 1 that has no parameters.
    fn plain_term(&self, key: &str) -> Option<Term> {
        self.form(key).map(|form| Term { form, weight: 1.0, params: Vec::new() })
    }

    /// A palette with no colours, which is looked up in the editor's way.
    pub fn palette(&self) -> Palette {
        let (linear, indexing) = self.lookup();
        Palette { colors: Default::default(), linear, indexing }
    }

    /// Before `new_linear`, an xform stayed in the plane unless it held one of the few variations that were 3D.
    fn flatten_old_xform(&self, xform: &mut Xform) {
        #[rustfmt::skip]
        const SPATIAL: &[&str] = &[
            "flatten", "linear3D", "bubble", "cylinder", "zblur", "blur3D", "ztranslate", "zcone", "pre_ztranslate",
            "pre_rotate_x", "pre_rotate_y", "post_rotate_x", "post_rotate_y", "julia3D", "julia3Dz", "hemisphere",
            "bwraps", "crop", "pre_crop", "post_crop", "falloff2", "pre_falloff2", "post_falloff2",
        ];
        let is_spatial = |term: &Term| {
            let mut params = term.form.variation.params.iter().zip(&term.params);
            SPATIAL.contains(&term.form.name().as_str())
                || params.any(|(param, &value)| value != 0.0 && term.form.attribute(param) == "curl3D_cz")
        };
        if !xform.terms.iter().any(is_spatial) {
            xform.terms.extend(self.plain_term("flatten"));
        }
    }
}

impl Dialect {
    /// The name in lower case, as `--dialect` takes it.
    pub fn name(self) -> &'static str {
        ["flam3", "apophysis", "fractorium", "jwildfire"][self as usize]
    }

    pub(super) fn profile(self) -> &'static Profile {
        [&flam3::PROFILE, &apophysis::PROFILE, &fractorium::PROFILE, &jwildfire::PROFILE][self as usize]
    }

    pub(super) fn detect(flame: &Element) -> Dialect {
        // Later editors write the attributes of earlier ones too, so they are asked first.
        let newest_first = || Dialect::value_variants().iter().rev().copied();
        let version = version(flame);
        let has = |sign: &&str| {
            flame.has(sign) || flame.name == *sign || flame.children.iter().any(|child| child.name == *sign)
        };
        newest_first()
            .find(|dialect| dialect.profile().versions.iter().any(|known| version.contains(known)))
            .or_else(|| newest_first().find(|dialect| dialect.profile().signs.iter().any(has)))
            .unwrap_or_default()
    }
}

fn version(flame: &Element) -> String {
    flame.get("version").unwrap_or_default().to_ascii_lowercase()
}

/// Whether an attribute is a number other than 0.
fn is_on(element: &Element, key: &str) -> bool {
    element.get(key).and_then(|value| value.parse::<f64>().ok()).is_some_and(|value| value != 0.0)
}

/// In the editors, unlike in flam3, a flame's own colours win over the number of a palette.
fn prefer_own_colors(flame: &mut Element) {
    if flame.children.iter().any(|child| matches!(&*child.name, "color" | "colors" | "palette")) {
        flame.remove(&["palette"]);
    }
}

/// Drops a parameter that only early versions of the editor had.
fn drop_retired(flame: &mut Element, key: &str, report: &mut Report) {
    for xform in flame.children.iter_mut().filter(|child| child.is_xform() && child.has(key)) {
        report.warn(Cause::Note(format!("`{key}` is ignored, as in today's version of the editor")).at(xform.line));
        xform.remove(&[key]);
    }
}

/// The plug-ins `bwraps2` and `bwraps7` each scale their gain in their own way. This gives `bwraps` the gain with which it
/// draws the same, where `unit` is what the dialect divides the gain's square by, for a bubble's radius.
fn restate_bwraps(flame: &mut Element, unit: fn(f64) -> f64, report: &mut Report) {
    const GAINS: [&str; 4] = ["bwraps7_gain", "bwraps2_gain", "pre_bwraps2_gain", "post_bwraps2_gain"];
    for xform in flame.children.iter_mut().filter(|child| child.is_xform()) {
        for key in GAINS {
            let is_plug_in = xform.has(key.trim_end_matches("_gain"));
            let Some(gain) = report.number(xform, key).filter(|_| is_plug_in) else { continue };
            let [size, space] = ["cellsize", "space"].map(|name| report.number(xform, &key.replace("gain", name)));
            let (size, space) = (size.unwrap_or(1.0), space.unwrap_or(0.0));
            let ratio = unit(0.5 * size / (1.0 + space * space)) / if key == GAINS[0] { 1.0 } else { size };
            if ratio.is_finite() {
                xform.set(key, spell(&[gain * ratio.abs().sqrt()]));
            }
        }
    }
}

/// Whether Fractorium's range for a parameter would cut off values that the plug-in has.
fn outgrows_range(variation: &Variation, param: &Param) -> bool {
    (variation.name, param.name) == ("synth", "mode")
}

/// Sorts variations by stage, then by rank. `flatten` ends its stage, and ties keep the file's order.
fn sort_terms(xform: &mut Xform, rank: impl Fn(&Form) -> usize) {
    let key = |form: &Form| -> (Stage, _, _) { (form.stage, form.variation.name == "flatten", rank(form)) };
    xform.terms.sort_by_cached_key(|term| key(&term.form));
}

//! Matching the variations of two xforms.

use crate::genome::{FLAM3_VARIATIONS, Term};
use crate::variations::{Flavor, Form, Param};

/// A term of weight 0 with default parameters.
pub fn absent(form: Form) -> Term {
    let default = |param: &Param| if form.flavor == Flavor::Flam3 { param.flam3_default } else { param.default };
    Term { form, weight: 0.0, params: form.variation.params.iter().map(default).collect() }
}

/// Where `terms` has the counterpart of `others[at]`. A variation that occurs several times is matched by occurrence.
pub fn counterpart(terms: &[Term], others: &[Term], at: usize) -> Option<usize> {
    let form = others[at].form;
    let earlier = others[..at].iter().filter(|other| other.form == form).count();
    (0..terms.len()).filter(|&index| terms[index].form == form).nth(earlier)
}

/// Adds as [`absent`] the terms that only `others` has, each before the one that follows it there, since the order
/// within a stage matters.
pub fn include(terms: &mut Vec<Term>, others: &[Term]) {
    for at in 0..others.len() {
        if counterpart(terms, others, at).is_none() {
            let following = (at + 1..others.len()).find_map(|later| counterpart(terms, others, later));
            let after_twin = terms.iter().rposition(|term| term.form == others[at].form).map_or(0, |twin| twin + 1);
            terms.insert(following.unwrap_or(terms.len()).max(after_twin), absent(others[at].form));
        }
    }
}

/// Whether a parameter must be kept to its rule, such as being whole, as it moves away from this value.
/// In flam3's own variations even counts pass through fractions.
pub fn is_restricted(form: &Form, param: &Param, value: f64) -> bool {
    let is_flam3s = || FLAM3_VARIATIONS.iter().any(|name| name.eq_ignore_ascii_case(form.variation.name));
    param.restrict(value) == value && !(form.flavor == Flavor::Flam3 && is_flam3s())
}

//! Pairing the xforms of a segment's keys, and making up those that a key lacks.

use super::mix::ends;
use super::{motion, terms};
use crate::genome::{AffineBlend, Genome, Space, Term, Xform};
use crate::variations::{Flavor, Form, Stage};

/// What a key contributes to one xform of the blend.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Own(&'a Xform),
    /// Another key's xform, made to have no effect, so that it fades in or out without changing shape.
    Ghost(&'a Xform),
    /// An xform that maps each point to itself.
    Pad,
}

/// One xform of the blend, as it is in each key.
pub struct Slot<'a> {
    /// Its position in the keys' own lists.
    pub index: usize,
    pub sources: Vec<Source<'a>>,
    pub is_final: bool,
    pad_color: f64,
}

impl Source<'_> {
    pub fn is_pad(self) -> bool {
        matches!(self, Source::Pad)
    }
}

/// Pairs the keys' lists of xforms by position. `first` is the number of xforms that come before these.
///
/// Xforms that differ in their abrupt variations cannot morph without a jump, so each kind gets a slot of its own.
pub fn slots<'a>(keys: &[Genome], lists: &[&'a [Xform]], is_final: bool, first: usize) -> Vec<Slot<'a>> {
    let has_depth = keys.iter().any(|key| key.camera.space != Space::default());
    let abrupt = |xform: &Xform| -> Vec<Form> {
        let forms = xform.terms.iter().filter(|term| term.weight != 0.0).map(|term| term.form);
        forms.filter(|form| is_abrupt(form, has_depth)).collect()
    };
    let mut slots = Vec::new();
    for index in 0..lists.iter().map(|list| list.len()).max().unwrap_or(0) {
        let xforms: Vec<_> = lists.iter().map(|list| list.get(index).map(|xform| (xform, abrupt(xform)))).collect();
        for (k, xform) in xforms.iter().enumerate() {
            let Some((model, kind)) = xform else { continue };
            if xforms[..k].iter().flatten().any(|earlier| earlier.1 == *kind) {
                continue;
            }
            // No pad keeps z in every editor, and a final xform acts even where it is only a pad.
            let can_pad = kind.is_empty() && !(is_final && has_depth);
            let sources = xforms.iter().map(|xform| match xform {
                Some((xform, own_kind)) if own_kind == kind => Source::Own(xform),
                None if can_pad => Source::Pad,
                _ => Source::Ghost(model),
            });
            slots.push(Slot { index, sources: sources.collect(), is_final, pad_color: ((first + index) % 2) as f64 });
        }
    }
    slots
}

/// Whether a variation has its full effect, or shrinks the xform to a point, however small its weight.
fn is_abrupt(form: &Form, has_depth: bool) -> bool {
    match form.variation.name {
        // Readers add it to most xforms of older files, where it seldom shows without a 3D camera.
        "flatten" => has_depth,
        name => name.starts_with("dc_") || (form.stage != Stage::Main && !form.adds),
    }
}

impl Slot<'_> {
    pub fn has_motion(&self) -> bool {
        self.sources.iter().any(|source| matches!(source, Source::Own(xform) if !xform.motions.is_empty()))
    }

    /// The xform of each key, all with the same list of variations. Motion elements act if there is a `phase`.
    pub fn aligned(&self, keys: &[Genome], phase: Option<f64>) -> Vec<Xform> {
        let mut xforms: Vec<_> = self.sources.iter().map(|&source| self.xform_for(source, phase)).collect();
        let mut union = Vec::new();
        xforms.iter().for_each(|xform| terms::include(&mut union, &xform.terms));
        if self.sources.iter().any(|source| source.is_pad()) {
            let linear = linear_beside(&union);
            terms::include(&mut union, std::slice::from_ref(&linear));
            for (pad, _) in xforms.iter_mut().zip(&self.sources).filter(|(_, source)| source.is_pad()) {
                pad.terms.push(linear.clone());
            }
        }
        for xform in &mut xforms {
            let own = |at| terms::counterpart(&xform.terms, &union, at).map_or(&union[at], |own| &xform.terms[own]);
            xform.terms = (0..union.len()).map(own).cloned().collect();
        }
        if !matches!(ends(keys)[0].timing.affine_blend, AffineBlend::Old | AffineBlend::Older) {
            for k in 0..xforms.len() {
                borrow_params(&mut xforms, k);
                if self.sources[k].is_pad() {
                    self.shape_pad(&mut xforms, k, keys[k.saturating_sub(1)].timing.affine_blend);
                }
            }
        }
        xforms
    }

    fn xform_for(&self, source: Source, phase: Option<f64>) -> Xform {
        let copy = |xform| phase.map_or_else(|| motion::at_rest(xform), |phase| motion::moved(xform, phase));
        match (source, self.is_final) {
            (Source::Own(xform), _) => copy(xform),
            (Source::Ghost(xform), false) => Xform { weight: 0.0, ..copy(xform) },
            (Source::Ghost(xform), true) => Xform { opacity: 0.0, ..copy(xform) },
            (Source::Pad, false) => Xform { color: self.pad_color, ..Xform::default() },
            (Source::Pad, true) => Xform { color: self.pad_color, color_speed: 0.0, animate: 0.0, ..Xform::default() },
        }
    }

    /// Respells the pad of key `k` as an identity that is close to its neighbours, so that no holes open on the way.
    fn shape_pad(&self, xforms: &mut [Xform], k: usize, blend: AffineBlend) {
        let is_neighbour = |other: &usize| other.abs_diff(k) == 1 && !self.sources[*other].is_pad();
        let used_by_neighbours = |is_wanted: &dyn Fn(&Form) -> bool| -> Vec<usize> {
            let is_used = |at: usize| (0..xforms.len()).filter(is_neighbour).any(|n| xforms[n].terms[at].weight > 0.0);
            let terms = xforms[k].terms.iter().enumerate();
            let wanted = terms.filter(|(_, term)| term.form.stage == Stage::Main && is_wanted(&term.form));
            wanted.map(|(at, _)| at).filter(|&at| is_used(at)).collect()
        };
        let inverting = used_by_neighbours(&|form| INVERTING.contains(&form.variation.name));
        let neutral = used_by_neighbours(&|form| identity_params(form).is_some());
        let swapping = used_by_neighbours(&|form| matches!(form.variation.name, "fan" | "rings"));

        let pad = &mut xforms[k];
        if blend == AffineBlend::Log && !inverting.is_empty() {
            pad.terms.iter_mut().filter(|term| term.weight != 0.0).for_each(|linear| linear.weight = -1.0);
            pad.coefs = [-1.0, 0.0, 0.0, -1.0, 0.0, 0.0];
        } else if !neutral.is_empty() {
            share_weight(&mut pad.terms, &neutral);
            neutral.into_iter().for_each(|at| neutralize(&mut pad.terms[at]));
        } else if !swapping.is_empty() {
            share_weight(&mut pad.terms, &swapping);
            pad.coefs = [0.0, 1.0, 1.0, 0.0, 0.0, 0.0];
        }
    }
}

/// Variations that open holes or wedges when mixed with a positive `linear`.
const INVERTING: [&str; 7] = ["spherical", "ngon", "julian", "juliascope", "polar", "wedge_sph", "wedge_julia"];

/// The parameters that make a variation the identity, if it has such.
fn identity_params(form: &Form) -> Option<&'static [(&'static str, f64)]> {
    Some(match form.variation.name {
        "fan2" if matches!(form.flavor, Flavor::Apophysis | Flavor::Ember { compat: false }) => return None,
        "rectangles" | "fan2" => &[("x", 0.0), ("y", 0.0)],
        "rings2" => &[("val", 0.0)],
        "blob" => &[("low", 1.0), ("high", 1.0), ("waves", 1.0)],
        "perspective" => &[("angle", 0.0)],
        "curl" => &[("c1", 0.0), ("c2", 0.0)],
        "super_shape" => &[("n1", 2.0), ("n2", 2.0), ("n3", 2.0), ("rnd", 0.0), ("holes", 0.0)],
        _ => return None,
    })
}

fn neutralize(term: &mut Term) {
    let settings = identity_params(&term.form).unwrap_or_default();
    for (value, param) in term.params.iter_mut().zip(term.form.variation.params) {
        *value = settings.iter().find(|setting| setting.0 == param.name).map_or(*value, |setting| setting.1);
    }
}

/// Gives the chosen terms equal weights that sum to 1, and the others none.
fn share_weight(terms: &mut [Term], chosen: &[usize]) {
    for (at, term) in terms.iter_mut().enumerate() {
        term.weight = if chosen.contains(&at) { 1.0 / chosen.len() as f64 } else { 0.0 };
    }
}

/// `linear` with weight 1, in the flavour of these terms.
fn linear_beside(terms: &[Term]) -> Term {
    let flavor = terms.first().map_or(Flavor::Flam3, |term| term.form.flavor);
    Term { weight: 1.0, ..terms::absent(Form::named("linear", flavor).expect("linear is a variation")) }
}

/// Lets the variations that key `k` does not use take a neighbour's parameters, so that only their weights fade.
fn borrow_params(xforms: &mut [Xform], k: usize) {
    let donor = if k == 0 { 1 } else { k - 1 };
    let [xform, donor] = xforms.get_disjoint_mut([k, donor]).expect("a segment has at least two keys");
    for (term, given) in xform.terms.iter_mut().zip(&donor.terms) {
        if term.weight == 0.0 && given.weight != 0.0 {
            term.params.clone_from(&given.params);
        }
    }
}

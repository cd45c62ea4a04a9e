//! An xform's path through the keys of a segment.

use super::affine::{AffineTrack, Spin};
use super::align::Slot;
use super::mix::{Keyed, Mix, keyed};
use super::terms;
use crate::genome::{AffineBlend, Genome, Term, Xform};
use crate::variations::Form;

pub struct XformTrack {
    weight: Keyed,
    coefs: AffineTrack,
    post: AffineTrack,
    terms: Vec<TermTrack>,
    color: Keyed,
    color_speed: Keyed,
    direct_color: Keyed,
    opacity: Keyed,
    animate: Keyed,
}

struct TermTrack {
    form: Form,
    weight: Keyed,
    /// Each parameter, and whether it is kept to its rule.
    params: Vec<(Keyed, bool)>,
}

impl XformTrack {
    /// With a `phase`, motion elements act and the xforms that animate can spin.
    pub fn new(slot: &Slot, keys: &[Genome], phase: Option<f64>) -> XformTrack {
        let xforms = slot.aligned(keys, phase);
        let polar = keys[0].timing.affine_blend == AffineBlend::Log;
        let can_spin = phase.is_some() && !slot.is_final;
        let coefs = xforms.iter().zip(&slot.sources);
        let coefs = coefs.map(|(x, source)| (x.coefs, can_spin && x.animate != 0.0 && (polar || !source.is_pad())));
        XformTrack {
            weight: keyed(&xforms, |xform| xform.weight),
            coefs: AffineTrack::new(&coefs.collect::<Vec<_>>(), polar),
            post: AffineTrack::new(&xforms.iter().map(|xform| (xform.post, false)).collect::<Vec<_>>(), polar),
            terms: (0..xforms[0].terms.len()).map(|at| TermTrack::new(&xforms, at)).collect(),
            color: keyed(&xforms, |xform| xform.color),
            color_speed: keyed(&xforms, |xform| xform.color_speed),
            direct_color: keyed(&xforms, |xform| xform.direct_color),
            opacity: keyed(&xforms, |xform| xform.opacity),
            animate: keyed(&xforms, |xform| xform.animate),
        }
    }

    /// The blended xform, without xaos.
    pub fn at(&self, mix: &Mix, spin: &Spin) -> Xform {
        Xform {
            weight: mix.of(self.weight).max(0.0),
            coefs: self.coefs.at(mix, spin),
            post: self.post.at(mix, spin),
            terms: self.terms.iter().map(|term| term.at(mix)).collect(),
            color: mix.fraction_of(self.color),
            color_speed: mix.fraction_of(self.color_speed),
            direct_color: mix.fraction_of(self.direct_color),
            opacity: mix.of(self.opacity).max(0.0),
            chaos: Vec::new(),
            animate: mix.of(self.animate),
            motions: Vec::new(),
        }
    }
}

impl TermTrack {
    fn new(xforms: &[Xform], at: usize) -> TermTrack {
        let form = xforms[0].terms[at].form;
        let params = form.variation.params.iter().enumerate().map(|(index, param)| {
            let values = keyed(xforms, |xform| xform.terms[at].params[index]);
            (values, values.iter().all(|&value| terms::is_restricted(&form, param, value)))
        });
        TermTrack { form, weight: keyed(xforms, |xform| xform.terms[at].weight), params: params.collect() }
    }

    fn at(&self, mix: &Mix) -> Term {
        let params = self.params.iter().zip(self.form.variation.params).map(|(&(values, is_restricted), param)| {
            if is_restricted { param.restrict(mix.of(values)) } else { mix.of(values) }
        });
        Term { form: self.form, weight: mix.of(self.weight), params: params.collect() }
    }
}

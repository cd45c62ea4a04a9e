//! An xform's path through the keys of a segment.

use std::array::from_fn;

use super::affine::{AffineTrack, Spin};
use super::align::Slot;
use super::mix::{Keyed, Mix, keyed};
use super::terms;
use crate::genome::{AffineBlend, Coloring, Genome, IDENTITY, Term, Xform};
use crate::variations::Form;

pub struct XformTrack {
    weight: Keyed,
    coefs: AffineTrack,
    post: AffineTrack,
    /// Both of `depth_coefs`, then both of `depth_post`, where some key has them.
    depth: [Option<AffineTrack>; 4],
    coloring: Coloring,
    target_color: [Keyed; 3],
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
        let depth = from_fn(|at| {
            let maps = xforms.iter().map(|xform| ([xform.depth_coefs, xform.depth_post][at / 2][at % 2], false));
            maps.clone().any(|(map, _)| map != IDENTITY).then(|| AffineTrack::new(&maps.collect::<Vec<_>>(), polar))
        });
        // An xform that keeps the colour is one of any other kind that has no speed.
        let mut kinds = xforms.iter().map(|xform| xform.coloring).filter(|&kind| kind != Coloring::Keep);
        let coloring = kinds.clone().find(|&kind| kind != Coloring::Blend).or(kinds.next()).unwrap_or(Coloring::Keep);
        let acts = |xform: &Xform| f64::from(xform.coloring != Coloring::Keep || coloring == Coloring::Keep);
        XformTrack {
            depth,
            coloring,
            target_color: from_fn(|channel| keyed(&xforms, |xform| xform.target_color[channel])),
            weight: keyed(&xforms, |xform| xform.weight),
            coefs: AffineTrack::new(&coefs.collect::<Vec<_>>(), polar),
            post: AffineTrack::new(&xforms.iter().map(|xform| (xform.post, false)).collect::<Vec<_>>(), polar),
            terms: (0..xforms[0].terms.len()).map(|at| TermTrack::new(&xforms, at)).collect(),
            color: keyed(&xforms, |xform| xform.color),
            color_speed: keyed(&xforms, |xform| xform.color_speed * acts(xform)),
            direct_color: keyed(&xforms, |xform| xform.direct_color * acts(xform)),
            opacity: keyed(&xforms, |xform| xform.opacity),
            animate: keyed(&xforms, |xform| xform.animate),
        }
    }

    /// The blended xform, without xaos.
    pub fn at(&self, mix: &Mix, spin: &Spin) -> Xform {
        let depth = |at: usize| self.depth[at].as_ref().map_or(IDENTITY, |track| track.at(mix, spin));
        Xform {
            depth_coefs: [0, 1].map(depth),
            depth_post: [2, 3].map(depth),
            coloring: self.coloring,
            target_color: self.target_color.map(|channel| mix.of(channel)),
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

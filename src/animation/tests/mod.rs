//! The rules of animation, checked by value through [`Timeline`].

mod blending;
mod frames;
mod sequences;

use super::{Sequence, Timeline, terms};
use crate::genome::{Affine, AffineBlend, Genome, Indexing, Layer, Palette, Term, Xform};
use crate::variations::{Flavor, Form};

fn flavored(name: &str, flavor: Flavor, weight: f64, params: &[(&str, f64)]) -> Term {
    let mut term = Term { weight, ..terms::absent(Form::named(name, flavor).unwrap()) };
    for (name, value) in params {
        term.params[term.form.variation.params.iter().position(|param| param.name == *name).unwrap()] = *value;
    }
    term
}

fn term(name: &str, weight: f64, params: &[(&str, f64)]) -> Term {
    flavored(name, Flavor::Flam3, weight, params)
}

fn xform(terms: impl Into<Vec<Term>>) -> Xform {
    Xform { weight: 1.0, terms: terms.into(), ..Xform::default() }
}

fn linear(coefs: Affine) -> Xform {
    Xform { coefs, ..xform([term("linear", 1.0, &[])]) }
}

fn plain() -> Xform {
    linear(turned(0.0, 1.0))
}

/// A rotation by so many degrees, with a scaling.
fn turned(degrees: f64, length: f64) -> Affine {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos, sin, -sin, cos, 0.0, 0.0].map(|value| value * length)
}

fn palette(colors: &[[f64; 3]]) -> Palette {
    Palette {
        colors: colors.iter().map(|&[r, g, b]| [r, g, b, 1.0]).collect(),
        linear: false,
        indexing: Indexing::Bands,
    }
}

fn flame(xforms: impl Into<Vec<Xform>>) -> Genome {
    let layer = Layer::new(xforms.into(), palette(&[[1.0; 3]]));
    Genome { layers: vec![layer], ..Genome::default() }
}

fn edited(mut genome: Genome, edit: impl FnOnce(&mut Genome)) -> Genome {
    edit(&mut genome);
    genome
}

fn blended_by(blend: AffineBlend, genome: Genome) -> Genome {
    edited(genome, |genome| genome.timing.affine_blend = blend)
}

/// Keyframes at times 0, 1, 2 and so on.
fn keyframes(keys: impl IntoIterator<Item = Genome>) -> Timeline {
    Timeline::keyframes(keys.into_iter().zip(0..).map(|(key, time)| Genome { time: time.into(), ..key }).collect())
        .unwrap()
}

fn sequence(keys: impl Into<Vec<Genome>>, loop_frames: u32, blend_frames: u32) -> Timeline {
    Timeline::sequence(keys.into(), Sequence { loop_frames, blend_frames, eased: true }).unwrap()
}

fn layer_at(timeline: &Timeline, time: f64) -> Layer {
    timeline.genome_at(time).layers.remove(0)
}

fn halfway(from: Genome, to: Genome) -> Layer {
    layer_at(&keyframes([from, to]), 0.5)
}

/// The names and weights of the variations in use.
fn weights(xform: &Xform) -> Vec<(String, f64)> {
    xform.terms.iter().filter(|term| term.weight != 0.0).map(|term| (term.form.name(), term.weight)).collect()
}

#[track_caller]
fn assert_weights(xform: &Xform, expected: &[(&str, f64)]) {
    assert_eq!(weights(xform), expected.iter().map(|&(name, weight)| (name.into(), weight)).collect::<Vec<_>>());
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    assert!(actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < 1e-9), "{actual:?} is not {expected:?}");
}

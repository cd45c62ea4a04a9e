//! A stretch of an animation that draws on one set of keys, prepared so that each moment in it is cheap.

use super::affine::Spin;
use super::layer::LayerTrack;
use super::mix::Mix;
use super::{motion, settings};
use crate::genome::{Camera, Genome, Layer, Palette, Tone, Xform};

/// The keys that a segment draws on: one that loops, two, or four for a smooth blend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: usize,
    pub count: usize,
}

/// A point of an animation.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub span: Span,
    pub mix: Mix,
    /// Absent between keyframes, where nothing spins and motion elements do not act.
    pub spin: Option<Spin>,
}

pub struct Segment<'a> {
    pub span: Span,
    keys: &'a [Genome],
    /// Empty for a single key.
    tracks: Vec<LayerTrack<'a>>,
    stagger: f64,
}

impl<'a> Segment<'a> {
    /// The segment that holds `place`.
    pub fn new(all_keys: &'a [Genome], place: &Place, stagger: f64) -> Segment<'a> {
        let span = place.span;
        let keys = &all_keys[span.first..][..span.count];
        let track = |index| (span.count > 1).then(|| LayerTrack::new(keys, index, place.spin.is_some()))?;
        let stagger = if span.count == 2 { stagger } else { 0.0 };
        Segment { span, keys, tracks: (0..).map_while(track).collect(), stagger }
    }

    pub fn genome(&self, place: &Place) -> Genome {
        let layers = self.layers(place, &self.palettes(place));
        match self.keys {
            [key] => Genome { layers, ..key.clone() },
            keys => Genome { layers, ..settings::genome(keys, &place.mix) },
        }
    }

    pub fn camera(&self, place: &Place) -> Camera {
        match self.keys {
            [key] => key.camera.clone(),
            keys => settings::camera(keys, &place.mix),
        }
    }

    /// The tone without its curves.
    pub fn tone(&self, place: &Place) -> Tone {
        match self.keys {
            [key] => Tone { curves: None, ..key.tone },
            keys => settings::tone(keys, &place.mix),
        }
    }

    /// One for each layer.
    pub fn palettes(&self, place: &Place) -> Vec<Palette> {
        match self.keys {
            [key] => key.layers.iter().map(|layer| layer.palette.clone()).collect(),
            _ => self.tracks.iter().map(|track| track.palette.at(&place.mix)).collect(),
        }
    }

    /// The layers, with these palettes as far as they go, since a palette is much dearer to blend than an xform.
    pub fn layers(&self, place: &Place, palettes: &[Palette]) -> Vec<Layer> {
        if let [key] = self.keys {
            return key.layers.iter().map(|layer| looped(layer, place.spin)).collect();
        }
        let spin = place.spin.unwrap_or(Spin::NONE);
        let layers = self.tracks.iter().enumerate().map(|(index, track)| {
            let palette = palettes.get(index).cloned().unwrap_or_else(|| track.palette.at(&place.mix));
            track.at(&place.mix, &spin, self.stagger, palette)
        });
        layers.collect()
    }
}

fn looped(layer: &Layer, spin: Option<Spin>) -> Layer {
    let Some(spin) = spin else { return layer.clone() };
    let moved = |xform| motion::moved(xform, spin.phase);
    let spun =
        |xform: Xform| if xform.animate == 0.0 { xform } else { Xform { coefs: spin.apply(xform.coefs), ..xform } };
    Layer {
        xforms: layer.xforms.iter().map(moved).map(spun).collect(),
        finals: layer.finals.iter().map(moved).collect(),
        palette: layer.palette.clone(),
        ..*layer
    }
}

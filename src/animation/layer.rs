//! A layer's path through the keys of a segment.

use super::affine::Spin;
use super::align::{self, Slot};
use super::mix::{Keyed, Mix, keyed};
use super::palette::PaletteTrack;
use super::xform::XformTrack;
use crate::genome::{Genome, Layer, Palette, Xform};

pub struct LayerTrack<'a> {
    keys: &'a [Genome],
    xforms: Vec<Lane<'a>>,
    finals: Vec<Lane<'a>>,
    /// Each ordinary xform's xaos row, empty where it is all ones.
    chaos: Vec<Vec<Keyed>>,
    /// 1 in the keys that have this layer. The others borrow it, unseen.
    presence: Keyed,
    weight: Keyed,
    /// The square of the density, raised in the keys whose samples are shared by fewer layers than the blend's.
    share: Keyed,
    pub palette: PaletteTrack<'a>,
}

/// A slot with its track, unless motion elements make it need a new one at every phase.
struct Lane<'a> {
    slot: Slot<'a>,
    track: Option<XformTrack>,
}

impl<'a> LayerTrack<'a> {
    /// The layer at `index`, if any key has one. Where it `spins`, motion elements act too.
    pub fn new(keys: &'a [Genome], index: usize, spins: bool) -> Option<LayerTrack<'a>> {
        let nearest = |k: usize| {
            let present = keys.iter().enumerate().filter_map(|(other, key)| Some((other, key.layers.get(index)?)));
            present.min_by_key(|(other, _)| other.abs_diff(k)).map(|(_, layer)| layer)
        };
        let layers: Vec<&Layer> = (0..keys.len()).map(nearest).collect::<Option<_>>()?;
        let lanes = |list: fn(&Layer) -> &[Xform], is_final, first| -> Vec<Lane> {
            let lists: Vec<_> = layers.iter().map(|&layer| list(layer)).collect();
            align::slots(keys, &lists, is_final, first).into_iter().map(|slot| Lane::new(slot, keys, spins)).collect()
        };
        let xforms = lanes(|layer| &layer.xforms, false, 0);
        let most = keys.iter().map(|key| key.layers.len()).max()? as f64;
        let shares = keys.iter().zip(&layers).map(|(key, it)| it.density * it.density * most / key.layers.len() as f64);
        Some(LayerTrack {
            weight: keyed(&layers, |layer| layer.weight),
            share: keyed(&shares.collect::<Vec<_>>(), |&share| share),
            keys,
            finals: lanes(|layer| &layer.finals, true, xforms.len()),
            chaos: xforms.iter().map(|lane| chaos_row(&layers, lane.slot.index, &xforms)).collect(),
            xforms,
            presence: keyed(keys, |key| (index < key.layers.len()).into()),
            palette: PaletteTrack::new(layers.iter().map(|layer| &layer.palette).collect(), &keys[0].timing),
        })
    }

    pub fn at(&self, mix: &Mix, spin: &Spin, stagger: f64, palette: Palette) -> Layer {
        let presence = mix.fraction_of(self.presence);
        let xforms = self.xforms.iter().zip(&self.chaos).enumerate().map(|(index, (lane, chaos))| {
            let mut xform = lane.at(self.keys, &mix.staggered(stagger, index, self.xforms.len()), spin);
            xform.chaos = chaos.iter().map(|&factor| mix.of(factor).max(0.0)).collect();
            xform.opacity *= presence;
            xform
        });
        let mut xforms: Vec<_> = xforms.collect();
        // A curve's overshoot, or extrapolation, can take every weight to zero. Then those of the nearest key stand in.
        if xforms.iter().all(|xform| xform.weight == 0.0) {
            let end = mix.progress.round().clamp(0.0, 1.0);
            let nearest = if self.keys.len() == 2 { Mix::linear(end) } else { Mix::catmull_rom(end) };
            for (xform, lane) in xforms.iter_mut().zip(&self.xforms) {
                xform.weight = lane.at(self.keys, &nearest, spin).weight;
            }
        }
        let finals = self.finals.iter().map(|lane| lane.at(self.keys, mix, spin));
        let (weight, density) = (mix.of(self.weight).max(0.0), mix.of(self.share).max(0.0).sqrt());
        Layer { xforms, finals: finals.collect(), palette, weight, density }
    }
}

impl<'a> Lane<'a> {
    fn new(slot: Slot<'a>, keys: &[Genome], spins: bool) -> Lane<'a> {
        let is_fixed = !(spins && slot.has_motion());
        Lane { track: is_fixed.then(|| XformTrack::new(&slot, keys, spins.then_some(0.0))), slot }
    }

    fn at(&self, keys: &[Genome], mix: &Mix, spin: &Spin) -> Xform {
        match &self.track {
            Some(track) => track.at(mix, spin),
            None => XformTrack::new(&self.slot, keys, Some(spin.phase)).at(mix, spin),
        }
    }
}

/// The xaos row of the xforms at position `from`. A pad has factors of 1 in both directions.
fn chaos_row(layers: &[&Layer], from: usize, lanes: &[Lane]) -> Vec<Keyed> {
    let factor = |layer: &Layer, to: usize| layer.xforms.get(to).and(layer.xforms.get(from))?.chaos.get(to).copied();
    let factors = |to: &Lane| keyed(layers, |layer| factor(layer, to.slot.index).unwrap_or(1.0));
    let mut row: Vec<_> = lanes.iter().map(factors).collect();
    row.truncate(row.iter().rposition(|&factors| factors != [1.0; 4]).map_or(0, |last| last + 1));
    row
}

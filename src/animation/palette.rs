//! A palette's path through the keys of a segment.

use std::array::from_fn;

use super::mix::{Keyed, Mix, ends, keyed};
use crate::genome::{Palette, PaletteBlend, Timing, hsv};

pub struct PaletteTrack<'a> {
    keys: Vec<&'a Palette>,
    /// The longest palette. The others are stretched to its length.
    longest: &'a Palette,
    method: Method,
}

enum Method {
    /// The keys have the same colours.
    Shared,
    /// The second key's entries replace the first's, from the last one down.
    Sweep,
    Sum {
        entries: Vec<Entry>,
        rgb_share: f64,
    },
}

struct Entry {
    rgba: [Keyed; 4],
    hsv: [Keyed; 3],
}

impl<'a> PaletteTrack<'a> {
    pub fn new(keys: Vec<&'a Palette>, timing: &Timing) -> PaletteTrack<'a> {
        let longest =
            keys.iter().fold(keys[0], |best, key| if key.colors.len() > best.colors.len() { key } else { best });
        let count = longest.colors.len();
        let sum = |rgb_share, short_way| {
            let entries = (0..count).map(|index| Entry::new(&keys, index, count, short_way)).collect();
            Method::Sum { entries, rgb_share }
        };
        let method = match timing.palette_blend {
            _ if keys.iter().all(|key| key.colors == keys[0].colors) => Method::Shared,
            PaletteBlend::Sweep => Method::Sweep,
            PaletteBlend::Rgb => sum(1.0, false),
            PaletteBlend::Hsv => sum(0.0, false),
            PaletteBlend::HsvCircular => sum(timing.rgb_share, keys.len() == 2),
        };
        PaletteTrack { keys, longest, method }
    }

    pub fn at(&self, mix: &Mix) -> Palette {
        let count = self.longest.colors.len();
        let colors = match &self.method {
            Method::Shared => return self.keys[0].clone(),
            Method::Sweep => {
                let is_swept = |index: usize| index as f64 >= count as f64 * (1.0 - mix.progress);
                (0..count)
                    .map(|index| stretched(ends(&self.keys)[usize::from(is_swept(index))], index, count))
                    .collect()
            }
            Method::Sum { entries, rgb_share } => entries.iter().map(|entry| entry.at(mix, *rgb_share)).collect(),
        };
        Palette { colors, linear: self.keys[0].linear, indexing: self.longest.indexing }
    }
}

impl Entry {
    fn new(keys: &[&Palette], index: usize, count: usize, short_way: bool) -> Entry {
        let rgba: [_; 4] = from_fn(|channel| keyed(keys, |key| stretched(key, index, count)[channel]));
        let colors: [_; 4] = from_fn(|k| hsv::from_rgb(from_fn(|channel| rgba[channel][k])));
        let mut hsv: [Keyed; 3] = from_fn(|channel| colors.map(|color| color[channel]));
        let step = hsv[0][1] - hsv[0][0];
        if short_way && step.abs() > 3.0 {
            hsv[0][1] -= 6.0_f64.copysign(step);
        }
        Entry { rgba, hsv }
    }

    fn at(&self, mix: &Mix, rgb_share: f64) -> [f64; 4] {
        let by_hue = hsv::to_rgb(self.hsv.map(|values| mix.of(values)));
        from_fn(|channel| {
            let direct = mix.of(self.rgba[channel]);
            let value = by_hue.get(channel).map_or(direct, |by_hue| rgb_share * direct + (1.0 - rgb_share) * by_hue);
            // A JWildfire layer's weight can take its colours above 1.
            value.clamp(0.0, self.rgba[channel].into_iter().fold(1.0, f64::max))
        })
    }
}

/// An entry of the palette as it would be with `count` entries, which is no fewer than it has.
fn stretched(palette: &Palette, index: usize, count: usize) -> [f64; 4] {
    let colors = &palette.colors;
    if colors.len() == count || !palette.linear {
        return colors[(2 * index + 1) * colors.len() / (2 * count)];
    }
    let position = (index * (colors.len() - 1)) as f64 / (count - 1) as f64;
    let (below, above) = (colors[position as usize], colors[position.ceil() as usize]);
    from_fn(|channel| below[channel] + position.fract() * (above[channel] - below[channel]))
}

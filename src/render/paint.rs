//! A colour that a point carries besides its place in the palette, for JWildfire's colour types and its fog.
//!
//! The colour table is then a cube of ten steps a side. Each channel is rounded up or down at random, in proportion.

use std::array::from_fn;

use super::deposit::{COLORS, ColorTable, Sampling, Units};
use super::shape::Point;
use crate::genome::{Camera, Coloring, Grading, Layer, Palette, Xform};
use crate::trace::{F, I, Table, Tracer, Xyz, random, random_bits, select, xyz};

const SIDE: usize = 10;
const LAST: f64 = (SIDE - 1) as f64;

/// Whether a point's place in the palette does not say what colour it shows.
pub fn is_needed(camera: &Camera, layer: &Layer) -> bool {
    let paints = |xform: &Xform| !matches!(xform.coloring, Coloring::Blend | Coloring::Keep | Coloring::Cycle);
    fog_color(camera).is_some() || layer.xforms.iter().chain(&layer.finals).any(paints)
}

/// JWildfire dims all colours but this one.
fn fog_color(camera: &Camera) -> Option<[f64; 3]> {
    let rig = &camera.space.rig;
    (rig.enabled && rig.fog > 0.0).then(|| rig.fog_color.map(|channel| channel * (255.0 / Grading::NEUTRAL_WHITE)))
}

/// The largest value that a channel can have besides the palette's, or 1 if that is more.
pub fn brightest(camera: &Camera, layer: &Layer) -> f64 {
    let targets = layer.xforms.iter().chain(&layer.finals).filter(|xform| xform.coloring == Coloring::Target);
    targets.map(|xform| xform.target_color).chain(fog_color(camera)).flatten().fold(1.0, f64::max)
}

/// The colour table. `range` is the value of a channel at the cube's far corner.
pub fn cube(range: f64, layer: &Layer, units: &Units) -> ColorTable {
    from_fn(|index| {
        let [red, green, blue] = [1, SIDE, SIDE * SIDE].map(|step| (index / step % SIDE) as f64 / LAST * range);
        units.quantize([red, green, blue, 1.0], layer)
    })
}

/// The palette as [`trace_xform`] looks it up.
pub fn palette_table(sampling: Sampling, palette: &Palette) -> impl Iterator<Item = f64> {
    (0..COLORS).flat_map(move |index| sampling.color(palette, index).into_iter().take(3))
}

/// Appends the numbers that [`trace_xform`] asks for. The [`palette_table`] is at `table` in the pool.
pub fn xform_numbers(xform: &Xform, sampling: Sampling, table: u32, numbers: &mut Vec<f64>) {
    let share = match xform.coloring {
        Coloring::Keep => 0.0,
        Coloring::Target | Coloring::PaletteTarget => xform.color_speed,
        Coloring::Blend | Coloring::Cycle | Coloring::Distance => 1.0,
    };
    let is = |coloring| f64::from(xform.coloring == coloring);
    numbers.extend([share, is(Coloring::Target), is(Coloring::PaletteTarget), is(Coloring::Distance)]);
    numbers.extend([xform.color, 2.0 - 2.0 * xform.color_speed, table.into()]);
    numbers.extend(sampling.wrap().into_iter().chain(xform.target_color));
    sampling.numbers(numbers);
}

/// The colour of a point that an xform has moved. `linear` says whether the palette is interpolated.
pub fn trace_xform(tracer: &mut Tracer, linear: bool, [from, to]: [Point; 2], color: Xyz) -> Xyz {
    let share = tracer.param();
    let [has_target, has_place, by_distance] = from_fn(|_| tracer.param().ne(0.0));
    let [place, rate, table, first, period, red, green, blue] = from_fn(|_| tracer.param());
    let far = first + ((place - first + (to.position - from.position).norm() * rate) / period).fract() * period;
    let place = select(by_distance, far, select(has_place, place, to.color));
    let (index, table) =
        (Sampling::trace(tracer, linear, place, random_bits()), Table::in_pool(table.floor_int(), 3 * COLORS as u32));
    let [r, g, b] = [0, 1, 2].map(|channel| table.get(index * 3 + channel));
    color.zip(select(has_target, xyz(red, green, blue), xyz(r, g, b)), |own, target| own.lerp(target, share))
}

/// Appends the numbers that [`trace_index`] asks for.
pub fn index_numbers(camera: &Camera, range: f64, numbers: &mut Vec<f64>) {
    numbers.extend([LAST / range].into_iter().chain(fog_color(camera).unwrap_or_default()));
}

/// The place in the [`cube`] of a colour of which the fog leaves the share `clarity`.
pub fn trace_index(tracer: &mut Tracer, color: Xyz, clarity: F) -> I {
    let [scale, red, green, blue] = from_fn(|_| tracer.param());
    let step = |own: F, fog: F| (fog.lerp(own, clarity) * scale + random()).index(LAST);
    step(color.x, red) + (step(color.y, green) + step(color.z, blue) * SIDE as i32) * SIDE as i32
}

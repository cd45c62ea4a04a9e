//! One chaos game, ready to run: its code, the numbers for each moment, and what each step of an orbit uses.
//!
//! Motion blur moves along the orbit: early steps use the shutter's first moment and late steps its last. So a blurred
//! frame has the same orbits as a still, however many moments it has.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::camera::Lens;
use super::choice;
use super::code::{Code, Structure};
use super::deposit::{self, ColorTable, Sampling, Units};
use super::grid::{Grid, Window};
use super::paint;
use super::shape::Shape;
use crate::genome::{Camera, Layer, Orbits, Xform};
use crate::trace::{Pool, Width};

/// A blurred frame uses at most this many palettes.
const MOST_PALETTES: usize = 16;
/// Moments share tables for choosing xforms where they would otherwise take more entries than this.
const MOST_CHOICE_ENTRIES: usize = 1 << 18;

/// One layer at one moment.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    pub camera: &'a Camera,
    pub layer: &'a Layer,
    /// A factor on the weight of its samples.
    pub weight: f64,
}

/// What the systems of one picture have in common.
pub struct Setting<'a> {
    pub orbits: &'a Orbits,
    pub grid: Grid,
    pub units: Units,
    /// The largest value of a colour, before a layer's weight.
    pub brightest: f64,
    pub double: bool,
    pub seed: u64,
}

/// What one step of every orbit uses.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Tick {
    /// Random, and a function of the seed and the step's number alone.
    pub key: u32,
    pub slice: u32,
    /// The first orbit whose sample is wanted, and how many are.
    pub live_from: u32,
    pub live_count: u32,
}

/// Where a slice's hoisted values lie: the start program's at 0, then the step program's, then each xform's.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub step: usize,
    pub xforms: usize,
    /// An xform's values end with the number of its path.
    pub xform_stride: usize,
    pub slice_stride: usize,
}

pub struct System {
    pub code: Code,
    /// The path of each xform.
    pub paths: Vec<usize>,
    pub layout: Layout,
    pub weighted: bool,
    /// The colour tables, each with the first step that uses it.
    pub colors: Vec<(usize, Box<ColorTable>)>,
    /// The histogram that it plots into.
    pub pass: u32,
    numbers: Vec<u64>,
    pool: Vec<u64>,
    ticks: Vec<Tick>,
    warm_up: usize,
}

/// Stands in for an xform that a moment lacks.
fn absent() -> Xform {
    Xform { opacity: 0.0, ..Xform::default() }
}

/// Each xform's versions, one for each slice.
fn versions<'a>(slices: &[Slice<'a>], absent: &'a Xform, list: fn(&Layer) -> &[Xform]) -> Vec<Vec<&'a Xform>> {
    let count = slices.iter().map(|slice| list(slice.layer).len()).max().unwrap_or(0);
    (0..count)
        .map(|index| slices.iter().map(|slice| list(slice.layer).get(index).unwrap_or(absent)).collect())
        .collect()
}

/// The position of the first item that passes the test, which is `new` if there is none.
fn find_or_push<T>(items: &mut Vec<T>, new: T, same: impl Fn(&T, &T) -> bool) -> usize {
    items.iter().position(|known| same(known, &new)).unwrap_or_else(|| {
        items.push(new);
        items.len() - 1
    })
}

fn chaos(xform: &Xform, to: usize) -> f64 {
    xform.chaos.get(to).copied().unwrap_or(1.0)
}

/// Values of either width, in storage that is aligned for both.
fn store<R: Width>(values: &[R]) -> Vec<u64> {
    bytemuck::pod_collect_to_vec(values)
}

/// Works out a system's structure, and then binds its numbers.
struct Builder<'a> {
    setting: &'a Setting<'a>,
    slices: &'a [Slice<'a>],
    xforms: Vec<Vec<&'a Xform>>,
    finals: Vec<Vec<&'a Xform>>,
    structure: Structure,
    paths: Vec<usize>,
    /// The xaos row of each xform, and for each row an xform that has it. Row 0 is the plain weights.
    rows: Vec<usize>,
    row_owners: Vec<Option<usize>>,
    sampling: Sampling,
}

impl<'a> Builder<'a> {
    fn new(setting: &'a Setting, slices: &'a [Slice], absent: &'a Xform) -> Self {
        let xforms = versions(slices, absent, |layer| &layer.xforms);
        let mut finals = versions(slices, absent, |layer| &layer.finals);
        finals.retain(|versions| versions.iter().any(|xform| xform.opacity > 0.0));
        let (mut shapes, mut paths) = (Vec::new(), Vec::new());
        for versions in &xforms {
            let shape = Shape::of(versions);
            let has_post = shape.has_post;
            paths.push(find_or_push(&mut shapes, shape, Shape::merges_with));
            shapes[paths[paths.len() - 1]].has_post |= has_post;
        }
        let mut row_owners = vec![None];
        let same_row = |a: &Option<usize>, b: &Option<usize>| {
            let version = |owner: Option<usize>, slice: usize| owner.map_or(absent, |xform| xforms[xform][slice]);
            (0..slices.len())
                .map(|slice| (version(*a, slice), version(*b, slice)))
                .all(|(a, b)| (0..a.chaos.len().max(b.chaos.len())).all(|to| chaos(a, to) == chaos(b, to)))
        };
        let rows = (0..xforms.len()).map(|xform| find_or_push(&mut row_owners, Some(xform), same_row)).collect();
        let sampling = Sampling::of(&slices[slices.len() / 2].layer.palette);
        let optional = |versions: &[&Xform]| versions.iter().any(|xform| xform.opacity < 1.0);
        let structure = Structure {
            paints: slices.iter().any(|slice| paint::is_needed(slice.camera, slice.layer)),
            stays_hidden: shapes.iter().any(Shape::hides_for_long),
            double: setting.double,
            paths: shapes,
            finals: finals.iter().map(|versions| (Shape::of(versions), optional(versions))).collect(),
            chooses: xforms.len() > 1,
            xaos: row_owners.len() > 1,
            hides: xforms.iter().flatten().any(|xform| xform.opacity <= 0.0)
                || slices.iter().any(|slice| slice.weight <= 0.0),
            weighted: setting.units.weighted,
            linear_palette: sampling.linear,
            replaces_bad_finals: setting.orbits.limit.is_finite(),
            lens: Lens::of(slices.iter().map(|slice| slice.camera)),
        };
        Builder { setting, slices, xforms, finals, structure, paths, rows, row_owners, sampling }
    }

    /// Where a slice's tables for choosing xforms start in the pool.
    fn choices<R: Width>(&self, slice: usize, pool: &mut Pool<R>) -> u32 {
        let entries = self.row_owners.len() * choice::width(self.xforms.len()) * self.slices.len();
        let run = entries.div_ceil(MOST_CHOICE_ENTRIES);
        let slice = (slice / run * run + run / 2).min(self.slices.len() - 1);
        let weights = self.row_owners.iter().flat_map(|owner| {
            let factor = move |to| owner.map_or(1.0, |from| chaos(self.xforms[from][slice], to));
            self.xforms.iter().enumerate().map(move |(to, versions)| (versions[slice].weight * factor(to)).max(0.0))
        });
        let weights: Vec<f64> = weights.collect();
        let tables = || weights.chunks(self.xforms.len()).flat_map(choice::table).map(R::word).collect();
        pool.intern(0, weights.iter().map(|weight| weight.to_bits()).collect(), tables)
    }

    /// Where the palette that points take their colours from starts in the pool, if they carry colours.
    fn paints<R: Width>(&self, pool: &mut Pool<R>) -> Option<u32> {
        let palette = &self.slices[self.slices.len() / 2].layer.palette;
        let table = || paint::palette_table(self.sampling, palette).map(R::lit).collect();
        self.structure.paints.then(|| pool.intern(0, Vec::new(), table))
    }

    fn shape_numbers(&self, shape: &Shape, xform: &Xform, paints: Option<u32>, numbers: &mut Vec<f64>) {
        shape.numbers(xform, numbers);
        if let Some(table) = paints {
            paint::xform_numbers(xform, self.sampling, table, numbers);
        }
    }

    /// The numbers of the start and step programs.
    fn common_numbers(&self, slice: usize, choices: u32, paints: Option<u32>) -> Vec<f64> {
        let (Setting { orbits, grid, .. }, log_width) = (self.setting, choice::width(self.xforms.len()).ilog2());
        let start_row = if orbits.start_after_first { self.rows[0] } else { 0 };
        let mut numbers = vec![choices.into(), log_width.into(), start_row as f64, orbits.start_range, orbits.limit];
        for ((shape, _), versions) in self.structure.finals.iter().zip(&self.finals) {
            numbers.push(versions[slice].opacity);
            self.shape_numbers(shape, versions[slice], paints, &mut numbers);
        }
        Lens::numbers(self.slices[slice].camera, grid, &mut numbers);
        numbers.extend([grid.columns() / 2, grid.columns()].map(f64::from));
        match paints {
            Some(_) => paint::index_numbers(self.slices[slice].camera, self.setting.brightest, &mut numbers),
            None => self.sampling.numbers(&mut numbers),
        }
        numbers
    }

    fn xform_numbers(&self, slice: usize, index: usize, paints: Option<u32>) -> Vec<f64> {
        let xform = self.xforms[index][slice];
        let visibility = deposit::visibility(self.setting.orbits.opacity, xform.opacity) * self.slices[slice].weight;
        let weight = self.setting.units.fine_weight(visibility);
        let mut numbers = vec![weight, self.rows[index] as f64];
        self.shape_numbers(&self.structure.paths[self.paths[index]], xform, paints, &mut numbers);
        numbers
    }

    /// All slices' hoisted values, and the pool.
    fn bind<R: Width>(&self, code: &Code, layout: Layout) -> (Vec<u64>, Vec<u64>) {
        let (mut pool, mut all) = (Pool::<R>::default(), vec![R::default(); layout.slice_stride * self.slices.len()]);
        let paints = self.paints(&mut pool);
        for (slice, values) in all.chunks_mut(layout.slice_stride).enumerate() {
            let common = self.common_numbers(slice, self.choices(slice, &mut pool), paints);
            let mut put = |at: usize, bound: Vec<R>| values[at..][..bound.len()].copy_from_slice(&bound);
            put(0, code.start.bind(&common, &mut pool));
            put(layout.step, code.step.bind(&common, &mut pool));
            for (index, &path) in self.paths.iter().enumerate() {
                let at = layout.xforms + index * layout.xform_stride;
                put(at, code.paths[path].bind(&self.xform_numbers(slice, index, paints), &mut pool));
                put(at + layout.xform_stride - 1, vec![R::word(path as u32)]);
            }
        }
        (store(&all), store(&pool.words))
    }

    /// The slice of each step. The plotted steps are shared out evenly.
    fn slice_of_steps(&self) -> Vec<u32> {
        let (&Orbits { length, warm_up, .. }, count) = (self.setting.orbits, self.slices.len() as u64);
        let slice =
            |step: u32| (u64::from(2 * step.saturating_sub(warm_up) + 1) * count / u64::from(2 * length)) as u32;
        (0..warm_up + length).map(slice).collect()
    }

    /// As many palettes as keep each within about four levels of the next.
    fn colors(&self, steps: &[u32]) -> Vec<(usize, Box<ColorTable>)> {
        let (layer, units) = (|step: usize| self.slices[steps[step] as usize].layer, &self.setting.units);
        if self.structure.paints {
            return vec![(0, Box::new(paint::cube(self.setting.brightest, layer(steps.len() / 2), units)))];
        }
        let palette = |step| &layer(step).palette;
        let table = |step| Box::new(self.sampling.table(layer(step), units));
        let middles = |count: usize| (0..count).map(move |part| steps.len() * (2 * part + 1) / (2 * count));
        let change = |(from, to): (usize, usize)| {
            let pairs = palette(from).colors.as_flattened().iter().zip(palette(to).colors.as_flattened());
            pairs.fold(0.0, |most: f64, (a, b)| most.max((a - b).abs()))
        };
        let travel: f64 = middles(MOST_PALETTES).zip(middles(MOST_PALETTES).skip(1)).map(change).sum();
        let count = ((travel * 64.0).ceil() as usize).clamp(1, MOST_PALETTES.min(steps.len()));
        middles(count).enumerate().map(|(part, middle)| (steps.len() * part / count, table(middle))).collect()
    }
}

impl System {
    /// `index` tells this system's random numbers from those of the picture's others.
    pub fn new(setting: &Setting, slices: &[Slice], pass: u32, index: u64) -> System {
        let absent = absent();
        let builder = Builder::new(setting, slices, &absent);
        let code = builder.structure.trace();
        let step = code.start.hoisted.len().next_multiple_of(4);
        let xforms = step + code.step.hoisted.len().next_multiple_of(4);
        let longest = code.paths.iter().map(|path| path.hoisted.len()).max().unwrap_or(0);
        // An odd number of quads spreads the xforms over a GPU's memory banks.
        let xform_stride = 4 * ((longest + 1).div_ceil(4) | 1);
        let layout = Layout { step, xforms, xform_stride, slice_stride: xforms + xform_stride * builder.paths.len() };
        let (numbers, pool) =
            if setting.double { builder.bind::<f64>(&code, layout) } else { builder.bind::<f32>(&code, layout) };

        let steps = builder.slice_of_steps();
        let mut keys = Xoshiro256PlusPlus::from_seed(
            blake3::hash([setting.seed, index].map(u64::to_le_bytes).as_flattened()).into(),
        );
        let ticks =
            steps.iter().map(|&slice| Tick { key: keys.next_u32(), slice, live_from: 0, live_count: 0 }).collect();
        let (colors, warm_up, weighted) =
            (builder.colors(&steps), setting.orbits.warm_up as usize, setting.units.weighted);
        System { code, paths: builder.paths, layout, weighted, colors, pass, numbers, pool, ticks, warm_up }
    }

    /// The hoisted values of all slices, as [`Layout`] says.
    pub fn numbers<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.numbers)
    }

    pub fn pool<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.pool)
    }

    /// The orbits and steps that give these samples. Sample n is plotted step n mod length of orbit n / length.
    pub fn course(&self, samples: Range<u64>) -> (Range<u32>, Vec<Tick>) {
        let length = (self.ticks.len() - self.warm_up) as u64;
        let mut ticks = self.ticks.clone();
        for (step, tick) in (0..).zip(&mut ticks[self.warm_up..]) {
            let [from, to] = [samples.start, samples.end].map(|n| (n / length + u64::from(step < n % length)) as u32);
            (tick.live_from, tick.live_count) = (from, to - from);
        }
        ticks.truncate(ticks.iter().rposition(|tick| tick.live_count > 0).map_or(0, |last| last + 1));
        ((samples.start / length) as u32..samples.end.div_ceil(length) as u32, ticks)
    }

    /// The shared inputs that say where in a window to plot: [`super::code::shared::CENTER_ROW`] and the next two.
    pub fn aim(&self, window: &Window) -> [u32; 3] {
        let center_row = (window.grid.rows() / 2).wrapping_sub(window.rows.start);
        [center_row, window.rows.len() as u32, window.start_of(self.pass, window.rows.start) as u32]
    }
}

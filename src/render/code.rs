//! One step of the chaos game, traced for a genome's structure.
//!
//! All orbits step together. A step runs the *roll* program, which makes its random bits, the chosen xform's *path*
//! program, which moves the point, and then the *step* program, which replaces a bad point, chooses the next xform and
//! works out the sample to plot.
//!
//! Programs pass values in numbered planes. The `start` and `step` programs write an orbit's *kept* planes. A path
//! reads those and writes *moved* planes. The step program reads the moved planes followed by the kept ones.

use std::array::from_fn;

use super::camera::Lens;
use super::choice;
use super::deposit::{self, INDEX_BITS, Sampling};
use super::paint;
use super::shape::{Memory, Point, Shape};
use crate::trace::{B, Dice, F, I, Id, Program, Traced, Tracer, Value, Xy, Xyz, hash, random, select, xy, xyz};

/// The numbers of planes.
pub mod plane {
    /// Kept: the next xform.
    pub const NEXT: u32 = 0;
    /// Kept: the step's random bits. The roll program writes them over the last step's bin.
    pub const DICE: u32 = BIN;
    /// Kept: the sample's bin, or [`super::shared::NOWHERE`].
    pub const BIN: u32 = 1;
    /// Kept: the sample's colour and weight.
    pub const SHADE: u32 = 2;
    /// Kept: a count that goes up by one if a wanted step is bad. It need not follow its orbit.
    pub const BAD: u32 = 3;
    /// Kept: whether a wanted sample is invisible.
    pub const HIDDEN: u32 = 4;
    /// Kept: the orbit's count of bad steps in a row, above its slot in its group, above its xaos row.
    pub const TAG: u32 = 5;
    /// Moved: the xform's unrounded weight.
    pub(super) const WEIGHT: u32 = 0;
    /// Moved: the xform's xaos row.
    pub(super) const ROW: u32 = 1;
    /// Kept and moved: x, y, z and colour. What [`super::Structure::extra_planes`] counts follows, then the state
    /// of variations.
    pub(super) const POINT: u32 = 6;
    pub(super) const Z: u32 = 8;
    pub(super) const STATE: u32 = 10;
}

/// The numbers of the inputs that a group of orbits shares.
pub mod shared {
    /// The step's random key plus the number of the group's first orbit.
    pub const SALT: u32 = 0;
    /// The group's first slot whose sample is wanted in this step, and how many are, both placed as in a tag.
    pub const LIVE_FROM: u32 = 1;
    pub const LIVE_COUNT: u32 = 2;
    /// The window's row at the picture's centre, its number of rows, and the first bin of the pass.
    pub const CENTER_ROW: u32 = 3;
    pub const ROWS: u32 = 4;
    pub const FIRST_BIN: u32 = 5;
    /// The bin of a step that plots nothing.
    pub const NOWHERE: u32 = 6;
    /// The step's random key.
    pub const KEY: u32 = 7;
    pub const COUNT: usize = 8;
}

/// Where an orbit's slot starts in its tag, and where its count of bad steps does. That count has the sign bit set after
/// four, and the fifth is then accepted.
pub const SLOT_SHIFT: u32 = 10;
pub const RETRY_SHIFT: u32 = 29;
/// An xform numbers its draws from 0, and the step program from this.
const STEP_DRAWS: u32 = 4099;

/// All that a genome's code depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Structure {
    pub double: bool,
    pub paths: Vec<Shape>,
    /// Each final xform, and whether it may be skipped.
    pub finals: Vec<(Shape, bool)>,
    pub chooses: bool,
    pub xaos: bool,
    /// Whether some xform is invisible.
    pub hides: bool,
    pub weighted: bool,
    pub linear_palette: bool,
    /// Whether points carry red, green and blue: see `paint`.
    pub paints: bool,
    /// Whether a point that a variation hides is still hidden in the next step.
    pub stays_hidden: bool,
    /// Whether a bad result of a final xform is plotted at a random place, as flam3 does.
    pub replaces_bad_finals: bool,
    pub lens: Lens,
}

pub struct Code {
    pub double: bool,
    pub start: Program,
    pub roll: Program,
    pub paths: Vec<Program>,
    pub step: Program,
    /// The kept planes that last from step to step, other than [`plane::NEXT`].
    pub carried: Vec<u32>,
    pub moved_planes: u32,
    pub kept_planes: u32,
}

impl Code {
    /// Whether the step program writes whether samples are hidden.
    pub fn hides(&self) -> bool {
        self.step.outputs.iter().any(|output| output.0 == plane::HIDDEN)
    }

    /// The size of one value.
    pub fn word_bytes(&self) -> usize {
        if self.double { 8 } else { 4 }
    }
}

type Outputs = Vec<(u32, Id)>;

fn id(value: impl Value) -> Id {
    value.ids()[0]
}

fn read_point(tracer: &Tracer) -> Point {
    let [x, y, z, color] = from_fn(|axis| tracer.input(plane::POINT + axis as u32));
    Point { position: xyz(x, y, z), color, hidden: false.into() }
}

fn point_outputs(point: Point) -> impl Iterator<Item = (u32, Id)> {
    (plane::POINT..).zip((point.position, point.color).ids())
}

/// A tag with nothing but its slot.
fn placed_slot(tag: I) -> I {
    tag & ((1 << RETRY_SHIFT) - (1 << SLOT_SHIFT))
}

fn roll(tracer: &Tracer, tag: I) -> I {
    hash(placed_slot(tag).shr_unsigned(SLOT_SHIFT.cast_signed()), tracer.shared(shared::SALT))
}

fn open_draws(tracer: &mut Tracer, bits: I, count: u32) {
    tracer.draw_with(Dice { bits, key: tracer.shared(shared::KEY), count });
}

/// The numbers that the start and step programs both begin with.
struct Rules {
    tables: F,
    log_width: F,
    start_row: F,
    start_range: F,
    limit: F,
}

impl Rules {
    fn read(tracer: &mut Tracer) -> Rules {
        let [tables, log_width, start_row, start_range, limit] = from_fn(|_| tracer.param());
        Rules { tables, log_width, start_row, start_range, limit }
    }

    fn random_point(&self) -> Xy {
        xy(random(), random()).map(|unit| unit * (2.0 * self.start_range) - self.start_range)
    }

    fn choose(&self, structure: &Structure, bits: I, tag: I) -> I {
        let row = if structure.xaos { tag & ((1 << SLOT_SHIFT) - 1) } else { 0.into() };
        if structure.chooses { choice::trace(bits, self.tables, self.log_width, row) } else { 0.into() }
    }
}

impl Structure {
    /// The number of planes for a point's red, green and blue, and then for its being hidden.
    pub fn extra_planes(&self) -> u32 {
        3 * u32::from(self.paints) + u32::from(self.stays_hidden)
    }

    fn read_paint(&self, tracer: &Tracer) -> Option<Xyz> {
        let channel = |at| tracer.input(plane::STATE + at);
        self.paints.then(|| xyz(channel(0), channel(1), channel(2)))
    }

    /// A path's numbers are the xform's unrounded weight and xaos row, then those of its [`Shape`].
    /// Also says whether a variation hides samples.
    fn trace_path(&self, tracer: &mut Tracer, shape: &Shape, memory: &mut Memory) -> (Outputs, bool) {
        let [weight, row] = from_fn(|_| tracer.param().floor_int());
        open_draws(tracer, tracer.int_input(plane::DICE), 0);
        let (mut point, hidden_plane) = (read_point(tracer), plane::STATE + self.extra_planes() - 1);
        if self.stays_hidden {
            point.hidden = tracer.input(hidden_plane).ne(0.0);
        }
        let moved = shape.trace(tracer, memory, point);
        if let Some(color) = self.read_paint(tracer) {
            let Xyz { x, y, z } = paint::trace_xform(tracer, self.linear_palette, [point, moved], color);
            memory.written.extend((plane::STATE..).zip([x, y, z]));
        }
        memory.written.extend(self.stays_hidden.then(|| (hidden_plane, moved.hidden.real())));
        let marks = [(plane::WEIGHT, id(select(moved.hidden, 0, weight))), (plane::ROW, id(row))];
        let state = memory.written.drain(..).map(|(plane, value)| (plane, id(value)));
        (marks.into_iter().chain(point_outputs(moved)).chain(state).collect(), id(moved.hidden) != id(point.hidden))
    }

    fn trace_start(&self, tracer: &mut Tracer) -> Outputs {
        let rules = Rules::read(tracer);
        let tag = tracer.int_input(plane::TAG) | rules.start_row.floor_int();
        let bits = hash(roll(tracer, tag), 1.into());
        open_draws(tracer, bits, 0);
        let point = Point { position: rules.random_point().with_z(0.0), color: random(), hidden: false.into() };
        let next = rules.choose(self, bits, tag);
        [(plane::NEXT, id(next)), (plane::TAG, id(tag))].into_iter().chain(point_outputs(point)).collect()
    }

    /// Its numbers are the [`Rules`], each final xform's chance and shape, the lens, the grid's centre column and
    /// width, and the palette's sampling.
    fn trace_step(&self, tracer: &mut Tracer, kept: u32, memory: &mut Memory, hides: bool) -> Outputs {
        let rules = Rules::read(tracer);
        let tag = tracer.int_input(kept + plane::TAG);
        let (bits, mut point) = (tracer.int_input(kept + plane::DICE), read_point(tracer));
        open_draws(tracer, bits, STEP_DRAWS);
        // A tag that counts a bad step is past all that are wanted.
        let is_wanted = |tag: I| (tag - tracer.shared(shared::LIVE_FROM)).below(tracer.shared(shared::LIVE_COUNT));

        let good = point.position.x.both_within(point.position.y, rules.limit).usually();
        let row = if self.xaos { tracer.int_input(plane::ROW) } else { 0.into() };
        let (accepted, bad) = (placed_slot(tag) | row, tracer.int_input(kept + plane::BAD));
        let retried = (tag + (1 << RETRY_SHIFT), bad + select(is_wanted(accepted), 1, 0));
        let replaced = (rules.random_point().with_z(0.0), select(tag.lt(0), (accepted, bad), retried));
        let (position, (tag, bad)) = select(good, (point.position, (accepted, bad)), replaced);
        let counts = is_wanted(tag);
        point.position = position;
        let mut outputs = vec![(plane::NEXT, id(rules.choose(self, bits, tag))), (plane::TAG, id(tag))];
        outputs.extend(point_outputs(point));

        let (seen, color) = self.trace_finals(tracer, &rules, memory, point);
        let (place, clarity) = self.lens.trace(tracer, seen.position);
        let (bin, inside) = Structure::trace_bin(tracer, place);
        let mut shade = match color {
            Some(color) => paint::trace_index(tracer, color, clarity),
            None => Sampling::trace(tracer, self.linear_palette, seen.color, bits),
        };
        let mut visible = !seen.hidden;
        if self.weighted {
            let weight = deposit::weight(tracer.int_input(plane::WEIGHT), bits);
            (visible, shade) = (visible & weight.ne(0), shade + (weight - 1) * (1 << INDEX_BITS));
        } else if hides {
            visible &= tracer.int_input(plane::WEIGHT).ne(0);
        }
        let bin = select(counts & visible & inside, bin, tracer.shared(shared::NOWHERE));
        outputs.extend([(plane::BIN, id(bin)), (plane::SHADE, id(shade)), (plane::BAD, id(bad))]);
        if id(visible) != id(B::from(true)) {
            outputs.push((plane::HIDDEN, id(counts & !visible)));
        }
        outputs.extend(memory.written.drain(..).map(|(plane, value)| (plane - kept, id(value))));
        outputs
    }

    fn trace_finals(
        &self,
        tracer: &mut Tracer,
        rules: &Rules,
        memory: &mut Memory,
        mut point: Point,
    ) -> (Point, Option<Xyz>) {
        let mut color = self.read_paint(tracer);
        for (shape, optional) in &self.finals {
            let applies: B = random().lt(tracer.param()) | !optional;
            let mut result = shape.trace(tracer, memory, point);
            if self.replaces_bad_finals {
                let good = result.position.x.both_within(result.position.y, rules.limit).usually();
                result.position = select(good, result.position, rules.random_point().with_z(0.0));
            }
            color = color
                .map(|own| select(applies, paint::trace_xform(tracer, self.linear_palette, [point, result], own), own));
            let parts = |point: Point| (point.position, point.color, point.hidden);
            (point.position, point.color, point.hidden) = select(applies, parts(result), parts(point));
        }
        (point, color)
    }

    fn trace_bin(tracer: &mut Tracer, place: Xy) -> (I, B) {
        let [center_column, columns] = from_fn(|_| tracer.param().floor_int());
        let column = place.x.floor_near() + center_column;
        let row = place.y.floor_near() + tracer.shared(shared::CENTER_ROW);
        let inside = column.below(columns) & row.below(tracer.shared(shared::ROWS));
        (row * columns + column + tracer.shared(shared::FIRST_BIN), inside)
    }

    pub fn trace(&self) -> Code {
        let mut memory = Memory { next: plane::STATE + self.extra_planes(), written: Vec::new() };
        let (mut paths, mut hides) = (Vec::new(), self.hides);
        for shape in &self.paths {
            let mut tracer = Tracer::start();
            let (outputs, hidden) = self.trace_path(&mut tracer, shape, &mut memory);
            hides |= hidden;
            paths.push((tracer.finish(), outputs));
        }
        let moved_planes = memory.next;
        memory.next += moved_planes;
        let mut tracer = Tracer::start();
        let mut outputs = self.trace_step(&mut tracer, moved_planes, &mut memory, hides);
        outputs.extend((plane::STATE..moved_planes).map(|plane| (plane, id(tracer.input(plane)))));
        let (step, kept_planes) = (tracer.finish(), memory.next - moved_planes);

        // z is carried only if something other than z depends on it.
        let reads_z = |traced: &Traced, outputs: &Outputs| {
            let others: Vec<Id> = outputs.iter().filter(|output| output.0 != plane::Z).map(|output| output.1).collect();
            traced.inputs_of(&others).any(|plane| plane == plane::Z)
        };
        let has_z = reads_z(&step, &outputs) || paths.iter().any(|(path, outputs)| reads_z(path, outputs));
        outputs.retain(|output| has_z || output.0 != plane::Z);
        let wanted: Vec<u32> = step.inputs_of(&outputs.iter().map(|output| output.1).collect::<Vec<_>>()).collect();
        let paths = paths.into_iter().map(|(mut path, mut outputs)| {
            outputs.retain(|output| wanted.contains(&output.0));
            for plane in plane::STATE..moved_planes {
                if outputs.iter().all(|output| output.0 != plane) {
                    outputs.push((plane, path.input(plane)));
                }
            }
            path.program(outputs)
        });
        let carried: Vec<u32> = (plane::TAG..kept_planes).filter(|&plane| has_z || plane != plane::Z).collect();

        let mut tracer = Tracer::start();
        let mut first = self.trace_start(&mut tracer);
        first.extend((plane::STATE..kept_planes).map(|plane| (plane, id(F::from(0.0)))));
        let (start, paths) = (tracer.finish().program(first), paths.collect());
        let tracer = Tracer::start();
        let dice = id(roll(&tracer, tracer.int_input(plane::TAG)));
        let roll = tracer.finish().program(vec![(plane::DICE, dice)]);
        Code {
            double: self.double,
            start,
            roll,
            paths,
            step: step.program(outputs),
            carried,
            moved_planes,
            kept_planes,
        }
    }
}

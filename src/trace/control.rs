//! Choices, loops and tables.

use super::graph::{self, Id, Loop, Op, TableSource, Ty};
use super::plane::{Xy, Xyz};
use super::prim::Prim;
use super::random;
use super::value::{B, F, I, apply};

/// A traced scalar, or a point, tuple or array of them.
pub trait Value: Copy {
    /// Replaces each scalar, in a fixed order.
    fn map_ids(self, function: &mut dyn FnMut(Id) -> Id) -> Self;

    fn ids(self) -> Vec<Id> {
        let mut ids = Vec::new();
        self.map_ids(&mut |id| *ids.push_mut(id));
        ids
    }
}

/// A [`Value`] in which plain numbers may stand for scalars.
pub trait Lift {
    type Value: Value;
    fn lift(self) -> Self::Value;
}

macro_rules! record {
    ($($ty:ident { $($field:tt),* })*) => {$(
        impl Lift for $ty {
            type Value = $ty;
            fn lift(self) -> $ty {
                self
            }
        }
        impl Value for $ty {
            fn map_ids(self, function: &mut dyn FnMut(Id) -> Id) -> Self {
                Self { $($field: self.$field.map_ids(function)),* }
            }
        }
    )*};
}

macro_rules! plain {
    ($($plain:ident $ty:ident),*) => {$(
        impl Lift for $plain {
            type Value = $ty;
            fn lift(self) -> $ty {
                self.into()
            }
        }
    )*};
}

macro_rules! tuple {
    ($(($($part:ident $field:tt),*))*) => {$(
        impl<$($part: Lift),*> Lift for ($($part,)*) {
            type Value = ($($part::Value,)*);
            fn lift(self) -> Self::Value {
                ($(self.$field.lift(),)*)
            }
        }
        impl<$($part: Value),*> Value for ($($part,)*) {
            fn map_ids(self, function: &mut dyn FnMut(Id) -> Id) -> Self {
                ($(self.$field.map_ids(function),)*)
            }
        }
    )*};
}

record!(F { 0 } I { 0 } B { 0 } Xy { x, y } Xyz { x, y, z });
plain!(f64 F, i32 I, bool B);
tuple!((P 0, Q 1) (P 0, Q 1, R 2) (P 0, Q 1, R 2, S 3) (P 0, Q 1, R 2, S 3, T 4));

impl Value for Id {
    fn map_ids(self, function: &mut dyn FnMut(Id) -> Id) -> Self {
        function(self)
    }
}

impl<T: Lift, const N: usize> Lift for [T; N] {
    type Value = [T::Value; N];
    fn lift(self) -> Self::Value {
        self.map(T::lift)
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn map_ids(self, function: &mut dyn FnMut(Id) -> Id) -> Self {
        self.map(|part| part.map_ids(function))
    }
}

/// Replaces a value's scalars by the given ones.
fn rebuild<V: Value>(shape: V, ids: &[Id]) -> V {
    let mut ids = ids.iter();
    shape.map_ids(&mut |_| *ids.next().expect("values of one type have one shape"))
}

/// `if condition { yes } else { no }`. The arm that is not chosen may be NaN without harm.
#[inline(never)]
pub fn select<V: Value>(condition: B, yes: impl Lift<Value = V>, no: impl Lift<Value = V>) -> V {
    let (yes, no) = (yes.lift(), no.lift());
    rebuild(yes, &select_ids(condition, &yes.ids(), &no.ids()))
}

fn select_ids(condition: B, yes: &[Id], no: &[Id]) -> Vec<Id> {
    yes.iter().zip(no).map(|(&yes, &no)| apply(Prim::Select, &[condition.0, yes, no])).collect()
}

/// A bounded loop. `body` gets the state and the round's number, from 0, and returns the next state and whether to go
/// round again. It runs at least once and at most `limit` times, with fresh random numbers each round.
///
/// The body is compiled once. For a few rounds of fixed number, a Rust `for` loop gives faster code.
pub fn repeat<V: Value>(limit: u16, first: impl Lift<Value = V>, body: impl FnOnce(V, I) -> (V, B)) -> V {
    let first = (first.lift(), I::from(0));
    let (index, carried) = open_loop(first.ids());
    let (state, round) = rebuild(first, &carried);
    let (next, again) = random::fork(round, || body(state, round));
    let again = again & (round + 1).lt(i32::from(limit));
    rebuild(first, &close_loop(index, (next, round + 1).ids(), again.0)).0
}

fn open_loop(first: Vec<Id>) -> (u32, Vec<Id>) {
    graph::with(|graph| {
        graph.depth += 1;
        let (index, bit) = (graph.loops.len() as u32, 1 << graph.depth);
        // An inner loop counts as part of every loop around it.
        let slots = first.iter().zip(0..);
        let carried: Vec<Id> =
            slots.map(|(&id, slot)| graph.leaf(Op::Carried(index, slot), graph.node(id).ty, 2 * bit - 1)).collect();
        graph.loops.push(Loop { first, carried: carried.clone(), bit, ..Loop::default() });
        (index, carried)
    })
}

fn close_loop(index: u32, next: Vec<Id>, again: Id) -> Vec<Id> {
    graph::with(|graph| {
        graph.depth -= 1;
        let Loop { first, bit, .. } = graph.loops[index as usize].clone();
        let seen = graph.reach(&[&next[..], &[again]].concat(), |node| node.varies & bit != 0);
        let outside = (0..seen.len() as Id).filter(|&id| seen[id as usize] && graph.node(id).varies & bit == 0);
        let reads = first.iter().copied().chain(outside).collect();
        let this = &mut graph.loops[index as usize];
        (this.next, this.again, this.reads) = (next, again, reads);
        let slots = first.iter().zip(0..);
        slots.map(|(&id, slot)| graph.leaf(Op::Settled(index, slot), graph.node(id).ty, bit - 1)).collect()
    })
}

/// Real numbers that can be looked up by a traced index.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    start: I,
    len: u32,
}

impl Table {
    /// A table of constants. Give it a `static`, so that all its users share one copy.
    pub fn fixed(entries: &'static [f64]) -> Table {
        Table::new(TableSource::Fixed(entries), entries.len() as u32)
    }

    /// The entries that the host has put in the pool from `start` on.
    pub fn in_pool(start: I, len: u32) -> Table {
        Table { start, len }
    }

    fn new(source: TableSource, len: u32) -> Table {
        let start = graph::with(|graph| {
            let same = |known: &TableSource| match (known, &source) {
                (TableSource::Fixed(a), TableSource::Fixed(b)) => std::ptr::eq(*a, *b),
                _ => false,
            };
            let index = graph.tables.iter().position(same).unwrap_or_else(|| {
                graph.tables.push(source);
                graph.tables.len() - 1
            });
            graph.leaf(Op::TableStart(index as u32), Ty::Int, 0)
        });
        Table { start: I(start), len }
    }

    /// The entry at `index`, or the first entry if there is none.
    pub fn get(self, index: I) -> F {
        self.run(index, 1)(0)
    }

    /// Looks up the `len` entries from `index` on, or the first so many if they are not all there.
    pub fn run(self, index: I, len: u32) -> impl Fn(u32) -> F {
        let first = self.start + select(index.below(I::unsigned(self.len - len + 1)), index, 0);
        move |offset| {
            assert!(offset < len);
            F(graph::with(|graph| graph.fetch(first.0, offset, Ty::Real)))
        }
    }
}

/// A table that the host computes for each genome. `entry` may read its index, parameters and other tables, but not
/// the point or random numbers.
pub fn tabulate(len: u32, entry: impl FnOnce(I) -> F) -> Table {
    let index = I(graph::with(|graph| graph.leaf(Op::Input(0), Ty::Int, 1)));
    Table::new(TableSource::Computed { len, entry: entry(index).0 }, len)
}

//! The traced language: formulas are ordinary Rust over [`F`], [`I`] and [`B`], and run once to build a graph.
//!
//! ```text
//! formula ─ trace ─▶ Graph ─ schedule ─▶ Program ─┬─ backend::cuda ─▶ CUDA C
//!                                                 └─ Tape ──────────▶ SIMD loops
//! ```
//!
//! - Equal expressions are one node, and whatever no output needs is dropped.
//! - A value that depends only on parameters is computed on the host, in double precision. Nothing is
//!   reassociated, so write `x * (a * b)` to have `a * b` hoisted.
//! - [`select`] stands in for `if`. A costly arm becomes a real branch; a cheap one stays a select.
//! - `a * b + c` fuses, and dividing by a hoisted value multiplies by its reciprocal. Both happen in the graph, so
//!   every back end rounds alike.

mod assemble;
mod control;
mod fuse;
mod graph;
mod kernel;
pub mod math;
mod plane;
mod prim;
mod program;
mod random;
mod schedule;
pub mod simd;
mod tape;
mod value;
mod width;

pub use control::{Lift, Table, Value, repeat, select, tabulate};
pub use graph::{Graph, Id, Node, Op, Ty};
pub use plane::{Xy, Xyz, polar, xy, xyz};
pub use prim::Prim;
pub use program::{Pool, Program, Traced, Tracer};
pub use random::{Dice, coin, gaussian, hash, random, random_below, random_bits, random_direction};
pub use schedule::Stmt;
pub use tape::{Planes, Tape, Uniforms, pitch_for};
pub use value::{B, F, I, fmod};
pub use width::Width;

#[cfg(test)]
mod tests;

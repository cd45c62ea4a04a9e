//! Genomes: the model, the reader that resolves every editor's files into it, and the writer.
//!
//! A [`Document`] finds the flames of a file. Each is parsed into a tree, which its [`Dialect`] first restates in
//! the common vocabulary. The tree then becomes a [`Genome`], which is validated.

mod curves;
mod dialect;
mod document;
mod effects;
mod embedded;
mod error;
mod fields;
pub mod limits;
mod look;
mod model;
mod names;
mod palette;
mod read;
mod symmetry;
#[cfg(test)]
mod tests;
mod validate;
mod write;
mod xform;
mod xml;

pub use curves::Curves;
pub use document::{Document, Flame, ReadOptions, read, read_file};
pub use effects::*;
pub use error::{Cause, Problem, ReadError};
pub use look::Look;
pub use model::*;
#[doc(hidden)]
pub use names::FLAM3_VARIATIONS;
pub use palette::{Colors, parse_gradient, read_gradient};
#[doc(hidden)]
pub use palette::{Library, hsv};
pub use xform::*;

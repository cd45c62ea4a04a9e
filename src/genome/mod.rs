//! Genomes: the model, and the reader that resolves every editor's files into it.

mod curves;
mod model;
mod xform;

pub use curves::Curves;
pub use model::*;
pub use xform::*;

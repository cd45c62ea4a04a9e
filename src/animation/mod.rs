//! Animation: the genome at any time, and what the shutter sees of it in each frame.
//!
//! A [`Timeline`] finds the place of a time among its keys. A `Segment` aligns the keys around that place once and lays
//! each number out as a track, so that each of a frame's many moments costs only a few weighted sums.

mod affine;
mod align;
mod layer;
mod mix;
mod motion;
mod palette;
mod segment;
mod settings;
mod shutter;
mod terms;
#[cfg(test)]
mod tests;
mod timeline;
mod xform;

pub use timeline::{Sequence, Timeline, TimelineError};

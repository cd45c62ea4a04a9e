//! From a genome to an image.

mod frame;
pub mod shape;

pub use frame::{Frame, Moment};

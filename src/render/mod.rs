//! From a genome to an image.
//!
//! A [`Renderer`] draws a [`Frame`]. The [`Picture`] depends on the frame and the [`Settings`], and not on the machine.

mod budget;
mod camera;
mod choice;
#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod darkroom;
pub(crate) mod deposit;
mod easel;
mod error;
pub(crate) mod estimator;
mod filter;
mod frame;
#[doc(hidden)]
pub mod grid;
mod paint;
mod picture;
#[doc(hidden)]
pub mod plan;
mod renderer;
mod settings;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod system;
mod tiling;
pub(crate) mod tone;

pub use easel::{Easel, Sink};
pub use error::RenderError;
pub use frame::{Frame, Moment};
pub use picture::{Picture, RENDERING_VERSION, Stats, metadata};
pub use plan::Tally;
pub use renderer::{Backend, Machine, Renderer};
pub use settings::{Precision, Settings};
pub(crate) use tiling::Demands;

pub use crate::backend::cuda::CudaError;

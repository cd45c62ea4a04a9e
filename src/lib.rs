//! A fractal flame renderer that gives the same bytes on every GPU and CPU.

pub mod animation;
#[doc(hidden)]
pub mod backend;
pub mod genome;
pub mod golden;
pub mod histogram;
pub mod output;
pub mod render;
#[doc(hidden)]
pub mod trace;
pub mod variations;

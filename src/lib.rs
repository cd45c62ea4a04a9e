//! A fractal flame renderer that gives the same bytes on every GPU and CPU.

pub mod animation;
pub mod genome;
pub mod golden;
pub mod output;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod trace;
pub mod variations;

//! Histograms that outlive a run: checkpoints, shards and their sum. `docs/histogram-format.md` gives the format.
//!
//! A [`Histogram`] starts empty or as the sum of [`Saved`] files. It takes more steps, is saved, and is developed.

mod description;
mod file;
mod pace;
mod quality;
mod session;
mod transfer;

use std::path::PathBuf;

pub use description::{Description, Run};
pub(crate) use file::MAGIC;
pub use file::Reader;
pub use quality::most_quality;
pub use session::{Course, Histogram};
pub use transfer::Saved;

/// Why a histogram could not be read, added to or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: std::io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: std::io::Error },
    /// A sound file does not belong with the others, or with what is asked.
    #[error("{} {problem}", path.display())]
    Mismatch { path: PathBuf, problem: String },
    #[error(transparent)]
    Render(#[from] crate::render::RenderError),
}

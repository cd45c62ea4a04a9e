//! Pictures, their file formats, and where they are written.
//!
//! [`Image::save`] writes a picture that is in memory. For one that is not, a [`Destination`] opens as a [`WholeFile`],
//! and an [`Encoder`] writes to that band by band. Frames go to a [`Video`].

mod encoder;
mod exr;
mod file;
mod format;
mod image;
mod jpeg;
mod names;
mod png;
#[cfg(test)]
mod tests;
mod video;

use std::path::PathBuf;

pub use self::image::{Depth, Image, Layout, Metadata};
pub use encoder::Encoder;
pub use file::{Destination, WholeFile};
#[doc(hidden)]
pub use file::{remove_unfinished_files, write_whole};
pub use format::Format;
#[doc(hidden)]
pub use names::{Names, Target};
pub use video::{Video, VideoFormat, VideoOptions};

/// The metadata key of the rendering version, which changes only when rendered pixels do.
pub const RENDERING_KEY: &str = "flamekiln_rendering";

/// Why a picture could not be named, read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The outputs that were asked for make no sense, whatever the flames hold.
    #[error("{0}")]
    Usage(String),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: String },
    #[error("cannot write {destination}")]
    Write { destination: Destination, source: std::io::Error },
}

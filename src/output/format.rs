//! The formats of still pictures, and what each can hold.

use std::path::Path;

use super::{Depth, Error, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    /// `quality` runs from 1 to 100.
    Jpeg {
        quality: u8,
    },
    /// Binary PPM. It holds no metadata.
    Ppm,
    /// OpenEXR.
    Exr,
}

impl Format {
    pub const DEFAULT_JPEG_QUALITY: u8 = 95;

    /// The format that an extension, in any case and without its dot, stands for.
    pub fn from_extension(extension: &str) -> Result<Format, Error> {
        match extension.to_ascii_lowercase().as_str() {
            "png" => Ok(Format::Png),
            "jpg" | "jpeg" => Ok(Format::Jpeg { quality: Self::DEFAULT_JPEG_QUALITY }),
            "ppm" => Ok(Format::Ppm),
            "exr" => Ok(Format::Exr),
            _ => Err(Error::Usage(format!("\".{extension}\" is not a picture format: use .png, .jpg, .ppm or .exr"))),
        }
    }

    /// The format that a file's extension stands for. Without one, as in `/dev/null`, it is PNG.
    pub fn from_path(path: &Path) -> Result<Format, Error> {
        path.extension().map_or(Ok(Format::Png), |extension| Self::from_extension(&extension.to_string_lossy()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Format::Png => "png",
            Format::Jpeg { .. } => "jpg",
            Format::Ppm => "ppm",
            Format::Exr => "exr",
        }
    }

    pub fn holds_alpha(self) -> bool {
        matches!(self, Format::Png | Format::Exr)
    }

    /// The depths that the format holds, the usual one first.
    pub fn depths(self) -> &'static [Depth] {
        match self {
            Format::Png | Format::Ppm => &[Depth::Eight, Depth::Sixteen],
            Format::Jpeg { .. } => &[Depth::Eight],
            Format::Exr => &[Depth::Float],
        }
    }

    /// Says why the format cannot hold such a picture, so that it can be refused before it is drawn.
    pub fn check(self, layout: Layout) -> Result<(), Error> {
        let longest_side = match self {
            // The format has room for 65535, but libjpeg, and so most viewers, stop here.
            Format::Jpeg { .. } => 65_500,
            // A row's size in bytes has to fit the 31 bits of a PNG chunk or an OpenEXR line.
            _ => 1 << 26,
        };
        let [width, height] = layout.size;
        let problem = if layout.alpha && !self.holds_alpha() {
            "cannot be transparent: use .png".into()
        } else if !self.depths().contains(&layout.depth) {
            let better = if layout.depth == Depth::Float { "exr" } else { "png" };
            format!("cannot hold {}-bit samples: use .{better}", 8 * layout.depth.bytes())
        } else if !layout.size.iter().all(|side| (1..=longest_side).contains(side)) {
            format!("has sides of 1 to {longest_side} pixels, and cannot be {width}x{height}")
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("a .{} picture {problem}", self.extension())))
    }
}

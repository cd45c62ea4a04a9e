//! A picture in memory, and reading one from a file.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, ImageReader};

use super::{Destination, Encoder, Error, Format};

/// How a sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Eight,
    /// Big-endian.
    Sixteen,
    /// A little-endian `f32`, in linear light.
    Float,
}

impl Depth {
    pub fn bytes(self) -> usize {
        match self {
            Depth::Eight => 1,
            Depth::Sixteen => 2,
            Depth::Float => 4,
        }
    }
}

/// All that there is to an [`Image`] but its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: [u32; 2],
    pub alpha: bool,
    pub depth: Depth,
}

impl Layout {
    pub fn channels(self) -> usize {
        3 + usize::from(self.alpha)
    }

    pub fn pixel_bytes(self) -> usize {
        self.channels() * self.depth.bytes()
    }

    pub fn row_bytes(self) -> usize {
        self.size[0] as usize * self.pixel_bytes()
    }

    pub fn bytes(self) -> usize {
        self.size[1] as usize * self.row_bytes()
    }
}

/// Keys and texts that are stored with a picture, in order. A key is 1 to 79 printable ASCII characters.
pub type Metadata = Vec<(String, String)>;

/// A picture: rows from top to bottom, of RGB or straight (not premultiplied) RGBA.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub size: [u32; 2],
    pub alpha: bool,
    pub depth: Depth,
    pub data: Vec<u8>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Image({:?}, {:.16})", self.layout(), blake3::hash(&self.data).to_hex())
    }
}

/// The most memory that one decoded picture may take: 18000x12000 at 16 bits is under half of it.
const MAX_DECODED_BYTES: u64 = 4 << 30;

impl Image {
    pub fn layout(&self) -> Layout {
        Layout { size: self.size, alpha: self.alpha, depth: self.depth }
    }

    /// The bytes of the picture's file.
    pub fn encode(&self, format: Format, metadata: &[(String, String)]) -> std::io::Result<Vec<u8>> {
        self.encode_to(Vec::new(), format, metadata)
    }

    /// Writes the picture, whole or not at all.
    pub fn save(&self, destination: &Destination, format: Format, metadata: &[(String, String)]) -> Result<(), Error> {
        let save = || self.encode_to(destination.open()?, format, metadata)?.commit();
        save().map_err(|source| destination.error(source))
    }

    fn encode_to<W: std::io::Write>(
        &self,
        out: W,
        format: Format,
        metadata: &[(String, String)],
    ) -> std::io::Result<W> {
        let mut encoder = Encoder::new(out, format, self.layout(), metadata)?;
        encoder.write_band(&self.data)?;
        encoder.finish()
    }

    /// Reads a PNG, JPEG or PPM file, whatever its extension. Grey and indexed pictures become RGB.
    pub fn open(path: impl AsRef<Path>) -> Result<Image, Error> {
        Ok(Self::open_with_metadata(path)?.0)
    }

    /// As [`Image::open`], with the text chunks of a PNG or the "key: value" comments of a JPEG.
    pub fn open_with_metadata(path: impl AsRef<Path>) -> Result<(Image, Metadata), Error> {
        let path = path.as_ref();
        let read = || Self::decode(&std::fs::read(path)?);
        read().map_err(|cause| Error::Read { path: path.into(), cause: cause.to_string() })
    }

    pub(super) fn decode(file: &[u8]) -> Result<(Image, Metadata), Box<dyn std::error::Error>> {
        let (format, metadata) = match image::guess_format(file) {
            Ok(format @ ImageFormat::Png) => (format, super::png::read_metadata(file)?),
            Ok(format @ ImageFormat::Jpeg) => (format, super::jpeg::read_metadata(file)?),
            Ok(format @ ImageFormat::Pnm) => (format, Metadata::new()),
            _ if file.starts_with(b"version https://git-lfs") => {
                return Err("it is a Git LFS pointer: fetch the picture with `git lfs pull`".into());
            }
            _ => return Err("it is not a PNG, JPEG or PPM picture".into()),
        };
        let mut reader = ImageReader::with_format(Cursor::new(file), format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        reader.limits(limits);
        let decoded = reader.decode()?;
        if decoded.width() == 0 || decoded.height() == 0 {
            return Err("it has no pixels".into());
        }
        Ok((Self::from_decoded(decoded), metadata))
    }

    fn from_decoded(decoded: DynamicImage) -> Image {
        let (size, color) = ([decoded.width(), decoded.height()], decoded.color());
        let alpha = color.has_alpha();
        if color.bytes_per_pixel() == color.channel_count() {
            let data = if alpha { decoded.into_rgba8().into_raw() } else { decoded.into_rgb8().into_raw() };
            Image { size, alpha, depth: Depth::Eight, data }
        } else {
            let samples = if alpha { decoded.into_rgba16().into_raw() } else { decoded.into_rgb16().into_raw() };
            Image { size, alpha, depth: Depth::Sixteen, data: samples.into_iter().flat_map(u16::to_be_bytes).collect() }
        }
    }
}

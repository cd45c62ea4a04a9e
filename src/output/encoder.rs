//! Writes a picture as its rows arrive.
//!
//! Every format is cut into strips that are encoded on their own, in parallel. A strip's height depends only on the
//! layout, so the bytes depend neither on how the rows arrive nor on the number of threads.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Format, Layout, exr, jpeg, png};

/// Small enough to stay in a core's cache and to share a thumbnail among threads.
const STRIP_BYTES: usize = 1 << 16;
/// How many strips are encoded before they are written, which bounds the memory that is used.
const STRIPS_AT_ONCE: usize = 256;

/// Takes a picture as horizontal bands of any heights, from the top down, and keeps less than one strip of it.
pub struct Encoder<W> {
    out: W,
    format: Format,
    layout: Layout,
    strip_rows: usize,
    strips_written: usize,
    /// The start of the next strip.
    pending: Vec<u8>,
    bytes_to_come: usize,
    png_checksum: png::Checksum,
}

impl<W: Write> Encoder<W> {
    /// Writes the header.
    pub fn new(mut out: W, format: Format, layout: Layout, metadata: &[(String, String)]) -> io::Result<Self> {
        format.check(layout).map_err(invalid)?;
        let is_key = |key: &str| (1..80).contains(&key.len()) && key.bytes().all(|b| matches!(b, b' '..=b'~'));
        if let Some((key, _)) = metadata.iter().find(|(key, _)| !is_key(key)) {
            return Err(invalid(format!("the metadata key {key:?} is not 1 to 79 printable ASCII characters")));
        }
        let mut strip_rows = STRIP_BYTES.div_ceil(layout.row_bytes());
        let [width, height] = layout.size;
        out.write_all(&match format {
            Format::Png => png::header(layout, metadata),
            Format::Jpeg { quality } => {
                strip_rows = strip_rows.next_multiple_of(jpeg::BLOCK);
                jpeg::header(layout, quality, strip_rows, metadata)
            }
            Format::Ppm => format!("P6\n{width} {height}\n{}\n", (1 << (8 * layout.depth.bytes())) - 1).into_bytes(),
            Format::Exr => exr::header(layout, metadata).map_err(invalid)?,
        })?;
        let (pending, bytes_to_come, png_checksum) = (Vec::new(), layout.bytes(), png::Checksum::default());
        Ok(Self { out, format, layout, strip_rows, strips_written: 0, pending, bytes_to_come, png_checksum })
    }

    /// Takes the next rows, laid out as in [`Image::data`](super::Image::data).
    pub fn write_band(&mut self, band: &[u8]) -> io::Result<()> {
        self.bytes_to_come =
            self.bytes_to_come.checked_sub(band.len()).ok_or_else(|| invalid("the picture has too many rows"))?;
        let strip_bytes = self.strip_rows * self.layout.row_bytes();
        let mut first = std::mem::take(&mut self.pending);
        let (head, rest) = band.split_at(band.len().min((strip_bytes - first.len()) % strip_bytes));
        first.extend_from_slice(head);
        let mut strips: Vec<&[u8]> = first.chunks(strip_bytes).chain(rest.chunks(strip_bytes)).collect();
        if let Some(unfinished) = strips.pop_if(|last| last.len() < strip_bytes && self.bytes_to_come > 0) {
            self.pending = unfinished.to_vec();
        }
        strips.chunks(STRIPS_AT_ONCE).try_for_each(|strips| self.write_strips(strips))
    }

    fn write_strips(&mut self, strips: &[&[u8]]) -> io::Result<()> {
        let Self { format, layout, strip_rows, strips_written, .. } = *self;
        let encode = |(index, rows): (usize, &&[u8])| match format {
            Format::Png => png::strip(layout, rows),
            Format::Jpeg { quality } => (jpeg::strip(layout, quality, strips_written + index, rows), <_>::default()),
            Format::Ppm => (rows.to_vec(), <_>::default()),
            Format::Exr => (exr::strip(layout, (strips_written + index) * strip_rows, rows), <_>::default()),
        };
        for (bytes, checksum) in strips.par_iter().enumerate().map(encode).collect::<Vec<_>>() {
            self.out.write_all(&bytes)?;
            self.png_checksum.append(checksum);
        }
        self.strips_written += strips.len();
        Ok(())
    }

    /// Ends the file, once all rows are in, and hands the writer back.
    pub fn finish(mut self) -> io::Result<W> {
        if self.bytes_to_come > 0 {
            return Err(invalid("the picture has too few rows"));
        }
        match self.format {
            Format::Png => self.out.write_all(&png::trailer(self.png_checksum))?,
            Format::Jpeg { .. } => self.out.write_all(&jpeg::END)?,
            Format::Ppm | Format::Exr => {}
        }
        self.out.flush()?;
        Ok(self.out)
    }
}

fn invalid(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, problem.to_string())
}

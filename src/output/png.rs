//! PNG. Each strip is one IDAT chunk with its own deflate block, and together they make one zlib stream.
//!
//! fdeflate packs a noisy flame three to five times as fast as zlib-rs does at level 1 or with Huffman codes alone, and
//! from 30% smaller to 17% larger. It and miniz_oxide, which packs the texts, are plain integer code with no path that
//! depends on the CPU.

use std::io::Cursor;

use super::{Layout, Metadata};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const FILTER_SUB: u8 = 1;
const FILTER_AVERAGE: u8 = 3;
/// Longer texts are compressed.
const LONGEST_PLAIN_TEXT: usize = 256;

/// The Adler-32 checksum of a stretch of filtered rows.
#[derive(Clone, Copy)]
pub struct Checksum {
    adler: u32,
    bytes: u64,
}

impl Default for Checksum {
    fn default() -> Self {
        Self { adler: 1, bytes: 0 }
    }
}

impl Checksum {
    pub fn append(&mut self, next: Checksum) {
        self.adler = zlib_rs::adler32::adler32_combine(self.adler, next.adler, next.bytes);
        self.bytes += next.bytes;
    }
}

fn chunk(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut chunk = Vec::with_capacity(length + 12);
    chunk.extend((length as u32).to_be_bytes());
    chunk.extend(kind);
    parts.iter().for_each(|part| chunk.extend_from_slice(part));
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}

pub fn header(layout: Layout, metadata: &[(String, String)]) -> Vec<u8> {
    let [width, height] = layout.size.map(u32::to_be_bytes);
    let (bits, color_type) = (8 * layout.depth.bytes() as u8, if layout.alpha { 6 } else { 2 });
    let mut header = SIGNATURE.to_vec();
    header.extend(chunk(b"IHDR", &[&width, &height, &[bits, color_type, 0, 0, 0]]));
    header.extend(metadata.iter().flat_map(|(key, text)| text_chunk(key, text)));
    header.extend(chunk(b"IDAT", &[&ZLIB_HEADER]));
    header
}

/// ASCII goes in the Latin-1 chunks, which flam3's tools read, and anything else in the UTF-8 one.
fn text_chunk(key: &str, text: &str) -> Vec<u8> {
    // No kind of text chunk may hold a NUL.
    let (key, text) = (key.as_bytes(), text.replace('\0', "\u{fffd}").into_bytes());
    let compressed = || miniz_oxide::deflate::compress_to_vec_zlib(&text, 1);
    match (text.is_ascii(), text.len() > LONGEST_PLAIN_TEXT) {
        (true, false) => chunk(b"tEXt", &[key, &[0], &text]),
        (true, true) => chunk(b"zTXt", &[key, &[0, 0], &compressed()]),
        (false, false) => chunk(b"iTXt", &[key, &[0, 0, 0, 0, 0], &text]),
        (false, true) => chunk(b"iTXt", &[key, &[0, 1, 0, 0, 0], &compressed()]),
    }
}

pub fn strip(layout: Layout, rows: &[u8]) -> (Vec<u8>, Checksum) {
    let filtered = filter(layout, rows);
    let mut stream = fdeflate::compress_to_vec(&filtered);
    let (wrapped, adler) = stream.split_last_chunk_mut().expect("a zlib stream ends in its checksum");
    let block = &mut wrapped[ZLIB_HEADER.len()..];
    // fdeflate writes one block, marked as the last. Unmark it, and follow it with an empty stored block, which ends
    // on a byte. That starts with three zero bits, for which the padding serves if it is long enough: the code that
    // ends fdeflate's block ends in a one, so all zeros after it are padding.
    block[0] &= !1;
    let padding = block[block.len() - 1].leading_zeros();
    let empty_block: &[u8] = if padding >= 3 { &[0, 0, 0xff, 0xff] } else { &[0, 0, 0, 0xff, 0xff] };
    let checksum = Checksum { adler: u32::from_be_bytes(*adler), bytes: filtered.len() as u64 };
    (chunk(b"IDAT", &[block, empty_block]), checksum)
}

/// On flames, Average is a tenth smaller than Sub or Up and as quick. Paeth saves 2% more and takes an eighth longer.
/// A strip's first row cannot look up.
fn filter(layout: Layout, rows: &[u8]) -> Vec<u8> {
    let (pixel, row_bytes) = (layout.pixel_bytes(), layout.row_bytes());
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / row_bytes);
    let (first, others) = rows.split_at(row_bytes);
    filtered.push(FILTER_SUB);
    filtered.extend(&first[..pixel]);
    filtered.extend(first[pixel..].iter().zip(first).map(|(x, left)| x.wrapping_sub(*left)));
    for (row, above) in others.chunks(row_bytes).zip(rows.chunks(row_bytes)) {
        filtered.push(FILTER_AVERAGE);
        filtered.extend(row[..pixel].iter().zip(above).map(|(x, up)| x.wrapping_sub(up / 2)));
        let neighbours = row.iter().zip(&above[pixel..]);
        filtered.extend(row[pixel..].iter().zip(neighbours).map(|(x, (left, up))| x.wrapping_sub(left.midpoint(*up))));
    }
    filtered
}

pub fn trailer(checksum: Checksum) -> Vec<u8> {
    const LAST_EMPTY_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
    [chunk(b"IDAT", &[&LAST_EMPTY_BLOCK, &checksum.adler.to_be_bytes()]), chunk(b"IEND", &[])].concat()
}

/// The text chunks, from before and after the pixels: plain ones first, then compressed ones, then those in UTF-8.
pub fn read_metadata(file: &[u8]) -> Result<Metadata, png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info()?;
    reader.finish()?;
    let info = reader.info();
    // A small chunk can inflate to gigabytes.
    let mut room = 64 << 20;
    let mut metadata: Metadata =
        info.uncompressed_latin1_text.iter().map(|chunk| (chunk.keyword.clone(), chunk.text.clone())).collect();
    macro_rules! inflate {
        ($chunks:expr) => {
            for mut chunk in $chunks.iter().cloned() {
                chunk.decompress_text_with_limit(room)?;
                let text = chunk.get_text()?;
                room = room.saturating_sub(text.len());
                metadata.push((chunk.keyword, text));
            }
        };
    }
    inflate!(info.compressed_latin1_text);
    inflate!(info.utf8_text);
    Ok(metadata)
}

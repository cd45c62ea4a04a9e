//! The bytes of a histogram file: a block for each row of each pass, then their index and the description.
//!
//! The description comes last because a file is written while its tiles are drawn.

use std::io::{self, Read, Seek, SeekFrom, Write};

use lz4_flex::block::{compress, decompress_into, get_maximum_output_size};
use rayon::prelude::*;

use super::Description;
use crate::backend::Sums;
use crate::genome::limits;

pub const MAGIC: [u8; 8] = *b"KILNHIST";
const VERSION: u32 = 1;
/// The magic and the version.
const HEAD_BYTES: u64 = 12;
/// The description's length and checksum, the index's checksum, and the magic.
const TAIL_BYTES: u64 = 20;
/// Sums are below 2^63, so each takes at most nine bytes of seven bits.
const MOST_SUM_BYTES: usize = 9;

fn invalid(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}

fn corrupted(part: &str) -> io::Error {
    invalid(format!("the histogram is corrupted, in its {part}"))
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]))
}

/// One row of one pass, compressed.
pub struct Block {
    bytes: Vec<u8>,
    checksum: u32,
}

impl Block {
    pub fn new(row: &[Sums]) -> Block {
        let mut plain = Vec::with_capacity(row.as_flattened().len() * 3);
        for mut sum in row.as_flattened().iter().copied() {
            while sum >= 0x80 {
                plain.push(sum as u8 | 0x80);
                sum >>= 7;
            }
            plain.push(sum as u8);
        }
        let bytes = compress(&plain);
        Block { checksum: crc32fast::hash(&bytes), bytes }
    }

    /// Adds the block's bins to a row, but for `margin` at each end. `plain` has room for the longest block.
    fn add_to(&self, row: &mut [Sums], margin: usize, plain: &mut [u8]) -> Option<()> {
        (crc32fast::hash(&self.bytes) == self.checksum).then_some(())?;
        let length = decompress_into(&self.bytes, plain).ok()?;
        let mut bytes = plain[..length].iter();
        let mut next = || {
            let mut sum = 0;
            for place in 0..MOST_SUM_BYTES {
                let byte = *bytes.next()?;
                sum |= u64::from(byte & 0x7f) << (7 * place);
                if byte < 0x80 {
                    return Some(sum);
                }
            }
            None
        };
        (0..4 * margin).try_for_each(|_| next().map(drop))?;
        for total in row.as_flattened_mut() {
            *total = total.checked_add(next()?).filter(|&sum| sum < 1 << 63)?;
        }
        (0..4 * margin).try_for_each(|_| next().map(drop))?;
        bytes.next().is_none().then_some(())
    }
}

pub struct Writer<W> {
    out: W,
    index: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Writer<W>> {
        out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Writer { out, index: Vec::new() })
    }

    /// Takes the blocks by row, then pass.
    pub fn write(&mut self, block: &Block) -> io::Result<()> {
        self.index.extend([block.bytes.len() as u32, block.checksum].map(u32::to_le_bytes).as_flattened());
        self.out.write_all(&block.bytes)
    }

    pub fn finish(mut self, description: &Description) -> io::Result<W> {
        let text = serde_json::to_vec(description)?;
        let tail = [text.len() as u32, crc32fast::hash(&text), crc32fast::hash(&self.index)].map(u32::to_le_bytes);
        [&self.index[..], &text, tail.as_flattened(), &MAGIC].iter().try_for_each(|part| self.out.write_all(part))?;
        Ok(self.out)
    }
}

/// An open histogram file. A block's checksum is checked when the block is read, and all else on opening.
pub struct Reader<R> {
    source: R,
    description: Description,
    /// Each block's position, length and checksum.
    index: Vec<(u64, u32, u32)>,
}

fn read_at(source: &mut (impl Read + Seek), position: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    source.seek(SeekFrom::Start(position))?;
    source.read_exact(&mut bytes).map(|()| bytes)
}

/// The most that a block holds before it is compressed.
fn plain_bytes(description: &Description) -> usize {
    description.grid().columns() as usize * 4 * MOST_SUM_BYTES
}

impl<R: Read + Seek> Reader<R> {
    pub fn new(mut source: R) -> io::Result<Reader<R>> {
        let cut_off = || invalid("the histogram is cut off, or corrupted at its end");
        let size = source.seek(SeekFrom::End(0))?;
        let head = read_at(&mut source, 0, size.min(HEAD_BYTES))?;
        if !head.iter().zip(&MAGIC).all(|(byte, magic)| byte == magic) {
            return Err(invalid("it is not a flamekiln histogram"));
        }
        let mut end = size.checked_sub(TAIL_BYTES).filter(|&end| end >= HEAD_BYTES).ok_or_else(cut_off)?;
        let [version] = words(&head[MAGIC.len()..]);
        if version != VERSION {
            return Err(invalid(format!("the histogram has format {version}, and this flamekiln reads {VERSION}")));
        }
        let tail = read_at(&mut source, end, TAIL_BYTES)?;
        let [text_bytes, text_checksum, index_checksum] = words(tail.strip_suffix(&MAGIC).ok_or_else(cut_off)?);

        let mut before = |length: u64, checksum: u32, part: &str| {
            end = end.checked_sub(length).ok_or_else(|| corrupted(part))?;
            let bytes = read_at(&mut source, end, length)?;
            if crc32fast::hash(&bytes) == checksum { Ok(bytes) } else { Err(corrupted(part)) }
        };
        let text = before(u64::from(text_bytes).min(2 * limits::FLAME_SIZE.most), text_checksum, "description")?;
        let description = serde_json::from_slice(&text).ok().filter(Description::is_possible);
        let description = description.ok_or_else(|| corrupted("description"))?;
        let blocks = u64::from(description.grid().rows()) * u64::from(description.passes);
        let (mut position, mut index) = (HEAD_BYTES, Vec::new());
        for [length, checksum] in before(8 * blocks, index_checksum, "index")?.chunks(8).map(words) {
            index.push((position, length, checksum));
            position += u64::from(length);
        }
        let longest = get_maximum_output_size(plain_bytes(&description));
        if position != end || index.iter().any(|&(_, length, _)| length as usize > longest) {
            return Err(corrupted("length"));
        }
        Ok(Reader { source, description, index })
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Adds whole rows of a pass to `sums`, from row `top` on, as if the gutter were `margin` bins narrower.
    pub fn add_rows(&mut self, pass: u32, top: u32, margin: u32, sums: &mut [Sums]) -> io::Result<()> {
        let (grid, room) = (self.description.grid(), plain_bytes(&self.description));
        let (columns, first) = ((grid.columns() - 2 * margin) as usize, (top + margin) as usize);
        let read = |row: usize| {
            let (position, length, checksum) = self.index[row * grid.passes as usize + pass as usize];
            Ok(Block { bytes: read_at(&mut self.source, position, length.into())?, checksum })
        };
        let blocks = (first..first + sums.len() / columns).map(read).collect::<io::Result<Vec<_>>>()?;
        let add = |plain: &mut Vec<u8>, (row, block): (_, Block)| block.add_to(row, margin as usize, plain);
        let added = sums.par_chunks_mut(columns).zip(blocks).try_for_each_init(|| vec![0; room], add);
        added.ok_or_else(|| corrupted("sums"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUMS: [Sums; 4] = [[0; 4], [1, 127, 128, 16_384], [1 << 31, 1 << 32, 1 << 56, (1 << 63) - 1], [7; 4]];

    fn file() -> Vec<u8> {
        let text = r#"{"rendering":1,"genome":"","seed":0,"double":false,"transparent":false,"depth":8,"hit":1.0,
            "size":[2,2],"supersample":1,"gutter":0,"passes":1,"steps":9,"shards":1,"runs":[]}"#;
        let mut writer = Writer::new(Vec::new()).unwrap();
        SUMS.chunks(2).for_each(|row| writer.write(&Block::new(row)).unwrap());
        writer.finish(&serde_json::from_str(text).unwrap()).unwrap()
    }

    fn read(bytes: &[u8]) -> io::Result<[Sums; 4]> {
        let mut sums = [[0; 4]; 4];
        Reader::new(io::Cursor::new(bytes))?.add_rows(0, 0, 0, &mut sums).map(|()| sums)
    }

    #[test]
    fn sums_of_every_width_come_back() {
        assert_eq!(read(&file()).unwrap(), SUMS);
    }

    #[test]
    fn every_cut_and_every_changed_bit_is_noticed() {
        let file = file();
        for at in 0..file.len() {
            assert!(read(&file[..at]).unwrap_err().to_string().contains("cut off"));
            for bit in 0..8 {
                let mut changed = file.clone();
                changed[at] ^= 1 << bit;
                assert_eq!(read(&changed).unwrap_err().kind(), io::ErrorKind::InvalidData);
            }
        }
    }
}

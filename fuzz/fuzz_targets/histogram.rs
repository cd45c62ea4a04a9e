//! Any bytes are read as a histogram without a panic, also with checksums that match.

#![no_main]

use std::io::Cursor;

use flamekiln::histogram::{Description, Reader};

fn read(bytes: &[u8]) -> Option<()> {
    let mut reader = Reader::new(Cursor::new(bytes)).ok()?;
    let (description, grid) = (reader.description(), reader.description().grid());
    assert!(description.tally().samples() <= description.tally().steps);
    assert!(description.gaps(0..description.steps).len() <= description.runs.len() + 1);
    let mut row = vec![[0; 4]; grid.columns() as usize];
    (0..grid.rows()).try_for_each(|top| reader.add_rows(grid.passes - 1, top, 0, &mut row).ok())
}

/// Sets each checksum to that of what it covers, as far as the lengths allow.
fn mend(bytes: &mut [u8]) -> Option<()> {
    let length = |word: &[u8]| u32::from_le_bytes(word[..4].try_into().unwrap()) as usize;
    let checksum = |part: &[u8]| crc32fast::hash(part).to_le_bytes();
    let (rest, tail) = bytes.split_last_chunk_mut::<20>()?;
    let (rest, text) = rest.split_at_mut(rest.len().checked_sub(length(tail))?);
    tail[4..8].copy_from_slice(&checksum(text));
    let Description { size: [_, height], supersample, gutter, passes, .. } = serde_json::from_slice(text).ok()?;
    let rows = u128::from(height) * u128::from(supersample) + 2 * u128::from(gutter);
    let index_bytes = usize::try_from(8 * rows * u128::from(passes)).ok()?;
    let (rest, index) = rest.split_at_mut(rest.len().checked_sub(index_bytes)?);
    let mut blocks = rest.get(12..)?;
    for entry in index.chunks_mut(8) {
        let block = blocks.split_off(..length(entry))?;
        entry[4..].copy_from_slice(&checksum(block));
    }
    tail[8..12].copy_from_slice(&checksum(index));
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    let mut mended = bytes.to_vec();
    mend(&mut mended);
    read(&mended);
});

//! The genome that a PNG file carries.

use std::io::Cursor;

use super::{Cause, limits};

pub const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const KEY: &str = "flam3_genome";

pub fn genome_of(png: &[u8]) -> Result<String, Cause> {
    let text = find_text(png).map_err(|error| Cause::Syntax(format!("cannot read the PNG file: {error}")))?;
    text.ok_or(Cause::NoFlame("this PNG file has no flam3_genome text"))
}

fn find_text(png: &[u8]) -> Result<Option<String>, png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
    if let Some(text) = text_in(reader.info())? {
        return Ok(Some(text));
    }
    // Text may also follow the pixels.
    reader.finish()?;
    text_in(reader.info())
}

fn text_in(info: &png::Info) -> Result<Option<String>, png::DecodingError> {
    let most = limits::FLAME_SIZE.most as usize;
    if let Some(mut chunk) = info.utf8_text.iter().find(|chunk| chunk.keyword == KEY).cloned() {
        chunk.decompress_text_with_limit(most)?;
        return chunk.get_text().map(Some);
    }
    if let Some(mut chunk) = info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == KEY).cloned() {
        chunk.decompress_text_with_limit(most)?;
        return chunk.get_text().map(Some);
    }
    Ok(info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == KEY).map(|chunk| chunk.text.clone()))
}

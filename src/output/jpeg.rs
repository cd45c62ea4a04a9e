//! JPEG. Each strip is encoded as a picture of its own, and their scans are joined with restart markers.
//!
//! The encoder keeps all colour samples, has fixed Huffman tables, and uses integers and IEEE division only.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use super::{Layout, Metadata};

/// The side of a block, in pixels.
pub const BLOCK: usize = 8;
pub const END: [u8; 2] = [0xff, 0xd9];
const START: [u8; 2] = [0xff, 0xd8];
const FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;
const COMMENT: u8 = 0xfe;
const LONGEST_SEGMENT: usize = u16::MAX as usize - 2;
/// Stands between a key and its text in comments that carry on a text too long for one.
const CONTINUED: &str = " (continued)";

fn encode(rows: &[u8], width: usize, quality: u8) -> Vec<u8> {
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, quality)
        .encode(rows, width as u32, (rows.len() / 3 / width) as u32, ExtendedColorType::Rgb8)
        .expect("the format has checked the size");
    file
}

/// Splits a file into the marker and contents of each segment up to its first scan, and all that follows them.
fn split(file: &[u8]) -> (Vec<(u8, &[u8])>, &[u8]) {
    let (mut segments, mut rest) = (Vec::new(), &file[START.len()..]);
    while let [0xff, marker, high, low, after @ ..] = rest
        && let Some(length) = u16::from_be_bytes([*high, *low]).checked_sub(2)
        && let Some((contents, after)) = after.split_at_checked(length.into())
    {
        segments.push((*marker, contents));
        rest = after;
        if *marker == SCAN {
            break;
        }
    }
    (segments, rest)
}

fn segment(marker: u8, contents: &[u8]) -> Vec<u8> {
    [&[0xff, marker], &(contents.len() as u16 + 2).to_be_bytes(), contents].concat()
}

pub fn header(layout: Layout, quality: u8, strip_rows: usize, metadata: &[(String, String)]) -> Vec<u8> {
    let [width, height] = layout.size.map(|side| side as u16);
    let strip_blocks = usize::from(width).div_ceil(BLOCK) * (strip_rows / BLOCK);
    let mut header = START.to_vec();
    // The tables are those of any picture of this quality.
    for (marker, contents) in split(&encode(&[0; 3], 1, quality)).0 {
        let mut contents = contents.to_vec();
        if marker == FRAME {
            header.extend(metadata.iter().flat_map(|(key, text)| comments(key, text)));
            contents[1..5].copy_from_slice([height, width].map(u16::to_be_bytes).as_flattened());
        } else if marker == SCAN {
            header.extend(segment(RESTART_INTERVAL, &(strip_blocks as u16).to_be_bytes()));
        }
        header.extend(segment(marker, &contents));
    }
    header
}

fn comments(key: &str, mut text: &str) -> Vec<u8> {
    let (mut comments, mut lead) = (Vec::new(), format!("{key}: "));
    while comments.is_empty() || !text.is_empty() {
        let (part, rest) = text.split_at(text.floor_char_boundary(LONGEST_SEGMENT - lead.len()));
        comments.extend(segment(COMMENT, (lead + part).as_bytes()));
        (lead, text) = (format!("{key}{CONTINUED}: "), rest);
    }
    comments
}

pub fn strip(layout: Layout, quality: u8, index: usize, rows: &[u8]) -> Vec<u8> {
    let file = encode(rows, layout.size[0] as usize, quality);
    let scan = split(&file[..file.len() - END.len()]).1;
    match index.checked_sub(1) {
        None => scan.to_vec(),
        Some(restarts) => [&[0xff, FIRST_RESTART + (restarts % 8) as u8], scan].concat(),
    }
}

pub fn read_metadata(file: &[u8]) -> Result<Metadata, &'static str> {
    let (segments, scans) = split(file);
    // The decoder would fill what is missing with grey.
    if !scans.windows(END.len()).rev().any(|bytes| bytes == END) {
        return Err("the JPEG is cut short");
    }
    let mut metadata = Metadata::new();
    for (_, comment) in segments.into_iter().filter(|(marker, _)| *marker == COMMENT) {
        if let Some((key, text)) = String::from_utf8_lossy(comment).split_once(": ") {
            match metadata.last_mut() {
                Some((last, start)) if key.strip_suffix(CONTINUED) == Some(last) => start.push_str(text),
                _ => metadata.push((key.into(), text.into())),
            }
        }
    }
    Ok(metadata)
}

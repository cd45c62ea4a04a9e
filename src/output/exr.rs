//! OpenEXR: uncompressed scan lines of 32-bit floats.
//!
//! The file starts with the position of every line. Without compression those are known at once, so a poster streams,
//! even down a pipe. The `exr` crate's own writer seeks, and orders attributes by a hash map.

use exr::meta::attribute::{self, AttributeValue, ChannelDescription, ChannelList, LineOrder, SampleType, Text};
use exr::prelude::{Compression, IntegerBounds, Vec2};

use super::Layout;

const MAGIC: [u8; 4] = [0x76, 0x2f, 0x31, 0x01];
const VERSION: u32 = 2;
const LONG_NAMES: u32 = 1 << 10;
const LONGEST_SHORT_NAME: usize = 31;
/// A line starts with its number and its size.
const LINE_HEADER_BYTES: usize = 8;

/// The channels' names and their places in a pixel, in the alphabetical order of the file.
fn channels(layout: Layout) -> &'static [(&'static str, usize)] {
    &[("A", 3), ("B", 2), ("G", 1), ("R", 0)][usize::from(!layout.alpha)..]
}

pub fn header(layout: Layout, metadata: &[(String, String)]) -> exr::error::Result<Vec<u8>> {
    let [width, height] = layout.size.map(|side| side as usize);
    let window = AttributeValue::IntegerBounds(IntegerBounds::from_dimensions((width, height)));
    let channels = channels(layout).iter().map(|(name, _)| ChannelDescription::named(*name, SampleType::F32));
    let required = [
        ("channels", AttributeValue::ChannelList(ChannelList::new(channels.collect()))),
        ("compression", AttributeValue::Compression(Compression::Uncompressed)),
        ("dataWindow", window.clone()),
        ("displayWindow", window),
        ("lineOrder", AttributeValue::LineOrder(LineOrder::Increasing)),
        ("pixelAspectRatio", AttributeValue::F32(1.0)),
        ("screenWindowCenter", AttributeValue::FloatVec2(Vec2(0.0, 0.0))),
        ("screenWindowWidth", AttributeValue::F32(1.0)),
    ];
    let texts = metadata
        .iter()
        .map(|(key, text)| (key.as_str(), AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()))));
    let has_long_names = metadata.iter().any(|(key, _)| key.len() > LONGEST_SHORT_NAME);
    let mut header = [MAGIC, (VERSION | if has_long_names { LONG_NAMES } else { 0 }).to_le_bytes()].concat();
    for (name, value) in required.into_iter().chain(texts) {
        attribute::write(name.as_bytes(), &value, &mut header)?;
    }
    header.push(0);
    let (first_line, line_bytes) = (header.len() + height * size_of::<u64>(), LINE_HEADER_BYTES + layout.row_bytes());
    header.extend((0..height).flat_map(|y| ((first_line + y * line_bytes) as u64).to_le_bytes()));
    Ok(header)
}

/// Colours are multiplied by alpha, as the format defines them.
pub fn strip(layout: Layout, top: usize, rows: &[u8]) -> Vec<u8> {
    let mut lines = Vec::with_capacity(rows.len() + rows.len() / layout.row_bytes() * LINE_HEADER_BYTES);
    for (y, row) in (top..).zip(rows.chunks(layout.row_bytes())) {
        lines.extend([y, row.len()].into_iter().flat_map(|number| (number as u32).to_le_bytes()));
        for &(_, channel) in channels(layout) {
            lines.extend(row.as_chunks().0.chunks(layout.channels()).flat_map(|pixel| match pixel.get(3) {
                Some(&alpha) if channel < 3 => {
                    (f32::from_le_bytes(pixel[channel]) * f32::from_le_bytes(alpha)).to_le_bytes()
                }
                _ => pixel[channel],
            }));
        }
    }
    lines
}

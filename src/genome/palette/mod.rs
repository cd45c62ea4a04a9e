//! Colours: hexadecimal lists, flam3's numbered palettes and gradient files.

mod gradient;
pub mod hsv;
mod library;

use std::sync::Arc;

pub use gradient::{parse_gradient, read_gradient};
pub use library::Library;

use super::error::excerpt;
use super::{Cause, limits};

/// The entries of a [`Palette`](super::Palette).
pub type Colors = Arc<[[f64; 4]]>;

/// The length of a palette, unless a file says otherwise.
pub const STANDARD_LENGTH: usize = 256;

/// The bytes of one colour in a hexadecimal list. X is unused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hex {
    Rgb,
    Rgba,
    Xrgb,
}

impl Hex {
    /// Gives at least one colour.
    pub fn parse(self, text: &str) -> Result<Vec<[f64; 4]>, Cause> {
        if let Some(stray) = text.find(|c: char| !c.is_ascii_hexdigit() && !c.is_whitespace()) {
            let word = text[stray..].split_whitespace().next().unwrap_or_default();
            return Err(Cause::Palette(format!("the palette has `{}` among its hexadecimal digits", excerpt(word))));
        }
        let width = if self == Hex::Rgb { 6 } else { 8 };
        limits::PALETTE.count(text.bytes().filter(u8::is_ascii_hexdigit).count() / width)?;
        let mut digits = Vec::new();
        for line in text.lines().map(str::trim) {
            // Some builds of flam3 pad a byte with a space in place of a 0. That splits its line into uneven words.
            let is_padded = line.split_whitespace().any(|word| word.len() % 2 == 1) && !line.contains("  ");
            digits.extend((is_padded && line.len() % 2 == 1).then_some(0.0));
            digits.extend(line.chars().filter_map(|c| c.to_digit(16).or(is_padded.then_some(0))).map(f64::from));
        }
        if digits.is_empty() || digits.len() % width != 0 {
            let count = digits.len();
            return Err(Cause::Palette(format!(
                "the palette has {count} hexadecimal digits, but a colour takes {width}"
            )));
        }
        let color = |digits: &[f64]| {
            let byte = |at: usize| (digits[2 * at] * 16.0 + digits[2 * at + 1]) / 255.0;
            match self {
                Hex::Rgb => [byte(0), byte(1), byte(2), 1.0],
                Hex::Rgba => [0, 1, 2, 3].map(byte),
                Hex::Xrgb => [byte(1), byte(2), byte(3), 1.0],
            }
        };
        Ok(digits.chunks(width).map(color).collect())
    }
}

/// Interpolates the missing entries between their neighbours, round the end. Gives `None` if all are missing.
pub fn fill_gaps(entries: &[Option<[f64; 4]>]) -> Option<Colors> {
    let count = entries.len();
    let known: Vec<_> = entries.iter().enumerate().filter_map(|(index, entry)| Some((index, (*entry)?))).collect();
    let &(first, first_color) = known.first()?;
    let mut colors = vec![first_color; count];
    for (&(start, from), &(end, to)) in known.iter().zip(known[1..].iter().chain([&(first + count, first_color)])) {
        colors[start] = from;
        for index in start + 1..end {
            colors[index % count] = mix(from, to, (index - start) as f64 / (end - start) as f64);
        }
    }
    Some(colors.into())
}

fn mix<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|channel| from[channel] + share * (to[channel] - from[channel]))
}

/// Mixes two opaque colours, the short way round the circle of hues.
pub fn mix_hsv(from: [f64; 4], to: [f64; 4], share: f64) -> [f64; 4] {
    let [mut from, to] = [from, to].map(|[red, green, blue, _]| hsv::from_rgb([red, green, blue]));
    if (to[0] - from[0]).abs() > 3.0 {
        from[0] += 6f64.copysign(to[0] - from[0]);
    }
    let [red, green, blue] = hsv::to_rgb(mix(from, to, share));
    [red, green, blue, 1.0]
}

//! Gradient files: Ultra Fractal's `.ugr` and `.gradient`, which Apophysis shares, and Fractint's `.map`.

use std::path::Path;

use super::{Colors, STANDARD_LENGTH, fill_gaps};
use crate::genome::error::excerpt;
use crate::genome::{Cause, limits, xml};

/// The number of places in an Ultra Fractal gradient.
const PLACES: i64 = 400;

/// The gradient with this name or title in a `.ugr`, `.gradient` or `.map` file, or else its first.
pub fn read_gradient(path: impl AsRef<Path>, name: Option<&str>) -> Result<Colors, Cause> {
    parse_gradient(&limits::PALETTE_FILE_SIZE.read_file(path.as_ref())?, name)
}

/// [`read_gradient`] for a file's bytes.
pub fn parse_gradient(bytes: &[u8], name: Option<&str>) -> Result<Colors, Cause> {
    let text = xml::decode(bytes);
    match (text.to_ascii_lowercase().contains("index="), name) {
        (true, _) => parse_ugr(&text, name),
        (false, None) => parse_map(&text),
        (false, Some(_)) => Err(Cause::Palette("only .ugr and .gradient files hold named gradients".into())),
    }
}

/// A line is red, green and blue in 0..255, and then any comment.
fn parse_map(text: &str) -> Result<Colors, Cause> {
    let mut colors = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        // DOS ends a file with Control-Z.
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\x1a');
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        }
        let words = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty());
        let levels: Vec<_> =
            words.take(3).map_while(|word| word.parse::<u8>().ok()).map(|it| f64::from(it) / 255.0).collect();
        let [red, green, blue] = levels[..] else {
            let line = excerpt(line);
            return Err(Cause::Palette(format!("line {number}: expected three numbers in 0..255, not `{line}`")));
        };
        colors.push([red, green, blue, 1.0]);
        limits::PALETTE.count(colors.len())?;
    }
    if colors.is_empty() { Err(Cause::Palette("the file holds no colours".into())) } else { Ok(colors.into()) }
}

/// An entry is `name { gradient: title="..." index=0 color=255 ... }`.
fn parse_ugr(text: &str, wanted: Option<&str>) -> Result<Colors, Cause> {
    let entries = text.split_inclusive('}').filter_map(|entry| entry.split_once('{'));
    let mut names = Vec::new();
    for (before, body) in entries.filter(|(_, body)| body.to_ascii_lowercase().contains("index=")) {
        let name = before.trim().lines().last().unwrap_or_default().trim();
        let title = body.split_once("title=\"").and_then(|(_, rest)| rest.split_once('"')).map_or(name, |it| it.0);
        if wanted.is_none_or(|wanted| [name, title].iter().any(|known| known.eq_ignore_ascii_case(wanted))) {
            return parse_stops(body).map_err(|fault| Cause::Palette(format!("gradient `{}`: {fault}", excerpt(name))));
        }
        names.extend((names.len() < 20).then_some(name));
    }
    Err(Cause::Palette(match wanted.filter(|_| !names.is_empty()) {
        Some(wanted) => {
            format!("no gradient is named `{}`; the file starts with {}", excerpt(wanted), excerpt(&names.join(", ")))
        }
        None => "the file holds no gradient".into(),
    }))
}

/// Like Apophysis, this joins the stops with straight lines even if the gradient is marked smooth.
fn parse_stops(body: &str) -> Result<Colors, String> {
    let body = body.strip_suffix('}').ok_or("it is cut off")?.to_ascii_lowercase();
    let (mut entries, mut place) = ([None; STANDARD_LENGTH], None);
    for word in body.split_whitespace().take_while(|word| *word != "opacity:") {
        let Some((key @ ("index" | "color"), value)) = word.split_once('=') else { continue };
        let value: i64 = value.parse().map_err(|_| format!("expected a whole number in `{}`", excerpt(word)))?;
        if key == "index" {
            let share = value.rem_euclid(PLACES) as f64 / (PLACES - 1) as f64;
            place = Some((share * (STANDARD_LENGTH - 1) as f64).round() as usize);
        } else {
            let [red, green, blue] = [0, 8, 16].map(|shift| (value >> shift & 255) as f64 / 255.0);
            entries[place.take().ok_or("a color has no index")?] = Some([red, green, blue, 1.0]);
        }
    }
    fill_gaps(&entries).ok_or_else(|| "it has no colours".into())
}

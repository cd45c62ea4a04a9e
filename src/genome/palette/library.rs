//! flam3's numbered palettes.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Colors, Hex, hsv};
use crate::genome::{Cause, limits, xml};

/// Where a package and a build from source put the file.
const INSTALLED: [&str; 2] = ["/usr/share/flam3/flam3-palettes.xml", "/usr/local/share/flam3/flam3-palettes.xml"];

/// The palettes of `flam3-palettes.xml`.
pub struct Library(BTreeMap<i32, Colors>);

impl Library {
    /// Reads the file at a path, or else the one that flam3 installs.
    pub fn open(path: Option<&Path>) -> Result<Library, Cause> {
        let installed = INSTALLED.into_iter().map(Path::new).find(|path| path.is_file());
        let path = path.or(installed).unwrap_or(Path::new(INSTALLED[0]));
        limits::PALETTE_FILE_SIZE.read_file(path).and_then(|bytes| Library::parse(&bytes)).map_err(|cause| {
            Cause::Palette(format!(
                "numbered palettes need flam3-palettes.xml, and {} cannot be used: {cause}. Install the package \
                 flam3-palette, or take the file from https://github.com/scottdraves/flam3 and name it with --palettes \
                 or the variable flam3_palettes",
                path.display()
            ))
        })
    }

    /// Reads the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Library, Cause> {
        let text = xml::decode(bytes);
        let none = || Cause::Palette("it holds no numbered palette".into());
        let (start, _) = xml::tags(&text).find(|(_, name)| name.starts_with(char::is_alphabetic)).ok_or_else(none)?;
        let root = xml::parse(&text[start..], xml::Lines::new(&text, 1).at(start))
            .map_err(|problem| Cause::Palette(problem.to_string()))?;
        let mut palettes = BTreeMap::new();
        for element in &root.children {
            if let Some((Ok(number), data)) = element.get("number").map(str::parse).zip(element.get("data")) {
                palettes.insert(number, Hex::Xrgb.parse(data)?.into());
            }
        }
        if palettes.is_empty() { Err(none()) } else { Ok(Library(palettes)) }
    }

    /// The numbers of the palettes, in rising order.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = i32> {
        self.0.keys().copied()
    }

    /// A palette, with its hues shifted by `hue` turns.
    pub fn colors(&self, number: i32, hue: f64) -> Result<Colors, Cause> {
        let colors =
            self.0.get(&number).ok_or_else(|| Cause::Palette(format!("there is no palette number {number}")))?;
        let shift = |&[red, green, blue, alpha]: &[f64; 4]| {
            let [old, saturation, value] = hsv::from_rgb([red, green, blue]);
            let [red, green, blue] = hsv::to_rgb([old + 6.0 * hue.fract(), saturation, value]);
            [red, green, blue, alpha]
        };
        Ok(if hue.fract() == 0.0 { colors.clone() } else { colors.iter().map(shift).collect() })
    }
}

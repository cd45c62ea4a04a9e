//! The colours that a flame holds or names.

use super::Reader;
use crate::genome::palette::{self, Hex, STANDARD_LENGTH};
use crate::genome::xml::Element;
use crate::genome::{Cause, Colors, limits};

/// A palette as it is being read. An entry that stays `None` is interpolated.
type Entries = Vec<Option<[f64; 4]>>;

impl Reader<'_> {
    pub(super) fn colors(&mut self, flame: &Element, layer: &Element) -> Colors {
        if let Some(colors) = &self.document.options.palette {
            return colors.clone();
        }
        let mut entries = vec![None; STANDARD_LENGTH];
        if let Some(number) = self.report.integer(flame, "palette").filter(|&number| number != -1) {
            let hue = self.report.number(flame, "hue").unwrap_or(0.0);
            entries =
                self.numbered(number, hue, flame.line).map_or(entries, |it| it.iter().copied().map(Some).collect());
        } else {
            for child in &layer.children {
                match &*child.name {
                    "color" | "kiln_color" => self.color(child, &mut entries),
                    "palette" if ["index0", "index1", "blend"].iter().any(|key| child.has(key)) => {
                        self.mixed(child, &mut entries)
                    }
                    "palette" | "colors" => self.hex(child, &mut entries),
                    _ => None,
                };
            }
        }
        palette::fill_gaps(&entries).unwrap_or_else(|| {
            if self.report.errors.is_empty() {
                self.report.note("the flame has no palette, so it draws nothing but its background");
            }
            [[0.0; 4]; STANDARD_LENGTH].into()
        })
    }

    fn numbered(&mut self, number: i32, hue: f64, line: usize) -> Option<Colors> {
        self.report.check(line, self.document.library().and_then(|library| library.colors(number, hue)))
    }

    fn fail(&mut self, element: &Element, fault: String) -> Option<()> {
        self.report.check(element.line, Err(Cause::Palette(fault)))
    }

    /// `<color>` is on a scale of 255 and is multiplied by its alpha. `<kiln_color>` holds an entry just as it is.
    fn color(&mut self, element: &Element, entries: &mut Entries) -> Option<()> {
        let (Some(values), true) = (element.attribute("rgba").or(element.attribute("rgb")), element.has("index"))
        else {
            return self.fail(element, format!("<{}> needs an index, and rgb or rgba", element.name));
        };
        let index = self.report.integer(element, "index")?;
        let mut color = self.report.parse(values, |numbers, text| numbers.exactly(values.key.len(), text))?;
        color.push(self.report.number(element, "a").unwrap_or(255.0));
        let color = [color[0], color[1], color[2], color[3]];
        let [red, green, blue, alpha] = color.map(|value| value / 255.0);
        let count = entries.len();
        let Some(entry) = usize::try_from(index).ok().and_then(|index| entries.get_mut(index)) else {
            return self.fail(element, format!("colour index {index} is outside 0..{}", count - 1));
        };
        *entry = Some(if element.name == "color" { [red * alpha, green * alpha, blue * alpha, alpha] } else { color });
        Some(())
    }

    fn hex(&mut self, element: &Element, entries: &mut Entries) -> Option<()> {
        let layout = match element.attribute("format") {
            _ if element.name == "colors" => Hex::Xrgb,
            None => Hex::Rgb,
            Some(format) => self.report.parse(format, |_, text| match &*text.trim().to_ascii_lowercase() {
                "rgb" => Ok(Hex::Rgb),
                "rgba" => Ok(Hex::Rgba),
                "xrgb" => Ok(Hex::Xrgb),
                _ => Err("RGB or RGBA".into()),
            })?,
        };
        let stated = self.report.integer(element, "count");
        self.report.check(element.line, limits::PALETTE.check(stated.unwrap_or(0)))?;
        let colors = self.report.check(element.line, layout.parse(element.get("data").unwrap_or(&element.text)))?;
        if let Some(stated) = stated.filter(|&stated| usize::try_from(stated) != Ok(colors.len())) {
            return self.fail(element, format!("the palette has {} colours, but its count is {stated}", colors.len()));
        }
        let keeps_length = element.has("kiln_keep_length");
        entries.resize(if keeps_length { colors.len().max(entries.len()) } else { colors.len() }, None);
        entries.iter_mut().zip(colors).for_each(|(entry, color)| *entry = Some(color));
        Some(())
    }

    /// Two numbered palettes, mixed. For one that is not given flam3 takes a random one, and this takes number 0.
    fn mixed(&mut self, element: &Element, entries: &mut Entries) -> Option<()> {
        let [first, second] = [("index0", "hue0"), ("index1", "hue1")].map(|(index, hue)| {
            let number = self.report.integer(element, index).filter(|&number| number != -1).unwrap_or_else(|| {
                self.report.warn(Cause::Note("a random palette is read as number 0".into()).at(element.line));
                0
            });
            let hue = self.report.number(element, hue).unwrap_or(0.0);
            self.numbered(number, hue, element.line)
        });
        let share = self.report.number(element, "blend").unwrap_or(0.5);
        *entries = first?.iter().zip(&*second?).map(|(&from, &to)| Some(palette::mix_hsv(from, to, share))).collect();
        Some(())
    }
}

//! The xforms of a flame.

use super::Reader;
use crate::genome::error::excerpt;
use crate::genome::fields::{self, Numbers};
use crate::genome::xml::{Attribute, Element};
use crate::genome::{Cause, Layer, Motion, Palette, Xform, limits};

/// Attributes of an xform that have no bearing on a picture.
const INERT: &[&str] = &["name", "amw_amp", "var_order", "animate_origin"];

impl Reader<'_> {
    /// The flame's `<layer>` elements, or else the flame itself as the one layer. `palette` says how to look colours up.
    pub(super) fn layers(&mut self, flame: &Element, palette: &Palette) -> Vec<Layer> {
        let elements: Vec<_> = flame.children.iter().filter(|child| child.name == "layer").collect();
        if elements.is_empty() {
            return vec![self.layer(flame, flame, Layer::new(Vec::new(), palette.clone()))];
        }
        if let Some(xform) = flame.children.iter().find(|child| child.is_xform()) {
            self.report.error(Cause::Syntax("a flame with layers has an xform outside them".into()).at(xform.line));
        }
        if self.report.check(flame.line, limits::LAYERS.count(elements.len())).is_none() {
            return Vec::new();
        }
        let layer = |element: &Element| {
            let mut layer = Layer::new(Vec::new(), palette.clone());
            for attribute in &element.attributes {
                match fields::find(&mut fields::of_layer(&mut layer), &attribute.key) {
                    Some(field) => self.report.read(attribute, field),
                    None => self.unsupported(format!("`{}` on a layer", excerpt(attribute.name)), attribute.line),
                }
            }
            self.layer(flame, element, layer)
        };
        elements.into_iter().map(layer).collect()
    }

    fn unsupported(&mut self, what: String, line: usize) {
        self.report.error(Cause::Unsupported(what).at(line));
    }

    fn layer(&mut self, flame: &Element, element: &Element, mut layer: Layer) -> Layer {
        layer.palette.colors = self.colors(flame, element);
        for child in &element.children {
            let color = ((layer.xforms.len() + layer.finals.len()) % 2) as f64;
            let mut note = |note: String| self.report.warn(Cause::Note(note).at(child.line));
            match &*child.name {
                "xform" => layer.xforms.push(self.xform(child, color)),
                "finalxform" => layer.finals.push(self.xform(child, color)),
                "symmetry" => layer.xforms.extend(self.symmetry(child, element)),
                "color" | "colors" | "palette" | "kiln_color" | "xdata" => {}
                "flame_motion" => note("<flame_motion> is ignored: it changes only loops".into()),
                other => note(format!("the unknown element <{}> is ignored", excerpt(other))),
            }
            let counts = limits::XFORMS.count(layer.xforms.len()).and(limits::FINAL_XFORMS.count(layer.finals.len()));
            if self.report.check(child.line, counts).is_none() {
                return layer;
            }
        }
        if !self.exact {
            self.resolve(&mut layer);
        }
        self.solo(flame, &mut layer);
        layer
    }

    fn resolve(&mut self, layer: &mut Layer) {
        self.editor.resolve_layer(layer, self.report);
        if layer.finals.len() > 1 && !self.editor.has_effects() {
            self.report.refuse(Cause::Invalid("the flame has more than one final xform".into()));
        }
        for xform in &mut layer.finals {
            if xform.weight != 0.0 {
                self.report.note("the weight of a final xform is ignored");
            }
            (xform.weight, xform.chaos) = (0.0, Vec::new());
        }
        let count = layer.xforms.len();
        for index in 0..count {
            // Nothing leads to an xform of weight 0, so it does not matter that nothing can follow it.
            if layer.xforms[index].weight == 0.0 && layer.is_dead_end(index) {
                layer.xforms[index].chaos.clear();
            }
            let chaos = &mut layer.xforms[index].chaos;
            chaos.truncate(chaos.iter().take(count).rposition(|&factor| factor != 1.0).map_or(0, |last| last + 1));
        }
    }

    fn solo(&mut self, flame: &Element, layer: &mut Layer) {
        let Some(solo) = self.report.integer(flame, "soloxform").and_then(|solo| usize::try_from(solo).ok()) else {
            return;
        };
        if solo >= layer.xforms.len() {
            self.report.note(format!("soloxform hides every xform, because there is no xform {solo}"));
        }
        for (index, xform) in layer.xforms.iter_mut().enumerate() {
            if index != solo || self.editor.solo_is_opaque() {
                xform.opacity = f64::from(index == solo);
            }
        }
    }

    fn symmetry(&mut self, element: &Element, layer: &Element) -> Vec<Xform> {
        if !element.has("kind") {
            self.report.error(Cause::Syntax("<symmetry> has no kind".into()).at(element.line));
        }
        let mut kind = self.report.integer(element, "kind").unwrap_or(1);
        if kind == 0 {
            // flam3 draws a kind at random, but a file has to give the same picture every time.
            const COMMON: [i32; 7] = [2, -1, 3, -2, 4, -3, -4];
            kind = COMMON[layer.children.iter().take(64).filter(|child| child.is_xform()).count() % COMMON.len()];
            self.report.warn(Cause::Note(format!("the random symmetry is read as kind {kind}")).at(element.line));
        }
        let linear = self.editor.form("linear").expect("linear is a variation");
        let fits = self.report.check(element.line, limits::XFORMS.check(kind.unsigned_abs()));
        fits.map(|()| Xform::symmetry(kind, linear.flavor)).unwrap_or_default()
    }

    fn xform(&mut self, element: &Element, color: f64) -> Xform {
        let mut xform = Xform { color, ..Xform::default() };
        for child in &element.children {
            match &*child.name {
                "motion" => xform.motions.push(self.motion(child)),
                other => self.unsupported(format!("<{}> in an xform", excerpt(other)), child.line),
            }
            if self.report.check(child.line, limits::MOTIONS.count(xform.motions.len())).is_none() {
                break;
            }
        }
        let mut rest = self.numbers(element, &mut xform);
        for attribute in
            rest.extract_if(.., |it| matches!(&*it.key, "chaos" | "plotmode" | "motion_frequency" | "motion_function"))
        {
            match &*attribute.key {
                "chaos" => {
                    let most = limits::XFORMS.most as usize;
                    xform.chaos =
                        self.report.parse(attribute, |numbers, text| numbers.list(most, text)).unwrap_or_default();
                }
                "plotmode" if attribute.value.trim().eq_ignore_ascii_case("off") => xform.opacity = 0.0,
                "plotmode" => {}
                "motion_frequency" if self.report.numbers.one(&attribute.value) == Ok(0.0) => {}
                key => self.report.error(Cause::Syntax(format!("{key} belongs on a <motion>")).at(attribute.line)),
            }
        }
        let moved: Vec<_> =
            xform.motions.iter().flat_map(|it| &it.amplitude.terms).filter(|it| it.weight != 0.0).collect();
        xform.terms = self.terms(&rest, &moved);
        if !self.exact {
            xform.opacity = xform.opacity.max(0.0);
            self.editor.resolve_xform(&mut xform);
        }
        xform
    }

    fn motion(&mut self, element: &Element) -> Motion {
        let mut motion = Motion::default();
        let mut rest = self.numbers(element, &mut motion.amplitude);
        let mut fields = fields::of_motion(&mut motion);
        rest.retain(|attribute| {
            if matches!(&*attribute.key, "chaos" | "plotmode") {
                self.report
                    .error(Cause::Syntax(format!("a <motion> cannot have {}", attribute.key)).at(attribute.line));
                return false;
            }
            fields::find(&mut fields, &attribute.key).map(|field| self.report.read(attribute, field)).is_none()
        });
        drop(fields);
        motion.amplitude.terms = self.amplitudes(&rest);
        motion
    }

    /// Reads the numbers that xforms and motions have in common, and returns the other attributes.
    fn numbers<'a>(&mut self, element: &'a Element, xform: &mut Xform) -> Vec<&'a Attribute<'a>> {
        let mut rest = Vec::new();
        for attribute in element.attributes.iter().filter(|attribute| !INERT.contains(&&*attribute.key)) {
            if attribute.key == "symmetry" {
                let symmetry = self.report.parse(attribute, Numbers::one).unwrap_or_default();
                (xform.color_speed, xform.animate) = ((1.0 - symmetry) / 2.0, f64::from(symmetry <= 0.0));
            } else if attribute.key == "color" && attribute.value.split_whitespace().count() == 2 {
                // Old files have a second, unused colour coordinate.
                xform.color =
                    self.report.parse(attribute, |numbers, text| numbers.exactly(2, text)).map_or(0.0, |it| it[0]);
            } else if let Some(field) =
                fields::find_with(&mut fields::of_xform(xform), &attribute.key, self.editor.has_effects())
            {
                self.report.read(attribute, field);
            } else {
                rest.push(attribute);
            }
        }
        rest
    }
}

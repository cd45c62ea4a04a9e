//! Writes a genome as XML.

use super::dialect::Editor;
use super::fields::{self, EFFECT, FILTERS, Fields, SPLINES, spell};
use super::palette::STANDARD_LENGTH;
use super::read::FORM_WORDS;
use super::xml::{Attribute, Element, escape};
use super::{Curves, Genome, Layer, Motion, ReadOptions, Term, Xform};
use crate::variations::Form;

impl Genome {
    /// One well-formed `<flame>` element in the genome's dialect, with its palette. If the genome is
    /// [valid](Self::validate), reading the element gives an equal genome.
    pub fn to_xml(&self) -> String {
        let (marks, editor) = self.best_marks();
        let mut writer = Writer { editor: &*editor, out: String::new() };
        writer.flame(self, marks);
        let mut xml = writer.out;
        // An editor's adjustments on loading, such as rounding a power, would change some genomes.
        let read_back = super::read(xml.as_bytes(), &ReadOptions::default());
        if !read_back.is_ok_and(|flames| flames[0].genome.as_ref() == Ok(self)) {
            xml.insert_str(xml.find('>').expect("the flame has a tag"), " kiln_exact=\"1\"");
        }
        xml
    }

    /// The way of declaring the dialect under which the fewest variations need their flavour spelled out.
    fn best_marks(&self) -> (&'static [(&'static str, &'static str)], Box<dyn Editor>) {
        let profile = self.dialect.profile();
        let candidates = profile.marks.iter().map(|&marks| {
            let attributes = marks.iter().map(|&(name, value)| Attribute::new(name, value, 1)).collect();
            (marks, (profile.editor)(&Element { attributes, ..Element::default() }))
        });
        let misfits = |editor: &dyn Editor| {
            self.terms().filter(|term| term.form.flavor != editor.flavor(term.form.variation)).count()
        };
        candidates.min_by_key(|(_, editor)| misfits(&**editor)).expect("every dialect has marks")
    }
}

struct Writer<'a> {
    editor: &'a dyn Editor,
    out: String,
}

impl Writer<'_> {
    fn attribute(&mut self, name: &str, value: &str) {
        let spelled = self.editor.spell(name);
        self.out.extend([" ", spelled.as_deref().unwrap_or(name), "=\"", value, "\""]);
    }

    /// Writes the fields that differ from their defaults, and those that are `always` written.
    fn fields(&mut self, fields: Fields, defaults: Fields, always: impl Fn(&str) -> bool) {
        for ((name, field), (_, default)) in fields.iter().zip(&defaults) {
            let text = field.text();
            if always(name) || text != default.text() {
                self.attribute(name, &text);
            }
        }
    }

    fn flame(&mut self, genome: &Genome, marks: &[(&str, &str)]) {
        self.out += "<flame";
        self.attribute("name", &escape(&genome.name));
        marks.iter().for_each(|(name, value)| self.attribute(name, value));

        let (mut settings, mut defaults) = (Genome { layers: Vec::new(), ..genome.clone() }, self.editor.defaults());
        let selects = |word| FILTERS.contains(&(self.editor.filter(word), genome.filter.shape));
        let effects = self.editor.has_effects();
        let is_known = |word: &str| match word {
            "mitchell_smooth" | "sinepow5" | "sinepow10" | "sinepow15" => effects,
            // The others with an underscore are our own.
            _ => !word.contains('_'),
        };
        if let Some((word, _)) = FILTERS.iter().find(|(word, _)| is_known(word) && selects(word)) {
            self.attribute("filter_shape", &if effects { word.to_ascii_uppercase() } else { word.to_string() });
            defaults.filter.shape = genome.filter.shape;
        }
        let (settings, defaults) = (fields::of_genome(&mut settings), fields::of_genome(&mut defaults));
        let usual: Vec<_> =
            settings.iter().map(|(name, _)| *name).take_while(|name| *name != "hsv_rgb_palette_blend").collect();
        self.fields(settings, defaults, |name| usual.contains(&name) && !name.starts_with("kiln_"));
        match &genome.tone.curves {
            Some(Curves::Bezier(curves)) => self.attribute("curves", &spell(curves.as_flattened().as_flattened())),
            Some(Curves::Spline(curves)) => SPLINES
                .iter()
                .zip(curves)
                .for_each(|(name, points)| self.attribute(name, &spell(points.as_flattened()))),
            None => {}
        }

        let mut first = genome.layers.first().map_or(self.editor.palette(), |layer| layer.palette.clone());
        let mut default = self.editor.palette();
        self.fields(fields::of_palette(&mut first), fields::of_palette(&mut default), |name| name == "palette_mode");
        self.out += ">\n";
        for layer in &genome.layers {
            if genome.layers.len() == 1 && (layer.weight, layer.density) == (1.0, 1.0) {
                self.layer(layer);
            } else {
                self.out += "  <layer";
                let mut plain = Layer::new(Vec::new(), first.clone());
                self.fields(fields::of_layer(&mut layer.clone()), fields::of_layer(&mut plain), |_| false);
                self.out += ">\n";
                self.layer(layer);
                self.out += "  </layer>\n";
            }
        }
        self.out += "</flame>\n";
    }

    fn layer(&mut self, layer: &Layer) {
        layer.xforms.iter().for_each(|xform| self.xform("xform", xform));
        layer.finals.iter().for_each(|xform| self.xform("finalxform", xform));
        self.colors(&layer.palette.colors);
    }

    fn xform(&mut self, tag: &str, xform: &Xform) {
        self.out.extend(["   <", tag]);
        if self.editor.needs_symmetry() {
            self.attribute("symmetry", &spell(&[(1.0 - 2.0 * xform.color_speed).clamp(f64::MIN, f64::MAX)]));
        }
        let effects = self.editor.has_effects();
        let always = |name: &str| match name {
            "weight" => tag == "xform",
            "kiln_jwf_color_type" => effects,
            _ => !matches!(name, "post" | "var_color") && !name.starts_with(EFFECT),
        };
        self.fields(fields::of_xform(&mut xform.bare()), fields::of_xform(&mut Xform::default()), always);
        self.terms(&xform.terms, false);
        if !xform.chaos.is_empty() {
            self.attribute("chaos", &spell(&xform.chaos));
        }
        if xform.motions.is_empty() {
            self.out += "/>\n";
            return;
        }
        self.out += ">\n";
        for motion in &xform.motions {
            self.out += "      <motion";
            let (mut motion, mut still) = (motion.clone(), Motion::default());
            self.fields(fields::of_motion(&mut motion), fields::of_motion(&mut still), |name| name != "motion_offset");
            self.fields(fields::of_xform(&mut motion.amplitude), fields::of_xform(&mut still.amplitude), |_| false);
            self.terms(&motion.amplitude.terms, true);
            self.out += "/>\n";
        }
        self.out.extend(["   </", tag, ">\n"]);
    }

    fn terms(&mut self, terms: &[Term], are_amplitudes: bool) {
        let mut written = Vec::new();
        for term in terms {
            let (name, named) = self.name_of(term.form);
            written.push(named);
            let repeat = match written.iter().filter(|&&earlier| earlier == named).count() {
                1 => String::new(),
                count => format!(".{count}"),
            };
            self.attribute(&format!("{name}{repeat}"), &spell(&[term.weight]));
            for (param, value) in named.variation.params.iter().zip(&term.params) {
                let default = if are_amplitudes { 0.0 } else { self.editor.default_param(named.variation, param) };
                let attribute = named.attribute(param);
                let lacks = self.editor.lacks(&attribute) || param.only_jwildfire && !self.editor.has_effects();
                if *value != default || !lacks {
                    self.attribute(&format!("{attribute}{repeat}"), &spell(&[*value]));
                }
            }
            let changed = |change: fn(&mut Form), mut form| (change(&mut form), form).1;
            let needed = FORM_WORDS
                .iter()
                .filter(|(_, it)| changed(*it, term.form) == term.form && changed(*it, named) != named);
            let words: Vec<_> = needed.map(|(word, _)| *word).collect();
            if !words.is_empty() {
                self.attribute(&format!("{}_kiln_form{repeat}", named.name()), &words.join(" "));
            }
        }
    }

    /// The attribute for a variation's weight, and the form that it is read as.
    fn name_of(&self, form: Form) -> (String, Form) {
        let read = |name: String| self.editor.form(&name.to_ascii_lowercase()).map(|named| (name, named));
        let mut candidates = ["pre_blur".into(), form.name()].into_iter().filter_map(read);
        candidates
            .find(|(_, named)| (named.variation, named.stage) == (form.variation, form.stage))
            .or_else(|| read(form.variation.name.into()))
            .unwrap_or_else(|| (form.name(), form))
    }

    /// Writes the nearest palette that the editors can read, and then each entry that differs from it.
    fn colors(&mut self, colors: &[[f64; 4]]) {
        let opaque = |levels: [f64; 3]| [levels[0] / 255.0, levels[1] / 255.0, levels[2] / 255.0, 1.0];
        let levels = |color: &[f64; 4]| [0, 1, 2].map(|channel| (color[channel] * 255.0).clamp(f64::MIN, f64::MAX));
        let bytes = |color: &[f64; 4]| levels(color).map(|level| level.round().clamp(0.0, 255.0));
        let as_hex = colors.len() != STANDARD_LENGTH || colors.iter().all(|color| opaque(bytes(color)) == *color);
        // Of the levels that give a channel back, flam3's six digits are the shortest.
        let short =
            |level: f64, channel| Some((level * 1e3).round() / 1e3).filter(|it| it / 255.0 == channel).unwrap_or(level);
        let written = |color: &[f64; 4]| match as_hex {
            true => bytes(color),
            false => std::array::from_fn(|channel| short(levels(color)[channel], color[channel])),
        };
        if as_hex {
            self.out += &format!("   <palette count=\"{}\" format=\"RGB\">", colors.len());
            for row in colors.chunks(8) {
                self.out += "\n      ";
                self.out.extend(row.iter().flat_map(bytes).map(|byte| format!("{:02X}", byte as u8)));
            }
            self.out += "\n   </palette>\n";
        }
        for (index, color) in colors.iter().enumerate() {
            if !as_hex {
                self.out += &format!("   <color index=\"{index}\" rgb=\"{}\"/>\n", spell(&written(color)));
            }
            if opaque(written(color)) != *color {
                self.out += &format!("   <kiln_color index=\"{index}\" rgba=\"{}\"/>\n", spell(color));
            }
        }
    }
}

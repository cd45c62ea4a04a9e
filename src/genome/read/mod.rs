//! Turns one flame's tree into a genome.

mod colors;
mod layer;
mod report;
mod settings;
mod terms;

pub use report::Report;
pub use settings::check_overrides;
pub use terms::{FORM_WORDS, PRIORITY, split_repeat};

use super::dialect::Editor;
use super::document::Entry;
use super::fields::SPLINES;
use super::xml::{self, Attribute, Element};
use super::{Dialect, Document, Flame, Genome, Problem, ReadError, limits};

/// The reading of one flame.
struct Reader<'a> {
    document: &'a Document,
    editor: &'a dyn Editor,
    /// The flame is marked `kiln_exact`, so none of the editor's adjustments apply.
    exact: bool,
    report: &'a mut Report,
}

pub fn read_flame(document: &Document, index: usize, entry: &Entry) -> Flame {
    let options = &document.options;
    let mut report = Report::new(entry.line, options.ignore_unknown);
    let tree = parse(document.source(entry), entry.line).map_err(|problem| report.error(problem)).ok();
    let detected = match &tree {
        Some(flame) => Dialect::detect(flame),
        None => Dialect::detect(&xml::parse_tag(document.source(entry), entry.line).unwrap_or_default()),
    };
    let dialect = options.dialect.unwrap_or(detected);
    let genome = tree.and_then(|mut flame| {
        flame.attributes.retain(|attribute| attribute.key != "kiln_exact" || dialect == detected);
        read_genome(document, entry, flame, dialect, &mut report)
    });

    let name = genome.as_ref().map_or(&entry.name, |genome| &genome.name).clone();
    let Report { errors, warnings, .. } = report;
    let genome = genome.filter(|_| errors.is_empty());
    let genome = genome.ok_or_else(|| ReadError { flame: Some((index, name.clone())), problems: errors });
    Flame { index, line: entry.line, name, dialect, warnings, genome }
}

fn parse(source: &str, line: usize) -> Result<Element<'_>, Problem> {
    limits::FLAME_SIZE.count(source.len()).map_err(|cause| cause.at(line))?;
    xml::parse(source, line)
}

/// Gives `None` only after reporting an error.
fn read_genome<'a>(
    document: &'a Document,
    entry: &Entry,
    mut flame: Element<'a>,
    dialect: Dialect,
    report: &mut Report,
) -> Option<Genome> {
    let overrides = document.options.overrides.iter().map(|(name, value)| Attribute::new(name, value, entry.line));
    let overrides = Element { attributes: overrides.collect(), ..Element::default() };
    let attributes = [&flame.attributes[..], &overrides.attributes].concat();
    let editor = (dialect.profile().editor)(&Element { attributes, ..Element::default() });
    let exact = flame.get("kiln_exact") == Some("1");
    report.numbers.commas =
        flame.children.iter().flat_map(|child| child.children.iter().chain([child])).any(has_decimal_comma);
    if !exact {
        editor.restate(&mut flame, report);
        if !report.errors.iter().all(|problem| problem.cause.can_be_ignored()) {
            return None;
        }
    }

    let mut reader = Reader { document, editor: &*editor, exact, report };
    let mut genome = Genome { time: entry.earlier_time, ..editor.defaults() };
    let mut palette = editor.palette();
    reader.settings(&flame, false, &mut genome, &mut palette);
    reader.settings(&overrides, true, &mut genome, &mut palette);
    if overrides.has("curves") {
        flame.remove(&SPLINES);
    }
    flame.attributes.extend(overrides.attributes);
    genome.tone.curves = reader.curves(&flame);
    genome.layers = reader.layers(&flame, &palette);
    // A value that could not be read would only be blamed a second time.
    if report.errors.iter().all(|problem| problem.cause.can_be_ignored()) {
        genome.faults().into_iter().for_each(|cause| report.refuse(cause));
    }
    Some(genome)
}

fn has_decimal_comma(xform: &Element) -> bool {
    xform.is_xform()
        && ["weight", "color", "coefs"].iter().any(|key| xform.get(key).is_some_and(|value| value.contains(',')))
}

//! A file of flames, each of which is read on its own and only when asked for.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::error::{describe, excerpt};
use super::read::{check_overrides, read_flame};
use super::{Cause, Colors, Dialect, Genome, Library, Problem, ReadError, embedded, limits, xml};

/// How other files that hold flames begin, and what to do with them.
const OTHER_FILES: [(&[u8], &str); 3] = [
    (&crate::histogram::MAGIC, "this is a histogram, which `flamekiln tonemap` reads"),
    (b"\x1f\x8b", "this is a gzip file: unpack it first"),
    (b"PK\x03\x04", "this is a zip file: unpack it first"),
];

/// How to read flames.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Replaces the detected dialect.
    pub dialect: Option<Dialect>,
    /// Leave out unknown variations and unsupported settings, with a warning.
    pub ignore_unknown: bool,
    /// flam3's file of numbered palettes. By default it is looked for where flam3 installs it.
    pub palettes: Option<PathBuf>,
    /// Replaces the colours of every flame: see [`read_gradient`](super::read_gradient).
    pub palette: Option<Colors>,
    /// Attributes and values that replace those of every `<flame>`.
    pub overrides: Vec<(String, String)>,
}

impl ReadOptions {
    /// Refuses an override that names no setting, or whose value does not suit it. Reading starts with this.
    pub fn check(&self) -> Result<(), Cause> {
        check_overrides(&self.overrides)
    }
}

/// One flame of a file.
#[derive(Clone, Debug)]
pub struct Flame {
    /// Its position in the file, from 0.
    pub index: usize,
    /// The line on which it starts, from 1.
    pub line: usize,
    pub name: String,
    pub dialect: Dialect,
    pub warnings: Vec<Problem>,
    pub genome: Result<Genome, ReadError>,
}

impl Flame {
    /// One of its warnings or problems on a line of its own, as in `line 7: flame 0 "name": cause`.
    pub fn describe(&self, problem: &Problem) -> String {
        describe(Some((self.index, &self.name)), problem)
    }
}

/// Reads every flame of a flame file, or of a PNG file that carries one. A bad flame spoils no other.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Vec<Flame>, ReadError> {
    Ok(Document::new(bytes, options)?.flames().collect())
}

/// [`read`] for the file at a path.
pub fn read_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Vec<Flame>, ReadError> {
    Ok(Document::open(path, options)?.flames().collect())
}

/// A file whose flames have been found but not yet read. It has at least one.
pub struct Document {
    text: String,
    entries: Vec<Entry>,
    /// The name of the element around the flames, if it is never closed.
    open_root: Option<String>,
    pub(super) options: ReadOptions,
    library: OnceLock<Result<Library, Cause>>,
}

pub(super) struct Entry {
    /// From this flame's start to the next one's.
    range: Range<usize>,
    pub line: usize,
    pub name: String,
    /// The time of the last earlier flame that states one.
    pub earlier_time: f64,
}

impl Document {
    /// Finds the flames in a file's bytes.
    pub fn new(bytes: &[u8], options: &ReadOptions) -> Result<Document, ReadError> {
        options.check()?;
        limits::FILE_SIZE.count(bytes.len())?;
        if let Some((_, cause)) = OTHER_FILES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
            return Err(Cause::NoFlame(cause).into());
        }
        let text = match bytes.starts_with(embedded::PNG_SIGNATURE) {
            true => embedded::genome_of(bytes)?,
            false => xml::decode(bytes),
        };
        let (starts, open_root) = find_flames(&text)?;
        let entries = index(&text, &starts);
        Ok(Document { text, entries, open_root, options: options.clone(), library: OnceLock::new() })
    }

    /// Finds the flames in the file at a path.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document, ReadError> {
        Document::new(&limits::FILE_SIZE.read_file(path.as_ref())?, options)
    }

    /// Finds the flames in a stream.
    pub fn from_reader(source: impl Read, options: &ReadOptions) -> Result<Document, ReadError> {
        Document::new(&limits::FILE_SIZE.read(source)?, options)
    }

    /// The number of flames.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The names of the flames, as the file has them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    /// Reads one flame. Panics unless `index` is below [`count`](Self::count).
    pub fn flame(&self, index: usize) -> Flame {
        let mut flame = read_flame(self, index, &self.entries[index]);
        if let Some(root) = self.open_root.as_ref().filter(|_| index + 1 == self.count() && flame.genome.is_ok()) {
            let note = format!("<{root}> is not closed: the file may be cut off after this flame");
            flame.warnings.push(Cause::Note(note).at(flame.line));
        }
        flame
    }

    /// Reads each flame in turn.
    pub fn flames(&self) -> impl Iterator<Item = Flame> {
        (0..self.count()).map(|index| self.flame(index))
    }

    /// The attributes that a `<flame>` states, with lower-case names. This suits a template, which has no xforms.
    pub fn attributes(&self, index: usize) -> Result<Vec<(String, String)>, ReadError> {
        let entry = &self.entries[index];
        let tag = xml::parse_tag(self.source(entry), entry.line)
            .map_err(|problem| ReadError { flame: Some((index, entry.name.clone())), problems: vec![problem] })?;
        Ok(tag.attributes.into_iter().map(|attribute| (attribute.key.into(), attribute.value.into())).collect())
    }

    pub(super) fn source(&self, entry: &Entry) -> &str {
        &self.text[entry.range.clone()]
    }

    pub(super) fn library(&self) -> Result<&Library, Cause> {
        self.library.get_or_init(|| Library::open(self.options.palettes.as_deref())).as_ref().map_err(Cause::clone)
    }
}

/// Where each flame starts, and the name of the root element if it is left open.
fn find_flames(text: &str) -> Result<(Vec<usize>, Option<String>), Cause> {
    let (mut starts, mut root) = (Vec::new(), None);
    for (position, name) in xml::tags(text) {
        if name.eq_ignore_ascii_case("flame") || name.eq_ignore_ascii_case("jwf-flame") {
            starts.push(position);
            limits::FLAMES.count(starts.len())?;
        } else if starts.is_empty() && name.starts_with(char::is_alphabetic) {
            root = root.or(Some(name));
        } else if name.strip_prefix('/').zip(root).is_some_and(|(name, root)| name.eq_ignore_ascii_case(root)) {
            root = None;
        }
    }
    if starts.is_empty() {
        return Err(Cause::NoFlame(match text.trim_start() {
            "" => "the file is empty",
            rest if rest.contains("<IFS") => "Chaotica's own format is not supported",
            _ => "the file has no <flame> element",
        }));
    }
    Ok((starts, root.map(excerpt)))
}

fn index(text: &str, starts: &[usize]) -> Vec<Entry> {
    let (mut lines, mut time) = (xml::Lines::new(text, 1), 0.0);
    let ends = starts[1..].iter().copied().chain([text.len()]);
    let entry = |(&start, end): (&usize, usize)| {
        let line = lines.at(start);
        // A tag that cannot be parsed is reported when its flame is read.
        let tag = xml::parse_tag(&text[start..end], line).unwrap_or_default();
        let name = tag.attribute("name").map_or("", |name| &name.value);
        let entry = Entry { range: start..end, line, name: xml::legal(name), earlier_time: time };
        time = tag.get("time").and_then(|text| text.parse().ok()).filter(|t: &f64| t.is_finite()).unwrap_or(time);
        entry
    };
    starts.iter().zip(ends).map(entry).collect()
}

//! Turns `-o PATH` into a destination for each picture of a run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf, is_separator};

use super::file::{is_special, resolve};
use super::{Destination, Error, Format};

/// Two of these, a number and an extension fit the 255 bytes that file systems allow a name.
const LONGEST_PART: usize = 100;
const MOST_DIGITS: usize = 20;

/// What `-o PATH` means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Stdout,
    File(PathBuf),
    Folder(PathBuf),
    /// A number, padded with zeros to `digits`, between two texts.
    Pattern {
        before: String,
        digits: usize,
        after: String,
    },
}

impl Target {
    /// Without a path it is the current folder. A path is a folder if it is one already, ends in a slash, or is new and
    /// has no extension. It is a pattern if it holds `%d` or the like of `%05d`; any other `%` is plain text.
    pub fn parse(path: Option<&Path>) -> Result<Target, Error> {
        let Some(path) = path else { return Ok(Target::Folder(PathBuf::new())) };
        let text = path.to_string_lossy();
        let mut numbers = text.match_indices('%').filter_map(|(at, _)| {
            let (digits, after) = text[at + 1..].split_once(|c: char| !c.is_ascii_digit())?;
            // Without padding and before a letter it is the start of a word, as in `50%done` or `a%20dog`.
            let is_word = !digits.starts_with('0') && after.starts_with(char::is_alphabetic);
            (text[at + 1 + digits.len()..].starts_with('d') && !is_word).then_some((&text[..at], digits, after))
        });
        let refuse = |problem: &str| Err(Error::Usage(format!("the output {text} {problem}")));
        if text == "-" {
            Ok(Target::Stdout)
        } else if path.is_dir() || text.ends_with(is_separator) {
            Ok(Target::Folder(path.into()))
        } else if let Some((before, digits, after)) = numbers.next() {
            match format!("0{digits}").parse() {
                _ if numbers.next().is_some() => refuse("has more than one place for a number"),
                _ if path.to_str().is_none() => refuse("is a pattern, and so has to be UTF-8"),
                Ok(digits @ ..=MOST_DIGITS) => {
                    Ok(Target::Pattern { before: before.into(), digits, after: after.into() })
                }
                _ => refuse(&format!("asks for more than {MOST_DIGITS} digits")),
            }
        } else if path.extension().is_none() && !path.exists() {
            Ok(Target::Folder(path.into()))
        } else {
            Ok(Target::File(path.into()))
        }
    }

    /// The format that the extension picks, or `None` if there is no extension.
    pub fn format(&self) -> Result<Option<Format>, Error> {
        let path = match self {
            Target::Stdout | Target::Folder(_) => return Ok(None),
            Target::File(path) => path.clone(),
            Target::Pattern { after, .. } => format!("0{after}").into(),
        };
        path.extension().map(|_| Format::from_path(&path)).transpose()
    }

    /// Refuses, before any is drawn, to send several pictures to one plain file.
    pub fn check_count(&self, pictures: usize) -> Result<(), Error> {
        match self {
            Target::File(path) if pictures > 1 && !is_special(path) => Err(Error::Usage(format!(
                "several pictures cannot all go to {}: give a folder, or a pattern such as out/%05d.png",
                path.display()
            ))),
            _ => Ok(()),
        }
    }
}

/// Hands out the destinations of one run. None is an input or has been handed out before.
pub struct Names {
    target: Target,
    extension: &'static str,
    inputs: HashSet<String>,
    outputs: HashSet<String>,
    /// How many names were tried for each stem, so that thousands of flames of one name take linear time.
    tries: HashMap<String, usize>,
    pictures: usize,
}

impl Names {
    /// `format` gives the extension of the names that are made up in a folder.
    pub fn new(target: Target, format: Format, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Names {
        let inputs = inputs.into_iter().map(|input| identity(input.as_ref())).collect();
        let (outputs, tries) = Default::default();
        Names { target, extension: format.extension(), inputs, outputs, tries, pictures: 0 }
    }

    /// The destination of a still from the file `input`. `number` goes in a pattern. `flame` is the index and name of
    /// the flame if the file holds several: in a folder they make `input-name.png`, or `input-index.png` for no name.
    pub fn still(&mut self, number: u64, input: &Path, flame: Option<(usize, &str)>) -> Result<Destination, Error> {
        let flame = flame.map(|(index, name)| safe_part(name).unwrap_or_else(|| index.to_string()));
        self.next(number, input, flame)
    }

    /// The destination of a frame of the animation in `input`: in a folder, `input-00042.png`.
    pub fn frame(&mut self, number: u64, input: &Path) -> Result<Destination, Error> {
        self.next(number, input, Some(format!("{number:05}")))
    }

    /// Takes a path for an output, such as a report or a video, unless it is an input or another output.
    pub fn claim(&mut self, path: &Path) -> Result<Destination, Error> {
        let identity = identity(path);
        let clash = match () {
            _ if is_special(path) => None,
            _ if self.inputs.contains(&identity) => Some("an input"),
            _ => (!self.outputs.insert(identity)).then_some("another output"),
        };
        match clash {
            Some(clash) => Err(Error::Usage(format!("writing {} would overwrite {clash}", path.display()))),
            None => Ok(Destination::File(path.into())),
        }
    }

    fn next(&mut self, number: u64, input: &Path, suffix: Option<String>) -> Result<Destination, Error> {
        self.pictures += 1;
        self.target.check_count(self.pictures)?;
        match self.target.clone() {
            Target::Stdout => Ok(Destination::Stdout),
            Target::File(path) => self.claim(&path),
            Target::Pattern { before, digits, after } => {
                self.claim(format!("{before}{number:0digits$}{after}").as_ref())
            }
            Target::Folder(folder) => {
                let file = input.file_stem().and_then(|stem| safe_part(&stem.to_string_lossy()));
                let file = file.unwrap_or_else(|| "flame".into());
                Ok(self.unused(&folder, &unreserved(suffix.map_or(file.clone(), |suffix| format!("{file}-{suffix}")))))
            }
        }
    }

    /// The first of `stem`, `stem-2`, `stem-3`... that is free.
    fn unused(&mut self, folder: &Path, stem: &str) -> Destination {
        loop {
            let name = match *self.tries.entry(stem.to_lowercase()).and_modify(|tries| *tries += 1).or_insert(1) {
                1 => format!("{stem}.{}", self.extension),
                tries => format!("{stem}-{tries}.{}", self.extension),
            };
            if let Ok(destination) = self.claim(&folder.join(name)) {
                return destination;
            }
        }
    }
}

/// Equal for two paths to one file. Case is ignored everywhere, so that a run gives the same names on every system.
fn identity(path: &Path) -> String {
    resolve(path).unwrap_or_else(|_| path.into()).to_string_lossy().to_lowercase()
}

/// The text as part of a file name that is plain to every system and shell, if anything is left of it.
fn safe_part(text: &str) -> Option<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    let trimmed = joined.trim_start_matches(['.', '-', '_']);
    let part = trimmed[..trimmed.floor_char_boundary(LONGEST_PART)].trim_end_matches('.');
    (!part.is_empty()).then(|| part.into())
}

/// Windows takes these names for devices, whatever follows a dot.
fn unreserved(stem: String) -> String {
    let first = stem.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_reserved = match first.split_at_checked(3) {
        Some(("con" | "prn" | "aux" | "nul", "")) => true,
        Some(("com" | "lpt", port)) => port.chars().count() == 1 && port.chars().all(char::is_numeric),
        _ => false,
    };
    if is_reserved { format!("_{stem}") } else { stem }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(path: impl AsRef<Path>) -> Target {
        Target::parse(Some(path.as_ref())).unwrap()
    }

    fn names(output: &str) -> Names {
        Names::new(target(output), Format::Png, ["in/a.flame"])
    }

    fn file(path: &str) -> Destination {
        Destination::File(path.into())
    }

    #[test]
    fn a_path_is_a_file_a_folder_a_pattern_or_stdout() {
        assert_eq!(target("-"), Target::Stdout);
        for path in ["a.png", "100%.png", "50%done.png", "a%20dog.png"] {
            assert_eq!(target(path), Target::File(path.into()));
        }
        for path in ["src", "new", "new.d/", "."] {
            assert_eq!(target(path), Target::Folder(path.into()));
        }
        assert_eq!(names("o/%05d.png").frame(42, "a".as_ref()).unwrap(), file("o/00042.png"));
        assert_eq!(names("5%/%d/a.png").still(7, "a".as_ref(), None).unwrap(), file("5%/7/a.png"));
        assert_eq!(target("a.%04d.exr").format().unwrap(), Some(Format::Exr));
        assert_eq!(target("a.b/%d").format().unwrap(), None);
        assert!(target("a.bmp").format().is_err());
        for path in ["%d-%d.png", "%0999999999999999999999d.png"] {
            assert!(Target::parse(Some(path.as_ref())).is_err());
        }
    }

    #[test]
    fn default_names_come_from_the_file_and_the_flame() {
        let mut names = Names::new(Target::parse(None).unwrap(), Format::Ppm, ["-"]);
        assert_eq!(names.still(0, "in/a.b.flame".as_ref(), None).unwrap(), file("a.b.ppm"));
        assert_eq!(names.still(1, "-".as_ref(), None).unwrap(), file("flame.ppm"));
        assert_eq!(names.still(2, "NUL.x.flame".as_ref(), None).unwrap(), file("_NUL.x.ppm"));
        assert_eq!(names.frame(12, "loop.flam3".as_ref()).unwrap(), file("loop-00012.ppm"));
    }

    #[test]
    fn flames_get_safe_and_distinct_names() {
        let (long, cut) = ("火".repeat(200), "火".repeat(33));
        let cases = [
            ("Red Sun", "Red_Sun"),
            ("red/sun", "red_sun-2"),
            ("Red_Sun-2", "Red_Sun-2-2"),
            ("", "3"),
            ("../../up", "up"),
            ("C:\\x\u{1b}[0m*?.", "C_x_0m_"),
            ("..", "6"),
            (&long, &cut),
        ];
        let mut names = names("out/");
        for (index, (name, expected)) in cases.into_iter().enumerate() {
            let destination = names.still(0, "a.flame".as_ref(), Some((index, name))).unwrap();
            assert_eq!(destination, file(&format!("out/a-{expected}.png")));
        }
    }

    #[test]
    fn nothing_is_overwritten() {
        let refusal = |result: Result<Destination, Error>| result.unwrap_err().to_string();
        assert!(refusal(names("-").claim("in/new/../a.flame".as_ref())).contains("an input"));
        let mut one = names("one.png");
        one.still(0, "a".as_ref(), None).unwrap();
        assert!(refusal(one.claim("./one.png".as_ref())).contains("another output"));
        assert!(refusal(one.still(1, "a".as_ref(), None)).contains("give a folder"));
        let mut beside = Names::new(target("in/"), Format::Png, ["in/a.png"]);
        assert_eq!(beside.still(0, "in/a.png".as_ref(), None).unwrap(), file("in/a-2.png"));
    }

    #[cfg(unix)]
    #[test]
    fn a_device_takes_any_number_of_pictures() {
        let mut names = names("/dev/null");
        for number in 0..2 {
            assert_eq!(names.frame(number, "a".as_ref()).unwrap(), file("/dev/null"));
        }
    }
}

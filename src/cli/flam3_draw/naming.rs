//! flam3's file names, changed only where one picture would overwrite another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flamekiln::output::{Destination, Format, Names, Target};

use crate::cli::flam3_genome::environment;
use crate::cli::say;
use crate::cli::studio::stream_of;

/// flam3 keeps this many bytes of a flame's name.
const LONGEST_NAME: usize = 63;

pub struct Naming {
    inputs: Vec<PathBuf>,
    format: Format,
    out: Option<PathBuf>,
    prefix: OsString,
    explained: std::sync::Once,
}

impl Naming {
    pub fn read(inputs: Vec<PathBuf>, format: Format) -> Naming {
        let (out, prefix) = (environment::path("out"), environment::path("prefix").unwrap_or_default().into());
        Naming { inputs, format, out, prefix, explained: std::sync::Once::new() }
    }

    /// Where `out` is a device or a pipe, such as /dev/stdout, which takes every picture in turn.
    pub fn stream(&self) -> Option<Destination> {
        stream_of(&Target::File(self.out.clone()?))
    }

    /// A list in which only the inputs are taken.
    pub fn names(&self) -> Names {
        Names::new(Target::Stdout, self.format, &self.inputs)
    }

    /// The picture's file, which is called `name` unless that is empty.
    pub fn destination(&self, number: i64, name: &str, is_last: bool, names: &mut Names) -> Result<Destination> {
        let extension = self.format.extension();
        let path = match &self.out {
            Some(out) if is_last || self.stream().is_some() => out.clone(),
            Some(out) => {
                let path = numbered(out, number);
                self.explained.call_once(|| {
                    let (out, path) = (out.display(), path.display());
                    say(format_args!("warning: {out} gets the last picture, and the others go to the like of {path}"));
                });
                path
            }
            None => {
                let mut path = self.prefix.clone();
                path.push(format!("{number:05}.{extension}"));
                let path =
                    if name.is_empty() { path.into() } else { PathBuf::from(format!("{}.{extension}", plain(name))) };
                match names.claim(&path) {
                    Ok(destination) => return Ok(destination),
                    Err(clash) => say(format_args!("warning: {clash}, so the picture's number is added to its name")),
                }
                numbered(&path, number)
            }
        };
        Ok(names.claim(&path)?)
    }
}

/// `a.png` as `a-00007.png`.
fn numbered(path: &Path, number: i64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:05}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// A flame's name as flam3 spells it, but never reaching into another folder.
fn plain(name: &str) -> String {
    let is_unfit =
        |c: char| c == ' ' || c.is_control() || std::path::is_separator(c) || cfg!(windows) && "<>:\"|?*".contains(c);
    name[..name.floor_char_boundary(LONGEST_NAME)].replace(is_unfit, "_")
}

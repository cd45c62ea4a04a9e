//! The options that say which flames to read, and how.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flamekiln::genome::{self, Dialect, Document, Flame, Genome, ReadError, ReadOptions};
use flamekiln::output::{Format, Names, Target};

const HEADING: &str = "Reading";

#[derive(clap::Args, Clone, Debug, Default)]
pub struct Input {
    /// Read flames as this editor does, whichever wrote them
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = HEADING)]
    pub dialect: Option<Dialect>,
    /// Leave out unknown variations and unsupported settings, with a warning
    #[arg(long, help_heading = HEADING)]
    pub ignore_unknown: bool,
    /// flam3's file of numbered palettes [default: where flam3 installs it]
    #[arg(long, value_name = "FILE", env = "flam3_palettes", help_heading = HEADING)]
    pub palettes: Option<PathBuf>,
    /// Take the colours from a .ugr, .gradient or .map file: the gradient NAME, or the first
    #[arg(long, value_name = "FILE[:NAME]", help_heading = HEADING)]
    pub palette: Option<String>,
    /// Replace an attribute of every flame, such as gamma=2.2; may be repeated
    #[arg(long, value_name = "ATTR=VALUE", value_parser = parse_setting, help_heading = HEADING)]
    pub set: Vec<(String, String)>,
}

fn parse_setting(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected ATTR=VALUE")?;
    let setting = (name.trim().to_string(), value.to_string());
    ReadOptions { overrides: vec![setting.clone()], ..ReadOptions::default() }.check()?;
    Ok(setting)
}

impl Input {
    /// The file and the gradient's name that `--palette` gives.
    fn gradient(&self) -> Option<(&str, Option<&str>)> {
        let text = self.palette.as_deref()?;
        // A path may hold a colon too, as on Windows.
        let mut splits = text.match_indices(':').map(|(at, _)| (&text[..at], Some(&text[at + 1..])));
        Some(splits.rfind(|(path, _)| Path::new(path).is_file()).unwrap_or((text, None)))
    }

    /// The destinations of a run that reads these files, and the palettes that these options name.
    pub fn names<'a>(&'a self, target: Target, format: Format, files: impl IntoIterator<Item = &'a PathBuf>) -> Names {
        let gradient = self.gradient().map(|(path, _)| Path::new(path));
        Names::new(target, format, files.into_iter().chain(&self.palettes).map(PathBuf::as_path).chain(gradient))
    }

    pub fn options(&self) -> Result<ReadOptions> {
        let gradient = |(path, name): (&str, _)| genome::read_gradient(path, name).with_context(|| path.to_string());
        Ok(ReadOptions {
            dialect: self.dialect,
            ignore_unknown: self.ignore_unknown,
            palettes: self.palettes.clone(),
            palette: self.gradient().map(gradient).transpose()?,
            overrides: self.set.clone(),
        })
    }

    /// [`Selection::open`] with these options, for a command that takes one file. The error names the file.
    pub fn read(&self, path: &Path, selection: &Selection) -> Result<(Document, Vec<usize>)> {
        selection.open(path, &self.options()?).with_context(|| file_name(path))
    }
}

/// Finds the flames of a file without reading them yet. `-` is the standard input.
pub fn open(path: &Path, options: &ReadOptions) -> Result<Document, ReadError> {
    if path == "-" { Document::from_reader(std::io::stdin(), options) } else { Document::open(path, options) }
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct Selection {
    /// Only the flame at this position in the file, from 0
    #[arg(long, value_name = "N", conflicts_with = "name", help_heading = HEADING)]
    pub index: Option<usize>,
    /// Only the flames with this name
    #[arg(long, help_heading = HEADING)]
    pub name: Option<String>,
}

impl Selection {
    /// A file, and the positions of its chosen flames. There is at least one.
    pub fn open(&self, path: &Path, options: &ReadOptions) -> Result<(Document, Vec<usize>)> {
        let document = open(path, options)?;
        self.pick(&document).map(|picked| (document, picked))
    }

    fn pick(&self, document: &Document) -> Result<Vec<usize>> {
        let count = document.count();
        if let Some(index) = self.index {
            ensure!(index < count, "there is no flame {index}: the last is number {}", count - 1);
            return Ok(vec![index]);
        }
        let Some(wanted) = &self.name else { return Ok((0..count).collect()) };
        // flam3 and Fractorium show a space in a name as an underscore.
        let is_wanted = |name: &str| name == wanted || name.replace(' ', "_") == *wanted;
        let picked: Vec<_> = (0..).zip(document.names()).filter(|(_, name)| is_wanted(name)).map(|it| it.0).collect();
        ensure!(!picked.is_empty(), "no flame is named \"{wanted}\"; `flamekiln check` lists the names");
        Ok(picked)
    }
}

/// How messages refer to a file.
pub fn file_name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// A message about a file. With a [`ReadError`] it gives the file, line, flame and cause.
pub fn describe(path: &Path, message: impl Display) -> String {
    format!("{}: {message}", file_name(path))
}

/// Prints the flame's warnings, and gives its genome or an error that names the file, line, flame and cause.
pub fn accept(path: &Path, flame: Flame) -> Result<Genome> {
    for warning in &flame.warnings {
        super::say(format_args!("warning: {}", describe(path, flame.describe(warning))));
    }
    flame.genome.map_err(|error| {
        let can_be_drawn = error.problems.iter().all(|problem| problem.cause.can_be_ignored());
        let advice = if can_be_drawn { "; --ignore-unknown goes on without it" } else { "" };
        anyhow::anyhow!("{}{advice}", describe(path, error))
    })
}

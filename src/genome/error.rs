//! What can be wrong with a file or a genome.

use std::fmt::{self, Display};

use super::limits::Limit;
use super::names;

/// Why a file or a flame is refused, or what a warning is about.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(String),
    #[error("no flame found: {0}")]
    NoFlame(&'static str),
    #[error("{0}")]
    Syntax(String),
    #[error("{attribute}=\"{value}\": expected {expected}")]
    Value { attribute: String, value: String, expected: String },
    #[error("unknown variation or parameter `{0}`{hint}", hint = suggestion(names::nearest(.0).as_deref()))]
    UnknownVariation(String),
    /// A setting that would change the picture, and that the renderer lacks.
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("`{name}` is not a setting of a flame{}", suggestion(.nearest.as_deref()))]
    UnknownSetting { name: String, nearest: Option<String> },
    #[error("{} is above the limit of {}", .0.what, .0.most)]
    Limit(Limit),
    /// The genome cannot be drawn.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Palette(String),
    /// Only in warnings: something that has no effect, or was read in a way that may surprise.
    #[error("{0}")]
    Note(String),
}

impl Cause {
    pub(super) fn value(attribute: &str, value: &str, expected: impl Into<String>) -> Cause {
        Cause::Value { attribute: excerpt(attribute), value: excerpt(value), expected: expected.into() }
    }

    pub(super) fn at(self, line: usize) -> Problem {
        Problem { line: Some(line), cause: self }
    }

    /// Whether [`ReadOptions::ignore_unknown`](super::ReadOptions::ignore_unknown) turns this into a warning.
    pub fn can_be_ignored(&self) -> bool {
        matches!(self, Cause::UnknownVariation(_) | Cause::Unsupported(_))
    }
}

fn suggestion(nearest: Option<&str>) -> String {
    nearest.map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default()
}

/// The start of a text from a file, short enough for a one-line message.
pub(super) fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let start: String = chars.by_ref().take(80).collect();
    if chars.next().is_some() { start + "..." } else { start }
}

/// A cause and where it was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// From 1. `None` if it concerns the whole file or an option.
    pub line: Option<usize>,
    pub cause: Cause,
}

impl Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.cause),
            None => self.cause.fmt(out),
        }
    }
}

/// Why a file, or one flame of it, cannot be drawn. It displays as its first problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct ReadError {
    /// The flame's position from 0 and its name, unless the whole file is at fault.
    pub flame: Option<(usize, String)>,
    /// At least one.
    pub problems: Vec<Problem>,
}

impl ReadError {
    /// One of the problems on a line of its own, as in `line 7: flame 0 "name": cause`.
    pub fn describe(&self, problem: &Problem) -> String {
        describe(self.flame.as_ref().map(|(index, name)| (*index, name.as_str())), problem)
    }
}

pub(super) fn describe(flame: Option<(usize, &str)>, problem: &Problem) -> String {
    let line = problem.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    let flame = match flame {
        None => String::new(),
        Some((index, "")) => format!("flame {index}: "),
        Some((index, name)) => format!("flame {index} \"{}\": ", excerpt(name)),
    };
    format!("{line}{flame}{}", problem.cause)
}

impl Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.describe(&self.problems[0]))?;
        match self.problems.len() - 1 {
            0 => Ok(()),
            more => write!(out, " (and {more} more)"),
        }
    }
}

impl From<Cause> for ReadError {
    fn from(cause: Cause) -> Self {
        ReadError { flame: None, problems: vec![Problem { line: None, cause }] }
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Cause::Io(error.to_string())
    }
}

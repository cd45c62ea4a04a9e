//! Gathers what is wrong with a flame, so that one reading finds it all.

use crate::genome::fields::{Field, Numbers};
use crate::genome::xml::{Attribute, Element};
use crate::genome::{Cause, Problem};

/// Errors past this many are dropped, and so are warnings.
const MOST: usize = 50;

pub struct Report {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    pub numbers: Numbers,
    /// The flame's first line.
    line: usize,
    ignore_unknown: bool,
}

impl Report {
    pub fn new(line: usize, ignore_unknown: bool) -> Self {
        Report { errors: Vec::new(), warnings: Vec::new(), numbers: Numbers::default(), line, ignore_unknown }
    }

    pub fn error(&mut self, problem: Problem) {
        let is_ignored = self.ignore_unknown && problem.cause.can_be_ignored();
        add(if is_ignored { &mut self.warnings } else { &mut self.errors }, problem);
    }

    pub fn warn(&mut self, problem: Problem) {
        add(&mut self.warnings, problem);
    }

    /// An error about the flame as a whole.
    pub fn refuse(&mut self, cause: Cause) {
        self.error(cause.at(self.line));
    }

    /// A warning about the flame as a whole.
    pub fn note(&mut self, note: impl Into<String>) {
        self.warn(Cause::Note(note.into()).at(self.line));
    }

    /// The result, unless it is an error, which is then reported.
    pub fn check<T>(&mut self, line: usize, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.error(cause.at(line))).ok()
    }

    /// What `parse` makes of an attribute, unless it says what it expected instead, which is then reported.
    pub fn parse<T>(
        &mut self,
        attribute: &Attribute,
        parse: impl FnOnce(Numbers, &str) -> Result<T, String>,
    ) -> Option<T> {
        let result = parse(self.numbers, &attribute.value);
        self.check(attribute.line, result.map_err(|expected| Cause::value(attribute.name, &attribute.value, expected)))
    }

    pub fn read(&mut self, attribute: &Attribute, field: &mut Field) {
        self.parse(attribute, |numbers, text| field.read(text, numbers));
    }

    pub fn number(&mut self, element: &Element, key: &str) -> Option<f64> {
        self.parse(element.attribute(key)?, Numbers::one)
    }

    pub fn integer(&mut self, element: &Element, key: &str) -> Option<i32> {
        self.parse(element.attribute(key)?, |numbers, text| match numbers.one(text)? {
            value if value.fract() == 0.0 => Ok(value as i32),
            _ => Err("a whole number".into()),
        })
    }
}

fn add(problems: &mut Vec<Problem>, problem: Problem) {
    if problems.len() < MOST && problems.iter().all(|known| known.cause != problem.cause) {
        problems.push(problem);
    }
}

//! flam3's options, which are environment variables.
//!
//! Numbers are read as flam3 reads them: as far as they make sense, and as 0 if they make none. Unlike flam3, we say so.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use flamekiln::genome::Dialect;

use crate::cli::input::Input;
use crate::cli::say;

/// Reads flames as flam3 does, whichever editor wrote them, so that flam3 can draw what is made of them.
pub fn input() -> Input {
    Input { dialect: Some(Dialect::Flam3), ignore_unknown: true, palettes: path("flam3_palettes"), ..Input::default() }
}

pub fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

pub fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from)
}

pub fn text(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn integer(name: &str) -> Option<i64> {
    text(name).map(|text| number(name, &text))
}

pub fn real(name: &str) -> Option<f64> {
    text(name).map(|text| number(name, &text))
}

/// Whether the variable is a number other than 0.
pub fn switch(name: &str) -> Option<bool> {
    integer(name).map(|value| value != 0)
}

/// The number that `text`, all or part of the variable `name`, starts with.
pub fn number<T: FromStr + Default + Display>(name: &str, text: &str) -> T {
    let (value, is_clean) = leading_number(text);
    if !is_clean {
        say(format_args!("warning: {name}: \"{text}\" is read as {value}"));
    }
    value
}

/// Warns of each of these variables that is set.
pub fn report_ignored(names: &[&str], reason: &str) {
    for name in names.iter().filter(|name| is_set(name)) {
        say(format_args!("warning: the variable {name} is ignored: {reason}"));
    }
}

/// The number at the start of the text, and whether that is all of it.
fn leading_number<T: FromStr + Default>(text: &str) -> (T, bool) {
    const LONGEST: usize = 64;
    let text = text.trim();
    let length = text.bytes().take(LONGEST).take_while(|byte| b"+-.0123456789eE".contains(byte)).count();
    let mut prefixes = (1..=length).rev().map(|end| &text[..end]);
    let found = prefixes.find_map(|prefix| Some((prefix.parse().ok()?, prefix)));
    let finite = found.filter(|(_, prefix)| prefix.parse().is_ok_and(f64::is_finite));
    finite.map_or((T::default(), false), |(value, prefix)| (value, prefix == text))
}

#[cfg(test)]
mod tests {
    use super::leading_number;

    #[test]
    fn numbers_are_read_as_far_as_they_go() {
        let integers = [(" 12\r", 12, true), ("+3", 3, true), ("-2.9", -2, false), ("1e3", 1, false), ("é", 0, false)];
        for (text, value, is_clean) in integers {
            assert_eq!(leading_number::<i64>(text), (value, is_clean), "{text}");
        }
        let reals = [(".5", 0.5, true), ("1e2x", 100.0, false), ("0,5", 0.0, false), ("1e999", 0.0, false)];
        for (text, value, is_clean) in reals.into_iter().chain([("nan", 0.0, false), ("", 0.0, false)]) {
            assert_eq!(leading_number::<f64>(text), (value, is_clean), "{text}");
        }
    }
}

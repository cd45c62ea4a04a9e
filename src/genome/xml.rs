//! The not-quite-XML that editors write, as a tree.
//!
//! Beyond XML, an attribute's name may hold any character but `=` and quotes, its value may lack quotes or hold a bare
//! `&`, and names match in any letter case.

use std::borrow::Cow;

use quick_xml::events::Event;

use super::error::excerpt;
use super::{Cause, Problem, limits};

/// Deeper elements are skipped. The deepest that matters is flame, layer, xform, motion.
const KEPT_DEPTH: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Element<'a> {
    /// In lower case.
    pub name: Cow<'a, str>,
    pub line: usize,
    pub attributes: Vec<Attribute<'a>>,
    pub children: Vec<Element<'a>>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    /// The name in lower case.
    pub key: Cow<'a, str>,
    /// The name as the file spells it.
    pub name: &'a str,
    pub value: Cow<'a, str>,
    pub line: usize,
}

impl<'a> Attribute<'a> {
    pub fn new(name: &'a str, value: impl Into<Cow<'a, str>>, line: usize) -> Self {
        Attribute { key: lower_case(name), name, value: value.into(), line }
    }
}

impl<'a> Element<'a> {
    /// The last attribute with this lower-case name.
    pub fn attribute(&self, key: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().rfind(|attribute| attribute.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attribute(key).map(|attribute| attribute.value.trim())
    }

    pub fn has(&self, key: &str) -> bool {
        self.attribute(key).is_some()
    }

    pub fn remove(&mut self, keys: &[&str]) {
        self.attributes.retain(|attribute| !keys.contains(&&*attribute.key));
    }

    /// Adds an attribute that overrides those before it.
    pub fn set(&mut self, name: &'a str, value: impl Into<Cow<'a, str>>) {
        self.attributes.push(Attribute::new(name, value, self.line));
    }

    /// Adds an attribute that all others override.
    pub fn set_default(&mut self, name: &'a str, value: &'a str) {
        self.attributes.insert(0, Attribute::new(name, value, self.line));
    }

    pub fn is_xform(&self) -> bool {
        self.name == "xform" || self.name == "finalxform"
    }
}

/// A file's text, in which every line ends with `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut lines = text.split('\r');
    let mut decoded = String::with_capacity(text.len());
    decoded.extend(lines.next());
    decoded.extend(lines.flat_map(|line| ["\n", line.strip_prefix('\n').unwrap_or(line)]));
    decoded
}

fn lower_case(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

/// Finds the lines of rising positions in a text.
pub struct Lines<'a> {
    text: &'a str,
    position: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, first: usize) -> Self {
        Lines { text, position: 0, line: first }
    }

    pub fn at(&mut self, position: usize) -> usize {
        self.line += self.text.as_bytes()[self.position..position].iter().filter(|&&byte| byte == b'\n').count();
        self.position = position;
        self.line
    }
}

/// The position and name of each tag, outside comments and CDATA. A closing tag's name starts with `/`.
///
/// This does not follow quotes, so that a stray one in a flame cannot hide the flames after it.
pub fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start = position + text[position..].find('<')?;
            let rest = &text[start + 1..];
            position = start + 1;
            match [("!--", "-->"), ("![CDATA[", "]]>")].into_iter().find(|(open, _)| rest.starts_with(open)) {
                Some((_, close)) => position += rest.find(close)?,
                None => {
                    let end = rest.bytes().position(|byte| byte.is_ascii_whitespace() || matches!(byte, b'<' | b'>'));
                    return Some((start, rest[..end.unwrap_or(rest.len())].trim_end_matches('/')));
                }
            }
        }
    })
}

/// The element that the text starts with, on line `line`. What follows it is not read.
pub fn parse(text: &str, line: usize) -> Result<Element<'_>, Problem> {
    Parser::new(text, line).element(true)
}

/// The same element without its content.
pub fn parse_tag(text: &str, line: usize) -> Result<Element<'_>, Problem> {
    Parser::new(text, line).element(false)
}

struct Parser<'a> {
    text: &'a str,
    lines: Lines<'a>,
    items: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, line: usize) -> Self {
        Parser { text, lines: Lines::new(text, line), items: 0 }
    }

    fn element(&mut self, with_content: bool) -> Result<Element<'a>, Problem> {
        let mut reader = quick_xml::Reader::from_str(self.text);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().allow_dangling_amp = true;
        let mut open: Vec<Element> = Vec::new();
        // How many open elements are being skipped.
        let mut skipped = 0;
        loop {
            let start = reader.buffer_position() as usize;
            let line = self.lines.at(start);
            let syntax = |message: String| Cause::Syntax(message).at(line);
            let event = reader.read_event().map_err(|_| {
                syntax("this tag does not end: the file is cut off, or a quotation mark is missing".into())
            })?;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let is_empty = matches!(event, Event::Empty(_)) || !with_content;
                    let is_history = tag.name().as_ref().eq_ignore_ascii_case("edit") && !open.is_empty();
                    if skipped > 0 || open.len() == KEPT_DEPTH || is_history {
                        skipped += usize::from(!is_empty);
                        limits::NESTING.count(open.len() + skipped).map_err(|cause| cause.at(line))?;
                        continue;
                    }
                    open.push(self.tag(start + 1, tag.len())?);
                    if !is_empty {
                        continue;
                    }
                }
                Event::End(_) if skipped > 0 => {
                    skipped -= 1;
                    continue;
                }
                Event::End(tag) if open.last().is_some_and(|last| last.name.eq_ignore_ascii_case(tag)) => {}
                Event::End(_) | Event::Eof => {
                    let (name, line) = open.last().map_or((String::new(), line), |it| (excerpt(&it.name), it.line));
                    let hint = if event == Event::Eof { ": the file may be cut off" } else { "" };
                    return Err(Cause::Syntax(format!("<{name}> is not closed{hint}")).at(line));
                }
                _ => {
                    let text = match &event {
                        Event::Text(text) => text,
                        Event::CData(text) => &**text,
                        _ => "",
                    };
                    if let Some(element) = open.last_mut().filter(|element| element.name == "palette") {
                        element.text.push_str(text);
                    }
                    continue;
                }
            }
            let closed = open.pop().expect("an element was opened, or matched its closing tag");
            match open.last_mut() {
                Some(parent) => parent.children.push(closed),
                None => return Ok(closed),
            }
        }
    }

    /// Reads what stands between `<` and `>` or `/>`.
    fn tag(&mut self, start: usize, length: usize) -> Result<Element<'a>, Problem> {
        let content = &self.text[start..start + length];
        let (name, mut rest) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        let mut element = Element { name: lower_case(name), line: self.item(start)?, ..Element::default() };
        loop {
            rest = rest.trim_start();
            if matches!(rest.trim_end(), "" | "/") {
                return Ok(element);
            }
            let line = self.item(start + length - rest.len())?;
            let (name, value, after) = split_attribute(rest).ok_or_else(|| {
                Cause::Syntax(format!("expected name=\"value\", with plain quotes, at `{}`", excerpt(rest))).at(line)
            })?;
            element.attributes.push(Attribute::new(
                name,
                quick_xml::escape::unescape(value).unwrap_or(value.into()),
                line,
            ));
            rest = after;
        }
    }

    /// Counts an element or attribute, and gives its line.
    fn item(&mut self, position: usize) -> Result<usize, Problem> {
        let line = self.lines.at(position);
        self.items += 1;
        limits::ITEMS.count(self.items).map(|()| line).map_err(|cause| cause.at(line))
    }
}

/// The first attribute's name and value, and the text after it.
fn split_attribute(text: &str) -> Option<(&str, &str, &str)> {
    let is_quote = |c| matches!(c, '"' | '\'' | '“' | '”' | '„' | '‘' | '’');
    let (name, rest) = text.split_once('=')?;
    let (name, rest) = (name.trim_end(), rest.trim_start());
    let (value, after) = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
        quote if is_quote(quote) => return None,
        _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    // A name that starts with a number and a space is the rest of a list that lacks its quotes.
    let follows_list = name.split_once(char::is_whitespace).is_some_and(|(first, _)| first.parse::<f64>().is_ok());
    (!name.is_empty() && !name.contains(is_quote) && !follows_list).then_some((name, value, after))
}

/// Whether XML can hold the character, escaped or not.
pub fn is_legal(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// The text with each character that XML cannot hold replaced.
pub fn legal(text: &str) -> String {
    text.replace(|c| !is_legal(c), "\u{fffd}")
}

/// A text as an attribute's value. Control characters become references, so that a terminal does not act on them.
pub fn escape(text: &str) -> String {
    let refer = |c: char| if c.is_control() { format!("&#{};", u32::from(c)) } else { c.into() };
    quick_xml::escape::escape(legal(text)).chars().map(refer).collect()
}

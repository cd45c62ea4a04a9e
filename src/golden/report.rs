//! The results of a golden-image run, as a web page and as JUnit XML.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::Engine;

use super::difference_image;
use crate::output::{self, Destination, Format, Image};

const ROLES: [&str; 3] = ["expected", "actual", "difference"];
const PAGE: &str = "failures.html";

/// How one case went.
#[derive(Clone, Debug, Default)]
pub struct CaseResult {
    pub name: String,
    pub seconds: f64,
    /// `None` if it passed.
    pub failure: Option<Failure>,
    /// What blessing did to its golden image, if anything.
    pub blessed: Option<String>,
    pub warnings: Vec<String>,
}

/// Why a case failed, with the pictures that it has: a missing golden image leaves no `expected`, say.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub expected: Option<Image>,
    pub actual: Option<Image>,
}

impl Failure {
    /// Those that exist of "expected", "actual" and "difference".
    pub fn pictures(&self) -> impl Iterator<Item = (&'static str, Cow<'_, Image>)> {
        let (expected, actual) = (self.expected.as_ref(), self.actual.as_ref());
        let difference = expected.zip(actual).and_then(|(expected, actual)| difference_image(expected, actual));
        let pictures = [expected.map(Cow::Borrowed), actual.map(Cow::Borrowed), difference.map(Cow::Owned)];
        ROLES.into_iter().zip(pictures).filter_map(|(role, image)| Some((role, image?)))
    }
}

/// The text as text in HTML or XML, in an element or an attribute. What XML forbids is spelled out.
fn escape(text: &str) -> String {
    let spell = |c: char| match c {
        '\n' => "&#10;".into(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    quick_xml::escape::escape(text).chars().map(spell).collect()
}

fn failures(cases: &[CaseResult]) -> impl Iterator<Item = (&str, &Failure)> {
    cases.iter().filter_map(|case| Some((case.name.as_str(), case.failure.as_ref()?)))
}

/// One page, with no script and no other file, that shows each failure's pictures and lists the cases that passed.
///
/// Fails only on a picture that PNG cannot hold.
pub fn html_report(title: &str, cases: &[CaseResult]) -> std::io::Result<String> {
    let (mut links, mut sections) = (String::new(), String::new());
    for (index, (name, failure)) in failures(cases).enumerate() {
        let (name, message) = (escape(name), escape(&failure.message));
        links += &format!("<li><a href=\"#case-{index}\">{name}</a></li>\n");
        sections += &format!("<section id=\"case-{index}\">\n<h2>{name}</h2>\n<p>{message}</p>\n<div>\n");
        for (role, image) in failure.pictures() {
            let png = base64::prelude::BASE64_STANDARD.encode(image.encode(Format::Png, &[])?);
            sections += &format!(
                "<figure class=\"{role}\"><figcaption>{role}</figcaption>\
                 <img alt=\"{role}\" src=\"data:image/png;base64,{png}\"></figure>\n"
            );
        }
        sections += "</div>\n</section>\n";
    }
    let passed = cases.iter().filter(|case| case.failure.is_none());
    let passed: Vec<_> = passed.map(|case| format!("<li>{}</li>\n", escape(&case.name))).collect();
    Ok(format!(
        include_str!("report.html"),
        style = include_str!("report.css"),
        title = escape(title),
        failed_count = cases.len() - passed.len(),
        passed_count = passed.len(),
        links = links,
        sections = sections,
        passed = passed.concat(),
    ))
}

fn picture_path(folder: &Path, case: &str, role: &str) -> PathBuf {
    folder.join(format!("{case}.{role}.png"))
}

/// The files that [`save_failures`] may write or remove.
pub fn failure_files(folder: &Path, cases: &[CaseResult]) -> impl Iterator<Item = PathBuf> {
    cases.iter().flat_map(|case| ROLES.map(|role| picture_path(folder, &case.name, role))).chain([folder.join(PAGE)])
}

/// Writes the pictures of each failure in a folder, and the page that shows them. Gives its path if anything failed.
///
/// What an earlier run left there for these cases is removed.
pub fn save_failures(folder: &Path, title: &str, cases: &[CaseResult]) -> Result<Option<PathBuf>, output::Error> {
    for path in failure_files(folder, cases) {
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Destination::File(path).error(error)),
            _ => {}
        }
    }
    if failures(cases).next().is_none() {
        return Ok(None);
    }
    for (name, failure) in failures(cases) {
        for (role, image) in failure.pictures() {
            image.save(&Destination::File(picture_path(folder, name, role)), Format::Png, &[])?;
        }
    }
    let page = folder.join(PAGE);
    let html = html_report(title, cases).map_err(|error| Destination::File(page.clone()).error(error))?;
    output::write_whole(&page, html.as_bytes()).map(|()| Some(page))
}

/// JUnit XML, as CI services read it.
pub fn junit_report(suite: &str, cases: &[CaseResult]) -> String {
    let (suite, tests, failed) = (escape(suite), cases.len(), failures(cases).count());
    let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
    let totals = format!(r#"name="{suite}" tests="{tests}" failures="{failed}" errors="0" time="{seconds:.3}""#);
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n");
    for CaseResult { name, seconds, failure, .. } in cases {
        xml += &format!(r#"    <testcase name="{}" classname="{suite}" time="{seconds:.3}">"#, escape(name));
        if let Some(Failure { message, .. }) = failure {
            let headline = escape(message.lines().next().unwrap_or_default());
            xml += &format!(r#"<failure message="{headline}">{}</failure>"#, escape(message));
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

#[cfg(test)]
mod tests {
    use quick_xml::events::Event;

    use super::*;
    use crate::output::Depth;

    const NAME: &str = "<b>\"fire\" & 'ice' {title} ]]> é\u{1b}\u{ffff}";

    fn cases() -> Vec<CaseResult> {
        let grey = |level| Some(Image { size: [2, 2], alpha: false, depth: Depth::Eight, data: vec![level; 12] });
        let failure = |expected| Some(Failure { message: format!("{NAME}\nmore"), expected, actual: grey(9) });
        [None, failure(grey(0)), failure(None)]
            .map(|failure| CaseResult { name: NAME.into(), seconds: 0.5, failure, ..CaseResult::default() })
            .into()
    }

    #[test]
    fn the_page_holds_its_pictures_and_names_stay_text() {
        let page = html_report(NAME, &cases()).unwrap();
        assert!(page.contains("2 failed, 1 passed"));
        assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 3 + 1);
        assert_eq!(page.matches("src=").count(), 3 + 1);
        assert!(page.contains("&lt;b&gt;&quot;fire&quot; &amp;") && !page.contains("<b>") && !page.contains('\u{1b}'));
    }

    #[test]
    fn junit_reads_back() {
        let xml = junit_report("suite", &cases());
        let mut reader = quick_xml::Reader::from_str(&xml);
        let mut found = Vec::new();
        while let event = reader.read_event().unwrap()
            && event != Event::Eof
        {
            if let Event::Start(element) = event {
                let first = element.attributes().next().unwrap().unwrap();
                found.push(first.normalized_value(quick_xml::XmlVersion::Explicit1_0).unwrap().into_owned());
            }
        }
        let name = r#"<b>"fire" & 'ice' {title} ]]> é\u{1b}\u{ffff}"#;
        assert_eq!(found, ["suite", "suite", name, name, name, name, name]);
        assert!(xml.contains(r#"<testsuite name="suite" tests="3" failures="2" errors="0" time="1.500">"#));
    }
}

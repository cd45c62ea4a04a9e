//! Tests of reading and writing, through the public interface.

mod dialects;
mod drawing;
mod flam3;
mod limits;
mod maker;
mod palettes;
mod round_trip;
mod syntax;

use super::*;

const XFORM: &str = r#"<xform weight="1" linear="1"/>"#;
const COLOR: &str = r#"<color index="0" rgb="255 0 0"/>"#;

/// A flame with these attributes and children, and one colour.
fn flame(attributes: &str, children: &str) -> String {
    format!("<flame {attributes}>{children}{COLOR}</flame>")
}

fn first_with(text: &str, options: &ReadOptions) -> Flame {
    read(text.as_bytes(), options).unwrap().remove(0)
}

fn first(text: &str) -> Flame {
    first_with(text, &ReadOptions::default())
}

fn genome(attributes: &str, children: &str) -> Genome {
    first(&flame(attributes, children)).genome.unwrap()
}

fn xforms(attributes: &str, children: &str) -> Vec<Xform> {
    genome(attributes, children).layers.remove(0).xforms
}

/// The one xform of a flame, which has weight 1 and these attributes.
fn xform(flame_attributes: &str, attributes: &str) -> Xform {
    xforms(flame_attributes, &format!(r#"<xform weight="1" {attributes}/>"#)).remove(0)
}

fn names(xform: &Xform) -> Vec<String> {
    xform.terms.iter().map(|term| term.form.name()).collect()
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = first(text).genome.expect_err(cause).to_string();
    assert!(error.contains(cause), "{error}");
}

#[track_caller]
fn assert_warns(flame: &Flame, cause: &str) {
    assert!(flame.genome.is_ok(), "{:?}", flame.genome);
    assert!(flame.warnings.iter().any(|warning| warning.to_string().contains(cause)), "{:?}", flame.warnings);
}

//! Each variation's names, defaults and parameter rules against Fractorium's and flam3's.

use std::collections::BTreeMap;

use flamekiln::variations::{Flavor, Form, Rule};
use libtest_mimic::Trial;
use serde::Deserialize;

use crate::support::{Need, shared, trial};

#[derive(Deserialize)]
struct Entry {
    name: String,
    pre_post_assign: Option<String>,
    params: Vec<Listed>,
    #[serde(default)]
    flam3_defaults: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    default: f64,
    min: Option<f64>,
    max: Option<f64>,
    #[serde(rename = "type")]
    rule: String,
}

fn check(entry: &Entry) {
    let form = Form::named(&entry.name, Flavor::Flam3).expect("the variation exists");
    assert_eq!(form.adds, entry.pre_post_assign.as_deref() == Some("sum"), "whether pre and post forms add");
    let close = |a: f64, b: f64| a == b || (a - b).abs() <= 1e-6 * b.abs();
    let find = |name: &str| {
        let found = form.variation.params.iter().find(|param| form.attribute(param).eq_ignore_ascii_case(name));
        found.unwrap_or_else(|| panic!("{name} is missing"))
    };
    for listed in &entry.params {
        let param = find(&listed.name);
        let rule = match param.rule {
            Rule::Real => "real",
            Rule::Cyclic => "cyclic",
            Rule::Nonzero => "nonzero",
            Rule::Integer => "integer",
            Rule::IntegerNonzero => "integer_nonzero",
        };
        // A bound at the end of a C type's range is no bound.
        let bound = |bound: f64| Some(bound).filter(|bound| bound.abs() < 2e9);
        let bounds =
            param.range.into_iter().map(bound).zip([listed.min, listed.max].map(|limit| limit.and_then(bound)));
        let same_bounds =
            bounds.into_iter().all(|pair| pair.0.zip(pair.1).map_or(pair.0 == pair.1, |(a, b)| close(a, b)));
        assert!(
            rule == listed.rule && same_bounds && close(param.default, listed.default),
            "{}: {param:?}",
            listed.name
        );
    }
    for (name, &default) in &entry.flam3_defaults {
        assert!(close(find(name).flam3_default, default), "{name} is {default} in flam3");
    }
}

pub fn trials() -> Vec<Trial> {
    let Ok(text) = std::fs::read_to_string(shared("reference/variations/catalog.json")) else {
        return vec![trial("catalog", &[Need::Shared], || panic!("the catalog is missing"))];
    };
    let entries: Vec<Entry> = serde_json::from_str(&text).unwrap();
    entries
        .into_iter()
        .map(|entry| trial(format!("catalog::{}::entry", entry.name), &[], move || check(&entry)))
        .collect()
}

//! The variations of an xform, and their parameters.
//!
//! A variation that occurs again has `.2`, `.3` and so on after the name of each of its attributes. `NAME_kiln_form`
//! lists [`FORM_WORDS`] for what the name and the dialect do not imply.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::Reader;
use crate::genome::error::excerpt;
use crate::genome::fields::Numbers;
use crate::genome::xml::Attribute;
use crate::genome::{Cause, FLAM3_VARIATIONS, Term, limits, names};
use crate::variations::{Flavor, Form, Param, Stage};

type Change = fn(&mut Form);

/// Each word sets one part of a form.
pub const FORM_WORDS: &[(&str, Change)] = &[
    ("pre", |form| form.stage = Stage::Pre),
    ("main", |form| form.stage = Stage::Main),
    ("post", |form| form.stage = Stage::Post),
    ("early", |form| form.early = true),
    ("adds", |form| form.adds = true),
    ("replaces", |form| form.adds = false),
    ("flam3", |form| form.flavor = Flavor::Flam3),
    ("apophysis", |form| form.flavor = Flavor::Apophysis),
    ("fractorium", |form| form.flavor = Flavor::Ember { compat: false }),
    ("fractorium_compat", |form| form.flavor = Flavor::Ember { compat: true }),
    ("jwildfire", |form| form.flavor = Flavor::JWildfire { preserve_z: false }),
    ("jwildfire_preserve_z", |form| form.flavor = Flavor::JWildfire { preserve_z: true }),
];

/// Ends the attribute that JWildfire writes beside each variation.
pub const PRIORITY: &str = "_fx_priority";

/// No variation or parameter has a longer name.
const LONGEST_NAME: usize = 80;

/// A variation as the file names it.
struct Mention<'a> {
    form: Form,
    /// Empty, or such as `.2`.
    repeat: &'a str,
    weight: f64,
}

/// The attributes that name no variation, by name and repeat, and whether a variation has claimed each.
type Others<'a> = BTreeMap<(&'a str, &'a str), (&'a Attribute<'a>, Cell<bool>)>;

/// An attribute's name, and the `.2` or such that follows it.
pub fn split_repeat(key: &str) -> (&str, &str) {
    key.split_at(key.rfind('.').filter(|&dot| key[dot + 1..].parse::<u16>().is_ok()).unwrap_or(key.len()))
}

fn claim<'a>(others: &Others<'a>, name: &str, repeat: &str) -> Option<&'a Attribute<'a>> {
    let (attribute, claimed) = others.get(&(name, repeat))?;
    claimed.set(true);
    Some(attribute)
}

impl Reader<'_> {
    /// An xform's variations. Those of weight 0 are dropped, unless a motion gives them one.
    pub(super) fn terms<'a>(&mut self, attributes: &[&'a Attribute<'a>], moved: &[&Term]) -> Vec<Term> {
        let (mut mentions, others) = self.mentions(attributes);
        if !self.exact {
            moved.iter().for_each(|term| mention(&mut mentions, term.form));
        }
        let (editor, exact) = (self.editor, self.exact);
        self.complete(mentions, &others, |form, param, stated| {
            let value = stated.unwrap_or_else(|| editor.default_param(form.variation, param));
            if exact { value } else { editor.restrict(form.variation, param, value) }
        })
    }

    /// A motion's variations. A parameter may move without its variation being named.
    pub(super) fn amplitudes<'a>(&mut self, attributes: &[&'a Attribute<'a>]) -> Vec<Term> {
        let (mut mentions, others) = self.mentions(attributes);
        for owner in others.keys().filter(|_| !self.exact).filter_map(|(name, _)| names::owner(name)) {
            mention(&mut mentions, Form { flavor: self.editor.flavor(owner.variation), ..owner });
        }
        self.complete(mentions, &others, |_, _, stated| stated.unwrap_or(0.0))
    }

    fn mentions<'a>(&mut self, attributes: &[&'a Attribute<'a>]) -> (Vec<Mention<'a>>, Others<'a>) {
        let (mut mentions, mut others) = (Vec::<Mention>::new(), Others::new());
        // An Apophysis plug-in is also called `mobius`. Only its parameters tell it from the other.
        let is_of_strip = |rest: &str| ["radius", "width", "rect_", "rotate_"].iter().any(|it| rest.starts_with(it));
        let has_strip = attributes.iter().any(|it| it.key.strip_prefix("mobius_").is_some_and(is_of_strip));
        for &attribute in attributes {
            let (name, repeat) = split_repeat(&attribute.key);
            let name = if name == "mobius" && has_strip { "mobius_strip" } else { name };
            if name == "var" || name == "var1" {
                mentions = self.by_number(attribute);
            } else if let Some(form) = self.editor.form(name) {
                let weight = self.report.parse(attribute, Numbers::one).unwrap_or_default();
                mentions.retain(|earlier| (earlier.form, earlier.repeat) != (form, repeat));
                // Old files list every variation, most with weight 0.
                if weight != 0.0 || self.exact {
                    mentions.push(Mention { form, repeat, weight });
                }
            } else {
                others.insert((name, repeat), (attribute, Cell::new(false)));
            }
            if self.report.check(attribute.line, limits::XFORM_VARIATIONS.count(mentions.len())).is_none() {
                return Default::default();
            }
        }
        (mentions, others)
    }

    /// The variations that `var` and `var1` give by flam3's numbers.
    fn by_number(&mut self, attribute: &Attribute) -> Vec<Mention<'static>> {
        let count = FLAM3_VARIATIONS.len();
        let weights = self.report.parse(attribute, |numbers, text| {
            if attribute.key == "var" {
                let weights = numbers.list(count + 1, text)?;
                return if weights.len() <= count { Ok(weights) } else { Err(format!("at most {count} numbers")) };
            }
            let number = numbers.one(text)?;
            let weights: Vec<_> = (0..count).map(|index| f64::from(index as f64 == number)).collect();
            if weights.contains(&1.0) { Ok(weights) } else { Err(format!("a whole number below {count}")) }
        });
        let named = FLAM3_VARIATIONS.into_iter().zip(weights.unwrap_or_default()).filter(|(_, weight)| *weight != 0.0);
        named.filter_map(|(name, weight)| Some(Mention { form: self.editor.form(name)?, repeat: "", weight })).collect()
    }

    /// Gives each variation its parameters, and reports the attributes that are then left over.
    fn complete(
        &mut self,
        mentions: Vec<Mention>,
        others: &Others,
        value: impl Fn(Form, &Param, Option<f64>) -> f64,
    ) -> Vec<Term> {
        let term = |Mention { mut form, repeat, weight }| {
            let param = |param: &Param| {
                let is_read = !param.only_jwildfire || self.exact || self.editor.has_effects();
                let stated =
                    names::spellings(form, param).filter(|_| is_read).find_map(|name| claim(others, &name, repeat));
                value(form, param, stated.and_then(|attribute| self.report.parse(attribute, Numbers::one)))
            };
            let params = form.variation.params.iter().map(param).collect();
            if let Some(words) = claim(others, &format!("{}_kiln_form", form.name().to_ascii_lowercase()), repeat) {
                self.report.parse(words, |_, text| {
                    text.split_whitespace().try_for_each(|word| {
                        let change = FORM_WORDS.iter().find(|(known, _)| *known == word);
                        change
                            .map(|(_, change)| change(&mut form))
                            .ok_or("a stage, `early`, `adds`, `replaces` or an editor".into())
                    })
                });
            }
            Term { form, weight, params }
        };
        let terms: Vec<_> = mentions.into_iter().map(term).collect();
        self.report_unknown(others);
        terms
    }

    fn report_unknown(&mut self, others: &Others) {
        // Editors keep the parameters of variations that are no longer in use.
        let is_unknown = |name: &str| names::owner(name).is_none() && !name.ends_with("_kiln_form");
        for (&(name, repeat), &(attribute, _)) in
            others.iter().filter(|(key, (_, claimed))| !claimed.get() && is_unknown(key.0))
        {
            let mut stems = name.match_indices('_').take_while(|(at, _)| *at < LONGEST_NAME).map(|(at, _)| &name[..at]);
            // The parameters of an unknown variation need no message of their own.
            if stems
                .any(|stem| others.get(&(stem, repeat)).is_some_and(|(_, claimed)| !claimed.get()) && is_unknown(stem))
            {
                continue;
            }
            let is_jwildfires = others.contains_key(&(&format!("{name}{PRIORITY}"), repeat));
            let name = excerpt(attribute.name);
            match self.report.numbers.one(&attribute.value) {
                Ok(weight) if weight != 0.0 => {
                    let cause = match is_jwildfires {
                        true => Cause::Unsupported(format!("JWildfire's variation `{name}`")),
                        false => Cause::UnknownVariation(name),
                    };
                    self.report.error(cause.at(attribute.line));
                }
                _ => self
                    .report
                    .warn(Cause::Note(format!("the unknown attribute `{name}` is ignored")).at(attribute.line)),
            }
        }
    }
}

/// Adds a variation with weight 0, unless it is there or there are too many already.
fn mention(mentions: &mut Vec<Mention>, form: Form) {
    if limits::XFORM_VARIATIONS.count(mentions.len()).is_ok() && mentions.iter().all(|known| known.form != form) {
        mentions.push(Mention { form, repeat: "", weight: 0.0 });
    }
}

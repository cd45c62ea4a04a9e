//! The attributes of JWildfire's xforms.

use std::collections::BTreeSet;

use super::settings::{Lack, drop_curves, drop_starting, refuse, unsupported};
use crate::genome::dialect::Editor;
use crate::genome::read::{PRIORITY, Report, split_repeat};
use crate::genome::xml::{Attribute, Element};
use crate::variations::{Form, Stage};

const LACKS: &[Lack] = &[
    ("wfield_type", "NONE", "a weighting field"),
    ("mod_gamma", "0", "an xform's own gamma"),
    ("mod_contrast", "0", "an xform's own contrast"),
    ("mod_saturation", "0", "an xform's own saturation"),
    ("mod_hue", "0", "an xform's own hue"),
    // It is not the variation that Fractorium knows by this name.
    ("mobius_strip", "0", "JWildfire's Möbius strip"),
];

#[rustfmt::skip]
const DROPPED: &[&str] = &[
    "wfield_", "mod_gamma", "mod_contrast", "mod_saturation", "mod_hue", "mobius_strip",
    "material", "mirror_pre_post_translations", "post_smartcrop_description",
];

/// Earlier names of variations.
const RENAMED: &[(&str, &str)] = &[
    ("blur_square", "square"),
    ("gaussian", "gaussian_blur"),
    ("pre_gaussian", "pre_blur"),
    ("rays_rk1", "rays1"),
    ("rays_rk2", "rays2"),
    ("rays_rk3", "rays3"),
    ("t_bubble", "bubble_wf"),
    ("t_epispiral", "epispiral_wf"),
    ("t_heart", "heart_wf"),
    ("t_rose", "rose_wf"),
    ("t_xy_waves", "waves2_wf"),
];

pub fn restate(editor: &dyn Editor, xform: &mut Element, report: &mut Report) {
    drop_curves(xform, report);
    xform.attributes.iter_mut().for_each(number_repeat);
    for (old, new) in RENAMED {
        rename(editor, xform, old, new);
    }
    refuse(xform, LACKS, report);
    for (key, most, what) in [
        ("mandelbrot_max_points", 0.0, "a fixed set of points"),
        ("mandelbrot_iter", crate::variations::MANDELBROT_ROUNDS.into(), "so long a search"),
    ] {
        for attribute in xform.attributes.iter().filter(|it| split_repeat(&it.key).0 == key) {
            if report.numbers.one(&attribute.value).is_ok_and(|value| value > most) {
                unsupported(what, attribute, report);
            }
        }
    }
    drop_starting(xform, DROPPED);
    restate_priorities(editor, xform, report);

    xform.attributes.retain(|it| it.key != "color_type" || !it.value.trim().eq_ignore_ascii_case("UNSET"));
    xform.set_default("color", "0");
    if xform.name == "finalxform" {
        xform.remove(&["weight", "chaos", "opacity"]);
        xform.set_default("color_type", "NONE");
    }
}

/// Turns `julian#1#_power`, of the second `julian`, into `julian_power.2`.
fn number_repeat(attribute: &mut Attribute) {
    if let [name, number, rest] = attribute.key.splitn(3, '#').collect::<Vec<_>>()[..]
        && let Some(number) = number.parse::<u16>().ok().and_then(|number| number.checked_add(1))
    {
        attribute.key = format!("{name}{rest}.{number}").into();
    }
}

fn rename(editor: &dyn Editor, xform: &mut Element, old: &str, new: &str) {
    if !xform.has(old) {
        return;
    }
    for attribute in &mut xform.attributes {
        let name = split_repeat(&attribute.key).0;
        // `gaussian_blur` is no parameter of `gaussian`.
        let is_param = |rest: &str| rest.starts_with('_') && editor.form(name.trim_end_matches(PRIORITY)).is_none();
        if name.strip_prefix(old).is_some_and(|rest| rest.is_empty() || rest == PRIORITY || is_param(rest)) {
            attribute.key = format!("{new}{}", &attribute.key[old.len()..]).into();
        }
    }
}

/// The stage that a variation was written for.
fn native_stage(form: Form) -> Stage {
    if form.stage == Stage::Main && matches!(form.variation.name, "flatten" | "farblur") {
        Stage::Post
    } else {
        form.stage
    }
}

/// A priority of −1, 0 or 1 puts a variation in any stage, where it goes on reading and writing what it was made to.
fn restate_priorities(editor: &dyn Editor, xform: &mut Element, report: &mut Report) {
    // That of an unknown variation stays, to show that it is a variation and no slip of the pen.
    let is_priority =
        |it: &Attribute| split_repeat(&it.key).0.strip_suffix(PRIORITY).and_then(|it| editor.form(it)).is_some();
    let mut priorities: Vec<_> = xform.attributes.extract_if(.., |it| is_priority(it)).collect();
    priorities.sort_by(|left, right| left.key.cmp(&right.key));
    let (mut forms, mut idle) = (Vec::new(), BTreeSet::new());
    for attribute in &xform.attributes {
        let (name, repeat) = split_repeat(&attribute.key);
        let Some(form) = editor.form(name) else { continue };
        let key = format!("{name}{PRIORITY}{repeat}");
        let stated = priorities.binary_search_by(|it| (*it.key).cmp(&key)).ok().map(|at| &priorities[at]);
        let stage = match stated.map(|it| (it, report.parse(it, |numbers, text| numbers.one(text)))) {
            None | Some((_, None)) => native_stage(form),
            Some((_, Some(-1.0))) => Stage::Pre,
            Some((_, Some(0.0))) => Stage::Main,
            Some((_, Some(1.0))) => Stage::Post,
            Some((stated, _)) => {
                unsupported("this priority", stated, report);
                continue;
            }
        };
        let place = match (native_stage(form), stage) {
            // It changes a copy of the point, which is then thrown away.
            (Stage::Pre, Stage::Main | Stage::Post) => {
                idle.insert(attribute.key.to_string());
                continue;
            }
            (Stage::Post, Stage::Main) => "post early",
            _ if stage == form.stage => continue,
            (_, Stage::Pre) => "pre",
            _ => "post",
        };
        let adds = if form.stage == Stage::Main && form.variation.name != "flatten" { " adds" } else { "" };
        let key = format!("{}_kiln_form{repeat}", form.name().to_ascii_lowercase()).into();
        forms.push(Attribute { key, value: format!("{place}{adds}").into(), ..attribute.clone() });
    }
    xform.attributes.retain(|attribute| !idle.contains(&*attribute.key));
    xform.attributes.extend(forms);
}

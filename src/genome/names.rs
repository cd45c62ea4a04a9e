//! The names under which files know variations and their parameters.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::variations::{Flavor, Form, Param, Stage, Variation};

/// flam3's variations, in the order of their numbers.
#[rustfmt::skip]
pub const FLAM3_VARIATIONS: [&str; 99] = [
    "linear", "sinusoidal", "spherical", "swirl", "horseshoe", "polar", "handkerchief", "heart", "disc", "spiral",
    "hyperbolic", "diamond", "ex", "julia", "bent", "waves", "fisheye", "popcorn", "exponential", "power",
    "cosine", "rings", "fan", "blob", "pdj", "fan2", "rings2", "eyefish", "bubble", "cylinder",
    "perspective", "noise", "julian", "juliascope", "blur", "gaussian_blur", "radial_blur", "pie", "ngon", "curl",
    "rectangles", "arch", "tangent", "square", "rays", "blade", "secant2", "twintrian", "cross", "disc2",
    "super_shape", "flower", "conic", "parabola", "bent2", "bipolar", "boarders", "butterfly", "cell", "cpow",
    "curve", "edisc", "elliptic", "escher", "foci", "lazysusan", "loonie", "pre_blur", "modulus", "oscilloscope",
    "polar2", "popcorn2", "scry", "separation", "split", "splits", "stripes", "wedge", "wedge_julia", "wedge_sph",
    "whorl", "waves2", "exp", "log", "sin", "cos", "tan", "sec", "csc", "cot",
    "sinh", "cosh", "tanh", "sech", "csch", "coth", "auger", "flux", "mobius",
];

/// Other names of variations, without `pre_` or `post_`. They also serve as prefixes of parameters.
const ALIASES: &[(&str, &str)] = &[
    ("bwraps2", "bwraps"),
    ("bwraps7", "bwraps"),
    ("cross2", "cross"),
    ("dcztransl", "dc_ztransl"),
    ("faber_w", "w"),
    ("faber_x", "x"),
    ("logn", "log"),
    ("phoenixjulia", "phoenix_julia"),
    ("radial_gaussian", "radial_blur"),
    ("scrop", "smartcrop"),
    ("spin_z", "rotate_z"),
    ("sshape", "smartshape"),
];

/// The prefixes that Apophysis' plug-ins give their parameters.
const PREFIXES: &[(&str, &str)] = &[
    ("bubble", "bubble2"),
    ("cs", "circlesplit"),
    ("cubic3d", "cubiclattice_3d"),
    ("cyl", "dc_cylinder"),
    ("d_spher", "d_spherical"),
    ("db", "depth_blur"),
    ("dc_cyl", "dc_cylinder"),
    ("hexa3d", "hexaplay3d"),
    ("intrfr2", "interference2"),
    ("lt", "lineart"),
    ("mobius", "mobius_strip"),
    ("nb", "nblur"),
    ("octa", "octagon"),
    ("osco2", "oscilloscope2"),
    ("oscope", "oscilloscope"),
    ("phoenix", "phoenix_julia"),
    ("poincare", "poincare2"),
    ("pow", "pow_block"),
    ("pr", "projective"),
    ("splitb", "splitbrdr"),
    ("swtin", "stwin"),
    ("tf", "truchet_fill"),
    ("w2r", "waves2_radial"),
];

/// Other names of parameters: the variation, its own name for the parameter, and the other.
#[rustfmt::skip]
const PARAMS: &[(&str, &str, &str)] = &[
    ("bubblet3d", "exponentz", "exponent_z"), ("bubblet3d", "symmetryz", "symmetry_z"),
    ("bubblet3d", "modusblur", "modus_blur"),
    ("cpow2", "spread", "range"),
    ("octapol", "radius", "r"),
    ("prose3d", "crvsc", "srvsc"),
    ("rational3", "t3", "a"), ("rational3", "t2", "b"), ("rational3", "t1", "c"), ("rational3", "tc", "d"),
    ("rational3", "b3", "e"), ("rational3", "b2", "f"), ("rational3", "b1", "g"), ("rational3", "bc", "h"),
    ("vibration2", "dm2", "d2m"), ("vibration2", "dmfreq2", "d2mfreq"),
    ("vibration2", "tm2", "t2m"), ("vibration2", "tmfreq2", "t2mfreq"),
    ("vibration2", "fm2", "f2m"), ("vibration2", "fmfreq2", "f2mfreq"),
    ("vibration2", "am2", "a2m"), ("vibration2", "amfreq2", "a2mfreq"),
];

/// The variation's number in flam3, in whichever stage it is used.
pub fn flam3_number(variation: &Variation) -> Option<usize> {
    FLAM3_VARIATIONS.iter().position(|name| name.eq_ignore_ascii_case(variation.name))
}

/// A lower-case name's `pre_` or `post_`, and the rest.
fn split_stage(key: &str) -> (&str, &str) {
    key.split_at(["pre_", "post_"].iter().find(|stage| key.starts_with(**stage)).map_or(0, |stage| stage.len()))
}

/// The form that a lower-case attribute names.
pub fn form(key: &str) -> Option<Form> {
    Form::named(key, Flavor::Flam3).or_else(|| {
        let (stage, rest) = split_stage(key);
        let (_, name) = ALIASES.iter().find(|(alias, _)| *alias == rest)?;
        Form::named(&format!("{stage}{name}"), Flavor::Flam3)
    })
}

/// The lower-case attributes that may hold a parameter, the usual one first. The last is the parameter's bare name.
pub fn spellings(form: Form, param: &Param) -> impl Iterator<Item = String> {
    let others = std::iter::once_with(move || {
        let (name, bare) = (form.name().to_ascii_lowercase(), param.name.to_ascii_lowercase());
        let (stage, name) = split_stage(&name);
        let prefixes = ALIASES.iter().chain(PREFIXES).filter(|(_, full)| *full == name).map(|(prefix, _)| *prefix);
        let mut others: Vec<_> = prefixes.chain([name]).map(|prefix| format!("{prefix}_{bare}")).collect();
        // JWildfire puts the variation's name before the whole attribute of some plug-ins.
        others.extend(param.spelling.map(str::to_ascii_lowercase));
        others.extend(others.iter().map(|other| format!("{name}_{other}")).collect::<Vec<_>>());
        let renamed = PARAMS.iter().filter(|(variation, own, _)| (*variation, *own) == (name, &bare));
        others.extend(renamed.map(|(_, _, other)| format!("{name}_{other}")));
        others.extend((name == "mobiq").then(|| format!("mobiq_q{bare}")));
        others.push(bare);
        others.iter().map(|other| format!("{stage}{other}")).chain(others.clone()).collect::<Vec<_>>()
    });
    std::iter::once(form.attribute(param).to_ascii_lowercase()).chain(others.flatten())
}

/// The variation whose parameter a lower-case attribute is. Of bare names, only those of `mobius` are known.
pub fn owner(key: &str) -> Option<Form> {
    static OWNERS: LazyLock<BTreeMap<String, Form>> = LazyLock::new(|| {
        let mut owners = BTreeMap::new();
        let params = main_forms().flat_map(|form| form.variation.params.iter().map(move |param| (form, param)));
        // No other editor leaves JWildfire's extra parameters behind, so there they are reported.
        for (form, param) in params.filter(|(_, param)| !param.only_jwildfire) {
            let keeps_bare = form.variation.name.eq_ignore_ascii_case("mobius");
            for spelling in spellings(form, param).filter(|it| keeps_bare || !it.eq_ignore_ascii_case(param.name)) {
                owners.entry(spelling).or_insert(form);
            }
            owners.insert(form.attribute(param).to_ascii_lowercase(), form);
        }
        owners
    });
    OWNERS.get(key).copied().or_else(|| {
        let (stage, rest) = split_stage(key);
        let form = OWNERS.get(rest).filter(|form| form.stage == Stage::Main)?;
        Form::named(&format!("{stage}{}", form.name()), form.flavor)
    })
}

fn main_forms() -> impl Iterator<Item = Form> {
    Variation::all().filter_map(|variation| Form::named(variation.name, Flavor::Flam3))
}

/// The attribute of an xform that is most like this one, if any is close.
pub fn nearest(name: &str) -> Option<String> {
    static KNOWN: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut known: Vec<_> = main_forms().map(|form| form.name()).collect();
        known.extend(main_forms().flat_map(|form| form.variation.params.iter().map(move |it| form.attribute(it))));
        known.extend(super::fields::of_xform(&mut super::Xform::default()).iter().map(|(name, _)| name.to_string()));
        known.extend(["chaos".into(), "symmetry".into()]);
        known
    });
    let key = name.to_ascii_lowercase();
    let (stage, rest) = split_stage(&key);
    let find = |key| closest(key, KNOWN.iter().map(String::as_str));
    find(rest)
        .map(|name| format!("{stage}{name}"))
        .filter(|it| !it.eq_ignore_ascii_case(name))
        .or(find(&key).map(String::from))
}

/// The candidate that takes the fewest edits to reach from a lower-case name, unless that changes over a third of it.
pub fn closest<'a>(key: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most = key.len().div_ceil(3);
    let near = candidates.filter(|name| name.len().abs_diff(key.len()) <= most);
    let distances = near.map(|name| (strsim::osa_distance(key, &name.to_ascii_lowercase()), name));
    distances.filter(|(distance, _)| *distance <= most).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

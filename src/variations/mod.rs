//! The variations. One entry of a family's table holds a variation's name, parameters and formula.

mod param;
mod site;

mod axes;
mod blur;
mod cells;
mod classic;
mod classic_random;
mod color;
mod complex;
mod coordinates;
mod crop;
mod falloff;
mod hexagons;
mod hyperbolic;
mod julia;
mod jwildfire_maps;
mod jwildfire_shapes;
mod jwildfire_symmetry;
mod older;
mod outlines;
mod plugin_pack;
mod quaternion;
mod radial;
mod solids;
mod special;
mod synth;
mod tiles;
mod truchet;
mod warps;
mod waves;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::trace::Xyz;

pub(crate) use jwildfire_shapes::MANDELBROT_ROUNDS;
pub use param::{Param, Rule};
#[doc(hidden)]
pub use site::Site;

/// Each family's title and table.
pub const FAMILIES: &[(&str, &[Variation])] = &[
    ("Classic", classic::FAMILY),
    ("Classic, random", classic_random::FAMILY),
    ("Plug-in pack", plugin_pack::FAMILY),
    ("Complex functions", complex::FAMILY),
    ("Crops", crop::FAMILY),
    ("Axes", axes::FAMILY),
    ("Blurs", blur::FAMILY),
    ("Falloffs", falloff::FAMILY),
    ("Waves", waves::FAMILY),
    ("Direct colour", color::FAMILY),
    ("Cells", cells::FAMILY),
    ("Synth", synth::FAMILY),
    ("Julia", julia::FAMILY),
    ("Hyperbolic", hyperbolic::FAMILY),
    ("Tiles", tiles::FAMILY),
    ("Hexagons", hexagons::FAMILY),
    ("Truchet", truchet::FAMILY),
    ("Outlines", outlines::FAMILY),
    ("Bipolar and elliptic", coordinates::FAMILY),
    ("Quaternion", quaternion::FAMILY),
    ("Special functions", special::FAMILY),
    ("Solids", solids::FAMILY),
    ("Radial", radial::FAMILY),
    ("Warps", warps::FAMILY),
    ("JWildfire maps", jwildfire_maps::FAMILY),
    ("JWildfire shapes", jwildfire_shapes::FAMILY),
    ("JWildfire symmetries", jwildfire_symmetry::FAMILY),
    ("Older plug-ins", older::FAMILY),
];

/// What a family's file needs.
mod prelude {
    pub use std::f64::consts::*;

    pub use super::param::*;
    pub use super::{Flavor, Site, Stage, Variation};
    pub use crate::trace::*;

    /// What flam3 adds to a divisor that may be zero.
    pub const EPS: f64 = 1e-10;
}

/// Whose version of a formula to use, where editors differ under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavor {
    Flam3,
    Apophysis,
    /// Fractorium. `compat` is its "flam3 compatibility" switch.
    Ember {
        compat: bool,
    },
    /// With `preserve_z`, plane variations add `w·z`.
    JWildfire {
        preserve_z: bool,
    },
}

/// When a variation acts: on the input, as a term of the sum, or on the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Pre,
    Main,
    Post,
}

#[derive(Clone, Copy, Debug)]
pub struct Variation {
    pub name: &'static str,
    pub params: &'static [Param],
    /// Returns the term that the variation adds to the sum, weight included.
    pub formula: fn(&mut Site) -> Xyz,
    /// The pre and post forms add their result to the point. Otherwise they replace it.
    pub adds: bool,
    /// The variation exists only in this stage, and `name` includes its prefix.
    pub only: Option<Stage>,
}

impl Variation {
    pub const fn new(name: &'static str, params: &'static [Param], formula: fn(&mut Site) -> Xyz) -> Self {
        Self { name, params, formula, adds: false, only: None }
    }

    pub const fn adds(self) -> Self {
        Self { adds: true, ..self }
    }

    pub const fn only(self, stage: Stage) -> Self {
        Self { only: Some(stage), ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Variation> {
        FAMILIES.iter().flat_map(|(_, family)| *family)
    }

    /// The variation with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Variation> {
        static BY_NAME: LazyLock<FxHashMap<String, &Variation>> = LazyLock::new(|| {
            Variation::all().map(|variation| (variation.name.to_ascii_lowercase(), variation)).collect()
        });
        BY_NAME.get(&name.to_ascii_lowercase()).copied()
    }
}

impl PartialEq for Variation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Variation {}

/// A variation as an xform uses it: all that shapes its code, and none of its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub variation: &'static Variation,
    pub stage: Stage,
    /// Outside the main stage, the result is added to the point. Otherwise it replaces it.
    pub adds: bool,
    /// A post form that takes its turn among the main ones, and sees the sum so far as the xform's input too.
    pub early: bool,
    pub flavor: Flavor,
}

impl Form {
    /// The form that an attribute such as `julian` or `post_julian` names.
    pub fn named(name: &str, flavor: Flavor) -> Option<Form> {
        let form = |variation: &'static Variation, stage| Form {
            variation,
            stage,
            adds: variation.adds,
            early: false,
            flavor,
        };
        if let Some(variation) = Variation::named(name) {
            return Some(form(variation, variation.only.unwrap_or(Stage::Main)));
        }
        let (prefix, rest) = name.split_once('_')?;
        let stage = [Stage::Pre, Stage::Post].into_iter().find(|stage| stage.word().eq_ignore_ascii_case(prefix))?;
        Variation::named(rest).filter(|variation| variation.only.is_none()).map(|variation| form(variation, stage))
    }

    /// The stage during which it acts.
    pub fn turn(&self) -> Stage {
        if self.early { self.stage.min(Stage::Main) } else { self.stage }
    }

    /// The attribute that holds the weight.
    pub fn name(&self) -> String {
        self.prefixed(self.variation.name)
    }

    /// The attribute that holds a parameter.
    pub fn attribute(&self, param: &Param) -> String {
        self.prefixed(&param.spelling.map_or_else(|| format!("{}_{}", self.variation.name, param.name), String::from))
    }

    fn prefixed(&self, name: &str) -> String {
        if self.stage == Stage::Main || self.variation.only.is_some() {
            name.into()
        } else {
            format!("{}_{name}", self.stage.word())
        }
    }
}

impl Stage {
    fn word(self) -> &'static str {
        ["pre", "main", "post"][self as usize]
    }
}

//! Variations of the flam4 renderer, and the paper's secant.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

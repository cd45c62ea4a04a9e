//! Variations that set the colour.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

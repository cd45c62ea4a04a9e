//! Variations that work in three dimensions.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

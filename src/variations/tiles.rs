//! Grids, borders and strips.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

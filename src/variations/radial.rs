//! Variations in radius and angle.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

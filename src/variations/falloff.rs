//! Blurs whose strength depends on where the point is.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! Truchet tiles.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

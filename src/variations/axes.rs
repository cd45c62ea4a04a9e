//! Variations that move, turn, mirror or flatten along the axes.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

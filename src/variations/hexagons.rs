//! Triangular and hexagonal lattices.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

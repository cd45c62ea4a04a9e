//! Voronoi cells and other cellular patterns.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

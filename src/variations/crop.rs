//! Variations that cut the plane to a shape.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

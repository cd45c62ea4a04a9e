//! Variations that ripple the plane.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

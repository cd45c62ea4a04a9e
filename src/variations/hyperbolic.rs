//! Maps and tilings of the hyperbolic plane and of hyperbolic space.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! JWildfire's own curves and shapes.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! JWildfire's own maps of the plane and of space.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

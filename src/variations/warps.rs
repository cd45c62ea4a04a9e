//! Other maps of the plane.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

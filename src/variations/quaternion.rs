//! Functions of x + iy + jz.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

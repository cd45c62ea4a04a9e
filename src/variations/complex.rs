//! Elementary functions of x + iy.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! flam3's variations that draw random numbers.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! Roots and powers with a random branch.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

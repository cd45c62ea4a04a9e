//! Variations that bend circles into other outlines.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! Blurs and clouds of points.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

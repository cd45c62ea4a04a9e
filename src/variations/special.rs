//! Elliptic, error, gamma and other named functions.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

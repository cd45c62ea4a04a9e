//! slobo777's synth: layered waves in twenty modes.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

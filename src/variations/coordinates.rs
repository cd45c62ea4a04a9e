//! Michael Faber's maps in bipolar and elliptic coordinates.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! The Apophysis plug-ins that flam3 took in.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

//! JWildfire's own symmetries and wallpaper groups.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[];

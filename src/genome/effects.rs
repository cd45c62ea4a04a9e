//! The parts of a flame that only JWildfire's files use. Their defaults leave the picture as it is.

/// JWildfire's 3D camera, beyond what a [`Space`](super::Space) holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    /// Whether this camera is used. It rotates about the origin, drops the points behind it, and takes `z_position`
    /// as the depth beyond which points are blurred.
    pub enabled: bool,
    /// Radians about the y axis, between yaw and pitch.
    pub bank: f64,
    /// Added to each point once it is turned.
    pub position: [f64; 3],
    /// A factor on the depth of field.
    pub blur_scale: f64,
    /// The share of a blurred point's samples that fall inside its circle. The rest fall on it.
    pub blur_fade: f64,
    /// Blur by the distance from `focus`, and not by depth.
    pub has_focus: bool,
    pub focus: [f64; 3],
    /// The distance from which the blur is full.
    pub focus_area: f64,
    /// The distance is this root of the sum of squares.
    pub focus_exponent: f64,
    /// At a distance d beyond the depth `fog_start`, a share exp(−fog·d²) of a point's colour is left.
    pub fog: f64,
    pub fog_start: f64,
    pub fog_color: [f64; 3],
}

/// Antialiasing: a `share` of the samples moves by exp(`radius`·√(−ln U)) − 1 bins, for a uniform U.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jitter {
    pub share: f64,
    pub radius: f64,
}

/// JWildfire's tone controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grading {
    /// Divides the density inside the logarithm, and multiplies the logarithm.
    pub contrast: f64,
    /// The supersampling multiplies the contrast.
    pub supersampled_contrast: bool,
    /// The strength of a glow that is added to bins with few hits.
    pub low_density: f64,
    /// Colours are multiplied by [`Grading::NEUTRAL_WHITE`] over this.
    pub white_level: f64,
    /// Factors on red, green and blue.
    pub balance: [f64; 3],
    /// Less 1, this is added to each pixel's HSL saturation.
    pub saturation: f64,
    /// Below 1 the flame hides more of the background, and above 1 less.
    pub foreground: f64,
}

impl Grading {
    /// What JWildfire makes of a colour byte of 255.
    pub const NEUTRAL_WHITE: f64 = 255.0 * 200.0 / 256.0;
}

/// What an xform does to a point's place in the palette, and to the colour that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coloring {
    /// The place moves toward `color` by `color_speed`, and the point shows the palette there.
    Blend,
    /// Neither changes.
    Keep,
    /// The place advances by 1 − 2·`color_speed` and wraps, and the point shows the palette there.
    Cycle,
    /// The colour moves toward `target_color` by `color_speed`.
    Target,
    /// The place moves as in `Blend`, and the colour moves as far toward the palette's at `color`.
    PaletteTarget,
    /// The point shows the palette at `color` plus 2 − 2·`color_speed` times the distance that it moved.
    Distance,
}

impl Default for Rig {
    fn default() -> Self {
        Rig {
            enabled: false,
            bank: 0.0,
            position: [0.0; 3],
            blur_scale: 1.0,
            blur_fade: 1.0,
            has_focus: false,
            focus: [0.0; 3],
            focus_area: 0.5,
            focus_exponent: 2.0,
            fog: 0.0,
            fog_start: 0.0,
            fog_color: [0.0; 3],
        }
    }
}

impl Default for Grading {
    fn default() -> Self {
        Grading {
            contrast: 1.0,
            supersampled_contrast: false,
            low_density: 0.0,
            white_level: Grading::NEUTRAL_WHITE,
            balance: [1.0; 3],
            saturation: 1.0,
            foreground: 1.0,
        }
    }
}

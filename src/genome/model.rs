//! A flame as the renderer sees it, with defaults, aliases and dialects resolved.

use std::sync::Arc;

use super::{Curves, Grading, Jitter, Rig, Xform};

/// The editor whose conventions a flame follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Dialect {
    #[default]
    Flam3,
    Apophysis,
    Fractorium,
    JWildfire,
}

/// One flame. [`Default`] gives flam3's defaults, with no layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Genome {
    pub name: String,
    /// For reporting and writing only: what the dialect means for the picture is in the other fields.
    pub dialect: Dialect,
    /// The keyframe's time, in frames.
    pub time: f64,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Samples a pixel, before [`Camera::zoom`] multiplies it.
    pub quality: f64,
    /// Bins a pixel along each axis.
    pub supersample: u32,
    /// The number of histograms that are log-scaled separately.
    pub passes: u32,
    pub camera: Camera,
    /// Independent systems that share the samples of one histogram. Only JWildfire's files have more than one.
    pub layers: Vec<Layer>,
    pub orbits: Orbits,
    pub estimator: Estimator,
    pub filter: Filter,
    pub tone: Tone,
    pub timing: Timing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub xforms: Vec<Xform>,
    /// Applied in order to a copy of each point. Each one's opacity is the chance that it is applied.
    pub finals: Vec<Xform>,
    pub palette: Palette,
    /// A factor on the colours, and not on the density.
    pub weight: f64,
    /// The square root of a factor on the density.
    pub density: f64,
}

impl Layer {
    /// A layer of full weight and density, with no final xform.
    pub fn new(xforms: Vec<Xform>, palette: Palette) -> Layer {
        Layer { xforms, finals: Vec::new(), palette, weight: 1.0, density: 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    /// Red, green, blue and alpha, with 1 for full strength. There is at least one entry.
    pub colors: Arc<[[f64; 4]]>,
    /// Whether positions between entries are interpolated.
    pub linear: bool,
    pub indexing: Indexing,
}

/// Where the position c falls among n entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// At c·n.
    Bands,
    /// At c·(n − 1).
    Ends,
    /// At the entry nearest to c·(n − 1).
    Nearest,
    /// At the entry nearest to c·(n − 2).
    Short,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub center: [f64; 2],
    /// Pixels a world unit, before `zoom`.
    pub scale: f64,
    /// Multiplies the scale by 2^zoom and the quality by 4^zoom.
    pub zoom: f64,
    /// Degrees, clockwise on screen.
    pub rotate: f64,
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    pub space: Space,
    pub jitter: Jitter,
}

impl Camera {
    /// Pixels a world unit, down the picture.
    pub fn zoomed_scale(&self) -> f64 {
        self.scale * libm::exp2(self.zoom)
    }
}

/// The 3D camera. By default the view is straight down the z axis. Angles are in radians.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    pub pitch: f64,
    pub yaw: f64,
    pub perspective: f64,
    pub z_position: f64,
    pub depth_of_field: f64,
    pub blur_curve: f64,
    pub rig: Rig,
}

/// The rules of the chaos game.
#[derive(Clone, Debug, PartialEq)]
pub struct Orbits {
    /// Plotted steps an orbit.
    pub length: u32,
    /// Steps before the first plotted one.
    pub warm_up: u32,
    /// Orbits start within ± this of the origin.
    pub start_range: f64,
    /// A point that is NaN or beyond ± this is replaced by a random one.
    pub limit: f64,
    /// The first xform is drawn from xform 0's xaos row, not from the plain weights.
    pub start_after_first: bool,
    pub opacity: OpacityLaw,
}

/// What an ordinary xform's opacity does to its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpacityLaw {
    /// They weigh opacity^log₂10.
    Power,
    /// They weigh the opacity.
    Linear,
    /// They weigh the opacity, up to 1: the mean, without the noise, of plotting each with that chance.
    Chance,
}

/// Density estimation. Radii are in pixels, and a `radius` of 0 turns it off.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimator {
    pub radius: f64,
    pub minimum: f64,
    pub curve: f64,
}

/// The spatial filter. The radius is in pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub radius: f64,
    pub shape: FilterShape,
    /// With a radius of 0 a pixel is its top left bin, as in Fractorium, and not the mean of its middle ones.
    pub corner_at_zero: bool,
    /// The shape is a function of the distance from the pixel, with JWildfire's spacing of taps.
    pub round: bool,
}

/// Each is named for what it computes, which is not always what flam3 calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterShape {
    Gaussian,
    /// Apophysis' Gaussian, which has a support of 1.8 and its own spacing of taps.
    WideGaussian,
    Hermite,
    Box,
    Triangle,
    Bell,
    BSpline,
    Mitchell,
    Blackman,
    CatmullRom,
    Hann,
    Hamming,
    Lanczos2,
    Lanczos3,
    /// flam3's, with the window squared.
    Lanczos2Squared,
    Lanczos3Squared,
    /// JWildfire's.
    MitchellSmooth,
    SinePower5,
    SinePower10,
    SinePower15,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tone {
    pub brightness: f64,
    /// The editor's constant factor on the brightness.
    pub gain: f64,
    /// The 8-bit level that an intensity of 1 is scaled to: 256 in flam3, 255 in Fractorium.
    pub white: f64,
    /// Replaces the factor that turns hit counts into densities.
    pub density_scale: Option<f64>,
    pub gamma: f64,
    pub gamma_threshold: f64,
    pub vibrancy: f64,
    pub highlight_power: f64,
    pub background: [f64; 3],
    pub curves: Option<Curves>,
    /// Tone-map each bin before the spatial filter.
    pub early_clip: bool,
    pub grading: Grading,
}

/// How a keyframe is blended and blurred in an animation.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub temporal_samples: u32,
    pub temporal_filter: TemporalFilter,
    /// The shutter's length, in frames.
    pub temporal_filter_width: f64,
    pub temporal_filter_exp: f64,
    /// The segment that starts here follows a Catmull-Rom spline.
    pub smooth: bool,
    pub affine_blend: AffineBlend,
    pub palette_blend: PaletteBlend,
    /// The share of the RGB result in [`PaletteBlend::HsvCircular`].
    pub rgb_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalFilter {
    Box,
    Gaussian,
    Exp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineBlend {
    Linear,
    Log,
    Old,
    Older,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaletteBlend {
    Hsv,
    HsvCircular,
    Rgb,
    Sweep,
}

/// How a picture keeps its framing at another aspect ratio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Fit {
    /// All of the old view stays in the picture.
    #[default]
    Contain,
    /// The old view fills the picture.
    Cover,
}

impl Genome {
    /// Changes the size and keeps the framing.
    pub fn resize(&mut self, width: u32, height: u32, fit: Fit) {
        let [across, down] = [0, 1].map(|axis| f64::from([width, height][axis]) / f64::from(self.size[axis]));
        self.camera.scale *= match fit {
            Fit::Contain => across.min(down),
            Fit::Cover => across.max(down),
        };
        self.size = [width, height];
    }
}

impl Default for Genome {
    fn default() -> Self {
        Genome {
            name: String::new(),
            dialect: Dialect::Flam3,
            time: 0.0,
            size: [100, 100],
            quality: 1.0,
            supersample: 1,
            passes: 1,
            camera: Camera {
                center: [0.0; 2],
                scale: 50.0,
                zoom: 0.0,
                rotate: 0.0,
                pixel_aspect: 1.0,
                space: Space::default(),
                jitter: Jitter::default(),
            },
            layers: Vec::new(),
            orbits: Orbits {
                length: 10_000,
                warm_up: 15,
                start_range: 1.0,
                limit: 1e10,
                start_after_first: false,
                opacity: OpacityLaw::Power,
            },
            estimator: Estimator { radius: 9.0, minimum: 0.0, curve: 0.4 },
            filter: Filter { radius: 0.5, shape: FilterShape::Gaussian, corner_at_zero: false, round: false },
            tone: Tone {
                brightness: 4.0,
                gain: 268.0 / 256.0,
                white: 256.0,
                density_scale: None,
                gamma: 4.0,
                gamma_threshold: 0.01,
                vibrancy: 1.0,
                highlight_power: -1.0,
                background: [0.0; 3],
                curves: None,
                early_clip: false,
                grading: Grading::default(),
            },
            timing: Timing {
                temporal_samples: 1000,
                temporal_filter: TemporalFilter::Box,
                temporal_filter_width: 1.0,
                temporal_filter_exp: 0.0,
                smooth: false,
                affine_blend: AffineBlend::Log,
                palette_blend: PaletteBlend::HsvCircular,
                rgb_share: 0.0,
            },
        }
    }
}

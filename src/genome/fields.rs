//! Which attribute holds which field of the model. The reader, the writer and the validator share these tables.

use std::slice::from_mut;

use super::*;

/// A part of the model that one attribute holds.
pub enum Field<'a> {
    Reals(&'a mut [f64]),
    Counts(&'a mut [u32]),
    /// A number that may be infinite.
    Bound(&'a mut f64),
    /// A number, with 0 for none.
    Optional(&'a mut Option<f64>),
    Choice(Box<dyn Choice + 'a>),
}

pub type Fields<'a> = Vec<(&'static str, Field<'a>)>;

/// The words for the values of a type. The first word for a value is the one that is written.
pub type Words<T> = &'static [(&'static str, T)];

/// A field whose values have words.
pub trait Choice {
    /// Sets the field, or lists the words if this is none of them.
    fn choose(&mut self, word: &str) -> Result<(), String>;
    fn word(&self) -> Option<&'static str>;
}

impl<T: Copy + PartialEq> Choice for (&mut T, Words<T>) {
    fn choose(&mut self, word: &str) -> Result<(), String> {
        let found = self.1.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        let words = || self.1.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        *self.0 = found.ok_or_else(|| format!("one of {}", words()))?.1;
        Ok(())
    }

    fn word(&self) -> Option<&'static str> {
        self.1.iter().find(|(_, value)| value == self.0).map(|(word, _)| *word)
    }
}

fn real(value: &mut f64) -> Field<'_> {
    Field::Reals(from_mut(value))
}

fn count(value: &mut u32) -> Field<'_> {
    Field::Counts(from_mut(value))
}

fn choice<T: Copy + PartialEq>(value: &mut T, words: Words<T>) -> Field<'_> {
    Field::Choice(Box::new((value, words)))
}

const SWITCH: Words<bool> = &[("0", false), ("1", true)];

/// Each filter under the name of what it computes.
pub const FILTERS: Words<FilterShape> = &[
    ("gaussian", FilterShape::Gaussian),
    ("hermite", FilterShape::Hermite),
    ("box", FilterShape::Box),
    ("triangle", FilterShape::Triangle),
    ("bell", FilterShape::Bell),
    ("quadratic", FilterShape::Bell),
    ("bspline", FilterShape::BSpline),
    ("lanczos3", FilterShape::Lanczos3),
    ("lanczos2", FilterShape::Lanczos2),
    ("mitchell", FilterShape::Mitchell),
    ("blackman", FilterShape::Blackman),
    ("catrom", FilterShape::CatmullRom),
    ("hamming", FilterShape::Hamming),
    ("hanning", FilterShape::Hann),
    ("wide_gaussian", FilterShape::WideGaussian),
    ("lanczos2_squared", FilterShape::Lanczos2Squared),
    ("lanczos3_squared", FilterShape::Lanczos3Squared),
    ("mitchell_smooth", FilterShape::MitchellSmooth),
    ("sinepow5", FilterShape::SinePower5),
    ("sinepow10", FilterShape::SinePower10),
    ("sinepow15", FilterShape::SinePower15),
];

/// Starts the names of JWildfire's attributes. Its own flames leave it out, as other editors give some another meaning.
pub const EFFECT: &str = "kiln_jwf_";

/// A flame's settings. Those up to `palette_interpolation` are flam3's; the names of `kiln_` ones are our own.
///
/// The filter is listed under its true name. A dialect's `filter_shape` is translated to and from that.
pub fn of_genome(genome: &mut Genome) -> Fields<'_> {
    let Genome { camera, orbits, estimator, filter, tone, timing, .. } = genome;
    use {AffineBlend as Affine, OpacityLaw as Opacity, PaletteBlend as Blend, TemporalFilter as Shutter};
    let shutters = &[("box", Shutter::Box), ("gaussian", Shutter::Gaussian), ("exp", Shutter::Exp)];
    let affines = &[("linear", Affine::Linear), ("log", Affine::Log), ("old", Affine::Old), ("older", Affine::Older)];
    let blends =
        &[("hsv", Blend::Hsv), ("hsv_circular", Blend::HsvCircular), ("rgb", Blend::Rgb), ("sweep", Blend::Sweep)];
    let opacities = &[("power", Opacity::Power), ("linear", Opacity::Linear), ("chance", Opacity::Chance)];
    let (rig, grading) = (&mut camera.space.rig, &mut tone.grading);
    let ([x, y, z], [focus_x, focus_y, focus_z]) = (&mut rig.position, &mut rig.focus);
    let [red, green, blue] = &mut grading.balance;
    vec![
        ("time", real(&mut genome.time)),
        ("size", Field::Counts(&mut genome.size)),
        ("center", Field::Reals(&mut camera.center)),
        ("scale", real(&mut camera.scale)),
        ("zoom", real(&mut camera.zoom)),
        ("rotate", real(&mut camera.rotate)),
        ("supersample", count(&mut genome.supersample)),
        ("filter", real(&mut filter.radius)),
        ("kiln_filter_shape", choice(&mut filter.shape, FILTERS)),
        ("temporal_filter_type", choice(&mut timing.temporal_filter, shutters)),
        ("temporal_filter_width", real(&mut timing.temporal_filter_width)),
        ("quality", real(&mut genome.quality)),
        ("passes", count(&mut genome.passes)),
        ("temporal_samples", count(&mut timing.temporal_samples)),
        ("background", Field::Reals(&mut tone.background)),
        ("brightness", real(&mut tone.brightness)),
        ("gamma", real(&mut tone.gamma)),
        ("highlight_power", real(&mut tone.highlight_power)),
        ("vibrancy", real(&mut tone.vibrancy)),
        ("estimator_radius", real(&mut estimator.radius)),
        ("estimator_minimum", real(&mut estimator.minimum)),
        ("estimator_curve", real(&mut estimator.curve)),
        ("gamma_threshold", real(&mut tone.gamma_threshold)),
        ("interpolation", choice(&mut timing.smooth, &[("linear", false), ("smooth", true)])),
        ("interpolation_type", choice(&mut timing.affine_blend, affines)),
        ("palette_interpolation", choice(&mut timing.palette_blend, blends)),
        ("hsv_rgb_palette_blend", real(&mut timing.rgb_share)),
        ("temporal_filter_exp", real(&mut timing.temporal_filter_exp)),
        ("cam_pitch", real(&mut camera.space.pitch)),
        ("cam_yaw", real(&mut camera.space.yaw)),
        ("cam_persp", real(&mut camera.space.perspective)),
        ("cam_zpos", real(&mut camera.space.z_position)),
        ("cam_dof", real(&mut camera.space.depth_of_field)),
        ("blur_curve", real(&mut camera.space.blur_curve)),
        ("sub_batch_size", count(&mut orbits.length)),
        ("fuse", count(&mut orbits.warm_up)),
        ("rand_range", real(&mut orbits.start_range)),
        ("logscale_k2", Field::Optional(&mut tone.density_scale)),
        ("kiln_pixel_aspect", real(&mut camera.pixel_aspect)),
        ("kiln_filter_corner", choice(&mut filter.corner_at_zero, SWITCH)),
        ("kiln_early_clip", choice(&mut tone.early_clip, SWITCH)),
        ("kiln_gain", real(&mut tone.gain)),
        ("kiln_white", real(&mut tone.white)),
        ("kiln_orbit_limit", Field::Bound(&mut orbits.limit)),
        ("kiln_start_after_first", choice(&mut orbits.start_after_first, SWITCH)),
        ("kiln_opacity", choice(&mut orbits.opacity, opacities)),
        ("kiln_rig", choice(&mut rig.enabled, SWITCH)),
        ("kiln_round_filter", choice(&mut filter.round, SWITCH)),
        ("kiln_supersampled_contrast", choice(&mut grading.supersampled_contrast, SWITCH)),
        ("kiln_jwf_cam_roll", real(&mut rig.bank)),
        ("kiln_jwf_cam_pos_x", real(x)),
        ("kiln_jwf_cam_pos_y", real(y)),
        ("kiln_jwf_cam_pos_z", real(z)),
        ("kiln_jwf_cam_dof_scale", real(&mut rig.blur_scale)),
        ("kiln_jwf_cam_dof_fade", real(&mut rig.blur_fade)),
        ("kiln_jwf_new_dof", choice(&mut rig.has_focus, SWITCH)),
        ("kiln_jwf_cam_xfocus", real(focus_x)),
        ("kiln_jwf_cam_yfocus", real(focus_y)),
        ("kiln_jwf_cam_zfocus", real(focus_z)),
        ("kiln_jwf_cam_dof_area", real(&mut rig.focus_area)),
        ("kiln_jwf_cam_dof_exponent", real(&mut rig.focus_exponent)),
        ("kiln_jwf_cam_zdimish", real(&mut rig.fog)),
        ("kiln_jwf_cam_zdimdist", real(&mut rig.fog_start)),
        ("kiln_jwf_cam_zdimcolor", Field::Reals(&mut rig.fog_color)),
        ("kiln_jwf_antialias_amount", real(&mut camera.jitter.share)),
        ("kiln_jwf_antialias_radius", real(&mut camera.jitter.radius)),
        ("kiln_jwf_contrast", real(&mut grading.contrast)),
        ("kiln_jwf_low_density_brightness", real(&mut grading.low_density)),
        ("kiln_jwf_white_level", real(&mut grading.white_level)),
        ("kiln_jwf_balancing_red", real(red)),
        ("kiln_jwf_balancing_green", real(green)),
        ("kiln_jwf_balancing_blue", real(blue)),
        ("kiln_jwf_saturation", real(&mut grading.saturation)),
        ("kiln_jwf_fg_opacity", real(&mut grading.foreground)),
    ]
}

/// The attributes of Fractorium's four colour curves.
pub const SPLINES: [&str; 4] = ["overall_curve", "red_curve", "green_curve", "blue_curve"];

/// How a palette is looked up: attributes of a flame, or of one of its layers.
pub fn of_palette(palette: &mut Palette) -> Fields<'_> {
    let indexings = &[
        ("bands", Indexing::Bands),
        ("ends", Indexing::Ends),
        ("nearest", Indexing::Nearest),
        ("short", Indexing::Short),
    ];
    vec![
        ("palette_mode", choice(&mut palette.linear, &[("step", false), ("linear", true)])),
        ("kiln_palette_indexing", choice(&mut palette.indexing, indexings)),
    ]
}

pub fn of_layer(layer: &mut Layer) -> Fields<'_> {
    let mut fields = vec![("weight", real(&mut layer.weight)), ("density", real(&mut layer.density))];
    fields.extend(of_palette(&mut layer.palette));
    fields
}

pub fn of_xform(xform: &mut Xform) -> Fields<'_> {
    let colorings = &[
        ("DIFFUSION", Coloring::Blend),
        ("NONE", Coloring::Keep),
        ("CYCLIC", Coloring::Cycle),
        ("TARGET", Coloring::Target),
        ("TARGETG", Coloring::PaletteTarget),
        ("DISTANCE", Coloring::Distance),
    ];
    let ([yz_coefs, zx_coefs], [yz_post, zx_post]) = (&mut xform.depth_coefs, &mut xform.depth_post);
    vec![
        ("weight", real(&mut xform.weight)),
        ("color", real(&mut xform.color)),
        ("color_speed", real(&mut xform.color_speed)),
        ("animate", real(&mut xform.animate)),
        ("var_color", real(&mut xform.direct_color)),
        ("coefs", Field::Reals(&mut xform.coefs)),
        ("post", Field::Reals(&mut xform.post)),
        ("opacity", real(&mut xform.opacity)),
        ("kiln_jwf_color_type", choice(&mut xform.coloring, colorings)),
        ("kiln_jwf_targetcolor", Field::Reals(&mut xform.target_color)),
        ("kiln_jwf_yzCoefs", Field::Reals(yz_coefs)),
        ("kiln_jwf_zxCoefs", Field::Reals(zx_coefs)),
        ("kiln_jwf_yzPost", Field::Reals(yz_post)),
        ("kiln_jwf_zxPost", Field::Reals(zx_post)),
    ]
}

pub fn of_motion(motion: &mut Motion) -> Fields<'_> {
    let waves = &[("sin", Wave::Sine), ("triangle", Wave::Triangle), ("hill", Wave::Hill), ("saw", Wave::Saw)];
    vec![
        ("motion_frequency", real(&mut motion.frequency)),
        ("motion_function", choice(&mut motion.wave, waves)),
        ("motion_offset", real(&mut motion.offset)),
    ]
}

pub fn find<'a, 'b>(fields: &'a mut Fields<'b>, key: &str) -> Option<&'a mut Field<'b>> {
    find_with(fields, key, false)
}

/// With `effects`, the key may leave out [`EFFECT`].
pub fn find_with<'a, 'b>(fields: &'a mut Fields<'b>, key: &str, effects: bool) -> Option<&'a mut Field<'b>> {
    let is_key = |name: &str| name.eq_ignore_ascii_case(key);
    let is_named = |name: &str| is_key(name) || effects && name.strip_prefix(EFFECT).is_some_and(is_key);
    fields.iter_mut().find(|(name, _)| is_named(name)).map(|(_, field)| field)
}

impl Field<'_> {
    /// Sets the field, or says what was expected.
    pub fn read(&mut self, text: &str, numbers: Numbers) -> Result<(), String> {
        match self {
            Field::Reals(values) => values.copy_from_slice(&numbers.exactly(values.len(), text)?),
            Field::Counts(counts) => {
                let values = numbers.exactly(counts.len(), text)?;
                if values.iter().any(|value| value.fract() != 0.0 || *value < 0.0) {
                    return Err("a whole number that is not negative".into());
                }
                // The conversion saturates, and validation then names the limit.
                counts.iter_mut().zip(values).for_each(|(count, value)| *count = value as u32);
            }
            Field::Bound(value) => **value = if text.trim() == "inf" { f64::INFINITY } else { numbers.one(text)? },
            Field::Optional(value) => **value = Some(numbers.one(text)?).filter(|&value| value != 0.0),
            Field::Choice(choice) => choice.choose(text.trim())?,
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        match self {
            Field::Reals(values) => spell(values),
            Field::Counts(counts) => spell(&counts.iter().map(|&count| count.into()).collect::<Vec<_>>()),
            Field::Bound(value) => spell(&[**value]),
            Field::Optional(value) => spell(&[value.unwrap_or(0.0)]),
            Field::Choice(choice) => choice.word().expect("every value has a word").into(),
        }
    }
}

/// A list of numbers, each in the fewest digits that read back as the same number.
pub fn spell(values: &[f64]) -> String {
    let words: Vec<_> = values.iter().map(|value| format!("{value:?}")).collect();
    words.iter().map(|word| word.strip_suffix(".0").unwrap_or(word)).collect::<Vec<_>>().join(" ")
}

/// Reads numbers. Errors say what was expected.
#[derive(Clone, Copy, Default)]
pub struct Numbers {
    /// The flame is known to have decimal commas, so `1,000` is 1, and `1,0` in a list is one number.
    pub commas: bool,
}

impl Numbers {
    /// An empty text is 0, as in flam3.
    pub fn one(self, text: &str) -> Result<f64, String> {
        match text.trim() {
            "" => Ok(0.0),
            word => self.word(word, false),
        }
    }

    pub fn exactly(self, count: usize, text: &str) -> Result<Vec<f64>, String> {
        if count == 1 {
            return Ok(vec![self.one(text)?]);
        }
        if text.split_whitespace().take(count + 1).count() != count {
            return Err(format!("{count} numbers with spaces between them"));
        }
        text.split_whitespace().map(|word| self.word(word, false)).collect()
    }

    /// The first `most` numbers of a list of any length.
    pub fn list(self, most: usize, text: &str) -> Result<Vec<f64>, String> {
        text.split_whitespace().take(most).map(|word| self.word(word, true)).collect()
    }

    fn word(self, word: &str, in_open_list: bool) -> Result<f64, String> {
        let value = match word.split_once(',') {
            None => word.parse::<f64>(),
            Some((whole, fraction)) => {
                let may_be_thousands = fraction.len() == 3 && !whole.trim_start_matches(['-', '+']).starts_with('0');
                if fraction.is_empty() || !self.commas && (in_open_list || may_be_thousands) {
                    return Err("no comma: write decimals with a point, and lists with spaces".into());
                }
                format!("{whole}.{fraction}").parse()
            }
        };
        value.ok().filter(|value| value.is_finite()).ok_or_else(|| "a finite number".into())
    }
}

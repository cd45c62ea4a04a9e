//! JWildfire's flames, on points and colours that can be worked out by hand.

use std::f64::consts::{FRAC_PI_2, LN_10};

use flamekiln::backend::cpu::Cpu;
use flamekiln::backend::{Executor, Sums};
use flamekiln::genome::{self, Flame, Genome, ReadOptions};
use flamekiln::render::Settings;
use flamekiln::render::plan::Plan;
use libtest_mimic::Trial;

use crate::support::{Need, flame, parse, shared, trial};

const SIDE: usize = 40;
const VIEW: &str = r#"version="JWildfire V9.00" size="40 40" scale="10" quality="50" filter="0" antialias_amount="0""#;

/// Uses every feature that changes the code of a step or the development.
pub fn showcase() -> Genome {
    let xforms = r#"
        <xform weight="1" color="0.1" color_type="DISTANCE" julia3D="0.9" pre_blur="0.1" yzCoefs="0.9 0.3 -0.3 0.9 0 0.1"/>
        <xform weight="1" color_type="TARGET" targetcolor="0.2 1 0.4" linear3D="0.6" linear3D#1#="0.1" opacity="0.6"
            linear3D#1#_fx_priority="-1" zxPost="0.8 0.4 -0.4 0.8 0.3 0"/>
        <xform weight="1" color_type="CYCLIC" symmetry="0.3" elliptic="1" post_circlecrop="1" post_circlecrop_radius="0.9"/>
        <finalxform linear3D="1" post_point_symmetry_wf="1" post_point_symmetry_wf_fx_priority="0"/>
        <finalxform linear3D="1.1" color_type="TARGETG" color="0.7" symmetry="0.6"/>"#;
    let settings = r#"version="JWildfire" size="61 47" scale="14" cam_zoom="1.2" oversample="2" cam_pitch="0.7" cam_roll="0.2"
        cam_persp="0.3" cam_dof="0.4" new_dof="1" cam_zdimish="0.5" cam_zdimcolor="1 1 1" saturation="1.2" contrast="0.8"
        balancing_red="1.1" fg_opacity="0.8" background="0.2 0.3 0.4" preserve_z="1""#;
    let layer = |attributes| flame(attributes, xforms).replace("flame", "layer");
    parse(&format!("<jwf-flame {settings}>{}{}</jwf-flame>", layer(""), layer(r#"weight="1.5" density="0.7""#)))
}

struct Drawn {
    sums: Vec<Sums>,
    pixels: Vec<u8>,
}

fn read(attributes: &str, children: &str, ignore_unknown: bool) -> Flame {
    let xml = flame(&format!("{VIEW} {attributes}"), children);
    genome::read(xml.as_bytes(), &ReadOptions { ignore_unknown, ..ReadOptions::default() }).unwrap().remove(0)
}

fn draw_genome(genome: Genome) -> Drawn {
    let (plan, cpu) = (Plan::new(&genome.into(), &Settings::default()).unwrap(), Cpu::default());
    let mut sums = vec![[0; 4]; plan.grid.whole().bins()];
    let mut pixels = vec![0; plan.settings.layout(plan.grid.size).bytes()];
    cpu.prepare(&plan).unwrap();
    let mut canvas = cpu.canvas(&plan, plan.grid.whole()).unwrap();
    let tally = canvas.draw(&plan, 0..plan.steps, &|_| {}).unwrap();
    canvas.read(0, &mut sums).unwrap();
    canvas.develop(&plan.darkroom(&tally).unwrap(), 0..plan.grid.size[1], &mut pixels).unwrap();
    Drawn { sums, pixels }
}

/// Also checks that the flame is written in JWildfire's own terms, and reads back the same.
fn draw(attributes: &str, children: &str) -> Drawn {
    let flame = read(attributes, children, false);
    assert_eq!(flame.warnings, []);
    let genome = flame.genome.unwrap();
    let xml = genome.to_xml();
    assert!(parse(&xml) == genome && !xml.contains("kiln_exact"), "{xml}");
    draw_genome(genome)
}

impl Drawn {
    /// The column and row of each bin that was hit, from the centre.
    fn places(&self) -> Vec<[i32; 2]> {
        let hit = (0..self.sums.len()).filter(|&bin| self.sums[bin][3] > 0);
        hit.map(|bin| [bin % SIDE, bin / SIDE].map(|at| at as i32 - SIDE as i32 / 2)).collect()
    }

    fn total(&self, channel: usize) -> f64 {
        self.sums.iter().map(|sums| sums[channel] as f64).sum()
    }

    /// The mean colour of all samples, in levels of 255.
    fn color(&self) -> [f64; 3] {
        [0, 1, 2].map(|channel| 255.0 * self.total(channel) / self.total(3))
    }

    fn pixel(&self, column: usize, row: usize) -> [f64; 3] {
        let at = (row * SIDE + column) * (self.pixels.len() / (SIDE * SIDE));
        [0, 1, 2].map(|channel| self.pixels[at + channel].into())
    }
}

#[track_caller]
fn assert_near<const N: usize>(ours: [f64; N], expected: [f64; N], tolerance: f64) {
    assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{ours:?} is not {expected:?}");
}

/// An xform whose variations all see (0.53, 0.23, 0.37).
fn fixed(attributes: &str) -> String {
    format!(r#"<xform weight="1" coefs="0 0 0 0 0.53 0.23" yzCoefs="0 0 0 0 0 0.37" {attributes}/>"#)
}

/// The palette's colour at a position.
fn palette(place: f64) -> [f64; 3] {
    let share = (place * 254.0).round() / 255.0;
    [255.0 * (1.0 - share), 128.0 - 64.0 * share, 255.0 * share]
}

fn camera() {
    for (attributes, place) in [
        ("".into(), [5, 2]),
        (r#"cam_zoom="2" zoom="3""#.into(), [10, 4]),
        // Rotation is about the centre in the plane, and about the origin in space.
        (r#"rotate="90" center="1 0""#.into(), [-3, -5]),
        (r#"rotate="90" center="1 0" cam_pos_y="0.1""#.into(), [-13, 6]),
        (format!(r#"cam_roll="{FRAC_PI_2}""#), [3, 2]),
        (format!(r#"cam_pitch="{FRAC_PI_2}" cam_zpos="5""#), [5, -4]),
        (format!(r#"cam_yaw="{FRAC_PI_2}""#), [2, -6]),
        // The divisor is 1 - 1.47 + 1.1.
        (r#"cam_persp="1" cam_pos_z="1.1" cam_pos_x="0.2""#.into(), [11, 3]),
        (r#"cam_dof="9" cam_zpos="0.3""#.into(), [5, 2]),
        (r#"cam_dof="9" new_dof="1" cam_xfocus="0.5" cam_zfocus="0.3" cam_dof_area="1""#.into(), [5, 2]),
    ] {
        let attributes: String = attributes;
        assert_eq!(draw(&attributes, &fixed(r#"linear3D="1""#)).places(), [place], "{attributes}");
    }
    assert_eq!(draw(r#"cam_persp="6""#, &fixed(r#"linear3D="1""#)).total(3), 0.0);
    let ring = draw(r#"cam_dof="2" cam_dof_scale="2" cam_dof_fade="0" cam_zpos="2.37""#, &fixed(r#"linear3D="1""#));
    assert!(ring.places().len() > 40);
    for [x, y] in ring.places() {
        assert_near([libm::hypot(f64::from(x) - 4.8, f64::from(y) - 1.8)], [8.0], 0.71);
    }
}

fn antialiasing() {
    let drawn = draw(r#"antialias_amount="0.3" antialias_radius="40""#, &fixed(r#"linear3D="1""#));
    let all = draw("", &fixed(r#"linear3D="1""#)).total(3);
    assert_near([drawn.sums[22 * SIDE + 25][3] as f64 / all], [0.7], 0.01);
}

fn xforms() {
    let finals =
        r#"<finalxform weight="1" chaos="0" opacity="0" linear="2"/><finalxform linear="1" post="1 0 0 1 -2 0"/>"#;
    assert_eq!(draw("", &(fixed(r#"linear="1""#) + finals)).places(), [[-10, 4]]);
    let show_z = r#"zxPost="0 0 1 0 0 0""#;
    assert_eq!(draw(r#"preserve_z="1""#, &fixed(&format!(r#"linear="2" {show_z}"#))).places(), [[7, 4]]);
    let mirror = r#"post_point_symmetry_wf="2" post_point_symmetry_wf_order="1" post_point_symmetry_wf_centre_x="0"
        post_point_symmetry_wf_centre_y="0""#;
    for (attributes, place) in [
        (r#"linear="1" linear#1#="2" linear#1#_fx_priority="0""#.into(), [15, 6]),
        (r#"linear="1" linear#1#="2" linear#1#_fx_priority="-1""#.into(), [15, 6]),
        (r#"linear="0.5" linear#1#="2" linear#1#_fx_priority="1""#.into(), [7, 3]),
        (r#"splits="1" splits_x="0" splits#1#="1" splits#1#_x="0.5" splits#1#_rshear="-1""#.into(), [15, -6]),
        (r#"linear="1" pre_blur="5" pre_blur_fx_priority="0""#.into(), [5, 2]),
        (format!(r#"linear="1" {mirror} linear3D="0.5""#), [15, 6]),
        (format!(r#"linear="1" {mirror} post_point_symmetry_wf_fx_priority="0" linear3D="0.5""#), [13, 5]),
        (format!(r#"flatten="1" linear3D="1" {show_z}"#), [0, 2]),
        (format!(r#"flatten="1" flatten_fx_priority="0" linear3D="1" {show_z}"#), [3, 2]),
        (r#"linear3D="1" yzPost="0 0 2 0 0.1 0" post="1 0 0 1 0 0.5""#.into(), [5, 13]),
    ] {
        let attributes: String = attributes;
        assert_eq!(draw("", &fixed(&attributes)).places(), [place], "{attributes}");
    }
}

fn hidden_points_stay_hidden() {
    let (hides, plain) = (fixed(r#"circlecrop="1" circlecrop_radius="0.1""#), fixed(r#"linear="1""#));
    assert_eq!(draw("", &format!("{hides}{plain}")).total(3), 0.0);
    let shows = fixed(r#"circlecrop="1" circlecrop_radius="9""#);
    let share = draw("", &format!("{hides}{plain}{shows}")).total(3) / draw("", &plain).total(3);
    assert_near([share], [0.5], 0.02);
}

fn colors() {
    let base = fixed(r#"linear3D="1" color="0.25" symmetry="-1""#);
    let mix = |from: [f64; 3], to: [f64; 3], share: f64| [0, 1, 2].map(|c| from[c] + (to[c] - from[c]) * share);
    for (attributes, expected) in [
        (r#"color="1""#, palette(0.25)),
        (r#"color_type="DIFFUSION" color="1""#, palette(0.625)),
        (r#"color_type="CYCLIC" symmetry="-0.5""#, palette(0.75)),
        (r#"color_type="TARGET" targetcolor="0 1 0" symmetry="0.5""#, mix(palette(0.25), [0.0, 255.0, 0.0], 0.25)),
        (r#"color_type="TARGETG" color="1""#, mix(palette(0.25), palette(1.0), 0.5)),
        (r#"color_type="DISTANCE" color="0.7" symmetry="0.5" post="1 0 0 1 0.4 0""#, palette(1.3 - 256.0 / 254.0)),
    ] {
        assert_near(draw("", &format!(r#"{base}<finalxform linear3D="1" {attributes}/>"#)).color(), expected, 0.7);
    }
    let fog = draw(r#"cam_zdimish="0.25" cam_zdimdist="2.37" cam_zdimcolor="0 1 0""#, &base);
    assert_near(fog.color(), mix([0.0, 255.0 * 1.28, 0.0], palette(0.25), libm::exp(-1.0)), 0.7);
}

fn layers() {
    let layer = |attributes, linear| {
        flame(attributes, &fixed(&format!(r#"linear="{linear}" symmetry="-1""#))).replace("flame", "layer")
    };
    let all = [layer("", 1), layer(r#"weight="0.5" density="0.5""#, 2), layer(r#"visible="0""#, 3)].concat();
    let drawn = draw("", &all);
    assert_eq!(drawn.places(), [[5, 2], [10, 4]]);
    let [first, second] = [22 * SIDE + 25, 24 * SIDE + 30].map(|bin| drawn.sums[bin].map(|sum| sum as f64));
    assert_near([second[3] / first[3], second[0] / first[0]], [0.25, 0.125], 1e-3);
    // Layers share the samples, so two equal ones are as bright as one.
    let dim = r#"brightness="0.1" low_density_brightness="0""#;
    assert_eq!(draw(dim, &layer("", 1).repeat(2)).pixels, draw(dim, &layer("", 1)).pixels);
}

fn tone() {
    let xform = fixed(r#"linear="1" symmetry="-1""#);
    let pixel = |more: &str| draw(&format!(r#"brightness="0.1" gamma="2" {more}"#), &xform).pixel(25, 22);
    let alpha = |contrast: f64| (0.2 * contrast * libm::log(1.0 + 100.0 / contrast) / LN_10).sqrt();
    let color = |alpha: f64, white: f64| palette(0.0).map(|level| alpha * level * 200.0 / white);
    assert_near(pixel(""), color(alpha(1.0), 220.0), 1.0);
    assert_near(pixel(r#"contrast="0.3" white_level="400""#), color(alpha(0.3), 400.0), 1.0);
    let [red, green, _] = color(alpha(1.0), 220.0);
    assert_near(pixel(r#"balancing_green="0.5""#), [red, green * 0.5, 0.0], 1.0);
    assert_near(pixel(r#"saturation="0""#), [red / 2.0; 3], 1.0);
    let cover = alpha(1.0) * (1.0 - libm::atan(0.6) / 1.25);
    assert_near(pixel(r#"background="0 0 1" fg_opacity="1.2""#), [red, green, 256.0 * (1.0 - cover)], 1.0);
    // 80,000 hits at a quality of 50.
    let glowing = (alpha(1.0).powi(2) + 1e6 / 50.0 / 80_001.0).sqrt();
    assert_near(pixel(r#"low_density_brightness="1e6""#), color(glowing, 220.0), 1.0);
    let corners = ["ul", "ur", "ll", "lr"].map(|corner| format!(r#" background_{corner}="0 0.5 0""#)).concat();
    assert_eq!(draw(&format!(r#"background_type="GRADIENT_2X2"{corners}"#), &xform).pixel(0, 0), [0.0, 128.0, 0.0]);
}

fn parameters_have_jwildfires_names_and_limits() {
    for (name, attribute, stated, param, expected) in [
        ("rational3", "rational3_f", 3.0, "b2", 3.0),
        ("mobiq", "mobiq_qcx", 3.0, "cx", 3.0),
        ("circlesplit", "circlesplit_cs_split", 3.0, "split", 3.0),
        ("d_spherical", "d_spherical_d_spher_weight", 0.1, "weight", 0.1),
        ("bubbleT3D", "bubbleT3D_exponent_z", 3.0, "exponentZ", 3.0),
        ("pRose3D", "pRose3D_srvsc", 3.0, "crvsc", 3.0),
        ("q_ode", "q_ode_q_ode01", 3.0, "01", 3.0),
        ("shift", "shift_shift_y", 3.0, "y", 3.0),
        ("waves2_radial", "waves2_radial_w2r_null", 3.0, "null", 3.0),
        ("vibration2", "vibration2_t2mfreq", 3.0, "tmfreq2", 3.0),
        ("falloff2", "falloff2_mul_c", 3.0, "mul_c", 1.0),
        ("eScale", "eScale_scale", 3.0, "scale", 3.0),
        ("synth", "synth_mode", 1003.0, "mode", 1003.0),
    ] {
        let mut genome = read("", &fixed(&format!(r#"{name}="1" {attribute}="{stated}""#)), false).genome.unwrap();
        let term = genome.layers[0].xforms[0].terms.remove(0);
        let at =
            term.form.variation.params.iter().position(|it| it.name.to_lowercase().ends_with(&param.to_lowercase()));
        assert_eq!(term.params[at.expect(param)], expected, "{attribute}");
    }
}

fn what_is_lacking_is_refused_by_name() {
    let curve = r#"camPitchCurve_point_count="1" camPitchCurve_x0="1" camPitchCurve_y0="2" camPitchCurve_enabled="#;
    draw(&format!(r#"{curve}"false" sld_render_enabled="0" mixer_mode="OFF""#), &fixed(r#"linear="1" mod_hue="0.0""#));
    for (attributes, xform, cause) in [
        (r#"sld_render_enabled="1""#, "", "solid rendering"),
        (r#"post_symmetry_type="POINT""#, "", "post symmetry"),
        (r#"background_image="sky.png""#, "", "sky.png"),
        (r#"background_type="GRADIENT_2X2_C" background_cc="1 0 0""#, "", "gradient"),
        (r#"cam_dof="1" cam_dof_shape="HEART""#, "", "HEART"),
        (r#"filter_kernel="MITCHELL_SINEPOW""#, "", "adaptive"),
        (&format!(r#"{curve}"true""#), "", "camPitchCurve"),
        ("", r#"wfield_type="CELLULAR_NOISE" wfield_noise_seed="3""#, "weighting field"),
        ("", r#"mod_hue="0.5""#, "mod_hue"),
        ("", r#"mobius_strip="1" mobius_strip_range x="1""#, "mobius_strip"),
        ("", r#"text_wf="1" text_wf_text="4869" text_wf_fx_priority="0""#, "JWildfire's variation `text_wf`"),
        ("", r#"mandelbrot="1" mandelbrot_max_points="9""#, "max_points"),
        ("", r#"mandelbrot="1" mandelbrot_iter="1001""#, "mandelbrot_iter"),
        ("", r#"linear_fx_priority="2""#, "priority"),
    ] {
        let xform = fixed(&format!(r#"linear="1" {xform}"#));
        let error = read(attributes, &xform, false).genome.unwrap_err();
        assert!(error.problems.len() == 1 && error.to_string().contains(cause), "{error}");
        let ignored = read(attributes, &xform, true);
        assert!(ignored.genome.is_ok() && ignored.warnings == error.problems, "{ignored:?}");
    }
}

fn most_of_the_corpus_is_read_and_written_back() {
    let folders = std::fs::read_dir(shared("corpus/jwildfire")).unwrap().map(|entry| entry.unwrap().path());
    let files = folders.flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten()).map(|it| it.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "flame"));
    let flames: Vec<_> = files.flat_map(|path| genome::read_file(path, &ReadOptions::default()).unwrap()).collect();
    let genomes: Vec<_> = flames.iter().filter_map(|flame| flame.genome.as_ref().ok()).collect();
    assert!(genomes.len() * 100 > flames.len() * 68, "{} of {}", genomes.len(), flames.len());
    genomes.into_iter().for_each(|genome| assert!(parse(&genome.to_xml()) == *genome, "{}", genome.name));
}

pub fn trials() -> Vec<Trial> {
    macro_rules! trials {
        ($needs:expr; $($test:ident),*) => { [$(trial(concat!("jwildfire::", stringify!($test)), $needs, $test)),*] };
    }
    let mut trials = Vec::from(trials![&[];
        camera, antialiasing, xforms, hidden_points_stay_hidden, colors, layers, tone,
        parameters_have_jwildfires_names_and_limits, what_is_lacking_is_refused_by_name
    ]);
    trials.extend(trials![&[Need::Shared]; most_of_the_corpus_is_read_and_written_back]);
    trials
}

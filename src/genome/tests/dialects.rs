//! Where the editors differ from flam3.

use super::*;
use crate::variations::Flavor;

const APOPHYSIS: &str = r#"version="Apophysis 7x Version 15D" new_linear="1""#;
const FRACTORIUM: &str = r#"version="EMBER-WIN-25.25.12.1""#;

#[test]
fn the_version_decides_and_then_the_signs() {
    for (attributes, dialect) in [
        ("oversample='1'", Dialect::Flam3),
        ("version='FLAM3-LNX-3.1.1' plugins=''", Dialect::Flam3),
        ("version='Fr0st 1.4' enable_de='0'", Dialect::Flam3),
        ("version='Apophysis 2.09' fuse='15'", Dialect::Apophysis),
        ("version='IFStile v1.7'", Dialect::Apophysis),
        ("enable_de='0'", Dialect::Apophysis),
        ("version='FLAM3H-WIN-1.1.0'", Dialect::Fractorium),
        ("plugins='' fuse='15'", Dialect::Fractorium),
        ("version='0.16' cam_zoom='1' cam_persp='0'", Dialect::JWildfire),
    ] {
        assert_eq!(first(&flame(attributes, XFORM)).dialect, dialect, "{attributes}");
    }
    let as_flam3 = ReadOptions { dialect: Some(Dialect::Flam3), ..ReadOptions::default() };
    assert_eq!(first_with(&flame(FRACTORIUM, XFORM), &as_flam3).genome.unwrap(), genome("", XFORM));
}

#[test]
fn old_plug_ins_keep_their_meaning() {
    let params = |version, attributes| xform(version, attributes).terms.remove(0).params;
    assert_eq!(params("", "bwraps2='1' bwraps2_cellsize='4' bwraps2_gain='3'")[2], 1.5);
    assert!((params(APOPHYSIS, "bwraps7='1' bwraps7_cellsize='8' bwraps7_gain='3'")[2] - 6.0).abs() < 1e-5);
    for version in ["", APOPHYSIS] {
        assert_eq!(params(version, "synth='1' synth_mode='1003'")[1], 1003.0);
        assert_refused(&flame(version, "<xform weight='1' splits='1' splits_lshear='1'/>"), "splits_lshear");
    }
}

#[test]
fn apophysis_has_its_own_settings() {
    let attributes =
        format!("{APOPHYSIS} estimator_radius='9' enable_de='1' angle='0.5' rotate='3' cam_dist='4' palette='5'");
    let genome = genome(&attributes, &format!("{XFORM}{XFORM}<finalxform enabled='0'/><finalxform opacity='0'/>"));
    assert_eq!((genome.estimator.radius, genome.tone.gamma_threshold, genome.tone.gamma), (0.0, 0.0, 1.0));
    assert_eq!((genome.camera.rotate, genome.camera.space.perspective), (-0.5f64.to_degrees(), 0.25));
    assert_eq!((genome.orbits.opacity, genome.filter.shape), (OpacityLaw::Chance, FilterShape::WideGaussian));
    assert!((genome.tone.gain / Genome::default().tone.gain - 0.9989).abs() < 1e-4);
    let Layer { xforms, finals, palette, .. } = &genome.layers[0];
    assert_eq!((xforms[1].color, finals.len(), finals[0].opacity), (0.0, 1, 1.0));
    assert_eq!((palette.indexing, palette.colors[9]), (Indexing::Nearest, [1.0, 0.0, 0.0, 1.0]));
}

#[test]
fn apophysis_orders_and_rounds() {
    let shuffled = "flatten='1' post_curl='1' post_rotate_x='1' linear='1' pre_spherical='1' pre_blur='1'";
    let sorted = ["pre_gaussian_blur", "pre_spherical", "linear", "flatten", "post_rotate_x", "post_curl"];
    assert_eq!(names(&xform(APOPHYSIS, shuffled)), sorted);
    let power = |value| xform(APOPHYSIS, &format!("julian='1' julian_power='{value}'")).terms[0].params[0];
    assert_eq!([2.5, 3.5, 0.2].map(power), [2.0, 4.0, 1.0]);
    assert_eq!(names(&xform(APOPHYSIS, "cross2='1' post_bwraps2='1'")), ["cross", "post_bwraps"]);
}

#[test]
fn old_xforms_stay_in_the_plane() {
    for version in ["version='Apophysis 2.09'", "fuse='15'"] {
        let is_flat = |attributes| names(&xform(version, attributes)).contains(&"flatten".into());
        let cases = ["linear='1'", "curl3D='1'", "curl3D='1' curl3D_cz='1'", "linear3D='1'", "linear='1' bubble='1'"];
        assert_eq!(cases.map(is_flat), [true, true, false, false, false]);
    }
    assert_eq!(names(&xform(FRACTORIUM, "linear='1'")), ["linear"]);
}

#[test]
fn weights_and_xaos_end_as_in_each_editor() {
    let cut = first(&flame(APOPHYSIS, &format!("{XFORM}<xform/>{XFORM}")));
    assert_warns(&cut, "ends the list");
    assert_eq!(cut.genome.unwrap().layers[0].xforms.len(), 1);

    let dead_end = |first_row| format!("<xform weight='1' chaos='{first_row}'/><xform weight='1' chaos='0 0'/>");
    assert_eq!(xforms(FRACTORIUM, &dead_end("1 1"))[1].chaos, [1.0, 0.0]);
    assert_refused(&flame(APOPHYSIS, &dead_end("1 1")), "all-zero chaos of xform 1");
    assert_eq!(xforms(APOPHYSIS, &dead_end("-2 0"))[0].chaos, [2.0, 0.0]);
}

#[test]
fn fractorium_has_its_own_settings() {
    let attributes = format!("{FRACTORIUM} zoom='-1' passes='3' filter_shape='mitchell' logscale_k2='0' fuse='40'");
    let genome = genome(&attributes, "<xform weight='1' color_speed='0.1' symmetry='1'/><symmetry kind='4'/>");
    assert_eq!((genome.camera.zoom, genome.passes, genome.filter.shape), (0.0, 1, FilterShape::Mitchell));
    assert_eq!((genome.orbits.length, genome.orbits.warm_up, genome.orbits.limit), (10_240, 40, f64::INFINITY));
    assert_eq!((genome.tone.gain, genome.tone.white, genome.tone.density_scale), (1.0, 255.0, None));
    assert_eq!(genome.layers[0].xforms, [Xform { weight: 1.0, color_speed: 0.1, ..Xform::default() }]);
}

#[test]
fn fractorium_has_its_own_variations() {
    assert_eq!(names(&xform(FRACTORIUM, "pre_blur='1'")), ["pre_blur", "linear3D"]);
    assert_eq!(names(&xform("version='FLAM3H' new_linear='1'", "pre_blur='1' swirl='1'"))[0], "pre_gaussian_blur");
    assert_eq!(names(&xform(FRACTORIUM, "flatten='1' swirl='1' linear='1'")), ["swirl", "linear", "flatten"]);
    assert!(xform(FRACTORIUM, "pie='1' pie_slices='2.5'").terms[0].params.contains(&3.0));
}

#[test]
fn fractoriums_formulas_are_those_of_its_release() {
    let are_flam3s = |attributes: &str| {
        let terms = xform(attributes, "sin='1' cross='1' curve='1'").terms;
        [0, 1, 2].map(|at| terms[at].form.flavor == Flavor::Ember { compat: true })
    };
    assert_eq!(are_flam3s("version='EMBER-WIN-1.0.0.7'"), [true; 3]);
    assert_eq!(are_flam3s("version='EMBER-LNX-23.23.8.1'"), [false, true, true]);
    assert_eq!(are_flam3s("version='EMBER-LNX-24.24.12.1'"), [false, false, true]);
    assert_eq!(are_flam3s(FRACTORIUM), [false; 3]);
    assert_eq!(are_flam3s("version='EMBER-WIN-1.0.0.7' flam3_compat='0'"), [false; 3]);
    assert_eq!(are_flam3s("version='FLAM3H-WIN-1.1.0' flam3h_f3c='1'"), [true; 3]);
}

#[test]
fn only_edited_curves_apply() {
    let curves = |attributes: String| genome(&attributes, XFORM).tone.curves;
    let (off, edited) = ("0 0 1 0 0 1 1 1 1 1 1 1 ", "0 0 1 0 0.5 1 1 1 1 1 1 1 ");
    assert_eq!(curves(format!("{APOPHYSIS} curves='{}'", off.repeat(4))), None);
    let bezier = curves(format!("{APOPHYSIS} curves='{}{edited}'", off.repeat(3))).unwrap();
    assert_eq!([0, 2].map(|channel| bezier.map(channel, 0.5)), [0.5, 0.6875]);
    assert_eq!(curves(format!("{FRACTORIUM} curves='{}' overall_curve='0 0 0.3 0.3 1 1'", edited.repeat(4))), None);
    let spline = curves(format!("{FRACTORIUM} green_curve='1 2 0 0 0.5 0.75 0.5 0.1'")).unwrap();
    assert_eq!([0, 1].map(|channel| spline.map(channel, 0.5)), [0.5, 0.75]);
}

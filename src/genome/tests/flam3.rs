//! The vocabulary that all dialects share, with flam3's meaning.

use super::*;

#[test]
fn absent_settings_have_flam3s_defaults() {
    let genome = genome("", &format!(r#"{XFORM}<finalxform/><xform weight="2" color="0.25 0"/>{XFORM}"#));
    assert_eq!(Genome { layers: Vec::new(), ..genome.clone() }, Genome::default());
    let layer = &genome.layers[0];
    assert_eq!(layer.finals, [Xform { color: 1.0, ..Xform::default() }]);
    assert_eq!(layer.xforms.iter().map(|xform| xform.color).collect::<Vec<_>>(), [0.0, 0.25, 1.0]);
    assert_eq!(xform("", r#"mobius="1""#).terms[0].params, [0.0; 8]);
}

#[test]
fn the_later_of_two_attributes_wins() {
    assert_eq!(genome(r#"supersample="2" oversample="3""#, XFORM).supersample, 3);
    let speed = |attributes| Some(xform("", attributes)).map(|xform| (xform.color_speed, xform.animate));
    assert_eq!(speed(r#"color_speed="0.1" symmetry="0.5""#), Some((0.25, 0.0)));
    assert_eq!(speed(r#"symmetry="-1" color_speed="0.1""#), Some((0.1, 1.0)));
    assert_eq!(names(&xform("", r#"swirl="1" linear="1" swirl="0""#)), ["linear"]);
}

#[test]
fn time_carries_over() {
    let text = [r#"time="7""#, "", r#"time="9""#, ""].map(|time| flame(time, XFORM)).concat();
    let document = Document::new(text.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!([3, 1].map(|index| document.flame(index).genome.unwrap().time), [9.0, 7.0]);
}

#[test]
fn filters_are_what_flam3_computes() {
    let shape = |name| genome(&format!("filter_shape='{name}'"), XFORM).filter.shape;
    assert_eq!(["mitchell", "hamming"].map(shape), [FilterShape::CatmullRom, FilterShape::Lanczos3Squared]);
    assert_warns(&first(&flame("filter_shape='round'", XFORM)), "expected one of gaussian");
}

#[test]
fn variations_go_by_number_and_old_names() {
    assert_eq!(names(&xform("", r#"linear="1" var1="13""#)), ["julia"]);
    assert_eq!(names(&xform("", r#"var="0 0.5 0 0.5" pre_blur="1""#)), ["pre_gaussian_blur", "sinusoidal", "swirl"]);
    assert_refused(&flame("", r#"<xform weight="1" var1="99"/>"#), "below 99");
    assert_eq!(xform("", &format!("var='{}'", "1 ".repeat(99))).terms.len(), 99);
    assert_eq!(xform("", r#"mobius="1" Im_A="2" mobius_re_b="3""#).terms[0].params[..3], [0.0, 2.0, 3.0]);
    assert_eq!(xform("", r#"oscilloscope="1" oscope_separation="7""#).terms[0].params[0], 7.0);
    assert_eq!(names(&xform("", r#"mobius="1" mobius_radius="2""#)), ["mobius_strip"]);
}

#[test]
fn parameters_are_taken_as_they_are() {
    assert!(xform("", r#"pie="1" pie_slices="2.5""#).terms[0].params.contains(&2.5));
    assert!(!xform("", r#"super_shape="1" super_shape_rnd="7""#).terms[0].params.contains(&7.0));
}

#[test]
fn opacity_has_three_sources() {
    assert_eq!(xform("", r#"plotmode="off""#).opacity, 0.0);
    assert_eq!(xform("", r#"opacity="-1""#).opacity, 0.0);
    let two = r#"<xform weight="1"/><xform weight="1" opacity="0.5"/>"#;
    let opacities = |attributes| xforms(attributes, two).iter().map(|xform| xform.opacity).collect::<Vec<_>>();
    assert_eq!(opacities("soloxform='1'"), [0.0, 0.5]);
    assert_eq!(opacities("soloxform='1' version='Apophysis'"), [0.0, 1.0]);
}

#[test]
fn xaos_is_cut_to_the_xforms() {
    let layer = &genome("", r#"<xform weight="1" chaos="2 1 0 "/><xform chaos="0"/><finalxform chaos="0"/>"#).layers[0];
    assert_eq!([&layer.xforms[0].chaos[..], &layer.xforms[1].chaos, &layer.finals[0].chaos], [&[2.0][..], &[], &[]]);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    for (children, cause) in [
        ("", "no xforms"),
        ("<xform linear='1'/>", "no xform has a weight"),
        ("<xform weight='1'/><xform weight='-1'/>", "xform 1: weight must be 0 or more"),
        ("<xform weight='1'/><xform weight='1' chaos='0 0'/>", "xform 1: its chaos lets no xform follow"),
        ("<xform weight='1' chaos='1 -1'/><xform weight='1'/>", "chaos must be 0 or more"),
        ("<xform weight='1e308'/><xform weight='1e308'/>", "too large"),
        ("<xform weight='1'/><finalxform/><finalxform/>", "more than one final"),
        ("<xform weight='1' motion_frequency='2'/>", "belongs on a <motion>"),
        ("<xform weight='1'><motion chaos='1'/></xform>", "cannot have chaos"),
        ("<xform weight='1'><motion motion_function='cos'/></xform>", "one of sin"),
    ] {
        assert_refused(&flame("", children), cause);
    }
    for (attributes, cause) in [
        ("size='0 10'", "size must be above 0"),
        ("estimator_radius='1' estimator_minimum='2'", "estimator_minimum is above"),
        ("estimator_curve='0'", "estimator_curve must be"),
        ("zoom='-2000'", "too large or too small"),
    ] {
        assert_refused(&flame(attributes, XFORM), cause);
    }
}

#[test]
fn symmetry_adds_xforms_in_flam3s_order() {
    let added = xforms("", &format!("<symmetry kind='-5'/>{XFORM}"));
    let colors: Vec<_> = added.iter().map(|xform| (xform.color * 3.0).round()).collect();
    assert_eq!(colors, [3.0, 1.0, 2.0, 0.0, 3.0, 3.0]);
    assert_eq!(added[0].coefs, [-1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(added[3].coefs, [0.309017, 0.951057, -0.951057, 0.309017, 0.0, 0.0]);
    assert_eq!(xforms("", &format!("{XFORM}<symmetry kind='1'/>")).len(), 1);
    assert_warns(&first(&flame("", &format!("{XFORM}<symmetry kind='0'/>"))), "read as kind -1");
}

#[test]
fn a_motion_starts_from_zero() {
    let motion = r#"<motion motion_frequency="2" julian="0.5" waves2_freqy="3"/>"#;
    let xform = xforms("", &format!(r#"<xform weight="1" julian_power="4">{motion}</xform>"#)).remove(0);
    assert_eq!((xform.terms[0].weight, &xform.terms[0].params[..]), (0.0, &[4.0, 1.0][..]));
    let Motion { frequency, wave, amplitude, .. } = &xform.motions[0];
    assert_eq!((*frequency, *wave, amplitude.bare()), (2.0, Wave::Hill, Xform::zero()));
    let sums: Vec<_> = amplitude.terms.iter().map(|term| (term.weight, term.params.iter().sum::<f64>())).collect();
    assert_eq!((names(amplitude), sums), (vec!["julian".into(), "waves2".into()], vec![(0.5, 0.0), (0.0, 3.0)]));
}

#[test]
fn resizing_keeps_the_framing() {
    for (fit, scale) in [(Fit::Contain, 100.0), (Fit::Cover, 200.0)] {
        let mut genome = Genome::default();
        genome.resize(400, 200, fit);
        assert_eq!((genome.size, genome.camera.scale), ([400, 200], scale));
    }
}

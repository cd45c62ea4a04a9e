//! Alignment and blending between keyframes.

use super::*;
use crate::animation::TimelineError;
use crate::genome::{Curves, IDENTITY, OpacityLaw, PaletteBlend};

const EMBER: Flavor = Flavor::Ember { compat: false };

fn scaled(scale: f64) -> Genome {
    edited(flame([plain()]), |genome| (genome.camera.scale, genome.timing.smooth) = (scale, true))
}

fn with_final(xform: Xform) -> Genome {
    edited(flame([plain()]), |genome| genome.layers[0].finals.push(Xform { weight: 0.0, ..xform }))
}

#[test]
fn keyframes_need_rising_times() {
    assert_eq!(Timeline::keyframes(Vec::new()).unwrap_err(), TimelineError::NoKeys);
    let error = Timeline::keyframes(vec![flame([plain()]); 2]).unwrap_err();
    assert_eq!(error, TimelineError::Unordered { index: 1, time: 0.0, before: 0.0 });
}

#[test]
fn numbers_blend_and_extrapolate() {
    let to = edited(scaled(150.0), |genome| {
        (genome.size, genome.camera.rotate, genome.camera.space.pitch) = ([101, 103], 350.0, 1.0);
        genome.estimator.radius = 0.0;
    });
    let timeline = keyframes([scaled(50.0), to]);
    let middle = timeline.genome_at(0.5);
    assert_eq!((middle.size, middle.time), ([100, 102], 0.5));
    assert_near([middle.camera.scale, middle.camera.rotate, middle.camera.space.pitch], [100.0, -5.0, 0.5]);
    assert_near([-0.25, 2.0].map(|time| timeline.genome_at(time).camera.scale), [25.0, 250.0]);
    assert_eq!((timeline.genome_at(-1.0).camera.scale, timeline.genome_at(2.0).estimator.radius), (50.0, 0.0));
}

#[test]
fn only_inner_segments_are_smooth() {
    let middles = |scales: &[f64]| -> Vec<f64> {
        let timeline = keyframes(scales.iter().map(|&scale| scaled(scale)));
        (1..scales.len()).map(|end| timeline.genome_at(end as f64 - 0.5).camera.scale).collect()
    };
    assert_eq!(middles(&[16.0, 32.0]), [24.0]);
    assert_eq!(middles(&[16.0, 32.0, 64.0]), [24.0, 48.0]);
    assert_eq!(middles(&[16.0, 32.0, 64.0, 16.0]), [24.0, 52.0, 40.0]);
    assert_eq!(middles(&[16.0, 32.0, 64.0, 16.0, 32.0]), [24.0, 52.0, 41.0, 24.0]);
}

#[test]
fn affine_maps_blend_by_type() {
    let middle =
        |blend, from, to| halfway(blended_by(blend, flame([linear(from)])), flame([linear(to)])).xforms[0].coefs;
    let (from, to) = ([1.0, 0.0, 0.0, 1.0, 2.0, 0.0], [0.0, 4.0, -4.0, 0.0, 0.0, 6.0]);
    for blend in [AffineBlend::Linear, AffineBlend::Old, AffineBlend::Older] {
        assert_near(middle(blend, from, to), [0.5, 2.0, -2.0, 0.5, 1.0, 3.0]);
    }
    let root = 2.0_f64.sqrt();
    let log = |from, to| middle(AffineBlend::Log, from, to);
    assert_near(log(from, to), [root, root, -root, root, 1.0, 3.0]);
    assert_near(log(turned(170.0, 1.0), turned(-170.0, 1.0)), turned(180.0, 1.0));
    assert_near(log(IDENTITY, turned(-180.0, 1.0)), turned(90.0, 1.0));
    assert_near(log([0.0, 0.0, 0.0, 2.0, 0.0, 0.0], [0.0, 2.0, 0.0, 2.0, 0.0, 0.0]), [0.0, 1.0, 0.0, 2.0, 0.0, 0.0]);
}

#[test]
fn what_does_not_change_stays_exact() {
    let still = Xform { color_speed: -0.3, post: turned(33.0, 0.7), ..xform([term("julian", 0.1, &[("power", 3.0)])]) };
    let timeline =
        keyframes([1.0, 2.0, 3.0, 4.0].map(|scale| edited(scaled(scale), |g| g.layers[0].xforms[0] = still.clone())));
    for time in [0.3, 1.7] {
        assert_eq!(layer_at(&timeline, time).xforms, std::slice::from_ref(&still));
    }
}

#[test]
fn weights_colours_and_xaos_keep_their_ranges() {
    let to = Xform { weight: 0.0, color: 1.0, color_speed: 0.0, opacity: 0.0, chaos: vec![0.0], ..plain() };
    let beyond = layer_at(&keyframes([flame([plain(), plain()]), flame([to.clone(), plain()])]), 1.5);
    assert_eq!(beyond.xforms, [to, plain()]);
}

#[test]
fn some_weight_is_left_where_a_curve_overshoots() {
    let key = |weight| edited(scaled(1.0), |genome| genome.layers[0].xforms[0].weight = weight);
    assert_eq!(layer_at(&keyframes([100.0, 1.0, 2.0, 100.0].map(key)), 1.6).xforms[0].weight, 2.0);
}

#[test]
fn missing_xforms_fade_in_as_identities() {
    let added = Xform { chaos: vec![0.0, 3.0], ..xform([term("swirl", 1.0, &[])]) };
    let to = edited(with_final(xform([term("swirl", 1.0, &[])])), |genome| genome.layers[0].xforms.push(added));
    let Layer { xforms, finals, .. } = halfway(flame([Xform { chaos: vec![3.0], ..plain() }]), to);
    assert_eq!((xforms[1].weight, xforms[1].color, xforms[1].color_speed), (0.5, 0.5, 0.5));
    assert_eq!((&xforms[0].chaos, &xforms[1].chaos), (&vec![2.0], &vec![0.5, 2.0]));
    assert_eq!((finals[0].color, finals[0].color_speed, finals[0].animate, finals[0].opacity), (0.0, 0.25, 0.5, 1.0));
    assert_weights(&xforms[1], &[("swirl", 0.5), ("linear", 0.5)]);
    assert_weights(&finals[0], &[("swirl", 0.5), ("linear", 0.5)]);
}

#[test]
fn a_pad_is_spelled_to_suit_its_neighbour() {
    let pad = |blend, terms: &[Term]| {
        let timeline = keyframes([blended_by(blend, flame([plain()])), flame([plain(), xform(terms)])]);
        layer_at(&timeline, 0.0).xforms.remove(1)
    };
    let (spherical, fan) = (term("spherical", 1.0, &[]), term("fan", 1.0, &[]));
    let (blob, perspective) = (term("blob", 1.0, &[]), term("perspective", 2.0, &[("angle", 0.5), ("dist", 3.0)]));
    let all = [spherical.clone(), blob, perspective, fan.clone()];

    let inverted = pad(AffineBlend::Log, &all);
    assert_weights(&inverted, &[("linear", -1.0)]);
    assert_near(inverted.coefs, turned(180.0, 1.0));

    let neutral = pad(AffineBlend::Linear, &all);
    assert_weights(&neutral, &[("blob", 0.5), ("perspective", 0.5)]);
    assert_eq!((&neutral.terms[1].params, &neutral.terms[2].params), (&vec![1.0; 3], &vec![0.0, 3.0]));

    let swapped = pad(AffineBlend::Log, &[fan, term("rings", 1.0, &[])]);
    assert_weights(&swapped, &[("fan", 0.5), ("rings", 0.5)]);
    assert_near(swapped.coefs, [0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);

    assert_weights(&pad(AffineBlend::Old, &all), &[("linear", 1.0)]);
    assert_weights(&pad(AffineBlend::Log, &[Term { weight: -1.0, ..spherical }]), &[("linear", 1.0)]);
    assert_weights(&pad(AffineBlend::Log, &[flavored("fan2", EMBER, 1.0, &[])]), &[("linear", 1.0)]);
}

#[test]
fn an_unused_variation_borrows_its_parameters() {
    let flower = |blend| {
        let to = flame([xform([term("flower", 1.0, &[("petals", 4.0), ("holes", 2.0)])])]);
        halfway(blended_by(blend, flame([plain()])), to).xforms[0].terms[1].params.clone()
    };
    assert_eq!(flower(AffineBlend::Log), term("flower", 1.0, &[("petals", 4.0), ("holes", 2.0)]).params);
    assert_eq!(flower(AffineBlend::Old), term("flower", 1.0, &[("petals", 2.0), ("holes", 1.0)]).params);
}

#[test]
fn repeated_variations_pair_in_order_and_stages_keep_theirs() {
    let from = xform([term("swirl", 1.0, &[]), term("swirl", 3.0, &[]), term("post_spherical", 1.0, &[])]);
    let to = xform([term("swirl", 2.0, &[]), term("post_blur", 1.0, &[]), term("post_spherical", 2.0, &[])]);
    let expected = [("swirl", 1.5), ("swirl", 1.5), ("post_blur", 0.5), ("post_spherical", 1.5)];
    assert_weights(&halfway(flame([from]), flame([to])).xforms[0], &expected);
}

#[test]
fn whole_parameters_stay_whole_outside_flam3() {
    let power = |name, flavor| {
        let key = |power| flame([xform([flavored(name, flavor, 1.0, &[("power", power)])])]);
        layer_at(&keyframes([key(2.0), key(4.0)]), 0.375).xforms[0].terms[0].params[0]
    };
    assert_eq!([power("julia3D", EMBER), power("julia3D", Flavor::Flam3)], [3.0, 3.0]);
    assert_eq!(power("julian", Flavor::Flam3), 2.75);
}

#[test]
fn a_variation_that_replaces_the_point_fades_with_its_xform() {
    let abrupt = xform([term("linear", 1.0, &[]), term("post_spherical", 2.0, &[])]);
    let from = flame([plain(), Xform { chaos: vec![5.0], ..plain() }]);
    let to = edited(with_final(abrupt.clone()), |genome| genome.layers[0].xforms = vec![abrupt, plain()]);
    let Layer { xforms, finals, .. } = layer_at(&keyframes([from, to]), 0.25);
    assert_eq!(xforms.iter().map(|xform| xform.weight).collect::<Vec<_>>(), [0.75, 0.25, 1.0]);
    assert_eq!((&xforms[2].chaos, finals[0].opacity), (&vec![4.0, 4.0], 0.25));
    assert_weights(&xforms[0], &[("linear", 1.0)]);
    assert_weights(&xforms[1], &[("linear", 1.0), ("post_spherical", 2.0)]);
    assert_weights(&finals[0], &[("linear", 1.0), ("post_spherical", 2.0)]);
}

#[test]
fn a_final_xform_fades_by_chance_under_a_3d_camera() {
    let tilted = edited(flame([plain()]), |genome| genome.camera.space.pitch = 1.0);
    let last = halfway(tilted, with_final(xform([term("spherical", 1.0, &[])]))).finals.remove(0);
    assert_eq!(last.opacity, 0.5);
    assert_weights(&last, &[("spherical", 1.0)]);
}

#[test]
fn further_finals_and_layers_fade_in() {
    let to = edited(with_final(plain()), |genome| {
        genome.layers[0].finals.push(linear(turned(90.0, 1.0)));
        genome.layers.push(flame([linear(turned(10.0, 0.5))]).layers.remove(0));
    });
    let layers = keyframes([with_final(plain()), to]).genome_at(0.25).layers;
    assert_near(layers[0].finals[1].coefs, turned(22.5, 1.0));
    assert_eq!(layers[1].xforms, [Xform { opacity: 0.25, ..linear(turned(10.0, 0.5)) }]);
}

#[test]
fn stagger_changes_xforms_in_turn() {
    let colored = |color, count| flame(vec![Xform { color, ..plain() }; count]);
    let colors = |stagger, count, time| -> Vec<f64> {
        let timeline = keyframes([colored(0.0, count), colored(1.0, count)]).staggered(stagger).unwrap();
        layer_at(&timeline, time).xforms.iter().map(|xform| xform.color).collect()
    };
    assert_eq!(colors(1.0, 4, 0.375), [1.0, 0.5, 0.0, 0.0]);
    assert_eq!(colors(0.5, 2, 0.4375)[1], 0.15625);
    assert_eq!(colors(1.0, 1, 0.25), [0.15625]);
    assert_eq!(keyframes([colored(0.0, 1)]).staggered(1.5).unwrap_err(), TimelineError::Stagger(1.5));
}

fn painted(blend: PaletteBlend, rgb_share: f64, colors: &[[f64; 3]]) -> Genome {
    edited(scaled(1.0), |genome| {
        genome.layers[0].palette = palette(colors);
        (genome.timing.palette_blend, genome.timing.rgb_share) = (blend, rgb_share);
    })
}

#[test]
fn palettes_blend_by_mode() {
    let (red, blue) = ([1.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    let middle = |blend, share| halfway(painted(blend, share, &[red; 2]), painted(blend, 0.0, &[blue; 2])).palette;
    assert_eq!(middle(PaletteBlend::Rgb, 0.0), palette(&[[0.5, 0.0, 0.5]; 2]));
    assert_eq!(middle(PaletteBlend::Hsv, 0.5), palette(&[[0.0, 1.0, 0.0]; 2]));
    assert_eq!(middle(PaletteBlend::HsvCircular, 0.0), palette(&[[1.0, 0.0, 1.0]; 2]));
    assert_eq!(middle(PaletteBlend::HsvCircular, 0.5), palette(&[[0.75, 0.0, 0.75]; 2]));
    assert_eq!(middle(PaletteBlend::Sweep, 0.0), palette(&[red, blue]));
}

#[test]
fn a_smooth_sweep_runs_between_its_own_keys() {
    let timeline = keyframes([0.0, 0.25, 0.5, 1.0].map(|grey| painted(PaletteBlend::Sweep, 0.0, &[[grey; 3]; 4])));
    assert_eq!(layer_at(&timeline, 1.25).palette, palette(&[[0.25; 3], [0.25; 3], [0.25; 3], [0.5; 3]]));
}

#[test]
fn a_shorter_palette_is_stretched() {
    let greys = |levels: &[f64]| painted(PaletteBlend::Rgb, 0.0, &levels.iter().map(|&l| [l; 3]).collect::<Vec<_>>());
    let reds = |from| halfway(from, greys(&[0.0; 5])).palette.colors.iter().map(|color| color[0]).collect::<Vec<_>>();
    assert_eq!(reds(greys(&[0.0, 1.0])), [0.0, 0.0, 0.5, 0.5, 0.5]);
    let linear = edited(greys(&[0.0, 1.0]), |genome| genome.layers[0].palette.linear = true);
    assert_eq!(reds(linear), [0.0, 0.125, 0.25, 0.375, 0.5]);
}

#[test]
fn curves_of_any_kind_blend() {
    let curved = |curves| edited(flame([plain()]), |genome| genome.tone.curves = curves);
    let line = vec![[0.0, 0.0], [1.0, 1.0]];
    let spline = Curves::Spline([line.clone(), vec![[0.0, 0.0], [0.5, 0.9], [1.0, 1.0]], line.clone(), line]);
    let straight = [0.0, 1.0, 2.0, 3.0].map(|i| [i / 3.0, i / 3.0, 1.0]);
    let bezier = Curves::Bezier(Box::new([straight, [[0.0, 0.1, 1.0]; 4], straight, straight]));
    let red = |from: Option<&Curves>, to: &Curves| {
        let timeline = keyframes([curved(from.cloned()), curved(Some(to.clone()))]);
        timeline.genome_at(0.25).tone.curves.unwrap().map(0, 0.5)
    };
    assert_near([red(None, &spline), red(None, &bezier), red(Some(&bezier), &spline)], [0.6, 0.4, 0.3]);
}

#[test]
fn opacities_look_the_same_under_the_first_keys_law() {
    let from = edited(flame([plain()]), |genome| genome.orbits.opacity = OpacityLaw::Linear);
    let timeline = keyframes([from, flame([Xform { opacity: 0.5, ..plain() }])]);
    assert_near([layer_at(&timeline, 1.0).xforms[0].opacity], [0.1]);
}

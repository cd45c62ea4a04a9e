//! Loops, blends and motion elements.

use super::*;
use crate::animation::TimelineError;
use crate::genome::{IDENTITY, Motion, Wave};

fn fixed(coefs: Affine) -> Xform {
    Xform { animate: 0.0, ..linear(coefs) }
}

fn moving(wave: Wave, frequency: f64, edit: impl FnOnce(&mut Xform)) -> Xform {
    let mut amplitude = Xform::zero();
    edit(&mut amplitude);
    Xform { motions: vec![Motion { frequency, offset: 0.0, wave, amplitude }], ..plain() }
}

#[test]
fn frame_numbers() {
    let three = || vec![flame([plain()]); 3];
    assert_eq!(sequence(three(), 10, 4).frames(None, None), 0..=37);
    assert_eq!(sequence(three(), 10, 0).frames(None, None), 0..=29);
    assert_eq!(sequence(three(), 0, 4).frames(Some(2), None), 2..=7);
    assert_eq!(keyframes(three()).frames(None, None), 0..=1);
    assert_eq!(keyframes(three()).frames(Some(-1), Some(5)), -1..=5);
    assert_eq!(keyframes([flame([plain()])]).frames(None, None), 0..=0);
    let empty = Sequence { loop_frames: 0, blend_frames: 0, eased: true };
    assert_eq!(Timeline::sequence(three(), empty).unwrap_err(), TimelineError::NoFrames);
}

#[test]
fn a_loop_turns_the_axes_of_the_xforms_that_animate() {
    let spinning = Xform { post: turned(5.0, 1.0), ..linear([1.0, 0.0, 0.0, 2.0, 3.0, 4.0]) };
    let key = edited(flame([spinning.clone(), fixed(IDENTITY)]), |genome| genome.layers[0].finals.push(plain()));
    let timeline = sequence([key.clone()], 8, 0);
    let Layer { xforms, finals, .. } = layer_at(&timeline, 2.0);
    assert_near(xforms[0].coefs, [0.0, 1.0, -2.0, 0.0, 3.0, 4.0]);
    assert_eq!((xforms[0].post, xforms[1].coefs, finals[0].coefs), (spinning.post, IDENTITY, IDENTITY));
    assert_eq!(timeline.genome_at(0.0), key);
    assert_eq!(timeline.genome_at(8.0).layers, key.layers);
}

#[test]
fn waves() {
    let swings = |wave| {
        let timeline = sequence([flame([moving(wave, 2.0, |amplitude| amplitude.post[4] = 3.0)])], 16, 0);
        [0.0, 1.0, 2.0, 5.0, 7.0].map(|time| layer_at(&timeline, time).xforms[0].post[4] / 3.0)
    };
    let root = 0.5_f64.sqrt();
    assert_near(swings(Wave::Sine), [0.0, root, 1.0, -root, -root]);
    assert_near(swings(Wave::Triangle), [0.0, 0.5, 1.0, -0.5, -0.5]);
    assert_near(swings(Wave::Hill), [0.0, 0.5 - root / 2.0, 0.5, 0.5 + root / 2.0, 0.5 - root / 2.0]);
    assert_near(swings(Wave::Saw), [0.0, 0.25, 0.5, -0.75, -0.25]);
}

#[test]
fn each_motion_has_its_own_wave_and_may_add_a_variation() {
    let mut xform = moving(Wave::Hill, 1.0, |amplitude| {
        (amplitude.weight, amplitude.color) = (-3.0, 2.0);
        amplitude.terms = vec![term("julian", 0.5, &[("power", 2.0), ("dist", 0.0)])];
    });
    let other = moving(Wave::Triangle, 1.0, |amplitude| amplitude.terms = vec![term("linear", 1.0, &[])]);
    xform.motions.push(Motion { offset: -0.25, ..other.motions[0].clone() });
    let key = flame([xform]);

    let looped = layer_at(&sequence([key.clone()], 4, 0), 2.0).xforms.remove(0);
    assert_eq!((looped.weight, looped.color, looped.motions.len()), (0.0, 1.0, 0));
    assert_eq!(looped.terms, [term("linear", 2.0, &[]), term("julian", 0.5, &[("power", 3.0)])]);
    let blended = layer_at(&sequence([key.clone(), flame([plain()])], 0, 4), 2.0).xforms.remove(0);
    assert_eq!(blended.terms, [term("linear", 1.5, &[]), term("julian", 0.25, &[("power", 3.0)])]);
    assert_eq!(halfway(key.clone(), key).xforms, [plain()]);
}

#[test]
fn a_blend_eases_while_both_sides_spin() {
    let keys = vec![flame([plain()]), flame([linear(turned(64.0, 1.0))])];
    let coefs = |eased| {
        let timeline = Timeline::sequence(keys.clone(), Sequence { loop_frames: 3, blend_frames: 4, eased }).unwrap();
        assert_eq!(timeline.blend_at(0, 0.25), Some(timeline.genome_at(4.0)));
        assert_eq!(timeline.blend_at(1, 0.25), None);
        layer_at(&timeline, 4.0).xforms[0].coefs
    };
    assert_near(coefs(true), turned(100.0, 1.0));
    assert_near(coefs(false), turned(106.0, 1.0));
}

#[test]
fn a_still_xform_is_met_within_the_turn_ahead() {
    let middle = |from, to| layer_at(&sequence([flame([from]), flame([to])], 0, 4), 2.0).xforms[0].coefs;
    assert_near(middle(plain(), fixed(turned(-20.0, 1.0))), turned((180.0 + 340.0) / 2.0, 1.0));
    assert_near(middle(fixed(turned(20.0, 1.0)), plain()), turned((20.0 + 180.0) / 2.0, 1.0));
}

#[test]
fn pads_spin_only_in_log_blends() {
    let added = |blend| {
        let keys = [blended_by(blend, flame([plain()])), flame([plain(), plain()])];
        layer_at(&sequence(keys, 0, 4), 2.0).xforms[1].coefs
    };
    assert_near(added(AffineBlend::Log), turned(180.0, 1.0));
    assert_near(added(AffineBlend::Linear), [0.0; 6]);
}

#[test]
fn no_xform_jumps_anywhere_in_a_sequence() {
    let wobbly = moving(Wave::Sine, 2.0, |amplitude| amplitude.coefs[0] = 0.1);
    let smooth = |genome| edited(genome, |genome| genome.timing.smooth = true);
    let keys = [
        flame([linear(turned(170.0, 0.5)), fixed(turned(-90.0, 1.0)), Xform { color_speed: -0.5, ..wobbly }]),
        flame([fixed(turned(-170.0, 1.0)), linear(turned(90.0, 2.0)), linear([0.0; 6]), plain()]),
        flame([linear(turned(10.0, 1.0)), linear([-1.0, 0.0, 0.0, 1.0, 1.0, 0.0]), plain()]),
    ];
    for loop_frames in [0, 1000] {
        let timeline = sequence(keys.clone().map(smooth), loop_frames, 1000);
        let numbers = |frame: i64| {
            let xforms = layer_at(&timeline, frame as f64).xforms;
            let last_weight = xforms.get(3).map_or(0.0, |xform| xform.weight);
            let numbers = xforms[..3].iter().flat_map(|xform| xform.coefs.into_iter().chain([xform.color_speed]));
            numbers.chain([last_weight]).collect::<Vec<_>>()
        };
        for frame in -5..timeline.frames(None, None).end() + 5 {
            let step = numbers(frame).iter().zip(numbers(frame + 1)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(step < 0.03, "a step of {step} after frame {frame}");
        }
    }
}

//! Motion elements: the periodic changes of an xform over a loop.

use std::f64::consts::TAU;

use super::terms;
use crate::genome::{Motion, Wave, Xform};

/// The xform as it stands in the file, without its motion elements.
pub fn at_rest(xform: &Xform) -> Xform {
    Xform { terms: xform.terms.clone(), chaos: xform.chaos.clone(), motions: Vec::new(), ..*xform }
}

/// The xform at a phase of its loop, without its motion elements.
pub fn moved(xform: &Xform, phase: f64) -> Xform {
    let mut moved = at_rest(xform);
    if xform.motions.is_empty() {
        return moved;
    }
    for motion in &xform.motions {
        add(&mut moved, &motion.amplitude, swing(motion, phase));
    }
    for (at, rest) in xform.terms.iter().enumerate() {
        let Some(index) = terms::counterpart(&moved.terms, &xform.terms, at) else { continue };
        for ((value, param), &rest_value) in
            moved.terms[index].params.iter_mut().zip(rest.form.variation.params).zip(&rest.params)
        {
            if terms::is_restricted(&rest.form, param, rest_value) {
                *value = param.restrict(*value);
            }
        }
    }
    Xform {
        weight: moved.weight.max(0.0),
        color: moved.color.clamp(0.0, 1.0),
        opacity: moved.opacity.max(0.0),
        ..moved
    }
}

/// The factor on a motion's amplitudes, between -1 and 1.
fn swing(motion: &Motion, phase: f64) -> f64 {
    let z = (motion.frequency * (phase + motion.offset)).rem_euclid(1.0);
    match motion.wave {
        Wave::Sine => libm::sin(TAU * z),
        Wave::Hill => (1.0 - libm::cos(TAU * z)) / 2.0,
        Wave::Triangle if z <= 0.25 => 4.0 * z,
        Wave::Triangle if z <= 0.75 => 2.0 - 4.0 * z,
        Wave::Triangle => 4.0 * z - 4.0,
        Wave::Saw if z < 0.5 => 2.0 * z,
        Wave::Saw => 2.0 * z - 2.0,
    }
}

fn add(xform: &mut Xform, amplitude: &Xform, swing: f64) {
    let add_all = |values: &mut [f64], amplitudes: &[f64]| {
        values.iter_mut().zip(amplitudes).for_each(|(value, amplitude)| *value += swing * amplitude);
    };
    xform.weight += swing * amplitude.weight;
    xform.color += swing * amplitude.color;
    xform.color_speed += swing * amplitude.color_speed;
    xform.direct_color += swing * amplitude.direct_color;
    xform.opacity += swing * amplitude.opacity;
    xform.animate += swing * amplitude.animate;
    add_all(&mut xform.coefs, &amplitude.coefs);
    add_all(&mut xform.post, &amplitude.post);
    add_all(xform.depth_coefs.as_flattened_mut(), amplitude.depth_coefs.as_flattened());
    add_all(xform.depth_post.as_flattened_mut(), amplitude.depth_post.as_flattened());
    add_all(&mut xform.target_color, &amplitude.target_color);
    terms::include(&mut xform.terms, &amplitude.terms);
    for (at, change) in amplitude.terms.iter().enumerate() {
        if let Some(index) = terms::counterpart(&xform.terms, &amplitude.terms, at) {
            xform.terms[index].weight += swing * change.weight;
            add_all(&mut xform.terms[index].params, &change.params);
        }
    }
}

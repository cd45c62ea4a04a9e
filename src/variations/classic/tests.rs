//! What the measured vectors do not reach: extreme inputs, and the versions of Apophysis and JWildfire.

use std::f64::consts::PI;

use crate::genome::{Term, Xform};
use crate::render::shape::{Memory, Point, Shape};
use crate::trace::{Tracer, Value, Width, xyz};
use crate::variations::{Flavor, Form, classic, classic_random, complex, plugin_pack};

const EMBER: Flavor = Flavor::Ember { compat: false };
const JWILDFIRE: Flavor = Flavor::JWildfire { preserve_z: false };

/// A variation at weight 1/2, with its first parameters given and the rest at their defaults.
fn term(name: &str, flavor: Flavor, given: &[f64]) -> Term {
    let form = Form::named(name, flavor).unwrap();
    let defaults = form.variation.params.iter().map(|param| param.default).skip(given.len());
    Term { form, weight: 0.5, params: given.iter().copied().chain(defaults).collect() }
}

/// x, y, z and whether the point is hidden, for each input.
fn run<R: Width>(terms: Vec<Term>, inputs: &[[f64; 3]]) -> Vec<[f64; 4]> {
    let xform = Xform { terms, ..Xform::default() };
    let (shape, mut numbers) = (Shape::of(&[&xform]), Vec::new());
    shape.numbers(&xform, &mut numbers);
    let mut tracer = Tracer::start();
    tracer.draw_from(tracer.int_input(3));
    let position = xyz(tracer.input(0), tracer.input(1), tracer.input(2));
    let start = Point { position, color: 0.0.into(), hidden: false.into() };
    let end = shape.trace(&mut tracer, &mut Memory { next: 4, written: Vec::new() }, start);
    let outputs = (0..).zip((end.position, end.hidden.real()).ids()).collect();
    let [x, y, z] = [0, 1, 2].map(|axis| inputs.iter().map(|input| R::lit(input[axis])).collect::<Vec<_>>());
    let seeds: Vec<_> = (0..inputs.len() as u32).map(R::word).collect();
    let planes = tracer.finish().program(outputs).evaluate(&numbers, &[&x, &y, &z, &seeds]);
    (0..inputs.len()).map(|lane| [0, 1, 2, 3].map(|axis| planes[axis][lane].widen())).collect()
}

#[track_caller]
fn assert_gives(terms: Vec<Term>, input: [f64; 3], expected: [f64; 4]) {
    let name = terms[0].form.name();
    let ours = run::<f32>(terms, &[input])[0];
    assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-6), "{name} gives {ours:?}, not {expected:?}");
}

#[test]
fn single_precision_is_finite_wherever_double_is_in_range() {
    let sizes = [0.0, 1e-9, 1e-4, 0.3, 1.0, 50.0, 200.0, 1e5, 9e9];
    let axis = || sizes.into_iter().flat_map(|size| [size, -size]);
    let inputs: Vec<_> = axis().flat_map(|x| axis().map(move |y| [x, y, 0.0])).collect();
    let mut faults = Vec::new();
    for variation in [classic::FAMILY, classic_random::FAMILY, plugin_pack::FAMILY, complex::FAMILY].concat() {
        for flavor in [Flavor::Flam3, EMBER] {
            let terms = vec![term(variation.name, flavor, &[])];
            let results = run::<f64>(terms.clone(), &inputs).into_iter().zip(run::<f32>(terms, &inputs));
            let within = |p: &[f64; 4], limit: f64| p[0].abs() <= limit && p[1].abs() <= limit;
            let lost = results.zip(&inputs).find(|((double, single), _)| within(double, 1e10) && !within(single, 1e38));
            faults.extend(lost.map(|fault| format!("{} {flavor:?}: {fault:?}", variation.name)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn roots_keep_their_small_part_near_an_axis() {
    let [x, y, ..] = run::<f32>(vec![term("julia", Flavor::Flam3, &[])], &[[2e-4, 1.0, 0.0]])[0];
    assert!((y / x - 1e-4).abs() < 1e-9, "{x} {y}");
    // Near the segment between the foci, a − 1 is y² / (2 − 2x²).
    let expected = [1.0 / 6.0, 1e-4 / 1.5_f64.sqrt() / PI, 0.0, 0.0];
    assert_gives(vec![term("elliptic", Flavor::Flam3, &[])], [0.5, 1e-4, 0.0], expected);
}

#[test]
fn super_shape_with_high_powers_is_a_square() {
    let square = term("super_shape", Flavor::Flam3, &[4.0, 1000.0, 1000.0, 1000.0]);
    // The sides' normals are the diagonals, so the point's distance along one is its radius times the weight.
    assert_gives(vec![square], [0.6, 0.8, 0.0], [0.3 / 1.4 * 2_f64.sqrt(), 0.4 / 1.4 * 2_f64.sqrt(), 0.0, 0.0]);
}

#[test]
fn each_editor_has_its_own_z() {
    let z = |name, flavor| run::<f64>(vec![term(name, flavor, &[])], &[[0.0, 1.0, 6.0]])[0][2];
    let flavors = [Flavor::Apophysis, EMBER, JWILDFIRE, Flavor::JWildfire { preserve_z: true }];
    for (name, expected) in [
        ("linear", [3.0, 3.0, 0.0, 3.0]),
        ("linear3D", [3.0, 3.0, 3.0, 3.0]),
        ("diamond", [3.0, 0.0, 0.0, 3.0]),
        ("curl", [3.0, 0.0, 0.0, 3.0]),
        ("elliptic", [3.0, 0.0, 0.0, 3.0]),
        ("scry", [3.0, 0.0, 0.0, 3.0]),
        ("square", [0.0, 3.0, 0.0, 3.0]),
        ("flux", [0.0, 6.0, 0.0, 3.0]),
        ("bubble", [0.3, 4.0, 0.3, 0.3]),
        ("cylinder", [0.5, 0.5, 0.0, 3.0]),
    ] {
        let ours = flavors.map(|flavor| z(name, flavor));
        assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{name}: {ours:?}");
    }
}

#[test]
fn apophysis_has_its_own_formulas() {
    let one = |name, given| vec![term(name, Flavor::Apophysis, given)];
    let with_linear = |name, given| [one(name, given), one("linear", &[])].concat();
    assert_gives(one("fan2", &[0.0, 0.0]), [1.0, 2.0, 0.0], [1.0, 0.5, 0.0, 0.0]);
    assert_gives(one("lazysusan", &[0.0, 0.0, 0.0, 1.0, 1.0]), [4.0, 2.0, 0.0], [2.0, 1.0, 0.0, 0.0]);
    assert_gives(one("julian", &[1.3]), [1.0, 2.0, 0.0], [0.5, 1.0, 0.0, 0.0]);
    assert_gives(one("bipolar", &[]), [1.0, 0.0, 1.0], [0.0; 4]);
    assert_gives(with_linear("pre_zscale", &[]), [1.0, 2.0, 4.0], [0.5, 1.0, 1.0, 0.0]);
    assert_gives(with_linear("post_curl", &[2.0]), [2.0, 0.0, 4.0], [0.5, 0.0, 2.0, 0.0]);
    assert_gives(with_linear("post_crop", &[]), [6.0, 1.0, 4.0], [0.5, 0.25, 2.0, 0.0]);
    assert_eq!(run::<f32>(with_linear("pre_gaussian_blur", &[]), &[[0.0, 0.0, 4.0]])[0][2], 2.0);
}

#[test]
fn jwildfire_hides_what_it_crops() {
    let crop = || vec![term("crop", JWILDFIRE, &[-1.0, -1.0, 1.0, 1.0, 0.0, 1.0])];
    assert_gives(crop(), [2.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]);
    assert_gives(crop(), [0.5, 0.0, 0.0], [0.25, 0.0, 0.0, 0.0]);
    assert_gives(vec![term("circlecrop", JWILDFIRE, &[])], [2.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]);
    assert_gives(vec![term("crob", JWILDFIRE, &[])], [0.2, 0.1, 0.0], [0.2, 0.1, 0.0, 0.0]);
}

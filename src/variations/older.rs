//! Variations that flam3 has dropped, and Apophysis plug-ins that neither Fractorium nor JWildfire has.

use super::prelude::*;

const POWER: Param = integer("power", 2.0).nonzero();

pub const FAMILY: &[Variation] = &[
    // Number 46 of Draves and Reckase's paper, where the weight cancels out of y.
    Variation::new("secant", &[], |v| v.flat(xy(v.x * v.w, 1.0 / (v.r() * v.w).cos()))),
    Variation::new("move", &[real("x", 0.0), real("y", 0.0)], |v| v.flat(xy(v.param("x"), v.param("y")) * v.w)),
    Variation::new("flower3D", &[real("holes", 0.0), real("petals", 4.0), real("zpetals", 4.0)], |v| {
        let [holes, petals, zpetals] = v.params();
        let petal = polar((random() - holes) * (v.angle() * petals).cos() * v.w, v.angle());
        let (sin, cos) = (v.z.atan2(v.x) * zpetals).sin_cos();
        (petal * cos).with_z(petal.y * sin)
    }),
    Variation::new("julian3", &[POWER, real("dist", 1.0), real("real", 0.0), real("imag", 0.0)], |v| {
        let [power, dist, re, im] = v.params();
        solid_root(v, power, dist, v.p() / (xy(re, im) * v.p() + xy(1.0, 0.0)))
    }),
    // The root acts on one side of the circle whose radius is the weight.
    Variation::new("juni", &[POWER, switch("invert", 0.0), real("stretch", 1.0)], |v| {
        let [power, invert, stretch] = v.params();
        let root = solid_root(v, power, stretch, v.p());
        let outside = v.r2().gt(v.w.square()) | v.r2().eq(0.0);
        select(outside ^ invert.ne(0.0), (v.p() * v.w).with_z(root.z), root)
    }),
    Variation::new("post_stun", STUN, stun).only(Stage::Post),
];

/// julia3D's root, with its angle taken from `pointer` after the transpose of the xform's own affine map.
fn solid_root(v: &Site, power: F, dist: F, pointer: Xy) -> Xyz {
    let ([a, b, c, d, e, f], power) = (v.coefs, power.trunc());
    let z = v.z / power.abs();
    let scale = (v.r2() + z.square()).powf((dist / power - 1.0) * 0.5) * v.w;
    let angle = xy(xy(a, b).dot(pointer) + e, xy(c, d).dot(pointer) + f).angle();
    polar(v.r(), (angle + random_below(power.abs()) * TAU) / power).with_z(z) * scale
}

const STUN: &[Param] =
    &[real("power", 1.0).at_least(0.0), real("r_min", 0.0).at_least(0.0), real("r_max", 1.0).at_least(0.0)];

/// A blurred inversion less the point itself, in log-polar coordinates. The two limits apply to the squared radius.
fn stun(v: &mut Site) -> Xyz {
    let [power, first, second] = v.params();
    let blurred = v.r2() * (1.0 + power.abs() * random()).square();
    let divisor = select(blurred.gt(first.max(second)), blurred, v.r2());
    let p = select(v.r2().gt(first.min(second)), v.p() * (1.0 / divisor - 1.0), v.p());
    (p.swap().ln().swap() / PI).with_z(v.z) * (v.w * 3.0)
}

#[cfg(test)]
mod tests {
    use crate::genome::{Term, Xform};
    use crate::render::shape::{Memory, Point, Shape};
    use crate::trace::{Tracer, Value, xyz};
    use crate::variations::{Flavor, Form};

    const INPUTS: [[f64; 3]; 2] = [[0.4, -0.3, 0.5], [-1.2, 0.7, 0.5]];

    /// The images of [`INPUTS`] under a fixed affine map and the variation at weight 0.8. A post form follows `linear`.
    fn images(name: &str, params: &[f64]) -> [[f64; 3]; 2] {
        let form = |name| Form::named(name, Flavor::Apophysis).unwrap();
        let mut terms = vec![Term { form: form(name), weight: 0.8, params: params.into() }];
        terms.extend(name.starts_with("post_").then(|| Term { form: form("linear"), weight: 1.0, params: vec![] }));
        let xform = Xform { coefs: [0.9, 0.2, -0.3, 1.1, 0.1, -0.2], terms, ..Xform::default() };
        let (shape, mut numbers) = (Shape::of(&[&xform]), Vec::new());
        shape.numbers(&xform, &mut numbers);
        INPUTS.map(|[x, y, z]| {
            let mut tracer = Tracer::start();
            tracer.draw_from(tracer.int_input(0));
            let point = Point { position: xyz(x, y, z), color: 0.0.into(), hidden: false.into() };
            let image = shape.trace(&mut tracer, &mut Memory { next: 1, written: Vec::new() }, point).position;
            let program = tracer.finish().program((0..).zip(image.ids()).collect());
            let planes = program.evaluate::<f64>(&numbers, &[&[0.0]]);
            [0, 1, 2].map(|axis| planes[axis][0])
        })
    }

    #[track_caller]
    fn assert_close(ours: [[f64; 3]; 2], expected: [[f64; 3]; 2]) {
        let mut pairs = ours.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.all(|(ours, expected)| (ours - expected).abs() < 1e-6), "{ours:?}");
    }

    /// Measured from the plug-ins of github.com/xyrus02/apophysis-plugins, with parameters that leave nothing to chance.
    #[test]
    fn plugins_match_their_originals() {
        let julian3 = [[0.6539242, 0.4742556, 0.5683637], [-0.0315011, -0.4811697, 0.1952370]];
        assert_close(images("julian3", &[-1.0, 1.5, 0.4, -0.7]), julian3);
        let juni = [[0.3655464, 0.6225146, 0.5079314], [-0.952, 0.264, 0.2456074]];
        assert_close(images("juni", &[-1.0, 0.0, 0.7]), juni);
        let stun = [[1.7238588, -0.2609620, 1.2], [1.4066570, -0.6534425, 1.2]];
        assert_close(images("post_stun", &[0.0, 1.0, 3.0]), stun);
    }

    /// The affine map takes the inputs to (0.55, -0.45) and (-1.19, 0.33).
    #[test]
    fn secant_and_move_follow_their_definitions() {
        assert_close(images("secant", &[]), [[0.44, 1.1866537, 0.0], [-0.952, 1.8167890, 0.0]]);
        assert_close(images("move", &[0.5, -2.0]), [[0.4, -1.6, 0.0]; 2]);
    }

    /// Chance moves the point by at most the weight, which a vast hole makes negligible.
    #[test]
    fn flower_follows_its_definition() {
        let ours = images("flower3D", &[1e8, 3.0, 2.0]).map(|image| image.map(|axis| axis * 1e-8));
        assert_close(ours, [[0.0275017, -0.0225014, -0.2357288], [-0.3714209, 0.1029991, -0.1051101]]);
    }
}

//! The first variations of flam3, from Draves and Reckase's paper.

use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("linear", &[], |v| v.carry(v.p() * v.w)),
    Variation::new("sinusoidal", &[], |v| v.carry(v.p().map(F::sin) * v.w)),
    Variation::new("spherical", &[], |v| v.carry(v.p() * (v.w / (v.r2() + EPS)))),
    Variation::new("disc", &[], |v| v.carry(polar(v.bearing() * (v.w / PI), v.r() * PI).swap())),
    Variation::new("julian", &[integer("power", 1.0).nonzero(), real("dist", 1.0)], |v| {
        let [power, dist] = v.params();
        let angle = (v.angle() + random_below(power.abs()) * TAU) / power;
        v.carry(polar(v.w * v.r2().powf(dist / power * 0.5), angle))
    }),
    Variation::new("gaussian_blur", &[], |v| v.carry(random_direction() * (v.w * gaussian()))).adds(),
];

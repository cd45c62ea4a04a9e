//! `pRose3D`: a rose curve whose petals wave in z, with an optional mirror image below.

use crate::variations::prelude::*;
use crate::variations::radial::heading;

#[rustfmt::skip]
pub const PARAMS: &[Param] = &[
    real("l", 1.0).nonzero(), real("k", 3.0), real("c", 0.0), real("z1", 1.0), real("z2", 1.0), real("refSc", 1.0),
    real("opt", 1.0), real("optSc", 1.0), real("opt3", 0.0), real("transp", 0.5), real("dist", 1.0),
    real("wagsc", 0.0), real("crvsc", 0.0), real("f", 3.0), real("wigsc", 0.0), real("offset", 0.0),
];

pub fn formula(v: &mut Site) -> Xyz {
    let [length, petals, phase, height, mirror_height, mirror_size, .., frequency, wiggle, offset] = v.params::<16>();
    let reflects = v.param("opt").lt(0.0) | v.param("opt3").lt(0.0);
    let mirrored = reflects & random().lt(v.param("transp").square().min(1.0) * 0.5);
    let (size, height) = select(mirrored, (mirror_size, mirror_height), (1.0, height));

    let rose = heading(v.p()) * ((v.angle() * petals + phase).cos() * size * length);
    let ripple = (v.angle() * (petals * frequency * 0.5) + offset * TAU / petals.nonzero()).sin();
    let z = v.param("dist") + profile(v, reflects) * height + v.r2() * ripple * (wiggle * 0.125);
    rose.with_z(z.negate_if(mirrored)) * (v.w * 0.5)
}

/// A petal's height along its length: three shapes, blended by `opt` and `opt3`.
fn profile(v: &Site, reflects: B) -> F {
    let along = v.r() / v.param("l");
    let (arch, late_arch) = ((along * PI).sin(), (along.square() * PI).sin());
    let shape = |place: F, slope: F, curve: F| {
        (place * (v.param("optSc").abs() * PI)).sin()
            + slope * (v.param("wagsc") * 0.4)
            + curve * (v.param("crvsc") * 0.5)
    };
    let first = shape(along, v.r(), select(reflects, late_arch, arch));
    let second = shape(along.square(), v.r(), arch);
    let third = shape(along.square().square(), v.r2(), select(reflects, arch, late_arch));
    let blend = |from: F, to: F, share: F| select(share.le(0.0), from, from.lerp(to, share.min(1.0)));
    blend(blend(first, second, v.param("opt").abs() - 1.0), third, v.param("opt3").abs())
}

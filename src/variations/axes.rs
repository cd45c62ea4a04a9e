//! Variations that move, turn, mirror or flatten along the axes.

use super::classic::is_ember;
use super::prelude::*;

pub const FAMILY: &[Variation] = &[
    Variation::new("flatten", &[], |v| set_z(v, 0.0.into())),
    Variation::new("linear3D", &[], |v| v.p3() * v.w),
    Variation::new("zblur", &[], |v| xyz(0.0, 0.0, v.w * gaussian())).adds(),
    Variation::new("zcone", &[], |v| only_z(v, v.w * v.r())),
    // Fractorium's pre and post forms set x and y to zero.
    Variation::new("zscale", &[], |v| if is_ember(v) { xyz(0.0, 0.0, v.w * v.z) } else { only_z(v, v.w * v.z) }),
    Variation::new("ztranslate", &[], |v| xyz(0.0, 0.0, v.w)).adds(),
    Variation::new("rotate", &[real("angle", 0.0)], |v| v.flat(v.p() * polar(v.w, v.param("angle") * (PI / 180.0)))),
    Variation::new("rotate_x", &[], |v| {
        v.sum.x = 0.0.into();
        let turned = xy(v.z, v.y).rotate(v.w * FRAC_PI_2);
        xyz(v.x, turned.y, turned.x)
    }),
    Variation::new("rotate_y", &[], |v| {
        v.sum.y = 0.0.into();
        let turned = xy(v.x, v.z).rotate(v.w * FRAC_PI_2);
        xyz(turned.x, v.y, turned.y)
    }),
    Variation::new("rotate_z", &[], |v| {
        v.sum.z = 0.0.into();
        v.p().rotate(v.w * -FRAC_PI_2).with_z(v.z)
    }),
    Variation::new("mirror_x", &[], |v| replace_sum(v, Xyz { x: v.x.negate_if(coin()), ..v.p3() })),
    Variation::new("mirror_y", &[], |v| replace_sum(v, Xyz { y: v.y.negate_if(coin()), ..v.p3() })),
    Variation::new("mirror_z", &[], |v| replace_sum(v, Xyz { z: v.z.negate_if(coin()), ..v.p3() })),
    Variation::new("flipx", &[], |v| v.flat(xy(v.x.negate_if(v.y.gt(0.0)), v.y) * v.w)),
    Variation::new("flipy", &[], |v| v.flat(xy(v.x, v.y.negate_if(v.x.gt(0.0))) * v.w)),
    Variation::new("flipcircle", &[], |v| v.flat(xy(v.x, v.y.negate_if(v.r2().le(v.w.square()))) * v.w)),
    Variation::new("extrude", &[real("root_face", 0.5)], |v| {
        let z = select(random().lt(v.param("root_face")), v.w.max(0.0), v.w * random());
        set_z(v, z)
    }),
    Variation::new("shift", &[real("x", 0.0), real("y", 0.0), real("angle", 0.0)], |v| {
        let [x, y, angle] = v.params();
        v.flat(v.p() * v.w + (xy(x, y) * polar(v.w, angle * (PI / 180.0))).conj())
    }),
    Variation::new("point_symmetry", &[real("centre_x", 0.15), real("centre_y", 0.5), real("order", 3.0)], |v| {
        let [x, y, order] = v.params();
        v.flat((v.p() - xy(x, y)) * polar(v.w, random_below(order) * (-TAU / order.nonzero())) + xy(x, y))
    }),
    Variation::new("linearT", &[real("powX", 1.0), real("powY", 1.0)], |v| {
        let [x, y] = v.params();
        v.flat(v.p().zip(xy(x, y), signed_power) * v.w)
    }),
    Variation::new("linearT3D", &[real("powX", 1.0), real("powY", 1.0), real("powZ", 1.0)], |v| {
        let [x, y, z] = v.params();
        v.p3().zip(xyz(x, y, z), signed_power) * v.w
    }),
];

/// A result that has no effect on x and y, in any stage.
fn only_z(v: &Site, z: F) -> Xyz {
    if v.is_main() || v.form.adds { xyz(0.0, 0.0, z) } else { v.p().with_z(z) }
}

/// Puts `z` in place of what has been added up.
fn set_z(v: &mut Site, z: F) -> Xyz {
    v.sum.z = 0.0.into();
    only_z(v, z)
}

fn replace_sum(v: &mut Site, result: Xyz) -> Xyz {
    v.sum = xyz(0.0, 0.0, 0.0);
    result
}

fn signed_power(t: F, exponent: F) -> F {
    t.abs().powf(exponent).negate_if(t.lt(0.0))
}

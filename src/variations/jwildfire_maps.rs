//! JWildfire's own maps of the plane and of space.

use super::jwildfire_symmetry::replace_sum;
use super::prelude::*;
use super::radial::heading;

const WAVES: &[Param] = &[
    real("scalex", 0.25),
    real("scaley", 0.5),
    real("freqx", FRAC_PI_2),
    real("freqy", FRAC_PI_4),
    integer("use_cos_x", 1.0),
    integer("use_cos_y", 0.0),
    real("dampx", 0.0),
    real("dampy", 0.0),
];

/// The `2_bs` variations give each of a complex function's four factors a frequency of its own.
const FREQUENCIES: &[Param] = &[real("x1", 1.0), real("x2", 1.0), real("y1", 1.0), real("y2", 1.0)];

pub const FAMILY: &[Variation] = &[
    Variation::new("bi_linear", &[], |v| v.flat(v.p().swap() * v.w)),
    Variation::new("waves2_wf", WAVES, |v| waves(v, |wave, _| wave)),
    Variation::new("waves3_wf", WAVES, |v| waves(v, |wave, _| wave.square())),
    Variation::new("waves4_wf", WAVES, |v| waves(v, |wave, other| wave.square() * other)),
    Variation::new("layered_spiral", &[real("radius", 1.0)], |v| {
        v.flat(polar(v.x * (v.w * v.param("radius")), v.r2()))
    }),
    Variation::new("acosh", &[], |v| v.flat(either_acosh(v.p()) * (v.w * FRAC_2_PI))),
    Variation::new("acosech", &[], |v| v.flat(either_acosh(v.p().conj() / v.r2()).swap() * (v.w * FRAC_2_PI))),
    Variation::new("acoth", &[], |v| v.flat((xy(v.x + 1.0, v.y) / xy(v.x - 1.0, v.y)).ln().swap() * (v.w / PI))),
    Variation::new("cos2_bs", FREQUENCIES, |v| {
        let [x1, x2, y1, y2] = v.params();
        v.flat(xy((v.x * x2).cos() * (v.y * y2).cosh(), -(v.x * x1).sin() * (v.y * y1).sinh()) * v.w)
    }),
    Variation::new("sinh2_bs", FREQUENCIES, |v| v.flat(detuned_sinh(v) * v.w)),
    Variation::new("csch2_bs", FREQUENCIES, |v| {
        v.flat(detuned_sinh(v).conj() * (v.w / xy(v.x.sinh(), v.y.sin()).norm2().nonzero()))
    }),
    Variation::new("cylinder_apo", &[], |v| xyz(v.x.sin(), v.y, v.x.cos()) * v.w),
    Variation::new("whitney_umbrella", &[], |v| xyz(v.x * v.y, v.x, v.y.square()) * v.w),
    Variation::new("bubble_wf", &[], |v| {
        let scale = v.w / (v.r2() * 0.25 + 1.0);
        (v.p() * scale).with_z((scale * 2.0 - v.w).negate_if(coin()))
    }),
    Variation::new("butterfly3D", &[], |v| {
        let p = xy(v.x, v.y * 2.0);
        let scale = ((v.x * v.y).abs() / p.norm2().nonzero()).sqrt() * (v.w * (4.0 / (3.0 * PI).sqrt()));
        p.with_z(v.y.abs() * v.r() * 0.5) * scale
    }),
    Variation::new("spherical3D_wf", &[integer("invert", 0.0), real("exponent", 2.0)], |v| {
        let ([invert, exponent], r2) = (v.params(), v.p3().norm2().nonzero());
        v.p3() * (v.w.negate_if(invert.ne(0.0)) / select(exponent.eq(2.0), r2, r2.powf(exponent * 0.5)))
    }),
    Variation::new("ennepers2", &[real("a", 1.0), real("b", 0.3333), real("c", 0.075)], |v| {
        let [a, b, c] = v.params();
        let saddle = (a * v.x).square() - (b * v.y).square();
        let bent = v.p().zip(xy(a, b), |t, k| t * (k.square() - saddle / v.r2() - c * t.abs().sqrt()));
        bent.with_z(saddle * 0.5 / v.r()) * v.w
    }),
    Variation::new("inflateZ_3", &[], |v| {
        xyz(0.0, 0.0, (PI - v.angle()) * (v.angle() * 3.0 + (v.y - v.x)).cos() * (v.w * 0.2))
    }),
    // JWildfire's pre_blur sums six uniform numbers, where the other editors sum four.
    Variation::new("pre_blur_wf", &[], |v| {
        (random_direction() * (v.w * (gaussian() + random() + random() - 1.0))).with_z(0.0)
    })
    .adds()
    .only(Stage::Pre),
    // Despite its name this acts in the main stage, on what earlier variations have added up to.
    Variation::new("post_zscale_wf", &[real("ztranslate", 0.0)], |v| {
        replace_sum(v, v.sum.xy().with_z(v.sum.z * v.w + v.param("ztranslate")))
    })
    .only(Stage::Main),
    Variation::new("pdj3D", PDJ_3D, |v| {
        let [a, b, c, d, e, f, g, h] = v.params();
        let wave = |sine: F, cosine: F| (sine.sin() - cosine.cos()) * v.w;
        let z = wave(e * v.y, f * v.z) * (g * v.x).cos() + (h * v.z).sin();
        xyz(wave(a * v.y, b * v.x), wave(c * v.x, d * v.y), z)
    }),
    Variation::new("affine3D", AFFINE_3D, affine_3d),
    Variation::new("cone", CONE, cone),
    Variation::new("exblur", EXBLUR, exblur),
    Variation::new("pTransform", PTRANSFORM, ptransform),
    Variation::new("target_sp", TARGET_SP, target_sp),
    Variation::new("yin_yang", YIN_YANG, yin_yang),
    Variation::new("minkowskope", MINKOWSKOPE, minkowskope),
    Variation::new("glitchy1", GLITCHY, glitchy),
    Variation::new("dc_dmodulus", DMODULUS, dmodulus),
];

/// `shape` gets the chosen wave, a sine or a cosine, and the one not chosen.
fn waves(v: &Site, shape: fn(F, F) -> F) -> Xyz {
    let [scalex, scaley, freqx, freqy, use_cos_x, use_cos_y, dampx, dampy] = v.params();
    let axis = |along: F, phase: F, scale: F, use_cos: F, damp: F| {
        let (sin, cos) = phase.sin_cos();
        let (wave, other) = select(use_cos.eq(1.0), (cos, sin), (sin, cos));
        (along + shape(wave, other) * (scale * damp.exp())) * (v.w * damp.exp())
    };
    v.flat(xy(axis(v.x, v.y * freqx, scalex, use_cos_x, dampx), axis(v.y, v.x * freqy, scaley, use_cos_y, dampy)))
}

/// One of the two values of the inverse hyperbolic cosine, at random.
fn either_acosh(p: Xy) -> Xy {
    // The root on the point's own side does not cancel. The other would only change the sign.
    let root = Xy::sqrt(xy(p.x - 1.0, p.y) * xy(p.x + 1.0, p.y));
    (p + select(p.x.lt(0.0), -root, root)).ln() * select(coin(), 1.0, -1.0)
}

fn detuned_sinh(v: &Site) -> Xy {
    let [x1, x2, y1, y2] = v.params();
    xy((v.x * x1).sinh() * (v.y * y2).cos(), (v.x * x2).cosh() * (v.y * y1).sin())
}

const PDJ_3D: &[Param] = &[
    real("a", 1.0),
    real("b", 2.0),
    real("c", 3.0),
    real("d", 4.0),
    real("e", 2.0),
    real("f", 0.0),
    real("g", 2.0),
    real("h", 0.0),
];

const AFFINE_3D: &[Param] = &[
    real("translateX", 0.0),
    real("translateY", 0.0),
    real("translateZ", 0.0),
    real("scaleX", 1.0),
    real("scaleY", 1.0),
    real("scaleZ", 1.0),
    real("rotateX", 0.0),
    real("rotateY", 0.0),
    real("rotateZ", 0.0),
    real("shearXY", 0.0),
    real("shearXZ", 0.0),
    real("shearYX", 0.0),
    real("shearYZ", 0.0),
    real("shearZX", 0.0),
    real("shearZY", 0.0),
];

/// Scales, shears, turns about x, y and z, and moves. The matrix is hoisted, a column at a time.
fn affine_3d(v: &mut Site) -> Xyz {
    let [dx, dy, dz, sx, sy, sz, about_x, about_y, about_z, x_by_y, x_by_z, y_by_x, y_by_z, z_by_x, z_by_y] =
        v.params();
    let column = |sheared: Xyz, scale: F| {
        let turn = |from: F, toward: F, degrees: F| xy(from, toward).rotate(degrees * (PI / 180.0));
        let yz = turn(sheared.y, sheared.z, about_x);
        let zx = turn(yz.y, sheared.x, about_y);
        turn(zx.y, yz.x, about_z).with_z(zx.x) * (scale * v.w)
    };
    xyz(dx, dy, dz) * v.w
        + column(xyz(1.0, y_by_x, z_by_x), sx) * v.x
        + column(xyz(x_by_y, 1.0, z_by_y), sy) * v.y
        + column(xyz(x_by_z, y_by_z, 1.0), sz) * v.z
}

const CONE: &[Param] = &[
    real("radius1", 0.5),
    real("radius2", 1.0),
    real("size1", 0.5),
    real("size2", 2.0),
    real("ywave", 1.0),
    real("xwave", 1.0),
    real("height", 1.0),
    real("warp", 1.0),
    real("weight", 2.0),
];

fn cone(v: &mut Site) -> Xyz {
    let [radius1, radius2, size1, size2, ywave, xwave, height, warp, branches] = v.params();
    let angle = v.bearing() * radius1 + (random() * branches).trunc() * (PI * radius2);
    let scale = v.w * size2 / (v.x.square() * warp + v.y.square() + size1).sqrt();
    xyz((angle * xwave).cos(), (angle * ywave).sin(), height) * scale
}

const EXBLUR: &[Param] =
    &[real("dist", 0.5), real("r", 0.25), real("x_origin", 0.0), real("y_origin", 0.0), real("z_origin", 0.0)];

/// A blur along the ray from an origin, whose y has the opposite sign.
fn exblur(v: &mut Site) -> Xyz {
    let [dist, scatter, x, y, z] = v.params();
    let (ray, tilt) = (v.p3() - xyz(x, -y, z), random_direction() * scatter);
    let direction = ray / ray.norm() + (random_direction() * tilt.y).with_z(tilt.x);
    direction * (ray.norm2().powf(dist) * gaussian() * v.w)
}

const PTRANSFORM: &[Param] = &[
    real("rotate", 0.3),
    integer("power", 2.0).at_least(1.0),
    real("move", 0.4),
    real("split", 0.0),
    switch("use_log", 1.0),
];

/// Turns the plane, and scales and moves the radius or its logarithm.
fn ptransform(v: &mut Site) -> Xyz {
    let [rotate, power, shift, split, use_log] = v.params();
    let moved = |radius: F| radius / power + shift + split.negate_if(v.x.lt(0.0));
    let radius = select(use_log.ne(0.0), moved(v.r().ln()).exp(), moved(v.r()));
    v.flat(heading(v.p()) * polar(v.w, rotate) * radius)
}

// JWildfire draws the last two defaults at random. These are the middles of its ranges.
const TARGET_SP: &[Param] = &[real("twist", 0.0), integer("n_of_sp", 1.0), real("size", 2.0), real("tightness", 0.625)];

/// Gives alternate bands of a logarithmic spiral an extra half turn. The weight is not used.
fn target_sp(v: &mut Site) -> Xyz {
    let [twist, spirals, size, tightness] = v.params();
    let band = v.r2().ln() * (tightness * 0.5) + (v.angle() + PI) * (spirals.trunc() / PI);
    let even = fmod(select(band.lt(0.0), band - size * 0.5, band).abs(), size).lt(size * 0.5);
    v.flat(v.p().rotate(twist * PI) * select(even, 1.0, -1.0))
}

const YIN_YANG: &[Param] = &[
    real("radius", 0.5).within(0.0, 1.0),
    real("ang1", 0.0),
    real("ang2", 0.0),
    switch("dual_t", 1.0),
    switch("outside", 0.0),
];

/// The lower half of the unit disc becomes the head of one half of the symbol, and the upper half its tail.
fn yin_yang(v: &mut Site) -> Xyz {
    let [radius, ang1, ang2, dual, outside] = v.params();
    let second = dual.eq(1.0) & coin();
    let (turn, radius, w) =
        select(second, (polar(1.0, ang2 * PI), 1.0 - radius, -v.w), (polar(1.0, ang1 * PI), radius, v.w));
    let p = v.p() * turn;
    let head = p * (1.0 - radius) + xy(radius, 0.0);
    let half_chord = ((1.0 - p.y) * (1.0 + p.y)).sqrt();
    let shrink = (1.0 - p.x / half_chord) * 0.5 * (radius - 1.0);
    let arc = xy(half_chord * 2.0 - 1.0, p.y * 2.0 * (half_chord / (1.0 + half_chord)).sqrt());
    let tail = arc * (1.0 + shrink) + xy(shrink, 0.0);
    v.flat(select(v.r2().lt(1.0), select(p.y.gt(0.0), tail, head) * w, v.p() * (v.w * outside.eq(1.0).real())))
}

const MINKOWSKOPE: &[Param] = &[
    real("separation", 0.5),
    real("frequencyx", -2.0),
    real("frequencyy", 2.0),
    real("amplitude", 0.5),
    real("perturbation", 1.0),
    real("damping", 0.0),
];

/// An oscilloscope whose wave is made of Minkowski's question-mark function.
fn minkowskope(v: &mut Site) -> Xyz {
    let [separation, frequency_x, frequency_y, amplitude, perturbation, damping] = v.params();
    let wave = |t: F| {
        let rise = 1.0 - (fmod(t.abs(), 2.0) - 1.0).abs();
        let height = question_mark(rise) - rise * frequency_x.le(0.0).real();
        height.negate_if(!(fmod(t.abs(), 4.0).lt(2.0) ^ t.gt(0.0)))
    };
    let phase = v.x * (frequency_x * 0.5) + perturbation * wave(v.y * (frequency_y * 0.5)) - 1.0;
    let edge = amplitude * (-v.x.abs() * damping).exp() * wave(phase) + separation;
    v.flat(v.p() * v.w.negate_if(v.y.abs().le(edge)))
}

/// Twenty binary digits, from a walk down the Stern-Brocot tree. A fraction is held as (numerator, denominator).
fn question_mark(t: F) -> F {
    let (_, _, sum, digit) = repeat(20, (xy(0.0, 1.0), xy(1.0, 1.0), 0.0, 1.0), |(low, high, sum, digit), _| {
        let (mediant, digit): (Xy, F) = (low + high, digit * 0.5);
        let below = (t * mediant.y).lt(mediant.x);
        (select(below, (low, mediant, sum, digit), (mediant, high, sum + digit, digit)), true.into())
    });
    sum + digit
}

const GLITCHY: &[Param] = &[
    real("scale_x", 1.0),
    real("shift_x", 0.0),
    integer("n_x", 2.0).within(1.0, 100.0),
    real("scale_y", 1.0),
    real("shift_y", 0.0),
    integer("n_y", 2.0).within(1.0, 100.0),
    real("scale_z", 0.0),
    real("shift_z", 0.0),
    integer("n_z", 2.0).within(1.0, 100.0),
    real("width", 1.0),
    integer("seed", 42.0),
    real("angle", 30.0),
    real("u", 1.0),
    real("v", 1.0),
    real("w", 1.0),
];

/// Mirrors every nth stripe of each axis, then scales by a hash of the point's cell in a triangular grid.
fn glitchy(v: &mut Site) -> Xyz {
    let [scale_x, shift_x, n_x, scale_y, shift_y, n_y, scale_z, shift_z, n_z, width, seed, angle, ku, kv, kw] =
        v.params();
    let mirror = |t: F, scale: F, shift: F, n: F| {
        let (stripe, n) = (((t - shift) * scale).floor(), n.trunc());
        let chosen = fmod(stripe, n).eq(select(stripe.lt(0.0), 0.0, n - 1.0));
        select(scale.ne(0.0) & chosen, shift * 2.0 - t, t)
    };
    let seed = seed.int();
    let cell = |t: F| {
        let row = (t * width).floor();
        (row + (2.0 - 4.0 * wang_hash(row.int() * seed + 1))).int()
    };
    let (sin, cos) = (angle * (PI / 180.0)).sin_cos();
    let (along, across) = (v.x * (ku * cos), v.y * sin);
    let (near, far) = (cell(v.x * ku) + cell(kv * (along + across)), cell(kw * (along - across)) * seed);
    let half_toward_zero = (far + far.shr_unsigned(31)) >> 1;
    let scale = (wang_hash(near - far) + wang_hash(near + half_toward_zero)) * v.w;
    xyz(mirror(v.x, scale_x, shift_x, n_x), mirror(v.y, scale_y, shift_y, n_y), mirror(v.z, scale_z, shift_z, n_z))
        * scale
}

/// Thomas Wang's hash with signed shifts, which leave it between 0 and 1.
fn wang_hash(key: I) -> F {
    let mixed = (key ^ 61 ^ (key >> 16)) * 9;
    let mixed = (mixed ^ (mixed >> 4)) * 0x27d4_eb2d;
    (mixed ^ (mixed >> 15)).real() / f64::from(i32::MAX)
}

const DMODULUS: &[Param] = &[
    real("x", 2.0),
    real("y", 2.0),
    real("angle", 45.0),
    real("shiftx", 0.0),
    real("shifty", 0.0),
    real("color1", 0.0),
    real("speed1", 0.0),
    real("color2", 1.0),
    real("speed2", 0.0),
    switch("square", 1.0),
];

/// Wraps the point into a rectangle and applies one of a dragon curve's two maps, each with a colour of its own.
fn dmodulus(v: &mut Site) -> Xyz {
    let [x, y, angle, shiftx, shifty, color1, speed1, color2, speed2, square] = v.params();
    let wrap = |p: Xy| {
        p.zip(xy(x, y), |t, half| {
            let edge = half.negate_if(t.lt(0.0));
            fmod(t + edge, half * 2.0) - edge
        })
    };
    let turn = polar(1.0, angle * (-PI / 180.0));
    let (factor, offset, color, speed) = select(
        random().lt(turn.x.square()),
        (turn * turn.x, xy(shiftx + x, shifty - y), color1, speed1),
        (turn * -turn.y, xy(shiftx, shifty), color2, speed2),
    );
    // The variation keeps its own colour, which starts at one half.
    let blended = color.lerp(v.state[0] + 0.5, (1.0 + speed) * 0.5);
    (v.state[0], v.color) = (blended - 0.5, fmod(blended, 1.0));
    let p = wrap(v.p()) * factor + offset;
    v.flat(select(square.eq(0.0), p, wrap(p)) * v.w)
}

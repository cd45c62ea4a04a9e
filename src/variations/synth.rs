//! synth: a signal made of up to five waves, and 27 ways for it to bend the plane.
//!
//! The mode is a parameter, so a kernel holds them all. To keep it small, the modes only say where they read the
//! signal, and share two copies of its code.

use super::classic::{is_ember, scaled};
use super::falloff::choose;
use super::prelude::*;
use super::radial::heading;

macro_rules! params {
    ($($wave:literal)*) => {&[
        real("a", 0.0),
        integer("mode", 3.0).within(0.0, 26.0),
        real("power", -2.0),
        real("mix", 0.0),
        switch("smooth", 0.0),
        $(
            real($wave, 0.0),
            integer(concat!($wave, "_type"), 0.0).within(0.0, 8.0),
            real(concat!($wave, "_skew"), 0.0),
            real(concat!($wave, "_frq"), 1.0),
            real(concat!($wave, "_phs"), 0.0),
            integer(concat!($wave, "_layer"), 0.0).within(0.0, 3.0),
        )*
    ]};
}

pub const FAMILY: &[Variation] = &[Variation::new("synth", params!("b" "c" "d" "e" "f"), synth)];

/// With Fractorium's numbers. Mode 0, spherical, is what is left when none of these applies.
#[derive(Clone, Copy)]
enum Mode {
    Bubble = 1,
    BlurLegacy,
    BlurNew,
    BlurZigzag,
    RawCircle,
    RawX,
    RawY,
    RawXy,
    ShiftX,
    ShiftY,
    ShiftXy,
    Sinusoidal,
    Swirl,
    Hyperbolic,
    Julia,
    Disc,
    Rings,
    Cylinder,
    BlurRing,
    BlurRing2,
    ShiftTheta,
    ShiftAndStretch,
    ShiftTangent,
    MirrorX,
    MirrorXy,
    Spherical2,
}

use Mode::*;

impl Mode {
    /// The number in the plug-in and in JWildfire.
    fn original_number(self) -> u16 {
        match self {
            Sinusoidal | Swirl | Hyperbolic | Julia | Disc | Rings | Cylinder => 1001 + self as u16 - Sinusoidal as u16,
            ShiftAndStretch => 14,
            ShiftTangent => 15,
            ShiftTheta => 16,
            BlurRing | BlurRing2 | MirrorX | MirrorXy | Spherical2 => self as u16 - 7,
            _ => self as u16,
        }
    }
}

/// Whether the mode is one of these.
fn is(v: &Site, modes: &[Mode]) -> B {
    let number = |mode: Mode| f64::from(if is_ember(v) { mode as u16 } else { mode.original_number() });
    modes.iter().fold(false.into(), |any, &mode| any | v.param("mode").trunc().eq(number(mode)))
}

/// The value that is listed with the mode, or else `rest`.
fn by_mode<V: Value + Lift<Value = V>>(v: &Site, arms: &[(Mode, V)], rest: V) -> V {
    arms.iter().rfold(rest, |rest, &(mode, value)| select(is(v, &[mode]), value, rest))
}

/// One of nine shapes, at a place `t` in its period.
fn wave(t: F, shape: F, frequency: F) -> F {
    // The sine, the cosine and the two polygons' outlines all come from one cosine.
    let (rate, phase) = choose(shape, [(TAU, -FRAC_PI_2).lift(), (TAU, 0.0).lift()]);
    let (rate, phase) = select(shape.lt(7.0), (rate, phase), (TAU / frequency, -PI / frequency));
    let cos = (t * rate + phase).cos();
    let (above, below) = select(shape.lt(8.0), (1.0 - cos, cos), (cos, 1.0 - cos));
    let (square, triangle) = select(t.gt(0.5), (1.0, 3.0 - 4.0 * t), (-1.0, 2.0 * t - 1.0));
    let plain =
        choose(shape - 2.0, [square, 1.0 - 2.0 * t, triangle, 8.0 * (t - 0.5).square() - 1.0, 2.0 * t.sqrt() - 1.0]);
    select(shape.lt(2.0) | shape.ge(7.0), select(shape.lt(2.0), cos, above / below.nonzero()), plain)
}

/// The signal at an angle. It is 1 where `mix` is 0.
fn signal(v: &Site, angle: F) -> F {
    let base = v.param("a");
    let (waves, _) = v.params[5..].as_chunks();
    let layered = waves.iter().fold(base, |below, &[height, shape, skew, frequency, phase, layer]| {
        let (t, peak) = ((angle * (frequency / TAU) + phase / TAU).fract(), 0.5 + 0.5 * skew);
        let t = 0.5 + (t - peak) * select(t.gt(peak), 0.5 / (1.0 - peak).nonzero(), 0.5 / peak.nonzero());
        let own = height * wave(t.max(0.0), shape, frequency);
        select(
            height.eq(0.0),
            below,
            choose(layer, [below + own, below + below * own, below.max(base + own), below.min(base + own)]),
        )
    });
    layered * v.param("mix") + (1.0 - v.param("mix"))
}

/// `x · factor`. With `smooth`, two parabolas reach that at x = 1, and lead back to x on either side.
fn stretched(v: &Site, x: F, factor: F) -> F {
    let (t, m) = (x.abs(), factor.abs());
    let inverse = 1.0 / m.max(1e-10);
    let end = (2.0 * m).max(if is_ember(v) { inverse } else { 2.0 - m });
    let k = m.min(inverse);
    let inner = t / (k + (k * k + (1.0 - 2.0 * k) * t).max(0.0).sqrt()).nonzero();
    let (square, top) = select(m.lt(1.0), ((t - 1.0) / (end - 1.0), 1.0), ((m - 1.0).square() + (t - 1.0), m));
    let bulge = select(t.le(1.0), inner, square.sqrt() - top).square();
    let curve = select(t.gt(end), t, t + (m - 1.0) * bulge).negate_if(x.lt(0.0) ^ factor.lt(0.0));
    select(v.param("smooth").lt(1.0), x * factor, curve)
}

/// Like modes: the two angles at which they read the signal, and what they make of its values there.
struct Group<'a>([F; 2], Box<dyn Fn([F; 2]) -> Xy + 'a>);

/// The signal runs around the origin and changes the radius.
fn around(v: &Site) -> Group<'_> {
    let (power, [a, b, c, turn]) = (v.param("power"), [(); 4].map(|()| random()));
    let random_angle = select(is(v, &[BlurZigzag]), 2.0 * (2.0 * turn - 1.0).asin(), turn * TAU - PI);
    let angle = select(is(v, &[BlurLegacy, BlurNew, BlurZigzag, BlurRing, BlurRing2]), random_angle, v.bearing());
    let legacy = (a + b + 0.002 * c) / 2.002;
    let powers = [(BlurLegacy, (legacy, power)), (BlurNew, ((a + b) * 0.5, -power)), (BlurRing2, (a, power))];
    let (base, exponent) = by_mode(v, &powers, (v.r(), power + 1.0));
    let ring = 1.0 + (a + b - 1.0) * (0.1 * power);
    let radii = [
        (Bubble, v.r() / (v.r2() * 0.25 + 1.0)),
        (BlurZigzag, ring),
        (BlurRing, ring),
        (RawCircle, v.r()),
        (Spherical2, v.r()),
    ];
    let radius = by_mode(v, &radii, base.nonzero().powf(exponent));
    let finish = move |[level, _]: [F; 2]| {
        let r = stretched(v, radius, level);
        let radii = [(BlurLegacy, r * legacy), (BlurRing2, level + 0.1 * radius), (Spherical2, r.pow(power))];
        by_mode(v, &[(BlurZigzag, xy(angle / PI, r - 1.0))], polar(by_mode(v, &radii, r), angle).swap())
    };
    Group([angle; 2], Box::new(finish))
}

/// The signal runs along each axis and changes the other coordinate.
fn along_axes(v: &Site) -> Group<'_> {
    let finish = move |[at_y, at_x]: [F; 2]| {
        let (p, shift) = (v.p(), xy(at_y - 1.0, at_x - 1.0));
        let moved = select(is(v, &[MirrorX, MirrorXy]), shift * 2.0 - p, p + shift);
        let moved =
            select(is(v, &[RawX, RawY, RawXy]), p.zip(xy(at_y, at_x), |axis, by| stretched(v, axis, by)), moved);
        let moved =
            xy(select(is(v, &[RawY, ShiftY, MirrorX]), p.x, moved.x), select(is(v, &[RawX, ShiftX]), p.y, moved.y));
        by_mode(v, &[(Sinusoidal, shift.swap() + p.map(F::sin) * (1.0 - v.param("mix")))], moved)
    };
    Group([v.y, v.x], Box::new(finish))
}

/// Classic variations, with the signal worked into their sine and cosine. And three that it turns by their radius.
fn classic(v: &Site) -> Group<'_> {
    let power = v.param("power");
    let r = v.r2().nonzero().powf(power * select(is(v, &[Julia]), 0.25, 0.5));
    let period = 2.0 * power.square().nonzero();
    let ring = v.r() * (2.0 - 0.5 * period) - period * (v.r() / period + 0.5).trunc();
    // Fractorium has the two the wrong way round.
    let (ring_angle, ring) = if is_ember(v) { (ring, v.bearing()) } else { (v.bearing(), ring) };
    let root = v.bearing() * 0.5 + select(coin(), PI, 0.0);
    let angle = by_mode(
        v,
        &[(Hyperbolic, v.bearing()), (Julia, root), (Disc, r * PI), (Rings, ring_angle), (Cylinder, v.x)],
        r,
    );
    let finish = move |[first, second]: [F; 2]| {
        let (plain, levels) = (polar(1.0, angle).swap(), xy(first, second));
        let mixed = plain * (1.0 - v.param("mix")) + levels.map(|level| level - 1.0);
        let wave = select(v.param("smooth").lt(1.0), scaled(plain, levels), mixed);
        let (direction, shift) = (heading(v.p().swap()).swap(), first - 1.0);
        let stretch = if is_ember(v) { r } else { select(is(v, &[ShiftTheta]), v.r(), r) };
        let results = [
            (Swirl, v.p() * wave),
            (Hyperbolic, xy(wave.x / r, wave.y * r)),
            (Julia, wave.swap() * r),
            (Disc, wave * (v.bearing() / PI)),
            (Rings, wave * ring),
            (Cylinder, xy(wave.x, v.y) * r),
            (ShiftTangent, v.p() + direction.swap().conj() * shift),
        ];
        by_mode(v, &results, direction.rotate(-shift) * stretch)
    };
    Group([angle, angle + FRAC_PI_2], Box::new(finish))
}

fn synth(v: &mut Site) -> Xyz {
    let on_axes = is(v, &[RawX, RawY, RawXy, ShiftX, ShiftY, ShiftXy, Sinusoidal, MirrorX, MirrorXy]);
    let paired = is(v, &[Swirl, Hyperbolic, Julia, Disc, Rings]);
    let is_classic = paired | is(v, &[Cylinder, ShiftTheta, ShiftAndStretch, ShiftTangent]);
    let (axes, classic, around) = (along_axes(v), classic(v), around(v));
    let [first, second] = select(on_axes, axes.0, select(is_classic, classic.0, around.0));
    let levels = [signal(v, first), select(on_axes | paired, signal(v, second), 1.0)];
    v.flat(select(on_axes, axes.1(levels), select(is_classic, classic.1(levels), around.1(levels))) * v.w)
}

//! JWildfire's curves and figures. Most read only the point's direction, or nothing of it.

use super::classic::scaled;
use super::prelude::*;
use super::radial::{heading, overwrite};

pub const FAMILY: &[Variation] = &[
    Variation::new("epispiral_wf", &[real("waves", 4.0)], |v| {
        v.flat(direction(v) * (v.w * 0.5 / (v.bearing() * v.param("waves")).cos()))
    }),
    Variation::new("rose_wf", &[real("amp", 0.5), integer("waves", 4.0), real("filled", 0.85)], |v| {
        let [amp, waves, _] = v.params();
        filled(v, direction(v) * (amp * (v.bearing() * waves.trunc()).cos()))
    }),
    Variation::new("cloverleaf_wf", &[real("filled", 0.85)], |v| {
        // sin 2a + sin(6a) / 4.
        let sin = direction(v).x * direction(v).y * 2.0;
        filled(v, direction(v) * (sin * (1.75 - sin.square())))
    }),
    Variation::new("cannabiscurve_wf", &[real("filled", 0.85)], |v| {
        let wave = |count: f64| (v.bearing() * count).cos();
        let leaves = (1.0 + 0.9 * wave(8.0)) * (1.0 + 0.1 * wave(24.0)) * (0.9 + 0.1 * wave(200.0));
        filled(v, direction(v).swap().conj() * (leaves * (1.0 + direction(v).x)))
    }),
    Variation::new("maple_leaf", &[real("filled", 0.5)], maple_leaf),
    Variation::new("japanese_maple_leaf", &[real("filled", 0.15)], japanese_maple_leaf),
    Variation::new("heart_wf", HEART, heart),
    Variation::new("butterfly_fay", BUTTERFLY_FAY, butterfly_fay),
    Variation::new("rhodonea", RHODONEA, rhodonea),
    Variation::new("maurer_rose", MAURER_ROSE, maurer_rose),
    Variation::new("harmonograph_js", HARMONOGRAPH, harmonograph),
    Variation::new("cut_tileillusion", TILE_ILLUSION, tile_illusion),
    Variation::new("mandelbrot", MANDELBROT, mandelbrot),
];

/// The sine and cosine of the point's bearing.
fn direction(v: &Site) -> Xy {
    heading(v.p().swap()).swap()
}

/// Draws the share `filled` of an outline's points toward the origin.
fn filled(v: &Site, outline: Xy) -> Xyz {
    v.flat(outline * (v.w * select(random().lt(v.param("filled")), random(), 1.0)))
}

/// A positive whole power, by multiplication.
fn raised(base: F, exponent: u32) -> F {
    match exponent {
        1 => base,
        _ if exponent.is_multiple_of(2) => raised(base, exponent / 2).square(),
        _ => raised(base, exponent - 1) * base,
    }
}

/// JWildfire's x lacks a term in cos² 30t, whose factor 1/4 it computes in integers.
fn maple_leaf(v: &mut Site) -> Xyz {
    let t = v.bearing() - FRAC_PI_2;
    let cos = |multiple: f64, exponent| raised((t * multiple).cos(), exponent);
    let lobes = |ripple| 1.0 + cos(6.0, 2) + cos(6.0, 10) * cos(ripple, 10) * 0.2;
    let (teeth, notch) = (1.0 - raised((t * 6.0).sin(), 10), 1.0 - cos(1.0, 10) * cos(3.0, 2));
    let x = (lobes(24.0) + cos(30.0, 12) / 9.0 * teeth) * (1.0 - cos(1.0, 4)) * notch;
    let stem = 1.0 - cos(1.0, 4) + cos(1.0, 10) * cos(3.0, 10) * 0.5;
    let y = (lobes(18.0) + (cos(30.0, 4) * 0.25 + cos(30.0, 12) * 0.1) * notch * teeth) * stem * 1.05;
    filled(v, xy(x * (t * 2.0).sin(), y * cos(2.0, 1)))
}

fn japanese_maple_leaf(v: &mut Site) -> Xyz {
    let t = v.bearing() * 0.5 + FRAC_PI_2;
    let cos = |multiple: f64, exponent| raised((t * multiple).cos(), exponent);
    let lobes = 4.0 / 15.0 + cos(8.0, 2) + cos(8.0, 10) * cos(24.0, 10) * 0.2;
    let (teeth, notch) = (1.0 - raised((t * 8.0).sin(), 10), 1.0 - cos(1.0, 10) * cos(3.0, 2));
    let (ripple, height) = (cos(80.0, 2) / 6.0 + cos(80.0, 10) / 15.0, 1.0 + t.sin());
    let x = (lobes + ripple) * teeth * height * (notch + cos(1.0, 9) * cos(5.0, 10) / 30.0);
    let y = (lobes + ripple * notch * teeth) * (height + cos(1.0, 10) * cos(3.0, 10));
    filled(v, xy(x * (t * 2.0).sin(), y * cos(2.0, 1)) * 0.667)
}

// Older files hold `scale_t`, which JWildfire does not read.
const HEART: &[Param] = &[
    real("scale_x", 1.0),
    real("scale_t", 1.0),
    real("shift_t", 0.0),
    real("scale_r_left", 1.0),
    real("scale_r_right", 1.0),
];

fn heart(v: &mut Site) -> Xyz {
    let [scale_x, _, shift, left, right] = v.params();
    let (pace, width) = select(v.bearing().lt(0.0), (-left, -scale_x), (right, scale_x));
    let degrees = (v.bearing() * pace * (60.0 / PI) - shift).min(60.0);
    let (bulge, (sin, cos)) = (degrees * (40.0 - degrees), (degrees * (PI / 180.0)).sin_cos());
    v.flat(xy((bulge + 1200.0) * sin * width, -(bulge + 400.0) * cos) * (v.r() * (v.w * 0.001)))
}

/// How a curve gives way to the input: by one rule for points outside it, and by another for points inside.
struct Spread {
    mode: F,
    amount: Xy,
    outside: B,
}

impl Spread {
    fn new(v: &Site, outside: B) -> Spread {
        let side = |side: &str| {
            let param = |name: &str| v.param(&format!("{side}_{name}"));
            (param("mode").floor(), xy(param("spread_ratio"), 1.0) * param("spread"))
        };
        let (mode, amount) = select(outside, side("outer"), side("inner"));
        Spread { mode, amount, outside }
    }

    /// Modes 1 to 4. Any other leaves the curve as it is.
    fn apply(&self, v: &Site, curve: Xy) -> Xy {
        let reach = v.r() * v.param("spread_split");
        let beside = v.p().zip(curve, |t, side| t.abs().negate_if(side.lt(0.0)));
        let modes = [
            curve.zip(self.amount, |t, amount| t * (1.0 + (reach - 1.0) * amount)),
            curve + scaled(beside - curve, self.amount),
            curve + scaled(select(self.outside, beside, -beside), self.amount),
            curve.zip(self.amount, |t, amount| t * (reach * 0.5 + amount)),
        ];
        (1..).zip(modes).fold(curve, |other, (mode, result)| select(self.mode.eq(f64::from(mode)), result, other))
    }
}

const BUTTERFLY_FAY: &[Param] = &[
    real("offset", 0.0),
    integer("unified_inner_outer", 1.0),
    integer("outer_mode", 1.0),
    integer("inner_mode", 1.0),
    real("outer_spread", 0.0),
    real("inner_spread", 0.0),
    real("outer_spread_ratio", 1.0),
    real("inner_spread_ratio", 1.0),
    real("spread_split", 1.0),
    real("cycles", 0.0),
    real("fill", 0.0),
];

/// Temple Fay's butterfly curve.
fn butterfly_fay(v: &mut Site) -> Xyz {
    let [offset, unified, .., split, cycles, fill] = v.params::<11>();
    let t = v.angle() * select(cycles.eq(0.0), PI * PI, cycles);
    let wings = t.cos().exp() - 2.0 * (t * 4.0).cos() - raised((t / 12.0).sin().abs(), 5);
    let radius = (wings + offset) * 0.5 + fill * (random() - 0.5);
    let curve = polar(radius, t).swap().conj();
    let spread = Spread::new(v, (v.r() * split.abs()).gt(radius.abs()) | unified.ne(0.0));
    v.flat(select(spread.mode.eq(5.0), curve + scaled(v.p(), spread.amount), spread.apply(v, curve)) * v.w)
}

const RHODONEA: &[Param] = &[
    real("knumer", 3.0),
    real("kdenom", 4.0),
    integer("inner_mode", 1.0),
    integer("outer_mode", 1.0),
    real("inner_spread", 0.0),
    real("outer_spread", 0.0),
    real("inner_spread_ratio", 1.0),
    real("outer_spread_ratio", 1.0),
    real("spread_split", 1.0),
    real("fill", 0.0),
    real("radial_offset", 0.0),
    real("cycles", 0.0),
    real("cycle_offset", 0.0),
    real("metacycles", 1.0),
    real("metacycle_expansion", 0.0),
];

/// The rose curve r = cos kt, which may grow each time it has closed.
fn rhodonea(v: &mut Site) -> Xyz {
    let [numerator, denominator, _, _, inner, outer, _, _, split, fill, offset, cycles, phase, rounds, expansion] =
        v.params();
    let bare = offset.eq(0.0) & inner.eq(0.0) & outer.eq(0.0) & fill.eq(0.0);
    let closed = turns_to_close(numerator, denominator, bare);
    let cycles = select(cycles.eq(0.0), closed * rounds, cycles);
    let t = (v.angle() + phase * TAU) * cycles;
    let radius = (t * numerator.over(denominator)).cos() + offset + fill * (random() - 0.5);
    let size = v.w + ((v.angle() + PI) * (cycles / (closed * TAU))).floor() * expansion;
    let spread = Spread::new(v, (v.r() * split.abs()).gt(radius.abs()));
    // Modes 5 and 6 are masks: 5 shows the input outside the curve and hides it inside, and 6 does the reverse.
    let masks = spread.mode.eq(5.0) | spread.mode.eq(6.0);
    let hides = masks & (spread.mode.eq(5.0) ^ spread.outside);
    v.hidden = select(masks, hides, v.hidden);
    v.flat(select(masks, select(hides, xy(0.0, 0.0), v.p()), spread.apply(v, polar(radius, t)) * size))
}

/// How many turns close a rose, or 16 if its ratio is not one of whole numbers. Odd roses need half as many as even.
fn turns_to_close(numerator: F, denominator: F, bare: B) -> F {
    // Euclid's algorithm, unrolled so that it is hoisted. It is complete for numbers up to 100,000.
    let first = (numerator.abs(), denominator.abs());
    let (common, _) = (0..26).fold(first, |(a, b), _| select(b.eq(0.0), (a, b), (b, fmod(a, b))));
    let (above, below, ratio) = (numerator.over(common), denominator.over(common), numerator.over(denominator));
    let whole = |t: F| t.fract().eq(0.0);
    let fractional = select(above.is_odd() & below.is_odd(), below * 0.5, below);
    let other = select(whole(numerator) & whole(denominator), fractional, 16.0);
    select(whole(ratio), select(ratio.is_odd() & bare, 0.5, 1.0), other)
}

const MAURER_ROSE: &[Param] = &[
    real("kn", 2.0),
    real("kd", 1.0),
    real("c", 0.0),
    real("line_offset_degrees", 71.0),
    real("line_count", 360.0),
    real("show_lines", 1.0),
    real("show_points", 0.0),
    real("show_curve", 0.05),
    real("line_thickness", 0.5),
    real("point_thickness", 3.0),
    real("curve_thickness", 1.0),
];

/// Chords between evenly spaced points of a rose curve, with a share of the points and of the curve.
fn maurer_rose(v: &mut Site) -> Xyz {
    let [kn, kd, c, degrees, count, lines, points, curve, line_width, point_width, curve_width] = v.params();
    let rose = |steps: F| {
        let t = steps * (degrees * (PI / 180.0));
        polar((t * (kn / kd)).cos() + c, t)
    };
    let (steps, draw) = (v.angle() * (count / TAU), random() * (lines + points + curve));
    let (on_line, on_curve) = (draw.lt(lines), draw.gt(lines + points));
    let (start, end) = (rose(select(on_curve, steps, steps.floor())), rose(steps.floor() + 1.0));
    let along = select(on_line, random(), (!on_curve & coin()).real());
    let square = xy(random() - 0.5, random() - 0.5) * select(on_line, line_width, curve_width);
    let scatter = select(on_line | on_curve, square, random_direction() * (random() * point_width));
    v.flat((start + (end - start) * along + scatter * 0.01) * v.w)
}

// `seed` only fills in the pendulums in JWildfire's editor, which draws each damping at random from around 0.001.
const HARMONOGRAPH: &[Param] = &[
    integer("seed", 1234.0),
    integer("time", 100.0),
    integer("a1", 128.0),
    real("f1", 5.0),
    integer("p1", 113.0),
    real("d1", 0.001),
    integer("a2", 0.0),
    real("f2", 3.0),
    integer("p2", 33.0),
    real("d2", 0.001),
    integer("a3", 49.0),
    real("f3", -4.0),
    integer("p3", 57.0),
    real("d3", 0.001),
    integer("a4", 97.0),
    real("f4", 1.0),
    integer("p4", 68.0),
    real("d4", 0.001),
];

/// Two damped pendulums on each axis, at a random time.
fn harmonograph(v: &mut Site) -> Xyz {
    let t = random() * v.param("time");
    let pendulum = |number: u8, lead: f64| {
        let [amplitude, frequency, phase, damping] = ["a", "f", "p", "d"].map(|p| v.param(&format!("{p}{number}")));
        (t * frequency + (phase + lead) * (PI / 180.0)).sin() * (t * -damping).exp() * (amplitude * v.w / 180.0)
    };
    xyz(pendulum(1, 0.0) + pendulum(2, 0.0), pendulum(3, 90.0) + pendulum(4, 90.0), 0.0)
}

const TILE_ILLUSION: &[Param] =
    &[real("time", 0.0), switch("mode", 1.0), real("zoom", 15.0).within(0.1, 50.0), switch("invert", 0.0)];

/// Cuts out the café wall illusion: rows of uneven height, each of square tiles.
fn tile_illusion(v: &mut Site) -> Xyz {
    let [time, mode, zoom, invert] = v.params();
    let p = select(mode.lt(1.0), v.p(), xy(random() - 0.5, random() - 0.5));
    let warp = |y: F| y + 0.1 * (y * 1.6).sin();
    let unwarp = |level: F| (0..3).fold(level, |y, _| y - (warp(y) - level) / (1.0 + 0.16 * (y * 1.6).cos()));
    let level = warp(p.y * zoom);
    let row = level.floor();
    let column = (p.x * zoom / (unwarp(row + 1.0) - unwarp(row)) + time.negate_if(!row.is_odd())).floor();
    v.hidden = (level.fract().gt(0.05) & (row + column).is_odd()) ^ invert.lt(1.0);
    overwrite(v);
    v.flat(select(v.hidden, xy(0.0, 0.0), p * v.w))
}

/// A step may try ten points for this many rounds each, and a launch must still suit a GPU's watchdog.
pub const MANDELBROT_ROUNDS: u16 = 1000;

const MANDELBROT: &[Param] = &[
    integer("iter", 100.0).within(0.0, MANDELBROT_ROUNDS as f64),
    real("xmin", -1.6),
    real("xmax", 1.6),
    real("ymin", -1.2),
    real("ymax", 1.2),
    integer("invert", 0.0),
    real("skin", 0.012),
    real("cx", 0.0),
    real("cy", 0.0),
    integer("max_points", -1.0),
    integer("seed", 1234.0),
    real("rnd_z_range", 0.0),
];

/// A random walk along the edge of the Mandelbrot set, or with `invert` a scatter over its inside. A walk that strays
/// starts afresh. `max_points` and `seed`, with which JWildfire reuses a list of starts, have no effect.
fn mandelbrot(v: &mut Site) -> Xyz {
    let [limit, xmin, xmax, ymin, ymax, invert, skin, cx, cy, _, _, depth] = v.params();
    let (limit, origin) = (limit.trunc().min(f64::from(MANDELBROT_ROUNDS)), xy(0.0, 0.0));
    let first = (xyz(v.state[0], v.state[1], v.state[2]), origin, false);
    let (walker, result, found) = repeat(10, first, |(walker, _, _): (Xyz, Xy, B), attempt| {
        let draw = xy(random(), random());
        let start = xyz(xmin.lerp(xmax, draw.x), ymin.lerp(ymax, draw.y), random() * depth);
        let step = ((draw - xy(0.5, 0.5)) * (skin + 0.001)).with_z(0.0);
        let c = select(walker.x.eq(0.0) & walker.y.eq(0.0), start, walker + step);
        let (end, count) = escape(c.xy(), limit);
        let (inside, far) = (count.ge(limit), count.lt(limit * (1.0 - skin) * 0.1));
        let wanted = select(invert.ge(1.0), inside, !(inside | far));
        let walker = select(inside | far | skin.eq(1.0), origin.with_z(c.z), c);
        ((walker, c.xy() + xy(cx * end.x, cy * end.y), wanted & attempt.lt(8)), !wanted)
    });
    v.state[..3].copy_from_slice(&[walker.x, walker.y, walker.z]);
    // After eight failures JWildfire throws the point far away.
    let thrown = 5e4 - random() * 1e5;
    (select(found, result, xy(thrown, thrown)) * v.w).with_z(walker.z)
}

/// Where the orbit of z² + c from c leaves the disc of radius 2, and after how many steps.
fn escape(c: Xy, limit: F) -> (Xy, F) {
    let goes_on = |z: Xy, count: F| z.norm2().lt(4.0) & count.lt(limit);
    repeat(MANDELBROT_ROUNDS, (c, 0.0), |(z, count): (Xy, F), _| {
        let (z, count) = select(goes_on(z, count), (z * z + c, count + 1.0), (z, count));
        ((z, count), goes_on(z, count))
    })
}

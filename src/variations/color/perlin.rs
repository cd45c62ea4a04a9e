//! dc_perlin: a blur that is coloured by noise, and keeps to the places where the noise is within a range.

use crate::variations::blur::cube;
use crate::variations::cells::noise::simplex;
use crate::variations::classic::is_ember;
use crate::variations::falloff::choose;
use crate::variations::prelude::*;

pub const PARAMS: &[Param] = &[
    integer("shape", 0.0).within(0.0, 2.0),
    integer("map", 0.0).within(0.0, 5.0),
    real("select_centre", 0.0).within(-1.0, 1.0),
    real("select_range", 1.0).within(0.1, 2.0),
    real("centre", 0.25),
    real("range", 0.25),
    real("edge", 0.0),
    real("scale", 1.0),
    integer("octaves", 2.0).within(1.0, 5.0),
    real("amps", 2.0),
    real("freqs", 2.0),
    real("z", 0.0),
    integer("select_bailout", 10.0).within(2.0, 1000.0),
];

/// A random point of the square, the disc or the blur, and how deep it is in the shape's frayed edge.
fn sample(shape: F, edge: F) -> (Xy, F) {
    let (square, u) = (cube().xy() * (1.0 + edge), random());
    let r = select(shape.lt(2.0), 1.0 - (u - random()).abs(), u) * (1.0 + edge);
    let (p, r) = choose(shape, [(square, square.x.abs().max(square.y.abs())), (random_direction() * (r * 0.5), r)]);
    (p, select(r.gt(1.0 - edge), (r - (1.0 - edge)) * (0.5 / edge), 0.0))
}

/// Where in the noise a point looks: on a plane, on one of three inverted planes, or on one of two domes.
fn mapped(p: Xy, map: F, z: F) -> Xyz {
    let inverted = p / (p.norm2() + choose(map, [0.0, 0.0, 0.5, 0.25].lift())).nonzero();
    let dome = p.with_z(z + (0.25 - p.norm2()).abs().sqrt() * select(map.lt(5.0), 1.0, 2.0));
    select(map.lt(4.0), select(map.lt(1.0), p, inverted).with_z(z), dome)
}

pub fn formula(v: &mut Site) -> Xyz {
    let [shape, map, middle, reach, centre, range, edge, scale, octaves, fading, rising, z, retries] = v.params();
    let low = select((middle - reach).lt(-2.0), -3.0, (middle - reach).min(0.75));
    let high = (middle + reach).clamp(-0.75, 3.0);
    // From one octave to the next, Fractorium scales x twice and z not at all.
    let rising = if is_ember(v) { xyz(rising.square(), rising, 1.0) } else { xyz(rising, rising, rising) };

    let (p, noise) = repeat(1001, (xy(0.0, 0.0), 0.0), |_: (Xy, F), round| {
        let (p, depth) = sample(shape, edge);
        let (noise, ..) = repeat(5, (0.0, 1.0, mapped(p, map, z) * scale), |(sum, share, at): (F, F, Xyz), octave| {
            let next = (sum + simplex(at) * share, share / fading.nonzero(), at.zip(rising, |axis, by| axis * by));
            (next, octave.lt(octaves.int() - 1))
        });
        let frayed = noise * (1.0 + depth.square() * 20.0) + (2.0 * depth).negate_if(noise.le(0.0));
        ((p, noise), (frayed.lt(low) | frayed.gt(high)) & round.lt(retries.int()))
    });
    v.color = (centre + range * noise).fract();
    v.flat(p * v.w)
}

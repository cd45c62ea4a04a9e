//! Weighted sums over the two or four keys of a segment.

use std::array::from_fn;

/// One number's value in each key. Places past the last key repeat the first.
pub type Keyed = [f64; 4];

pub fn keyed<T>(keys: &[T], number: impl Fn(&T) -> f64) -> Keyed {
    from_fn(|k| number(keys.get(k).unwrap_or(&keys[0])))
}

pub fn is_constant(values: Keyed) -> bool {
    values.iter().all(|&value| value == values[0])
}

/// The two keys that a segment runs between.
pub fn ends<T>(keys: &[T]) -> [&T; 2] {
    [&keys[keys.len() / 2 - 1], &keys[keys.len() / 2]]
}

/// The S-curve from 0 to 1 that starts and stops at rest.
pub fn ease(u: f64) -> f64 {
    u * u * (3.0 - 2.0 * u)
}

/// The angle, moved by as few whole turns as bring it within one turn above `low`.
pub fn within_turn(angle: f64, low: f64, turn: f64) -> f64 {
    let turns = (angle - low) / turn;
    angle - turn * if turns > 1.0 { turns.ceil() - 1.0 } else { turns.floor().min(0.0) }
}

/// How much of each key goes into a blend.
#[derive(Clone, Copy, Debug)]
pub struct Mix {
    /// From 0 at the segment's start to 1 at its end, and beyond when extrapolating.
    pub progress: f64,
    /// The shares of the keys after the first, which has the rest.
    shares: [f64; 3],
}

impl Mix {
    pub fn linear(u: f64) -> Mix {
        Mix { progress: u, shares: [u, 0.0, 0.0] }
    }

    /// Between the middle two of four keys.
    pub fn catmull_rom(u: f64) -> Mix {
        let (u2, u3) = (u * u, u * u * u);
        let doubled = [3.0 * u3 - 5.0 * u2 + 2.0, 4.0 * u2 - 3.0 * u3 + u, u3 - u2];
        Mix { progress: u, shares: doubled.map(|share| share / 2.0) }
    }

    /// The linear mix of one of `count` xforms that change one after another, the more strictly as `stagger` nears 1.
    pub fn staggered(self, stagger: f64, index: usize, count: usize) -> Mix {
        if stagger <= 0.0 {
            return self;
        }
        let delay = stagger / count as f64;
        let duration = 1.0 - delay * (count - 1) as f64;
        Mix::linear(ease(((self.progress - delay * index as f64) / duration).clamp(0.0, 1.0)))
    }

    /// A number that is the same in every key comes out exactly, so that the renderer sees that it does not change.
    pub fn of(&self, [first, rest @ ..]: Keyed) -> f64 {
        self.shares.iter().zip(rest).fold(first, |sum, (share, value)| sum + share * (value - first))
    }

    /// Stays within 0..1, widened to take in the keys: Fractorium's colour speeds may be negative.
    pub fn fraction_of(&self, values: Keyed) -> f64 {
        let (low, high) = values.iter().fold((0.0_f64, 1.0_f64), |(low, high), &v| (low.min(v), high.max(v)));
        self.of(values).clamp(low, high)
    }

    /// For a number that must stay above zero. The smallest key stands in where a curve overshoots.
    pub fn positive_of(&self, values: Keyed) -> f64 {
        let value = self.of(values);
        if value > 0.0 { value } else { values.into_iter().fold(f64::INFINITY, f64::min) }
    }

    pub fn count_of(&self, values: Keyed) -> u32 {
        self.of(values).round_ties_even().max(1.0) as u32
    }
}

//! Cuts steps into slices that are long enough to keep an executor busy, and short enough to stop between.

use std::ops::Range;
use std::time::Duration;

/// What a slice should take.
const SLICE: Duration = Duration::from_millis(500);

pub struct Pace {
    /// Slices end on multiples of this, so that no orbit is warmed up and stepped twice.
    orbit: u64,
    /// The steps that keep the executor busy.
    busy: u64,
    /// Steps a second in the last slice.
    rate: f64,
}

impl Pace {
    pub fn new(orbit: u64, busy_orbits: u64) -> Pace {
        Pace { orbit, busy: orbit * busy_orbits, rate: 0.0 }
    }

    /// The first of these steps, as many as should take no longer than `left`.
    pub fn slice(&self, steps: Range<u64>, left: Duration) -> Range<u64> {
        let within = |time: Duration| (self.rate * time.as_secs_f64()) as u64;
        // The first slice is short, since it is there to measure the rate.
        let length = within(SLICE).max(self.busy).min(within(left)).max(self.busy / 16).min(steps.end - steps.start);
        steps.start..(steps.start + length).next_multiple_of(self.orbit).min(steps.end)
    }

    pub fn note(&mut self, steps: u64, took: Duration) {
        self.rate = steps as f64 / took.as_secs_f64();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_fill_a_gpu_and_shrink_to_a_deadline() {
        let (mut pace, steps) = (Pace::new(10_000, 270_336), 5..1_000_000_000_000);
        assert_eq!(pace.slice(steps.clone(), Duration::MAX), 5..168_970_000);
        pace.note(30_000_000_000, Duration::from_secs(1));
        assert_eq!(pace.slice(steps.clone(), Duration::MAX), 5..15_000_010_000);
        assert_eq!(pace.slice(steps, Duration::from_millis(125)), 5..3_750_010_000);
        assert_eq!(pace.slice(5..77, Duration::MAX), 5..77);
    }
}

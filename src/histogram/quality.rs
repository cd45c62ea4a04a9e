//! Between a number of steps and the quality that asks for it.

use crate::genome::{Genome, Orbits, limits};
use crate::render::plan::steps_at;

/// The quality of the fewest digits that asks for exactly this many steps.
pub fn quality_for(genome: &Genome, count: u64) -> f64 {
    let exact = count as f64 / steps_at(genome, 1.0);
    // Steps are rounded up, so the qualities that fit end at the exact one.
    let middle = exact - 0.5 / steps_at(genome, 1.0);
    let rounded = (0..17).flat_map(|digits| [exact, middle].map(|quality| format!("{quality:.digits$e}").parse()));
    rounded.flatten().find(|&quality| steps_at(genome, quality).ceil() == count as f64).unwrap_or(middle)
}

/// A quality just within the limits, for a render that only time will end.
pub fn most_quality(genome: &Genome) -> f64 {
    let Orbits { length, warm_up, .. } = genome.orbits;
    let orbits = f64::from(i32::MAX).min(limits::WARM_UP_STEPS.most as f64 / f64::from(warm_up));
    0.99 * (orbits * f64::from(length)).min(limits::SAMPLES.most as f64) / steps_at(genome, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quality_gives_its_steps_back() {
        let mut genome = Genome { size: [1921, 1081], ..Genome::default() };
        assert_eq!(quality_for(&genome, 1921 * 1081 * 50), 50.0);
        genome.camera.zoom = 0.37;
        for count in (0..13).map(|power| 10u64.pow(power) * 7 + 3).chain([1]) {
            assert_eq!(steps_at(&genome, quality_for(&genome, count)).ceil(), count as f64);
        }
    }
}

//! The value of `--shard`: one of several shares of a run's work.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// Share `number` of `count`, from 1. The shares are consecutive, and their lengths differ by at most one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    /// This share of the items `0..items`. It is empty if there are too few to go round.
    pub fn range(self, items: u64) -> Range<u64> {
        let edge = |shares: u32| (u128::from(items) * u128::from(shares)).div_ceil(self.count.into()) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

/// All of the work.
impl Default for Shard {
    fn default() -> Shard {
        Shard { number: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        match (number.trim().parse(), count.trim().parse()) {
            (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_the_work_once() {
        let shares = |items| ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap().range(items));
        assert_eq!(shares(10), [0..4, 4..7, 7..10]);
        assert_eq!(shares(1), [0..1, 1..1, 1..1]);
        assert_eq!(shares(u64::MAX)[2].end, u64::MAX);
    }

    #[test]
    fn shares_count_from_one() {
        for text in ["0/3", "4/3", "1/0", "1", "-1/2", "1/2/3"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}

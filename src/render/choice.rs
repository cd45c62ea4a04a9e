//! Chooses the next xform with one random number and one look-up, by Walker's alias method.

use crate::trace::{F, I, select};

/// An entry's low bits hold the alias, and the rest the threshold.
const ALIAS_BITS: u32 = 10;

/// The number of entries that a table for this many xforms has.
pub fn width(xforms: usize) -> usize {
    xforms.next_power_of_two().max(2)
}

/// The table that chooses each xform in proportion to its weight. A weight of 0 is never chosen.
pub fn table(weights: &[f64]) -> Vec<u32> {
    const FULL: u64 = 1 << (32 - ALIAS_BITS);
    let width = width(weights.len());
    let (total, mut sum, mut dealt) = (weights.iter().sum::<f64>(), 0.0, 0);
    // Rounding the running sum makes the shares add up exactly.
    let share = |slot| {
        sum += weights.get(slot).unwrap_or(&0.0);
        let reached = (if total > 0.0 { sum / total } else { 1.0 } * (FULL * width as u64) as f64) as u64;
        reached - std::mem::replace(&mut dealt, reached)
    };
    let mut shares: Vec<u64> = (0..width).map(share).collect();
    let (mut short, mut long): (Vec<usize>, Vec<usize>) = (0..width).partition(|&slot| shares[slot] < FULL);
    let mut entries: Vec<u32> = (0..width as u32).collect();
    while let (Some(slot), Some(&alias)) = (short.pop(), long.last()) {
        entries[slot] = (shares[slot] as u32) << ALIAS_BITS | alias as u32;
        shares[alias] -= FULL - shares[slot];
        if shares[alias] < FULL {
            short.extend(long.pop());
        }
    }
    entries
}

/// The xform that `bits` choose from one of the tables that begin at `start`, each of 2^`log_width` entries.
pub fn trace(bits: I, start: F, log_width: F, row: I) -> I {
    let (log_width, alias_mask) = (log_width.floor_int(), (1 << ALIAS_BITS) - 1);
    let slot = bits.shr_unsigned(32 - log_width);
    let entry = (start.floor_int() + row * (1 << log_width) + slot).fetch();
    select((bits << log_width | alias_mask).below(entry), slot, entry & alias_mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_give_each_xform_its_share() {
        for weights in [&[1.0, 0.0, 3.0][..], &[1e-5, 2.0, 0.3, 0.3, 7.0], &[0.0, 5.0], &[1.0; 4]] {
            let entries = table(weights);
            let mut shares = vec![0.0; entries.len()];
            for (slot, entry) in entries.iter().enumerate() {
                let own = f64::from(entry >> ALIAS_BITS) / f64::from(1 << (32 - ALIAS_BITS));
                shares[slot] += own / entries.len() as f64;
                shares[*entry as usize % (1 << ALIAS_BITS)] += (1.0 - own) / entries.len() as f64;
            }
            for (slot, share) in shares.into_iter().enumerate() {
                let expected = weights.get(slot).unwrap_or(&0.0) / weights.iter().sum::<f64>();
                assert!((share - expected).abs() < 2e-7 && (share == 0.0) == (expected == 0.0), "{weights:?}");
            }
        }
    }
}

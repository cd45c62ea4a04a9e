//! One thread's samples, sorted by stripe until there are enough to be worth a lock.

use std::array::from_fn;

use super::bins::MOST_STRIPES;
use super::stripes::{Stripes, TABLE_SHIFT};
use super::{RUN, take_turns};
use crate::render::deposit::INDEX_BITS;
use crate::trace::Width;
use crate::trace::simd::vectorized;

/// There is a list for each stripe. The next few take the samples that missed, one for each of a run of lanes.
const LISTS: usize = MOST_STRIPES + RUN;
/// A list is handed on when it holds this many records, which shows as one bit of its end.
const FULL: u32 = 256;
const ROOM: usize = 2 * FULL as usize;

pub struct Log<'a, 'b> {
    stripes: &'a Stripes<'b>,
    words: Vec<u32>,
    /// Where each list ends, in records.
    ends: [u32; LISTS],
    plotted: u64,
}

impl<'a, 'b> Log<'a, 'b> {
    pub fn new(stripes: &'a Stripes<'b>) -> Self {
        let words = vec![0; (stripes.count() + RUN) * ROOM * if stripes.is_wide { 2 } else { 1 }];
        Log { stripes, words, ends: from_fn(|list| (list * ROOM) as u32), plotted: 0 }
    }

    /// Logs a whole number of runs, whose shades are of the colour table with this number.
    pub fn push<R: Width>(&mut self, bins: &[R], shades: &[R], table: usize) {
        vectorized(
            #[inline(always)]
            || match self.stripes.is_wide {
                false => self.push_as(bins, shades, |bin, shade| bin << INDEX_BITS | shade),
                true => self.push_as(bins, shades, |bin, shade| {
                    u64::from(shade | (table as u32) << TABLE_SHIFT) << 32 | u64::from(bin)
                }),
            },
        )
    }

    #[inline(always)]
    fn push_as<R: Width, T: bytemuck::Pod>(&mut self, bins: &[R], shades: &[R], record: impl Fn(u32, u32) -> T) {
        let (shift, count) = (self.stripes.shift, self.stripes.count() as u32);
        // Working these out for many runs at once vectorises.
        let (mut lists, mut records) = ([0; 32 * RUN], [T::zeroed(); 32 * RUN]);
        for (bins, shades) in bins.chunks(lists.len()).zip(shades.chunks(lists.len())) {
            for (i, (((list, to), bin), shade)) in (0..).zip(lists.iter_mut().zip(&mut records).zip(bins).zip(shades)) {
                *list = (bin.bits() >> shift).min(count + i % RUN as u32);
                *to = record(bin.bits(), shade.bits());
            }
            for (&lists, &records) in lists[..bins.len()].as_chunks::<RUN>().0.iter().zip(records.as_chunks::<RUN>().0)
            {
                let (places, start) = (
                    take_turns(lists.map(|list| list % LISTS as u32), &mut self.ends),
                    self.words.as_mut_ptr().cast::<T>(),
                );
                for (place, record) in places.into_iter().zip(records) {
                    // SAFETY: each list held at most `FULL` records, and has room for more than a run beyond that.
                    unsafe { start.add(place as usize).write_unaligned(record) };
                }
                if places.into_iter().fold(0, |all, place| all | place) & FULL != 0 {
                    self.hand_on(lists, FULL + 1);
                }
            }
        }
    }

    /// Hands on all that is logged, and gives the number of samples that were plotted.
    pub fn finish(mut self) -> u64 {
        self.hand_on(0..self.stripes.count() as u32, 1);
        self.plotted
    }

    #[inline(never)]
    fn hand_on(&mut self, lists: impl IntoIterator<Item = u32>, at_least: u32) {
        let size = if self.stripes.is_wide { 2 } else { 1 };
        for list in lists.into_iter().map(|list| list as usize) {
            let (start, end) = (list * ROOM, self.ends[list] as usize);
            if end - start >= at_least as usize {
                self.ends[list] = start as u32;
                if list < self.stripes.count() {
                    self.plotted += (end - start) as u64;
                    self.stripes.submit(list, &self.words[size * start..size * end]);
                }
            }
        }
    }
}

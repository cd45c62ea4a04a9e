//! Sorts a group's orbits by their next xform, so that each xform runs on a run of lanes with its numbers as constants.

use std::array::from_fn;

use super::{RUN, take_turns};
use crate::render::code::plane;
use crate::trace::Width;
use crate::trace::simd::vectorized;

/// Each xform's lanes are counted in this many tallies, so that one count need not wait for the last.
const WAYS: usize = 4;

pub struct Regrouper {
    /// The number of lanes of each xform, after [`Regrouper::sort`].
    pub counts: Vec<u32>,
    lanes: usize,
    /// The tallies of each xform, and then of the lanes that pad the last run.
    tallies: Vec<u32>,
    /// For each lane, its tally and its rank there.
    ranks: Vec<[[u32; RUN]; 2]>,
    /// For each sorted lane, the lane that it comes from.
    order: Vec<u32>,
}

impl Regrouper {
    pub fn new(xforms: usize, lanes: usize) -> Regrouper {
        let (tallies, ranks) = (vec![0; (xforms + 1) * WAYS], vec![[[0; RUN]; 2]; lanes.div_ceil(RUN)]);
        Regrouper { counts: vec![0; xforms], lanes, tallies, ranks, order: vec![0; lanes.next_multiple_of(RUN)] }
    }

    /// Copies the `carried` planes from one buffer to the other, in order of the next xform.
    pub fn sort<R: Width>(&mut self, from: &mut [R], to: &mut [R], pitch: usize, carried: &[u32]) {
        let padded = self.order.len();
        let span = |plane: u32| plane as usize * pitch..plane as usize * pitch + padded;
        if let [count] = &mut self.counts[..] {
            *count = self.lanes as u32;
            return carried.iter().for_each(|&plane| to[span(plane)].copy_from_slice(&from[span(plane)]));
        }
        from[span(plane::NEXT)][self.lanes..].fill(R::word(self.counts.len() as u32));
        vectorized(
            #[inline(always)]
            || {
                self.order_by(&from[span(plane::NEXT)]);
                for &plane in carried {
                    let from = &from[span(plane)];
                    for (to, order) in
                        to[span(plane)].as_chunks_mut::<RUN>().0.iter_mut().zip(self.order.as_chunks::<RUN>().0)
                    {
                        // SAFETY: the order holds the numbers of the padded lanes.
                        *to = from_fn(|i| unsafe { *from.get_unchecked(order[i] as usize) });
                    }
                }
            },
        )
    }

    #[inline(always)]
    fn order_by<R: Width>(&mut self, next: &[R]) {
        let (tallies, order) = (&mut self.tallies[..], &mut self.order[..]);
        tallies.fill(0);
        for (next, ranks) in next.as_chunks::<RUN>().0.iter().zip(&mut self.ranks) {
            let indices = from_fn(|i| next[i].bits() * WAYS as u32 + (i % WAYS) as u32);
            *ranks = [indices, take_turns(indices, tallies)];
        }
        for (count, ways) in self.counts.iter_mut().zip(tallies.as_chunks::<WAYS>().0) {
            *count = ways.iter().sum();
        }
        let mut start = 0;
        tallies.iter_mut().for_each(|tally| start += std::mem::replace(tally, start));
        for (first, [indices, ranks]) in (0..).step_by(RUN).zip(&self.ranks) {
            // SAFETY: the indices were checked above, and the places are the padded lanes' numbers in another order.
            unsafe {
                let places: [u32; RUN] = from_fn(|i| tallies.get_unchecked(indices[i] as usize) + ranks[i]);
                (first..).zip(places).for_each(|(lane, place)| *order.get_unchecked_mut(place as usize) = lane);
            }
        }
    }
}

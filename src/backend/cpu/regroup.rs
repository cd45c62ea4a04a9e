//! Sorts a group's orbits by their next xform, so that each xform runs on a run of lanes with its numbers as constants.

use crate::render::code::plane;
use crate::trace::Width;
use crate::trace::simd::vectorized;

/// Lanes are counted in this many interleaved tallies, so that one count need not wait for the last.
const WAYS: usize = 4;

pub struct Regrouper {
    /// The number of lanes of each xform, after [`Regrouper::sort`].
    pub counts: Vec<u32>,
    tallies: Vec<[u32; WAYS]>,
    places: Vec<u32>,
}

impl Regrouper {
    pub fn new(xforms: usize, lanes: usize) -> Regrouper {
        Regrouper { counts: vec![0; xforms], tallies: vec![[0; WAYS]; xforms], places: vec![0; lanes] }
    }

    /// Copies the `carried` planes from one buffer to the other, in order of the next xform.
    pub fn sort<R: Width>(&mut self, from: &[R], to: &mut [R], pitch: usize, carried: &[u32]) {
        let lanes = self.places.len();
        let span = |plane: u32| plane as usize * pitch..plane as usize * pitch + lanes;
        if let [count] = &mut self.counts[..] {
            *count = lanes as u32;
            return carried.iter().for_each(|&plane| to[span(plane)].copy_from_slice(&from[span(plane)]));
        }
        vectorized(
            #[inline(always)]
            || {
                let next = &from[span(plane::NEXT)];
                self.tallies.fill([0; WAYS]);
                for (lane, xform) in next.iter().enumerate() {
                    self.tallies[xform.bits() as usize][lane % WAYS] += 1;
                }
                let mut start = 0;
                for (ways, count) in self.tallies.iter_mut().zip(&mut self.counts) {
                    *count = ways.iter().sum();
                    ways.iter_mut().for_each(|tally| start += std::mem::replace(tally, start));
                }
                for (lane, (xform, place)) in next.iter().zip(&mut self.places).enumerate() {
                    let tally = &mut self.tallies[xform.bits() as usize][lane % WAYS];
                    (*place, *tally) = (*tally, *tally + 1);
                }
                for &plane in carried {
                    let to = &mut to[span(plane)];
                    for (&value, &place) in from[span(plane)].iter().zip(&self.places) {
                        // SAFETY: the places are the numbers below `lanes`, in another order.
                        unsafe { *to.get_unchecked_mut(place as usize) = value };
                    }
                }
            },
        )
    }
}

//! Sorts a group's orbits by their next xform, so that each xform runs on a run of lanes with its numbers as constants.

use std::array::from_fn;
use std::ops::Range;

use super::{RUN, take_turns};
use crate::render::code::plane;
use crate::trace::Width;
use crate::trace::simd::{one_at_a_time, vectorized};

/// Each xform's lanes are counted in this many tallies, so that one count need not wait for the last.
const WAYS: usize = 4;
/// Up to this many xforms, a pass for each is quicker than one that looks tallies up.
const FEW: usize = 8;

pub struct Regrouper<R> {
    lanes: usize,
    /// The tallies of each xform, and then of the lanes that pad the last run. After sorting, where each starts.
    tallies: Vec<u32>,
    /// For each lane, its rank in its tally, and then its place in the order.
    places: Vec<[u32; RUN]>,
    /// Four planes with each lane's values together, which one store then moves: before and after.
    parcels: [Vec<[R; 4]>; 2],
}

#[inline(always)]
fn tallies_of<R: Width>(next: &[R; RUN]) -> [u32; RUN] {
    from_fn(|i| next[i].bits() * WAYS as u32 + (i % WAYS) as u32)
}

impl<R: Width> Regrouper<R> {
    pub fn new(xforms: usize, lanes: usize) -> Self {
        let (tallies, places) = (vec![0; (xforms + 1) * WAYS], vec![[0; RUN]; lanes.div_ceil(RUN)]);
        Regrouper { lanes, tallies, places, parcels: from_fn(|_| vec![[R::default(); 4]; lanes.next_multiple_of(RUN)]) }
    }

    /// Each xform that has lanes after [`Regrouper::sort`], with those lanes.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let ways = self.tallies.as_chunks::<WAYS>().0;
        ways.windows(2)
            .map(|pair| pair[0][0] as usize..pair[1][0] as usize)
            .enumerate()
            .filter(|(_, run)| !run.is_empty())
    }

    /// Copies the `carried` planes from one buffer to the other, in order of the next xform.
    pub fn sort(&mut self, from: &mut [R], to: &mut [R], pitch: usize, carried: &[u32]) {
        let (padded, xforms) = (self.places.len() * RUN, self.tallies.len() / WAYS - 1);
        let span = |plane: u32| plane as usize * pitch..plane as usize * pitch + padded;
        if xforms == 1 {
            self.tallies[WAYS] = self.lanes as u32;
            return carried.iter().for_each(|&plane| to[span(plane)].copy_from_slice(&from[span(plane)]));
        }
        from[span(plane::NEXT)][self.lanes..].fill(R::word(xforms as u32));
        vectorized(
            #[inline(always)]
            || {
                let next = from[span(plane::NEXT)].as_chunks().0;
                if xforms <= FEW {
                    self.place_few(next)
                } else {
                    self.place(next)
                }
                let (fours, rest) = carried.as_chunks::<4>();
                for &four in fours {
                    let [unsorted, sorted] = &mut self.parcels;
                    pack(four.map(|plane| &from[span(plane)]), unsorted);
                    scatter(unsorted, &self.places, sorted);
                    let [a, b, c, d] = to.get_disjoint_mut(four.map(span)).expect("the planes differ");
                    unpack(sorted, a, b, c, d);
                }
                rest.iter().for_each(|&plane| scatter(&from[span(plane)], &self.places, &mut to[span(plane)]));
            },
        )
    }

    /// Takes one xform at a time, with a tally for each lane of a run, which vectorises.
    #[inline(always)]
    fn place_few(&mut self, next: &[[R; RUN]]) {
        let mut start = 0;
        self.places.fill([0; RUN]);
        for (xform, tally) in (0..).zip(self.tallies.iter_mut().step_by(WAYS)) {
            let mut turns = [0; RUN];
            for next in next {
                turns = from_fn(|i| turns[i] + u32::from(next[i].bits() == xform));
                one_at_a_time();
            }
            *tally = start;
            turns.iter_mut().for_each(|turn| start += std::mem::replace(turn, start));
            for (next, places) in next.iter().zip(&mut self.places) {
                let own: [u32; RUN] = from_fn(|i| u32::from(next[i].bits() == xform).wrapping_neg());
                *places = from_fn(|i| places[i] + (turns[i] & own[i]));
                turns = from_fn(|i| turns[i].wrapping_sub(own[i]));
                one_at_a_time();
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, next: &[[R; RUN]]) {
        let tallies = &mut self.tallies[..];
        tallies.fill(0);
        for (next, ranks) in next.iter().zip(&mut self.places) {
            *ranks = take_turns(tallies_of(next), tallies);
        }
        let mut start = 0;
        tallies.iter_mut().for_each(|tally| start += std::mem::replace(tally, start));
        for (next, places) in next.iter().zip(&mut self.places) {
            let indices = tallies_of(next);
            // SAFETY: the indices were checked above.
            *places = from_fn(|i| places[i] + unsafe { tallies.get_unchecked(indices[i] as usize) });
            one_at_a_time();
        }
    }
}

#[inline(always)]
fn pack<R: Width>(planes: [&[R]; 4], parcels: &mut [[R; 4]]) {
    let [a, b, c, d] = planes.map(|plane| &plane[..parcels.len()]);
    for (i, parcel) in parcels.iter_mut().enumerate() {
        *parcel = [a[i], b[i], c[i], d[i]];
    }
}

#[inline(always)]
fn unpack<R: Width>(parcels: &[[R; 4]], a: &mut [R], b: &mut [R], c: &mut [R], d: &mut [R]) {
    for ((((parcel, a), b), c), d) in parcels.iter().zip(a).zip(b).zip(c).zip(d) {
        [*a, *b, *c, *d] = *parcel;
    }
}

#[inline(always)]
fn scatter<T: Copy>(from: &[T], places: &[[u32; RUN]], to: &mut [T]) {
    assert_eq!(to.len(), places.len() * RUN);
    for (&run, &places) in from.as_chunks::<RUN>().0.iter().zip(places) {
        for (value, place) in run.into_iter().zip(places) {
            // SAFETY: the places are the padded lanes' numbers in another order.
            unsafe { *to.get_unchecked_mut(place as usize) = value };
        }
        one_at_a_time();
    }
}

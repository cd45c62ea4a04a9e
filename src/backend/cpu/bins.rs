//! The CPU's histogram, and the logs through which threads add to it.
//!
//! Sums are kept as 31-bit halves, which halves the memory that plotting touches. The bins are cut into stripes, each
//! with a lock. A thread logs its samples by stripe and adds a log when it is full, prefetching as it goes.

use std::array::from_fn;
use std::sync::Mutex;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::{RUN, take_turns};
use crate::backend::Sums;
use crate::render::RenderError;
use crate::render::deposit::{COLORS, INDEX_BITS, WEIGHT_BITS};
use crate::render::system::System;
use crate::trace::Width;
use crate::trace::simd::vectorized;

type Half = [u32; 4];

const LOW_BITS: u32 = 31;
/// There is a log for each stripe. The last few take the samples that missed, one for each of a run of lanes.
const LOGS: usize = 64;
const MOST_STRIPES: usize = LOGS - RUN;
/// A log is added when it holds this many samples.
const FULL: usize = 1536;
/// How many fours of samples ahead a bin is prefetched.
const AHEAD: usize = 16;

pub struct Bins {
    low: MmapMut,
    /// For each stripe, the high halves, or nothing while all are zero.
    high: Vec<Vec<Half>>,
    /// A stripe has 2^`shift` bins.
    shift: u32,
}

impl Bins {
    pub fn new(count: usize) -> Result<Bins, RenderError> {
        let bytes = count * size_of::<Half>();
        let mut low = MmapMut::map_anon(bytes)
            .map_err(|error| RenderError::Memory(format!("cannot allocate a histogram of {bytes} bytes: {error}")))?;
        #[cfg(target_os = "linux")]
        low.advise(memmap2::Advice::HugePage).ok();
        // Pages are touched now, on all threads, and not later under a stripe's lock.
        low.par_chunks_mut(2 << 20)
            .for_each(|chunk| chunk.iter_mut().step_by(4096).for_each(|byte| *byte = std::hint::black_box(0)));
        let shift = count.div_ceil(MOST_STRIPES).next_power_of_two().ilog2().max(2);
        Ok(Bins { low, high: vec![Vec::new(); count.div_ceil(1 << shift)], shift })
    }

    /// The low halves of some bins, if their high halves are all zero.
    pub fn narrow(&self, first: usize, count: usize) -> Option<&[Half]> {
        let stripes = &self.high[first >> self.shift..=(first + count - 1) >> self.shift];
        stripes.iter().all(Vec::is_empty).then(|| &bytemuck::cast_slice(&self.low)[first..][..count])
    }

    pub fn read(&self, first: usize, sums: &mut [Sums]) {
        let low: &[Half] = &bytemuck::cast_slice(&self.low)[first..];
        for (bin, (sums, low)) in (first..).zip(sums.iter_mut().zip(low)) {
            let high = self.high[bin >> self.shift].get(bin & ((1 << self.shift) - 1)).unwrap_or(&[0; 4]);
            *sums = from_fn(|c| u64::from(high[c]) << LOW_BITS | u64::from(low[c]));
        }
    }

    pub fn write(&mut self, first: usize, sums: &[Sums]) {
        let low: &mut [Half] = &mut bytemuck::cast_slice_mut(&mut self.low)[first..];
        for (bin, (sums, low)) in (first..).zip(sums.iter().zip(low)) {
            *low = sums.map(|sum| sum as u32 % (1 << LOW_BITS));
            let (stripe, high) = (&mut self.high[bin >> self.shift], sums.map(|sum| (sum >> LOW_BITS) as u32));
            if high != [0; 4] || !stripe.is_empty() {
                stripe.resize(1 << self.shift, [0; 4]);
                stripe[bin & ((1 << self.shift) - 1)] = high;
            }
        }
    }

    /// Opens the bins to threads that plot this system's samples.
    pub fn stripes(&mut self, system: &System) -> Stripes<'_> {
        let low = bytemuck::cast_slice_mut(&mut self.low).chunks_mut(1 << self.shift);
        Stripes {
            stripes: low.zip(&mut self.high).map(|(low, high)| Mutex::new(Stripe { low, high })).collect(),
            shift: self.shift,
            colors: system.colors.iter().map(|(_, table)| table.map(|color| color.map(u32::from))).collect(),
            weighted: system.weighted,
        }
    }
}

struct Stripe<'a> {
    low: &'a mut [Half],
    high: &'a mut Vec<Half>,
}

pub struct Stripes<'a> {
    stripes: Vec<Mutex<Stripe<'a>>>,
    shift: u32,
    colors: Vec<[Half; COLORS]>,
    weighted: bool,
}

#[inline(always)]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0)
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

impl Stripe<'_> {
    /// `samples` are bins and shades, and `mask` keeps a bin's place in its stripe.
    #[inline(always)]
    fn add<const WEIGHTED: bool>(&mut self, samples: &[[u32; 2]], mask: u32, colors: &[Half; COLORS]) {
        let ((runs, rest), start) = (samples.as_chunks::<4>(), self.low.as_ptr());
        let warm =
            |run: &[[u32; 2]; 4]| run.iter().for_each(|[bin, _]| prefetch(start.wrapping_add((bin & mask) as usize)));
        runs.iter().take(AHEAD).for_each(warm);
        for (at, &[a, b, c, d]) in runs.iter().enumerate() {
            if let Some(run) = runs.get(at + AHEAD) {
                warm(run);
            }
            for sample in [a, b, c, d] {
                self.add_one::<WEIGHTED>(sample, mask, colors);
            }
        }
        rest.iter().for_each(|&sample| self.add_one::<WEIGHTED>(sample, mask, colors));
    }

    #[inline(always)]
    fn add_one<const WEIGHTED: bool>(&mut self, [bin, shade]: [u32; 2], mask: u32, colors: &[Half; COLORS]) {
        let (place, color) = ((bin & mask) as usize, colors[shade as usize % COLORS]);
        let weight = if WEIGHTED { (shade >> INDEX_BITS) % (1 << WEIGHT_BITS) + 1 } else { 1 };
        let sums = &mut self.low[place];
        let added: Half = from_fn(|c| sums[c] + color[c] * weight);
        *sums = added;
        let [red_green, blue_alpha]: [u64; 2] = bytemuck::cast(added);
        if (red_green | blue_alpha) & 0x8000_0000_8000_0000 != 0 {
            carry(sums, self.high, place, mask);
        }
    }
}

#[cold]
fn carry(low: &mut Half, high: &mut Vec<Half>, place: usize, mask: u32) {
    high.resize(mask as usize + 1, [0; 4]);
    for (low, high) in low.iter_mut().zip(&mut high[place]) {
        *high += *low >> LOW_BITS;
        *low %= 1 << LOW_BITS;
    }
}

/// One thread's samples that are yet to be added.
pub struct Log<'a, 'b> {
    stripes: &'a Stripes<'b>,
    samples: Vec<[u32; 2]>,
    /// The room of each stripe's log, and where each ends in `samples`.
    room: usize,
    ends: [u32; LOGS],
    /// The colour table in use.
    table: usize,
    pub plotted: u64,
}

impl<'a, 'b> Log<'a, 'b> {
    /// For batches of up to `lanes` samples.
    pub fn new(stripes: &'a Stripes<'b>, lanes: usize) -> Self {
        // The odd number of cache lines keeps the logs' ends out of each other's cache sets.
        let room = ((FULL + lanes + RUN).div_ceil(8) | 1) * 8;
        let ends = from_fn(|log| (log * room) as u32);
        Log { stripes, samples: vec![[0; 2]; room * LOGS], room, ends, table: 0, plotted: 0 }
    }

    /// Logs a whole number of runs.
    pub fn push<R: Width>(&mut self, bins: &[R], shades: &[R]) {
        assert!(bins.len() + FULL <= self.room);
        let (shift, ends, samples) = (self.stripes.shift, &mut self.ends, &mut self.samples[..]);
        vectorized(
            #[inline(always)]
            || {
                for (bins, shades) in bins.as_chunks::<RUN>().0.iter().zip(shades.as_chunks::<RUN>().0) {
                    let logs: [u32; RUN] = from_fn(|i| (bins[i].bits() >> shift).min((MOST_STRIPES + i) as u32));
                    let run: [u64; RUN] = from_fn(|i| bytemuck::cast([bins[i].bits(), shades[i].bits()]));
                    let places = take_turns(logs, ends);
                    for (place, sample) in places.into_iter().zip(run) {
                        // SAFETY: each log held fewer than `FULL` samples, and has room for a batch more.
                        unsafe { *samples.get_unchecked_mut(place as usize) = bytemuck::cast(sample) };
                    }
                }
            },
        );
        self.add_logs(FULL);
    }

    /// Adds all that is logged, and goes on with this colour table.
    pub fn flush(&mut self, next_table: usize) {
        self.add_logs(1);
        self.table = next_table;
    }

    fn add_logs(&mut self, at_least: usize) {
        let Stripes { stripes, shift, colors, weighted } = self.stripes;
        for (log, end) in self.ends.iter_mut().enumerate() {
            let samples = &self.samples[log * self.room..*end as usize];
            if samples.len() < at_least {
                continue;
            }
            *end = (log * self.room) as u32;
            let Some(stripe) = stripes.get(log) else { continue };
            self.plotted += samples.len() as u64;
            let (mask, colors) = ((1 << shift) - 1, &colors[self.table]);
            let mut stripe = stripe.lock().expect("no thread panics while plotting");
            vectorized(
                #[inline(always)]
                || {
                    if *weighted {
                        stripe.add::<true>(samples, mask, colors)
                    } else {
                        stripe.add::<false>(samples, mask, colors)
                    }
                },
            );
        }
    }
}

//! The CPU's histogram.
//!
//! Sums are kept as 31-bit halves, which halves the memory that plotting touches. The bins are cut into stripes, and a
//! stripe has high halves only once a sum needs them.

use std::array::from_fn;

use memmap2::MmapMut;
use rayon::prelude::*;

use crate::backend::Sums;
use crate::render::RenderError;
use crate::trace::simd::one_at_a_time;

pub type Half = [u32; 4];

const LOW_BITS: u32 = 31;
pub const MOST_STRIPES: usize = 248;
/// Smaller stripes would only make more logs for a thread to keep in its cache.
const LEAST_SHIFT: u32 = 12;

pub struct Bins {
    low: MmapMut,
    /// For each stripe, the high halves, or nothing while all are zero.
    high: Vec<Vec<Half>>,
    /// A stripe has 2^`shift` bins.
    pub shift: u32,
}

/// Zeros in large pages, which are touched now, on all threads, and not later under a lock.
pub fn allocate(bytes: usize) -> Result<MmapMut, RenderError> {
    let mut memory = MmapMut::map_anon(bytes)
        .map_err(|error| RenderError::Memory(format!("cannot allocate {bytes} bytes for a histogram: {error}")))?;
    #[cfg(target_os = "linux")]
    memory.advise(memmap2::Advice::HugePage).ok();
    let touch = |chunk: &mut [u8]| chunk.iter_mut().step_by(4096).for_each(|byte| *byte = std::hint::black_box(0));
    memory.par_chunks_mut(2 << 20).for_each(touch);
    Ok(memory)
}

impl Bins {
    pub fn new(count: usize) -> Result<Bins, RenderError> {
        let low = allocate(count * size_of::<Half>())?;
        let shift = count.div_ceil(MOST_STRIPES).next_power_of_two().ilog2().max(LEAST_SHIFT);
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

    pub fn stripe_count(&self) -> usize {
        self.high.len()
    }

    pub fn stripes(&mut self) -> impl Iterator<Item = Stripe<'_>> {
        let (low, size) = (bytemuck::cast_slice_mut(&mut self.low), 1 << self.shift);
        low.chunks_mut(size).zip(&mut self.high).map(move |(low, high)| Stripe { low, high, size })
    }
}

pub struct Stripe<'a> {
    low: &'a mut [Half],
    high: &'a mut Vec<Half>,
    size: usize,
}

/// So many samples are prefetched at a time, and added before their sums are tested. They cannot overflow 32 bits.
const BATCH: usize = 32;
/// What the second-level cache is taken to hold of a stripe.
const CACHED_BYTES: usize = 256 << 10;
const BINS_IN_A_LINE: usize = 4;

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
    /// Adds samples, given the way to each one's place in the stripe and to its deposit.
    #[inline(always)]
    pub fn add<T: Copy>(&mut self, samples: &[T], place: impl Fn(T) -> usize, deposit: impl Fn(T) -> Half) {
        let low = &mut *self.low;
        // Memory gives lines in order several times as fast as at random.
        let is_dense = samples.len() > low.len() / BINS_IN_A_LINE;
        if is_dense {
            std::hint::black_box(low.iter().step_by(BINS_IN_A_LINE).fold(0, |all, sums| all | sums[0]));
        }
        for (at, batch) in samples.chunks(BATCH).enumerate() {
            if !is_dense || size_of_val(low) > CACHED_BYTES {
                let ahead = samples.iter().skip(if at == 0 { 0 } else { (at + 1) * BATCH });
                ahead
                    .take(if at == 0 { 2 * BATCH } else { BATCH })
                    .for_each(|&it| prefetch(low.as_ptr().wrapping_add(place(it))));
            }
            let mut seen = [0; 4];
            let mut add = |place: usize, deposit: Half| {
                let added: Half = from_fn(|c| low[place][c] + deposit[c]);
                (low[place], seen) = (added, from_fn(|c| seen[c] | added[c]));
                one_at_a_time();
            };
            let (runs, rest) = batch.as_chunks::<4>();
            for &[a, b, c, d] in runs {
                let loaded =
                    [(place(a), deposit(a)), (place(b), deposit(b)), (place(c), deposit(c)), (place(d), deposit(d))];
                for (place, deposit) in loaded {
                    add(place, deposit);
                }
            }
            rest.iter().for_each(|&sample| add(place(sample), deposit(sample)));
            if seen.iter().any(|sum| sum >> LOW_BITS != 0) {
                self.high.resize(self.size, [0; 4]);
                batch.iter().for_each(|&sample| carry(&mut low[place(sample)], &mut self.high[place(sample)]));
            }
        }
    }
}

#[cold]
fn carry(low: &mut Half, high: &mut Half) {
    for (low, high) in low.iter_mut().zip(high) {
        *high += *low >> LOW_BITS;
        *low %= 1 << LOW_BITS;
    }
}

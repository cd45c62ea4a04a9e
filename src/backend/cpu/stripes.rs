//! The histogram while threads plot into it.
//!
//! A sample that goes straight to its bin waits for main memory. So each stripe first gathers a backlog of about one
//! sample a bin, which the thread that fills it then adds while the stripe is in its cache.

use std::sync::{Mutex, MutexGuard};

use memmap2::MmapMut;
use rayon::prelude::*;

use super::bins::{self, Bins, Half, Stripe};
use crate::render::RenderError;
use crate::render::deposit::{COLORS, INDEX_BITS, WEIGHT_BITS};
use crate::render::system::System;
use crate::trace::simd::vectorized;

/// A larger stripe fits no cache, so it has no backlog.
const MOST_BACKLOG: usize = 1 << 18;
/// Where the number of a sample's colour table starts in a wide record's shade.
pub const TABLE_SHIFT: u32 = INDEX_BITS + WEIGHT_BITS;

/// Room for a backlog for each stripe and a spare for each thread.
pub struct Backlogs {
    memory: MmapMut,
    /// The words of each.
    size: usize,
}

impl Backlogs {
    /// The most memory for each bin, spares aside.
    pub const BIN_BYTES: usize = 4;
    pub const SPARE_BYTES: usize = 4 * MOST_BACKLOG;

    pub fn new(bins: &Bins, samples: u64) -> Result<Backlogs, RenderError> {
        let (stripe, count) = (1 << bins.shift, bins.stripe_count());
        let is_worthwhile = stripe <= MOST_BACKLOG && samples >= (stripe * count / 2) as u64;
        let size = if is_worthwhile { stripe } else { 0 };
        Ok(Backlogs { memory: bins::allocate(4 * size * (count + rayon::current_num_threads()))?, size })
    }
}

#[derive(Default)]
struct Backlog<'a> {
    words: &'a mut [u32],
    len: usize,
}

/// A record is one word: a bin, whose high bits may be lost, above a colour. A *wide* one is two: a shade above a bin.
pub struct Stripes<'a> {
    stripes: Vec<(Mutex<Backlog<'a>>, Mutex<Stripe<'a>>)>,
    spares: Mutex<Vec<&'a mut [u32]>>,
    /// The colour tables, end to end.
    colors: Vec<Half>,
    pub shift: u32,
    pub is_wide: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while plotting")
}

impl<'a> Stripes<'a> {
    pub fn open(bins: &'a mut Bins, backlogs: &'a mut Backlogs, system: &System) -> Self {
        let (shift, mut rooms) =
            (bins.shift, bytemuck::cast_slice_mut(&mut backlogs.memory).chunks_mut(backlogs.size.max(1)));
        let backlog =
            |stripe| (Mutex::new(Backlog { words: rooms.next().unwrap_or_default(), len: 0 }), Mutex::new(stripe));
        Stripes {
            stripes: bins.stripes().map(backlog).collect(),
            spares: Mutex::new(rooms.collect()),
            colors: system
                .colors
                .iter()
                .flat_map(|(_, table)| table.iter().map(|color| color.map(u32::from)))
                .collect(),
            shift,
            is_wide: system.weighted || system.colors.len() > 1,
        }
    }

    pub fn count(&self) -> usize {
        self.stripes.len()
    }

    /// Takes records of one stripe.
    pub fn submit(&self, stripe: usize, records: &[u32]) {
        let mut backlog = lock(&self.stripes[stripe].0);
        let Backlog { words, len } = &mut *backlog;
        if let Some(room) = words.get_mut(*len..*len + records.len()) {
            *len += records.len();
            return room.copy_from_slice(records);
        }
        // Other threads fill a spare meanwhile.
        let full = lock(&self.spares).pop().map(|words| std::mem::replace(&mut *backlog, Backlog { words, len: 0 }));
        drop(backlog);
        if let Some(Backlog { words, len }) = full {
            self.add(stripe, &words[..len]);
            lock(&self.spares).push(words);
        }
        self.add(stripe, records);
    }

    /// Adds what is left of the backlogs.
    pub fn close(self) {
        self.stripes.par_iter().enumerate().for_each(|(stripe, (backlog, _))| {
            let backlog = lock(backlog);
            self.add(stripe, &backlog.words[..backlog.len]);
        });
    }

    fn add(&self, stripe: usize, records: &[u32]) {
        let (mut stripe, mask, colors) = (lock(&self.stripes[stripe].1), (1 << self.shift) - 1, &self.colors[..]);
        let first: &[Half; COLORS] = colors.first_chunk().expect("there is a colour table");
        // One load takes both words.
        let joined = bytemuck::cast::<[u32; 2], u64>;
        let weighted = |record| {
            let shade = (joined(record) >> 32) as u32;
            let color = colors[(shade >> TABLE_SHIFT) as usize * COLORS + shade as usize % COLORS];
            let weight = (shade >> INDEX_BITS) % (1 << WEIGHT_BITS) + 1;
            std::array::from_fn(|c| color[c] * weight)
        };
        vectorized(
            #[inline(always)]
            || match self.is_wide {
                false => stripe.add(records, |it| (it >> INDEX_BITS & mask) as usize, |it| first[it as usize % COLORS]),
                true => stripe.add(records.as_chunks().0, |it| (joined(it) as u32 & mask) as usize, weighted),
            },
        )
    }
}

//! Steps one group of orbits from start to end, on one thread.

use std::ops::Range;

use super::RUN;
use super::bins::{Log, Stripes};
use super::regroup::Regrouper;
use crate::render::code::{SLOT_SHIFT, plane, shared};
use crate::render::grid::Window;
use crate::render::plan::Tally;
use crate::render::system::{System, Tick};
use crate::trace::simd::vectorized;
use crate::trace::{BLOCK, Planes, Scratch, Splat, Tape, Width};

/// A system's programs, assembled for the CPU.
pub struct Tapes<'a, R> {
    system: &'a System,
    start: Tape<R>,
    paths: Vec<Tape<R>>,
    step: Tape<R>,
    aim: [u32; 3],
}

impl<'a, R: Width> Tapes<'a, R> {
    pub fn new(system: &'a System, window: &Window) -> Self {
        let code = &system.code;
        let paths = code.paths.iter().map(|path| path.tape()).collect();
        Tapes { system, start: code.start.tape(), paths, step: code.step.tape(), aim: system.aim(window) }
    }

    pub fn run(&self, orbits: Range<u32>, ticks: &[Tick], stripes: &Stripes) -> Tally {
        let (system, lanes) = (self.system, orbits.len());
        let (code, layout, pool) = (&system.code, system.layout, system.pool::<R>());
        // A path may write a block past its lanes. An odd number of blocks keeps planes out of each other's cache sets.
        let pitch = ((lanes.div_ceil(BLOCK) + 1) | 1) * BLOCK;
        let span = |plane: u32| plane as usize * pitch..plane as usize * pitch + lanes;
        let (mut sorted, mut stepped) = (Vec::new(), Vec::new());
        let sorted = aligned::<R>(&mut sorted, (code.moved_planes + code.kept_planes) as usize * pitch);
        let stepped = aligned::<R>(&mut stepped, code.kept_planes as usize * pitch);
        let (mut scratch, mut known) = (Scratch::default(), Vec::new());
        let (mut regrouper, mut log) = (Regrouper::new(system.paths.len(), lanes), Log::new(stripes, lanes));
        let (mut tally, mut slice, mut tables) = (Tally::default(), None, system.colors.iter().enumerate().peekable());

        let hides = code.hides();
        for (step, tick) in ticks.iter().enumerate() {
            if slice.replace(tick.slice) != Some(tick.slice) {
                let numbers =
                    &system.numbers::<R>()[tick.slice as usize * layout.slice_stride..][..layout.slice_stride];
                known.clear();
                known.extend(numbers.iter().copied().map(Splat::of));
            }
            if let Some((table, _)) = tables.next_if(|(_, (first_step, _))| *first_step == step) {
                log.flush(table);
            }
            let [center_row, rows, first_bin] = self.aim;
            let (salt, live_from) = (tick.key.wrapping_add(orbits.start), tick.live_from.wrapping_sub(orbits.start));
            let shared: [Splat<R>; shared::COUNT] =
                [salt, live_from, tick.live_count, center_row, rows, first_bin, u32::MAX]
                    .map(|word| Splat::of(R::word(word)));
            let mut run = |tape: &Tape<R>, lanes, input: &[R], output: &mut [R], numbers: usize| {
                let (input, output) = (Planes { data: input, pitch }, Planes { data: output, pitch });
                tape.run(lanes, input, output, &known[numbers..], &shared, pool, &mut scratch);
            };

            let (moved, kept) = sorted.split_at_mut(code.moved_planes as usize * pitch);
            if step == 0 {
                (0..).zip(&mut kept[span(plane::TAG)]).for_each(|(slot, tag)| *tag = R::word(slot << SLOT_SHIFT));
                run(&self.start, lanes, kept, stepped, 0);
            }
            regrouper.sort(stepped, kept, pitch, &code.carried);
            let mut first = 0;
            for (xform, &count) in regrouper.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                let numbers = layout.xforms + xform * layout.xform_stride;
                run(&self.paths[system.paths[xform]], count as usize, &kept[first..], &mut moved[first..], numbers);
                first += count as usize;
            }
            run(&self.step, lanes, sorted, stepped, layout.step);

            let runs = |plane: u32| span(plane).start..span(plane).start + lanes.next_multiple_of(RUN);
            stepped[runs(plane::BIN)][lanes..].fill(R::word(u32::MAX));
            log.push(&stepped[runs(plane::BIN)], &stepped[runs(plane::SHADE)]);
            let live = tick.live_from.max(orbits.start)..(tick.live_from + tick.live_count).min(orbits.end);
            tally.steps += live.len() as u64;
            tally.bad += count(&stepped[span(plane::BAD)]);
            tally.hidden += if hides { count(&stepped[span(plane::HIDDEN)]) } else { 0 };
        }
        log.flush(0);
        Tally { plotted: log.plotted, ..tally }
    }
}

/// `len` zeros that start on a cache line.
fn aligned<R: Width>(storage: &mut Vec<R>, len: usize) -> &mut [R] {
    storage.resize(len + BLOCK, R::default());
    let skip = storage.as_ptr().addr().wrapping_neg() % 64 / size_of::<R>();
    &mut storage[skip..][..len]
}

fn count<R: Width>(truths: &[R]) -> u64 {
    vectorized(
        #[inline(always)]
        || {
            let mut count = 0;
            for truth in truths {
                count += u32::from(truth.truth());
            }
            count.into()
        },
    )
}

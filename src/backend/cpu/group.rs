//! Steps one group of orbits from start to end, on one thread.

use std::ops::Range;

use super::RUN;
use super::log::Log;
use super::regroup::Regrouper;
use super::stripes::Stripes;
use crate::render::code::{SLOT_SHIFT, plane, shared};
use crate::render::grid::Window;
use crate::render::plan::Tally;
use crate::render::system::{System, Tick};
use crate::trace::simd::vectorized;
use crate::trace::{Planes, Tape, Uniforms, Width, pitch_for};

/// A system's programs, assembled for the CPU.
pub struct Tapes<'a, R> {
    system: &'a System,
    start: Tape<R>,
    roll: Tape<R>,
    paths: Vec<Tape<R>>,
    step: Tape<R>,
    aim: [u32; 3],
    pitch: usize,
}

impl<'a, R: Width> Tapes<'a, R> {
    /// For groups of up to `lanes` orbits.
    pub fn new(system: &'a System, window: &Window, lanes: usize) -> Self {
        let (code, pitch) = (&system.code, pitch_for(lanes));
        let [start, roll, step] = [&code.start, &code.roll, &code.step].map(|program| program.tape(pitch));
        let paths = code.paths.iter().map(|path| path.tape(pitch)).collect();
        Tapes { system, start, roll, paths, step, aim: system.aim(window), pitch }
    }

    pub fn run(&self, orbits: Range<u32>, ticks: &[Tick], stripes: &Stripes) -> Tally {
        let Tapes { system, pitch, aim: [center_row, rows, first_bin], .. } = *self;
        let (code, layout, pool, lanes) = (&system.code, system.layout, system.pool::<R>(), orbits.len());
        // The moved planes come first, then the kept ones in order of xform, then the kept ones as a step leaves them.
        let [kept, stepped, end] = [0, 1, 2].map(|sets| (code.moved_planes + sets * code.kept_planes) as usize * pitch);
        let span =
            |set: usize, plane: u32, lanes: usize| set + plane as usize * pitch..set + plane as usize * pitch + lanes;
        let mut planes = Planes::<R>::new(end / pitch, pitch);
        let (mut regrouper, mut log) = (Regrouper::new(system.paths.len(), lanes), Log::new(stripes));
        let (mut tally, hides) = (Tally::default(), code.hides());

        for (step, tick) in ticks.iter().enumerate() {
            let [from, to] = [tick.live_from, tick.live_from + tick.live_count]
                .map(|orbit| orbit.clamp(orbits.start, orbits.end) - orbits.start);
            let (salt, live) = (tick.key.wrapping_add(orbits.start), [from << SLOT_SHIFT, (to - from) << SLOT_SHIFT]);
            let shared: [R; shared::COUNT] =
                [salt, live[0], live[1], center_row, rows, first_bin, u32::MAX, tick.key].map(R::word);
            let numbers = &system.numbers::<R>()[tick.slice as usize * layout.slice_stride..];
            let uniforms = |at: usize| Uniforms { known: &numbers[at..], shared: &shared, pool };

            if step == 0 {
                let tags = &mut planes.values()[span(kept, plane::TAG, lanes)];
                (0..).zip(tags).for_each(|(slot, tag)| *tag = R::word(slot << SLOT_SHIFT));
                self.start.run(&mut planes, [kept, stepped], lanes, uniforms(0));
            }
            let (sorted, unsorted) = planes.values()[kept..].split_at_mut(stepped - kept);
            regrouper.sort(unsorted, sorted, pitch, &code.carried);
            self.roll.run(&mut planes, [kept, kept], lanes, uniforms(0));
            for (xform, run) in regrouper.runs() {
                let (path, numbers) = (&self.paths[system.paths[xform]], layout.xforms + xform * layout.xform_stride);
                path.run(&mut planes, [kept + run.start, run.start], run.len(), uniforms(numbers));
            }
            self.step.run(&mut planes, [0, stepped], lanes, uniforms(layout.step));

            let (values, runs) = (planes.values(), |plane| span(stepped, plane, lanes.next_multiple_of(RUN)));
            if from < to {
                values[runs(plane::BIN)][lanes..].fill(R::word(u32::MAX));
                let table = system.colors.partition_point(|(first_step, _)| *first_step <= step) - 1;
                log.push(&values[runs(plane::BIN)], &values[runs(plane::SHADE)], table);
                tally.steps += u64::from(to - from);
                tally.bad += count(&values[span(stepped, plane::BAD, lanes)]);
                tally.hidden += if hides { count(&values[span(stepped, plane::HIDDEN, lanes)]) } else { 0 };
            }
        }
        Tally { plotted: log.finish(), ..tally }
    }
}

/// The number of lanes that hold 1 or truth.
fn count<R: Width>(truths: &[R]) -> u64 {
    vectorized(
        #[inline(always)]
        || {
            let mut count = 0;
            for truth in truths {
                count += truth.bits() & 1;
            }
            count.into()
        },
    )
}

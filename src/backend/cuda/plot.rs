//! Runs a system's orbits on the GPU and adds their samples to the histogram. `cuda/plot.cu` describes the method.

use std::ops::Range;

use bytemuck::cast_slice;

use super::driver::{Address, Device, Kernel, Stream};
use super::source::{self, ENTRIES_PER_THREAD, Plot, SPARE_BINS};
use super::{CudaCanvas, CudaError, STREAMS};
use crate::backend::{Progress, split};
use crate::render::deposit::{COLORS, ColorTable, INDEX_BITS, WEIGHT_BITS};
use crate::render::plan::Tally;
use crate::render::system::{System, Tick};

/// A log entry's bytes: a record and a bucket.
const ENTRY_BYTES: usize = 6;
/// A log this long for each bin makes adding a bucket's sums cost little beside making them.
const ENTRIES_PER_BIN: usize = 24;
/// The most orbits that a launch gives each multiprocessor.
const BATCH_THREADS: u32 = 2048;
/// A small histogram is still cut into this many buckets, so that counting them seldom collides.
const FEWEST_BUCKETS: u32 = 256;
/// A launch is long enough to hide its start, and short enough for a desktop's watchdog and for Ctrl-C.
const ENTRIES_PER_MULTIPROCESSOR: Range<usize> = 2 << 20..6 << 20;
const MOST_STEPS: usize = 1 << 14;
/// A short render is still cut into this many, since allocating and freeing long logs would take longer than it saves.
const LEAST_LAUNCHES: usize = 24;
/// Buckets are multiples of this many bins.
const GRAIN: u32 = 64;
/// The most shared memory that the plotting kernels declare, and that the driver adds.
const STATIC_BYTES: u32 = 10 << 10;

/// `Course` of `cuda/iterate.cu`.
#[repr(C)]
struct Course {
    numbers: Address,
    pool: Address,
    keys: Address,
    spells: Address,
    orbits: Address,
    records: Address,
    buckets: Address,
    tally: Address,
    first_orbit: u32,
    steps: [u32; 2],
    aim: [u32; 3],
    nowhere: u32,
    bucket_magic: u32,
    bin_factor: u32,
    bucket_factor: u32,
}

/// `Log` of `cuda/plot.cu`.
#[repr(C)]
struct Log {
    records: Address,
    buckets: Address,
    totals: Address,
    jobs: Address,
    colors: Address,
    histogram: Address,
    tally: Address,
    entries: u32,
    chunk: u32,
    bucket_count: u32,
    bucket_bins: u32,
    shade_bits: u32,
    job_goal: u32,
    opaque: u32,
}

/// How a log reaches the histogram. All give the same sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Sorted, and summed in shared memory.
    Shared,
    /// Sorted, and added in the L2 cache: for histograms of too many bins for [`Route::Shared`].
    Cache,
    /// Added as it is: for few samples, or records with no room for a large bucket's bins.
    Direct,
}

impl Route {
    /// The kernels that a log goes through.
    pub fn kernels(self, system: &System) -> &'static [Plot] {
        match self {
            Route::Shared if packs(system) => &[Plot::Sort, Plot::Divide, Plot::GatherPacked],
            Route::Shared => &[Plot::Sort, Plot::Divide, Plot::Gather],
            Route::Cache => &[Plot::Sort, Plot::Divide, Plot::GatherFar],
            Route::Direct => &[Plot::Scatter],
        }
    }
}

fn is_opaque(colors: &ColorTable) -> bool {
    colors.iter().all(|color| color[3] == colors[0][3])
}

/// Whether all samples add the same to alpha, so that a bin's sums fit in half the shared memory.
fn packs(system: &System) -> bool {
    !system.weighted && system.colors.iter().all(|(_, table)| is_opaque(table))
}

#[derive(Clone, Copy, Debug)]
struct Buckets {
    route: Route,
    count: u32,
    bins: u32,
    /// The words of shared memory for each bin.
    planes: u32,
    shade_bits: u32,
    sort_threads: u32,
}

impl Buckets {
    fn new(device: &Device, bins: u32, system: &System, samples: u64, route: Option<Route>) -> Buckets {
        let shade_bits = if system.weighted { INDEX_BITS + WEIGHT_BITS } else { INDEX_BITS };
        let planes = if packs(system) { 2 } else { 4 };
        let words = (device.shared_bytes - STATIC_BYTES) / 4;
        let most_bins = (words - COLORS as u32) / planes / GRAIN * GRAIN;
        let most_threads = (1 << (words * 4 / 5 / ENTRIES_PER_THREAD).ilog2()).min(1024);
        let most_count = (words - most_threads * ENTRIES_PER_THREAD).min(most_threads * 8) - 32;
        let far_bins = bins.div_ceil(2048.min(most_count)).next_power_of_two().max(2 * GRAIN);
        let possible = |route: &Route| match route {
            Route::Shared => bins.div_ceil(most_bins) <= most_count,
            Route::Cache => far_bins <= 1 << (32 - shade_bits),
            Route::Direct => true,
        };
        let preferred = route.or((samples < u64::from(bins)).then_some(Route::Direct));
        let route = preferred.into_iter().chain([Route::Shared, Route::Cache]).find(possible).unwrap_or(Route::Direct);
        let bucket_bins = match route {
            Route::Shared => bins.div_ceil(FEWEST_BUCKETS).next_multiple_of(GRAIN).clamp(1024, most_bins),
            Route::Cache => far_bins,
            Route::Direct => 1 << (32 - INDEX_BITS - WEIGHT_BITS),
        };
        let count = bins.div_ceil(bucket_bins);
        let sort_threads = most_threads.min(if count > 1024 { 1024 } else { 512 });
        Buckets { route, count, bins: bucket_bins, planes, shade_bits, sort_threads }
    }

    fn chunk(&self) -> u32 {
        self.sort_threads * ENTRIES_PER_THREAD
    }

    fn job_goal(&self, device: &Device) -> u32 {
        if self.route == Route::Cache { 32 * self.count } else { 4 * device.multiprocessors }
    }

    /// The blocks, threads and shared bytes of a kernel's launch.
    fn shape(&self, kernel: Plot, device: &Device, log: &Log) -> [u32; 3] {
        let (jobs, sums) = (self.count + log.job_goal, 4 * (COLORS as u32 + self.planes * (self.bins + SPARE_BINS)));
        match kernel {
            Plot::Sort => [log.entries.div_ceil(log.chunk), self.sort_threads, 4 * (log.chunk + self.count + 32)],
            Plot::Divide => [1, 1024, 0],
            Plot::Gather | Plot::GatherPacked if 2 * (sums + STATIC_BYTES) <= device.shared_bytes => [jobs, 512, sums],
            Plot::Gather | Plot::GatherPacked => [jobs, 1024, sums],
            Plot::GatherFar => [jobs, 1024, 0],
            Plot::Scatter => [8 * device.multiprocessors, 256, 0],
        }
    }
}

/// Each step's key, and its `Spell` of `cuda/iterate.cu`.
fn spells(ticks: &[Tick]) -> (Vec<u32>, Vec<[u32; 4]>) {
    let (setting, mut spells) = (|tick: &Tick| [tick.slice, tick.live_from, tick.live_count], Vec::new());
    for run in ticks.chunk_by(|a, b| setting(a) == setting(b)) {
        let ([slice, live_from, live_count], end) = (setting(&run[0]), spells.len() + run.len());
        spells.resize(end, [end as u32, slice, live_from, live_count]);
    }
    (ticks.iter().map(|tick| tick.key).collect(), spells)
}

/// The steps of each launch, with its colour table.
fn launches(system: &System, steps: usize, most: usize) -> Vec<(usize, Range<u32>)> {
    let ends = system.colors.iter().skip(1).map(|(first, _)| *first).chain([steps]);
    let spans = system.colors.iter().zip(ends).map(|((first, _), end)| *first as u32..end.min(steps) as u32);
    spans
        .enumerate()
        .flat_map(|(table, span)| split(span.clone(), span.len().div_ceil(most)).map(move |part| (table, part)))
        .collect()
}

impl CudaCanvas<'_> {
    /// The most entries that a stream's log should hold.
    fn log_entries(&self, steps: u64) -> usize {
        let multiprocessors = self.cuda.device.multiprocessors as usize;
        let wanted = (ENTRIES_PER_BIN * self.window.bins())
            .max((ENTRIES_PER_MULTIPROCESSOR.start * multiprocessors).min(steps as usize / LEAST_LAUNCHES))
            .min(ENTRIES_PER_MULTIPROCESSOR.end * multiprocessors);
        let affordable = self.spare_bytes * 7 / 8 / ENTRY_BYTES / STREAMS;
        wanted.min(affordable).min(steps as usize).clamp(1 << 20, 1 << 30)
    }

    /// Allocates what plotting this many steps will take, give or take its small buffers.
    pub(super) fn reserve_logs(&mut self, steps: u64) -> Result<(), CudaError> {
        let bytes = self.log_entries(steps) * ENTRY_BYTES * STREAMS;
        self.workspace.scratch.reserve(bytes + (32 << 20).min(bytes / 8))?;
        self.workspace.streams[0].finish()
    }

    pub(super) fn plot(&mut self, system: &System, steps: Range<u64>, progress: Progress) -> Result<Tally, CudaError> {
        let (cuda, device, total) = (self.cuda, &self.cuda.device, steps.end - steps.start);
        let blocks = cuda.blocks(&system.code);
        let module = cuda.module(&source::iterate(system, blocks))?;
        let buckets = Buckets::new(device, self.window.bins() as u32, system, total, cuda.strategy.route);
        let (orbits, ticks) = system.course(steps);
        let (step_count, capacity) = (ticks.len(), self.log_entries(total));
        let plotters = buckets.route.kernels(system).iter().map(|&plot| {
            let module = cuda.module(&plot.source())?;
            Ok((plot, module.kernel(plot.name())?, module))
        });
        let plotters = plotters.collect::<Result<Vec<_>, CudaError>>()?;
        let (keys, spells) = spells(&ticks);

        let workspace = &mut *self.workspace;
        let streams = &workspace.streams;
        let colors: Vec<_> = system.colors.iter().map(|(_, table)| **table).collect();
        let parts =
            [system.numbers(), system.pool(), cast_slice(&keys), cast_slice(&spells), cast_slice(&colors), &[0; 24]];
        let [numbers, pool, step_keys, spells, color_tables, tally] = workspace.uploads.fill(&streams[0], parts)?;

        let block_count = orbits.len().div_ceil(blocks.threads as usize);
        let most_blocks =
            ((BATCH_THREADS * device.multiprocessors) as usize).min(capacity / 64) / blocks.threads as usize;
        let batches: Vec<_> =
            split(0..block_count as u32, block_count.div_ceil(most_blocks).next_multiple_of(STREAMS)).collect();
        let most_threads = batches.iter().map(|batch| batch.len()).max().unwrap_or(0) * blocks.threads as usize;
        let launches = launches(system, step_count, (capacity / most_threads).min(MOST_STEPS));

        let (job_goal, entries) = (buckets.job_goal(device), capacity.next_multiple_of(buckets.chunk() as usize));
        let state_bytes = most_threads * (system.code.carried.len() + 1) * system.code.word_bytes();
        let totals_bytes = 4 * (buckets.count as usize + 1);
        let sizes = [4 * entries, 2 * entries, state_bytes, totals_bytes, 16 * (buckets.count + job_goal) as usize];
        let places: [Address; 5 * STREAMS] = workspace.scratch.carve(std::array::from_fn(|part| sizes[part % 5]))?;
        let lanes: Vec<_> = streams.iter().zip(places.as_chunks::<5>().0).collect();
        for (stream, [.., totals, _]) in &lanes {
            stream.clear(*totals, totals_bytes)?;
        }

        let (iterate, mut reported): (Kernel, u64) = (module.kernel("iterate")?, 0);
        let (mut done, mut pending, all) = (0, [0; STREAMS], (block_count * step_count) as u128);
        for batches in batches.chunks(STREAMS) {
            for (table, steps) in &launches {
                for ((batch, &(stream, &[records, keys, state, totals, jobs])), pending) in
                    batches.iter().zip(&lanes).zip(&mut pending)
                {
                    stream.finish()?;
                    done += std::mem::replace(pending, (batch.len() * steps.len()) as u128);
                    let reached = (u128::from(total) * done / all) as u64;
                    progress(reached - std::mem::replace(&mut reported, reached));
                    let course = Course {
                        numbers,
                        pool,
                        keys: step_keys,
                        spells,
                        orbits: state,
                        records,
                        buckets: keys,
                        tally,
                        first_orbit: orbits.start + batch.start * blocks.threads,
                        steps: [steps.start, steps.end],
                        aim: system.aim(&self.window),
                        nowhere: (buckets.count + 31) * buckets.bins,
                        bucket_magic: (1u64 << 32).div_ceil((buckets.bins / GRAIN).into()) as u32,
                        bin_factor: 1 << buckets.shade_bits,
                        bucket_factor: (buckets.bins << buckets.shade_bits).wrapping_neg(),
                    };
                    let log = Log {
                        records,
                        buckets: keys,
                        totals,
                        jobs,
                        colors: color_tables + (table * size_of_val(&colors[0])) as Address,
                        histogram: workspace.histogram.address,
                        tally,
                        entries: (batch.len() * steps.len()) as u32 * blocks.threads,
                        chunk: buckets.chunk(),
                        bucket_count: buckets.count,
                        bucket_bins: buckets.bins,
                        shade_bits: buckets.shade_bits,
                        job_goal,
                        opaque: is_opaque(&colors[*table]).into(),
                    };
                    // SAFETY: the buffers were sized above for the largest batch and launch.
                    unsafe {
                        stream.launch(iterate, batch.len() as u32, blocks.threads, 0, &course)?;
                        for &(plot, kernel, _) in &plotters {
                            let [blocks, threads, shared_bytes] = buckets.shape(plot, device, &log);
                            stream.launch(kernel, blocks, threads, shared_bytes, &log)?;
                        }
                    }
                }
            }
        }
        streams.iter().try_for_each(Stream::finish)?;
        progress(total - reported);
        let mut counts = [0; 3];
        streams[0].download(tally, &mut counts)?;
        let [bad, hidden, plotted] = counts;
        Ok(Tally { steps: total, bad, hidden, plotted })
    }
}

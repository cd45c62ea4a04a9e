// Adds a log of samples to the histogram. The bins are cut into buckets, and a log entry is a bucket and a record: the
// bin within the bucket, above the shade. A step that plotted nothing has the 32nd bucket after the last.
//
// `sort` orders each chunk of the log by bucket. `divide` cuts the buckets into jobs of about one size, so a hot bucket
// is shared among blocks. `gather` or `gather_packed` sums a job in shared memory and adds the result to the histogram.
// For buckets too large for that, `gather_far` adds straight to the histogram, whose few buckets in use then stay in the
// L2 cache. `scatter` adds an unsorted log. One is compiled at a time: the one whose name is defined, in capitals.

struct alignas(16) Job { u32 bucket, first_chunk, end_chunk, bucket_total; };

struct Log {
  u32 *records;
  u16 *buckets;  // after `sort`, each chunk's part starts with each bucket's run of records: its start, above its length
  u32 *totals;   // for each bucket, and then the number of jobs
  Job *jobs;
  const ushort4 *colors;
  u64 *histogram, *tally;
  u32 entries, chunk, bucket_count, bucket_bins, shade_bits, job_goal, opaque;
};

extern __shared__ u32 dynamic[];

// The sum of the values of this thread's predecessors in the block. A barrier must come before the next call.
INLINE u32 sum_before(u32 value) {
  __shared__ u32 warp_sums[32];
  const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = warp_sum_to(value);
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  return warp_sum(lane < warp ? warp_sums[lane] : 0) + sum - value;
}

#if SORT
// A block sorts one chunk in place. Shared memory holds the chunk, then a count for each bucket, and one for the
// misses of each lane, which spares them both a branch and a conflict.
KERNEL(1024) sort(const Log log) {
  const int LOADS = ENTRIES_PER_THREAD / 8;
  const u32 t = threadIdx.x, first = blockIdx.x * log.chunk, entries = min(log.chunk, log.entries - first);
  const u32 count = log.bucket_count;
  u32 *const sorted = pinned(dynamic), *const counts = pinned(dynamic + log.chunk), *const records = log.records + first;
  u16 *const buckets = log.buckets + first;

  uint4 loaded[LOADS];
#pragma unroll
  for (int i = 0; i < LOADS; i++) {
    const u32 at = (i * blockDim.x + t) * 8;
    loaded[i] = at < entries ? __ldcs((const uint4 *)(buckets + at)) : make_uint4(~0u, ~0u, ~0u, ~0u);
  }
  if (t * ENTRIES_PER_THREAD < entries) asm volatile("prefetch.global.L2 [%0];" ::"l"(records + t * ENTRIES_PER_THREAD));
#pragma unroll 1
  for (u32 b = t; b < count + 32; b += blockDim.x) counts[b] = 0;
  __syncthreads();

  u32 places[ENTRIES_PER_THREAD];  // the rank in the bucket, above the bucket
#pragma unroll
  for (int i = 0; i < ENTRIES_PER_THREAD; i++) {
    const u32 pair = (&loaded[i / 8].x)[i / 2 % 4], bucket = min(i % 2 ? pair >> 16 : pair & 0xffff, count + t % 32);
    places[i] = atomicAdd(counts + bucket, 1 << 16) + bucket;
  }
  __syncthreads();

  const u32 each = ((count + 31) / blockDim.x + 1) | 1, end = min((t + 1) * each, count + 32);
  u32 sum = 0;
#pragma unroll 1
  for (u32 b = t * each; b < end; b++) sum += counts[b] >> 16;
  sum = sum_before(sum);
#pragma unroll 1
  for (u32 b = t * each; b < end; b++) {
    const u32 own = counts[b] >> 16;
    counts[b] = sum;
    sum += own;
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < 2 * LOADS; i++) {
    const u32 at = (i / 2 * blockDim.x + t) * 8 + i % 2 * 4;
    const uint4 four = *(const uint4 *)(records + min(at, entries - 4));
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const u32 place = places[4 * i + k];
      sorted[counts[place & 0xffff] + (place >> 16)] = (&four.x)[k];
    }
  }
#pragma unroll 1
  for (u32 b = t; b < count; b += blockDim.x) {
    const u32 start = counts[b], length = counts[b + 1] - start;
    ((u32 *)buckets)[b] = start << 16 | length;
    if (length) atomicAdd(log.totals + b, length);
  }
  __syncthreads();
  const u32 plotted = counts[count];
#pragma unroll
  for (int i = 0; i < 2 * LOADS; i++)
    if (const u32 at = i * blockDim.x + t; 4 * at < plotted) ((uint4 *)records)[at] = ((uint4 *)sorted)[at];
}
#endif

#if DIVIDE
// One block lists the jobs, in order of bucket, and clears the totals. There are at most `job_goal` more than buckets.
KERNEL(1024) divide(const Log log) {
  __shared__ u32 plotted;
  const u32 t = threadIdx.x, chunks = (log.entries + log.chunk - 1) / log.chunk;
  const u32 each = log.bucket_count / 1024 + 1, end = min((t + 1) * each, log.bucket_count);
  u32 sum = 0;
#pragma unroll 1
  for (u32 b = t * each; b < end; b++) sum += log.totals[b];
  sum += sum_before(sum);
  if (t == 1023) atomicAdd(log.tally + 2, (u64)(plotted = sum));
  __syncthreads();

  const u32 size = max(plotted / log.job_goal + 1, 1 << 14);
  auto parts = [&](u32 b) { return min((log.totals[b] + size - 1) / size, chunks); };
  u32 job = 0;
#pragma unroll 1
  for (u32 b = t * each; b < end; b++) job += parts(b);
  job = sum_before(job);
#pragma unroll 1
  for (u32 b = t * each; b < end; b++) {
    const u32 count = parts(b), total = log.totals[b];
#pragma unroll 1
    for (u32 part = 0, first = 0; part < count; part++) {
      const u32 next = first + (chunks + part) / count;
      log.jobs[job++] = {b, first, next, total};
      first = next;
    }
    log.totals[b] = 0;
  }
  if (t == 1023) log.totals[log.bucket_count] = job;
}
#endif

// For each warp of `each_four` and each of its runs: the way from a place in the joined runs to the log, and the run.
__shared__ uint2 all_runs[32][32];

// Gives a job's records to `take`, four for each lane at a time, with whether each is the job's. A bucket has a run of
// records in each chunk. A warp lays up to 32 runs end to end, so its lanes are full however short they are.
template <class Take> INLINE void each_four(const Log &log, const Job &job, Take take) {
  const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32, up_to_lane = 2 * lanes_before() + 1;
  const u32 chunks = job.end_chunk - job.first_chunk;
  uint2 *const runs = pinned(all_runs[warp]);
  const u32 last = job.first_chunk + (u64)chunks * (warp + 1) / warps;
  const auto run_in = [&](u32 chunk) { return chunk < last ? __ldg((const u32 *)(log.buckets + chunk * log.chunk) + job.bucket) : 0; };
  u32 chunk = job.first_chunk + (u64)chunks * warp / warps + lane, next_run = run_in(chunk);
#pragma unroll 1
  for (; chunk - lane < last; chunk += 32) {
    const u32 run = next_run, from = run >> 16, length = run & 0xffff, fours = length ? (from % 4 + length + 3) / 4 : 0;
    next_run = run_in(chunk + 32);
    const u32 joined = warp_sum_to(fours) - fours, total = __shfl_sync(WARP, joined + fours, 31);
    const u32 rank = __popc(__ballot_sync(WARP, fours) & lanes_before());
    __syncwarp();
    if (fours) runs[rank] = make_uint2((chunk * log.chunk + from) / 4 - joined, run);
    __syncwarp();

    // Each round loads the records of the next.
    u32 begun = -1, ahead = fours ? joined : ~0u, offset, count;
    uint4 four = {};
    const auto load = [&](u32 place) {
      const u32 beginnings = warp_sum(__funnelshift_lc(0, 1, ahead));
      const uint2 own = runs[begun + __popc(beginnings & up_to_lane)];
      begun += __popc(beginnings), ahead -= 32;
      offset = (4 * (own.x + place) & log.chunk - 1) - (own.y >> 16), count = place < total ? own.y & 0xffff : 0;
      if (place < total) four = __ldg((const uint4 *)log.records + (own.x + place));
    };
    if (total) load(lane);
#pragma unroll 1
    for (u32 place = lane; place - lane < total; place += 32) {
      const bool has[] = {offset < count, offset + 1 < count, offset + 2 < count, offset + 3 < count};
      const u32 records[] = {four.x, four.y, four.z, four.w};
      load(place + 32);
      take(has, records);
    }
  }
}

INLINE u32 weight_of(const Log &log, u32 record) { return (record & ((1 << log.shade_bits) - 1)) / COLORS + 1; }

#if GATHER || GATHER_PACKED
// Shared memory holds the colours as three times ten bits, then a plane of 32-bit words for each channel. Where all
// samples weigh the same, two planes do: green above red, and a count above blue. That halves both the atomics and the
// buckets. Whoever makes a sum overflow puts that right in the histogram. A lane without a record adds to a spare bin.
#if GATHER
const u32 PLANES = 4;
extern "C" __global__ void __launch_bounds__(1024, 1) gather(const Log log) {
#else
const u32 PLANES = 2, RED_BITS = 16, BLUE_BITS = 20;
extern "C" __global__ void __launch_bounds__(1024, 1) gather_packed(const Log log) {
#endif
  if (blockIdx.x >= log.totals[log.bucket_count]) return;
  const Job job = log.jobs[blockIdx.x];
  const u32 t = threadIdx.x, alpha = log.colors[0].w, pitch = log.bucket_bins + SPARE_BINS, spare = log.bucket_bins + t % 32;
  u32 *const colors = pinned(dynamic), *const sums = colors + COLORS;
  u64 *histogram = log.histogram + 4ull * job.bucket * log.bucket_bins;
  asm volatile("" : "+l"(histogram));
  __builtin_assume(__isGlobal(histogram));
#pragma unroll 1
  for (u32 i = t; i < COLORS; i += blockDim.x) {
    const ushort4 color = log.colors[i];
    colors[i] = color.z | color.x << 10 | color.y << 20;
  }
  for (u32 i = t; i < PLANES * pitch / 4; i += blockDim.x) ((uint4 *)sums)[i] = make_uint4(0, 0, 0, 0);
  __syncthreads();

#if GATHER
  const auto add = [&](bool has, u32 record) {
    const u32 bin = has ? record >> log.shade_bits : spare, weight = has ? weight_of(log, record) : 0, color = colors[record % COLORS];
    const u32 parts[] = {color >> 10 & 1023, color >> 20, color & 1023, log.opaque ? alpha : log.colors[record % COLORS].w};
    u32 before[4];
#pragma unroll
    for (int c = 0; c < 4; c++) before[c] = atomicAdd(sums + c * pitch + bin, parts[c] * weight);
    if ((int)(before[0] | before[1] | before[2] | before[3]) >= 0) return;
#pragma unroll
    for (int c = 0; c < 4; c++)
      if (before[c] + parts[c] * weight < before[c]) atomicAdd(histogram + 4 * bin + c, 1ull << 32);
  };
  each_four(log, job, [&](const bool *has, const u32 *records) {
#pragma unroll
    for (int i = 0; i < 4; i++) add(has[i], records[i]);
  });
  const u32 plane = t % 4, shift = 0, field = ~0u, unit = 1;
#else
  u32 *const planes[] = {pinned(sums), pinned(sums + pitch)};
  each_four(log, job, [&](const bool *has, const u32 *records) {
    // A field has overflowed if its top bit has gone from 1 to 0. A low field's carry has then gone into the high one.
    u32 bins[4], fallen[4][2], blue_or_count = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      bins[i] = has[i] ? records[i] / COLORS : spare;
      const u32 color = colors[records[i] % COLORS];
      const u32 parts[] = {(color >> 10) + (color >> 20) * ((1 << RED_BITS) - 1024), color % 1024 | 1 << BLUE_BITS};
#pragma unroll
      for (int plane = 0; plane < 2; plane++) {
        const u32 before = atomicAdd(planes[plane] + bins[i], parts[plane]);
        fallen[i][plane] = before & ~(before + parts[plane]);
      }
      blue_or_count |= fallen[i][1];
    }
    const auto mend = [&](int plane, u32 low_bits, int high_unit) {
#pragma unroll
      for (int i = 0; i < 4; i++) {
        if (!(fallen[i][plane] & (1u << 31 | 1 << low_bits - 1)) || !has[i]) continue;
        const u32 low = fallen[i][plane] >> low_bits - 1 & 1, high = fallen[i][plane] >> 31;
        u64 *const pair = histogram + bins[i] * 4 + 2 * plane;
        atomicAdd(pair, (u64)(low << low_bits));
        atomicAdd(pair + 1, (u64)(long long)((int)((high << 32 - low_bits) - low) * high_unit));
      }
    };
    mend(0, RED_BITS, 1);
    if (blue_or_count & (1u << 31 | 1 << BLUE_BITS - 1)) mend(1, BLUE_BITS, alpha);
  });
  const u32 plane = t / 2 % 2, low_bits = plane ? BLUE_BITS : RED_BITS, shift = t % 2 * low_bits;
  const u32 field = t % 2 ? ~0u : (1 << low_bits) - 1, unit = t % 4 == 3 ? alpha : 1;
#endif
  __syncthreads();

  // Each lane takes one channel.
  for (u32 i = t; i < 4 * log.bucket_bins; i += blockDim.x)
    if (const u32 sum = (sums[plane * pitch + i / 4] >> shift & field) * unit) atomicAdd(histogram + i, (u64)sum);
}
#endif

// Adds a warp's records to the histogram. Four neighbouring lanes take one record, a channel each, which the memory
// system serves as one request. A lane that has none gives a bucket after the last.
INLINE void add_records(const Log &log, u32 bucket, u32 record) {
  const u32 own_bin = bucket < log.bucket_count ? bucket * log.bucket_bins + (record >> log.shade_bits) : ~0u;
#pragma unroll
  for (u32 source = threadIdx.x % 32 / 4, i = 0; i < 4; i++, source += 8) {
    const u32 bin = __shfl_sync(WARP, own_bin, source), shade = __shfl_sync(WARP, record, source);
    const u32 color = __ldg((const u16 *)log.colors + shade % COLORS * 4 + threadIdx.x % 4);
    if (bin != ~0u) atomicAdd(log.histogram + 4ull * bin + threadIdx.x % 4, (u64)(color * weight_of(log, shade)));
  }
}

#if GATHER_FAR
KERNEL(1024) gather_far(const Log log) {
  if (blockIdx.x >= log.totals[log.bucket_count]) return;
  const Job job = log.jobs[blockIdx.x];
  each_four(log, job, [&](const bool *has, const u32 *records) {
#pragma unroll
    for (int i = 0; i < 4; i++) add_records(log, has[i] ? job.bucket : log.bucket_count, records[i]);
  });
}
#endif

#if SCATTER
KERNEL(1024) scatter(const Log log) {
  u32 plotted = 0;
  for (u32 at = blockIdx.x * blockDim.x + threadIdx.x; at < log.entries; at += gridDim.x * blockDim.x) {
    const u32 bucket = __ldcs(log.buckets + at);
    add_records(log, bucket, __ldcs(log.records + at));
    plotted += bucket < log.bucket_count;
  }
  plotted += sum_before(plotted);
  if (threadIdx.x == blockDim.x - 1) atomicAdd(log.tally + 2, (u64)plotted);
}
#endif

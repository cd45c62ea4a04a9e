// Adds a log of samples to the histogram. The bins are cut into buckets, and a log entry is a bucket and a record: the
// bin within the bucket, above the shade. A step that plotted nothing has the 32nd bucket after the last.
//
// `sort` orders each chunk of the log by bucket. `divide` cuts the buckets into jobs of about one size, so a hot bucket
// is shared among blocks. `gather` sums a job in shared memory and adds the result to the histogram. For buckets too
// large for that, `gather_far` adds straight to the histogram, whose few buckets in use then stay in the L2 cache.
// `scatter` adds an unsorted log. One of these is compiled at a time: the one whose name is defined, in capitals.

struct alignas(16) Job { u32 bucket, first_chunk, end_chunk, bucket_total; };

struct Log {
  u32 *records;
  u16 *buckets;  // after `sort`, each chunk's part starts with where each bucket's records begin
  u32 *totals;   // for each bucket, and then the number of jobs
  Job *jobs;
  const ushort4 *colors;
  u64 *histogram, *tally;
  u32 entries, chunk, bucket_count, bucket_bins, shade_bits, job_goal, opaque;
};

extern __shared__ u32 dynamic[];

// The sum of the values of this lane and those before it.
INLINE u32 warp_sum_to(u32 value) {
  for (int reach = 1; reach < 32; reach *= 2) {
    const u32 more = __shfl_up_sync(WARP, value, reach);
    if (threadIdx.x % 32 >= reach) value += more;
  }
  return value;
}

INLINE u32 warp_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(WARP, value);
#else
  return __shfl_sync(WARP, warp_sum_to(value), 31);
#endif
}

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
  for (u32 b = t; b <= count; b += blockDim.x) {
    buckets[b] = counts[b];
    if (b < count && counts[b + 1] != counts[b]) atomicAdd(log.totals + b, counts[b + 1] - counts[b]);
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

// For each warp of `each_record`, the way from a place in its joined runs to that place in the log.
__shared__ u32 all_shifts[32][32];

// Gives a job's records to `take`, a warp at a time, with whether each lane has one. A bucket has a run of records in
// each chunk. A warp lays up to 32 runs end to end, so its lanes are full however short they are.
template <class Take> INLINE void each_record(const Log &log, const Job &job, Take take) {
  const int ROUNDS = 4;
  const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32, up_to_lane = ~0u >> (31 - lane);
  const u32 chunks = job.end_chunk - job.first_chunk;
  u32 *const shifts = pinned(all_shifts[warp]);
  const u32 last = job.first_chunk + (u64)chunks * (warp + 1) / warps;
#pragma unroll 1
  for (u32 chunk = job.first_chunk + (u64)chunks * warp / warps + lane; chunk - lane < last; chunk += 32) {
    const u16 *starts = log.buckets + chunk * log.chunk + job.bucket;
    const u32 from = chunk < last ? __ldg(starts) : 0, length = chunk < last ? __ldg(starts + 1) - from : 0;
    const u32 joined = warp_sum_to(length) - length, total = __shfl_sync(WARP, joined + length, 31);
    const u32 rank = __popc(__ballot_sync(WARP, length) & up_to_lane);
    if (length) shifts[rank - 1] = chunk * log.chunk + from - joined;
    __syncwarp();

    const u32 *begun = shifts - 1;
    u32 ahead = length ? joined : ~0u;
#pragma unroll 1
    for (u32 at = lane; at - lane < total; at += 32 * ROUNDS) {
      u32 records[ROUNDS];
#pragma unroll
      for (int round = 0; round < ROUNDS; round++, ahead -= 32) {
        const u32 beginnings = warp_sum(ahead < 32 ? 1 << ahead : 0), place = at + 32 * round;
        const u32 *record = log.records + (begun[__popc(beginnings & up_to_lane)] + min(place, total - 1));
        // An ordered load keeps all the rounds' loads ahead of the first use.
        asm volatile("ld.relaxed.cta.global.u32 %0, [%1];" : "=r"(records[round]) : "l"(record));
        begun += __popc(beginnings);
      }
#pragma unroll
      for (int round = 0; round < ROUNDS; round++) take(at + 32 * round < total, records[round]);
    }
    __syncwarp();
  }
}

INLINE u32 weight_of(const Log &log, u32 record) { return (record & ((1 << log.shade_bits) - 1)) / COLORS + 1; }

#if GATHER
// Shared memory holds the colours as three times ten bits, then 32-bit sums: for each 32 bins, each channel's 32.
extern "C" __global__ void __launch_bounds__(1024, 1) gather(const Log log) {
  if (blockIdx.x >= log.totals[log.bucket_count]) return;
  const Job job = log.jobs[blockIdx.x];
  const u32 t = threadIdx.x, alpha = log.colors[0].w;
  u32 *const colors = pinned(dynamic), *const sums = colors + COLORS;
  u64 *const histogram = log.histogram + 4ull * job.bucket * log.bucket_bins;
#pragma unroll 1
  for (u32 i = t; i < COLORS; i += blockDim.x) {
    const ushort4 color = log.colors[i];
    colors[i] = color.x | color.y << 10 | color.z << 20;
  }
  for (u32 i = t; i < log.bucket_bins; i += blockDim.x) ((uint4 *)sums)[i] = make_uint4(0, 0, 0, 0);
  __syncthreads();

  auto place = [](u32 bin) { return bin + 3 * (bin & ~31); };
  if (log.opaque && 1 << log.shade_bits == COLORS && job.bucket_total <= ~0u / 1023) {
    // No sum can overflow.
    each_record(log, job, [&](bool has, u32 record) {
      if (!has) return;
      u32 *const at = sums + place(record / COLORS);
      const u32 color = colors[record % COLORS];
      atomicAdd(at, color & 1023), atomicAdd(at + 32, color >> 10 & 1023), atomicAdd(at + 64, color >> 20), atomicAdd(at + 96, alpha);
    });
  } else {
    each_record(log, job, [&](bool has, u32 record) {
      const u32 bin = record >> log.shade_bits, weight = has ? weight_of(log, record) : 0, color = colors[record % COLORS];
      const u32 parts[] = {color & 1023, color >> 10 & 1023, color >> 20, log.opaque ? alpha : log.colors[record % COLORS].w};
      u32 before[4];
#pragma unroll
      for (int c = 0; c < 4; c++) before[c] = atomicAdd(sums + place(bin) + 32 * c, parts[c] * weight);
      if ((int)(before[0] | before[1] | before[2] | before[3]) >= 0) return;
#pragma unroll
      for (int c = 0; c < 4; c++)
        if (before[c] + parts[c] * weight < before[c]) atomicAdd(histogram + 4 * bin + c, 1ull << 32);
    });
  }
  __syncthreads();

  for (u32 i = t; i < 4 * log.bucket_bins; i += blockDim.x)
    if (const u32 sum = sums[place(i / 4) + i % 4 * 32]) atomicAdd(histogram + i, (u64)sum);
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
  each_record(log, job, [&](bool has, u32 record) { add_records(log, has ? job.bucket : log.bucket_count, record); });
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

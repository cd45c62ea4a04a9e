// Adds a log of samples to the histogram. The bins are cut into buckets, and a log entry is a bucket and a record: the
// bin within the bucket, above the shade.
//
// `sort` orders each chunk of the log by bucket. `divide` cuts the buckets into jobs of about one size, so a hot bucket
// is shared among blocks. `gather` sums a job in shared memory and adds the result to the histogram. For buckets too
// large for that, `gather_far` adds straight to the histogram, whose few buckets in use then stay in the L2 cache.
// `scatter` adds an unsorted log.

struct alignas(16) Job { u32 bucket, first_chunk, end_chunk, log_lanes; };

struct Log {
  u32 *records;
  u16 *buckets;  // after `sort`, each chunk's part starts with where each bucket's records begin
  u32 *totals;   // for each bucket, and then the number of jobs
  Job *jobs;
  const ushort4 *colors;
  u64 *histogram, *tally;
  u32 entries, chunk, bucket_count, bucket_bins, shade_bits, job_goal, opaque;
};

// The sum of the values of this thread's predecessors in the block.
INLINE u32 sum_before(u32 value) {
  __shared__ u32 warp_sums[32];
  const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  u32 sum = value;
  for (int reach = 1; reach < 32; reach *= 2) {
    const u32 more = __shfl_up_sync(WARP, sum, reach);
    if (lane >= reach) sum += more;
  }
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  u32 earlier = lane < warp ? warp_sums[lane] : 0;
  for (int reach = 16; reach; reach /= 2) earlier += __shfl_xor_sync(WARP, earlier, reach);
  __syncthreads();
  return earlier + sum - value;
}

extern __shared__ u32 dynamic[];

// A block sorts one chunk in place. Shared memory holds the chunk, then a count for each bucket and one more.
KERNEL(1024) sort(const Log log) {
  const int LOADS = ENTRIES_PER_THREAD / 8;
  const u32 t = threadIdx.x, first = blockIdx.x * log.chunk, entries = min(log.chunk, log.entries - first);
  u32 *const sorted = dynamic, *const counts = dynamic + log.chunk, *const records = log.records + first;
  u16 *const buckets = log.buckets + first;

  uint4 loaded[LOADS];
#pragma unroll
  for (int i = 0; i < LOADS; i++) {
    const u32 at = (i * blockDim.x + t) * 8;
    loaded[i] = at < entries ? __ldcs((const uint4 *)(buckets + at)) : make_uint4(~0u, ~0u, ~0u, ~0u);
  }
  if (t * ENTRIES_PER_THREAD < entries) asm volatile("prefetch.global.L2 [%0];" ::"l"(records + t * ENTRIES_PER_THREAD));
  for (u32 b = t; b <= log.bucket_count; b += blockDim.x) counts[b] = 0;
  __syncthreads();

  u32 places[ENTRIES_PER_THREAD];  // the bucket, and above it the rank in the bucket
#pragma unroll
  for (int i = 0; i < ENTRIES_PER_THREAD; i++) {
    const u32 pair = (&loaded[i / 8].x)[i / 2 % 4], bucket = i % 2 ? pair >> 16 : pair & 0xffff;
    places[i] = ~0u;
    if (bucket < log.bucket_count) places[i] = atomicAdd(counts + bucket, 0x10000) | bucket;
  }
  __syncthreads();

  const u32 each = (log.bucket_count / blockDim.x + 1) | 1, end = min((t + 1) * each, log.bucket_count + 1);
  u32 sum = 0;
  for (u32 b = t * each; b < end; b++) sum += counts[b] >> 16;
  sum = sum_before(sum);
  for (u32 b = t * each; b < end; b++) {
    const u32 count = counts[b] >> 16;
    counts[b] = sum;
    sum += count;
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < 2 * LOADS; i++) {
    const u32 at = (i / 2 * blockDim.x + t) * 8 + i % 2 * 4;
    const uint4 four = *(const uint4 *)(records + min(at, entries - 4));
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const u32 place = places[4 * i + k];
      if (place != ~0u) sorted[counts[place & 0xffff] + (place >> 16)] = (&four.x)[k];
    }
  }
  for (u32 b = t; b <= log.bucket_count; b += blockDim.x) {
    buckets[b] = counts[b];
    if (b < log.bucket_count && counts[b + 1] != counts[b]) atomicAdd(log.totals + b, counts[b + 1] - counts[b]);
  }
  __syncthreads();
  for (u32 i = t; 4 * i < counts[log.bucket_count]; i += blockDim.x) ((uint4 *)records)[i] = ((uint4 *)sorted)[i];
}

// One block lists the jobs, in order of bucket, and clears the totals. There are at most `job_goal` more than buckets.
KERNEL(1024) divide(const Log log) {
  __shared__ u32 plotted;
  const u32 t = threadIdx.x, chunks = (log.entries + log.chunk - 1) / log.chunk;
  const u32 each = log.bucket_count / 1024 + 1, end = min((t + 1) * each, log.bucket_count);
  u32 sum = 0;
  for (u32 b = t * each; b < end; b++) sum += log.totals[b];
  sum += sum_before(sum);
  if (t == 1023) atomicAdd(log.tally + 2, (u64)(plotted = sum));
  __syncthreads();

  const u32 size = max(plotted / log.job_goal + 1, 1 << 14);
  auto parts = [&](u32 b) { return min((log.totals[b] + size - 1) / size, chunks); };
  u32 job = 0;
  for (u32 b = t * each; b < end; b++) job += parts(b);
  job = sum_before(job);
  for (u32 b = t * each; b < end; b++) {
    // Two rounds of the lanes should cover most of a bucket's runs.
    const u32 count = parts(b), log_lanes = min(32 - __clz((u32)((u64)log.totals[b] * 5 / 8 / chunks)), 5);
    for (u32 part = 0; part < count; part++)
      log.jobs[job++] = {b, (u32)((u64)chunks * part / count), (u32)((u64)chunks * (part + 1) / count), log_lanes};
    log.totals[b] = 0;
  }
  if (t == 1023) log.totals[log.bucket_count] = job;
}

// Gives each of a job's records to one of `readers`. A few neighbours share each run, and several runs are in flight.
template <class Add> INLINE void each_record(const Log &log, const Job &job, u32 reader, u32 readers, Add add) {
  const int RUNS = 4;
  const u32 lanes = 1 << job.log_lanes, teams = readers >> job.log_lanes;
  for (u32 chunk = job.first_chunk + (reader >> job.log_lanes); chunk < job.end_chunk; chunk += RUNS * teams) {
    u32 at[RUNS], end[RUNS];
#pragma unroll
    for (int run = 0; run < RUNS; run++) {
      const u32 first = (chunk + run * teams) * log.chunk;
      at[run] = end[run] = 0;
      if (chunk + run * teams < job.end_chunk) {
        at[run] = first + log.buckets[first + job.bucket] + (reader & (lanes - 1));
        end[run] = first + log.buckets[first + job.bucket + 1];
      }
    }
    for (bool more = true; more;) {
      u32 records[RUNS][2];
#pragma unroll
      for (int i = 0; i < 2 * RUNS; i++)
        if (at[i / 2] + i % 2 * lanes < end[i / 2]) records[i / 2][i % 2] = __ldg(log.records + at[i / 2] + i % 2 * lanes);
      more = false;
#pragma unroll
      for (int i = 0; i < 2 * RUNS; i++) {
        if (at[i / 2] < end[i / 2]) add(records[i / 2][i % 2]);
        at[i / 2] += lanes;
        more |= i % 2 && at[i / 2] < end[i / 2];
      }
    }
  }
}

INLINE u32 weight_of(const Log &log, u32 record) { return (record & ((1 << log.shade_bits) - 1)) / COLORS + 1; }

// Shared memory holds the colours as three times ten bits, then a plane of 32-bit sums for each channel.
KERNEL(1024) gather(const Log log) {
  if (blockIdx.x >= log.totals[log.bucket_count]) return;
  const Job job = log.jobs[blockIdx.x];
  const u32 t = threadIdx.x, pitch = log.bucket_bins + 8, alpha = log.colors[0].w;
  u32 *const colors = dynamic, *const sums = dynamic + COLORS;
  u64 *const histogram = log.histogram + 4ull * job.bucket * log.bucket_bins;
  for (u32 i = t; i < COLORS; i += blockDim.x) {
    const ushort4 color = log.colors[i];
    colors[i] = color.x | color.y << 10 | color.z << 20;
  }
  for (u32 i = t; i < pitch; i += blockDim.x) ((uint4 *)sums)[i] = make_uint4(0, 0, 0, 0);
  __syncthreads();

  each_record(log, job, t, blockDim.x, [&](u32 record) {
    const u32 bin = record >> log.shade_bits, weight = weight_of(log, record), color = colors[record % COLORS];
    const u32 parts[] = {color & 1023, color >> 10 & 1023, color >> 20, log.opaque ? alpha : log.colors[record % COLORS].w};
    u32 before[4];
#pragma unroll
    for (int c = 0; c < 4; c++) before[c] = atomicAdd(sums + c * pitch + bin, parts[c] * weight);
    if ((int)(before[0] | before[1] | before[2] | before[3]) < 0) {
#pragma unroll
      for (int c = 0; c < 4; c++)
        if (before[c] + parts[c] * weight < before[c]) atomicAdd(histogram + 4 * bin + c, 1ull << 32);
    }
  });
  __syncthreads();

  for (u32 i = t; i < 4 * log.bucket_bins; i += blockDim.x)
    if (const u32 sum = sums[i % 4 * pitch + i / 4]) atomicAdd(histogram + i, (u64)sum);
}

// Four neighbouring threads add one record, a channel each, which the memory system takes as one request.
INLINE void add_channel(const Log &log, u32 bucket, u32 record) {
  const u32 channel = threadIdx.x % 4, color = __ldg((const u16 *)log.colors + record % COLORS * 4 + channel);
  const u32 bin = bucket * log.bucket_bins + (record >> log.shade_bits);
  atomicAdd(log.histogram + 4ull * bin + channel, (u64)(color * weight_of(log, record)));
}

KERNEL(1024) gather_far(const Log log) {
  if (blockIdx.x >= log.totals[log.bucket_count]) return;
  const Job job = log.jobs[blockIdx.x];
  each_record(log, job, threadIdx.x / 4, blockDim.x / 4, [&](u32 record) { add_channel(log, job.bucket, record); });
}

KERNEL(1024) scatter(const Log log) {
  u32 plotted = 0;
#pragma unroll 4
  for (u32 at = (blockIdx.x * blockDim.x + threadIdx.x) / 4; at < log.entries; at += gridDim.x * blockDim.x / 4) {
    const u32 bucket = __ldcs(log.buckets + at), record = __ldcs(log.records + at);
    if (bucket < log.bucket_count) add_channel(log, bucket, record);
    plotted += bucket < log.bucket_count && threadIdx.x % 4 == 0;
  }
  plotted += sum_before(plotted);
  if (threadIdx.x == blockDim.x - 1) atomicAdd(log.tally + 2, (u64)plotted);
}

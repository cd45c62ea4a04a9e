// The chaos game, around one genome's generated code: `start`, `move` and `step`, and the constants in capitals.
// `src/render/code.rs` says what they compute. A thread steps one orbit at a time and logs each sample, in the form that
// `plot.cu` reads.

struct alignas(16) Tick { u32 key, slice, live_from, live_count; };

struct Course {
  const Quad *numbers;
  const real *pool;
  const Tick *ticks;
  real *orbits;  // the kept planes, between launches
  u32 *records;
  u16 *buckets;
  u64 *tally;
  u32 first_orbit, first_step, end_step;
  u32 center_row, rows, first_bin;
  u32 bucket_bins, bucket_magic, shade_bits;
};

#if REGROUP
// Sorts the block's orbits by the path that each takes next, so that most warps run a single path.
// `counts` is zero on entry, and `next_counts` on return.
INLINE void regroup(real *kept, u32 path, u32 *counts, u32 *next_counts) {
  const int QUADS = (CARRIED_COUNT + 3) / 4;
  __shared__ Quad parcels[QUADS][THREADS];
  const u32 t = threadIdx.x, lane = t % 32, group = path % (1 << GROUP_BITS);

  u32 peers = WARP;
#pragma unroll
  for (int bit = 0; bit < GROUP_BITS; bit++) {
    const bool set = group >> bit & 1;
    const u32 votes = __ballot_sync(WARP, set);
    peers &= set ? votes : ~votes;
  }
  const u32 leader = 31 - __clz(peers), rank = __popc(peers >> lane) - 1;
  u32 first = 0;
  if (rank == 0) first = atomicAdd(counts + group, __popc(peers));
  first = __shfl_sync(WARP, first, leader);
  __syncthreads();

  if (t < 32) next_counts[t] = 0;
  u32 before = lane ? counts[lane - 1] : 0;
#pragma unroll
  for (int reach = 1; reach + 1 < (1 << GROUP_BITS); reach *= 2) {
    const u32 more = __shfl_up_sync(WARP, before, reach);
    if (lane >= reach) before += more;
  }
  const u32 place = __shfl_sync(WARP, before, group) + first + rank;

  // The next xform travels in the tag's unused high bits.
  Quad parcel[QUADS] = {};
  kept[TAG] = word(bits(kept[TAG]) + (bits(kept[NEXT]) << NEXT_SHIFT));
#define PACK(at_, plane) parcel[at_ / 4].at[at_ % 4] = kept[plane];
  EACH_CARRIED(PACK)
#pragma unroll
  for (int i = 0; i < QUADS; i++) parcels[i][place] = parcel[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < QUADS; i++) parcel[i] = parcels[i][t];
#define UNPACK(at_, plane) kept[plane] = parcel[at_ / 4].at[at_ % 4];
  EACH_CARRIED(UNPACK)
  kept[NEXT] = word(bits(kept[TAG]) >> NEXT_SHIFT);
  kept[TAG] = word(bits(kept[TAG]) % (1 << NEXT_SHIFT));
}
#endif

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS) iterate(const Course course) {
  const u32 t = threadIdx.x, thread = blockIdx.x * THREADS + t, threads = gridDim.x * THREADS;
  const u32 first_orbit = course.first_orbit + blockIdx.x * THREADS;
  real planes[MOVED_PLANES + KEPT_PLANES] = {}, *const kept = planes + MOVED_PLANES;
#if REGROUP
  __shared__ u32 counts[2][32];
  if (t < 64) counts[t / 32][t % 32] = 0;
#endif
#if CACHES_XFORMS
  __shared__ Quad cached[XFORMS * XFORM_QUADS];
#endif

  if (course.first_step == 0) {
    const Tick tick = course.ticks[0];
    const u32 shared[] = {tick.key + first_orbit};
    real blank[KEPT_PLANES] = {};
    blank[TAG] = word(t << SLOT_SHIFT);
    start(blank, kept, course.numbers + tick.slice * SLICE_QUADS, shared, course.pool);
  } else {
    kept[NEXT] = course.orbits[thread];
#define LOAD(at, plane) kept[plane] = course.orbits[(size_t)(at + 1) * threads + thread];
    EACH_CARRIED(LOAD)
  }

  u32 bad = 0, hidden = 0, entry = thread, now = course.first_step;
  Tick tick = course.ticks[now];
  while (now < course.end_step) {
    const u32 slice = tick.slice;
    const Quad *numbers = course.numbers + (size_t)slice * SLICE_QUADS, *xforms = numbers + XFORMS_AT;
    __syncthreads();
#if CACHES_XFORMS
    for (u32 i = t; i < XFORMS * XFORM_QUADS; i += THREADS) cached[i] = xforms[i];
    xforms = cached;
    __syncthreads();
#endif
    Quad common[XFORMS_AT - STEP_AT];
#pragma unroll
    for (int i = 0; i < XFORMS_AT - STEP_AT; i++) common[i] = numbers[STEP_AT + i];

    do {
      const u32 shared[] = {tick.key + first_orbit, tick.live_from - first_orbit, tick.live_count,
                            course.center_row,      course.rows,                  course.first_bin};
      tick = course.ticks[++now];
#define XFORM (xforms + (XFORMS > 1 ? bits(kept[NEXT]) : 0) * XFORM_QUADS)
#define PATH bits(XFORM[XFORM_QUADS - 1].at[3])
#if REGROUP
      regroup(kept, PATH, counts[now % 2], counts[~now % 2]);
#endif
      move(PATH, kept, planes, XFORM, shared, course.pool);
      __syncwarp();
      real stepped[KEPT_PLANES];
      step(planes, stepped, common, shared, course.pool);
      kept[NEXT] = stepped[NEXT];
#define KEEP(at, plane) kept[plane] = stepped[plane];
      EACH_CARRIED(KEEP)

      // A miss gives a bucket beyond the last.
      const u32 bin = bits(stepped[BIN]), bucket = __umulhi(bin / 64, course.bucket_magic);
      bad += bin == BAD;
      hidden += bin == HIDDEN;
      __stcs(course.buckets + entry, (u16)min(bucket, 0xffff));
      __stcs(course.records + entry, (bin - bucket * course.bucket_bins) << course.shade_bits | bits(stepped[SHADE]));
      entry += threads;
    } while (now < course.end_step && tick.slice == slice);
  }

  course.orbits[thread] = kept[NEXT];
#define SAVE(at, plane) course.orbits[(size_t)(at + 1) * threads + thread] = kept[plane];
  EACH_CARRIED(SAVE)
  for (int reach = 16; reach; reach /= 2) {
    bad += __shfl_xor_sync(WARP, bad, reach);
    hidden += __shfl_xor_sync(WARP, hidden, reach);
  }
  if (t % 32 == 0 && bad) atomicAdd(course.tally + 0, (u64)bad);
  if (t % 32 == 0 && hidden) atomicAdd(course.tally + 1, (u64)hidden);
}

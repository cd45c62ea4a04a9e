// The chaos game, around one genome's generated code: `start`, `move` and `step`, and the constants in capitals.
// `src/render/code.rs` says what they compute. A thread steps one orbit at a time and logs each sample, in the form that
// `plot.cu` reads.

// What holds from a step until step `end`.
struct alignas(16) Spell { u32 end, slice, live_from, live_count; };

struct Course {
  const Quad *numbers;
  const real *pool;
  const u32 *keys;
  const Spell *spells;
  real *orbits;  // the kept planes, between launches
  u32 *records;
  u16 *buckets;
  u64 *tally;
  u32 first_orbit, first_step, end_step;
  u32 center_row, rows, first_bin, nowhere;
  u32 bucket_magic, bin_factor, bucket_factor;
};

// In shared memory, lanes that read whole quads of more than eight xforms collide. Single values, with the xforms an odd
// distance apart, do not.
#define SKEW (CACHES_NUMBERS && XFORMS > 8)
const int XFORM_VALUES = 4 * XFORM_QUADS + SKEW;
struct alignas(SKEW ? sizeof(real) : 16) XformQuad { real at[4]; };

#if REGROUP
struct Exchange {
  static const int QUADS = (CARRIED_COUNT + 3) / 4;
  Quad parcels[QUADS][THREADS];
  u32 counts[2][64];  // for even and odd steps: 32 zeros, then a count for each group of paths
};

// Sorts the block's orbits by the path that each takes next, so that most warps run a single path.
INLINE void regroup(real *kept, u32 path, Exchange &exchange, u32 parity) {
  const int QUADS = Exchange::QUADS;
  const u32 t = threadIdx.x, lane = t % 32, group = path % (1 << GROUP_BITS);
  u32 *const counts = exchange.counts[parity] + 32;

  u32 peers = WARP;
#pragma unroll
  for (int bit = 0; bit < GROUP_BITS; bit++) {
    const bool set = group >> bit & 1;
    const u32 votes = __ballot_sync(WARP, set);
    peers &= set ? votes : ~votes;
  }
  const u32 rank = __popc(peers >> lane) - 1;
  u32 first = 0;
  if (rank == 0) first = atomicAdd(counts + group, __popc(peers));
  u32 place = __shfl_sync(WARP, first, 31 - __clz(peers)) + rank;
  __syncthreads();

  exchange.counts[parity ^ 1][32 + lane] = 0;
#if GROUP_BITS <= 2
#pragma unroll
  for (int back = 1; back < 1 << GROUP_BITS; back++) place += counts[(int)group - back];
#else
  u32 before = counts[(int)lane - 1];
#pragma unroll
  for (int reach = 1; reach < 1 << GROUP_BITS; reach *= 2) {
    const u32 more = __shfl_up_sync(WARP, before, reach);
    if (lane >= reach) before += more;
  }
  place += __shfl_sync(WARP, before, group);
#endif

  // The next xform travels in the tag's unused high bits.
  Quad parcel[QUADS] = {};
  kept[TAG] = word(bits(kept[TAG]) + (bits(kept[NEXT]) << NEXT_SHIFT));
#define PACK(at_, plane) parcel[at_ / 4].at[at_ % 4] = kept[plane];
  EACH_CARRIED(PACK)
#pragma unroll
  for (int i = 0; i < QUADS; i++) exchange.parcels[i][place] = parcel[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < QUADS; i++) parcel[i] = exchange.parcels[i][t];
#define UNPACK(at_, plane) kept[plane] = parcel[at_ / 4].at[at_ % 4];
  EACH_CARRIED(UNPACK)
  kept[NEXT] = word(bits(kept[TAG]) >> NEXT_SHIFT);
  kept[TAG] = word(bits(kept[TAG]) % (1 << NEXT_SHIFT));
}
#endif

// A step is one long chain of dependent instructions, so many resident threads are worth a few spilled registers.
const int RESIDENT_THREADS = DOUBLE || __CUDA_ARCH__ == 750 ? 1024 : 1536;

extern "C" __global__ void __launch_bounds__(THREADS, THREADS < 128 ? 16 : RESIDENT_THREADS / THREADS) iterate(const Course course) {
  const u32 t = threadIdx.x, thread = blockIdx.x * THREADS + t, threads = gridDim.x * THREADS;
  const u32 first_orbit = course.first_orbit + blockIdx.x * THREADS;
  real planes[MOVED_PLANES + KEPT_PLANES] = {}, *const kept = planes + MOVED_PLANES;
#if REGROUP
  __shared__ Exchange exchange_storage;
  Exchange &exchange = *pinned(&exchange_storage);
  for (u32 i = t; i < 128; i += THREADS) exchange.counts[i / 64][i % 64] = 0;
#endif
#if CACHES_NUMBERS
  __shared__ Quad cache_storage[SLICE_QUADS + SKEW * XFORMS];
  real *const cached = pinned(cache_storage)->at;
#endif

  if (course.first_step == 0) {
    const u32 shared[] = {course.keys[0] + first_orbit};
    real blank[KEPT_PLANES] = {};
    blank[TAG] = word(t << SLOT_SHIFT);
    start(blank, kept, course.numbers + course.spells[0].slice * SLICE_QUADS, shared, course.pool);
  } else {
    kept[NEXT] = course.orbits[thread];
#define LOAD(at, plane) kept[plane] = course.orbits[(size_t)(at + 1) * threads + thread];
    EACH_CARRIED(LOAD)
  }

  u32 bad = 0, hidden = 0, entry = blockIdx.x * (course.end_step - course.first_step) * THREADS + t;
  for (u32 now = course.first_step; now < course.end_step;) {
    const Spell spell = course.spells[now];
    const Quad *numbers = course.numbers + (size_t)spell.slice * SLICE_QUADS;
    __syncthreads();
#if CACHES_NUMBERS
    for (int i = t; i < 4 * SLICE_QUADS; i += THREADS)
      cached[i + SKEW * (max(i / 4 - XFORMS_AT, 0) / XFORM_QUADS)] = numbers->at[i];
    numbers = (const Quad *)cached;
    __syncthreads();
#endif
    const u32 end = min(spell.end, course.end_step), live_from = spell.live_from - first_orbit;
#pragma unroll 1
    for (; now < end; now++, entry += THREADS) {
      const u32 shared[] = {__ldg(course.keys + now) + first_orbit, live_from, spell.live_count, course.center_row,
                            course.rows, course.first_bin, course.nowhere};
#define XFORM ((const XformQuad *)(numbers[XFORMS_AT].at + (XFORMS > 1 ? bits(kept[NEXT]) : 0) * XFORM_VALUES))
#define PATH bits(XFORM[XFORM_QUADS - 1].at[3])
#if REGROUP
      regroup(kept, PATH, exchange, now % 2);
#endif
      move(PATH, kept, planes, XFORM, shared, course.pool);
      real stepped[KEPT_PLANES] = {};
      step(planes, stepped, numbers + STEP_AT, shared, course.pool);
      kept[NEXT] = stepped[NEXT];
#define KEEP(at, plane) kept[plane] = stepped[plane];
      EACH_CARRIED(KEEP)

      if (truth(stepped[BAD])) bad++;
      if (truth(stepped[HIDDEN])) hidden++;
      const u32 bin = bits(stepped[BIN]), bucket = __umulhi(bin / 64, course.bucket_magic);
      __stcs(course.buckets + entry, (u16)bucket);
      __stcs(course.records + entry, bin * course.bin_factor + bits(stepped[SHADE]) + bucket * course.bucket_factor);
    }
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

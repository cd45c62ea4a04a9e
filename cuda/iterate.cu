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
#define SKEW (CACHES_NUMBERS && !REGROUP && XFORMS > 8)
const int XFORM_VALUES = 4 * XFORM_QUADS + SKEW;
struct alignas(SKEW ? sizeof(real) : 16) XformQuad { real at[4]; };

#if REGROUP
struct Exchange {
  static const int QUADS = (CARRIED_COUNT + 3) / 4;
  Quad parcels[QUADS][THREADS];
  u32 counts[32];  // for each group of paths, the orbits of all earlier groups, above its own. They are never cleared.
};

// Sorts the block's orbits by the path that each takes next, so that most warps run a single path. Each lane keeps the
// count of one group, and `counted` is what that was after the last step.
INLINE void regroup(real *kept, u32 path, Exchange &exchange, u32 &counted) {
  const int QUADS = Exchange::QUADS;
  const u32 t = threadIdx.x, lane = t % 32, group = path % (1 << GROUP_BITS);
  u32 members = WARP, earlier = 0;
#pragma unroll
  for (int bit = GROUP_BITS - 1; bit >= 0; bit--) {
    const u32 votes = __ballot_sync(WARP, path >> bit & 1), own = -(lane >> bit & 1);
    earlier |= members & ~votes & own;
    members &= ~(votes ^ own);
  }
  const u32 before = atomicAdd(exchange.counts + lane, __popc(earlier) * 0x10000 + __popc(members)) - counted;
  const u32 rank = __popc(__shfl_sync(WARP, members, group) & lanes_before());
  __syncthreads();
  const u32 count = exchange.counts[lane];
  const u32 place = __shfl_sync(WARP, (count - counted) / 0x10000 + before % 0x10000, group) + rank;
  counted = count;

  // The next xform travels in the tag's unused bits.
  const u32 NEXT_BITS = (1 << RETRY_SHIFT) - (1 << NEXT_SHIFT);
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
  kept[NEXT] = word((bits(kept[TAG]) & NEXT_BITS) >> NEXT_SHIFT);
  kept[TAG] = word(bits(kept[TAG]) & ~NEXT_BITS);
}
#endif

// A value that all lanes have, put in one of the warp's 63 uniform registers. Without this, each step would load it again.
#if __CUDA_ARCH__ >= 800
INLINE u32 held(u32 value) { return __reduce_or_sync(WARP, value); }
#define HOLDS (!DOUBLE && XFORMS_AT - STEP_AT <= 10)
#else
INLINE u32 held(u32 value) { return value; }
#define HOLDS false
#endif

// A step is one long chain of dependent instructions, so many resident threads are worth a few spilled registers. Blocks
// that regroup also wait at barriers, so they take all that the multiprocessor holds if their orbits are small.
const int MOST_THREADS = __CUDA_ARCH__ == 750 ? 1024 : __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 ? 2048 : 1536;
const int WANTED_THREADS = DOUBLE ? 1024 : REGROUP && CARRIED_COUNT <= 4 ? 2048 : 1536;
const int RESIDENT_THREADS = WANTED_THREADS < MOST_THREADS ? WANTED_THREADS : MOST_THREADS;

extern "C" __global__ void __launch_bounds__(THREADS, THREADS < 128 ? 16 : RESIDENT_THREADS / THREADS) iterate(const Course course) {
  const u32 t = threadIdx.x, thread = blockIdx.x * THREADS + t, threads = gridDim.x * THREADS;
  const u32 first_orbit = course.first_orbit + blockIdx.x * THREADS;
  real planes[MOVED_PLANES + KEPT_PLANES] = {}, *const kept = planes + MOVED_PLANES;
#if REGROUP
  __shared__ Exchange exchange_storage;
  Exchange &exchange = *pinned(&exchange_storage);
  u32 counted = exchange.counts[t % 32] = 0;
#endif
#if CACHES_NUMBERS
  __shared__ Quad cache_storage[SLICE_QUADS + SKEW * XFORMS];
  real *const cached = pinned(cache_storage)->at;
#endif

  if (course.first_step == 0) {
    const u32 shared[] = {course.keys[0] + first_orbit, 0, 0, 0, 0, 0, 0, course.keys[0]};
    real blank[KEPT_PLANES] = {};
    blank[TAG] = word(t << SLOT_SHIFT);
    start(blank, kept, course.numbers + course.spells[0].slice * SLICE_QUADS, shared, course.pool);
  } else {
    kept[NEXT] = course.orbits[thread];
#define LOAD(at, plane) kept[plane] = course.orbits[(size_t)(at + 1) * threads + thread];
    EACH_CARRIED(LOAD)
  }

  const u32 center_row = held(course.center_row), rows = held(course.rows), first_bin = held(course.first_bin);
  const u32 nowhere = held(course.nowhere), bucket_magic = held(course.bucket_magic);
  const u32 bin_factor = held(course.bin_factor), bucket_factor = held(course.bucket_factor), salt = held(first_orbit);
  u32 hidden = 0, entry = blockIdx.x * (course.end_step - course.first_step) * THREADS + t;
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
    Quad step_numbers[XFORMS_AT - STEP_AT];
#pragma unroll
    for (int i = 0; i < 4 * (XFORMS_AT - STEP_AT); i++)
      if (HOLDS) step_numbers[i / 4].at[i % 4] = word(held(bits(numbers[STEP_AT + i / 4].at[i % 4])));
    const auto slot = [&](u32 orbit) { return min(max(orbit, first_orbit) - first_orbit, THREADS) << SLOT_SHIFT; };
    const u32 end = held(min(spell.end, course.end_step)), live_from = held(slot(spell.live_from));
    const u32 live_count = held(slot(spell.live_from + spell.live_count) - live_from);
#pragma unroll 1
    for (; now < end; now++, entry += THREADS) {
      const u32 key = __ldg(course.keys + now);
      const u32 shared[] = {key + salt, live_from, live_count, center_row, rows, first_bin, nowhere, key};
#define XFORM ((const XformQuad *)(numbers[XFORMS_AT].at + (XFORMS > 1 ? bits(kept[NEXT]) : 0) * XFORM_VALUES))
#define PATH (PATHS == XFORMS ? bits(kept[NEXT]) : bits(XFORM[XFORM_QUADS - 1].at[3]))
#if REGROUP
      regroup(kept, PATH, exchange, counted);
#endif
      roll(kept, kept, numbers, shared, course.pool);
      kept[DICE] = word(pinned(bits(kept[DICE])));
      move(PATH, kept, planes, XFORM, shared, course.pool);
      real stepped[KEPT_PLANES] = {};
      step(planes, stepped, HOLDS ? step_numbers : numbers + STEP_AT, shared, course.pool);
      kept[NEXT] = stepped[NEXT], kept[BAD] = stepped[BAD];
#define KEEP(at, plane) kept[plane] = stepped[plane];
      EACH_CARRIED(KEEP)

      if (truth(stepped[HIDDEN])) hidden++;
      const u32 bin = bits(stepped[BIN]), bucket = __umulhi(bin / 64, bucket_magic);
      __stcs(course.buckets + entry, (u16)bucket);
      __stcs(course.records + entry, bin * bin_factor + bits(stepped[SHADE]) + bucket * bucket_factor);
    }
  }

  course.orbits[thread] = kept[NEXT];
#define SAVE(at, plane) course.orbits[(size_t)(at + 1) * threads + thread] = kept[plane];
  EACH_CARRIED(SAVE)
  const u32 bad = warp_sum(bits(kept[BAD]));
  hidden = warp_sum(hidden);
  if (t % 32 == 0 && bad) atomicAdd(course.tally + 0, (u64)bad);
  if (t % 32 == 0 && hidden) atomicAdd(course.tally + 1, (u64)hidden);
}

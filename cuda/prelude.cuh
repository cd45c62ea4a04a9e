// What generated code is written in. `src/trace/prim.rs` and `src/trace/width.rs` say what each must compute.
// DOUBLE is defined above.

typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define INLINE static __device__ __forceinline__
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
const u32 WARP = ~0u;

#if DOUBLE
typedef double real;
typedef u64 real_bits;
typedef long long signed_bits;
const int FRACTION_BITS = 52;
INLINE real_bits to_bits(real x) { return __double_as_longlong(x); }
INLINE real from_bits(real_bits x) { return __longlong_as_double(x); }
#else
typedef float real;
typedef u32 real_bits;
typedef int signed_bits;
const int FRACTION_BITS = 23;
INLINE real_bits to_bits(real x) { return __float_as_uint(x); }
INLINE real from_bits(real_bits x) { return __uint_as_float(x); }
#endif

// Hoisted values come in fours, so that neighbours are loaded together.
struct alignas(16) Quad { real at[4]; };

// The same value, or pointer to shared memory, which the compiler must now keep and not work out again at each use.
INLINE u32 pinned(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}
template <class T> INLINE T *pinned(T *shared) { return (T *)__cvta_shared_to_generic(pinned(__cvta_generic_to_shared(shared))); }

// The assembler turns a short branch into predicated instructions, which all lanes pay for, unless it holds a loop.
INLINE void stay_a_branch() {
#pragma unroll 1
  while (clock() == 0) {}
}

INLINE u32 lanes_before() {
  u32 lanes;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes));
  return lanes;
}

// The sum of the values of this lane and those before it.
INLINE u32 warp_sum_to(u32 value) {
#pragma unroll
  for (int reach = 1; reach < 32; reach *= 2)
    asm volatile("{ .reg .pred p; .reg .u32 more; shfl.sync.up.b32 more|p, %0, %1, 0, ~0; @p add.u32 %0, %0, more; }"
        : "+r"(value) : "r"(reach));
  return value;
}

INLINE u32 warp_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(WARP, value);
#else
  return __shfl_sync(WARP, warp_sum_to(value), 31);
#endif
}

INLINE real infinity() { return __uint_as_float(0x7f800000); }
INLINE real not_a_number() { return __uint_as_float(0x7fc00000); }

// A real also carries an integer or a truth value, as its bits.
INLINE real word(u32 x) { return from_bits(x); }
INLINE u32 bits(real x) { return (u32)to_bits(x); }
INLINE real mask(bool x) { return from_bits(-(real_bits)x); }
INLINE bool truth(real x) { return (signed_bits)to_bits(x) < 0; }

INLINE u32 floor_int(real x) { return (int)floor(fmin(fmax(x, (real)-2147483648.0), (real)2147483520.0)); }
INLINE u32 floor_near(real x) { return DOUBLE ? floor_int(x) : __float_as_uint(__fadd_rd(x, 12582912)) - 0x4b400000; }
INLINE u32 index_int(real x, real last) { return (int)fmin(fmax(x, (real)0), last); }
INLINE u32 remainder_int(u32 a, u32 b) { return b + 1 <= 1 ? 0 : (int)a % (int)b; }

INLINE u32 scramble(u32 x) {
  x = (x ^ (x >> 16)) * 0x21f0aaad;
  return (x ^ (x >> 15)) * 0x735a2d97;
}

INLINE real flip(real x, real a, real b) { return from_bits(to_bits(x) ^ ((to_bits(a) ^ to_bits(b)) << (8 * sizeof(real) - 1))); }
INLINE real pow2(real x) { return from_bits((to_bits(x) << FRACTION_BITS) + to_bits(1)); }
INLINE signed_bits binade(real x) { return (signed_bits)(to_bits(x) - to_bits((real)2 / 3)) >> FRACTION_BITS; }
INLINE real mantissa(real x) { return from_bits(to_bits(x) - ((real_bits)binade(x) << FRACTION_BITS)); }
INLINE real exponent(real x) { return (int)binade(x); }

#if DOUBLE
INLINE real quotient(real a, real b) { return a / b; }
INLINE real ln_or(real x, real value) {
  const real least = 0x1p-1022;
  return x >= least ? (x == infinity() ? x : value) : fabs(x) < least ? -infinity() : not_a_number();
}
#else
// One Newton step rounds the hardware's estimate correctly: it is how the compiler makes `__frcp_rn` of a normal number.
// For zero and infinity the error is NaN, which `min` drops.
INLINE real quotient(real a, real b) {
  asm("{ .reg .f32 r, e;\n"
      "rcp.approx.ftz.f32 r, %0; neg.f32 e, %0; fma.rn.ftz.f32 e, e, r, 0f3F800000;\n"
      "min.f32 e, e, 0f3F800000; fma.rn.ftz.f32 %0, r, e, r; }" : "+f"(b));
  return a * b;
}

// The hardware's logarithm has the right limits, and is otherwise scaled to nothing.
INLINE real ln_or(real x, real value) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return fma(x, 0x1p-149f, value);
}
#endif

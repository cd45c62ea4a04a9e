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

// The same pointer to shared memory, which the compiler must now keep and not work out again at each use.
template <class T> INLINE T *pinned(T *shared) {
  u32 address = __cvta_generic_to_shared(shared);
  asm volatile("" : "+r"(address));
  return (T *)__cvta_shared_to_generic(address);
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

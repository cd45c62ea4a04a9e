//! Picks the CPU's widest instruction set at run time. Every level gives the same bits.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// What the build's target always has: SSE2 with fma in software, or NEON.
    Baseline,
    Avx2,
    Avx512,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["baseline", "avx2", "avx512"][self as usize]
    }

    /// The levels that this CPU has, narrowest first.
    pub fn available() -> Vec<Level> {
        let mut levels = vec![Level::Baseline];
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("fma") && has!("bmi2") && has!("popcnt");
            let avx512 = avx2 && has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw");
            levels.extend(avx2.then_some(Level::Avx2).into_iter().chain(avx512.then_some(Level::Avx512)));
        }
        levels
    }

    /// The level in use: the widest, or the available one that `FLAMEKILN_SIMD` names.
    pub fn current() -> Level {
        static CURRENT: LazyLock<Level> = LazyLock::new(|| {
            let (levels, wanted) = (Level::available(), std::env::var("FLAMEKILN_SIMD").unwrap_or_default());
            levels.iter().copied().find(|level| level.name() == wanted).unwrap_or(levels[levels.len() - 1])
        });
        *CURRENT
    }
}

/// Marks a loop whose body is already vector operations. The compiler would otherwise unroll it, which slows short
/// loops, or with AVX-512 vectorise across its rounds, with gathers and scatters that are several times slower.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}

/// A function that is compiled for each level. Mark it and what it calls `#[inline(always)]`.
pub(super) trait Routine<A, B> {
    unsafe fn run(a: &A, b: &B) -> bool;
}

macro_rules! levels {
    ($($level:ident $module:ident $features:literal)*) => {
        $(
            #[cfg(target_arch = "x86_64")]
            mod $module {
                #[target_feature(enable = $features)]
                pub fn call<T>(body: impl FnOnce() -> T) -> T {
                    body()
                }

                #[target_feature(enable = $features)]
                pub unsafe fn run<A, B, F: super::Routine<A, B>>(a: &A, b: &B) -> bool {
                    unsafe { F::run(a, b) }
                }
            }
        )*

        /// Runs `body` compiled for the current level. Mark it and what it calls `#[inline(always)]`.
        #[inline(always)]
        pub fn vectorized<T>(body: impl FnOnce() -> T) -> T {
            match Level::current() {
                // SAFETY: `current` gives only levels whose features were detected.
                $(#[cfg(target_arch = "x86_64")] Level::$level => unsafe { $module::call(body) },)*
                _ => body(),
            }
        }

        /// The routine as compiled for the current level.
        pub(super) fn compiled<A, B, F: Routine<A, B>>() -> unsafe fn(&A, &B) -> bool {
            match Level::current() {
                $(#[cfg(target_arch = "x86_64")] Level::$level => $module::run::<A, B, F>,)*
                _ => F::run,
            }
        }
    };
}

levels! {
    Avx2 avx2 "avx2,fma,bmi2,popcnt"
    Avx512 avx512 "avx2,fma,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw"
}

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

/// Runs `body` compiled for the current level. Mark it and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<T>(body: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma,bmi2,popcnt")]
        fn avx2<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        #[target_feature(enable = "avx2,fma,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
        fn avx512<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: `current` gives only levels whose features were detected.
        match Level::current() {
            Level::Avx512 => return unsafe { avx512(body) },
            Level::Avx2 => return unsafe { avx2(body) },
            Level::Baseline => {}
        }
    }
    body()
}

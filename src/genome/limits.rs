//! The largest input that is accepted. `docs/limits.md` lists these.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Cause;

/// An upper bound, and what it bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub what: &'static str,
    pub most: u64,
}

macro_rules! limits {
    ($($name:ident = $most:expr, $what:literal;)*) => {
        $(#[doc = concat!("Bounds ", $what, ".")] pub const $name: Limit = Limit { what: $what, most: $most };)*
        /// Every limit.
        pub const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    FILE_SIZE = 1 << 30, "the size of a file in bytes";
    FLAMES = 1_000_000, "the number of flames in a file";
    FLAME_SIZE = 64 << 20, "the size of a flame in bytes";
    PALETTE_FILE_SIZE = 32 << 20, "the size of a palette file in bytes";
    NESTING = 10_000, "the depth of nested elements";
    ITEMS = 500_000, "the number of elements and attributes in a flame";
    NAME = 4096, "the length of a name in bytes";
    LAYERS = 64, "the number of layers";
    LAYER_WEIGHT = 100, "the weight or density of a layer";
    XFORMS = 1000, "the number of xforms in a layer";
    FINAL_XFORMS = 32, "the number of final xforms in a layer";
    XFORM_VARIATIONS = 128, "the number of variations in an xform";
    FLAME_VARIATIONS = 5000, "the number of variations in a flame";
    MOTIONS = 100, "the number of motions of an xform";
    PALETTE = 16_384, "the number of colours in a palette";
    CURVE_POINTS = 1024, "the number of points in a colour curve";
    SIDE = 100_000, "the width or height in pixels";
    SUPERSAMPLE = 16, "supersample";
    FILTER = 50, "the filter radius";
    ESTIMATOR = 100, "estimator_radius";
    TEMPORAL_SAMPLES = 100_000, "temporal_samples";
    PASSES = 1000, "passes";
    ORBIT = 1_000_000, "the orbit length (sub_batch_size)";
    WARM_UP = 10_000, "the warm-up (fuse)";
    SAMPLES = 10_000_000_000_000, "the number of samples (quality * 4^zoom * width * height)";
    WARM_UP_STEPS = 10_000_000_000_000, "the number of warm-up steps (samples * fuse / sub_batch_size)";
}

impl Limit {
    /// Refuses an amount above the limit.
    pub fn check(self, amount: impl Into<f64>) -> Result<(), Cause> {
        if amount.into() > self.most as f64 { Err(Cause::Limit(self)) } else { Ok(()) }
    }

    /// Refuses a count above the limit.
    pub fn count(self, count: usize) -> Result<(), Cause> {
        self.check(count as f64)
    }

    /// All the bytes of a stream, if there are no more than the limit.
    pub(super) fn read(self, source: impl Read) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::new();
        source.take(self.most + 1).read_to_end(&mut bytes)?;
        self.count(bytes.len()).map(|()| bytes)
    }

    pub(super) fn read_file(self, path: &Path) -> Result<Vec<u8>, Cause> {
        let file = File::open(path)?;
        self.check(file.metadata()?.len() as f64)?;
        self.read(file)
    }
}

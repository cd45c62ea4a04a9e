//! Every format, read back by a decoder that shares no code with its encoder.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

/// Stretches of black between stretches of noise, as in a flame.
fn speckled(size: [u32; 2], alpha: bool, depth: Depth) -> Image {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(size[0].into());
    let data = (0..Layout { size, alpha, depth }.bytes()).map(|at| random.random::<u8>() * (at / 700 % 2) as u8);
    Image { size, alpha, depth, data: data.collect() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn lossless_formats_read_back(width in 1..400u32, height in 1..300u32, alpha: bool, deep: bool) {
        let image = speckled([width, height], alpha, if deep { Depth::Sixteen } else { Depth::Eight });
        for format in [Format::Png, Format::Ppm].into_iter().filter(|format| format.holds_alpha() || !alpha) {
            prop_assert_eq!(&Image::decode(&image.encode(format, &[]).unwrap()).unwrap().0, &image);
        }
    }
}

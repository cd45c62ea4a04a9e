//! Every format, read back by another crate's decoder.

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

const JPEG: Format = Format::Jpeg { quality: 90 };

fn texts(pairs: &[(&str, &str)]) -> Metadata {
    pairs.iter().map(|&(key, text)| (key.into(), text.into())).collect()
}

fn floats(size: [u32; 2], alpha: bool) -> Image {
    let samples = speckled(size, alpha, Depth::Eight).data;
    let data = samples.into_iter().flat_map(|level| (f32::from(level) / 64.0).to_le_bytes()).collect();
    Image { size, alpha, depth: Depth::Float, data }
}

fn one_of_each() -> [(Format, Image); 4] {
    let size = [301, 333];
    [
        (Format::Png, speckled(size, true, Depth::Sixteen)),
        (JPEG, speckled(size, false, Depth::Eight)),
        (Format::Ppm, speckled(size, false, Depth::Eight)),
        (Format::Exr, floats(size, true)),
    ]
}

#[test]
fn bytes_depend_on_neither_bands_nor_threads() {
    let metadata = texts(&[("b", "1"), ("a", "2")]);
    for (format, image) in one_of_each() {
        let whole = image.encode(format, &metadata).unwrap();
        for (rows, threads) in [(1, 1), (28, 2), (80, 3), (332, 7)] {
            let encode = || {
                let mut encoder = Encoder::new(Vec::new(), format, image.layout(), &metadata).unwrap();
                for band in image.data.chunks(rows * image.layout().row_bytes()) {
                    encoder.write_band(band).unwrap();
                    encoder.write_band(&[]).unwrap();
                }
                encoder.finish().unwrap()
            };
            let banded = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(encode);
            assert!(banded == whole, "{format:?} in bands of {rows}");
        }
    }
}

/// Fails on a machine, or with a version of a crate, that encodes the same pixels otherwise.
#[test]
fn bytes_are_the_same_everywhere() {
    let metadata = texts(&[("flam3_genome", &"<xform weight=\"0.5\"/>".repeat(40))]);
    let hash = |(format, image): (Format, Image)| blake3::hash(&image.encode(format, &metadata).unwrap());
    assert_eq!(
        one_of_each().map(|case| hash(case).to_hex()[..8].to_string()),
        ["0dfa0e74", "22dda067", "2c0ca59c", "3e1e5e44"]
    );
}

/// The PNG decoder skips the checksum, so this inflates the stream itself. The strips end at every place in a byte.
#[test]
fn png_strips_make_one_sound_zlib_stream() {
    let image = speckled([1000, 6000], false, Depth::Eight);
    let file = image.encode(Format::Png, &[]).unwrap();
    let (mut stream, mut rest) = (Vec::new(), &file[8..]);
    while let Some((length, chunk)) = rest.split_first_chunk() {
        let (contents, after) = chunk.split_at(4 + u32::from_be_bytes(*length) as usize);
        stream.extend_from_slice(contents.strip_prefix(b"IDAT").unwrap_or_default());
        rest = &after[4..];
    }
    assert_eq!(miniz_oxide::inflate::decompress_to_vec_zlib(&stream).unwrap().len(), image.data.len() + 6000);
}

#[test]
fn jpeg_strips_decode_as_one_picture_would() {
    for size in [[1, 1], [301, 901], [3000, 83], [3, 9000]] {
        let image = speckled(size, false, Depth::Eight);
        let mut plain = Vec::new();
        ::image::codecs::jpeg::JpegEncoder::new_with_quality(&mut plain, 90)
            .encode(&image.data, size[0], size[1], ::image::ExtendedColorType::Rgb8)
            .unwrap();
        assert_eq!(Image::decode(&image.encode(JPEG, &[]).unwrap()).unwrap().0, Image::decode(&plain).unwrap().0);
    }
}

#[test]
fn exr_reads_back_premultiplied() {
    use ::exr::meta::attribute::{AttributeValue, Text};
    use ::exr::prelude::{ReadChannels, ReadLayers};
    for (alpha, key) in [(false, "short"), (true, "a_key_of_more_than_thirty_one_characters")] {
        let image = floats([70, 130], alpha);
        let file = std::io::Cursor::new(image.encode(Format::Exr, &texts(&[(key, "火")])).unwrap());
        let reader = ::exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let layer = reader.first_valid_layer().all_attributes().pedantic().from_buffered(file).unwrap().layer_data;
        let channels: Vec<Vec<f32>> =
            layer.channel_data.list.iter().rev().map(|channel| channel.sample_data.values_as_f32().collect()).collect();
        let samples: Vec<f32> = image.data.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        for (at, pixel) in samples.chunks(image.layout().channels()).enumerate() {
            let mut expected = pixel.to_vec();
            expected[..3].iter_mut().for_each(|color| *color *= pixel.get(3).unwrap_or(&1.0));
            assert_eq!(channels.iter().map(|channel| channel[at]).collect::<Vec<_>>(), expected);
        }
        let text = AttributeValue::Text(Text::from_slice_unchecked("火".as_bytes()));
        assert_eq!(layer.attributes.other[&Text::from(key)], text);
    }
}

#[test]
fn metadata_reads_back() {
    let (genome, poem) = ("<xform/>\n".repeat(9000), "é火".repeat(30_000));
    let metadata =
        texts(&[("empty", ""), ("short", "a: b"), ("flam3_genome", &genome), ("name", "火"), ("poem", &poem)]);
    let image = speckled([4, 4], false, Depth::Eight);
    for format in [Format::Png, JPEG] {
        assert!(Image::decode(&image.encode(format, &metadata).unwrap()).unwrap().1 == metadata, "{format:?}");
    }
    assert!(image.encode(Format::Png, &metadata).unwrap().len() < 5000);
}

#[test]
fn cut_off_files_are_refused() {
    for (format, image) in &one_of_each()[..3] {
        let file = image.encode(*format, &[]).unwrap();
        for length in [0, 2, 3, 20, 200, file.len() / 2, file.len() - 1] {
            assert!(Image::decode(&file[..length]).is_err(), "{format:?} cut at {length}");
        }
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let refusal = |image: Image, format| image.encode(format, &[]).unwrap_err().to_string();
    let plain = |size| speckled(size, false, Depth::Eight);
    assert!(refusal(speckled([2, 2], true, Depth::Eight), JPEG).contains("cannot be transparent"));
    assert!(refusal(speckled([2, 2], false, Depth::Sixteen), JPEG).contains("16-bit"));
    assert!(refusal(floats([2, 2], false), Format::Png).contains("use .exr"));
    assert!(refusal(plain([65_501, 1]), JPEG).contains("65501x1"));
    assert!(refusal(plain([0, 2]), Format::Png).contains("0x2"));
    assert!(refusal(Image { size: [2, 3], ..plain([2, 2]) }, Format::Png).contains("too few rows"));
    assert!(refusal(Image { size: [2, 1], ..plain([2, 2]) }, Format::Png).contains("too many rows"));
    assert!(plain([1, 1]).encode(Format::Png, &texts(&[("", "")])).is_err());
    assert!(Format::from_path("a.tiff".as_ref()).unwrap_err().to_string().contains("\".tiff\""));
    assert_eq!(Format::from_path("a.JPEG".as_ref()).unwrap().extension(), "jpg");
}

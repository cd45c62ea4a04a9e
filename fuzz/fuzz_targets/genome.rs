//! Any bytes are read without a panic, and what is accepted survives writing and reading.

#![no_main]

use flamekiln::genome::{ReadOptions, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let palettes = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/palette/library.xml").into());
    let options = ReadOptions { palettes, ignore_unknown: bytes.len() % 2 == 1, ..ReadOptions::default() };
    for flame in read(bytes, &options).unwrap_or_default() {
        match flame.genome {
            Ok(genome) => {
                let again = read(genome.to_xml().as_bytes(), &ReadOptions::default()).unwrap().remove(0).genome;
                assert_eq!(again, Ok(genome));
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});

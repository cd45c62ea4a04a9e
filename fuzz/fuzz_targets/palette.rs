//! Any bytes are read as a gradient file and as a palette library without a panic, and give usable colours.

#![no_main]

use flamekiln::genome::{Library, limits, parse_gradient};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut palettes = vec![parse_gradient(bytes, None), parse_gradient(bytes, Some("dusk"))];
    if let Ok(library) = Library::parse(bytes) {
        palettes.extend(library.numbers().map(|number| library.colors(number, 0.3)));
    }
    for colors in palettes.into_iter().flatten() {
        assert!(!colors.is_empty() && limits::PALETTE.count(colors.len()).is_ok());
        assert!(colors.as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
    }
});

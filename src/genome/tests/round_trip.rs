//! What is written reads back the same.

use super::maker::Maker;
use super::*;
use crate::variations::Variation;

#[track_caller]
fn assert_survives(genome: &Genome) -> String {
    let xml = genome.to_xml();
    let flame = first(&xml);
    assert!(
        flame.genome.as_ref() == Ok(genome) && flame.warnings.is_empty(),
        "{xml}\n{:?}",
        (flame.genome.err(), flame.warnings)
    );
    let mut strict = quick_xml::Reader::from_str(&xml);
    loop {
        use quick_xml::events::Event;
        match strict.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => assert!(tag.attributes().all(|it| it.is_ok()), "{xml}"),
            Event::Eof => return xml,
            _ => {}
        }
    }
}

#[test]
fn random_valid_genomes_survive() {
    let mut maker = Maker::new(1);
    let valid = (0..40_000).map(|_| maker.genome()).filter(|genome| genome.validate().is_ok());
    assert_eq!(valid.take(300).inspect(|genome| drop(assert_survives(genome))).count(), 300);
}

#[test]
fn every_form_survives_with_no_attribute_of_our_own() {
    for version in ["FLAM3-", "Apophysis", "EMBER-WIN-1.0.0.7", "EMBER-WIN-23.23.8.1", "EMBER-WIN-25.25.12.1"] {
        for variation in Variation::all() {
            let stages = if variation.only.is_some() { &[""][..] } else { &["", "pre_", "post_"] };
            let weights: String = stages.iter().map(|stage| format!("{stage}{}='0.5' ", variation.name)).collect();
            let genome = genome(&format!("version='{version}'"), &format!("<xform weight='1' {weights}/>"));
            let xml = assert_survives(&genome);
            assert!(!xml.contains("kiln_"), "{xml}");
        }
    }
}

#[test]
fn each_editor_gets_its_own_spellings() {
    let xml = |version| genome(version, "<xform weight='1' mobius='1' twintrian='1' pre_gaussian_blur='1'/>").to_xml();
    for (version, spellings) in [
        ("", ["mobius=", "mobius_re_a=", "twintrian=", " pre_blur="]),
        ("version='Apophysis'", ["mobius=", " Re_A=", "oversample=", " symmetry="]),
        ("version='EMBER'", ["Mobius=", "Mobius_Re_A=", "TwinTrian=", "pre_gaussian_blur="]),
    ] {
        assert!(spellings.iter().all(|spelling| xml(version).contains(spelling)), "{}", xml(version));
    }
}

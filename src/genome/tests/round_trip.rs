//! What is written reads back the same.

use clap::ValueEnum;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::genome::fields::{self, Field, Fields};
use crate::genome::read::FORM_WORDS;
use crate::variations::{Flavor, Form, Variation};

/// Makes genomes that no editor would.
struct Maker(Xoshiro256PlusPlus);

impl Maker {
    fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    fn several<T>(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..least + self.below(most - least + 1)).map(|_| make(self)).collect()
    }

    fn number(&mut self) -> f64 {
        match self.below(12) {
            0 => 0.0,
            1 => 1.0,
            2 => -self.0.random::<f64>(),
            3 => f64::from_bits(self.0.random::<u64>() >> 2),
            4 => 1e300 * self.0.random::<f64>(),
            _ => 4.0 * self.0.random::<f64>(),
        }
    }

    /// Changes about one in `rarity` of the fields.
    fn scramble(&mut self, fields: Fields, rarity: usize) {
        for (_, field) in fields {
            match field {
                _ if self.below(rarity) != 0 => {}
                Field::Reals(values) => values.fill_with(|| self.number()),
                Field::Counts(counts) => counts.fill_with(|| 1 + self.below(16) as u32),
                Field::Bound(value) => *value = [self.number(), f64::INFINITY][self.below(2)],
                Field::Optional(value) => *value = Some(self.number()),
                Field::Choice(mut choice) => {
                    let expected = choice.choose("").unwrap_err();
                    let words: Vec<_> = expected.trim_start_matches("one of ").split(", ").collect();
                    choice.choose(words[self.below(words.len())]).unwrap();
                }
            }
        }
    }

    fn term(&mut self) -> Term {
        let names: Vec<_> = Variation::all().map(|variation| variation.name).collect();
        // A few names are favoured, so that they repeat within an xform.
        let name = [names[self.below(names.len())], "blur", "gaussian_blur", "Mobius"][self.below(8).saturating_sub(4)];
        let mut form = Form::named(name, Flavor::Flam3).unwrap();
        (0..self.below(4)).for_each(|_| FORM_WORDS[self.below(FORM_WORDS.len())].1(&mut form));
        Term { form, weight: self.number(), params: form.variation.params.iter().map(|_| self.number()).collect() }
    }

    fn changed(&mut self, mut xform: Xform) -> Xform {
        self.scramble(fields::of_xform(&mut xform), 3);
        Xform { terms: self.several(0, 5, Maker::term), ..xform }
    }

    fn xform(&mut self) -> Xform {
        let motion = |maker: &mut Self| {
            let mut motion = Motion { amplitude: maker.changed(Xform::zero()), ..Motion::default() };
            maker.scramble(fields::of_motion(&mut motion), 2);
            motion
        };
        let (chaos, motions) = (self.several(0, 4, |maker| maker.number().abs()), self.several(0, 2, motion));
        self.changed(Xform { weight: 1.0, chaos, motions, ..Xform::default() })
    }

    fn layer(&mut self) -> Layer {
        let (length, in_bytes) = ([1, 7, 256, 256, 300][self.below(5)], self.below(2) == 0);
        let colors = self.several(length, length, |maker| match in_bytes {
            true => [maker.below(256), maker.below(256), maker.below(256), 255].map(|byte| byte as f64 / 255.0),
            false => [maker.number(), maker.number(), maker.number(), maker.number().min(1.0)],
        });
        let palette = Palette { colors: colors.into(), linear: false, indexing: Indexing::Bands };
        let mut layer = Layer::new(self.several(1, 3, Maker::xform), palette);
        self.scramble(fields::of_layer(&mut layer), 2);
        Layer { finals: self.several(0, 2, Maker::xform), ..layer }
    }

    fn genome(&mut self) -> Genome {
        let letters: Vec<_> = "ab <>&\"'\n\r\t;#é☃/!-".chars().collect();
        let name = self.several(0, 12, |maker| letters[maker.below(letters.len())]).into_iter().collect();
        let mut genome = Genome { name, dialect: Dialect::value_variants()[self.below(4)], ..Genome::default() };
        self.scramble(fields::of_genome(&mut genome), 8);
        let mut spline = || vec![[0.0, self.0.random()], [self.0.random(), self.0.random()], [1.0; 2]];
        let spline = Curves::Spline([spline(), spline(), spline(), spline()]);
        let bezier = Curves::Bezier(Box::new([[[self.number(), self.number(), self.number()]; 4]; 4]));
        genome.tone.curves = [spline, bezier].into_iter().nth(self.below(4));
        genome.layers = self.several(1, 2, Maker::layer);
        genome
    }
}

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
    let mut maker = Maker(Xoshiro256PlusPlus::seed_from_u64(1));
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

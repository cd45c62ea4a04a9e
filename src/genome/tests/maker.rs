//! Seeded random genomes.

use clap::ValueEnum;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::genome::fields::{self, Field, Fields};
use crate::genome::read::FORM_WORDS;
use crate::variations::{Flavor, Form, Variation};

/// Makes genomes that no editor would.
pub struct Maker(Xoshiro256PlusPlus);

impl Maker {
    pub fn new(seed: u64) -> Maker {
        Maker(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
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
        self.term_of(name)
    }

    pub fn term_of(&mut self, name: &str) -> Term {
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

    pub fn genome(&mut self) -> Genome {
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

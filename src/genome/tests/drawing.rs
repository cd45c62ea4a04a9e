//! Any valid genome is drawn, or refused with a reason: it never panics or hangs.

use super::maker::Maker;
use super::*;
use crate::animation::{Sequence, Timeline};
use crate::output::Depth;
use crate::render::{Backend, Frame, Machine, Precision, RenderError, Renderer, Settings};
use crate::variations::Variation;

const EXTREMES: [f64; 12] = [0.0, 1.0, -1.0, 0.5, 5e-324, 1e-40, -1e-9, 4e9, -1e19, 1e39, f64::MAX, f64::MIN];

fn pick<T: Copy>(maker: &mut Maker, values: &[T]) -> T {
    values[maker.below(values.len())]
}

/// A valid genome of a few pixels and samples, with one extreme setting beyond those that the maker gives it.
fn tiny(maker: &mut Maker) -> Genome {
    loop {
        let (mut genome, extreme) = (maker.genome(), pick(maker, &EXTREMES));
        let Genome { camera, filter, estimator, tone, .. } = &mut genome;
        match maker.below(16) {
            0 => camera.scale = extreme,
            1 => camera.zoom = pick(maker, &[-400.0, -20.0, 20.0, 400.0]),
            2 => camera.pixel_aspect = extreme,
            3 => camera.center = [extreme; 2],
            4 => filter.radius = pick(maker, &[0.0, 5e-324, 1e-9, 50.0]),
            5 => estimator.radius = pick(maker, &[0.0, 5e-324, 1e-9, 100.0]),
            6 => estimator.curve = extreme,
            7 => tone.gamma = extreme,
            8 => tone.gamma_threshold = extreme,
            9 => tone.brightness = extreme,
            10 => tone.vibrancy = extreme,
            11 => tone.highlight_power = extreme,
            _ => {}
        }
        // Wide filters over many bins are only slow.
        let is_wide = filter.radius / camera.pixel_aspect.min(1.0) > 4.0 || estimator.radius > 9.0;
        genome.supersample = if is_wide { 1 } else { genome.supersample.min(3) };
        genome.size = [1 + maker.below(9) as u32, 1 + maker.below(9) as u32];
        genome.quality = pick(maker, &[1e-9, 1.0, 20.0]) / libm::exp2(2.0 * genome.camera.zoom);
        (genome.orbits.length, genome.passes) = (genome.orbits.length.min(50), genome.passes.min(2));
        genome.timing.temporal_samples = genome.timing.temporal_samples.min(3);
        if genome.validate().is_ok() {
            return genome;
        }
    }
}

/// Whether the frame gave a picture.
fn is_drawn(maker: &mut Maker, frame: &Frame) -> bool {
    let settings = Settings {
        seed: maker.below(1000) as u64,
        precision: pick(maker, &[Precision::Auto, Precision::Single, Precision::Double]),
        depth: pick(maker, &[Depth::Eight, Depth::Sixteen, Depth::Float]),
        transparent: maker.below(2) == 0,
    };
    // Shown only if the test fails.
    println!("{settings:?}\n{}", frame.genome.to_xml());
    match Renderer::new(Machine { backend: Backend::Cpu, ..Machine::default() }).render(frame, &settings) {
        Ok(picture) => assert_eq!(picture.image.data.len(), settings.layout(frame.genome.size).bytes()),
        Err(RenderError::Genome(_)) => return false,
        Err(error) => panic!("{error}"),
    }
    true
}

#[test]
fn random_stills_are_drawn() {
    let mut maker = Maker::new(2);
    let frames: Vec<Frame> = (0..300).map(|_| tiny(&mut maker).into()).collect();
    let drawn = frames.iter().filter(|frame| is_drawn(&mut maker, frame)).count();
    assert!(drawn >= 250, "{drawn}");
}

#[test]
fn random_blends_are_drawn() {
    let (mut maker, mut drawn) = (Maker::new(3), 0);
    for _ in 0..100 {
        let first = tiny(&mut maker);
        // Between two zooms the work could be far more than at either.
        let mut second = Genome { quality: first.quality, ..tiny(&mut maker) };
        second.camera.zoom = first.camera.zoom;
        let keys = [first, second].map(|key| Genome { supersample: 1, ..key }).into();
        let timeline = Timeline::sequence(keys, Sequence { loop_frames: 2, blend_frames: 3, eased: true }).unwrap();
        let frame = timeline.frame(maker.below(7) as i64);
        drawn += usize::from(is_drawn(&mut maker, &frame));
    }
    assert!(drawn >= 50, "{drawn}");
}

#[test]
fn every_variation_is_drawn_with_extreme_parameters() {
    let mut maker = Maker::new(4);
    let plain = genome("size='2 2' quality='10' estimator_radius='0'", XFORM);
    for variation in Variation::all() {
        let mut genome = plain.clone();
        let xform = genome.layers[0].xforms.remove(0);
        for _ in 0..12 {
            let mut term = maker.term_of(variation.name);
            term.weight = pick(&mut maker, &[1.0, 1.0, 0.0, 1e30]);
            term.params.iter_mut().for_each(|param| *param = pick(&mut maker, &EXTREMES));
            genome.layers[0].xforms.push(Xform { terms: vec![term], ..xform.clone() });
        }
        assert!(is_drawn(&mut maker, &genome.into()), "{}", variation.name);
    }
}

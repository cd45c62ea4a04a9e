//! Everything about a render that does not depend on the machine.

use std::iter::Sum;
use std::ops::{AddAssign, Range};

use super::camera::needs_double;
use super::darkroom::Darkroom;
use super::deposit::{self, Units, visibility};
use super::error::RenderError;
use super::frame::Frame;
use super::grid::Grid;
use super::paint;
use super::settings::{Precision, Settings};
use super::system::{Setting, Slice, System};
use crate::genome::{Camera, Genome, Layer, Orbits};

/// What became of the steps that were run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// All steps after the warm-up.
    pub steps: u64,
    /// Those that diverged and were tried again. They are not samples.
    pub bad: u64,
    /// The samples of invisible xforms.
    pub hidden: u64,
    /// The samples that landed in the histogram.
    pub plotted: u64,
}

impl Tally {
    pub fn samples(&self) -> u64 {
        self.steps - self.bad
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.steps += other.steps;
        self.bad += other.bad;
        self.hidden += other.hidden;
        self.plotted += other.plotted;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        let mut total = Tally::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

/// A render is the steps numbered 0 to `steps`. Each is a pure function of the plan and its number, and sums are
/// integers, so any split of that range gives the same histogram.
pub struct Plan {
    pub genome: Genome,
    pub settings: Settings,
    pub grid: Grid,
    /// One for each pass and layer.
    pub systems: Vec<System>,
    /// The number of steps that the genome's quality asks of each layer.
    pub steps: u64,
    /// What one hit adds to a sum.
    pub hit: f64,
    pub is_blurred: bool,
}

/// Each moment's camera and layers, and the factor on its samples' weights.
fn exposure(frame: &Frame) -> Vec<(&Camera, &[Layer], f64)> {
    let (genome, moments) = (&frame.genome, &frame.moments);
    let Some(last) = moments.last() else { return vec![(&genome.camera, &genome.layers, 1.0)] };
    let mean = moments.iter().map(|moment| moment.weight).sum::<f64>() / moments.len() as f64;
    // flam3 works out densities with the scale at the shutter's end.
    let growth = last.camera.scale / genome.camera.scale;
    moments.iter().map(|moment| (&moment.camera, &moment.layers[..], moment.weight / mean * growth * growth)).collect()
}

/// The factor on the weights of one layer's samples, given the moment's.
fn thinned(weight: f64, layer: &Layer) -> f64 {
    weight * (layer.density * layer.density)
}

/// The genome's rules, with a longer warm-up if its zoom is too deep for single precision.
///
/// After 15 steps an orbit is still far outside such a frame. It would cross the frame on its way in, and leave stray
/// samples that the zoom's exposure makes bright. 1000 steps cross double precision's range where each contracts by 4%.
fn orbits(genome: &Genome) -> Orbits {
    let is_deep = needs_double(&genome.camera, genome.supersample);
    let least = if is_deep { (genome.orbits.length / 10).clamp(200, 1000) } else { 0 };
    Orbits { warm_up: genome.orbits.warm_up.max(least), ..genome.orbits }
}

/// The steps that a quality asks of a genome, before rounding up.
pub(crate) fn steps_at(genome: &Genome, quality: f64) -> f64 {
    quality * libm::exp2(2.0 * genome.camera.zoom) * (f64::from(genome.size[0]) * f64::from(genome.size[1]))
}

impl Plan {
    pub fn new(frame: &Frame, settings: &Settings) -> Result<Plan, RenderError> {
        let genome = &frame.genome;
        genome.validate().map_err(|error| RenderError::Genome(error.to_string()))?;
        let moments = exposure(frame);
        let layers = || moments.iter().flat_map(|moment| moment.1);
        let xforms = moments.iter().flat_map(|&(_, layers, weight)| {
            layers.iter().flat_map(move |layer| layer.xforms.iter().map(move |xform| (xform, thinned(weight, layer))))
        });
        let visibilities: Vec<f64> =
            xforms.map(|(xform, weight)| visibility(genome.orbits.opacity, xform.opacity) * weight).collect();
        let painted =
            moments.iter().flat_map(|(camera, layers, _)| layers.iter().map(|it| paint::brightest(camera, it)));
        let brightest = painted.fold(deposit::brightest(layers().map(|layer| &layer.palette)), f64::max);
        let heaviest = layers().map(|layer| layer.weight).fold(1.0, f64::max);
        let setting = Setting {
            orbits: &orbits(genome),
            grid: Darkroom::grid_for(genome),
            units: Units::of(brightest * heaviest, &visibilities),
            brightest,
            double: match settings.precision {
                Precision::Auto => needs_double(&genome.camera, genome.supersample),
                precision => precision == Precision::Double,
            },
            seed: settings.seed,
        };

        let mut systems = Vec::new();
        for pass in 0..genome.passes {
            let first = |pass: u32| moments.len() * pass as usize / genome.passes as usize;
            let moments = &moments[first(pass)..first(pass + 1).max(first(pass) + 1)];
            for layer in 0..genome.layers.len() {
                let slices = moments.iter().filter_map(|&(camera, layers, weight)| {
                    layers.get(layer).map(|layer| Slice { camera, layer, weight: thinned(weight, layer) })
                });
                let slices: Vec<Slice> = slices.filter(|slice| !slice.layer.xforms.is_empty()).collect();
                if !slices.is_empty() {
                    systems.push(System::new(&setting, &slices, pass, systems.len() as u64));
                }
            }
        }
        let steps = steps_at(genome, genome.quality).ceil() as u64;
        if steps / u64::from(genome.orbits.length) >= 1 << 31 {
            return Err(RenderError::Genome("the quality needs more than 2^31 orbits: raise sub_batch_size".into()));
        }
        Ok(Plan {
            genome: genome.clone(),
            settings: *settings,
            grid: setting.grid,
            systems,
            steps,
            hit: setting.units.hit(),
            is_blurred: moments.len() > 1,
        })
    }

    /// Each system's own steps, for a range of the plan's. Passes take turns.
    pub fn shares(&self, steps: Range<u64>) -> impl Iterator<Item = (&System, Range<u64>)> {
        let passes = u64::from(self.grid.passes);
        let shares = self.systems.iter().map(move |system| {
            let own = |step: u64| (step + u64::from(system.pass)) / passes;
            (system, own(steps.start)..own(steps.end))
        });
        shares.filter(|(_, steps)| !steps.is_empty())
    }

    /// How to develop a histogram that holds the steps of this tally.
    pub fn darkroom(&self, tally: &Tally) -> Result<Darkroom, RenderError> {
        Darkroom::new(&self.genome, &self.settings, self.grid, tally.samples() as f64, self.hit)
    }
}

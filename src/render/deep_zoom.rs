//! A longer warm-up for deep zooms.
//!
//! After the usual 15 steps an orbit is within about 2^-15 of its attractor. That is far outside a deep zoom's frame, so
//! each orbit would cross the frame on its way in, and leave stray samples that the zoom's exposure makes bright.

use super::camera::needs_double;
use super::error::RenderError;
use super::frame::Frame;
use super::plan::Plan;
use super::settings::Settings;

/// The frame's plan, with a warm-up of a tenth of an orbit if its zoom is too deep for single precision.
pub fn plan(frame: &Frame, settings: &Settings) -> Result<Plan, RenderError> {
    let genome = &frame.genome;
    if !needs_double(&genome.camera, genome.supersample) {
        return Plan::new(frame, settings);
    }
    let mut patient = frame.clone();
    // 1000 steps cross double precision's range where each contracts by 4% or more.
    patient.genome.orbits.warm_up = (genome.orbits.length / 10).clamp(200, 1000).max(genome.orbits.warm_up);
    Ok(Plan { genome: genome.clone(), ..Plan::new(&patient, settings)? })
}

//! The options that say what happens in an animation, and which of its frames to draw.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use flamekiln::animation::{Sequence, Timeline};
use flamekiln::genome::{Genome, Look, limits};
use rayon::prelude::*;

use crate::cli::input::{self, Input, Selection};
use crate::cli::shard::Shard;
use crate::cli::{say, usage};

#[derive(clap::Args)]
#[command(next_help_heading = "Animation")]
pub struct Script {
    /// Spin each flame through one turn in N frames, ignoring the flames' times
    #[arg(long = "loop", value_name = "N")]
    loop_frames: Option<u32>,
    /// Morph each flame into the next in N frames, ignoring the flames' times
    #[arg(long = "blend", value_name = "N")]
    blend_frames: Option<u32>,
    /// Blend at one speed, without starting and ending at rest
    #[arg(long, requires = "blend_frames")]
    no_ease: bool,
    /// Change the xforms all together (0) or one after another (1)
    #[arg(long, value_name = "0-1", default_value_t = 0.0)]
    stagger: f64,
    /// The moments that a frame's motion blur sees; 1 turns it off [default: the flame's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::TEMPORAL_SAMPLES.most as i64))]
    temporal_samples: Option<u32>,
    /// The first frame [default: the animation's first]
    #[arg(long, value_name = "FRAME", allow_negative_numbers = true)]
    begin: Option<i64>,
    /// The last frame, inclusive [default: the one before the animation's end]
    #[arg(long, value_name = "FRAME", allow_negative_numbers = true)]
    end: Option<i64>,
    /// Cut the frames into N runs and draw only run I, from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Script {
    pub fn timeline(&self, keys: Vec<Genome>, look: Look) -> Result<Timeline> {
        let mut keys: Vec<_> = keys.into_iter().map(|key| look.apply(key)).collect();
        for key in &mut keys {
            key.timing.temporal_samples = self.temporal_samples.unwrap_or(key.timing.temporal_samples);
        }
        let timeline = if self.loop_frames.or(self.blend_frames).is_some() {
            let [loop_frames, blend_frames] = [self.loop_frames, self.blend_frames].map(Option::unwrap_or_default);
            if loop_frames == 0 && keys.len() == 1 {
                return Err(usage("one flame has nothing to blend into: give --loop N, with N from 1"));
            }
            look.match_sizes(&mut keys);
            Timeline::sequence(keys, Sequence { loop_frames, blend_frames, eased: !self.no_ease })
                .map_err(|error| usage(error.to_string()))?
        } else {
            if keys.len() == 1 {
                say("warning: one keyframe does not move: --loop N spins it");
            }
            keyframes(keys).map_err(|error| anyhow!("{error}; --loop and --blend take flames in the file's order"))?
        };
        timeline.staggered(self.stagger).map_err(|error| usage(error.to_string()))
    }

    /// The frames of this run.
    pub fn frames(&self, timeline: &Timeline) -> Result<Range<i64>> {
        let all = timeline.frames(self.begin, self.end);
        if let Some(end) = self.end.filter(|end| end < all.start()) {
            return Err(usage(format!("--end {end} is before the first frame, {}", all.start())));
        }
        let all = bounded(all)?;
        let share = self.shard.unwrap_or_default().range(all.start.abs_diff(all.end));
        Ok(all.start + share.start as i64..all.start + share.end as i64)
    }
}

/// The chosen flames of a file. One that cannot be read is an error, since leaving it out would change the animation.
pub fn read_keys(path: &Path, input: &Input, selection: &Selection) -> Result<Vec<Genome>> {
    let (document, picked) = input.read(path, selection)?;
    let flames: Vec<_> = picked.into_par_iter().map(|index| document.flame(index)).collect();
    flames.into_iter().map(|flame| input::accept(path, flame)).collect()
}

/// Places the keys at their own times.
pub fn keyframes(keys: Vec<Genome>) -> Result<Timeline> {
    let timeline = Timeline::keyframes(keys)?;
    if timeline.sizes_differ() {
        let [width, height] = timeline.keys()[0].size;
        say(format_args!("warning: the keyframes differ in size: every frame takes the first one's, {width}x{height}"));
    }
    Ok(timeline)
}

/// The frames, if their numbers are within flam3's 32 bits.
pub fn bounded(frames: RangeInclusive<i64>) -> Result<Range<i64>> {
    let (first, last) = frames.into_inner();
    let fits = [first, last].into_iter().all(|number| i32::try_from(number).is_ok());
    ensure!(fits, "frames are numbered from {} to {}, and these run from {first} to {last}", i32::MIN, i32::MAX);
    Ok(first..last + 1)
}

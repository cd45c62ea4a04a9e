//! Which keys, in what mix, make the genome at each time.

use std::f64::consts::LOG2_10;
use std::ops::RangeInclusive;

use super::affine::Spin;
use super::mix::{Mix, ease, within_turn};
use super::segment::{Place, Segment, Span};
use super::shutter;
use crate::genome::{AffineBlend, Genome, OpacityLaw};
use crate::render::Frame;

/// An animation. Times are in frames, and each frame depends only on the keys and its number.
#[derive(Clone, Debug)]
pub struct Timeline {
    keys: Vec<Genome>,
    /// Absent where the keys are placed by their own times.
    sequence: Option<Sequence>,
    stagger: f64,
}

/// Electric Sheep's scheme: each genome spins through one turn, then through another as it becomes the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// The length of each loop, or 0 for none.
    pub loop_frames: u32,
    /// The length of each blend, or 0 to cut from loop to loop.
    pub blend_frames: u32,
    /// Blends start and end at rest. Otherwise they go at one speed.
    pub eased: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TimelineError {
    #[error("there is no flame to animate")]
    NoKeys,
    #[error("keyframes need increasing times, but flame {index} has time {time} and the one before it has {before}")]
    Unordered { index: usize, time: f64, before: f64 },
    #[error("a sequence needs at least one frame of loop or of blend")]
    NoFrames,
    #[error("stagger must be from 0 to 1, not {0}")]
    Stagger(f64),
}

impl Timeline {
    /// Blends between genomes placed at their own times, and goes on in a straight line beyond the first and last.
    pub fn keyframes(keys: Vec<Genome>) -> Result<Timeline, TimelineError> {
        match keys.windows(2).position(|pair| pair[0].time >= pair[1].time) {
            Some(at) => Err(TimelineError::Unordered { index: at + 1, time: keys[at + 1].time, before: keys[at].time }),
            None => Timeline::new(keys, None),
        }
    }

    /// Loops and blends the genomes in order from time 0, whatever their own times.
    pub fn sequence(keys: Vec<Genome>, sequence: Sequence) -> Result<Timeline, TimelineError> {
        if sequence.period() == 0.0 { Err(TimelineError::NoFrames) } else { Timeline::new(keys, Some(sequence)) }
    }

    fn new(mut keys: Vec<Genome>, sequence: Option<Sequence>) -> Result<Timeline, TimelineError> {
        let law = keys.first().ok_or(TimelineError::NoKeys)?.orbits.opacity;
        for at in 1..keys.len() {
            if !matches!(keys[at - 1].timing.affine_blend, AffineBlend::Old | AffineBlend::Older) {
                keys[at].camera.rotate = within_turn(keys[at].camera.rotate, keys[at - 1].camera.rotate - 180.0, 360.0);
            }
            adopt_opacity_law(&mut keys[at], law);
        }
        // The first and last segments lack the outer key that a smooth curve needs.
        for at in [0, keys.len().saturating_sub(2)] {
            keys[at].timing.smooth = false;
        }
        Ok(Timeline { keys, sequence, stagger: 0.0 })
    }

    /// Makes the xforms of a blend change one after another: all together at 0, strictly in turn at 1.
    pub fn staggered(self, stagger: f64) -> Result<Timeline, TimelineError> {
        if (0.0..=1.0).contains(&stagger) {
            Ok(Timeline { stagger, ..self })
        } else {
            Err(TimelineError::Stagger(stagger))
        }
    }

    pub fn keys(&self) -> &[Genome] {
        &self.keys
    }

    /// Whether some key has another size than the first's, which every frame takes.
    pub fn sizes_differ(&self) -> bool {
        self.keys.iter().any(|key| key.size != self.keys[0].size)
    }

    /// The times at which the animation starts and ends.
    pub fn times(&self) -> RangeInclusive<f64> {
        let last = self.keys.len() - 1;
        match self.sequence {
            Some(sequence) => 0.0..=last as f64 * sequence.period() + f64::from(sequence.loop_frames),
            None => self.keys[0].time..=self.keys[last].time,
        }
    }

    /// The frames from `begin` to `end`, as in flam3-animate: there is always one, and by default they stop just short
    /// of the animation's end, where a loop would repeat its first frame.
    pub fn frames(&self, begin: Option<i64>, end: Option<i64>) -> RangeInclusive<i64> {
        let (start, stop) = self.times().into_inner();
        let begin = begin.unwrap_or(start as i64);
        begin..=end.unwrap_or((stop.trunc() - 1.0) as i64).max(begin)
    }

    pub fn genome_at(&self, time: f64) -> Genome {
        self.genome_in(&self.place(time, time), time)
    }

    /// The genome at a phase of a sequence's blend from the key at `from` to the next. A phase outside 0..1 carries
    /// the blend on, where [`Timeline::genome_at`] would pass to what adjoins it.
    pub fn blend_at(&self, from: usize, phase: f64) -> Option<Genome> {
        let sequence = self.sequence.filter(|_| from < self.keys.len() - 1)?;
        let start = from as f64 * sequence.period() + f64::from(sequence.loop_frames);
        Some(self.genome_in(&sequence.blend(from, phase), start + phase * f64::from(sequence.blend_frames)))
    }

    /// What to render for a frame, with its motion blur.
    pub fn frame(&self, number: i64) -> Frame {
        let time = number as f64;
        let genome = Genome { size: self.keys[0].size, ..self.genome_at(time) };
        if self.sequence.is_none() && self.keys.len() == 1 {
            return genome.into();
        }
        shutter::expose(genome, |offset| self.place(time + offset, time), |place| self.segment(place))
    }

    fn genome_in(&self, place: &Place, time: f64) -> Genome {
        let mut genome = self.segment(place).genome(place);
        (genome.time, genome.timing.smooth) = (time, false);
        genome
    }

    fn segment(&self, place: &Place) -> Segment<'_> {
        Segment::new(&self.keys, place, self.stagger)
    }

    /// The place of a time, as seen by the shutter of the frame at `frame_time`.
    fn place(&self, time: f64, frame_time: f64) -> Place {
        let (keys, last) = (&self.keys, self.keys.len() - 1);
        if let Some(sequence) = self.sequence {
            return sequence.place(time, frame_time, last);
        } else if last == 0 {
            return Place { span: Span { first: 0, count: 1 }, mix: Mix::linear(0.0), spin: None };
        }
        let from = keys[1..last].partition_point(|key| key.time < time);
        let u = (time - keys[from].time) / (keys[from + 1].time - keys[from].time);
        if keys[from].timing.smooth {
            Place { span: Span { first: from - 1, count: 4 }, mix: Mix::catmull_rom(u), spin: None }
        } else {
            Place { span: Span { first: from, count: 2 }, mix: Mix::linear(u), spin: None }
        }
    }
}

impl Sequence {
    fn period(self) -> f64 {
        f64::from(self.loop_frames) + f64::from(self.blend_frames)
    }

    /// Before the start and after the end, the first and last genome keep spinning.
    fn place(self, time: f64, frame_time: f64, last: usize) -> Place {
        let (looping, blending) = (f64::from(self.loop_frames), f64::from(self.blend_frames));
        // A shutter does not see across a cut: it wraps around its own loop.
        let key = (((if blending == 0.0 { frame_time } else { time }) / self.period()) as usize).min(last);
        let elapsed = time - key as f64 * self.period();
        if key < last && blending > 0.0 && elapsed > looping {
            return self.blend(key, (elapsed - looping) / blending);
        }
        let turn = if looping > 0.0 { looping } else { blending };
        let spin = Spin::new(elapsed.rem_euclid(turn) / turn);
        Place { span: Span { first: key, count: 1 }, mix: Mix::linear(0.0), spin: Some(spin) }
    }

    fn blend(self, from: usize, phase: f64) -> Place {
        let mix = Mix::linear(if self.eased { ease(phase) } else { phase });
        Place { span: Span { first: from, count: 2 }, mix, spin: Some(Spin::new(phase)) }
    }
}

/// Restates a key's opacities so that they look the same under another editor's law, since a frame has only one.
fn adopt_opacity_law(key: &mut Genome, law: OpacityLaw) {
    let exponent = |law| if law == OpacityLaw::Power { LOG2_10 } else { 1.0 };
    let ratio = exponent(key.orbits.opacity) / exponent(law);
    if ratio != 1.0 {
        let xforms = key.layers.iter_mut().flat_map(|layer| &mut layer.xforms);
        xforms.for_each(|xform| xform.opacity = libm::pow(xform.opacity.max(0.0), ratio));
    }
    key.orbits.opacity = law;
}

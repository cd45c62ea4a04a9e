//! What a histogram file says about its sums.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::genome::{self, Genome, ReadError, ReadOptions, limits};
use crate::output::Depth;
use crate::render::grid::Grid;
use crate::render::plan::Plan;
use crate::render::{Precision, RENDERING_VERSION, Settings, Tally};

/// Wider than any filter within the limits needs.
const WIDEST_GUTTER: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The [`RENDERING_VERSION`] that began it.
    pub rendering: u32,
    /// One `<flame>` element.
    pub genome: String,
    pub seed: u64,
    pub double: bool,
    /// The picture that was asked for, with its bits a channel. Neither affects the sums.
    pub transparent: bool,
    pub depth: u32,
    /// What one hit adds to a sum.
    pub hit: f64,
    pub size: [u32; 2],
    pub supersample: u32,
    pub gutter: u32,
    pub passes: u32,
    /// The steps of the whole render, and the number of shards that they were cut into.
    pub steps: u64,
    pub shards: u32,
    /// The steps that the sums hold, in order.
    pub runs: Vec<Run>,
}

/// A range of steps, and what became of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    #[serde(flatten)]
    pub range: Range<u64>,
    #[serde(with = "Counts")]
    pub tally: Tally,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tally")]
struct Counts {
    steps: u64,
    bad: u64,
    hidden: u64,
    plotted: u64,
}

impl Description {
    /// For a histogram that holds no steps yet.
    pub(super) fn new(plan: &Plan) -> Description {
        let Grid { size, supersample, gutter, passes } = plan.grid;
        Description {
            rendering: RENDERING_VERSION,
            genome: plan.genome.to_xml(),
            seed: plan.settings.seed,
            double: plan.systems.iter().any(|system| system.code.double),
            transparent: plan.settings.transparent,
            depth: 8 * plan.settings.depth.bytes() as u32,
            hit: plan.hit,
            size,
            supersample,
            gutter,
            passes,
            steps: plan.steps,
            shards: 1,
            runs: Vec::new(),
        }
    }

    pub fn grid(&self) -> Grid {
        Grid { size: self.size, supersample: self.supersample, gutter: self.gutter, passes: self.passes }
    }

    pub fn settings(&self) -> Settings {
        let precision = if self.double { Precision::Double } else { Precision::Single };
        let depth = match self.depth {
            8 => Depth::Eight,
            16 => Depth::Sixteen,
            _ => Depth::Float,
        };
        Settings { seed: self.seed, precision, depth, transparent: self.transparent }
    }

    /// The genome, with the options' overrides.
    pub fn read_genome(&self, options: &ReadOptions) -> Result<Genome, ReadError> {
        genome::Document::new(self.genome.as_bytes(), options)?.flame(0).genome
    }

    pub fn tally(&self) -> Tally {
        self.runs.iter().map(|run| run.tally).sum()
    }

    /// The parts of a range of steps that the sums lack.
    pub fn gaps(&self, within: Range<u64>) -> Vec<Range<u64>> {
        let starts = [0].into_iter().chain(self.runs.iter().map(|run| run.range.end));
        let ends = self.runs.iter().map(|run| run.range.start).chain([u64::MAX]);
        let gaps = starts.zip(ends).map(|(start, end)| start.max(within.start)..end.min(within.end));
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    /// Adds a run that overlaps no other. Runs that meet are joined, so a file does not show how it came about.
    pub(super) fn add(&mut self, run: Run) {
        self.runs.extend(Some(run).filter(|run| !run.range.is_empty()));
        self.runs.sort_by_key(|run| run.range.start);
        self.runs.dedup_by(|next, run| {
            let meets = run.range.end == next.range.start;
            if meets {
                run.range.end = next.range.end;
                run.tally += next.tally;
            }
            meets
        });
    }

    /// Whether a render could have given these numbers.
    pub(super) fn is_possible(&self) -> bool {
        let within = |count: u32, limit: limits::Limit| (1..=limit.most).contains(&count.into());
        let is_run = |Run { range, tally }: &Run| {
            (!range.is_empty() && range.end <= self.steps)
                && tally.steps <= (range.end - range.start) * limits::LAYERS.most
                && tally.bad.max(tally.hidden).max(tally.plotted) <= tally.steps
        };
        self.size.iter().all(|&side| within(side, limits::SIDE))
            && within(self.supersample, limits::SUPERSAMPLE)
            && within(self.passes, limits::PASSES)
            && self.gutter <= WIDEST_GUTTER
            && self.steps <= limits::SAMPLES.most
            && self.shards > 0
            && self.runs.iter().all(is_run)
            && self.runs.is_sorted_by(|run, next| run.range.end <= next.range.start)
    }

    /// Why the sums that this describes cannot go into the histogram of another description, if they cannot.
    pub(super) fn objection(&self, genome: &Genome, ours: &Description, our_genome: &Genome) -> Option<String> {
        let differences = [
            (self.size != ours.size, "another size"),
            (self.supersample != ours.supersample, "another supersample"),
            (self.passes != ours.passes, "another number of passes"),
            (genome.camera != our_genome.camera, "another camera"),
            (genome.layers != our_genome.layers || self.hit != ours.hit, "other xforms or another palette"),
            (genome.orbits != our_genome.orbits, "other orbit settings (fuse, sub_batch_size or early clipping)"),
            (self.double != ours.double, "another precision"),
        ];
        if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
            Some(format!("was drawn with {what}: that change needs other samples, and so a new render"))
        } else if self.rendering != ours.rendering {
            Some(format!("was drawn by rendering version {}, not {}", self.rendering, ours.rendering))
        } else if self.seed != ours.seed {
            Some(format!("was drawn with seed {}, not {}", self.seed, ours.seed))
        } else if self.gutter < ours.gutter {
            let (has, needed) = (self.gutter, ours.gutter);
            Some(format!("has a gutter of {has} bins, and these filters need {needed}: narrow them, or render again"))
        } else {
            None
        }
    }
}

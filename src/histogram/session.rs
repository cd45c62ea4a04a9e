//! Adds steps to a histogram in rounds, and saves it after each.
//!
//! A histogram that fits in memory stays on its canvas. A larger one is spilled: in each round its parts are read from
//! the last file, given the same steps, and written to the next.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::quality::quality_for;
use super::transfer::{self, Draft};
use super::{Description, Error, Run, Saved};
use crate::backend::Canvas;
use crate::genome::Genome;
use crate::render::grid::Window;
use crate::render::{Demands, Easel, RenderError, Renderer, Settings, Sink, Stats, Tally};

/// How to go about adding steps.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    /// Where to save the histogram: after each `interval` of drawing, and at the end. Without it there is one tile.
    pub path: Option<&'a Path>,
    pub interval: Duration,
    /// Ends the render after this long, which needs a histogram in one tile. The quality becomes what was reached.
    pub time: Option<Duration>,
    /// Ends the render at the next checkpoint, and brings that forward.
    pub stop: &'a AtomicBool,
    /// Is given each share of the work, out of 1, as it is finished.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

/// The sums of some of a still's steps.
pub struct Histogram<'a> {
    easel: Easel<'a>,
    description: Description,
    /// The sums are on this canvas if there is one, and else in the files.
    canvas: Option<Box<dyn Canvas + 'a>>,
    files: Vec<Saved>,
}

/// A canvas with the files' sums.
fn loaded<'a>(easel: &Easel<'a>, files: &mut [Saved], window: &Window) -> Result<Box<dyn Canvas + 'a>, Error> {
    let mut canvas = easel.canvas(window)?;
    transfer::load(files, &mut *canvas, window, easel.tiling.file_rows).map(|()| canvas)
}

impl<'a> Histogram<'a> {
    /// The sum of any number of files, ready to take more steps by this course or, without one, to be developed.
    /// The genome may differ from theirs in quality, filters and tone.
    pub fn new(
        renderer: &'a Renderer,
        genome: Genome,
        settings: &Settings,
        files: Vec<Saved>,
        course: Option<&Course>,
    ) -> Result<Histogram<'a>, Error> {
        let one_tile = course.is_some_and(|course| course.time.is_some() || course.path.is_none());
        let demands = Demands { whole_image: false, files: true, one_tile, develops_only: course.is_none() };
        let mut easel = renderer.set_up(&genome.into(), settings, demands)?;
        let mut description = Description::new(&easel.plan);
        description.rendering = files.first().map_or(description.rendering, |file| file.description().rendering);
        for (index, file) in files.iter().enumerate() {
            if let Some(problem) = file.description().objection(&file.genome, &description, &easel.plan.genome) {
                return Err(file.mismatch(problem));
            }
            for run in &file.description().runs {
                let overlaps = |other: &Run| other.range.start < run.range.end && run.range.start < other.range.end;
                if let Some(other) = files[..index].iter().find(|it| it.description().runs.iter().any(overlaps)) {
                    let other = other.path.display();
                    return Err(file.mismatch(format!("overlaps {other}: some orbits would count twice")));
                }
                description.add(run.clone());
            }
            description.shards = description.shards.max(file.description().shards);
        }
        easel.stats.tally = description.tally();
        Ok(Histogram { easel, description, canvas: None, files })
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn genome(&self) -> &Genome {
        &self.easel.plan.genome
    }

    pub fn stats(&self) -> Stats {
        self.easel.stats
    }

    /// How many tiles the histogram takes.
    pub fn tiles(&self) -> usize {
        self.easel.tiles()
    }

    /// If the sums are those of a whole render at some quality, gives the genome that quality.
    pub fn settle(&mut self) {
        if let [Run { range: Range { start: 0, end }, .. }] = self.description.runs[..]
            && end != self.description.steps
        {
            let genome = &mut self.easel.plan.genome;
            genome.quality = quality_for(genome, end);
            (self.description.genome, self.description.steps) = (genome.to_xml(), end);
        }
    }

    /// Runs those of these steps that the sums lack. They are one of `shards` shares of the render's steps.
    pub fn draw(&mut self, steps: Range<u64>, shards: u32, course: &Course) -> Result<(), Error> {
        self.check_within(&steps)?;
        self.description.shards = shards;
        // A path that cannot be written is better found before the work.
        course.path.map(Draft::create).transpose()?;
        let (plan, started) = (&self.easel.plan, Instant::now());
        let orbit = u64::from(plan.genome.orbits.length) * u64::from(plan.grid.passes);
        let mut pace = Pace::new(orbit, self.easel.tiling.orbits);
        let lacking: u64 = self.description.gaps(steps.clone()).iter().map(|gap| gap.end - gap.start).sum();
        let all = lacking as f64 * (plan.genome.layers.len() * self.tiles()) as f64;
        let interval = course.path.map_or(Duration::MAX, |_| course.interval / self.tiles() as u32);
        let left = || course.time.map_or(Duration::MAX, |time| time.saturating_sub(started.elapsed()));
        let is_over = || course.stop.load(Ordering::SeqCst) || left().is_zero();
        let by_steps = |steps: u64| (course.progress)(if course.time.is_some() { 0.0 } else { steps as f64 / all });

        loop {
            let (gap, mut reached) = (self.description.gaps(steps.clone()).first().cloned().unwrap_or(0..0), None);
            self.round(course.path, course.time.is_some(), |easel, canvas| {
                // The first part runs until it is time to save, and the others run the same steps.
                if let Some(end) = reached {
                    return Ok(Run {
                        range: gap.start..end,
                        tally: canvas.draw(&easel.plan, gap.start..end, &by_steps)?,
                    });
                }
                let (mut run, began) = (Run { range: gap.start..gap.start, tally: Tally::default() }, Instant::now());
                while run.range.end < gap.end {
                    let (sliced, until_saving) = (Instant::now(), interval.saturating_sub(began.elapsed()));
                    let slice = pace.slice(run.range.end..gap.end, until_saving.min(left()));
                    run.tally += canvas.draw(&easel.plan, slice.clone(), &by_steps)?;
                    run.range.end = slice.end;
                    pace.note(slice.end - slice.start, sliced.elapsed());
                    (course.progress)(course.time.map_or(0.0, |time| sliced.elapsed().div_duration_f64(time)));
                    if is_over() || began.elapsed() >= interval {
                        break;
                    }
                }
                reached = Some(run.range.end);
                Ok(run)
            })?;
            if is_over() || self.description.gaps(steps.clone()).is_empty() {
                return Ok(());
            }
        }
    }

    /// Writes the sums to a file, which is replaced whole or not at all.
    pub fn save(&mut self, path: &Path) -> Result<(), Error> {
        self.round(Some(path), false, |_, _| Ok(Run { range: 0..0, tally: Tally::default() }))
    }

    /// Develops the picture and hands it over in bands, as [`Easel::stream`] does.
    pub fn stream<E: From<Error> + From<RenderError> + Send>(self, sink: Sink<E>) -> Result<Stats, E> {
        let Histogram { easel, mut canvas, mut files, .. } = self;
        easel.stream_from(
            &mut |easel, window| Ok(canvas.take().map_or_else(|| loaded(easel, &mut files, &window), Ok)?),
            sink,
        )
    }

    /// Refuses files that hold other steps than these, since steps cannot be taken out again.
    fn check_within(&self, steps: &Range<u64>) -> Result<(), Error> {
        for file in &self.files {
            let mut ranges = file.description().runs.iter().map(|run| &run.range);
            if let Some(held) = ranges.find(|held| held.start < steps.start || held.end > steps.end) {
                let quality = file.genome.quality;
                return Err(file.mismatch(format!(
                    "holds steps {held:?} of a render at quality {quality}, and steps {steps:?} are asked for: \
                     a histogram cannot go to a lower quality or to another shard"
                )));
            }
        }
        Ok(())
    }

    /// Lets `draw` run the same steps on each part of the histogram, and saves the result if there is a path.
    fn round(
        &mut self,
        path: Option<&Path>,
        settles: bool,
        mut draw: impl FnMut(&Easel, &mut dyn Canvas) -> Result<Run, RenderError>,
    ) -> Result<(), Error> {
        let (tiling, mut draft) = (self.easel.tiling, None);
        let mut run = Run { range: 0..0, tally: Tally::default() };
        for window in tiling.parts() {
            let mut canvas = self.canvas.take().map_or_else(|| loaded(&self.easel, &mut self.files, &window), Ok)?;
            let started = Instant::now();
            let Run { range, tally } = draw(&self.easel, &mut *canvas)?;
            self.easel.stats.iterate += started.elapsed();
            run = Run { range, tally: Tally { plotted: run.tally.plotted + tally.plotted, ..tally } };
            if let Some(path) = path {
                let begun = draft.take().map_or_else(|| Draft::create(path), Ok)?;
                draft.insert(begun).store(&mut *canvas, &window, tiling.file_rows)?;
            }
            self.canvas = Some(canvas).filter(|_| tiling.count == 1);
        }
        self.description.add(run);
        self.easel.stats.tally = self.description.tally();
        if settles {
            self.settle();
        }
        // Windows may not replace an open file.
        self.files.clear();
        if let Some((draft, path)) = draft.zip(path) {
            draft.commit(&self.description)?;
            if self.canvas.is_none() {
                self.files.push(Saved::open(path)?);
            }
        }
        Ok(())
    }
}

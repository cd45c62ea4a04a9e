//! The two halves of a picture's way out: a worker draws and packs it, and one thread sends the results on in order.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use flamekiln::genome::Genome;
use flamekiln::output::{Destination, Encoder, Error, Format, Image, Layout, Metadata, Target, Video, WholeFile};
use flamekiln::render::{self, Frame, Picture, Renderer, Settings, Stats};

use super::journal::{Journal, Written};

/// What a worker does with its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Writes it to a file of its own.
    Saved(Format),
    /// Encodes it for the [`Sink`].
    Encoded(Format),
    /// Leaves its samples to the [`Sink`].
    Raw,
}

impl Packing {
    /// For pictures that share a `stream`, if there is one.
    pub fn of(format: Format, stream: Option<&Destination>) -> Packing {
        if stream.is_some() { Packing::Encoded(format) } else { Packing::Saved(format) }
    }

    pub fn format(self) -> Option<Format> {
        if let Packing::Saved(format) | Packing::Encoded(format) = self { Some(format) } else { None }
    }
}

/// What the workers of a run share.
pub struct Studio<'a> {
    pub renderer: &'a Renderer,
    pub settings: Settings,
    pub packing: Packing,
    pub journal: Journal<'a>,
    /// Each picture's share of reading the input.
    pub read: Duration,
}

pub struct Packed {
    pub written: Written,
    /// What is left for the [`Sink`].
    pub bytes: Vec<u8>,
}

impl Studio<'_> {
    /// Refuses, before it is drawn, a picture that the format cannot hold.
    pub fn check(&self, size: [u32; 2]) -> Result<()> {
        Ok(self.packing.format().map_or(Ok(()), |format| format.check(self.settings.layout(size)))?)
    }

    pub fn note_tiles(&self, tiles: usize) {
        if tiles > 1 {
            self.journal.note(format_args!("drawing in {tiles} tiles to fit in memory; each runs all the samples"));
        }
    }

    /// Draws a frame that counts as `share` of one picture on the progress bar.
    pub fn draw(&self, frame: &Frame, share: f64) -> Result<Picture> {
        self.check(frame.genome.size)?;
        Ok(self.renderer.render_with_progress(frame, &self.settings, &|done| self.journal.advance(done * share))?)
    }

    /// Packs a picture that is in memory. `started` is when work on it began.
    pub fn pack(&self, picture: Picture, to: Destination, metadata: &Metadata, started: Instant) -> Result<Packed> {
        let Picture { image, stats } = picture;
        match self.packing.format() {
            Some(_) => self.encode(image.layout(), to, metadata, started, |sink| sink(&image.data).map(|()| stats)),
            None => Ok(Packed { written: self.written(to, image.size, stats, started), bytes: image.data }),
        }
    }

    /// Encodes a picture band by band, as `stream` makes it.
    fn encode(
        &self,
        layout: Layout,
        to: Destination,
        metadata: &Metadata,
        started: Instant,
        stream: impl FnOnce(render::Sink<anyhow::Error>) -> Result<Stats>,
    ) -> Result<Packed> {
        let (opened, failed, mut file, mut bytes) = (Instant::now(), |error| to.error(error), None, Vec::new());
        let (out, format): (&mut (dyn Write + Send), _) = match self.packing {
            Packing::Saved(format) => (file.insert(to.open().map_err(failed)?), format),
            Packing::Encoded(format) => (&mut bytes, format),
            Packing::Raw => unreachable!("raw samples are not encoded"),
        };
        let mut encoder = Encoder::new(out, format, layout, metadata).map_err(failed)?;
        let mut encode = opened.elapsed();
        let stats = stream(&mut |band| {
            let began = Instant::now();
            Ok(encoder.write_band(band).map(|()| encode += began.elapsed()).map_err(failed)?)
        })?;
        let streamed = Instant::now();
        encoder.finish().map(drop).and_then(|()| file.map_or(Ok(()), WholeFile::commit)).map_err(failed)?;
        let encode = encode + streamed.elapsed();
        Ok(Packed { written: Written { encode, ..self.written(to, layout.size, stats, started) }, bytes })
    }

    /// [`Studio::encode`] for a still, which carries its genome.
    pub fn encode_still(
        &self,
        genome: &Genome,
        to: Destination,
        started: Instant,
        stream: impl FnOnce(render::Sink<anyhow::Error>) -> Result<Stats>,
    ) -> Result<Packed> {
        self.encode(self.settings.layout(genome.size), to, &render::metadata(genome, &self.settings), started, stream)
    }

    /// The record of a picture that took no encoding.
    pub fn written(&self, destination: Destination, size: [u32; 2], stats: Stats, started: Instant) -> Written {
        let (read, total) = (self.read, self.read + started.elapsed());
        Written { destination, size, stats, read, encode: Duration::ZERO, total }
    }
}

/// The standard output, device or pipe that the target names, which takes any number of pictures in turn.
pub fn stream_of(target: &Target) -> Option<Destination> {
    match target {
        Target::Stdout => Some(Destination::Stdout),
        Target::File(path) if target.check_count(2).is_ok() => Some(Destination::File(path.clone())),
        _ => None,
    }
}

/// Takes the pictures that share one output.
pub enum Sink {
    /// Each picture has a file of its own.
    None,
    Stream(Destination, WholeFile),
    Video(Box<Video>, Layout),
}

impl Sink {
    /// A pipe is opened only once, since its reader stops when it is closed.
    pub fn open(stream: Option<Destination>) -> Result<Sink> {
        let Some(destination) = stream else { return Ok(Sink::None) };
        let file = destination.open().map_err(|error| destination.error(error))?;
        Ok(Sink::Stream(destination, file))
    }

    pub fn send(&mut self, data: Vec<u8>) -> Result<()> {
        match self {
            Sink::None => {}
            Sink::Stream(to, file) => file.write_all(&data).and_then(|()| file.flush()).map_err(|it| to.error(it))?,
            Sink::Video(video, layout) => {
                video.write_frame(&Image { size: layout.size, alpha: layout.alpha, depth: layout.depth, data })?;
            }
        }
        Ok(())
    }

    /// Sends on and records a picture of a batch. One that failed spoils no other, unless stdout cannot be written.
    pub fn take(&mut self, outcome: Result<Packed>, journal: &Journal) -> Result<()> {
        match outcome {
            Ok(Packed { written, bytes }) => self.send(bytes).and_then(|()| journal.written(&written)),
            Err(error)
                if matches!(error.downcast_ref(), Some(Error::Write { destination: Destination::Stdout, .. })) =>
            {
                Err(error)
            }
            Err(error) => {
                journal.fail(format_args!("{error:#}"));
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Sink::Video(video, _) => Ok(video.finish()?),
            _ => Ok(()),
        }
    }
}

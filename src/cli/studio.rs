//! The two halves of a picture's way out: a worker draws and packs it, and one thread sends the results on in order.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use flamekiln::output::{Destination, Format, Image, Layout, Metadata, Target, Video, WholeFile};
use flamekiln::render::{Frame, Picture, Renderer, Settings};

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
    /// Draws a frame that counts as `share` of one picture on the progress bar.
    pub fn draw(&self, frame: &Frame, share: f64) -> Result<Picture> {
        if let Packing::Saved(format) | Packing::Encoded(format) = self.packing {
            format.check(self.settings.layout(frame.genome.size))?;
        }
        Ok(self.renderer.render_with_progress(frame, &self.settings, &|done| self.journal.advance(done * share))?)
    }

    /// `started` is when work on the picture began.
    pub fn pack(&self, picture: Picture, to: Destination, metadata: &Metadata, started: Instant) -> Result<Packed> {
        let (Picture { image, stats }, drawn, read) = (picture, Instant::now(), self.read);
        let size = image.size;
        let bytes = match self.packing {
            Packing::Saved(format) => image.save(&to, format, metadata).map(|()| Vec::new())?,
            Packing::Encoded(format) => image.encode(format, metadata)?,
            Packing::Raw => image.data,
        };
        let (encode, total) = (drawn.elapsed(), read + started.elapsed());
        Ok(Packed { written: Written { destination: to, size, stats, read, encode, total }, bytes })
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

    pub fn finish(self) -> Result<()> {
        match self {
            Sink::Video(video, _) => Ok(video.finish()?),
            _ => Ok(()),
        }
    }
}

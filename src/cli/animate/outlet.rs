//! Where the frames go: to numbered pictures, down a stream, or into a video.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use flamekiln::output::{Destination, Format, Layout, Names, Target, Video, VideoFormat, VideoOptions};
use flamekiln::render::Settings;

use super::Args;
use crate::cli::journal::Journal;
use crate::cli::studio::{Packing, Sink, stream_of};
use crate::cli::{say, usage};

const DEFAULT_FPS: f64 = 30.0;

pub struct Outlet<'a> {
    pub packing: Packing,
    pub settings: Settings,
    args: &'a Args,
    target: Target,
    format: Format,
    kind: Kind,
}

enum Kind {
    Numbered,
    Stream(Destination),
    Video(Box<Path>, VideoOptions),
}

impl<'a> Outlet<'a> {
    /// Refuses options that do not go together, before anything is read.
    pub fn choose(args: &'a Args) -> Result<Outlet<'a>> {
        let target = Target::parse(args.output.output.as_deref())?;
        let kind = if let Target::File(path) = &target
            && let Some(format) = VideoFormat::from_path(path)
        {
            Kind::Video(path.as_path().into(), VideoOptions::new(format, args.fps.unwrap_or(DEFAULT_FPS)))
        } else {
            stream_of(&target).map_or(Kind::Numbered, Kind::Stream)
        };
        let is_video = matches!(kind, Kind::Video(..));
        // PNG holds every kind of sample that a video does.
        let format = if is_video { Format::Png } else { args.output.target(&args.messages)?.1 };
        let packing = match kind {
            Kind::Numbered => Packing::Saved(format),
            Kind::Stream(_) if args.output.format.is_some() || target.format()?.is_some() => Packing::Encoded(format),
            _ => Packing::Raw,
        };
        let problem = match packing {
            _ if is_video && args.output.format.is_some() => "--format is for pictures, and the output is a video",
            Packing::Saved(Format::Ppm) if args.resume => {
                "--resume cannot tell what a .ppm picture was drawn from: use .png, .jpg or .exr"
            }
            Packing::Encoded(_) | Packing::Raw if args.resume => {
                "--resume needs numbered pictures, such as -o frames/%05d.png"
            }
            _ => {
                if args.fps.is_some() && !is_video {
                    say("warning: --fps is ignored: the output is not a .mp4, .webm, .mov or .gif video");
                }
                let settings = args.output.settings(args.sampling, format)?;
                return Ok(Outlet { packing, settings, args, target, format, kind });
            }
        };
        Err(usage(problem))
    }

    pub fn names(&self) -> Names {
        self.args.input.names(self.target.clone(), self.format, [&self.args.file])
    }

    /// A frame's number keeps it apart from the others, so no list of names has to grow with the run.
    pub fn destination(&self, number: i64) -> Result<Destination> {
        let mut names = self.names();
        self.args.messages.report.as_deref().map(|report| names.claim(report)).transpose()?;
        Ok(match &self.kind {
            Kind::Numbered => names.frame(number.unsigned_abs(), &self.args.file)?,
            Kind::Stream(destination) => destination.clone(),
            Kind::Video(path, _) => names.claim(path)?,
        })
    }

    /// Gets ready for these frames, so that a missing ffmpeg is found before any is drawn.
    pub fn open(&self, frames: &Range<i64>, layout: Layout, journal: &Journal) -> Result<Sink> {
        self.destination(frames.start)?;
        let [width, height] = layout.size;
        match &self.kind {
            Kind::Numbered if frames.start < 0 && !matches!(self.target, Target::File(_)) => {
                Err(usage(format!("pictures are numbered from 0, not {}: give --begin 0, or a video", frames.start)))
            }
            Kind::Numbered => Ok(self.target.check_count(frames.clone().take(2).count()).map(|()| Sink::None)?),
            Kind::Stream(destination) => {
                if self.packing == Packing::Raw {
                    let (channels, bits) = (if layout.alpha { "RGBA" } else { "RGB" }, 8 * layout.depth.bytes());
                    journal.note(format_args!("writing raw frames: {width}x{height}, {bits}-bit {channels}"));
                }
                Sink::open(Some(destination.clone()))
            }
            Kind::Video(path, options) => {
                let (video, [wide, high]) =
                    (Video::create(path, layout, options)?, options.format.stored_size(layout.size));
                if [wide, high] != layout.size {
                    journal.warn(format_args!(
                        "warning: an .mp4 video has even sides, so {width}x{height} is padded to {wide}x{high}"
                    ));
                }
                Ok(Sink::Video(video.into(), layout))
            }
        }
    }
}

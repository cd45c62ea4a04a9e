//! Videos, made by piping raw frames to the user's ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::thread::JoinHandle;

use super::file::{Writer, lock};
use super::{Depth, Destination, Error, Image, Layout, WholeFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VideoFormat {
    /// H.264, which plays everywhere.
    Mp4,
    /// VP9.
    Webm,
    /// ProRes 4444, for editing.
    Mov,
    /// A pixel is either clear or opaque.
    Gif,
}

impl VideoFormat {
    /// The video format that the extension stands for, if any.
    pub fn from_path(path: &Path) -> Option<VideoFormat> {
        let extension = path.extension()?;
        [Self::Mp4, Self::Webm, Self::Mov, Self::Gif]
            .into_iter()
            .find(|f| extension.eq_ignore_ascii_case(f.extension()))
    }

    /// Also ffmpeg's name for the container.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Webm => "webm",
            Self::Mov => "mov",
            Self::Gif => "gif",
        }
    }

    pub fn holds_alpha(self) -> bool {
        self != Self::Mp4
    }

    /// The size of a video of such frames. Common H.264 has even sides, so an odd one gains a copy of its last pixels.
    pub fn stored_size(self, size: [u32; 2]) -> [u32; 2] {
        if self == Self::Mp4 { size.map(|side| side.next_multiple_of(2)) } else { size }
    }

    /// ffmpeg's filters and its options for the encoder.
    fn recipe(self, layout: Layout) -> (String, String) {
        let (pixels, encoder) = match (self, layout.alpha) {
            (Self::Mp4, _) => ("yuv420p", "libx264 -crf 16 -movflags +faststart"),
            (Self::Webm, alpha) => (if alpha { "yuva420p" } else { "yuv420p" }, "libvpx-vp9 -crf 20 -b:v 0 -row-mt 1"),
            (Self::Mov, alpha) => (if alpha { "yuva444p10le" } else { "yuv444p10le" }, "prores_ks -profile:v 4444"),
            // A palette a frame: one for all would keep every frame in memory until the last.
            (Self::Gif, _) => {
                let filters = "split[a][b];[a]palettegen=stats_mode=single[palette];[b][palette]paletteuse=new=1";
                return (filters.into(), "-loop 0".into());
            }
        };
        let mut filters = String::new();
        let [width, height] = self.stored_size(layout.size);
        if [width, height] != layout.size {
            let (right, bottom) = (width - layout.size[0], height - layout.size[1]);
            filters = format!("pad={width}:{height},format=gbrp,fillborders=right={right}:bottom={bottom}:mode=smear,");
        }
        // The frames are sRGB. Left alone, ffmpeg converts with BT.601's matrix, which players take for BT.709's. Old
        // versions take the tags from the options, and new ones from the frames. Without `full_chroma_inp` the last
        // pixel of an odd row is mixed with whatever follows it in memory.
        filters += &format!(
            "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,format={pixels},\
             setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
        );
        let tags = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
        (filters, format!("-c:v {encoder} {tags}"))
    }
}

#[derive(Clone, Debug)]
pub struct VideoOptions {
    pub format: VideoFormat,
    /// Frames a second.
    pub fps: f64,
    /// The program to run.
    pub ffmpeg: PathBuf,
}

impl VideoOptions {
    /// With the `ffmpeg` on the `PATH`.
    pub fn new(format: VideoFormat, fps: f64) -> Self {
        Self { format, fps, ffmpeg: "ffmpeg".into() }
    }

    /// Says why no such video can be made of such frames, so that it can be refused before they are drawn.
    pub fn check(&self, layout: Layout) -> Result<(), Error> {
        // Browsers slow a faster GIF down to 10 frames a second. WebM counts in milliseconds.
        let fastest = if self.format == VideoFormat::Gif { 50.0 } else { 1000.0 };
        let problem = if !(0.01..=fastest).contains(&self.fps) {
            format!("runs at 0.01 to {fastest} frames a second, not {}", self.fps)
        } else if layout.alpha && !self.format.holds_alpha() {
            "cannot be transparent: use .webm or .mov".into()
        } else if layout.depth == Depth::Float {
            "cannot hold 32-bit samples: use numbered .exr pictures".into()
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("a .{} video {problem}", self.format.extension())))
    }

    fn command(&self, layout: Layout, path: &Path) -> Command {
        let pixels = match (layout.depth == Depth::Eight, layout.alpha) {
            (true, false) => "rgb24",
            (true, true) => "rgba",
            (false, false) => "rgb48be",
            (false, true) => "rgba64be",
        };
        let ([width, height], fps, container) = (layout.size, self.fps, self.format.extension());
        let (filters, encoder) = self.format.recipe(layout);
        // `bitexact` leaves out the random identifiers that would make each run's file differ.
        let options = format!(
            "-v error -f rawvideo -pixel_format {pixels} -video_size {width}x{height} -framerate {fps} -i pipe:0 \
             -vf {filters} {encoder} -fflags +bitexact -f {container} -y"
        );
        // With its protocol named, a path is never taken for an option or for another protocol.
        let mut url = OsString::from("file:");
        url.push(path);
        let mut command = Command::new(&self.ffmpeg);
        command.args(options.split(' ')).arg(url).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }
}

/// A video being written. It appears on [`finish`](Self::finish); dropping it stops ffmpeg and leaves nothing.
pub struct Video {
    file: WholeFile,
    destination: Destination,
    layout: Layout,
    is_empty: bool,
    ffmpeg: Writer,
    frames: Option<ChildStdin>,
    complaints: Option<JoinHandle<String>>,
}

impl Video {
    /// Starts ffmpeg, for frames of this layout.
    pub fn create(path: &Path, layout: Layout, options: &VideoOptions) -> Result<Video, Error> {
        options.check(layout)?;
        let destination = Destination::File(path.into());
        let file = destination.open().map_err(|source| destination.error(source))?;
        let spawn = |temporary: &Path| {
            options.command(layout, temporary).spawn().map_err(|error| {
                io::Error::other(format!(
                    "a video needs ffmpeg, and {} cannot be run: {error}. Install it (apt install ffmpeg, brew install \
                     ffmpeg or winget install ffmpeg), or write numbered pictures with -o frames/%05d.png",
                    options.ffmpeg.display()
                ))
            })
        };
        let ffmpeg = file.spawn_writer(spawn).map_err(|source| destination.error(source))?;
        let frames = lock(&ffmpeg).stdin.take();
        // Read as it comes, lest ffmpeg stall on a full pipe.
        let complaints = lock(&ffmpeg).stderr.take().map(|stderr| std::thread::spawn(|| first_words(stderr)));
        Ok(Video { file, destination, layout, is_empty: true, ffmpeg, frames, complaints })
    }

    /// Waits while ffmpeg is behind, so frames do not pile up.
    pub fn write_frame(&mut self, frame: &Image) -> Result<(), Error> {
        if frame.layout() != self.layout || frame.data.len() != self.layout.bytes() {
            return Err(self.error("its frames differ in size, depth or transparency"));
        }
        if self.frames.as_mut().is_none_or(|pipe| pipe.write_all(&frame.data).is_err()) {
            self.wait()?;
            return Err(self.error("ffmpeg stopped before the last frame"));
        }
        self.is_empty = false;
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        if self.is_empty || self.frames.is_none() {
            return Err(self.error("frames are missing"));
        }
        self.wait()?;
        self.file.commit().map_err(|source| self.destination.error(source))
    }

    /// Ends the input and waits for ffmpeg's verdict.
    fn wait(&mut self) -> Result<(), Error> {
        self.frames = None;
        // The long wait is here, without the lock that Ctrl-C needs.
        let complaints = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let status = lock(&self.ffmpeg).wait().map_err(|source| self.destination.error(source))?;
        // Some versions of ffmpeg exit with 0 after they have failed to write, as on a full disk.
        if status.success() && !complaints.contains("Error writing trailer") {
            return Ok(());
        }
        let how = if status.success() { String::new() } else { format!(" ({status})") };
        Err(self.error(format!("ffmpeg failed{how}\n{complaints}").trim_end()))
    }

    fn error(&self, problem: &str) -> Error {
        self.destination.error(io::Error::other(problem))
    }
}

/// Reads to the end and keeps the start, where ffmpeg names the cause.
fn first_words(mut stream: impl Read) -> String {
    let mut start = Vec::new();
    let _ = stream.by_ref().take(2000).read_to_end(&mut start).and_then(|_| io::copy(&mut stream, &mut io::sink()));
    String::from_utf8_lossy(&start).into_owned()
}

//! The options that several commands share.

use std::io::IsTerminal;
use std::path::PathBuf;

use flamekiln::genome::{self, Fit};
use flamekiln::output::{self, Depth, Format, Target};
use flamekiln::render::{Backend, Machine, Precision, Renderer, Settings};

use super::journal::Messages;
use super::usage;

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    side(width).zip(side(height)).map(Into::into).ok_or("expected a width and a height, such as 1920x1080")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("expected a number above 0")
}

/// Changes to each flame.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Picture")]
pub struct Look {
    /// Draw at this size, keeping the framing
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Draw at this width, keeping the shape and the framing
    #[arg(long, value_name = "W", conflicts_with = "size", value_parser = clap::value_parser!(u32).range(1..))]
    pub width: Option<u32>,
    /// With another shape, show all of the flame's view (contain) or fill the picture with it (cover)
    #[arg(long, value_enum, default_value_t)]
    pub fit: Fit,
    /// Samples a pixel. The flame's zoom still multiplies it
    #[arg(long, value_name = "Q", value_parser = positive)]
    pub quality: Option<f64>,
    /// Histogram bins a pixel, along each axis
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub supersample: Option<u32>,
    /// Tone-map before the spatial filter, as flam3's earlyclip does
    #[arg(long)]
    pub early_clip: bool,
}

impl Look {
    pub fn resolve(&self) -> genome::Look {
        let Look { size, width, fit, quality, supersample, early_clip } = *self;
        genome::Look { size, width, fit, quality, supersample, early_clip }
    }
}

/// The choice of samples.
#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Picture")]
pub struct Sampling {
    /// Choose other random samples
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The width of the arithmetic
    #[arg(long, value_enum, default_value_t)]
    pub precision: Precision,
}

/// Where pictures go, and in what form.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// A file, a folder, a pattern such as out/%05d.png, or - for stdout. The extension picks the format [default: the current folder]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// The format for a folder or stdout: png, jpg, ppm or exr [default: png]
    #[arg(long, value_name = "EXTENSION")]
    pub format: Option<String>,
    /// Bits a channel
    #[arg(long, value_parser = ["8", "16"])]
    pub depth: Option<String>,
    /// Give the picture an alpha channel in place of its background
    #[arg(long)]
    pub transparent: bool,
    /// The quality of JPEG files
    #[arg(long, value_name = "1-100", default_value_t = Format::DEFAULT_JPEG_QUALITY, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub jpeg_quality: u8,
}

impl Output {
    /// Where the pictures go and in which format, unless that is a terminal or shared with the report.
    pub fn target(&self, messages: &Messages) -> anyhow::Result<(Target, Format)> {
        let target = Target::parse(self.output.as_deref())?;
        if target == Target::Stdout && messages.report.as_deref().is_some_and(|path| path == "-") {
            return Err(usage("the pictures and the report cannot both go to stdout"));
        } else if target == Target::Stdout && std::io::stdout().is_terminal() {
            return Err(usage("stdout is a terminal: redirect it"));
        }
        let named = self.format.as_deref().map(Format::from_extension).transpose()?;
        let format = match (target.format()?, named) {
            (Some(by_path), Some(named)) if by_path != named => {
                return Err(usage("--format disagrees with the output's extension"));
            }
            (by_path, named) => by_path.or(named).unwrap_or(Format::Png),
        };
        Ok((
            target,
            if let Format::Jpeg { .. } = format { Format::Jpeg { quality: self.jpeg_quality } } else { format },
        ))
    }

    /// The settings, if the format can hold such pictures.
    pub fn settings(&self, sampling: Sampling, format: Format) -> Result<Settings, output::Error> {
        let depth = self
            .depth
            .as_deref()
            .map_or(format.depths()[0], |bits| if bits == "8" { Depth::Eight } else { Depth::Sixteen });
        let settings =
            Settings { seed: sampling.seed, precision: sampling.precision, depth, transparent: self.transparent };
        format.check(settings.layout([1, 1])).map(|()| settings)
    }
}

/// What to draw on.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Hardware (none of these changes the picture)")]
pub struct Hardware {
    /// Where to draw
    #[arg(long, value_enum, default_value_t, env = "FLAMEKILN_BACKEND")]
    pub backend: Backend,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The GPU to use, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub device: usize,
    /// The most memory to use on the host and on the card each, such as 6G. A picture that needs more is drawn in tiles [default: what is free]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<bytesize::ByteSize>,
}

impl Hardware {
    /// Sets up the process's threads and its one renderer, which is never dropped: exiting frees a GPU sooner.
    pub fn start(self) -> anyhow::Result<&'static Renderer> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build_global()?;
        let memory = self.memory.map(|size| usize::try_from(size.as_u64()).unwrap_or(usize::MAX));
        Ok(Box::leak(Box::new(Renderer::new(Machine { backend: self.backend, device: self.device, memory }))))
    }
}

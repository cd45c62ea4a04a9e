//! The environment variables that flam3's two renderers share.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use bytesize::ByteSize;
use flamekiln::genome::{Genome, Indexing};
use flamekiln::output::{Depth, Format};
use flamekiln::render::{Backend, Renderer, Settings};

use super::naming::Naming;
use super::touches::Touches;
use crate::cli::flam3_genome::environment::{self, integer, real, report_ignored, switch};
use crate::cli::input::Input;
use crate::cli::journal::Messages;
use crate::cli::options::Hardware;
use crate::cli::studio::{Packing, Studio};

pub const HELP: &str = "\
Options are environment variables:
  in              The file to read [default: stdin]
  out             The file to write, in place of numbered ones
  prefix          Goes before the number in a file's name
  format          png, jpg or ppm [default: png]
  bpc             8 or 16 bits a channel; 16 needs png
  transparency    1 gives a PNG picture a clear background
  jpeg            The quality of JPEG files [default: 75]
  qs, ss          Multiply the quality, and the size
  pixel_aspect    A pixel's width over its height
  earlyclip       1 tone-maps before the spatial filter
  sub_batch_size  The length of an orbit [default: 10000]
  apo_palette     1 leaves the palette's last colour out
  insert_palette  If set, the top 100 rows show the palette
  isaac_seed      Any text: chooses other random samples
  nthreads        CPU threads [default: one for each core]
  use_mem         The most bytes of memory to use
  verbose         0 says nothing but errors and warnings
  nick, url, id   Stored in the picture
  enable_png_comments, enable_jpeg_comments
                  0 stores no text in the picture
  flam3_palettes  flam3's file of numbered palettes

flam3-render only:
  name_enable     1 names each file after its flame

flam3-animate only:
  begin, end      The first and last frame [default: the first keyframe, and just before the last]
  time, frame     Draw only this frame
  dtime           Draw every so many frames
  fields          1 draws the odd rows half a frame later
  write_genome    1 writes each frame's flame beside its picture";

/// libjpeg's, which flam3 leaves alone.
const JPEG_QUALITY: i64 = 75;

pub struct Variables {
    pub path: PathBuf,
    pub input: Input,
    pub naming: Naming,
    pub touches: Touches,
    format: Format,
    settings: Settings,
    quality_scale: f64,
    size_scale: f64,
    pixel_aspect: f64,
    orbit_length: Option<i64>,
    early_clip: bool,
    short_palette: bool,
}

fn positive(name: &str) -> Result<f64> {
    let value = real(name).unwrap_or(1.0);
    ensure!(value > 0.0, "{name} must be positive, not {value}");
    Ok(value)
}

fn format() -> Result<Format> {
    Ok(match environment::text("format").as_deref() {
        None | Some("png") => Format::Png,
        Some("jpg") => Format::Jpeg { quality: integer("jpeg").unwrap_or(JPEG_QUALITY).clamp(1, 100) as u8 },
        Some("ppm") => Format::Ppm,
        Some(other) => bail!("format must be png, jpg or ppm, not \"{other}\""),
    })
}

fn settings(format: Format) -> Result<Settings> {
    let depth = match integer("bpc").unwrap_or(8) {
        8 => Depth::Eight,
        16 if format == Format::Png => Depth::Sixteen,
        16 => bail!("bpc=16 needs format=png"),
        other => bail!("bpc must be 8 or 16, not {other}"),
    };
    let transparent = switch("transparency").unwrap_or(false);
    if transparent && !format.holds_alpha() {
        report_ignored(&["transparency"], "it needs format=png");
    }
    let digest = |text: String| u64::from_le_bytes(blake3::hash(text.as_bytes()).as_bytes().as_chunks().0[0]);
    let seed = environment::text("isaac_seed").map_or(0, digest);
    Ok(Settings { seed, depth, transparent: transparent && format.holds_alpha(), ..Settings::default() })
}

impl Variables {
    pub fn read() -> Result<Variables> {
        report_ignored(&["bits"], "the histogram's sums are always exact");
        report_ignored(&["nstrips"], "the picture does not depend on strips; use_mem limits the memory");
        report_ignored(&["seed"], "isaac_seed chooses the samples, and nothing else is random");
        let (path, format) = (environment::path("in").unwrap_or("-".into()), format()?);
        let input = environment::input();
        Ok(Variables {
            naming: Naming::read([&path].into_iter().chain(&input.palettes).cloned().collect(), format),
            input,
            touches: Touches::read(format),
            settings: settings(format)?,
            quality_scale: positive("qs")?,
            size_scale: positive("ss")?,
            pixel_aspect: positive("pixel_aspect")?,
            orbit_length: integer("sub_batch_size"),
            early_clip: switch("earlyclip").unwrap_or(false),
            short_palette: switch("apo_palette").unwrap_or(false),
            path,
            format,
        })
    }

    pub fn hardware(&self, backend: Backend) -> Hardware {
        let threads = integer("nthreads").map(|threads| threads.clamp(0, 1024) as u16);
        let memory = real("use_mem").filter(|&bytes| bytes > 0.0).map(|bytes| ByteSize(bytes as u64));
        Hardware { backend, threads, memory, ..Hardware::default() }
    }

    /// `started` is when reading began.
    pub fn studio<'a>(&self, renderer: &'a Renderer, pictures: u64, started: Instant) -> Result<Studio<'a>> {
        let messages = Messages { quiet: switch("verbose") == Some(false), ..Messages::default() };
        let journal = messages.open(renderer, pictures, &mut self.naming.names())?;
        let packing = Packing::of(self.format, self.naming.stream().as_ref());
        let read = started.elapsed().div_f64(pictures.max(1) as f64);
        Ok(Studio { renderer, settings: self.settings, packing, journal, read })
    }

    /// The genome as the variables change it.
    pub fn adjusted(&self, mut genome: Genome) -> Result<Genome> {
        genome.quality *= self.quality_scale;
        genome.size = genome.size.map(|side| (f64::from(side) * self.size_scale) as u32);
        ensure!(!genome.size.contains(&0), "ss={} leaves the picture no pixels", self.size_scale);
        genome.camera.scale *= self.size_scale;
        genome.camera.pixel_aspect *= self.pixel_aspect;
        if let Some(length) = self.orbit_length {
            genome.orbits.length = length.clamp(0, u32::MAX.into()) as u32;
        }
        if self.early_clip {
            genome.clip_early();
        }
        for palette in genome.layers.iter_mut().map(|layer| &mut layer.palette).filter(|_| self.short_palette) {
            // The positions spread over one entry fewer, and the very end shows the last of those.
            let (colors, last) = (&palette.colors, palette.colors.len().saturating_sub(2));
            palette.colors = (0..colors.len()).map(|at| colors[at.min(last)]).collect();
            palette.indexing = Indexing::Ends;
        }
        Ok(genome)
    }
}

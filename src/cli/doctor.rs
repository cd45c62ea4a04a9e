//! The `doctor` command.

use std::io::Write;
use std::process::{Command, ExitCode};

use bytesize::ByteSize;
use flamekiln::backend::cuda::cache::Cache;
use flamekiln::backend::cuda::driver::{self, Device};
use flamekiln::backend::cuda::nvrtc::Nvrtc;
use flamekiln::genome::{self, ReadOptions};
use flamekiln::render::{Backend, Frame, Machine, RENDERING_VERSION, Renderer, Settings};
use flamekiln::trace::simd::Level;

use super::printable;

/// Say what hardware and libraries were found, and what to fix
///
/// Fails only if a GPU that was found draws a test flame wrongly.
#[derive(clap::Args)]
pub struct Args {}

/// The major version of CUDA to look for where there is no driver to ask.
const NEWEST_CUDA: i32 = 13;

const TEST_FLAME: &str = r#"<flame size="64 48" scale="20" quality="200" supersample="2">
    <xform weight="1" julian="1" julian_power="3" coefs="0.8 0.3 -0.3 0.8 0.2 0"/>
    <xform weight="1" swirl="0.5" gaussian_blur="0.1" color="1"/>
    <color index="0" rgb="255 64 0"/><color index="255" rgb="0 128 255"/></flame>"#;

/// Whether a GPU draws the test flame as the CPU does.
fn agrees(device: usize) -> anyhow::Result<bool> {
    let frame = Frame::from(genome::read(TEST_FLAME.as_bytes(), &ReadOptions::default())?.remove(0).genome?);
    let draw = |backend| Renderer::new(Machine { backend, device, memory: None }).render(&frame, &Settings::default());
    Ok(draw(Backend::Cuda)?.image.data == draw(Backend::Cpu)?.image.data)
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    let line = |topic: &str, text: String| writeln!(std::io::stdout(), "{topic:10}{}", printable(&text));
    line("flamekiln", format!("{}, rendering version {RENDERING_VERSION}", env!("CARGO_PKG_VERSION")))?;
    line("CPU", format!("{} threads, {} SIMD", rayon::current_num_threads(), Level::current().name()))?;

    let started = driver::start();
    let compiler = Nvrtc::find(started.as_ref().map_or(NEWEST_CUDA, |(version, _)| version / 1000));
    match &started {
        Ok((version, _)) => line("driver", format!("runs CUDA {}.{}", version / 1000, version % 1000 / 10))?,
        Err(error) => line("GPU", format!("none, so the CPU draws: {error}"))?,
    }
    match &compiler {
        Ok(Nvrtc { version: [major, minor], path, .. }) => {
            line("NVRTC", format!("{major}.{minor}, {}", path.display()))?
        }
        Err(error) if started.is_ok() => line("NVRTC", error.to_string())?,
        Err(error) => line("NVRTC", format!("only a GPU needs it. {error}"))?,
    }
    for index in 0..started.map_or(0, |(_, count)| count) {
        let describe = |Device { name, arch, total_bytes, .. }: Device| {
            let verdict = match agrees(index) {
                Ok(true) => "draws the same bytes as the CPU".into(),
                Ok(false) => {
                    status = ExitCode::FAILURE;
                    "DRAWS OTHER BYTES THAN THE CPU: use --backend cpu, and please report this".into()
                }
                Err(error) => format!("cannot draw: {error}"),
            };
            format!("{name}, sm_{arch}, {}, {verdict}", ByteSize(total_bytes as u64))
        };
        line(&format!("GPU {index}"), Device::open(index).map_or_else(|error| error.to_string(), describe))?;
    }

    let folder = Cache::of_user().folder;
    line(
        "cache",
        folder.map_or("none: name a folder in FLAMEKILN_CACHE".into(), |folder| folder.display().to_string()),
    )?;
    let numbered = TEST_FLAME.replace("<flame ", "<flame palette=\"0\" ");
    let options =
        ReadOptions { palettes: std::env::var_os("flam3_palettes").map(Into::into), ..ReadOptions::default() };
    let palettes = genome::read(numbered.as_bytes(), &options)?.remove(0).genome;
    line(
        "palettes",
        palettes.map_or_else(|error| error.to_string(), |_| "flam3's numbered palettes were found".into()),
    )?;
    let ffmpeg = Command::new("ffmpeg").arg("-version").output();
    line("ffmpeg", if ffmpeg.is_ok() { "found" } else { "not on the PATH: install it to write videos" }.into())?;
    Ok(status)
}

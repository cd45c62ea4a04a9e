//! The `kernel` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use flamekiln::backend::cuda::source::{self, Blocks};
use flamekiln::render::plan::Plan;
use flamekiln::render::{Precision, Settings};

use super::input::{self, Input, Selection};

/// Print the CUDA source that is generated for a file's first flame
#[derive(clap::Args)]
pub struct Args {
    /// A flame file, or - for stdin
    file: PathBuf,
    /// The width of the arithmetic
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (document, picked) = args.input.read(&args.file, &args.selection)?;
    let genome = input::accept(&args.file, document.flame(picked[0]))?;
    let plan = Plan::new(&genome.into(), &Settings { precision: args.precision, ..Settings::default() })?;
    // Every pass runs the same kernels, one for each layer.
    for system in plan.systems.iter().filter(|system| system.pass == 0) {
        write!(std::io::stdout(), "{}", source::iterate(system, Blocks::for_code(&system.code, None)))?;
    }
    Ok(ExitCode::SUCCESS)
}

//! The `convert` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::input::{self, Input, Selection};

/// Write flames back as well-formed XML that draws the same pictures
#[derive(clap::Args)]
pub struct Args {
    /// A flame file, or a PNG file with a genome; - is the standard input
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let context = || input::file_name(&args.file);
    let document = input::open(&args.file, &args.input.options()?).with_context(context)?;
    let picked = args.selection.pick(&document).with_context(context)?;
    let (mut out, mut status) = (std::io::BufWriter::new(std::io::stdout().lock()), ExitCode::SUCCESS);
    writeln!(out, "<flames>")?;
    for index in picked {
        match input::accept(&args.file, document.flame(index)) {
            Ok(genome) => out.write_all(genome.to_xml().as_bytes())?,
            Err(error) => {
                super::say(error);
                status = ExitCode::FAILURE;
            }
        }
    }
    writeln!(out, "</flames>")?;
    out.flush()?;
    Ok(status)
}

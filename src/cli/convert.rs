//! The `convert` command.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use flamekiln::output::{Destination, Format, Target};

use super::input::{self, Input, Selection};

/// Write flames back as well-formed XML that draws the same pictures
#[derive(clap::Args)]
pub struct Args {
    /// A flame file, or a PNG file with a genome; - is the standard input
    file: PathBuf,
    /// The file to write [default: the standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (document, picked) = args.input.read(&args.file, &args.selection)?;
    let destination = match args.output.filter(|path| path != "-") {
        Some(path) => args.input.names(Target::Stdout, Format::Png, [&args.file]).claim(&path)?,
        None => Destination::Stdout,
    };

    let mut status = ExitCode::SUCCESS;
    let accepted = picked.into_iter().filter_map(|index| {
        let genome = input::accept(&args.file, document.flame(index));
        genome.map_err(super::say).inspect_err(|()| status = ExitCode::FAILURE).ok()
    });
    let mut elements = accepted.map(|genome| genome.to_xml()).peekable();
    // With nothing to write, an earlier file is left as it is.
    if elements.peek().is_some() {
        write(&destination, elements).map_err(|error| destination.error(error))?;
    }
    Ok(status)
}

fn write(destination: &Destination, mut elements: impl Iterator<Item = String>) -> std::io::Result<()> {
    let mut out = BufWriter::new(destination.open()?);
    writeln!(out, "<flames>")?;
    elements.try_for_each(|element| out.write_all(element.as_bytes()))?;
    writeln!(out, "</flames>")?;
    out.into_inner()?.commit()
}

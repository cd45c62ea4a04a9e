//! The command line: a file a command, and the only place that prints.

mod check;
mod compare;
mod convert;
mod doctor;
mod flam3_genome;
mod input;
mod journal;
mod kernel;
mod options;
mod pipeline;
mod render;
#[allow(dead_code)]
mod shard;
mod variations;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

/// Draws fractal flames, fast, with the same bytes on every GPU and CPU.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Check(check::Args),
    Convert(convert::Args),
    Compare(compare::Args),
    Kernel(kernel::Args),
    Variations(variations::Args),
    Doctor(doctor::Args),
    Flam3Genome(flam3_genome::Args),
}

/// Prints a message on stderr. Text from files cannot reach the terminal as an escape sequence.
pub fn say(message: impl std::fmt::Display) {
    eprintln!("flamekiln: {}", printable(&message.to_string()));
}

/// The text with control characters, other than line breaks, spelled out.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // Without the handler an interrupt only leaves a temporary file behind.
    ctrlc::set_handler(|| {
        flamekiln::output::remove_unfinished_files();
        std::process::exit(INTERRUPTED.into());
    })
    .ok();
    let outcome = match command {
        Command::Render(args) => render::run(args),
        Command::Kernel(args) => kernel::run(args),
        Command::Variations(args) => variations::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Check(args) => check::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Flam3Genome(args) => flam3_genome::run(args),
    };
    outcome.unwrap_or_else(|error| {
        let is_broken_pipe = |cause: &(dyn std::error::Error + 'static)| {
            cause.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe)
        };
        if !error.chain().any(is_broken_pipe) {
            say(format_args!("{error:#}"));
        }
        let is_usage = matches!(error.downcast_ref(), Some(flamekiln::output::Error::Usage(_)));
        if is_usage { WRONG_USAGE.into() } else { ExitCode::FAILURE }
    })
}

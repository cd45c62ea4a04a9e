//! The command line: a file a command, and the only place that prints.

mod check;
mod compare;
mod convert;
mod flam3_genome;
mod input;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Draws fractal flames, fast, with the same bytes on every GPU and CPU.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Convert(convert::Args),
    Compare(compare::Args),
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
    let outcome = match Cli::parse().command {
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
        ExitCode::FAILURE
    })
}

//! The command line: a file a command, and the only place that prints.

mod animate;
mod check;
mod compare;
mod convert;
mod doctor;
mod flam3_draw;
mod flam3_genome;
mod input;
mod interrupt;
mod journal;
mod kernel;
mod manual;
mod options;
mod pipeline;
mod render;
mod shard;
mod studio;
mod test;
mod tonemap;
mod variations;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const WRONG_USAGE: u8 = 2;
const STAND_INS: [&str; 3] = ["flam3-render", "flam3-animate", "flam3-genome"];

/// Draws fractal flames, fast, with the same bytes on every GPU and CPU.
#[derive(Parser)]
#[command(version, after_help = "To draw a flame: flamekiln render FILE -o picture.png")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Animate(animate::Args),
    Tonemap(tonemap::Args),
    Check(check::Args),
    Convert(convert::Args),
    Compare(compare::Args),
    Test(test::Args),
    Kernel(kernel::Args),
    Variations(variations::Args),
    Doctor(doctor::Args),
    Completions(manual::Completions),
    Man(manual::Pages),
    /// Stand in for flam3-render: draw each flame of a file
    Flam3Render(flam3_draw::Args),
    /// Stand in for flam3-animate: draw the frames between keyframes
    Flam3Animate(flam3_draw::Args),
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

/// A value as a line of JSON. The control characters that JSON would let through are escaped too.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Ok(serde_json::to_string(value)?.chars().map(escape).collect())
}

/// An error that ends the program with the status for wrong usage.
pub fn usage(problem: impl Into<String>) -> anyhow::Error {
    flamekiln::output::Error::Usage(problem.into()).into()
}

/// A link named after one of flam3's programs runs that command. As in flam3, any argument then asks for help.
fn parse() -> Cli {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let is_named = |name: &&str| program.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
    match STAND_INS.into_iter().find(is_named) {
        Some(name) => Cli::parse_from(["flamekiln", name].into_iter().chain(arguments.next().map(|_| "--help"))),
        None => Cli::parse(),
    }
}

pub fn main() -> ExitCode {
    let command = parse().command;
    interrupt::listen();
    let outcome = match command {
        Command::Render(args) => render::run(args),
        Command::Animate(args) => animate::run(args),
        Command::Tonemap(args) => tonemap::run(args),
        Command::Kernel(args) => kernel::run(args),
        Command::Variations(args) => variations::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
        Command::Check(args) => check::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Flam3Render(args) => flam3_draw::render(args),
        Command::Flam3Animate(args) => flam3_draw::animate(args),
        Command::Test(args) => test::run(args),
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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_manual_has_every_command_and_option() {
        let manual = include_str!("../../docs/commands.md");
        let is_listed = |word: String| [' ', '`'].iter().any(|end| manual.contains(&format!("{word}{end}")));
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            assert!(is_listed(format!("`{}", command.get_name())), "{}", command.get_name());
            for option in command.get_arguments().filter_map(clap::Arg::get_long) {
                assert!(is_listed(format!("`--{option}")), "{option}");
            }
        }
    }
}

//! The `completions` and `man` commands, which describe the others.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use flamekiln::output::write_whole;

use super::{Cli, usage};

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print a man page, or write them all
#[derive(clap::Args)]
pub struct Pages {
    /// The command whose page to print [default: the page that lists them]
    command: Option<String>,
    /// Write every page into this folder
    #[arg(short, long, value_name = "DIR", conflicts_with = "command")]
    output: Option<PathBuf>,
}

pub fn completions(args: Completions) -> Result<ExitCode> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "flamekiln", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: Pages) -> Result<ExitCode> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = |command: &Command| Man::new(command.clone()).source(concat!("flamekiln ", env!("CARGO_PKG_VERSION")));
    if let Some(folder) = args.output {
        for page in program.get_subcommands().chain([&program]).map(page) {
            let mut text = Vec::new();
            page.render(&mut text)?;
            write_whole(&folder.join(page.get_filename()), &text)?;
        }
    } else {
        let named = |name| program.find_subcommand(&name).ok_or_else(|| usage(format!("there is no command {name}")));
        page(args.command.map_or(Ok(&program), named)?).render(&mut std::io::stdout())?;
    }
    Ok(ExitCode::SUCCESS)
}

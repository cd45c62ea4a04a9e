//! The `check` command.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use flamekiln::genome::{Flame, Problem};

use super::input::{self, Input, Selection};

/// Validate flames without drawing them
#[derive(clap::Args)]
pub struct Args {
    /// Flame files, or PNG files with a genome; - is the standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print a JSON object a flame: file, index, name, dialect, ok, errors, warnings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
}

/// The verdict on a flame, or on a file in which none could be found.
#[derive(serde::Serialize, Default)]
struct Verdict {
    file: String,
    index: Option<usize>,
    name: Option<String>,
    dialect: Option<&'static str>,
    ok: bool,
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Verdict {
    fn of(path: &Path, flame: Flame) -> Verdict {
        let texts = |problems: &[Problem]| problems.iter().map(Problem::to_string).collect();
        Verdict {
            file: path.display().to_string(),
            index: Some(flame.index),
            dialect: Some(flame.dialect.name()),
            ok: flame.genome.is_ok(),
            errors: flame.genome.as_ref().err().map(|error| texts(&error.problems)).unwrap_or_default(),
            warnings: texts(&flame.warnings),
            name: Some(flame.name),
        }
    }

    fn text(&self) -> String {
        let mut heading = input::file_name(Path::new(&self.file));
        if let (Some(index), Some(name), Some(dialect)) = (self.index, &self.name, self.dialect) {
            heading += &format!(": flame {index} \"{}\" ({dialect})", name.replace('\n', " "));
        }
        let errors = self.errors.iter().map(|error| format!("\n  error: {error}"));
        let details: String = errors.chain(self.warnings.iter().map(|it| format!("\n  warning: {it}"))).collect();
        super::printable(&format!("{heading}: {}{details}", if self.ok { "ok" } else { "refused" }))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = args.input.options()?;
    let (mut out, mut all_ok) = (std::io::stdout().lock(), true);
    let mut print = |verdict: Verdict| -> Result<()> {
        all_ok &= verdict.ok;
        Ok(writeln!(out, "{}", if args.json { super::json(&verdict)? } else { verdict.text() })?)
    };
    for path in &args.files {
        match args.selection.open(path, &options) {
            Ok((document, picked)) => picked.iter().try_for_each(|&at| print(Verdict::of(path, document.flame(at))))?,
            Err(error) => print(Verdict {
                file: path.display().to_string(),
                errors: vec![error.to_string()],
                ..Verdict::default()
            })?,
        }
    }
    Ok(if all_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! The `test` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use flamekiln::golden::{self, Mode, Suite};
use flamekiln::output::{self, Format, Names, Target};
use indicatif::ProgressBar;

use super::options::Hardware;
use super::{printable, say, usage};

/// Draw every flame under a folder and compare each with its golden image
///
/// NAME.flame is compared with NAME.golden.png. Size, quality, seed and other settings come from golden.toml in the same
/// folder, and from NAME.golden.toml. A golden image that is missing, or that no flame draws, fails.
#[derive(clap::Args)]
pub struct Args {
    /// The folder of cases
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the golden images of the cases that fail, and remove those that no flame draws
    #[arg(long)]
    bless: bool,
    /// Only the cases that have this text in their names
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// The folder for the pictures of failures, and the page that shows them
    #[arg(short, long, value_name = "DIR", default_value = "golden-failures")]
    output: PathBuf,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    hardware: Hardware,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (started, renderer) = (std::time::Instant::now(), args.hardware.start()?);
    let suite = Suite::open(&args.folder)?.filter(&args.filter)?;
    if args.junit.as_ref().is_some_and(|path| path == "-") {
        return Err(usage("--junit needs a file, since the results go to stdout"));
    }
    let mut names = Names::new(Target::Stdout, Format::Png, suite.files());
    args.junit.as_ref().map(|path| names.claim(path)).transpose()?;
    let (mode, bar) = (if args.bless { Mode::Bless } else { Mode::Test }, ProgressBar::new(suite.count() as u64));
    let cases = suite.run_with_progress(renderer, mode, &|_| bar.inc(1));
    bar.finish_and_clear();

    let (mut lines, mut failed, mut blessed) = (String::new(), 0, 0);
    for case in &cases {
        case.warnings.iter().for_each(|warning| say(format_args!("warning: {}: {warning}", case.name)));
        if let Some(failure) = &case.failure {
            lines += &format!("FAILED {}: {}\n", case.name, failure.message);
            failed += 1;
        } else if let Some(change) = &case.blessed {
            lines += &format!("{change}\n");
            blessed += 1;
        }
    }
    let (passed, seconds) = (cases.len() - failed - blessed, started.elapsed().as_secs_f64());
    let counts = if args.bless { format!("{blessed} blessed, {passed} unchanged") } else { format!("{passed} passed") };
    // The reports are written even if nothing reads stdout.
    let printed = writeln!(std::io::stdout(), "{}{counts}, {failed} failed in {seconds:.2} s", printable(&lines));

    golden::failure_files(&args.output, &cases).try_for_each(|path| names.claim(&path).map(drop))?;
    let title = args.folder.display().to_string();
    if let Some(path) = &args.junit {
        output::write_whole(path, golden::junit_report(&title, &cases).as_bytes())?;
    }
    if let Some(page) = golden::save_failures(&args.output, &title, &cases)? {
        say(format_args!("the failures are shown in {}", page.display()));
    }
    printed?;
    Ok(ExitCode::from(u8::from(failed > 0)))
}

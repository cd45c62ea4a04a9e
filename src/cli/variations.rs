//! The `variations` command.

use std::io::Write;
use std::process::ExitCode;

use flamekiln::variations::{FAMILIES, Flavor, Form, Variation};

/// List the variations, with their parameters and defaults
#[derive(clap::Args)]
pub struct Args {
    /// A JSON line for each
    #[arg(long)]
    json: bool,
    /// A page of the manual
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

const INTRODUCTION: &str = "\
# Variations

Each also has a `pre_` and a `post_` form, unless its name has such a prefix already. A parameter's attribute is the
variation's name, an underscore and the parameter's name. The defaults are Fractorium's: flam3's files get flam3's.

`flamekiln variations --markdown` writes this page.
";

fn params(variation: &Variation) -> String {
    let rounded = |value: f64| (value * 1e6).round() / 1e6;
    let each: Vec<_> =
        variation.params.iter().map(|param| format!("{}={}", param.name, rounded(param.default))).collect();
    each.join(" ")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    if args.markdown {
        write!(out, "{INTRODUCTION}")?;
    }
    for (family, variations) in FAMILIES {
        if args.markdown {
            writeln!(out, "\n## {family}\n\n| Variation | Parameters |\n|---|---|")?;
        }
        for variation in *variations {
            let name = variation.name;
            if args.json {
                let form = Form::named(name, Flavor::Flam3).expect("a variation has a form");
                let defaults = variation.params.iter().map(|param| (form.attribute(param), param.default.into()));
                let params: serde_json::Map<_, _> = defaults.collect();
                writeln!(out, "{}", serde_json::json!({ "name": name, "family": family, "params": params }))?;
            } else if args.markdown {
                writeln!(out, "| `{name}` | {} |", params(variation))?;
            } else {
                writeln!(out, "{}", format!("{name:24}{}", params(variation)).trim_end())?;
            }
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

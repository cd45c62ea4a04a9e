//! What every mode does to a genome on its way out.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use flamekiln::genome::Genome;

use super::environment;
use super::template::Template;

pub struct Printer {
    template: Option<Template>,
    /// In bins.
    offset: [f64; 2],
    extras: Option<String>,
    /// The steps into which each of a colour's 255 levels is divided.
    color_steps: f64,
}

impl Printer {
    pub fn from_environment() -> Result<Printer> {
        let offset = |text: String| -> Result<[f64; 2]> {
            let (x, y) = text.split_once(':').with_context(|| format!("offset must be X:Y, not \"{text}\""))?;
            Ok([x, y].map(|part| environment::number("offset", part)))
        };
        let whole_levels = environment::is_set("intpalette") || environment::switch("hexpalette") == Some(true);
        Ok(Printer {
            template: environment::path("template").map(|path| Template::open(&path)).transpose()?,
            offset: environment::text("offset").map_or(Ok([0.0; 2]), offset)?,
            extras: environment::text("extras"),
            color_steps: if whole_levels { 1.0 } else { 1000.0 },
        })
    }

    /// The genome with its colours rounded and the template applied.
    pub fn templated(&self, mut genome: Genome) -> Result<Genome> {
        let round = |value: f64| (value * 255.0 * self.color_steps).round_ties_even() / self.color_steps / 255.0;
        for layer in &mut genome.layers {
            layer.palette.colors = layer.palette.colors.iter().map(|color| color.map(round)).collect();
        }
        match &self.template {
            Some(template) => template.apply(&genome),
            None => Ok(genome),
        }
    }

    /// [`Printer::templated`], and then moved by the offset.
    pub fn framed(&self, genome: Genome) -> Result<Genome> {
        let mut genome = self.templated(genome)?;
        let bins_a_unit = genome.camera.scale * f64::from(genome.supersample);
        genome.camera.center = [0, 1].map(|axis| genome.camera.center[axis] + self.offset[axis] / bins_a_unit);
        Ok(genome)
    }

    /// Writes each genome to stdout as it is made, inside a `root` element if there is one.
    pub fn print(&self, root: Option<&str>, genomes: impl Iterator<Item = Result<Genome>>) -> Result<()> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        if let Some(root) = root {
            writeln!(out, "<{root} version=\"FLAM3-flamekiln\">")?;
        }
        for genome in genomes {
            let mut xml = genome?.to_xml();
            if let Some(extras) = &self.extras {
                xml = xml.replacen('>', &format!(" {extras}>"), 1);
            }
            out.write_all(xml.as_bytes())?;
        }
        if let Some(root) = root {
            writeln!(out, "</{root}>")?;
        }
        Ok(out.flush()?)
    }
}

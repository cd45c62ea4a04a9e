//! What flam3 does to a picture after drawing it.

use flamekiln::genome::{Genome, Palette};
use flamekiln::output::{Format, Image, Metadata};
use flamekiln::render::{self, Picture, Settings};

use crate::cli::flam3_genome::environment;

const PALETTE_ROWS: usize = 100;

pub struct Touches {
    /// flam3's PNG files always have an alpha channel.
    needs_alpha: bool,
    shows_palette: bool,
    /// The texts that are the same in every picture, or `None` to store none at all.
    credits: Option<Metadata>,
}

impl Touches {
    pub fn read(format: Format) -> Touches {
        let is_png = format == Format::Png;
        let has_texts = environment::switch(if is_png { "enable_png_comments" } else { "enable_jpeg_comments" });
        let credit =
            |(key, name): (&str, &str)| Some((key.into(), environment::text(name).or(is_png.then(String::new))?));
        let credits =
            [("flam3_nickname", "nick"), ("flam3_url", "url"), ("flam3_id", "id")].into_iter().filter_map(credit);
        let credits = [("flam3_version".into(), "flamekiln".into())].into_iter().chain(credits);
        Touches {
            needs_alpha: is_png,
            shows_palette: environment::is_set("insert_palette"),
            credits: has_texts.unwrap_or(true).then(|| credits.collect()),
        }
    }

    /// Finishes the picture, and gives its metadata: flam3's, without the time that it took.
    pub fn apply(&self, Picture { image, stats }: &mut Picture, genome: &Genome, settings: &Settings) -> Metadata {
        if self.shows_palette {
            show_palette(image, &genome.layers[0].palette);
        }
        if self.needs_alpha && !image.alpha {
            add_alpha(image);
        }
        let Some(credits) = &self.credits else { return Metadata::new() };
        let counts = vec![
            ("flam3_error_rate".into(), (stats.tally.bad as f64 / stats.tally.steps.max(1) as f64).to_string()),
            ("flam3_samples".into(), stats.tally.steps.to_string()),
        ];
        [credits.clone(), counts, render::metadata(genome, settings)].concat()
    }
}

fn show_palette(image: &mut Image, palette: &Palette) {
    let (layout, width) = (image.layout(), image.size[0] as usize);
    for (at, pixel) in image.data.chunks_mut(layout.pixel_bytes()).take(PALETTE_ROWS * width).enumerate() {
        let color = palette.colors[at % width * palette.colors.len() / width];
        for (sample, level) in pixel.chunks_mut(layout.depth.bytes()).zip(&color[..3]) {
            sample.fill((level * 255.0).round() as u8);
        }
    }
}

fn add_alpha(image: &mut Image) {
    let color_bytes = image.layout().pixel_bytes();
    image.alpha = true;
    let mut data = vec![u8::MAX; image.layout().bytes()];
    for (pixel, color) in data.chunks_exact_mut(image.layout().pixel_bytes()).zip(image.data.chunks_exact(color_bytes))
    {
        pixel[..color_bytes].copy_from_slice(color);
    }
    image.data = data;
}

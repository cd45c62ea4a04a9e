//! A fractal flame renderer that gives the same bytes on every GPU and CPU.
//!
//! | To | Start from | In |
//! |---|---|---|
//! | [Read](#read) | [`read`](genome::read), [`read_file`](genome::read_file) | [`genome`] |
//! | [Render](#render) | [`Renderer`](render::Renderer), [`Image`](output::Image) | [`render`], [`output`] |
//! | [Animate](#animate) | [`Timeline`](animation::Timeline) | [`animation`] |
//! | [Compare](#compare) | [`Comparison`](golden::Comparison), [`Suite`](golden::Suite) | [`golden`] |
//!
//! The library returns typed errors and never prints. What these pages do not show is internal, and may change at any time.
//!
//! # Read
//!
//! A file holds any number of flames. Each becomes a [`Genome`](genome::Genome), in which its editor's defaults and
//! conventions are resolved, or an error that spoils no other flame.
//!
//! ```
//! use flamekiln::genome::{self, ReadOptions};
//!
//! let file = br#"
//!     <flame name="disc" size="64 48" scale="20"><xform weight="1" blur="1"/><color index="0" rgb="255 99 0"/></flame>
//!     <flame name="typo"><xform weight="1" swril="1"/><color index="0" rgb="255 99 0"/></flame>"#;
//! let flames = genome::read(file, &ReadOptions::default())?;
//! assert_eq!(flames[0].genome.clone()?.size, [64, 48]);
//! assert!(flames[1].genome.as_ref().is_err_and(|error| error.to_string().contains("did you mean `swirl`?")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Render
//!
//! A picture depends on the genome and the [`Settings`](render::Settings), and not on the [`Machine`](render::Machine).
//! Keep one renderer for a batch, since it holds the GPU's kernels and memory.
//!
//! ```
//! use flamekiln::genome::{self, Fit, ReadOptions};
//! use flamekiln::output::{Destination, Format};
//! use flamekiln::render::{self, Frame, Renderer, Settings};
//!
//! let mut genome = genome::read_file("flames/fern.flame", &ReadOptions::default())?.remove(0).genome?;
//! genome.resize(160, 90, Fit::Contain);
//! genome.quality = 10.0;
//!
//! let (frame, settings) = (Frame::from(genome), Settings { seed: 7, ..Settings::default() });
//! let picture = Renderer::default().render(&frame, &settings)?;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("fern.png");
//! picture.image.save(&Destination::File(path.clone()), Format::Png, &render::metadata(&frame.genome, &settings))?;
//!
//! // With that metadata, the picture carries its genome.
//! assert_eq!(genome::read_file(&path, &ReadOptions::default())?.remove(0).genome?, frame.genome);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Animate
//!
//! A timeline blends keyframes, or spins and morphs flames in turn. Its frames, with their motion blur, are drawn as
//! stills are.
//!
//! ```
//! use flamekiln::animation::{Sequence, Timeline};
//! use flamekiln::render::{Renderer, Settings};
//!
//! # let mut genome = flamekiln::genome::read_file("flames/fern.flame", &Default::default())?.remove(0).genome?;
//! # genome.resize(32, 18, Default::default());
//! # genome.quality = 10.0;
//! let timeline = Timeline::sequence(vec![genome], Sequence { loop_frames: 3, blend_frames: 0, eased: true })?;
//! let (renderer, settings) = (Renderer::default(), Settings::default().for_animation(timeline.keys()));
//! let mut images = Vec::new();
//! for number in timeline.frames(None, None) {
//!     images.push(renderer.render(&timeline.frame(number), &settings)?.image);
//! }
//! assert!(images.len() == 3 && images[0] != images[1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Compare
//!
//! The same seed gives equal pixels, so a test needs no tolerance. Another seed gives other noise, which can be measured
//! and allowed for. [`golden`] runs such tests on a folder of flames.
//!
//! ```
//! use flamekiln::golden::{Comparison, Tolerance};
//! use flamekiln::render::{Frame, Renderer, Settings};
//!
//! # let mut genome = flamekiln::genome::read_file("flames/fern.flame", &Default::default())?.remove(0).genome?;
//! # genome.resize(96, 54, Default::default());
//! # genome.quality = 10.0;
//! let (renderer, frame) = (Renderer::default(), Frame::from(genome));
//! let draw = |seed| renderer.render(&frame, &Settings { seed, ..Settings::default() }).map(|picture| picture.image);
//! let (first, again, other) = (draw(1)?, draw(1)?, draw(2)?);
//! assert!(Comparison::new(&first, &again).passes(&Tolerance::EXACT));
//!
//! let comparison = Comparison::new(&first, &other);
//! assert!(!comparison.passes(&Tolerance::EXACT));
//! assert!(comparison.with_noise([&first, &other], &renderer, &frame, &Settings::default())?.passes(&Tolerance::EXACT));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod animation;
#[doc(hidden)]
pub mod backend;
pub mod genome;
pub mod golden;
#[doc(hidden)]
pub mod histogram;
pub mod output;
pub mod render;
#[doc(hidden)]
pub mod trace;
pub mod variations;

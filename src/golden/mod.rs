//! Golden-image tests: draws the flames under a folder, compares each with its saved picture, and reports.
//!
//! ```
//! use flamekiln::golden::{Mode, Suite};
//! use flamekiln::render::Renderer;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! # std::fs::write(folder.join("disc.flame"), r#"<flame><xform weight="1" blur="1"/><color index="0" rgb="255 99 0"/></flame>"#)?;
//! let (suite, renderer) = (Suite::open(folder)?, Renderer::default());
//! suite.run(&renderer, Mode::Bless); // Once, to write the golden images.
//! for case in suite.run(&renderer, Mode::Test) {
//!     assert!(case.failure.is_none(), "{case:?}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Two pictures can also be compared directly:
//!
//! ```
//! use flamekiln::golden::{Comparison, Tolerance};
//! use flamekiln::output::{Depth, Image};
//!
//! let grey = |level| Image { size: [8, 8], alpha: false, depth: Depth::Eight, data: vec![level; 8 * 8 * 3] };
//! let comparison = Comparison::new(&grey(100), &grey(101));
//! assert!(!comparison.passes(&Tolerance::EXACT));
//! assert!(comparison.passes(&Tolerance { max_rms: Some(1.0), ..Tolerance::EXACT }));
//! ```

mod case;
mod comparison;
mod difference;
mod noise;
mod recipe;
mod report;
mod suite;

pub use comparison::{Comparison, Noise, Tolerance};
pub use difference::{Difference, difference_image};
pub use noise::Distance;
pub use report::{CaseResult, Failure, failure_files, html_report, junit_report, save_failures};
pub use suite::{Mode, Suite, SuiteError};

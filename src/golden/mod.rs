//! Compares pictures, and reports on golden-image tests.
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

mod comparison;
mod difference;
mod report;

pub use comparison::{Comparison, Tolerance};
pub use difference::{Difference, difference_image};
pub use report::{CaseResult, Failure, html_report, junit_report};

//! What a paper takes from a run, a study or an assessment: tables, figures and a methods
//! paragraph, each in several formats, with a two-column document that includes them all.

mod assessment;
mod files;
mod methods;
mod run;
mod study;

pub use assessment::assessment;
pub use files::Files;
pub use run::run;
pub use study::{RUNS, study};

use crate::standing;

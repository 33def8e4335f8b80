//! randlab tells whether a random source is sound, by every standard battery.
//!
//! This library runs what the `randlab` command runs. Give [`run`] a [`Source`] and a [`Request`],
//! and read the verdict from the [`Outcome`]:
//!
//! ```
//! use randlab::{Request, Source, Verdict};
//!
//! let stuck = vec![0x55; 125_000];
//! let outcome = randlab::run(Source::bytes(stuck), &Request::new().suite("nist-sts"))?;
//! assert_eq!(outcome.verdict(), Verdict::Fail, "{outcome}");
//! # Ok::<(), randlab::Error>(())
//! ```
//!
//! [`assess`] estimates the min-entropy of a noise source, and [`extract`] hashes its samples into
//! uniform bits. [`run_with`] and its like also report [`Event`]s and can be [cancelled](Cancel). Apart from [`command`], the library never
//! prints, exits, handles signals or changes the working directory.
//!
//! [`sp800_22`] runs one SP 800-22 test on bits in memory:
//!
//! ```
//! use randlab::sp800_22::{self, Options, Sequence, Test};
//!
//! // The example of SP 800-22, section 2.1.4.
//! let tosses = Sequence::from_symbols("HTHHTHTHTH".chars(), 'H')?;
//! let outcome = sp800_22::run(Test::Frequency, &tosses, Options::new())?;
//! assert!(outcome.statistics[0].p_value.is_some_and(|p| (p - 0.527089).abs() < 1e-6));
//! # Ok::<(), sp800_22::Error>(())
//! ```
//!
//! What is documented here keeps working in every later release. The `randlab-*` crates behind it
//! are internal and make no such promise.

#![deny(missing_docs)]

mod cli;
mod flags;
mod jobs;
mod library {
    pub mod assess;
    pub mod extract;
    pub mod outcome;
    pub mod request;
    pub mod run;
    pub mod source;
    pub mod values;
    pub mod worker;
}
mod reports;
mod ui;

/// The options of the commands, for [`Request::option`] and for bindings to other languages.
pub mod options {
    #[doc(inline)]
    pub use randlab_options::{Command, Flag, Takes};

    pub use crate::flags::flags;
}

use randlab_input::{self as input, store};
use randlab_report::{self as report, compare};
use randlab_system::files;

pub use cli::command;
pub use library::assess::{Assessment, assess, assess_with};
pub use library::extract::{Extraction, extract, extract_with};
pub use library::outcome::{Metric, Outcome, paper, table};
pub use library::request::Request;
pub use library::run::{run, run_with};
pub use library::source::Source;
pub use library::values::Value;
pub use library::worker::Cancel;
/// The version of `rand_core` whose generators [`Source::rng`] takes.
pub use rand_core;
#[doc(inline)]
pub use randlab_batteries::sp800_22::api as sp800_22;
#[doc(inline)]
pub use randlab_core::{Error, request::Engine};
#[doc(inline)]
pub use randlab_schema::{Profile, Verdict};
#[doc(inline)]
pub use randlab_system::{Event, Progress, Unit};

//! randlab tells whether a random source is sound, by every standard battery.
//!
//! Most of it is the `randlab` command, whose results are JSON files with a published schema. This
//! library is the part that is useful inside a program: one SP 800-22 test on bits in memory.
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
//! What is exported here keeps working in every later release. The `randlab-*` crates behind it
//! are internal and make no such promise.

#![deny(missing_docs)]

#[doc(inline)]
pub use randlab_batteries::sp800_22::api as sp800_22;

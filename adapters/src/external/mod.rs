//! What the suites that have only a native engine share.

mod feed;
pub mod tables;
mod tails;

pub(crate) use feed::run_fed;
use randlab_parsers::{ParseError, Partial};
pub(crate) use tails::{TailQuality, Tails};

use crate::context::{Failure, Finished};

/// The rows that an engine finished, and every reason why they are not a whole result.
pub(crate) fn finished_rows<T>(
    parsed: Partial<T>,
    child: &Finished,
    mut report: impl FnMut(String),
) -> T {
    // Once the engine has said what went wrong, its exit code adds nothing.
    let is_explained =
        matches!(parsed.error, Some(ParseError::Reported(_))) && child.reason.code().is_some();
    if let Some(error) = parsed.error {
        report(error.to_string());
    }
    if !is_explained && let Err(Failure(error)) = child.require_success() {
        report(error);
    }
    parsed.finished
}

/// Makes names unique: the second `name` becomes `name_2`.
pub(crate) fn numbered(names: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen = std::collections::HashMap::new();
    names.into_iter().map(move |name| {
        let count = seen.entry(name.clone()).or_insert(0u64);
        *count += 1;
        match *count {
            1 => name,
            count => format!("{name}_{count}"),
        }
    })
}

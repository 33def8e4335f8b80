//! What the suites that have only a native engine share.

mod feed;
mod tails;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub(crate) use feed::run_fed;
use randlab_parsers::{ParseError, Partial};
use randlab_schema::text::suggestion;
use rayon::prelude::*;
pub(crate) use tails::{TailQuality, Tails};

use crate::context::{EngineContext, Failure, Finished};
use crate::{Refusal, SuiteRequest};

/// The key of the setting that lists the tests to run.
pub(crate) const TESTS: &str = "tests";

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Those of `tests` that [`TESTS`] lists by name or number, or else all. `number_hint` replaces the
/// nearest name as the advice on a number that is unknown.
pub(crate) fn chosen_tests<T>(
    request: &SuiteRequest,
    mut tests: Vec<T>,
    identify: fn(&T) -> (&'static str, u32),
    number_hint: Option<String>,
) -> Result<Vec<T>, Refusal> {
    let Some(list) = request.setting::<String>(TESTS)? else {
        return Ok(tests);
    };
    let words = Vec::from_iter(list.split([',', ' ']).filter(|word| !word.is_empty()));
    let is_named = |test: &T, word: &str| {
        let (name, number) = identify(test);
        word.eq_ignore_ascii_case(name) || word.parse() == Ok(number)
    };
    let is_unknown = |word: &&&str| !tests.iter().any(|test| is_named(test, word));
    if let Some(word) = words.iter().find(is_unknown) {
        let mut names = Vec::from_iter(tests.iter().map(|test| identify(test).0));
        names.dedup();
        let hint = number_hint.filter(|_| word.starts_with(|c: char| c.is_ascii_digit()));
        let hint = hint.unwrap_or_else(|| suggestion(word, names));
        return Err(request.invalid(TESTS, format!("there is no test `{word}`; {hint}")));
    }
    if words.is_empty() {
        return Err(request.invalid(TESTS, "name at least one test"));
    }
    tests.retain(|test| words.iter().any(|word| is_named(test, word)));
    Ok(tests)
}

/// Runs each of `tests` on one of the task's threads, and returns their results in order.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    context: &EngineContext,
    tests: &[T],
    run: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>, Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(context.threads());
    let results = || tests.par_iter().with_max_len(1).map(&run).collect();
    Ok(pool.build()?.install(results))
}

/// Calls `report` at intervals while `work` runs, and once more at its end.
pub(crate) fn with_progress<T>(mut report: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                report();
            }
            report();
        });
        work()
    })
}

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

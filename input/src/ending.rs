//! How a source ended, in words.

use randlab_schema::text::{counted, grouped};
use randlab_schema::{Ending, SourceEnd};
use randlab_system::ExitReason;

/// Why no run that ends like this can pass, if that is so.
pub fn fault(end: &SourceEnd) -> Option<String> {
    (!end.ending.allows_pass()).then(|| describe(end))
}

pub(crate) fn describe(end: &SourceEnd) -> String {
    let when = match end.bytes {
        0 => "without giving any data".to_owned(),
        bytes => format!("after {}", counted(bytes, "byte")),
    };
    let what = match end.ending {
        Ending::Reached => format!("the time of `--for` was up {when}"),
        Ending::Ended | Ending::BeforeDefault => format!("the source ended {when}"),
        Ending::ShortOfBytes { has, asked } => {
            let [has, asked] = [has, asked].map(|bytes| counted(bytes, "byte"));
            format!("the input has only {has}, and `--bytes` asks for {asked}")
        }
        Ending::ShortOfTime => {
            format!("the source ended {when}, before the time of `--for` was up")
        }
        Ending::Stalled { seconds } => {
            format!("the source stalled {when}, and was silent for {seconds:.1} s")
        }
        Ending::HungUp => format!("the device hung up {when}"),
        Ending::GeneratorFailed { code, signal } => {
            match (code.map(ExitReason::Exited)).or(signal.map(ExitReason::Signalled)) {
                Some(reason) => format!("the generator {reason} {when}"),
                None => format!("the generator closed its output {when}"),
            }
        }
        Ending::Truncated { promised, found } => {
            let (promised, found) = (counted(promised, "value"), grouped(found));
            format!("the header promises {promised}, and there are {found}")
        }
        Ending::Unreadable { ref error } => format!("{when}, {error}"),
        Ending::Changed => "cannot resume: the run tested other input than this, which is shorter or has other bytes; start again with `--force`".to_owned(),
        Ending::Interrupted => format!("the run was interrupted {when}"),
    };
    match end.stderr.as_str() {
        "" => what,
        stderr => format!("{what}; it said: {stderr}"),
    }
}

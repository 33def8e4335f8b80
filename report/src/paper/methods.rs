//! The sentences that methods paragraphs and captions share.

use randlab_schema::text::{counted, grouped};
use randlab_schema::{Details, EngineKind, EngineRecord, InputRecord, Verdict};
use serde_json::Value;

use crate::compare::first_few;
use crate::overview::{engine_and_version, name};

/// The sentences that are not empty, each with its full stop.
pub fn sentences(sentences: impl IntoIterator<Item = String>) -> String {
    let said = sentences.into_iter().filter(|it| !it.is_empty());
    let stopped = said.map(|it| if it.ends_with('.') { it } else { it + "." });
    Vec::from_iter(stopped).join(" ")
}

/// One of randlab's messages, without the marks that a terminal shows around literals.
pub fn plain(message: &str) -> String {
    message.replace('`', "")
}

/// `label` and the first few of `lines`, or nothing if there are none.
pub fn listed(label: &str, lines: &[String]) -> String {
    let lines = lines.iter().map(|line| plain(line.trim_end_matches('.')));
    match first_few(lines, "; ") {
        few if few.is_empty() => few,
        few => format!("{label}: {few}"),
    }
}

/// An input's size, how it was read, and its hash.
pub fn input(input: &InputRecord) -> String {
    let steps = String::from_iter(
        input
            .steps
            .iter()
            .map(|it| plain(&format!("; {}", randlab_input::step_in_words(it)))),
    );
    format!(
        "{} of {} (format {}, {}-bit samples{steps}; SHA-256 of the packed bits {})",
        counted(input.bits, "bit"),
        name(input),
        input.format,
        input.bit_width,
        input.sha256
    )
}

pub fn engine(engine: &EngineRecord) -> String {
    let named = engine_and_version(engine);
    match (engine.kind, &engine.version) {
        (EngineKind::Builtin, _) => format!("the built-in engine of {named}"),
        (EngineKind::Native, Some(_)) => named,
        (EngineKind::Native, None) => format!("{named} of unknown version"),
    }
}

/// The engine and the settings that a result was made with, as cells of a table.
pub fn setup(engine: &EngineRecord, settings: &Details) -> [String; 2] {
    fn shown(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(values) => Vec::from_iter(values.iter().map(shown)).join(" "),
            _ => value.as_u64().map_or_else(|| value.to_string(), grouped),
        }
    }
    let set = settings.iter().filter(|(_, value)| !value.is_null());
    let set = Vec::from_iter(set.map(|(key, value)| format!("{key} = {}", shown(value))));
    [engine_and_version(engine), set.join(", ")]
}

/// What a verdict says of `subject`, once it allows for `weighed`.
pub fn conclusion(verdict: Verdict, weighed: &str, subject: &str) -> String {
    let found = match verdict {
        Verdict::Pass => format!("no fault was found in {subject}"),
        Verdict::Suspect => format!("the results for {subject} are unusual, but may be chance"),
        Verdict::Fail => format!("there is clear evidence of a fault in {subject}"),
        Verdict::Inconclusive => {
            format!("nothing failed, but the testing of {subject} is incomplete")
        }
    };
    format!("Allowing for {weighed}, {found}")
}

/// A remark in brackets after a space, or nothing if it is empty.
pub fn bracketed(remark: &str) -> String {
    String::from_iter((!remark.is_empty()).then(|| format!(" ({remark})")))
}

//! The sentences that methods paragraphs and captions share.

use randlab_schema::extraction::Extraction;
use randlab_schema::text::{counted, grouped, hertz, significant};
use randlab_schema::{DecodingStep, Details, EngineKind, EngineRecord, InputRecord, Verdict};
use serde_json::Value;

use crate::compare::first_few;
use crate::number::entropy;
use crate::overview::{engine_and_version, name};
use crate::table::{Cell, Table};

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

/// `A`, `A and B`, or `A, B and C`. Items with commas of their own are parted by semicolons.
pub fn series(items: impl IntoIterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    match items.as_slice() {
        [_, _, _, ..] if items.iter().any(|it| it.contains(", ")) => {
            let (last, rest) = (&items[items.len() - 1], &items[..items.len() - 1]);
            format!("{}; and {last}", rest.join("; "))
        }
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// What makes the bits other than the source's own values. How those were written down is left out.
pub fn preparation(input: &InputRecord) -> Vec<String> {
    let of_step = |step: &DecodingStep| match step {
        DecodingStep::KeepBits { bits, sample_width } => {
            let bits = match bits[..] {
                [bit] => format!("bit {bit}"),
                [first, .., last] if (first..=last).eq(bits.iter().copied()) => {
                    format!("bits {first} to {last}")
                }
                _ => format!("bits {}", series(bits.iter().map(u32::to_string))),
            };
            Some(format!("{bits} of each {sample_width}-bit value"))
        }
        DecodingStep::Deltas { .. } => Some("differences of successive values".to_owned()),
        DecodingStep::ReverseBits => Some("lowest bit first".to_owned()),
        _ => None,
    };
    let rate = input.sample_rate();
    let rate = rate.map(|rate| format!("sampled at {}", hertz(rate)));
    input.steps.iter().filter_map(of_step).chain(rate).collect()
}

/// An input's size and hash.
pub fn input(input: &InputRecord) -> String {
    let hash = format!("SHA-256 of the packed bits {}", input.sha256);
    let remarks = [preparation(input), vec![hash]].concat().join("; ");
    let bits = counted(input.bits, "bit");
    format!("{bits} of {} ({remarks})", name(input))
}

/// How each input was read, for the appendix.
pub fn reading<'a>(inputs: impl IntoIterator<Item = &'a InputRecord>) -> Table {
    let row = |input: &InputRecord| {
        let steps = input.steps.iter().map(randlab_input::step_in_words);
        [
            Cell::text(name(input)),
            Cell::text(input.format),
            Cell::count(u64::from(input.bit_width)),
            Cell::text(plain(&Vec::from_iter(steps).join("; "))),
        ]
    };
    let header = ["Input", "Format", "Bits a sample", "Decoding"];
    Table::new(header, inputs.into_iter().map(row)).without_blank_columns()
}

/// Where the tested bits came from, and what supports the claim that sized them.
pub fn extraction(found: &Extraction) -> String {
    let (sizes, width) = (found.sizes, found.input.bit_width);
    let raw = format!("raw {width}-bit sample");
    let kept = (found.keep_bits.iter()).map(|bits| format!("bits {bits} of each"));
    let made = format!(
        "We extracted {} from {}{} by Toeplitz hashing, {} bits from each block of {}",
        counted(8 * found.output_bytes, "bit"),
        counted(found.blocks * sizes.block_samples, &raw),
        bracketed(&Vec::from_iter(kept.chain(preparation(&found.input))).join("; ")),
        grouped(sizes.block_output_bits),
        grouped(sizes.block_input_bits),
    );
    let sized = format!(
        "By the leftover hash lemma, a min-entropy of {} bits a sample puts them within 2^{} of uniform",
        found.claim,
        significant(found.epsilon.log2(), 4)
    );
    let assessment = &found.assessment;
    let assessed = counted(
        assessment.captures.iter().map(|it| it.samples).sum(),
        "sample",
    );
    let support = assessment.min_entropy.map(|estimate| {
        format!(
            "The estimators of NIST SP 800-90B and randlab's predictors gave {} bits a sample on {assessed}, and all samples passed the standard's health tests",
            entropy(estimate)
        )
    });
    sentences([made, sized].into_iter().chain(support))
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

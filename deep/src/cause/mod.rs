//! Tells the cause of a failure from its consequences.
//!
//! One fault fails many tests: raw noise with uneven values also has lattices, collisions and
//! patterns. So once the battery has failed, the start of the stream is described, and a gross fault
//! in it is weighed against what the failing tests found.

mod bitmap;
mod cycle;
mod positions;
mod survey;
#[cfg(test)]
mod tests;
mod values;
mod words;

use randlab_schema::diagnostics::Fault;

use crate::finding::{Finding, Kind};
use crate::stats::{Cause, TestId};

pub use survey::describe;

/// The cause of the failure of `strongest` in a stream that starts with `head`. `found` has the
/// findings of the tests that failed, in the order of the tests.
pub fn choose(head: &[u8], bit_width: u32, strongest: TestId, found: &[Cause]) -> Vec<Cause> {
    let survey = survey::with_faults(head, bit_width);
    let gross = survey.faults.first();
    let gross_causes = || {
        let causes = survey.faults.iter().map(|fault| Cause {
            test: strongest,
            finding: Finding::gross(fault, &survey),
            picture: None,
        });
        causes.collect()
    };
    if let Some(Fault::Cycle { .. } | Fault::Text | Fault::TextMode { .. }) = gross {
        return gross_causes();
    }
    let is_biased = found.iter().any(|cause| cause.test == TestId::Bias);
    let bits_cycle = matches!(gross, Some(Fault::BitCycles { .. }));
    // Two bytes are equal one time in 256. Far more often, and they crowd onto any grid.
    let shares = (survey.byte_counts.iter()).map(|&count| count as f64 / head.len() as f64);
    let is_lopsided = shares.map(|share| share * share).sum::<f64>() > 1.25 / 256.0;
    let seems_ruled = gross.is_some_and(|fault| is_lopsided || explains_structure(fault));
    let precedence = |cause: &Cause| match cause.finding.kind {
        Kind::Value => Some(0),
        Kind::Local => Some(1),
        Kind::Brief if gross.is_none() => Some(1),
        Kind::Rule if !seems_ruled => Some(2),
        Kind::Frame if !bits_cycle => Some(3),
        // A biased position is a line too.
        Kind::Line { .. } if !is_biased && !bits_cycle => Some(4),
        _ if gross.is_some() => None,
        Kind::Doubtful => Some(6),
        _ => Some(5),
    };
    let ranked = found
        .iter()
        .filter_map(|cause| Some((precedence(cause)?, cause)));
    match ranked.min_by_key(|&(precedence, _)| precedence) {
        Some((_, cause)) => vec![cause.clone()],
        None => gross_causes(),
    }
}

/// What is said of a test that failed and could name no cause.
pub fn unnamed(test: TestId) -> Finding {
    let note = test.note();
    let sentence = format!(
        "The test `{test}` failed. It measures this: {}",
        note.measures
    );
    let meaning = format!("A failure suggests this: {}", note.failure_suggests);
    Finding::new(Kind::Doubtful, sentence, meaning)
}

/// Adds the stalls and copies among `found`, which are faults of their own unless the stream cycles.
pub fn add_later(causes: &mut Vec<Cause>, found: impl Iterator<Item = Cause>) {
    let is_cycle = |cause: &Cause| {
        matches!(
            cause.finding.kind,
            Kind::Gross {
                fault: Fault::Cycle { .. } | Fault::Text,
                ..
            }
        )
    };
    if causes.iter().any(is_cycle) {
        return;
    }
    let found = found.filter(|cause| cause.finding.kind == Kind::Local);
    for cause in found.filter(|cause| matches!(cause.test, TestId::Stalls | TestId::Copies)) {
        let same_kind = |known: &&mut Cause| {
            known.test == cause.test && !matches!(known.finding.kind, Kind::Gross { .. })
        };
        match causes.iter_mut().find(same_kind) {
            Some(known) => *known = cause,
            None => causes.push(cause),
        }
    }
}

/// Whether words with this fault would seem to obey rules. A fault that shows only at a stride longer
/// than a word is more likely the consequence of a rule.
fn explains_structure(fault: &Fault) -> bool {
    match fault {
        Fault::Skew(outliers) | Fault::Dependence { outliers, .. } => {
            outliers.around.stride_bits <= 64
        }
        Fault::TooEven { .. } => false,
        _ => true,
    }
}

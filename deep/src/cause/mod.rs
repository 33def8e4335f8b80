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

use crate::finding::{Defect, Finding};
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
            finding: Finding::Gross {
                fault: fault.clone(),
                survey: Box::new(survey.clone()),
            },
            picture: None,
        });
        causes.collect()
    };
    if let Some(Fault::Cycle { .. } | Fault::Text) = gross {
        return gross_causes();
    }
    let is_biased = found.iter().any(|cause| cause.test == TestId::Bias);
    let precedence = |cause: &Cause| match &cause.finding {
        // These tests vouch only for what stands out from the rest of the stream.
        Finding::Defect(Defect::Stall { .. } | Defect::Copy { .. } | Defect::Burst { .. }) => {
            Some(0)
        }
        // A biased bit keeps its value for a short while by chance.
        Finding::Defect(Defect::StuckBit { bytes, .. }) if gross.is_none() || *bytes >= 4096 => {
            Some(0)
        }
        Finding::Structure(_)
            if cause.test != TestId::Rank && !gross.is_some_and(explains_structure) =>
        {
            Some(1)
        }
        Finding::Defect(Defect::FrameByte { .. })
            if !matches!(gross, Some(Fault::BitCycles { .. })) =>
        {
            Some(2)
        }
        // A biased position is a line too.
        Finding::Defect(Defect::SpectralLine { .. })
            if !is_biased && !matches!(gross, Some(Fault::BitCycles { .. })) =>
        {
            Some(3)
        }
        _ => gross.is_none().then_some(4),
    };
    let ranked = found
        .iter()
        .filter_map(|cause| Some((precedence(cause)?, cause)));
    match ranked.min_by_key(|&(precedence, _)| precedence) {
        Some((_, cause)) => vec![cause.clone()],
        None => gross_causes(),
    }
}

/// Adds the stalls and copies among `found`, which are faults of their own unless the stream cycles.
pub fn add_later(causes: &mut Vec<Cause>, found: impl Iterator<Item = Cause>) {
    let is_cycle = |finding: &Finding| {
        matches!(
            finding,
            Finding::Gross {
                fault: Fault::Cycle { .. } | Fault::Text,
                ..
            }
        )
    };
    if causes.iter().any(|cause| is_cycle(&cause.finding)) {
        return;
    }
    for cause in found.filter(|cause| matches!(cause.test, TestId::Stalls | TestId::Copies)) {
        let same_kind = |known: &&mut Cause| {
            known.test == cause.test && matches!(known.finding, Finding::Defect(_))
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

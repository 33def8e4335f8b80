//! The part that faults found by searching the data have in a verdict.

use randlab_batteries::survey::Search;
use randlab_schema::diagnostics::Fault;
use randlab_schema::{Coverage, Judgement, Log10P, Verdict};

use super::wording::CLEAR_FAULT;

/// Bounds on the chance that any search finds such a fault in perfect data.
const STRUCTURE_BY_CHANCE: f64 = 1e-12;
const COUNTS_BY_CHANCE: f64 = 1e-6;

/// What to search the data for, once its statistics have been judged.
///
/// Suites can miss a buffer that came twice, so a pass is checked for that. One that was asked of
/// `named` suites is theirs alone to give.
pub fn search(verdict: Verdict, coverage: Coverage, named: bool) -> Search {
    match verdict {
        Verdict::Fail | Verdict::Suspect => Search::Everything,
        Verdict::Pass if !named && coverage >= Coverage::Slight => Search::Repeats,
        Verdict::Pass | Verdict::Inconclusive => Search::Nothing,
    }
}

/// The verdict once `faults` are known. Raw noise has such faults and may still hold entropy, so
/// they do not count where only that was assessed.
pub fn weigh_faults(verdict: Verdict, judgement: &mut Judgement, faults: &[Fault]) -> Verdict {
    let by_chance = faults.iter().map(by_chance).reduce(f64::min);
    let bound = match by_chance {
        Some(chance) if judgement.coverage >= Coverage::Slight => Log10P::of(chance),
        _ => return verdict,
    };
    // A study weighs this figure, so it takes the stronger even where the run has already failed.
    if judgement.adjusted_log10_p.is_none_or(|p| p > bound) {
        judgement.adjusted_log10_p = Some(bound);
    }
    if verdict != Verdict::Fail {
        judgement.headline =
            format!("{CLEAR_FAULT}, from a search of the data itself (p-value below {bound}).");
        judgement.next_step = Some(
            "Check how the data was captured and which format it has, then test a fresh capture."
                .to_owned(),
        );
    }
    Verdict::Fail
}

fn by_chance(fault: &Fault) -> f64 {
    match fault {
        Fault::Text
        | Fault::Cycle { .. }
        | Fault::Stalls { .. }
        | Fault::Copies { .. }
        | Fault::BitCycles { .. }
        | Fault::Linear { .. } => STRUCTURE_BY_CHANCE,
        Fault::OddBytes { .. }
        | Fault::Skew(_)
        | Fault::Dependence { .. }
        | Fault::UnevenValues { .. }
        | Fault::TooEven { .. } => COUNTS_BY_CHANCE,
    }
}

//! One verdict for many runs.

use randlab_schema::text::grouped;
use randlab_schema::{Coverage, StudiedRun, StudyJudgement, Verdict};

use crate::rules::{SUSPECT_LEVEL, decide};
use crate::wording::{CLEAR_FAULT, ENTROPY_ONLY, listed};

/// Judges runs together, so that a study of good inputs fails as seldom as one good input does.
///
/// An input that could not be read is a run that is `inconclusive` and has no p-value.
/// `inputs` says what the runs are, such as "8 inputs".
pub fn judge_study(alone: &[StudiedRun], inputs: &str) -> StudyJudgement {
    let weighed = (alone.iter().filter_map(|run| run.adjusted_log10_p)).count() as f64;
    let together = |run: &StudiedRun| {
        let adjusted_log10_p = run.adjusted_log10_p.map(|p| p.times(weighed));
        StudiedRun {
            name: run.name.clone(),
            verdict: decide(adjusted_log10_p, run.coverage != Coverage::Incomplete),
            coverage: run.coverage,
            adjusted_log10_p,
        }
    };
    let runs: Vec<_> = alone.iter().map(together).collect();
    let named = |verdict| -> Vec<_> {
        let with_verdict = runs.iter().filter(|run| run.verdict == verdict);
        with_verdict.map(|run| run.name.as_str()).collect()
    };
    let worst = [Verdict::Fail, Verdict::Inconclusive, Verdict::Suspect]
        .into_iter()
        .find(|&verdict| !named(verdict).is_empty());
    let (verdict, headline) = match worst {
        Some(verdict) => {
            let what = match verdict {
                Verdict::Fail => CLEAR_FAULT,
                Verdict::Suspect => "Unusual results, worth a fresh capture,",
                _ => "Nothing failed, but testing is incomplete",
            };
            let names = named(verdict);
            let count = grouped(names.len() as u64);
            let headline = format!("{what} in {count} of {inputs}: {}.", listed(&names));
            (verdict, headline)
        }
        None if runs.is_empty() => (Verdict::Inconclusive, "No input was tested.".to_owned()),
        None => (Verdict::Pass, pass(&runs, inputs)),
    };
    let changed = alone.iter().zip(&runs);
    let changed = changed.filter(|(own, joint)| own.verdict != joint.verdict);
    let changed: Vec<_> = changed.map(|(own, _)| own.name.as_str()).collect();
    let note = (!changed.is_empty()).then(|| {
        format!(
            "Taken alone, {} would be judged more harshly ({}); among {inputs}, chance alone flags up to {:.1}.",
            grouped(changed.len() as u64),
            listed(&changed),
            weighed * SUSPECT_LEVEL
        )
    });
    StudyJudgement {
        verdict,
        headline,
        notes: note.into_iter().collect(),
        runs,
    }
}

/// A pass is worded no more strongly than its weakest run allows.
fn pass(runs: &[StudiedRun], inputs: &str) -> String {
    let weak = runs.iter().filter(|run| run.coverage < Coverage::Fair);
    let weak: Vec<_> = weak.map(|run| run.name.as_str()).collect();
    if runs.iter().all(|run| run.coverage == Coverage::EntropyOnly) {
        ENTROPY_ONLY.to_owned()
    } else if weak.is_empty() {
        format!("No fault was found in {inputs}. That is not proof of randomness or security.")
    } else {
        let weak = listed(&weak);
        format!("No fault was found in {inputs}, but in {weak} only a gross one could have shown.")
    }
}

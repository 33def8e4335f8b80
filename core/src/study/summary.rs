//! From the runs of a study to its verdict and its files.

use std::collections::BTreeMap;

use anyhow::Result;
use randlab_report::study as report;
use randlab_schema::{
    Coverage, Digest, SCHEMA_VERSION, StudiedRun, StudyRun, StudySummary, Verdict,
};
use randlab_system::files;

use super::folder::{CSV, HTML, JSON, StudyFolder};
use super::members::Member;

/// A member's row, with its own verdict. `digest` is its run's, or else why it has none.
pub fn row(member: &Member, digest: Result<Digest, String>) -> StudyRun {
    let run = digest.as_ref().ok();
    StudyRun {
        judged: StudiedRun {
            name: member.name.clone(),
            verdict: run.map_or(Verdict::Inconclusive, |run| run.verdict),
            coverage: run.map_or(Coverage::Incomplete, |run| run.coverage),
            adjusted_log10_p: run.and_then(|run| run.adjusted_log10_p),
        },
        input: member.shown.clone(),
        failed_at_bytes: run.and_then(Digest::failed_at_bytes),
        is_mix: false,
        values: Vec::new(),
        error: digest.as_ref().err().cloned(),
        alone: digest.ok(),
    }
}

/// Judges the rows together. `subject` says what they are, such as "8 inputs".
pub fn judge(mut runs: Vec<StudyRun>, subject: &str) -> StudySummary {
    let alone = Vec::from_iter(runs.iter().map(|run| run.judged.clone()));
    let judgement = randlab_verdict::judge_study(&alone, subject);
    for (run, judged) in runs.iter_mut().zip(judgement.runs) {
        run.judged = judged;
    }
    StudySummary {
        schema_version: SCHEMA_VERSION,
        verdict: judgement.verdict,
        headline: judgement.headline,
        findings: Vec::new(),
        notes: judgement.notes,
        not_tested: report::not_tested(&runs),
        identical: identical(&runs),
        streams: None,
        varied: Vec::new(),
        runs,
    }
}

pub fn write(summary: &StudySummary, folder: &StudyFolder) -> Result<()> {
    let path = |name| folder.path().join(name);
    files::write(&path(CSV), report::csv(summary)?)?;
    files::write(&path(HTML), report::html(summary))?;
    files::write_json(&path(JSON), summary)
}

/// The names of runs that tested the very same bits, in groups.
fn identical(runs: &[StudyRun]) -> Vec<Vec<String>> {
    let mut by_content = BTreeMap::<(&str, u64), Vec<String>>::new();
    for run in runs.iter().filter(|run| !run.is_mix) {
        if let Some(Digest { input, .. }) = &run.alone {
            let names = by_content.entry((&input.sha256, input.bits)).or_default();
            names.push(run.judged.name.clone());
        }
    }
    by_content
        .into_values()
        .filter(|names| names.len() > 1)
        .collect()
}

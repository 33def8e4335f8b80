//! The part of a manifest that a table of runs needs.

use std::collections::BTreeMap;

use randlab_adapters::suite;
use randlab_schema::assessment::{Assessment, Capture};
use randlab_schema::{
    Coverage, Digest, Manifest, Number, Profile, Status, SuiteDigest, SuiteResult, Verdict,
};

pub fn digest(manifest: &Manifest) -> Digest {
    let judgement = &manifest.judgement;
    let strongest = judgement.reasons.first();
    let evidence = strongest.map(|it| format!("{}: {}", it.suite, it.evidence.statistic));
    let gap = (manifest.results.iter().find(|result| result.is_gap())).and_then(|result| {
        let skip = result.skip.as_ref().map(|skip| &skip.message);
        Some(format!(
            "{}: {}",
            result.suite,
            result.errors.first().or(skip)?
        ))
    });
    Digest {
        input: manifest.input.clone(),
        profile: manifest.profile,
        status: manifest.status,
        verdict: manifest.verdict,
        coverage: judgement.coverage,
        adjusted_log10_p: judgement.adjusted_log10_p,
        reason: match manifest.verdict {
            Verdict::Pass => None,
            Verdict::Inconclusive => gap.or_else(|| Some(judgement.headline.clone())),
            _ => judgement.findings.first().cloned().or(evidence),
        },
        suites: manifest.results.iter().map(of_result).collect(),
        assessed: BTreeMap::new(),
    }
}

/// The figures of an assessment that a table shows.
pub(super) const ASSESSED: [&str; 5] = [
    "min_entropy",
    "claim",
    "largest_claim",
    "bit_width",
    "samples",
];

/// An assessment as a run, whose input is its worst capture. None if it has no capture.
pub fn assessment_digest(assessment: &Assessment) -> Option<Digest> {
    let entropy = |capture: &Capture| capture.min_entropy.unwrap_or(f64::INFINITY);
    let capture = (assessment.captures.iter()).min_by(|a, b| entropy(a).total_cmp(&entropy(b)))?;
    let reals = [
        assessment.min_entropy,
        assessment.claim,
        assessment.largest_claim,
    ];
    let counts = [assessment.bit_width.into(), capture.samples];
    let figures = reals
        .map(|it| it.map(Number::Real))
        .into_iter()
        .chain(counts.map(|it| Some(Number::Count(it))));
    let named = ASSESSED.into_iter().zip(figures);
    let (status, coverage) = match assessment.verdict {
        Verdict::Fail => (Status::Failed, Coverage::EntropyOnly),
        Verdict::Inconclusive => (Status::Skipped, Coverage::Incomplete),
        _ => (Status::Passed, Coverage::EntropyOnly),
    };
    Some(Digest {
        input: capture.input.clone(),
        profile: Profile::Auto,
        status,
        verdict: assessment.verdict,
        coverage,
        adjusted_log10_p: None,
        reason: assessment.reasons.first().cloned(),
        suites: Vec::new(),
        assessed: named
            .filter_map(|(name, figure)| Some((name.to_owned(), figure?)))
            .collect(),
    })
}

fn of_result(result: &SuiteResult) -> SuiteDigest {
    let definition = suite(result.suite).definition();
    let headline = definition.headline_metrics.iter();
    let values = headline.filter_map(|&name| Some((name.to_owned(), result.metric(name)?.value?)));
    SuiteDigest {
        suite: result.suite,
        engine: result.engine.clone(),
        status: result.status,
        verdict: result.verdict,
        skip: result.skip.as_ref().map(|skip| skip.cause),
        consumed_bytes: result.consumed_bytes,
        settings: result.settings.clone(),
        metrics: values.collect(),
        normative: Some(result.normative),
        proportions: crate::suite_tables::proportions(result),
    }
}

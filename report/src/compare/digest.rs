//! The part of a manifest that a table of runs needs.

use randlab_adapters::suite;
use randlab_schema::{Digest, Manifest, SuiteDigest, SuiteResult, Verdict};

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
    }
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
        proportions: crate::paper::proportions(result),
    }
}

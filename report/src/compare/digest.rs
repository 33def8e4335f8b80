//! The part of a manifest that a table of runs needs.

use randlab_adapters::suite;
use randlab_schema::{Digest, Manifest, SuiteDigest, SuiteResult};

pub fn digest(manifest: &Manifest) -> Digest {
    let judgement = &manifest.judgement;
    let evidence = judgement
        .reasons
        .first()
        .map(|reason| format!("{}: {}", reason.suite, reason.evidence.statistic));
    let gap = manifest
        .results
        .iter()
        .find(|result| result.is_gap())
        .and_then(|result| {
            let why = result
                .errors
                .first()
                .or(result.skip.as_ref().map(|skip| &skip.message))?;
            Some(format!("{}: {why}", result.suite))
        });
    Digest {
        input: manifest.input.clone(),
        profile: manifest.profile,
        status: manifest.status,
        verdict: manifest.verdict,
        coverage: judgement.coverage,
        adjusted_log10_p: judgement.adjusted_log10_p,
        reason: match manifest.verdict {
            randlab_schema::Verdict::Pass => None,
            randlab_schema::Verdict::Inconclusive => {
                gap.or_else(|| Some(judgement.headline.clone()))
            }
            _ => judgement.findings.first().cloned().or(evidence),
        },
        suites: manifest.results.iter().map(of_result).collect(),
    }
}

fn of_result(result: &SuiteResult) -> SuiteDigest {
    let headline = suite(result.suite).definition().headline_metrics.iter();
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
    }
}

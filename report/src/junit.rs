//! A run as JUnit XML: a test case for each suite, and one for the verdict of the whole.

use std::iter::once;

use maud::{PreEscaped, html};
use randlab_schema::{Manifest, StudySummary, SuiteResult, Verdict};

use super::overview;
use crate::style;

#[derive(Clone, Copy, PartialEq)]
enum CaseResult {
    Passed,
    Failure,
    Error,
    Skipped,
}

impl CaseResult {
    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass | Verdict::Suspect => Self::Passed,
            Verdict::Fail => Self::Failure,
            Verdict::Inconclusive => Self::Error,
        }
    }
}

struct Case {
    name: String,
    seconds: f64,
    ending: CaseResult,
    message: String,
}

pub fn junit(manifest: &Manifest) -> String {
    let suites = (manifest.results.iter()).map(|result| of_suite(manifest, result));
    let cases: Vec<Case> = [of_run(manifest)].into_iter().chain(suites).collect();
    document(&cases, overview::provenance(manifest))
}

/// A test case for each run of a study, by its verdict there, and one for the verdict of the whole.
pub fn study_junit(study: &StudySummary) -> String {
    let case = |name: &str, verdict, lines: Vec<&String>| Case {
        name: name.to_owned(),
        seconds: 0.0,
        ending: CaseResult::of(verdict),
        message: lines
            .into_iter()
            .fold(format!("{verdict}:"), |text, line| format!("{text} {line}")),
    };
    let whole = case(
        "verdict",
        study.verdict,
        once(&study.headline).chain(&study.findings).collect(),
    );
    let runs = study.runs.iter().map(|run| {
        let reason = run.alone.as_ref().and_then(|it| it.reason.as_ref());
        let reason = run
            .error
            .as_ref()
            .or(reason)
            .filter(|_| run.judged.verdict != Verdict::Pass);
        case(
            &run.judged.name,
            run.judged.verdict,
            vec![reason.unwrap_or(&run.input)],
        )
    });
    document(&Vec::from_iter(once(whole).chain(runs)), [])
}

fn document(
    cases: &[Case],
    properties: impl IntoIterator<Item = (&'static str, String)>,
) -> String {
    let count = |ending| cases.iter().filter(|case| case.ending == ending).count();
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites {
            testsuite name="randlab" tests=(cases.len()) failures=(count(CaseResult::Failure))
                errors=(count(CaseResult::Error)) skipped=(count(CaseResult::Skipped)) {
                "\n"
                properties { @for (label, value) in properties {
                    property name=(label) value=(xml_text(&value)) {}
                } }
                "\n"
                @for case in cases {
                    @let message = xml_text(&case.message);
                    testcase classname="randlab" name=(case.name) time=(format!("{:.3}", case.seconds)) {
                        @match case.ending {
                            CaseResult::Passed => system-out { (message) },
                            CaseResult::Failure => failure message=(message) { (message) },
                            CaseResult::Error => error message=(message) { (message) },
                            CaseResult::Skipped => skipped message=(message) {},
                        }
                    }
                    "\n"
                }
            }
        }
        "\n"
    };
    document.into_string()
}

fn of_run(manifest: &Manifest) -> Case {
    let judgement = &manifest.judgement;
    let mut lines = vec![format!("{}: {}", manifest.verdict, judgement.headline)];
    lines.extend((judgement.findings.iter().chain(&judgement.next_step)).cloned());
    Case {
        name: "verdict".to_owned(),
        seconds: 0.0,
        ending: CaseResult::of(manifest.verdict),
        message: lines.join("\n"),
    }
}

fn of_suite(manifest: &Manifest, result: &SuiteResult) -> Case {
    let ending = match result.verdict {
        Verdict::Fail => CaseResult::Failure,
        _ if result.is_gap() => CaseResult::Error,
        Verdict::Pass | Verdict::Suspect if result.skip.is_none() => CaseResult::Passed,
        _ => CaseResult::Skipped,
    };
    let mut lines = vec![match &result.skip {
        Some(skip) => skip.message.clone(),
        None => format!(
            "{} (own rule: {}); {}",
            result.verdict,
            result.status,
            overview::outcome(result)
        ),
    }];
    for reason in (manifest.judgement.reasons.iter()).filter(|it| it.suite == result.suite) {
        let (statistic, p) = (&reason.evidence.statistic, reason.adjusted_log10_p);
        lines.push(format!("{statistic}: adjusted p-value {p}"));
    }
    lines.extend(result.errors.iter().cloned());
    lines.extend((result.not_tested.iter()).map(|test| format!("not tested: {test}")));
    Case {
        name: format!("{} ({})", result.suite, result.engine.kind),
        seconds: result.timings.seconds,
        ending,
        message: lines.join("\n"),
    }
}

/// XML 1.0 cannot hold control characters or these two, even escaped.
fn xml_text(text: &str) -> String {
    style::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

//! A verdict in words.

use randlab_schema::text::{counted, grouped};
use randlab_schema::{
    Coverage, Ending, Log10P, Reason, SkipCause, SourceEnd, Status, SuiteId, SuiteOutcome,
    SuiteResult, Verdict,
};

use crate::rules::{Roles, tests_uniformity};

pub const CLEAR_FAULT: &str = "Clear evidence of a fault";
pub const ENTROPY_ONLY: &str = "Only the entropy was assessed, so go by its figures. Whether the bits are uniform was not tested.";

/// Names past this many are only counted.
const NAMES_SHOWN: usize = 5;

/// A run that has been judged.
pub struct JudgedRun<'a> {
    pub verdict: Verdict,
    pub coverage: Coverage,
    pub outcomes: &'a [SuiteOutcome],
    pub roles: Roles,
    pub input_errors: &'a [String],
    pub input_end: &'a SourceEnd,
    /// The suites' statistics that reach the verdict's level, strongest first.
    pub reasons: &'a [Reason],
    pub least_p: Option<Log10P>,
    pub statistics_weighed: u64,
}

impl JudgedRun<'_> {
    pub fn headline(&self) -> String {
        let (answer, bytes) = (self.answer(), counted(self.input_end.bytes, "byte"));
        match self.input_end.ending == Ending::BeforeDefault && self.verdict != Verdict::Fail {
            true => format!("{answer} The source ended after {bytes}, before the default amount."),
            false => answer,
        }
    }

    fn answer(&self) -> String {
        let suites = listed(&distinct(self.reasons.iter().map(|reason| reason.suite)));
        let p = self.reasons.first().map(|reason| reason.adjusted_log10_p);
        let p = p.map_or(String::new(), |p| format!(" (adjusted p-value {p})"));
        match self.verdict {
            Verdict::Fail if let (Some(p), []) = (self.least_p, self.reasons) => {
                format!("{CLEAR_FAULT}, from a search of the data itself (adjusted p-value {p}).")
            }
            Verdict::Fail => format!("{CLEAR_FAULT}, from {suites}{p}."),
            Verdict::Suspect if let (Some(p), []) = (self.least_p, self.reasons) => {
                format!(
                    "An unusual result from a search of the data itself (adjusted p-value {p}), which may still be chance."
                )
            }
            Verdict::Suspect => {
                format!("An unusual result from {suites}{p}, which may still be chance.")
            }
            Verdict::Inconclusive => format!("No verdict can be given: {}.", self.gap().0),
            Verdict::Pass => self.pass(),
        }
    }

    fn pass(&self) -> String {
        let statistics = counted(self.statistics_weighed, "statistic");
        let suites = counted(self.suites(SuiteResult::has_run).len() as u64, "suite");
        let bytes = counted(self.tested_bits() / 8, "byte");
        match self.coverage {
            Coverage::EntropyOnly => ENTROPY_ONLY.to_owned(),
            Coverage::Slight => {
                format!("No fault was found, but {bytes} can show only a gross one.")
            }
            _ => format!(
                "No fault was found in {bytes} by {statistics} of {suites}. That is not proof of randomness or security."
            ),
        }
    }

    /// What keeps the run from a verdict, and what to do about it.
    fn gap(&self) -> (String, &'static str) {
        let broken = self.suites(|result| result.status == Status::Error);
        let skipped = self.suites(SuiteResult::is_gap);
        let unweighed = self.outcomes.iter().find_map(|outcome| {
            let reason = outcome.inconclusive_reason.as_ref()?;
            Some(format!("in {}, {reason}", outcome.result.suite))
        });
        if let Some(error) = self.input_errors.first() {
            (
                error.trim_end_matches('.').to_owned(),
                "Mend the input and run again.",
            )
        } else if !broken.is_empty() {
            (
                format!("{} did not finish", listed(&broken)),
                "Deal with the errors, then repeat the command with `--resume` and this run's `--out`.",
            )
        } else if !skipped.is_empty() {
            let by_one = skipped.iter().all(|&suite| self.has_result(suite));
            let engines = if by_one { " by both engines" } else { "" };
            let mut skips = self.results().filter_map(|result| result.skip.as_ref());
            let step = match skips
                .any(|skip| skip.requested && skip.cause == SkipCause::TooLittleData)
            {
                true => {
                    "Supply the data that is listed under \"Not tested\", or leave out the flag that asks for it. With `--profile auto` and no `--set`, each suite takes what the input allows."
                }
                false => "Supply what the skipped suites need, or leave them out.",
            };
            (
                format!("{} could not be run{engines}", listed(&skipped)),
                step,
            )
        } else if let Some(reason) = unweighed {
            (reason, "Test more data, at the suite's default settings.")
        } else if self.suites(SuiteResult::has_run).is_empty() {
            (
                "no suite ran".to_owned(),
                "`randlab plan --input FILE` shows what each suite needs.",
            )
        } else {
            (
                "nothing that ran could have shown a fault".to_owned(),
                "Test more data, or choose more suites.",
            )
        }
    }

    /// A finding that a wrong format could cause says so itself.
    pub fn next_step(&self, has_finding: bool) -> Option<String> {
        let step = match self.verdict {
            Verdict::Fail => {
                let explain = self.reasons.first().map(|Reason { suite, .. }| {
                    format!("See what a failure suggests: `randlab explain {suite}`. ")
                });
                &(explain.unwrap_or_default()
                    + match has_finding {
                        true => "Mend the source, then test fresh output.",
                        false => {
                            "If this is a capture, check that the format and bit width fit it."
                        }
                    })
            }
            Verdict::Suspect => {
                "Test a fresh capture, ten times as long if you can: a real fault will show more clearly, and chance will not repeat."
            }
            Verdict::Inconclusive => self.gap().1,
            Verdict::Pass if self.coverage == Coverage::Slight => {
                "Test at least 1,250,000 bytes, with every suite at its default size."
            }
            Verdict::Pass => return None,
        };
        Some(step.to_owned())
    }

    /// A sentence to follow the headline for each suite from which the user left tests out.
    pub fn left_out(&self) -> String {
        let partial = self.results().filter(|result| !result.left_out.is_empty());
        let sentences = partial.map(|result| {
            let names = result.left_out.join(", ");
            format!(" As asked, {} ran without {names}.", result.suite)
        });
        sentences.collect()
    }

    pub fn not_tested(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for result in self.results() {
            let skipped = result
                .skip
                .iter()
                .map(|skip| match self.has_result(result.suite) {
                    true => format!(
                        "the engines were not compared; the {} one: {}",
                        result.engine.kind, skip.message
                    ),
                    false => skip.message.clone(),
                });
            let broken = result.errors.first();
            let broken = broken.map(|error| format!("did not finish: {error}"));
            let left_out = match result.not_tested.as_slice() {
                many if many.len() > NAMES_SHOWN => vec![format!(
                    "{} did not run; its result lists them",
                    counted(many.len() as u64, "test")
                )],
                few => few.to_vec(),
            };
            let all = skipped.chain(broken).chain(left_out);
            lines.extend(all.map(|line| format!("{}: {line}", result.suite)));
        }
        lines.extend(self.unread());
        distinct(lines)
    }

    fn results(&self) -> impl Iterator<Item = &SuiteResult> {
        self.outcomes.iter().map(|outcome| &outcome.result)
    }

    fn suites(&self, wanted: impl Fn(&SuiteResult) -> bool) -> Vec<SuiteId> {
        let results = self.results().filter(|result| wanted(result));
        distinct(results.map(|result| result.suite))
    }

    fn tested_bits(&self) -> u64 {
        let tests = self
            .results()
            .filter(|result| tests_uniformity(result, self.roles));
        tests.map(|result| result.consumed_bits).max().unwrap_or(0)
    }

    /// Whether another engine gave this suite's result.
    fn has_result(&self, suite: SuiteId) -> bool {
        self.suites(SuiteResult::has_run).contains(&suite)
    }

    /// The end of the input that was left out, or read only by suites that count short patterns.
    fn unread(&self) -> Vec<String> {
        let only_counts = |result: &SuiteResult| (self.roles)(result.suite).only_counts;
        let left_by = |wanted: &dyn Fn(&SuiteResult) -> bool| {
            let results = self
                .results()
                .filter(|result| result.has_run() && wanted(result));
            results.map(|result| result.untested_remainder_bytes).min()
        };
        let line = |bytes, who: &str| {
            format!(
                "the last {} of the input, which {who} read",
                counted(bytes, "byte")
            )
        };
        let by_all = left_by(&|_| true).unwrap_or(0);
        let by_others = left_by(&|result| !only_counts(result)).unwrap_or(0);
        let counters = self.suites(|result| result.has_run() && only_counts(result));
        let lines = [
            (by_all > 0).then(|| line(by_all, "no suite")),
            (by_others > by_all).then(|| line(by_others, &format!("only {}", listed(&counters)))),
        ];
        lines.into_iter().flatten().collect()
    }
}

/// `a, b and c`, or the first few and a count.
pub fn listed(names: &[impl ToString]) -> String {
    let mut words: Vec<_> = (names.iter().take(NAMES_SHOWN).map(ToString::to_string)).collect();
    if names.len() > NAMES_SHOWN {
        words.push(format!(
            "{} more",
            grouped((names.len() - NAMES_SHOWN) as u64)
        ));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// The first of each value, in order.
pub fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}

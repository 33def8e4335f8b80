//! A verdict in words.

use randlab_adapters::SuiteOutcome;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{
    Coverage, FALSE_ALARM_RATE, Metric, Reason, SkipCause, Status, SuiteId, SuiteResult, Verdict,
};

use super::{LEAST_BITS, has_run, is_telling, only_measures, tests_uniformity};

pub const CLEAR_FAULT: &str = "Clear evidence of a fault";
pub const ENTROPY_ONLY: &str = "Only the entropy was assessed, so go by its figures. Whether the bits are uniform was not tested.";

/// Names past this many are only counted.
const NAMES_SHOWN: usize = 5;

/// A run that has been judged.
pub struct Run<'a> {
    pub verdict: Verdict,
    pub coverage: Coverage,
    pub results: &'a [&'a SuiteResult],
    pub input_errors: &'a [String],
    pub doubt: Option<String>,
    /// All that reach the verdict's level, strongest first.
    pub reasons: &'a [Reason],
    pub statistics_weighed: u64,
}

impl Run<'_> {
    pub fn headline(&self) -> String {
        let suites = listed(&distinct(self.reasons.iter().map(|reason| reason.suite)));
        let p = self.reasons.first().map(|reason| reason.adjusted_log10_p);
        let p = p.map_or(String::new(), |p| format!(" (adjusted p-value {p})"));
        match self.verdict {
            Verdict::Fail => format!("{CLEAR_FAULT}, from {suites}{p}."),
            Verdict::Suspect => {
                format!("An unusual result from {suites}{p}, which may still be chance.")
            }
            Verdict::Inconclusive => format!("No verdict can be given: {}.", self.gap().0),
            Verdict::Pass => self.pass(),
        }
    }

    fn pass(&self) -> String {
        let statistics = counted(self.statistics_weighed, "statistic");
        let suites = counted(self.suites(has_run).len() as u64, "suite");
        let bytes = counted(self.tested_bits() / 8, "byte");
        match self.coverage {
            Coverage::EntropyOnly => ENTROPY_ONLY.to_owned(),
            Coverage::Slight => {
                format!("No fault was found, but {bytes} can show only a gross one.")
            }
            _ if let starved @ [_, ..] = self.starved().as_slice() => format!(
                "No fault was found in {bytes} by {statistics} of {suites}, but {} had too little data, so this says little.",
                listed(starved)
            ),
            _ => format!(
                "No fault was found in {bytes} by {statistics} of {suites}. That is not proof of randomness or security."
            ),
        }
    }

    /// What keeps the run from a verdict, and what to do about it.
    fn gap(&self) -> (String, &'static str) {
        let broken = self.suites(|result| result.status == Status::Error);
        let skipped = self.suites(SuiteResult::is_gap);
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
            (
                format!("{} could not be run{engines}", listed(&skipped)),
                "Supply what the skipped suites need, or leave them out.",
            )
        } else if let Some(doubt) = &self.doubt {
            (
                doubt.clone(),
                "Test more data, at the suite's default settings.",
            )
        } else if self.suites(has_run).is_empty() {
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

    pub fn next_step(&self) -> Option<String> {
        let step = match self.verdict {
            Verdict::Fail => {
                let suite = self.reasons.first()?.suite;
                return Some(format!(
                    "Check that the format and bit width fit the capture, then see what a failure suggests: `randlab explain {suite}`."
                ));
            }
            Verdict::Suspect => {
                "Test a fresh capture, ten times as long if you can: a real fault will show more clearly, and chance will not repeat."
            }
            Verdict::Inconclusive => self.gap().1,
            Verdict::Pass if self.coverage == Coverage::Slight => {
                "Test at least 1,250,000 bytes, with every suite at its default size. `--set nist-sts.stream_bits=N` lets SP 800-22 test a capture of under 125,000."
            }
            Verdict::Pass if !self.starved().is_empty() => {
                "Supply the data that the profile needs, or use `--profile auto`, which fits each suite to the input."
            }
            Verdict::Pass => return None,
        };
        Some(step.to_owned())
    }

    pub fn not_tested(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for result in self.results {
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

    fn suites(&self, wanted: impl Fn(&SuiteResult) -> bool) -> Vec<SuiteId> {
        let results = self.results.iter().filter(|result| wanted(result));
        distinct(results.map(|result| result.suite))
    }

    fn tested_bits(&self) -> u64 {
        let tests = self
            .results
            .iter()
            .filter(|result| tests_uniformity(result));
        tests.map(|result| result.consumed_bits).max().unwrap_or(0)
    }

    /// The suites that see most faults, if the input was too short for them.
    fn starved(&self) -> Vec<SuiteId> {
        self.suites(|result| {
            let cause = result.skip.as_ref().map(|skip| skip.cause);
            matches!(result.suite, SuiteId::NistSts | SuiteId::GmtSts)
                && cause == Some(SkipCause::TooLittleData)
        })
    }

    /// Whether another engine gave this suite's result.
    fn has_result(&self, suite: SuiteId) -> bool {
        self.suites(has_run).contains(&suite)
    }

    /// The end of the input that was left out, or read only by suites that count short patterns.
    fn unread(&self) -> Vec<String> {
        let only_counts =
            |result: &SuiteResult| matches!(result.suite, SuiteId::Ent | SuiteId::Borel);
        let left_by = |wanted: &dyn Fn(&SuiteResult) -> bool| {
            let results = self
                .results
                .iter()
                .filter(|result| has_run(result) && wanted(result));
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
        let counters = self.suites(|result| has_run(result) && only_counts(result));
        let lines = [
            (by_all > 0).then(|| line(by_all, "no suite")),
            (by_others > by_all).then(|| line(by_others, &format!("only {}", listed(&counters)))),
        ];
        lines.into_iter().flatten().collect()
    }
}

/// Why suites' own rules and their verdicts differ.
pub fn notes(outcomes: &[SuiteOutcome]) -> Vec<String> {
    let line =
        |outcome: &SuiteOutcome| Some(format!("{}: {}.", outcome.result.suite, note(outcome)?));
    distinct(outcomes.iter().filter_map(line))
}

fn note(outcome: &SuiteOutcome) -> Option<String> {
    let result = &outcome.result;
    let note = match (result.status, result.verdict) {
        (Status::Skipped | Status::Error, _) | (Status::Failed, Verdict::Fail) => return None,
        (_, Verdict::Fail) => "its own rule does not fail it, but its statistics taken together do",
        _ if result.suite == SuiteId::EntropyRestart && only_measures(result) => {
            "its result counts only with `--restart-data`"
        }
        _ if let Some(doubt) = &outcome.inconclusive_reason => doubt,
        _ if result.consumed_bits < LEAST_BITS => "too few bits were tested to show any fault",
        _ if !is_telling(outcome) => "none of its statistics can be relied on at this size",
        (Status::Failed, _) => return Some(flagged_by_chance(result)),
        _ => return None,
    };
    Some(note.to_owned())
}

fn flagged_by_chance(result: &SuiteResult) -> String {
    let judged = || (result.metrics.iter()).filter(|metric| metric.passed.is_some());
    let flagged = judged().filter(|metric| metric.has_failed()).count();
    let rate = |metric: &Metric| {
        let stated = metric.details.get(FALSE_ALARM_RATE);
        (stated.and_then(|rate| rate.as_f64())).unwrap_or(row_false_alarm_rate(result.suite))
    };
    let by_chance: f64 = judged().map(rate).sum();
    // Those rates hold for exact p-values, which these two standards do not give at every size.
    let is_rough = matches!(result.suite, SuiteId::NistSts | SuiteId::GmtSts)
        && flagged as f64 > 10.0 * by_chance;
    let caveat = if is_rough {
        ", and more where the standard's p-values are only approximate"
    } else {
        ""
    };
    let expected = match by_chance {
        ..0.01 => "fewer than 0.01".to_owned(),
        few @ ..1.0 => format!("{few:.2}"),
        many => format!("{many:.1}"),
    };
    format!(
        "its own rule flagged {} of {}; chance alone flags {expected} on average{caveat}",
        grouped(flagged as u64),
        counted(judged().count() as u64, "row")
    )
}

/// How often a perfect source fails one row, for the suites whose rows do not say.
fn row_false_alarm_rate(suite: SuiteId) -> f64 {
    match suite {
        // Outside [0.001, 0.999].
        SuiteId::Testu01Rabbit | SuiteId::Testu01Alphabit | SuiteId::Testu01BlockAlphabit => 0.002,
        // SP 800-90B, sections 5.1 and 5.2.
        SuiteId::EntropyIid => 0.001,
        // SP 800-90B, section 3.1.4.3.
        SuiteId::EntropyRestart => 0.01,
        _ => 0.0,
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
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}

use randlab_adapters::role;
use randlab_schema::*;

use crate::evidence::REASONS_SHOWN;
use crate::rules::{Roles, decide};
use crate::{Context, SearchOutcome, judge_study, run_status};

fn context(roles: Roles) -> Context<'static> {
    Context {
        roles,
        input_errors: &[],
        input_end: Default::default(),
        search: SearchOutcome::default(),
    }
}

fn judge(outcomes: &mut [SuiteOutcome], input_errors: &[String]) -> (Verdict, Judgement) {
    crate::judge(
        outcomes,
        &Context {
            input_errors,
            ..context(role)
        },
    )
}

fn ran(suite: SuiteId, p_values: &[f64]) -> SuiteOutcome {
    let engine = EngineRecord {
        kind: EngineKind::Builtin,
        name: "randlab".to_owned(),
        version: None,
        receipt: None,
    };
    let mut outcome = SuiteOutcome::from(SuiteResult::empty(suite, engine));
    (outcome.result.status, outcome.result.consumed_bits) = (Status::Passed, 10_000_000);
    let evidence = |(index, &p)| Evidence {
        statistic: format!("statistic {index}"),
        log10_p: Log10P::of(p),
        note: None,
    };
    outcome.evidence = p_values.iter().enumerate().map(evidence).collect();
    outcome
}

fn broken(suite: SuiteId, p_values: &[f64]) -> SuiteOutcome {
    let mut outcome = ran(suite, p_values);
    outcome.result.add_error("it crashed");
    outcome
}

fn skipped(requested: bool) -> SuiteOutcome {
    let mut outcome = ran(SuiteId::Dieharder, &[]);
    outcome.result.status = Status::Skipped;
    outcome.result.skip = Some(Skip {
        cause: SkipCause::NoEngine,
        message: "no engine".to_owned(),
        requested,
        needed_bytes: None,
    });
    outcome
}

/// The run's verdict, then each result's.
fn verdicts<const N: usize>(mut outcomes: [SuiteOutcome; N]) -> (Verdict, [Verdict; N]) {
    let verdict = judge(&mut outcomes, &[]).0;
    (verdict, outcomes.map(|outcome| outcome.result.verdict))
}

use SuiteId::{Borel, Ent, EntropyNonIid, NistSts};
use Verdict::{Fail, Inconclusive, Pass, Suspect};

#[test]
fn the_rate_is_split_over_suites_and_then_over_statistics() {
    let mut outcomes = [ran(Ent, &[0.5, 1e-6, 0.9]), ran(Borel, &[2e-6])];
    let (verdict, judgement) = judge(&mut outcomes, &[]);
    assert_eq!((verdict, judgement.statistics_weighed), (Fail, 4));
    let adjusted = |reason: &Reason| (reason.suite, reason.adjusted_log10_p.to_string());
    assert_eq!(
        judgement.reasons.iter().map(adjusted).collect::<Vec<_>>(),
        [(Borel, "4.0e-6".to_owned()), (Ent, "6.0e-6".to_owned())]
    );
}

#[test]
fn a_suite_is_judged_as_part_of_its_run() {
    assert_eq!(verdicts([ran(Ent, &[8e-5])]), (Fail, [Fail]));
    let both = [ran(Ent, &[8e-5]), ran(Borel, &[0.5])];
    let alone = judge(&mut both.clone(), &[]).1.suites_alone;
    assert_eq!([alone[0].verdict, alone[1].verdict], [Fail, Pass]);
    assert_eq!(verdicts(both), (Suspect, [Suspect, Pass]));
}

#[test]
fn two_engines_count_once() {
    let twice = [ran(Ent, &[8e-5]), ran(Ent, &[8e-5])];
    assert_eq!(verdicts(twice), (Fail, [Fail, Fail]));
}

#[test]
fn fail_beats_a_gap_and_a_gap_beats_suspect() {
    assert_eq!(verdicts([broken(Ent, &[1e-9])]), (Fail, [Fail]));
    let gap = [ran(Ent, &[1e-3]), broken(Borel, &[0.5])];
    assert_eq!(verdicts(gap), (Inconclusive, [Suspect, Inconclusive]));
    let (verdict, judgement) = judge(&mut [ran(Ent, &[0.5])], &["it died".to_owned()]);
    assert!(verdict == Inconclusive && judgement.headline.contains("it died"));
}

#[test]
fn only_a_skip_that_was_asked_for_is_a_gap() {
    let with = |requested| [ran(Ent, &[0.5]), skipped(requested)];
    assert_eq!(verdicts(with(false)), (Pass, [Pass, Inconclusive]));
    assert_eq!(verdicts(with(true)).0, Inconclusive);
    let status = |requested| run_status(&with(requested).map(|outcome| outcome.result));
    assert_eq!(
        [status(false), status(true)],
        [Status::Passed, Status::Skipped]
    );
    assert_eq!(run_status(&[skipped(false).result]), Status::Skipped);
    let not_tested = judge(&mut with(false), &[]).1.not_tested;
    assert_eq!(not_tested, ["dieharder: no engine"]);
}

#[test]
fn what_could_not_have_failed_does_not_pass() {
    assert_eq!(verdicts([]).0, Inconclusive);
    assert_eq!(verdicts([ran(Ent, &[])]).0, Inconclusive);
    let mut handful = ran(Ent, &[0.5]);
    handful.result.consumed_bits = 40;
    assert_eq!(verdicts([handful]).0, Inconclusive);
    assert_eq!(verdicts([ran(EntropyNonIid, &[])]), (Pass, [Pass]));
}

#[test]
fn rows_flagged_by_chance_are_explained() {
    let mut outcome = ran(NistSts, &[0.5]);
    outcome.result.status = Status::Failed;
    let row = |index| (Metric::new("row").passed(index > 1)).detail(FALSE_ALARM_RATE, 0.015);
    outcome.result.metrics = (0..100).map(row).collect();
    assert_eq!(
        judge(&mut [outcome], &[]).1.notes,
        ["nist-sts: its own rule flagged 2 of 100 rows; chance alone flags 1.5 on average."]
    );
}

#[test]
fn one_loud_suite_does_not_hide_another() {
    let mut outcomes = [ran(NistSts, &[0.0; 20]), ran(Ent, &[1e-9])];
    let reasons = judge(&mut outcomes, &[]).1.reasons;
    assert_eq!(reasons.len(), REASONS_SHOWN);
    assert_eq!(reasons[REASONS_SHOWN - 1].suite, Ent);
}

#[test]
fn a_study_allows_for_its_size_and_names_the_bad_input() {
    let run = |name: String, p: f64| StudiedRun {
        name,
        verdict: decide(Some(Log10P::of(p)), true),
        coverage: Coverage::Fair,
        adjusted_log10_p: Some(Log10P::of(p)),
    };
    let evenly_spread = |index| run(format!("{index}.bin"), f64::from(index) / 257.0);
    let mut runs: Vec<_> = (1..=256).map(evenly_spread).collect();
    let study = judge_study(&runs, "256 inputs");
    assert_eq!(study.verdict, Pass);
    assert!(study.notes[0].starts_with("Taken alone, 5 "));
    runs.push(run("bad.bin".to_owned(), 1e-12));
    let study = judge_study(&runs, "257 inputs");
    assert_eq!(study.verdict, Fail);
    assert!(study.headline.ends_with("in 1 of 257 inputs: bad.bin."));
    assert_eq!(judge_study(&[], "100 inputs").verdict, Inconclusive);
}

#[test]
fn a_study_does_not_ease_an_incomplete_run_into_a_pass() {
    let run = |p, coverage| StudiedRun {
        name: "input".to_owned(),
        verdict: decide(Some(Log10P::of(p)), coverage != Coverage::Incomplete),
        coverage,
        adjusted_log10_p: Some(Log10P::of(p)),
    };
    let mut runs = vec![run(0.5, Coverage::Fair); 255];
    runs.push(run(9.9e-5, Coverage::Incomplete));
    assert_eq!(runs[255].verdict, Fail);
    assert_eq!(judge_study(&runs, "100 inputs").verdict, Inconclusive);
    runs[255] = run(0.5, Coverage::Slight);
    assert!(
        judge_study(&runs, "100 inputs")
            .headline
            .contains("only a gross one")
    );
}

#[test]
fn a_suite_that_was_asked_for_and_had_too_little_data_says_what_to_do() {
    let mut short = skipped(true);
    short.result.skip.as_mut().unwrap().cause = SkipCause::TooLittleData;
    let (verdict, judgement) = judge(&mut [ran(Ent, &[0.5]), short], &[]);
    assert_eq!(verdict, Inconclusive);
    assert!(judgement.next_step.unwrap().contains("`--profile auto`"));
}

#[test]
fn the_status_warning_is_explained_in_a_note() {
    let mut outcome = ran(Ent, &[0.5]);
    outcome.result.status = Status::Warning;
    outcome.result.warnings = vec!["it is short".to_owned(), "it is uneven".to_owned()];
    assert_eq!(judge(&mut [outcome], &[]).1.notes, ["ent: it is uneven."]);
}

#[test]
fn a_finding_settles_a_suspect_run_unless_only_entropy_was_assessed() {
    let mut searched = context(role);
    searched.search.evidence = vec![Evidence::new("stalls", Log10P::of(1e-12), None)];
    for (suite, expected) in [(Ent, Fail), (SuiteId::EntropyIid, Suspect)] {
        let mut outcomes = [ran(suite, &[0.01])];
        assert_eq!(judge(&mut outcomes, &[]).0, Suspect);
        assert_eq!(crate::judge(&mut outcomes, &searched).0, expected);
    }
}

/// The roles of today, but that `borel` has a fixed tenth.
fn with_a_fixed_share(suite: SuiteId) -> Role {
    match suite {
        Borel => Role {
            share: Share::Fixed(0.1),
            ..Role::DEFAULT
        },
        _ => role(suite),
    }
}

#[test]
fn a_fixed_share_neither_depends_on_other_suites_nor_costs_them() {
    let fixed = || ran(Borel, &[1e-6, 0.5, 0.5]);
    let adjusted = |outcomes: &mut [SuiteOutcome]| -> Vec<String> {
        let reasons = crate::judge(outcomes, &context(with_a_fixed_share))
            .1
            .reasons;
        reasons
            .iter()
            .map(|reason| reason.adjusted_log10_p.to_string())
            .collect()
    };
    assert_eq!(adjusted(&mut [fixed()]), ["3.0e-5"]);
    let mut three = [ran(NistSts, &[0.5]), ran(Ent, &[1e-6]), fixed()];
    assert_eq!(adjusted(&mut three), ["2.0e-6", "3.0e-5"]);
}

#[test]
fn a_suites_findings_are_given_with_a_failure_though_another_engine_broke() {
    for (p, expected, findings) in [(1e-9, Fail, 1), (0.5, Inconclusive, 0)] {
        let mut finder = ran(Borel, &[p]);
        finder.findings.push("Bit 0 is stuck.".to_owned());
        let mut outcomes = [broken(Ent, &[]), finder];
        let (verdict, judgement) = crate::judge(&mut outcomes, &context(with_a_fixed_share));
        assert_eq!((verdict, judgement.findings.len()), (expected, findings));
    }
}

#[test]
fn the_format_is_doubted_only_where_no_cause_was_found() {
    let mut outcome = ran(Ent, &[1e-9]);
    let step = |outcome: &SuiteOutcome| judge(&mut [outcome.clone()], &[]).1.next_step.unwrap();
    assert!(step(&outcome).contains("format"));
    outcome
        .findings
        .push("Each word is the last one times 69069.".to_owned());
    assert!(!step(&outcome).contains("format"));
}

#[test]
fn a_p_value_off_the_scale_reads_as_one_bound() {
    let mut context = context(role);
    context.search.evidence = vec![Evidence::new("lattice", Log10P::of(0.0), None)];
    let (_, judgement) = crate::judge(&mut [ran(Ent, &[0.5])], &context);
    assert!(judgement.headline.ends_with("(adjusted p-value < 1e-300)."));
}

#[test]
fn many_more_flags_than_chance_gives_on_average_are_explained() {
    let note = |flagged| {
        let mut outcome = ran(NistSts, &[0.5]);
        let row = |at| {
            Metric::new("row")
                .passed(at >= flagged)
                .detail(FALSE_ALARM_RATE, 0.01)
        };
        (outcome.result.status, outcome.result.metrics) =
            (Status::Failed, (0..159).map(row).collect());
        judge(&mut [outcome], &[]).1.notes.concat()
    };
    assert!(note(2).ends_with("flagged 2 of 159 rows; chance alone flags 1.6 on average."));
    assert!(note(10).ends_with("are flagged together."));
}

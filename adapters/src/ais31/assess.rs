//! AIS 31's own rule: every basic test passes, in the first pass or else in the one repeat.

use randlab_schema::stats::ais31::{
    Measurements, P2_BITS, P2Result, P2Test, Pass, ROUNDS, Round, T8_BITS,
};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Metric, Status};
use serde::Serialize;

use super::passes::{Params, Stats, allows_repeat, is_complete, readings};
use crate::adapter::Judged;

pub(super) fn of(params: &Params, stats: &Stats) -> Judged {
    let deciding = stats.repeat.as_ref().unwrap_or(&stats.first);
    let (total, failures) = (deciding.outcomes().len(), deciding.failures());
    let on_data = readings(deciding).iter().all(|it| it.padding_bits == 0);
    let mut metrics = vec![
        Metric::new("ais31_outcomes_passed")
            .count((total - failures) as u64)
            .passed(outcome(failures > 0, is_complete(deciding) && on_data))
            .detail("outcomes", total)
            .detail("repeated", stats.repeat.is_some()),
    ];
    for (suffix, pass) in stats.passes() {
        metrics.extend(metrics_of(pass).into_iter().map(|mut metric| {
            metric.name += suffix;
            metric
        }));
    }

    let repeat_start = params.repeat_start(&stats.first);
    let start_bit = if stats.repeat.is_some() {
        8 * repeat_start
    } else {
        0
    };
    let mut assessment = Judged::of(metrics, start_bit + params.span(deciding));
    assessment.status = if failures == 0 {
        Status::Passed
    } else {
        Status::Failed
    };
    let needed_bits = 8 * repeat_start + params.setup.bits();
    if stats.repeat.is_some() {
        assessment.warnings.push(format!(
            "exactly one basic test failed, so the procedure was repeated from byte {}, as AIS 31 \
             allows; the repeat decides the status",
            grouped(repeat_start)
        ));
    } else if allows_repeat(&stats.first) && needed_bits > params.available_bits {
        assessment.warnings.push(format!(
            "exactly one basic test failed; AIS 31 allows one repeat, which needs an input of {}",
            counted(needed_bits.div_ceil(8), "byte")
        ));
    }
    for (suffix, pass) in stats.passes() {
        let missing = missing_tests(pass).into_iter();
        let why = match readings(pass).last() {
            Some(last) if last.ran_out_of_data() => format!("{} used up the data", last.test),
            _ => "the pass ended early".to_owned(),
        };
        assessment
            .not_tested
            .extend(missing.map(|test| format!("{test}{suffix}: {why}")));
        for reading in readings(pass)
            .iter()
            .filter(|reading| reading.padding_bits > 0)
        {
            assessment.flag(format!(
                "T8{suffix} includes {} that BSI's program read as zeros past bit {}; \
                 `--engine builtin` reads on in the input",
                counted(reading.padding_bits, "bit"),
                grouped(P2_BITS)
            ));
        }
    }
    assessment
}

/// What a pass did not get to.
fn missing_tests(pass: &Pass) -> Vec<String> {
    match pass {
        Pass::T1T5(rounds) if !is_complete(pass) => {
            vec![format!("rounds {} to {ROUNDS}", rounds.len() + 1)]
        }
        Pass::P2(readings) => {
            let missing = P2Test::ALL.iter().skip(readings.len());
            missing.map(P2Test::to_string).collect()
        }
        _ => Vec::new(),
    }
}

/// Only what ran in full on real data has passed; a failure always stands.
fn outcome(failed: bool, in_full: bool) -> Option<bool> {
    (failed || in_full).then_some(!failed)
}

/// The bits that a pass needs for T8, if it ended just before T8.
pub(super) fn bits_that_t8_lacks(last: &P2Result) -> Option<u64> {
    (last.test == P2Test::T7b && !last.ran_out_of_data()).then_some(last.end_bit + T8_BITS)
}

fn metrics_of(pass: &Pass) -> Vec<Metric> {
    match pass {
        &Pass::T0 { all_distinct } => vec![
            Metric::new("T0")
                .count(all_distinct.into())
                .passed(all_distinct),
        ],
        Pass::T1T5(rounds) => round_metrics(rounds, is_complete(pass)),
        Pass::P2(readings) => readings.iter().map(reading_metric).collect(),
    }
}

fn round_metrics(rounds: &[Round], whole: bool) -> Vec<Metric> {
    fn each<T: Serialize>(rounds: &[Round], figure: fn(Measurements) -> T) -> Vec<T> {
        rounds.iter().map(|round| figure(round.measured)).collect()
    }
    let test = |index: usize| {
        let failed = (1..).zip(rounds).filter(|(_, round)| !round.passed[index]);
        let failed: Vec<u32> = failed.map(|(number, _)| number).collect();
        Metric::new(format!("T{}", index + 1))
            .count((rounds.len() - failed.len()) as u64)
            .passed(outcome(!failed.is_empty(), whole))
            .detail("rounds", rounds.len())
            .detail("failed_rounds", failed)
    };
    vec![
        test(0).detail("ones", each(rounds, |it| it.ones)),
        test(1).detail("statistics", each(rounds, |it| it.poker)),
        test(2)
            .detail(
                "runs_of_zeros",
                each(rounds, |it| it.runs.map(|counts| counts[0])),
            )
            .detail(
                "runs_of_ones",
                each(rounds, |it| it.runs.map(|counts| counts[1])),
            ),
        test(3).detail("long_runs", each(rounds, |it| it.long_run)),
        test(4)
            .detail("statistics", each(rounds, |it| it.differences))
            .detail("shifts", each(rounds, |it| it.shift))
            .detail("shift_deviations", each(rounds, |it| it.shift_deviation)),
    ]
}

fn reading_metric(reading: &P2Result) -> Metric {
    let on_data = reading.padding_bits == 0;
    let metric = Metric::new(reading.test.to_string())
        .real(reading.statistics.iter().copied().reduce(f64::max))
        .passed(outcome(!reading.passed(), on_data))
        .detail("limit", reading.test.limit())
        .detail("statistics", &reading.statistics)
        .detail("end_bit", reading.end_bit);
    match reading {
        _ if reading.ran_out_of_data() => metric.detail("ran_out_of_data", true),
        _ if !on_data => metric.detail("invented_bits", reading.padding_bits),
        _ => metric,
    }
}

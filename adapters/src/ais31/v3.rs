//! AIS 20/31 version 3.0: four tests, and after any failure all four once more.

use randlab_batteries::ais31::v3;
use randlab_schema::stats::ais31::{ROUND_BITS, Trial, V3_BYTES, V3_LEAST_ENTROPY};
use randlab_schema::stats::entropy::{Counts, Estimate};
use randlab_schema::text::{counted, grouped, percent};
use randlab_schema::{EngineKind, Evidence, FALSE_ALARM_RATE, Log10P, Metric, Status};
use serde::Serialize;

use super::evidence::{imbalance, two_sided};
use super::notes;
use crate::adapter::{Adapter, Judged, Planned};
use crate::bounds::{binomial_at_least, sub_gaussian};
use crate::context::{EngineContext, Failure};
use crate::entropy::with_counts;
use crate::{Definition, Demand, SuiteRequest};

/// How often a perfect source fails each test. For a predictor that is the chance of a run of 26
/// hits in a million guesses, 10^6 / 2^27, which takes its estimate below 0.95.
const RATES: [f64; 4] = [1e-6, 1e-6, 0.0075, 0.0075];
/// At most the chance of a repeat: those rates, summed and rounded up.
const REPEAT_CHANCE: f64 = 0.02;
const SUFFIXES: [&str; 2] = ["", "_repeat"];

pub(crate) struct V3;

#[derive(Serialize)]
pub(crate) struct Params {
    /// Two if the input has room for the repeat.
    most_trials: u64,
}

impl Adapter for V3 {
    type Params = Params;
    type Stats = Vec<Trial>;

    fn definition(&self) -> &'static Definition {
        &notes::V3
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        request.require_bytes(V3_BYTES)?;
        let most_trials = (request.supply.whole_bytes() / V3_BYTES).min(2);
        let room = if most_trials > 1 {
            ", with room for a repeat"
        } else {
            ""
        };
        let demand = Demand {
            bytes: most_trials * V3_BYTES,
            size: counted(8 * V3_BYTES, "bit") + room,
            normative: true,
            seconds: 0.05,
            memory_bytes: 16 << 20,
            ..Demand::default()
        };
        Ok((Params { most_trials }, demand))
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Vec<Trial>, Failure> {
        let (mut trials, mut bytes) = (Vec::<Trial>::new(), vec![0; V3_BYTES as usize]);
        for index in 0..params.most_trials {
            if trials.iter().all(has_failed) {
                context.read_at(index * V3_BYTES, &mut bytes)?;
                trials.push(v3::trial(bytes.as_slice().try_into()?, context)?);
            }
        }
        Ok(trials)
    }

    fn assess(&self, _: &Params, trials: &Vec<Trial>) -> Judged {
        let metrics = trials.iter().zip(SUFFIXES).flat_map(metrics).collect();
        let mut judged = Judged::of(metrics, trials.len() as u64 * 8 * V3_BYTES);
        match trials.as_slice() {
            [only] if has_failed(only) => judged.warnings.push(format!(
                "a test failed; the standard allows one repeat, which needs an input of {}",
                counted(2 * V3_BYTES, "byte")
            )),
            [_, repeat] => {
                judged.status = if has_failed(repeat) {
                    Status::Failed
                } else {
                    Status::Passed
                };
                judged.warnings.push(format!(
                    "a test failed, so the suite was repeated from byte {}, as the standard \
                     allows; the repeat decides the status",
                    grouped(V3_BYTES)
                ));
            }
            _ => {}
        }
        judged
    }

    fn evidence(&self, _: &Params, trials: &Vec<Trial>) -> Vec<Evidence> {
        // A perfect source gets to the repeat only after a failure.
        let weights = [("", 1.0), (" (repeat)", REPEAT_CHANCE)];
        let weigh = |(trial, (label, chance))| {
            evidence(trial).map(move |piece: Evidence| Evidence {
                statistic: piece.statistic + label,
                log10_p: piece.log10_p.times(chance),
                ..piece
            })
        };
        trials.iter().zip(weights).flat_map(weigh).collect()
    }
}

fn has_failed(trial: &Trial) -> bool {
    trial.passed().contains(&false)
}

fn metrics((trial, suffix): (&Trial, &str)) -> [Metric; 4] {
    let test = |index: usize| {
        let metric = Metric::new(format!("T{}{suffix}", index + 1)).passed(trial.passed()[index]);
        metric.detail(FALSE_ALARM_RATE, RATES[index])
    };
    let predictor = |index: usize| {
        let estimate = trial.estimates[index - 2];
        let metric = test(index).real(estimate.min_entropy);
        with_counts(metric.detail("limit", V3_LEAST_ENTROPY), estimate.counts)
    };
    let (t1, t2) = (test(0).count(trial.ones.into()), test(1).real(trial.poker));
    [t1, t2, predictor(2), predictor(3)]
}

fn evidence(trial: &Trial) -> impl Iterator<Item = Evidence> {
    let (ones, bits, poker) = (f64::from(trial.ones), ROUND_BITS as f64, trial.poker);
    let share = format!("{} of the bits are ones", percent(ones / bits));
    let fit = format!("four-bit counts have a chi-square of {poker:.2}, against 15");
    let counts = [
        Evidence::new("T1", sub_gaussian(imbalance(ones, bits)), share),
        // Doubled, since the far tail on so few counts is heavier than the chi-square law's.
        Evidence::new("T2", two_sided(poker, 15.0).times(2.0), fit),
    ];
    let predictors = ["T3", "T4"].into_iter().zip(trial.estimates);
    counts.into_iter().chain(predictors.flat_map(of_predictor))
}

/// No predictor guesses a perfect bit more than half of the time, whatever came before. So both
/// bounds hold exactly, and a lucky run counts as no more than its chance.
fn of_predictor((test, estimate): (&str, Estimate)) -> Vec<Evidence> {
    let Counts::Guesses {
        correct,
        run,
        total,
    } = estimate.counts
    else {
        return Vec::new();
    };
    let (share, run) = (percent(correct as f64 / total as f64), run - 1);
    vec![
        Evidence::new(
            format!("{test} hits"),
            binomial_at_least(total, 0.5, correct),
            format!("its predictor guessed {share} of the bits"),
        ),
        Evidence::new(
            format!("{test} run"),
            Log10P::from_log10((total as f64).log10() - run as f64 * 2f64.log10()),
            format!("its predictor guessed {} in a row", counted(run, "bit")),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use randlab_batteries::Unattended;
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    #[ignore = "runs 400 trials"]
    fn a_perfect_source_fails_as_often_as_is_said_and_its_evidence_is_valid() {
        const TRIALS: u64 = 400;
        let trial = |seed| {
            let bytes = TestSource::Chacha20.bytes(V3_BYTES as usize, seed);
            v3::trial(bytes.as_slice().try_into().unwrap(), &Unattended).unwrap()
        };
        let trials = Vec::from_iter((0..TRIALS).map(trial));
        let failed = trials.iter().filter(|it| has_failed(it)).count();
        assert!((1..=14).contains(&failed), "{failed}");
        for index in 0..6 {
            let p_values = trials.iter().flat_map(|it| evidence(it).nth(index));
            let p_values = Vec::from_iter(p_values.map(|it| it.log10_p.p_value()));
            let small = p_values.iter().filter(|&&p| p <= 0.1).count();
            // Three standard deviations above the 40 of an exact p-value.
            assert!(
                small <= 58 && p_values.iter().all(|&p| p > 1e-5),
                "{index}: {small}"
            );
        }
    }
}

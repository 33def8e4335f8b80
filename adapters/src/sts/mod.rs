//! NIST SP 800-22: 15 tests on each stream, then the standard's second level on each row.

mod accuracy;
mod builtin;
mod native;
mod notes;
mod params;
mod plan;

use std::io::Write;

use params::{AGREEMENT, Params, Stats};
use randlab_schema::diagnostics::Figures;
use randlab_schema::stats::sts::{PValue, Row, Test, Variant};
use randlab_schema::{EngineKind, Evidence, Metric, SuiteId};

use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::streams::second_level::{self, Tally};
use crate::streams::{pool, write_raw};
use crate::{Definition, Installed, SuiteRequest};

/// The suite and the `--set` key that `--test` is short for.
pub const TEST_FLAG_SETTING: (SuiteId, &str) = (SuiteId::NistSts, "tests");

pub(crate) struct NistSts;

fn judge_rows(params: &Params, stats: &Stats) -> impl Iterator<Item = second_level::Row> {
    (stats.rows.iter().enumerate()).map(|(index, row)| judge_row(params, row, stats.column(index)))
}

impl Adapter for NistSts {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &notes::DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        plan::plan(request, engine)
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Stats, Failure> {
        let mut stats = native::run(params, engine, context)?;
        // They only illustrate, so the result stands without them.
        stats.walkthroughs = builtin::explain(params, &stats, context).unwrap_or_default();
        Ok(stats)
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        builtin::run(params, context)
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        let mut metrics: Vec<_> = judge_rows(params, stats).map(|row| row.metric()).collect();
        if let [only] = stats.streams.as_slice() {
            for (metric, p) in metrics.iter_mut().zip(&only.p_values) {
                metric.p_value = counted(*p);
            }
        }
        let bits = stats.streams.len() as u64 * params.config.stream_bits as u64;
        let mut assessment = Judged::of(metrics, bits);
        let unrunnable = params.review.unrunnable.iter().map(ToString::to_string);
        for gap in unrunnable.chain(stats.dropped.iter().cloned()) {
            assessment.flag(&gap);
            assessment.not_tested.push(gap);
        }
        assessment.not_tested.extend(too_long(params));
        let rows = stats.rows.iter().zip(&assessment.metrics);
        let unused = rows.filter(|(_, metric)| metric.passed.is_none());
        let mut unused: Vec<_> = unused.map(|(row, _)| row.test).collect();
        unused.dedup();
        let reason = |test| format!("{test}: no stream's walk returns to zero often enough");
        assessment.not_tested.extend(unused.iter().map(reason));
        if (assessment.metrics.iter()).all(|metric| metric.passed.is_none()) {
            assessment.flag("no test gave a p-value");
        }
        assessment
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Judged) -> Option<String> {
        let rows_of = |test: Test| test.metrics(&assessment.metrics);
        if let Some(test) = (params.unweighed()).find(|&test| rows_of(test).any(Metric::has_failed))
        {
            return Some(format!(
                "{test} fails its own rule, which cannot be weighed with these settings"
            ));
        }
        if let Some(gap) = too_long(params).filter(|_| params.tests_were_chosen) {
            return Some(format!("a test that was asked for did not run: {gap}"));
        }
        let chosen = Some(&params.config.tests).filter(|&tests| tests != Test::ALL)?;
        let missing = chosen
            .iter()
            .find(|&&test| rows_of(test).next().is_none())?;
        Some(format!("a test that was asked for did not run: {missing}"))
    }

    fn evidence(&self, params: &Params, stats: &Stats) -> Vec<Evidence> {
        let weigh = |&test: &Test| {
            let Some(accuracy) = accuracy::of(test, &params.config) else {
                return Vec::new();
            };
            let rows = stats.rows.iter().enumerate();
            let rows = rows.filter(|(_, row)| row.test == test);
            let columns = rows.map(|(index, row)| pool::Column {
                name: name(row),
                accuracy,
                p_values: (stats
                    .column(index)
                    .filter_map(|p| accuracy::weighed(test, p)))
                .collect(),
                upper_tails: None,
            });
            pool::weigh(&columns.collect::<Vec<_>>(), "stream")
        };
        Test::ALL.iter().flat_map(weigh).collect()
    }

    fn figures(&self, params: &Params, stats: &Stats) -> Figures {
        let rows = stats.rows.iter().zip(judge_rows(params, stats));
        let spreads = rows.filter_map(|(row, judged)| judged.spread(notes::name(row.test)));
        Figures {
            rows: spreads.collect(),
            walkthroughs: stats.walkthroughs.clone(),
            ..Figures::default()
        }
    }

    fn save(&self, params: &Params, stats: &Stats, context: &EngineContext) -> Result<(), Failure> {
        // Each program's own spelling of a value that it did not compute.
        let absent = match params.config.variant {
            Variant::Arcetri => "",
            Variant::Nist => "0.0",
        };
        let label = |row: &Row| format!(",{},{},", row.test, row.variant);
        let labels: Vec<_> = stats.rows.iter().map(label).collect();
        write_raw(context, "p_values.csv", |file| {
            writeln!(file, "stream,test,variant,p")?;
            for (number, stream) in stats.streams.iter().enumerate() {
                let number = number.to_string();
                for (label, p) in labels.iter().zip(&stream.p_values) {
                    file.write_all(number.as_bytes())?;
                    file.write_all(label.as_bytes())?;
                    match p.computed() {
                        Some(p) => writeln!(file, "{p:?}")?,
                        None => writeln!(file, "{absent}")?,
                    }
                }
            }
            Ok(())
        })
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        let counts = [native, builtin].map(|stats| stats.streams.len());
        comparison.equal("the stream count", counts[0], counts[1]);
        for (index, row) in native.rows.iter().enumerate() {
            let (name, ours) = (name(row), builtin.position(row));
            let mut builtin_column = ours.into_iter().flat_map(|ours| builtin.column(ours));
            for (stream, p) in native.column(index).enumerate() {
                let ours = builtin_column.next().and_then(PValue::computed);
                let name = format_args!("{name} of stream {stream}");
                comparison.close(name, p.computed(), ours, AGREEMENT);
            }
        }
    }
}

fn too_long(params: &Params) -> Option<String> {
    let names: Vec<_> = params.too_long.iter().map(Test::to_string).collect();
    (!names.is_empty()).then(|| format!("{}: not valid on so short an input", names.join(", ")))
}

/// The name of a row's metric: `Rank`, `CumulativeSums forward`.
fn name(row: &Row) -> String {
    format!("{} {}", row.test, row.variant)
        .trim_end()
        .to_owned()
}

/// The p-value that the second level takes. A stream too biased for the Runs test has failed it
/// (section 2.3.4), though arcetri leaves it out.
fn counted(p: PValue) -> Option<f64> {
    p.counted(Variant::Nist)
}

fn judge_row(
    params: &Params,
    row: &Row,
    p_values: impl Iterator<Item = PValue>,
) -> second_level::Row {
    let (variant, alpha) = (params.config.variant, params.alpha);
    let mut tally = Tally::default();
    for p in p_values.filter_map(counted) {
        let p = match variant {
            Variant::Arcetri => p,
            // NIST's program reads its p-values back from six printed decimals.
            Variant::Nist => (p * 1e6).round() / 1e6,
        };
        tally.add(p >= alpha, p);
    }
    let [least, most] = tally.band(alpha);
    let (least, expected_in_a_bin) = match variant {
        Variant::Arcetri => (least.ceil(), tally.counted as f64 / 10.0),
        Variant::Nist => (least.floor(), (tally.counted / 10) as f64),
    };
    second_level::Row {
        name: name(row),
        // Rounded down, the bound for one stream would be no passes, which nothing could miss.
        accepted: (least as u64).max(1)..=(most as u64).min(tally.counted),
        tally,
        alpha,
        expected_in_a_bin,
    }
}

#[cfg(test)]
mod tests {
    use randlab_schema::{FALSE_ALARM_RATE, Profile};

    use super::*;
    use crate::Supply;

    fn judged(variant: &str, p_values: Vec<PValue>) -> second_level::Row {
        let mut request = SuiteRequest::new(SuiteId::NistSts, Profile::Quick, Supply::Endless);
        request.settings.insert("variant".into(), variant.into());
        let params = plan::plan(&request, EngineKind::Builtin).unwrap().0;
        let row = Row {
            test: Test::Runs,
            variant: String::new(),
        };
        judge_row(&params, &row, p_values.into_iter())
    }

    #[test]
    fn each_variant_rounds_the_proportion_its_own_way() {
        let accepted = |variant| {
            [1, 10, 100, 1000, 10_000]
                .map(|streams| judged(variant, vec![PValue::Computed(0.5); streams]).accepted)
        };
        let unrounded = [1..=1, 9..=10, 97..=100, 981..=999, 9871..=9929];
        assert_eq!(accepted("arcetri"), unrounded);
        assert_eq!(accepted("nist")[..3], [1..=1, 8..=10, 96..=100]);
    }

    #[test]
    fn a_failed_precondition_fails_and_too_few_cycles_do_not_count() {
        let failed = judged("arcetri", vec![PValue::RunsPreconditionFailed]).metric();
        assert_eq!(failed.passed, Some(false));
        assert_eq!(failed.details[FALSE_ALARM_RATE], 0.01);
        let unused = judged("arcetri", vec![PValue::TooFewCycles]).metric();
        assert_eq!(unused.passed, None);
    }
}

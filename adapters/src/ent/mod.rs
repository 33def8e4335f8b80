//! Fourmilab's ENT: five figures for the whole input.

mod evidence;
mod notes;

use evidence::ROUNDING;
use randlab_batteries::ent::Tally;
use randlab_batteries::special::chi_square_tail;
use randlab_schema::stats::ent::{POINT_BYTES, Stats, Unit};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Metric};
use randlab_system::Stdin;
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::{Definition, Demand, Installed, SuiteRequest, Supply, whole_input};

/// What is read of a live source, and the least that counts as a full run.
const FULL_BYTES: u64 = 1_000_000;

pub(crate) struct Ent;

#[derive(Serialize)]
pub(crate) struct Params {
    bytes: u64,
    unit: Unit,
}

impl Adapter for Ent {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &notes::DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let unit = request
            .setting("unit")
            .map_err(|_| request.invalid("unit", "choose `byte` or `bit`"))?
            .unwrap_or(Unit::Byte);
        let bytes = match request.supply {
            Supply::Endless => FULL_BYTES,
            Supply::Bits(_) => whole_input::size(request, [1, FULL_BYTES, FULL_BYTES])?,
        };
        let bytes_per_second = match (engine, unit) {
            (EngineKind::Builtin, _) => 2e9,
            (EngineKind::Native, Unit::Byte) => 8e7,
            (EngineKind::Native, Unit::Bit) => 4e7,
        };
        let demand = Demand {
            bytes,
            size: counted(bytes * unit.per_byte(), &unit.to_string()),
            normative: bytes >= FULL_BYTES,
            seconds: bytes as f64 / bytes_per_second,
            memory_bytes: whole_input::MEMORY_BYTES,
            parallel: engine == EngineKind::Builtin,
            single_pass: engine == EngineKind::Builtin,
            ..Demand::default()
        };
        Ok((Params { bytes, unit }, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Stats, Failure> {
        let mut command = engine.command("ent");
        command
            .args((params.unit == Unit::Bit).then_some("-b"))
            .arg("-t");
        let finished = context.run(command, Stdin::Feed(context.reader(params.bytes)?), "")?;
        finished.require_success()?;
        let stats = randlab_parsers::ent::parse(&finished.stdout)?;
        let samples = params.bytes * params.unit.per_byte();
        if (stats.unit, stats.samples) != (params.unit, samples) {
            return Err(Failure(format!(
                "`ent` tested {}, but was given {}",
                counted(stats.samples, &stats.unit.to_string()),
                counted(samples, &params.unit.to_string()),
            )));
        }
        Ok(stats)
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        let counter = whole_input::Counter {
            step: POINT_BYTES as u64,
            overlap: 0,
            of: Tally::of,
            then: Tally::then,
        };
        let tally = counter.count(context, params.bytes)?;
        tally
            .stats(params.unit)
            .ok_or_else(|| Failure::new("the input is empty"))
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        let freedom = stats.unit.values() - 1.0;
        let exceeded = chi_square_tail(stats.chi_square, freedom);
        let metrics = vec![
            Metric::new("entropy")
                .real(stats.entropy)
                .passed((stats.entropy < ROUNDING).then_some(false))
                .detail("unit", format!("bits per {}", stats.unit)),
            Metric::new("chi_square")
                .real(stats.chi_square)
                .p_value(exceeded)
                .detail("degrees_of_freedom", freedom as u64),
            Metric::new("chi_square_exceed_percent").real(100.0 * exceeded),
            Metric::new("arithmetic_mean").real(stats.mean),
            Metric::new("monte_carlo_pi").real(stats.pi),
            Metric::new("serial_correlation").real(stats.serial_correlation),
        ];
        let mut assessment = Judged::of(metrics, 8 * params.bytes);
        if !(0.01..=0.99).contains(&exceeded) {
            let how = if exceeded < 0.5 { "uneven" } else { "even" };
            assessment.flag(format!(
                "the {} counts are unusually {how}: chance exceeds their chi-square {:.2}% of the time",
                stats.unit,
                100.0 * exceeded
            ));
        }
        let absent = |figure: Option<f64>, why: &str| figure.is_none().then(|| why.to_owned());
        let pi = absent(stats.pi, "monte_carlo_pi: needs 6 bytes");
        let correlation = absent(
            stats.serial_correlation,
            "serial_correlation: all samples are equal",
        );
        assessment
            .not_tested
            .extend(pi.into_iter().chain(correlation));
        assessment
    }

    fn evidence(&self, _params: &Params, stats: &Stats) -> Vec<Evidence> {
        evidence::of(stats)
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        let tolerance = 1.1 * ROUNDING;
        // A huge chi-square has fewer than six exact decimals in a double.
        let wider = tolerance + 1e-13 * builtin.chi_square;
        comparison.close("entropy", native.entropy, builtin.entropy, tolerance);
        comparison.close("chi_square", native.chi_square, builtin.chi_square, wider);
        comparison.close("arithmetic_mean", native.mean, builtin.mean, tolerance);
        comparison.close("monte_carlo_pi", native.pi, builtin.pi, tolerance);
        let (native, builtin) = (native.serial_correlation, builtin.serial_correlation);
        comparison.close("serial_correlation", native, builtin, tolerance);
    }
}

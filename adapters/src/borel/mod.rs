//! Borel normality of the whole input.

use randlab_batteries::borel::Tally;
use randlab_schema::stats::borel::{BLOCK_LENGTHS, Stats, scale};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Log10P, Metric, Role};
use randlab_system::Stdin;
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::bounds::{binomial, either};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::{
    Definition, Demand, Installed, NativeEngine, Refusal, SuiteRequest, TestNote, whole_input,
};

const METRIC: &str = "borel_normality_metric";
const LIMIT: f64 = 1.0;
/// The bytes of `quick`, `nist-minimum` and `paper`.
const SIZES: [u64; 3] = [1 << 13, 1 << 20, 1 << 23];

/// At 2^32 bits the native program's counters wrap.
const WRAPPING_BYTES: u64 = 1 << 29;

/// The most that printing six significant digits moves the metric, as a share of it.
const ROUNDING: f64 = 5.1e-6;

static DEFINITION: Definition = Definition {
    title: "Borel normality",
    about: "Cuts the whole input into blocks of one, two, three and four bits, and checks that \
            every block value has its fair share. It sees bias and short patterns, and nothing \
            that spans more than four bits.",
    rule: "`failed` when the metric is above 1. The limit is loose: a perfect source exceeds it \
           in less than one run in a billion, and a mildly biased one may stay under it.",
    has_builtin: true,
    native: Some(&NativeEngine {
        name: "Borel program of Kavulich et al.",
        dependency: "borel-archive",
        programs: &["borel"],
        other_files: &[],
        version_probe: None,
    }),
    tests: &[TestNote {
        name: METRIC,
        measures: "The largest gap between a block value's share and its fair share, in units of \
                   sqrt(log2(n) / n) for n bits. A perfect source gives about 0.25.",
        failure_suggests: "A bias, or bits that depend on their close neighbours.",
        needs: "8,192 bytes, the least for which blocks of four bits count.",
    }],
    headline_metrics: &[METRIC],
    in_example: true,
    role: Role {
        only_counts: true,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

pub(crate) struct Borel;

#[derive(Serialize)]
pub(crate) struct Params {
    bytes: u64,
}

impl Adapter for Borel {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let bytes = whole_input::size(request, SIZES)?;
        let builtin = engine == EngineKind::Builtin;
        if !builtin && bytes >= WRAPPING_BYTES {
            return Err(Refusal::Unsupported(
                "the native program's counters wrap at 512 MiB".to_owned(),
            ));
        }
        let demand = Demand {
            bytes,
            size: counted(8 * bytes, "bit"),
            normative: bytes >= SIZES[1],
            seconds: bytes as f64 / if builtin { 1.5e9 } else { 1.6e7 },
            memory_bytes: whole_input::MEMORY_BYTES,
            parallel: builtin,
            single_pass: builtin,
            ..Demand::default()
        };
        Ok((Params { bytes }, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Stats, Failure> {
        // The program reads a file to its end and does not say how long it was.
        const FILE: &str = "input.bin";
        let input = context.input_path()?;
        if fs_err::metadata(input)?.len() == params.bytes {
            randlab_system::files::symlink(input, context.scratch().join(FILE))?;
        } else {
            context.private_copy(FILE, 0, params.bytes)?;
        }
        let mut command = engine.command("borel");
        command.arg(FILE);
        let finished = context.run(command, Stdin::Empty, "")?;
        finished.require_success()?;
        Ok(randlab_parsers::borel::parse(&finished.stdout, FILE)?)
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        let counter = whole_input::Counter {
            step: 3,
            overlap: 0,
            of: Tally::of,
            then: Tally::then,
        };
        let tally = counter.count(context, params.bytes)?;
        tally
            .stats()
            .ok_or_else(|| Failure::new("the input is empty"))
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        let mut metric = Metric::new(METRIC)
            .real(stats.metric)
            .passed(stats.metric <= LIMIT)
            .detail("limit", LIMIT);
        if let Some(deviations) = stats.deviations {
            metric = metric.detail("deviations", deviations);
        }
        Judged::of(vec![metric], 8 * params.bytes)
    }

    fn evidence(&self, params: &Params, stats: &Stats) -> Vec<Evidence> {
        let bits = 8 * params.bytes;
        let gap = stats.metric * (1.0 - ROUNDING) / scale(bits);
        let note = format!(
            "the share of some short block is off by {:.4}%",
            100.0 * gap
        );
        vec![Evidence::new(METRIC, chance_of_gap(bits, gap), note)]
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        let tolerance = ROUNDING * builtin.metric;
        comparison.close(METRIC, native.metric, builtin.metric, tolerance);
    }
}

/// A bound on the chance that any block value's share is `gap` or more from even.
fn chance_of_gap(bits: u64, gap: f64) -> Log10P {
    let tails = BLOCK_LENGTHS.into_iter().flat_map(|length| {
        let (blocks, values) = ((bits / u64::from(length)) as f64, f64::from(1 << length));
        [-gap, gap].map(|gap| {
            let share = (1.0 / values + gap).clamp(0.0, 1.0);
            binomial(blocks, 1.0 / values, share).times(values)
        })
    });
    tails.fold(Log10P::from_log10(f64::MIN), either)
}

#[cfg(test)]
mod tests {
    use randlab_schema::{Profile, SuiteId};
    use randlab_sources::TestSource;

    use super::*;
    use crate::Supply;

    #[test]
    fn evidence_is_strong_on_faults_and_valid_on_good_data() {
        let p_value = |bytes: &[u8]| {
            let params = Params {
                bytes: bytes.len() as u64,
            };
            Borel.evidence(&params, &Tally::of(bytes).stats().unwrap())[0]
                .log10_p
                .p_value()
        };
        assert!(p_value(&TestSource::Sticky.bytes(1_250_000, 2)) < 1e-12);
        let good = TestSource::Chacha20.bytes(500 << 13, 2);
        assert!(
            good.chunks(1 << 13)
                .filter(|run| p_value(run) <= 0.1)
                .count()
                <= 50
        );
    }

    #[test]
    fn only_the_native_program_stops_at_512_mib() {
        let plan = |supply, engine| {
            let request = SuiteRequest::new(SuiteId::Borel, Profile::Auto, supply);
            Borel.plan(&request, engine).map(|(params, _)| params.bytes)
        };
        let wrapping = Supply::Bits((1 << 32) - 1);
        assert!(matches!(
            plan(wrapping, EngineKind::Native),
            Err(Refusal::Unsupported(_))
        ));
        assert_eq!(plan(wrapping, EngineKind::Builtin), Ok(1 << 29));
        assert_eq!(plan(Supply::Endless, EngineKind::Native), Ok(1 << 23));
    }
}

//! TestU01's Rabbit, Alphabit and BlockAlphabit, through `runners/randlab-testu01.c`. The last two
//! are also built in.

pub(crate) mod notes;

use notes::RUNNER;
use randlab_batteries::Control;
use randlab_batteries::alphabit::{Alphabit, BLOCK_WIDTHS, STEP_BYTES};
use randlab_parsers::testu01::parse;
use randlab_schema::stats::testu01::{Battery, Statistic};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Metric};
use randlab_system::Stdin;
use rayon::prelude::*;
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::external::{TailQuality, Tails, finished_rows, numbered};
use crate::{Definition, Demand, Installed, SuiteRequest};

pub(crate) static RABBIT: Testu01 = Testu01(Battery::Rabbit);
pub(crate) static ALPHABIT: Testu01 = Testu01(Battery::Alphabit);
pub(crate) static BLOCK_ALPHABIT: Testu01 = Testu01(Battery::BlockAlphabit);

const PROFILE_BYTES: [u64; 3] = [1 << 17, 1 << 22, 1 << 27];
/// Below this, all three batteries drop tests without a word.
const LEAST_BYTES: u64 = 1 << 13;
/// BlockAlphabit regroups 32 words at a time and reads past a size that is not whole groups.
const GROUP_BYTES: u64 = 128;
const WORD_BYTES: u64 = 4;
/// Long enough that clearing a table of 2^17 patterns costs little beside filling it.
const PIECE_BYTES: usize = STEP_BYTES << 11;
/// How closely the two engines agree; the library's own tails are good to about 1e-10.
const TOLERANCE: f64 = 1e-8;
/// The library calls a p-value suspect when it is nearer than this to either end.
const SUSPECT: f64 = 0.001;
/// The library's own limits for printing a p-value as `eps` and as `1 - eps1`.
pub(crate) const ROUNDING: [f64; 2] = [1e-300, 1e-15];
/// Tests that Rabbit leaves out on a short input, by the name of a statistic of each.
const LONG_RABBIT_TESTS: [(&str, u64); 3] = [
    ("RandomWalk1 H (L = 10016)", 30 * 10_016 / 8),
    ("MatrixRank, 320 x 320", 50 * 320 * 320 / 8),
    ("MatrixRank, 1024 x 1024", 50 * 1024 * 1024 / 8),
];

pub(crate) struct Testu01(Battery);

#[derive(Serialize)]
pub(crate) struct Params {
    bits: u64,
}

impl Adapter for Testu01 {
    type Params = Params;
    type Stats = Vec<Statistic>;

    fn definition(&self) -> &'static Definition {
        match self.0 {
            Battery::Rabbit => &notes::RABBIT,
            Battery::Alphabit => &notes::ALPHABIT,
            Battery::BlockAlphabit => &notes::BLOCK_ALPHABIT,
        }
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let unit = match self.0 {
            Battery::BlockAlphabit => GROUP_BYTES,
            Battery::Rabbit | Battery::Alphabit => WORD_BYTES,
        };
        let available = request.supply.whole_bytes() / unit * unit;
        let bytes = request.size(PROFILE_BYTES, LEAST_BYTES, available);
        request.require_bytes(bytes)?;
        let mebibytes = bytes as f64 / f64::from(1 << 20);
        // Fitted to recorded runs of 2^20, 2^25 and 2^30 bits on one core of an AMD EPYC: 0.5, 13.5
        // and 190 s for Rabbit, 0.01, 0.5 and 15 s for Alphabit, 0.1, 3.6 and 113 s for the third.
        let (seconds, memory_mebibytes) = match self.0 {
            // Its costliest tests stop growing at a few mebibytes.
            Battery::Rabbit => (
                (3.5 * mebibytes).min(9.0 + 1.4 * mebibytes),
                (100.0 + 100.0 * mebibytes).min(450.0),
            ),
            // From `dev/benches/whole_run/`.
            Battery::Alphabit if engine == EngineKind::Builtin => (0.005 * mebibytes, 8.0),
            Battery::BlockAlphabit if engine == EngineKind::Builtin => (0.028 * mebibytes, 40.0),
            Battery::Alphabit => (0.12 * mebibytes, 8.0),
            Battery::BlockAlphabit => (0.9 * mebibytes, 8.0),
        };
        let demand = Demand {
            bytes,
            size: counted(bytes * 8, "bit"),
            normative: bytes >= PROFILE_BYTES[1],
            seconds,
            memory_bytes: (memory_mebibytes as u64) << 20,
            parallel: engine == EngineKind::Native || self.0 == Battery::BlockAlphabit,
            ..Demand::default()
        };
        Ok((Params { bits: bytes * 8 }, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        // On bad data the library reads on for as far as the file goes, whatever it was asked.
        const COPY: &str = "input.bin";
        context.private_copy(COPY, 0, params.bits / 8)?;
        let mut command = engine.command(RUNNER);
        command.args([&self.0.to_string(), COPY, &params.bits.to_string()]);
        command.env("RANDLAB_TESTU01_JOBS", context.threads().to_string());
        let child = context.run(command, Stdin::Empty, "")?;
        let parsed = parse(&child.stdout, &child.stderr, self.0, params.bits);
        Ok(finished_rows(parsed, &child, |error| context.error(error)))
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Self::Stats, Failure> {
        let widths = match self.0 {
            Battery::BlockAlphabit => &BLOCK_WIDTHS.map(Some)[..],
            _ => &[None],
        };
        let (bytes, mut piece) = (params.bits / 8, Vec::new());
        let mut runs = Vec::from_iter(widths.iter().map(|&width| Alphabit::new(bytes, width)));
        for offset in (0..bytes).step_by(PIECE_BYTES) {
            piece.resize(PIECE_BYTES.min((bytes - offset) as usize), 0);
            context.read_at(offset, &mut piece)?;
            runs.par_iter_mut().for_each(|run| run.add(&piece));
            context.progress(offset as f64 / bytes as f64);
        }
        Ok(runs.into_iter().flat_map(Alphabit::finish).collect())
    }

    fn compare(&self, native: &Self::Stats, builtin: &Self::Stats, comparison: &mut Comparison) {
        comparison.equal("the number of statistics", native.len(), builtin.len());
        for ((name, native), builtin) in named(native).zip(builtin) {
            comparison.close(name, native.p_value, builtin.p_value, TOLERANCE);
        }
    }

    fn assess(&self, params: &Params, statistics: &Self::Stats) -> Judged {
        if statistics.is_empty() {
            return Judged::of(Vec::new(), 0);
        }
        let rows = named(statistics).map(|(name, statistic)| metric(name, statistic));
        let warning = "TestU01 gave up on a test, which it does on data that never changes";
        let mut assessment = assess_rows(rows.collect(), params.bits, warning);
        for (name, bytes) in LONG_RABBIT_TESTS {
            if self.0 == Battery::Rabbit
                && statistics.iter().all(|statistic| statistic.name != name)
                && params.bits / 8 < bytes
            {
                let name = name.replace(" H ", " ");
                assessment
                    .not_tested
                    .push(format!("{name}: needs {}", counted(bytes, "byte")));
            }
        }
        assessment
    }

    fn inconclusive_reason(&self, _: &Params, assessment: &Judged) -> Option<String> {
        test_given_up(assessment)
    }

    fn evidence(&self, _: &Params, statistics: &Self::Stats) -> Vec<Evidence> {
        let weigh = |(name, statistic): (String, &Statistic)| {
            Some(tails(self.0, statistic).evidence(name, statistic.p_value?, "TestU01"))
        };
        named(statistics).filter_map(weigh).collect()
    }
}

/// Puts the count of suspect `rows` before them, and flags `warning` if any has no p-value.
pub(crate) fn assess_rows(rows: Vec<Metric>, bits: u64, warning: &str) -> Judged {
    let total = Metric::new("suspect_p_values")
        .count(rows.iter().filter(|row| row.has_failed()).count() as u64)
        .detail("statistics", rows.len());
    let metrics = (!rows.is_empty()).then_some(total).into_iter().chain(rows);
    let mut assessment = Judged::of(metrics.collect(), bits);
    let line = |name| format!("{name}: TestU01 could not compute it on this data");
    assessment.not_tested = without_p_value(&assessment).map(line).collect();
    if !assessment.not_tested.is_empty() {
        assessment.flag(warning);
    }
    assessment
}

fn without_p_value(assessment: &Judged) -> impl Iterator<Item = &str> {
    let rows = assessment.metrics.iter().skip(1);
    rows.filter_map(|row| row.passed.is_none().then_some(row.name.as_str()))
}

pub(crate) fn test_given_up(assessment: &Judged) -> Option<String> {
    let name = without_p_value(assessment).next()?;
    Some(format!("TestU01 gave up on `{name}`"))
}

fn named(statistics: &[Statistic]) -> impl Iterator<Item = (String, &Statistic)> {
    let names = statistics
        .iter()
        .map(|statistic| match statistic.block_width {
            Some(width) => format!("{}, width {width}", statistic.name),
            None => statistic.name.clone(),
        });
    numbered(names).zip(statistics)
}

pub(crate) fn metric(name: String, statistic: &Statistic) -> Metric {
    let passed = statistic
        .p_value
        .map(|p| (SUSPECT..=1.0 - SUSPECT).contains(&p));
    let metric = Metric::new(name)
        .p_value(statistic.p_value)
        .passed(passed)
        .detail("test", statistic.family());
    match statistic.block_width {
        Some(width) => metric.detail("block_width", width),
        None => metric,
    }
}

fn tails(battery: Battery, statistic: &Statistic) -> Tails {
    use TailQuality::{HeavyTailed, Ignored, Rough, Unreliable};
    let (low, high) = match (battery, statistic.family()) {
        // Overlapping collisions come in clusters, but are scored as if they came one by one.
        (Battery::Rabbit, "MultinomialBitsOver") => (Unreliable, Unreliable),
        // Few values, or a fitted mean and variance.
        (_, "ClosePairsBitMatch" | "LempelZiv") => (Rough, Rough),
        // With few classes and small counts, a near-perfect fit is a common event.
        (
            Battery::Rabbit,
            "LongestHeadRun" | "PeriodsInStrings" | "HammingWeight" | "MatrixRank" | "RandomWalk1",
        ) => (HeavyTailed, Ignored),
        (_, "MultinomialBitsOver" | "RandomWalk1") => (HeavyTailed, Unreliable),
        _ => (HeavyTailed, Rough),
    };
    Tails {
        low,
        high,
        rounding: ROUNDING,
    }
}

//! PractRand's `RNG_test`, which reports on ever longer stretches of its standard input.

mod length;
mod notes;
mod words;

use length::{BLOCK, Length};
use notes::{FOLDING, PROGRAM, TEST_SET, TLMAX, TLMIN};
use randlab_parsers::practrand::parse;
use randlab_schema::diagnostics::{self, Figures};
use randlab_schema::stats::practrand::{Checkpoint, Grade, Row};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Log10P, Metric};
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::external::{TailQuality, numbered, run_fed};
use crate::{Definition, Demand, Installed, SuiteRequest, Supply, Word};

const PROFILE_BYTES: [u64; 3] = [1 << 20, 1 << 26, 1 << 28];
const LEAST_TLMIN: u64 = 256 << 10;

pub(crate) struct Practrand;

#[derive(Serialize)]
pub(crate) struct Params {
    /// The lengths of the first and the last checkpoint, in bytes.
    tlmin: u64,
    tlmax: u64,
    /// `-tf` and `-te`, where they were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    tf: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    te: Option<u8>,
    /// Recorded in the command line.
    #[serde(skip)]
    word: Option<Word>,
}

impl Params {
    /// The engine reports at both ends and at each power of two between them.
    fn lengths(&self) -> Vec<u64> {
        let powers = (0..u64::BITS).map(|power| 1 << power);
        let between = powers.filter(|length| (self.tlmin..self.tlmax).contains(length));
        let mut lengths = [vec![self.tlmin], between.collect(), vec![self.tlmax]].concat();
        lengths.dedup();
        lengths
    }
}

impl Adapter for Practrand {
    type Params = Params;
    type Stats = Vec<Checkpoint>;

    fn definition(&self) -> &'static Definition {
        &notes::PRACTRAND
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        let asked = request.setting(TLMAX)?.map(|Length(bytes)| bytes);
        let first = request.setting(TLMIN)?.map(|Length(bytes)| bytes);
        if first.zip(asked).is_some_and(|(first, last)| first > last) {
            return Err(request.invalid(TLMIN, "it must not be more than `tlmax`"));
        }
        let choice = |key, [a, b, c]: [u8; 3]| match request.setting(key)? {
            Some(value) if ![a, b, c].contains(&value) => {
                Err(request.invalid(key, format!("give {a}, {b} or {c}")))
            }
            value => Ok(value),
        };
        let (tf, te) = (choice(FOLDING, [0, 1, 2])?, choice(TEST_SET, [0, 1, 10])?);
        let by_profile = request.size(PROFILE_BYTES, BLOCK, request.supply.whole_bytes());
        // With `--bytes`, the supply of a file is already cut to that length.
        let by_limit = match request.supply {
            Supply::Bits(bits) => request.limits.bytes.map(|_| bits / 8),
            Supply::Endless => request.limits.exact_bytes(),
        };
        let length = asked.or(by_limit.map(|bytes| bytes.clamp(BLOCK, length::MOST)));
        let length = length.or(first.filter(|&first| first > by_profile));
        let tlmax = length.unwrap_or(by_profile) / BLOCK * BLOCK;
        request.require_bytes(tlmax)?;
        let tlmin = first.unwrap_or((tlmax / 8).max(LEAST_TLMIN)).min(tlmax) / BLOCK * BLOCK;
        // A guess at what more tests and more foldings cost, in time and in memory.
        let more: u64 = if tf == Some(2) { 3 } else { 1 } * if te > Some(0) { 3 } else { 1 };
        let params = Params {
            tlmin,
            tlmax,
            tf,
            te,
            word: request.word,
        };
        let rounded = asked.filter(|&asked| asked != tlmax).map(|_| {
            format!(
                "PractRand tests whole kilobytes, so `tlmax` is cut to {}",
                counted(tlmax, "byte")
            )
        });
        let demand = Demand {
            bytes: tlmax,
            size: counted(tlmax, "byte"),
            normative: tlmax >= PROFILE_BYTES[1] && tf != Some(0) && te != Some(10),
            // Fitted to recorded runs on one core of an AMD EPYC: 1.3, 2.5 and 5.4 s for the three
            // profiles, of which each checkpoint took 0.4 s.
            seconds: more as f64 * (0.4 * params.lengths().len() as f64 + tlmax as f64 / 70e6),
            // Its tables grow with the length. Those runs took up to 145 MiB; 1 GiB is a guess.
            memory_bytes: if tlmax > PROFILE_BYTES[2] {
                more << 30
            } else {
                (more * 160) << 20
            },
            streamed: length.is_some(),
            warnings: rounded.into_iter().collect(),
            ..Demand::default()
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        let [tlmin, tlmax] = [params.tlmin, params.tlmax].map(|bytes| Length(bytes).to_string());
        let mut command = engine.command(PROGRAM);
        command.arg(words::stdin_name(params.word));
        command.args(["-tlmin", &tlmin, "-tlmax", &tlmax, "-a"]);
        for (flag, value) in [("-tf", params.tf), ("-te", params.te)] {
            if let Some(value) = value {
                command.args([flag, &value.to_string()]);
            }
        }
        let input = words::in_native_order(context.reader(params.tlmax)?, params.word);
        run_fed(context, command, (input, params.tlmax), |child| {
            parse(&child.stdout, &child.stderr, &params.lengths())
        })
    }

    fn assess(&self, params: &Params, checkpoints: &Self::Stats) -> Judged {
        let Some(last) = checkpoints.last() else {
            return Judged::of(Vec::new(), 0);
        };
        let total = Metric::new("total_tests_at_final_checkpoint")
            .count(last.results())
            .detail("checkpoint", last.bytes);
        let metrics = [total]
            .into_iter()
            .chain(checkpoints.iter().flat_map(metrics));
        let mut assessment = Judged::of(metrics.collect(), last.bytes * 8);
        for checkpoint in checkpoints {
            let suspicious =
                |row: &&Row| (Grade::MildlySuspicious..Grade::Fail(0)).contains(&row.grade);
            if let Some(Row { name, grade, .. }) = checkpoint.worst().filter(suspicious) {
                assessment.flag(format!(
                    "`{name}` is {grade} at {}",
                    Length(checkpoint.bytes)
                ));
            }
        }
        if last.has_failed() && last.bytes < params.tlmax {
            let (from, to) = (Length(last.bytes), Length(params.tlmax));
            assessment.not_tested.push(format!(
                "lengths past {from}, up to {to}: PractRand stops at its first failure"
            ));
        }
        assessment
    }

    /// One statistic a checkpoint, since a grade already allows for the other results of its checkpoint.
    fn evidence(&self, _: &Params, checkpoints: &Self::Stats) -> Vec<Evidence> {
        let weigh = |checkpoint: &Checkpoint| {
            let (worst, grade) = (checkpoint.worst(), worst_grade(checkpoint));
            let results = counted(checkpoint.results(), "result");
            let name = name_at(worst.map_or("all tests", |row| &row.name), checkpoint);
            let p_value = TailQuality::Accurate.bound(Log10P::from_log10(-least_score(grade)));
            let note = format!("PractRand graded it `{grade}`, the worst of {results}");
            Evidence::new(name, p_value, note)
        };
        checkpoints.iter().map(weigh).collect()
    }

    fn figures(&self, _: &Params, checkpoints: &Self::Stats) -> Figures {
        let summarise = |checkpoint: &Checkpoint| {
            let rows = || checkpoint.rows.iter();
            let distances = rows().filter_map(|row| Some(row.p_value?.distance.log10()));
            diagnostics::Checkpoint {
                tests: Vec::new(),
                bytes: checkpoint.bytes,
                results: checkpoint.results(),
                anomalies: rows().filter(|row| row.grade >= Grade::Unusual).count() as u64,
                worst_log10_p: Log10P::from_log10(distances.fold(0.0, f64::min)),
                worst_assessment: worst_grade(checkpoint).to_string(),
                failed: checkpoint.has_failed(),
            }
        };
        Figures {
            checkpoints: checkpoints.iter().map(summarise).collect(),
            ..Figures::default()
        }
    }
}

fn worst_grade(checkpoint: &Checkpoint) -> Grade {
    checkpoint.worst().map_or(Grade::Normal, |row| row.grade)
}

/// A perfect source gets this grade at one checkpoint in 10^score.
fn least_score(grade: Grade) -> f64 {
    match grade {
        Grade::Normal | Grade::Normalish => 0.0,
        Grade::Unusual => 1.0,
        Grade::MildlySuspicious => 2.0,
        Grade::Suspicious => 3.0,
        Grade::VerySuspicious => 4.0,
        Grade::ExtremelySuspicious => 6.0,
        // Each mark stands for more than one further power of ten.
        Grade::Fail(marks) => 8.5 + f64::from(marks),
    }
}

fn name_at(test: &str, checkpoint: &Checkpoint) -> String {
    format!("{test} at {}", Length(checkpoint.bytes))
}

fn metrics(checkpoint: &Checkpoint) -> impl Iterator<Item = Metric> {
    let names = (checkpoint.rows.iter()).map(|row| name_at(&row.name, checkpoint));
    numbered(names).zip(&checkpoint.rows).map(|(name, row)| {
        Metric::new(name)
            .real(row.raw)
            .p_value(row.p_value.map(|p| p.rounded))
            .passed(!row.grade.is_failure())
            .detail("assessment", row.grade.to_string())
            .detail("checkpoint", checkpoint.bytes)
            .detail("test", &row.name)
            .detail("printed_p", &row.processed)
            .detail("log10_tail", row.p_value.map(|p| p.distance))
            .detail("approximate", row.p_value.map(|p| p.approximate))
    })
}

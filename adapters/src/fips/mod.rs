//! FIPS 140-2's tests of each 20,000 bits, as `rngtest` applies them.

mod evidence;
mod notes;

use evidence::{block_rate, rate};
use randlab_batteries::fips;
use randlab_schema::stats::fips::{BLOCK_BYTES, Counts, Test, WORD_BYTES};
use randlab_schema::text::{counted, grouped, on_average};
use randlab_schema::{EngineKind, Evidence, FALSE_ALARM_RATE, Metric};
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::{Definition, Demand, SuiteRequest, Supply, whole_input};

/// The customary `rngtest -c 1000`.
const USUAL_BLOCKS: u64 = 1_000;
const PAPER_BLOCKS: u64 = 10_000;
/// What `quick` reads of a live source.
const QUICK_BLOCKS: u64 = 100;

pub(crate) struct Fips;

#[derive(Serialize)]
pub(crate) struct Params {
    blocks: u64,
}

/// The bytes that hold so many blocks, and the word before them.
fn bytes_of(blocks: u64) -> u64 {
    WORD_BYTES as u64 + blocks * BLOCK_BYTES as u64
}

impl Adapter for Fips {
    type Params = Params;
    type Stats = Counts;

    fn definition(&self) -> &'static Definition {
        &notes::DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        let blocks = match request.supply {
            Supply::Endless => {
                request.size([QUICK_BLOCKS, USUAL_BLOCKS, PAPER_BLOCKS], 1, USUAL_BLOCKS)
            }
            Supply::Bits(bits) => {
                let least = request.size([1, USUAL_BLOCKS, PAPER_BLOCKS], 1, 1);
                request.require_bytes(bytes_of(least))?;
                (bits / 8 - WORD_BYTES as u64) / BLOCK_BYTES as u64
            }
        };
        let demand = Demand {
            bytes: bytes_of(blocks),
            size: format!("{} of 20,000 bits", counted(blocks, "block")),
            normative: true,
            seconds: bytes_of(blocks) as f64 / 1e9,
            memory_bytes: whole_input::MEMORY_BYTES,
            parallel: true,
            single_pass: true,
            ..Demand::default()
        };
        Ok((Params { blocks }, demand))
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Counts, Failure> {
        let counter = whole_input::Counter {
            step: BLOCK_BYTES as u64,
            overlap: WORD_BYTES as u64,
            of: fips::test,
            then: Counts::plus,
        };
        counter.count(context, bytes_of(params.blocks))
    }

    fn assess(&self, _: &Params, counts: &Counts) -> Judged {
        let blocks = counts.blocks;
        let chance_of_any = |rate: f64| -(blocks as f64 * (-rate).ln_1p()).exp_m1();
        let of_test = |(&test, failures): (&Test, u64)| {
            Metric::new(<&str>::from(test))
                .count(failures)
                .passed(failures == 0)
                .detail(FALSE_ALARM_RATE, chance_of_any(rate(test)))
        };
        let totals = [
            Metric::new("blocks").count(blocks),
            Metric::new("failed_blocks").count(counts.failed_blocks),
        ];
        let tests = Test::ALL.iter().zip(counts.failures).map(of_test);
        let metrics = totals.into_iter().chain(tests).collect();
        let mut assessment = Judged::of(metrics, 8 * bytes_of(blocks));
        if counts.failed_blocks > 0 {
            let share = match 100.0 * chance_of_any(block_rate()) {
                99.9.. => "nearly all".to_owned(),
                percent => format!("{percent:.1}% of"),
            };
            assessment.warnings.push(format!(
                "{} of {} failed. A perfect source fails {}, and at least one in {share} runs \
                 of this length; the verdict allows for that",
                grouped(counts.failed_blocks),
                counted(blocks, "block"),
                on_average(blocks as f64 * block_rate()),
            ));
        }
        assessment
    }

    fn evidence(&self, _: &Params, counts: &Counts) -> Vec<Evidence> {
        evidence::of(counts)
    }
}

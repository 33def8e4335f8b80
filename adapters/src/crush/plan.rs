//! Which tests of a Crush battery run, and how they share the input.

use randlab_schema::ByteOrder;
use randlab_schema::stats::crush::{Battery, Test};
use randlab_schema::text::counted;
use serde::Serialize;

use super::notes::SEQUENTIAL;
use super::sizes;
use crate::adapter::Planned;
use crate::external::chosen_tests;
use crate::{Demand, SuiteRequest, Supply};

/// Bad data can make a test read without end, so it gets this many times what good data takes.
const READ_LIMIT_FACTOR: u64 = 4;

const BYTE_ORDER_WARNING: &str = "four bytes make a number, the first of them highest; if the \
                                  source writes little-endian words, give `--word-size 32` or `64`";

#[derive(Serialize)]
pub(crate) struct Params {
    /// The numbers of the tests that were asked for.
    tests: Vec<u32>,
    /// Whether each test goes on where the last one stopped. If not, each starts the generator anew.
    pub(super) sequential: bool,
    /// The length of the source's words if they are little-endian, else 1.
    pub(super) reversed_bytes: u32,
    #[serde(skip)]
    pub(super) chosen: Vec<Test>,
    #[serde(skip)]
    pub(super) left_out: usize,
    #[serde(skip)]
    most_bytes: u64,
}

impl Params {
    /// The most that a run of `tests` is given.
    pub(super) fn read_limit(&self, battery: Battery, tests: &[Test]) -> u64 {
        let given = sizes::tests(battery).filter(|(test, _)| tests.contains(test));
        let bytes: u64 = given.map(|(_, bytes)| bytes).sum();
        (READ_LIMIT_FACTOR * bytes).min(self.most_bytes)
    }
}

pub(super) fn plan(battery: Battery, request: &SuiteRequest) -> Planned<Params> {
    let all = sizes::tests(battery).count();
    let chosen = chosen_tests(
        request,
        sizes::tests(battery).collect(),
        |(test, _)| (test.family, test.number),
        Some(format!("list numbers from 1 to {all}")),
    )?;
    let sequential = request.setting(SEQUENTIAL)?.unwrap_or(false) || !request.from_generator;
    let sizes = || chosen.iter().map(|&(_, bytes)| bytes);
    let usual_bytes = match sequential {
        true => sizes().sum(),
        false => sizes().max().unwrap_or(0),
    };
    // The test that varies most, SmallCrush's Gap, has a standard deviation of 0.22%.
    let bytes = usual_bytes + usual_bytes / 100;
    request.require_bytes(bytes)?;

    // Crush's time is that of one whole run with Debian's TestU01 1.2.3, which took 435 MB. The
    // other figures are guesses, and BigCrush has never been run.
    let (seconds, memory_mebibytes) = match battery {
        Battery::SmallCrush => (10.0, 128),
        Battery::Crush => (3_000.0, 700),
        Battery::BigCrush => (15_000.0, 1_400),
    };
    let tests: Vec<u32> = chosen.iter().map(|(test, _)| test.number).collect();
    let mut size = match tests.len() == all {
        true => counted(all as u64, "test"),
        false => format!("{} of {all} tests", tests.len()),
    };
    if !sequential {
        size += ", each from the generator's start";
    }
    let order_is_unknown = request.word.is_none() && request.bit_width == 8;
    let demand = Demand {
        bytes,
        size,
        normative: tests.len() == all,
        seconds: seconds * tests.len() as f64 / all as f64,
        memory_bytes: memory_mebibytes << 20,
        parts: if sequential { vec![] } else { tests.clone() },
        parallel: !sequential,
        streamed: request.supply == Supply::Endless,
        warnings: Vec::from_iter(order_is_unknown.then(|| BYTE_ORDER_WARNING.to_owned())),
        ..Demand::default()
    };
    let little_endian = (request.word).filter(|word| word.byte_order == ByteOrder::Little);
    let params = Params {
        left_out: all - tests.len(),
        tests,
        sequential,
        reversed_bytes: little_endian.map_or(1, |word| word.bits / 8),
        chosen: chosen.iter().map(|&(test, _)| test).collect(),
        most_bytes: request.limits.cap(request.supply.whole_bytes()),
    };
    Ok((params, demand))
}

//! Which tests of a Crush battery run, and how they share the input.

use randlab_schema::ByteOrder;
use randlab_schema::stats::crush::{Battery, Test};
use randlab_schema::text::{counted, suggestion};
use serde::Serialize;

use super::notes::{SEQUENTIAL, TESTS};
use super::sizes;
use crate::adapter::Planned;
use crate::{Demand, Refusal, SuiteRequest, Supply};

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
    /// The tests, each with the bytes that it reads of good data.
    #[serde(skip)]
    pub(super) chosen: Vec<(Test, u64)>,
    #[serde(skip)]
    pub(super) left_out: usize,
    #[serde(skip)]
    most_bytes: u64,
}

impl Params {
    /// The most that a run of `tests` is given.
    pub(super) fn read_limit(&self, tests: &[(Test, u64)]) -> u64 {
        let bytes: u64 = tests.iter().map(|&(_, bytes)| bytes).sum();
        (READ_LIMIT_FACTOR * bytes).min(self.most_bytes)
    }
}

pub(super) fn plan(battery: Battery, request: &SuiteRequest) -> Planned<Params> {
    let chosen = chosen_tests(battery, request)?;
    let sequential = request.setting(SEQUENTIAL)?.unwrap_or(false) || !request.from_generator;
    let sizes = || chosen.iter().map(|&(_, bytes)| bytes);
    let usual_bytes = match sequential {
        true => sizes().sum(),
        false => sizes().max().unwrap_or(0),
    };
    // The test that varies most, SmallCrush's Gap, has a standard deviation of 0.22%.
    let bytes = usual_bytes + usual_bytes / 100;
    request.require_bytes(bytes)?;

    let (seconds, memory_mebibytes) = match battery {
        Battery::SmallCrush => (10.0, 128),
        Battery::Crush => (3_000.0, 700),
        Battery::BigCrush => (15_000.0, 1_400),
    };
    let all = sizes::tests(battery).count();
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
        chosen,
        most_bytes: request.limits.cap(request.supply.whole_bytes()),
    };
    Ok((params, demand))
}

fn chosen_tests(battery: Battery, request: &SuiteRequest) -> Result<Vec<(Test, u64)>, Refusal> {
    let mut tests: Vec<_> = sizes::tests(battery).collect();
    let Some(list) = request.setting::<String>(TESTS)? else {
        return Ok(tests);
    };
    let words: Vec<&str> = list.split([',', ' ']).filter(|it| !it.is_empty()).collect();
    let is_named = |test: &Test, word: &str| {
        word.eq_ignore_ascii_case(test.family) || word.parse() == Ok(test.number)
    };
    let is_unknown = |word: &&&str| !tests.iter().any(|(test, _)| is_named(test, word));
    if let Some(word) = words.iter().find(is_unknown) {
        let mut families: Vec<&str> = tests.iter().map(|(test, _)| test.family).collect();
        families.dedup();
        let hint = match word.starts_with(|first: char| first.is_ascii_digit()) {
            true => format!("list numbers from 1 to {}", tests.len()),
            false => suggestion(word, families),
        };
        return Err(request.invalid(TESTS, format!("there is no test `{word}`; {hint}")));
    }
    if words.is_empty() {
        return Err(request.invalid(TESTS, "name at least one test"));
    }
    tests.retain(|(test, _)| words.iter().any(|word| is_named(test, word)));
    Ok(tests)
}

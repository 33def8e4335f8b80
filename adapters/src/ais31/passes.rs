//! A procedure's first pass and its repeat, and where each lies in the input.

use randlab_schema::stats::ais31::{P2Result, P2Test, Pass, ROUNDS, Setup};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Params {
    #[serde(flatten)]
    pub setup: Setup,
    /// The true bits that both passes together may read.
    #[serde(skip)]
    pub available_bits: u64,
}

pub(crate) struct Stats {
    pub first: Pass,
    pub repeat: Option<Pass>,
}

impl Stats {
    /// Each pass, with the suffix of its metrics' names.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, &Pass)> {
        std::iter::once(("", &self.first)).chain(self.repeat.iter().map(|pass| ("_repeat", pass)))
    }
}

impl Params {
    /// The bits of the input that a pass has used up.
    pub fn span(&self, pass: &Pass) -> u64 {
        let setup = self.setup;
        let end = match pass {
            Pass::T1T5(rounds) => {
                (rounds.len() as u64).div_ceil(setup.bit_width + 1) * setup.cycle_bits()
            }
            _ => readings(pass)
                .last()
                .map_or(0, |last| last.end_bit - last.padding_bits),
        };
        if is_complete(pass) {
            setup.bits().max(end)
        } else {
            end
        }
    }

    /// The byte at which a repeat starts. It is the same for both engines.
    pub fn repeat_start(&self, first: &Pass) -> u64 {
        let end = readings(first).last().map_or(0, |last| last.end_bit);
        self.setup.bits().max(end).div_ceil(8)
    }
}

pub fn readings(pass: &Pass) -> &[P2Result] {
    match pass {
        Pass::P2(readings) => readings,
        _ => &[],
    }
}

pub fn is_complete(pass: &Pass) -> bool {
    match pass {
        Pass::T0 { .. } => true,
        Pass::T1T5(rounds) => rounds.len() as u64 == ROUNDS,
        Pass::P2(readings) => readings.len() == P2Test::ALL.len(),
    }
}

/// The standard allows a repeat after a whole pass in which exactly one basic test failed.
pub fn allows_repeat(first: &Pass) -> bool {
    first.failures() == 1 && is_complete(first)
}

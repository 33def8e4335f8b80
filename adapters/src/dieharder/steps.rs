//! The 80 steps of `dieharder -a`, and what each one reads in version 3.31.1.

use std::sync::LazyLock;

use randlab_parsers::dieharder::Expected;
use serde::Serialize;

/// The birthdays test reads six words before its first sample.
const BIRTHDAYS_PRELUDE_BYTES: u64 = 24;

/// One test, with one value of `-n` if it takes any.
#[derive(Debug)]
pub(super) struct Step {
    pub id: u32,
    pub name: &'static str,
    pub ntuple: Option<u32>,
    rows: usize,
    pub default_psamples: u32,
    bytes_per_psample: u64,
    milliseconds_per_psample: u32,
}

/// Dieharder's own opinion of a test, from `dieharder -l`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Reliability {
    Good,
    Suspect,
    DoNotUse,
}

impl Step {
    pub fn reliability(&self) -> Reliability {
        match self.id {
            5..=7 => Reliability::Suspect,
            14 => Reliability::DoNotUse,
            _ => Reliability::Good,
        }
    }

    pub fn label(&self) -> String {
        match self.ntuple {
            Some(ntuple) => format!("{}_n{ntuple}", self.name),
            None => self.name.to_owned(),
        }
    }

    /// The least that it can run on.
    pub fn bytes_for_one(&'static self) -> u64 {
        self.with(1).bytes()
    }

    pub fn with(&'static self, psamples: u32) -> Task {
        Task {
            step: self,
            psamples,
        }
    }
}

/// A step at a chosen size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub step: &'static Step,
    pub psamples: u32,
}

impl Task {
    /// Enough for good data. Four tests read an amount that varies with it, by under 0.2%.
    pub fn bytes(self) -> u64 {
        let bytes = self.step.bytes_per_psample * u64::from(self.psamples);
        match self.step.id {
            0 => bytes + BIRTHDAYS_PRELUDE_BYTES,
            13 | 16 | 207 | 208 => bytes + bytes / 100,
            _ => bytes,
        }
    }

    pub fn seconds(self) -> f64 {
        f64::from(self.step.milliseconds_per_psample) * f64::from(self.psamples) / 1e3
    }

    pub fn expected_rows(self) -> impl Iterator<Item = Expected<'static>> {
        let row = Expected {
            name: self.step.name,
            ntuple: self.step.ntuple,
            psamples: self.psamples,
        };
        std::iter::repeat_n(row, self.step.rows)
    }
}

/// In the order of `-a`.
pub(super) static STEPS: LazyLock<Vec<Step>> = LazyLock::new(|| {
    let steps = |(id, name, series, rows, default_psamples, bytes, times): Test| {
        (0..).zip(times).map(move |(index, &milliseconds)| Step {
            id,
            name,
            ntuple: series.map(|(first, _)| first + index),
            rows,
            default_psamples,
            bytes_per_psample: bytes + series.map_or(0, |(_, more)| more * u64::from(index)),
            milliseconds_per_psample: milliseconds,
        })
    };
    TESTS.into_iter().flat_map(steps).collect()
});

/// A test's number and name; its first `-n`, and how many more bytes each later one reads; its rows
/// and psamples; and for one psample, the bytes of its first step and the milliseconds of each.
#[rustfmt::skip]
type Test = (u32, &'static str, Option<(u32, u64)>, usize, u32, u64, &'static [u32]);

/// The bytes were counted on real runs. The times are those of a recorded `-a -m 0.01` on one core
/// of an AMD EPYC, to 10 ms a step; 3 ms is a guess for the steps that showed none.
#[rustfmt::skip]
const TESTS: [Test; 31] = [
    (0, "diehard_birthdays", None, 1, 100, 153_600, &[20]),
    (1, "diehard_operm5", None, 1, 100, 4_000_020, &[40]),
    (2, "diehard_rank_32x32", None, 1, 100, 5_120_000, &[150]),
    (3, "diehard_rank_6x8", None, 1, 100, 2_400_000, &[20]),
    (4, "diehard_bitstream", None, 1, 100, 1_048_584, &[10]),
    (5, "diehard_opso", None, 1, 100, 8_388_608, &[30]),
    (6, "diehard_oqso", None, 1, 100, 5_592_416, &[20]),
    (7, "diehard_dna", None, 1, 100, 2_621_484, &[300]),
    (8, "diehard_count_1s_str", None, 1, 100, 256_004, &[3]),
    (9, "diehard_count_1s_byt", None, 1, 100, 5_120_000, &[20]),
    (10, "diehard_parking_lot", None, 1, 100, 96_000, &[10]),
    (11, "diehard_2dsphere", None, 1, 100, 64_000, &[3]),
    (12, "diehard_3dsphere", None, 1, 100, 48_000, &[20]),
    (13, "diehard_squeeze", None, 1, 100, 9_216_536, &[40]),
    (14, "diehard_sums", None, 1, 100, 796, &[3]),
    (15, "diehard_runs", None, 2, 100, 400_000, &[3]),
    (16, "diehard_craps", None, 2, 100, 5_402_912, &[20]),
    (17, "marsaglia_tsang_gcd", None, 2, 100, 80_000_000, &[1060]),
    (100, "sts_monobit", None, 1, 100, 400_000, &[3]),
    (101, "sts_runs", None, 1, 100, 400_000, &[70]),
    (102, "sts_serial", None, 30, 100, 400_000, &[90]),
    (200, "rgb_bitdist", Some((1, 800_000)), 1, 100, 800_004, &[20, 20, 30, 30, 40, 70, 100, 120, 160, 220, 370, 830]),
    (201, "rgb_minimum_distance", Some((2, 40_000)), 1, 1000, 80_000, &[6, 8, 12, 24]),
    (202, "rgb_permutations", Some((2, 400_000)), 1, 100, 800_000, &[10, 10, 20, 40]),
    (203, "rgb_lagged_sum", Some((0, 4_000_000)), 1, 100, 4_000_000, &[
        20, 40, 50, 70, 90, 110, 130, 150, 160, 190, 220, 290, 310, 250, 240, 260, 320,
        350, 360, 370, 390, 410, 430, 530, 540, 620, 600, 470, 500, 500, 490, 600, 500,
    ]),
    (204, "rgb_kstest_test", None, 1, 1000, 40_000, &[1]),
    (205, "dab_bytedistrib", None, 1, 1, 614_400_000, &[3400]),
    (206, "dab_dct", None, 1, 1, 51_200_000, &[670]),
    (207, "dab_filltree", None, 2, 1, 452_021_032, &[3390]),
    (208, "dab_filltree2", None, 2, 1, 116_848_864, &[3180]),
    (209, "dab_monobit2", None, 1, 1, 260_000_000, &[3540]),
];

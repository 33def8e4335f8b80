//! The 80 steps of `dieharder -a`, and what each one reads in version 3.31.1.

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

const fn step(
    id: u32,
    name: &'static str,
    ntuple: Option<u32>,
    rows: usize,
    default_psamples: u32,
    bytes_per_psample: u64,
    milliseconds_per_psample: u32,
) -> Step {
    Step {
        id,
        name,
        ntuple,
        rows,
        default_psamples,
        bytes_per_psample,
        milliseconds_per_psample,
    }
}

/// In the order of `-a`. The bytes were counted on real runs.
#[rustfmt::skip]
pub(super) static STEPS: [Step; 80] = [
    step(0, "diehard_birthdays", None, 1, 100, 153_600, 20),
    step(1, "diehard_operm5", None, 1, 100, 4_000_020, 40),
    step(2, "diehard_rank_32x32", None, 1, 100, 5_120_000, 150),
    step(3, "diehard_rank_6x8", None, 1, 100, 2_400_000, 20),
    step(4, "diehard_bitstream", None, 1, 100, 1_048_584, 10),
    step(5, "diehard_opso", None, 1, 100, 8_388_608, 30),
    step(6, "diehard_oqso", None, 1, 100, 5_592_416, 20),
    step(7, "diehard_dna", None, 1, 100, 2_621_484, 300),
    step(8, "diehard_count_1s_str", None, 1, 100, 256_004, 3),
    step(9, "diehard_count_1s_byt", None, 1, 100, 5_120_000, 20),
    step(10, "diehard_parking_lot", None, 1, 100, 96_000, 10),
    step(11, "diehard_2dsphere", None, 1, 100, 64_000, 3),
    step(12, "diehard_3dsphere", None, 1, 100, 48_000, 20),
    step(13, "diehard_squeeze", None, 1, 100, 9_216_536, 40),
    step(14, "diehard_sums", None, 1, 100, 796, 3),
    step(15, "diehard_runs", None, 2, 100, 400_000, 3),
    step(16, "diehard_craps", None, 2, 100, 5_402_912, 20),
    step(17, "marsaglia_tsang_gcd", None, 2, 100, 80_000_000, 1060),
    step(100, "sts_monobit", None, 1, 100, 400_000, 3),
    step(101, "sts_runs", None, 1, 100, 400_000, 70),
    step(102, "sts_serial", None, 30, 100, 400_000, 90),
    step(200, "rgb_bitdist", Some(1), 1, 100, 800_004, 20),
    step(200, "rgb_bitdist", Some(2), 1, 100, 1_600_004, 20),
    step(200, "rgb_bitdist", Some(3), 1, 100, 2_400_004, 30),
    step(200, "rgb_bitdist", Some(4), 1, 100, 3_200_004, 30),
    step(200, "rgb_bitdist", Some(5), 1, 100, 4_000_004, 40),
    step(200, "rgb_bitdist", Some(6), 1, 100, 4_800_004, 70),
    step(200, "rgb_bitdist", Some(7), 1, 100, 5_600_004, 100),
    step(200, "rgb_bitdist", Some(8), 1, 100, 6_400_004, 120),
    step(200, "rgb_bitdist", Some(9), 1, 100, 7_200_004, 160),
    step(200, "rgb_bitdist", Some(10), 1, 100, 8_000_004, 220),
    step(200, "rgb_bitdist", Some(11), 1, 100, 8_800_004, 370),
    step(200, "rgb_bitdist", Some(12), 1, 100, 9_600_004, 830),
    step(201, "rgb_minimum_distance", Some(2), 1, 1000, 80_000, 6),
    step(201, "rgb_minimum_distance", Some(3), 1, 1000, 120_000, 8),
    step(201, "rgb_minimum_distance", Some(4), 1, 1000, 160_000, 12),
    step(201, "rgb_minimum_distance", Some(5), 1, 1000, 200_000, 24),
    step(202, "rgb_permutations", Some(2), 1, 100, 800_000, 10),
    step(202, "rgb_permutations", Some(3), 1, 100, 1_200_000, 10),
    step(202, "rgb_permutations", Some(4), 1, 100, 1_600_000, 20),
    step(202, "rgb_permutations", Some(5), 1, 100, 2_000_000, 40),
    step(203, "rgb_lagged_sum", Some(0), 1, 100, 4_000_000, 20),
    step(203, "rgb_lagged_sum", Some(1), 1, 100, 8_000_000, 40),
    step(203, "rgb_lagged_sum", Some(2), 1, 100, 12_000_000, 50),
    step(203, "rgb_lagged_sum", Some(3), 1, 100, 16_000_000, 70),
    step(203, "rgb_lagged_sum", Some(4), 1, 100, 20_000_000, 90),
    step(203, "rgb_lagged_sum", Some(5), 1, 100, 24_000_000, 110),
    step(203, "rgb_lagged_sum", Some(6), 1, 100, 28_000_000, 130),
    step(203, "rgb_lagged_sum", Some(7), 1, 100, 32_000_000, 150),
    step(203, "rgb_lagged_sum", Some(8), 1, 100, 36_000_000, 160),
    step(203, "rgb_lagged_sum", Some(9), 1, 100, 40_000_000, 190),
    step(203, "rgb_lagged_sum", Some(10), 1, 100, 44_000_000, 220),
    step(203, "rgb_lagged_sum", Some(11), 1, 100, 48_000_000, 290),
    step(203, "rgb_lagged_sum", Some(12), 1, 100, 52_000_000, 310),
    step(203, "rgb_lagged_sum", Some(13), 1, 100, 56_000_000, 250),
    step(203, "rgb_lagged_sum", Some(14), 1, 100, 60_000_000, 240),
    step(203, "rgb_lagged_sum", Some(15), 1, 100, 64_000_000, 260),
    step(203, "rgb_lagged_sum", Some(16), 1, 100, 68_000_000, 320),
    step(203, "rgb_lagged_sum", Some(17), 1, 100, 72_000_000, 350),
    step(203, "rgb_lagged_sum", Some(18), 1, 100, 76_000_000, 360),
    step(203, "rgb_lagged_sum", Some(19), 1, 100, 80_000_000, 370),
    step(203, "rgb_lagged_sum", Some(20), 1, 100, 84_000_000, 390),
    step(203, "rgb_lagged_sum", Some(21), 1, 100, 88_000_000, 410),
    step(203, "rgb_lagged_sum", Some(22), 1, 100, 92_000_000, 430),
    step(203, "rgb_lagged_sum", Some(23), 1, 100, 96_000_000, 530),
    step(203, "rgb_lagged_sum", Some(24), 1, 100, 100_000_000, 540),
    step(203, "rgb_lagged_sum", Some(25), 1, 100, 104_000_000, 620),
    step(203, "rgb_lagged_sum", Some(26), 1, 100, 108_000_000, 600),
    step(203, "rgb_lagged_sum", Some(27), 1, 100, 112_000_000, 470),
    step(203, "rgb_lagged_sum", Some(28), 1, 100, 116_000_000, 500),
    step(203, "rgb_lagged_sum", Some(29), 1, 100, 120_000_000, 500),
    step(203, "rgb_lagged_sum", Some(30), 1, 100, 124_000_000, 490),
    step(203, "rgb_lagged_sum", Some(31), 1, 100, 128_000_000, 600),
    step(203, "rgb_lagged_sum", Some(32), 1, 100, 132_000_000, 500),
    step(204, "rgb_kstest_test", None, 1, 1000, 40_000, 1),
    step(205, "dab_bytedistrib", None, 1, 1, 614_400_000, 3400),
    step(206, "dab_dct", None, 1, 1, 51_200_000, 670),
    step(207, "dab_filltree", None, 2, 1, 452_021_032, 3390),
    step(208, "dab_filltree2", None, 2, 1, 116_848_864, 3180),
    step(209, "dab_monobit2", None, 1, 1, 260_000_000, 3540),
];

//! GM/T 0005-2021: the sample sizes, their items and one sample's P and Q values.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// The level at which a sample passes.
pub const ALPHA: f64 = 0.01;

/// The three sample lengths of the standard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum SampleSize {
    TwentyThousand,
    #[default]
    Million,
    HundredMillion,
}

impl SampleSize {
    /// Every size, ascending.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The size that has this many bits.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|size| size.bits() as u64 == bits)
    }

    pub fn bits(self) -> usize {
        match self {
            Self::TwentyThousand => 20_000,
            Self::Million => 1_000_000,
            Self::HundredMillion => 100_000_000,
        }
    }

    pub fn bytes(self) -> usize {
        self.bits() / 8
    }

    /// The 22, 26 or 29 items, in report order.
    pub fn items(self) -> Vec<Item> {
        use Item::*;

        let (block, run_block) = match self {
            Self::TwentyThousand => (1000, 128),
            Self::Million => (10_000, 10_000),
            Self::HundredMillion => (100_000, 10_000),
        };
        let (long, longest) = (self != Self::TwentyThousand, self == Self::HundredMillion);
        let items = [
            (Monobit, true),
            (BlockFrequency { m: block }, true),
            (Poker { m: 4 }, true),
            (Poker { m: 8 }, true),
            (SerialP1 { m: 3 }, true),
            (SerialP2 { m: 3 }, true),
            (SerialP1 { m: 5 }, true),
            (SerialP2 { m: 5 }, true),
            (SerialP1 { m: 7 }, longest),
            (SerialP2 { m: 7 }, longest),
            (Runs, true),
            (RunsDistribution, true),
            (LongestRunOfOnes { m: run_block }, true),
            (LongestRunOfZeros { m: run_block }, true),
            (BinaryDerivative { k: 3 }, true),
            (BinaryDerivative { k: 7 }, true),
            (BinaryDerivative { k: 15 }, longest),
            (Autocorrelation { d: 1 }, long),
            (Autocorrelation { d: 2 }, true),
            (Autocorrelation { d: 8 }, true),
            (Autocorrelation { d: 16 }, true),
            (MatrixRank, long),
            (CumulativeForward, true),
            (CumulativeBackward, true),
            (ApproximateEntropy { m: 2 }, true),
            (ApproximateEntropy { m: 5 }, true),
            (LinearComplexity { m: 500 }, long),
            (Universal, long),
            (Dft, true),
        ];
        items
            .into_iter()
            .filter_map(|(item, runs)| runs.then_some(item))
            .collect()
    }

    /// The share of a perfect source's samples that give P < 0.01 on [`Item::Dft`], by calculation.
    ///
    /// It should be 0.01. Padding to a power of two makes neighbouring bins correlated.
    pub fn dft_rejection_rate(self) -> f64 {
        match self {
            Self::TwentyThousand => 0.042,
            Self::Million => 0.0118,
            Self::HundredMillion => 0.025,
        }
    }
}

/// A test with its parameter, named as in the standard. Its `Display` is the metric's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    #[strum(to_string = "mono_bit_frequency")]
    Monobit,
    #[strum(to_string = "frequency_within_block_m{m}")]
    BlockFrequency { m: usize },
    #[strum(to_string = "poker_m{m}")]
    Poker { m: usize },
    #[strum(to_string = "overlapping_m{m}_p1")]
    SerialP1 { m: usize },
    #[strum(to_string = "overlapping_m{m}_p2")]
    SerialP2 { m: usize },
    #[strum(to_string = "runs")]
    Runs,
    #[strum(to_string = "runs_distribution")]
    RunsDistribution,
    #[strum(to_string = "longest_run_ones_m{m}")]
    LongestRunOfOnes { m: usize },
    #[strum(to_string = "longest_run_zeros_m{m}")]
    LongestRunOfZeros { m: usize },
    #[strum(to_string = "binary_derivative_k{k}")]
    BinaryDerivative { k: usize },
    #[strum(to_string = "autocorrelation_d{d}")]
    Autocorrelation { d: usize },
    #[strum(to_string = "matrix_rank")]
    MatrixRank,
    #[strum(to_string = "cumulative_forward")]
    CumulativeForward,
    #[strum(to_string = "cumulative_backward")]
    CumulativeBackward,
    #[strum(to_string = "approximate_entropy_m{m}")]
    ApproximateEntropy { m: usize },
    #[strum(to_string = "linear_complexity_m{m}")]
    LinearComplexity { m: usize },
    #[strum(to_string = "maurers_universal")]
    Universal,
    #[strum(to_string = "discrete_fourier_transform")]
    Dft,
}

impl Item {
    /// The name in the standard's language, as `rddetector` spells it in its JSON reports.
    pub fn chinese_name(self) -> String {
        match self {
            Self::Monobit => "单比特频数检测".into(),
            Self::BlockFrequency { m } => format!("块内频数检测 m={m}"),
            Self::Poker { m } => format!("扑克检测 m={m}"),
            Self::SerialP1 { m } => format!("重叠子序列检测 m={m} P1"),
            Self::SerialP2 { m } => format!("重叠子序列检测 m={m} P2"),
            Self::Runs => "游程总数检测".into(),
            Self::RunsDistribution => "游程分布检测".into(),
            Self::LongestRunOfOnes { m } => format!("块内最大\"1\"游程检测 m={m}"),
            Self::LongestRunOfZeros { m } => format!("块内最大\"0\"游程检测 m={m}"),
            Self::BinaryDerivative { k } => format!("二元推导检测 k={k}"),
            Self::Autocorrelation { d } => format!("自相关检测 d={d}"),
            Self::MatrixRank => "矩阵秩检测".into(),
            Self::CumulativeForward => "累加和检测 前向".into(),
            Self::CumulativeBackward => "累加和检测 后向".into(),
            Self::ApproximateEntropy { m } => format!("近似熵检测 m={m}"),
            Self::LinearComplexity { m } => format!("线性复杂度检测 m={m}"),
            Self::Universal => "Maurer通用统计检测 L=7 Q=1280".into(),
            Self::Dft => "离散傅里叶检测".into(),
        }
    }
}

/// What one sample gave for one item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Values {
    /// Decides whether the sample passes.
    pub p: f64,
    /// Tested for uniformity over the samples: one tail of a normal statistic, otherwise P.
    pub q: f64,
}

/// One sample's values, one for each of [`SampleSize::items`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub values: Vec<Values>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_its_items() {
        let counts: Vec<_> = SampleSize::ALL
            .iter()
            .map(|size| size.items().len())
            .collect();
        assert_eq!(counts, [22, 26, 29]);
        let items = SampleSize::Million.items();
        assert_eq!(items[1].to_string(), "frequency_within_block_m10000");
        assert_eq!(items[7].to_string(), "overlapping_m5_p2");
    }
}

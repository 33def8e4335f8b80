//! How much the number of ones varies among blocks of every size from 64 bytes to 32 MiB.

use crate::block::Block;
use crate::finding::Imbalance;
use crate::scales::{BASE_BYTES, Scales};
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test, strongest};

/// Fewer blocks tell of a bias, not of a variance.
const LEAST_BLOCKS: u64 = 8;

#[derive(Default)]
pub struct BlockWeights(Scales);

impl Test for BlockWeights {
    fn id(&self) -> TestId {
        TestId::BlockWeights
    }

    fn feed(&mut self, block: &Block) {
        self.0.add(block.excess_ones());
    }

    fn look(&self) -> Option<Look> {
        let scales = (0..).zip(&self.0.0);
        let scales = scales.filter(|(_, scale)| scale.blocks >= LEAST_BLOCKS);
        let (ln_p, variance) = strongest(scales.flat_map(|(level, scale)| {
            let (block_bytes, blocks) = ((BASE_BYTES as u64) << level, scale.blocks as f64);
            // The variance of a block's ones is a quarter of its bits.
            let sum = scale.sum_of_squares / (2 * block_bytes) as f64;
            let ratio = sum / blocks;
            [tails::sum_of_squares, tails::small_sum_of_squares].map(|tail| {
                (
                    tail(sum, blocks),
                    Imbalance::BlockVariance { block_bytes, ratio },
                )
            })
        }))?;
        Some(Look::new(ln_p, || (Some(variance.into()), None)))
    }
}

//! How much the number of ones varies among blocks of every size from 64 bytes to 32 MiB.

use randlab_schema::text::{counted, significant};
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::scales::{BASE_BYTES, Scales};
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "block_weights",
    measures: "How much the number of ones varies among blocks of each size from 64 bytes to 32 \
               MiB.",
    failure_suggests: "Too much: drift or low-frequency noise. Too little: feedback that balances the \
               output.",
    needs: "512 bytes. It reads every byte.",
};

/// Fewer blocks tell of a bias, not of a variance.
const LEAST_BLOCKS: u64 = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct BlockWeights(Scales);

impl Test for BlockWeights {
    type Summary = Scales;

    fn sum_up(&self, block: &Block) -> Scales {
        block.ones().1.clone()
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Scales>) {
        summaries.iter().for_each(|more| self.0.merge(more));
    }

    fn look(&self) -> Option<Look> {
        let scales = (0..).zip(&self.0.0);
        let scales = scales.filter(|(_, scale)| scale.blocks >= LEAST_BLOCKS);
        let (ln_p, (block_bytes, ratio)) = strongest(scales.clone().flat_map(|(level, scale)| {
            let (block_bytes, blocks) = ((BASE_BYTES as u64) << level, scale.blocks as f64);
            // The variance of a block's ones is a quarter of its bits.
            let sum = scale.sum_of_squares / (2 * block_bytes) as f64;
            let ratio = sum / blocks;
            [tails::sum_of_squares, tails::small_sum_of_squares]
                .map(|tail| (tail(sum, blocks), (block_bytes, ratio)))
        }))?;
        Some(Look::new(ln_p, || {
            let points = scales.map(|(level, scale)| {
                let (block_bytes, blocks) = ((BASE_BYTES as u64) << level, scale.blocks as f64);
                let excess = scale.sum_of_squares / (2 * block_bytes) as f64 - blocks;
                [block_bytes.ilog2().into(), excess / (2.0 * blocks).sqrt()]
            });
            let subject =
                "How far the variance of the ones is from what is due, for each size of block.";
            let mut picture = pictures::deviations(subject, "Log2 of the bytes in a block", points);
            picture.label = Some((block_bytes.ilog2().into(), counted(block_bytes, "byte")));
            (Some(finding(block_bytes, ratio)), Some(picture))
        }))
    }
}

/// `ratio` is the variance of the ones in a block, as a multiple of what is due.
fn finding(block_bytes: u64, ratio: f64) -> Finding {
    let (how, meaning) = match ratio {
        1.0.. => (
            "much",
            "The bias wanders, as it does with drift or low-frequency noise. The output needs \
             conditioning.",
        ),
        _ => (
            "little",
            "Something keeps the ones and zeros in balance, such as feedback on a threshold or a \
             line code, so earlier bits help to predict later ones.",
        ),
    };
    let sentence = format!(
        "The number of ones in a block of {} varies too {how}: its variance is {} times what is due.",
        counted(block_bytes, "byte"),
        significant(ratio, 5),
    );
    Finding::new(Kind::Degree, sentence, meaning)
}

//! The suite for internal random numbers of AIS 20/31 version 3.0.

use randlab_schema::stats::ais31::{Trial, V3_BYTES, V3_PREDICTED_BITS};

use super::{BLOCK_BYTES, rounds};
use crate::Control;
use crate::sp800_90b::{Error, Samples, lz78y, multi_mmc};

/// Each test takes bits of its own, in turn.
pub fn trial(bytes: &[u8; V3_BYTES as usize], control: &dyn Control) -> Result<Trial, Error> {
    let (monobit, rest) = bytes.split_at(BLOCK_BYTES);
    let (poker, rest) = rest.split_at(BLOCK_BYTES);
    let count = V3_PREDICTED_BITS as usize;
    let bits = |part: usize| Samples::cut(&rest[part * count / 8..], 0, 1, count);
    let (t3, t4) = (bits(0)?.bitstring(), bits(1)?.bitstring());
    let (t3, t4) = rayon::join(|| multi_mmc(&t3, control), || lz78y(&t4, control));
    Ok(Trial {
        ones: monobit.iter().map(|byte| byte.count_ones()).sum(),
        poker: rounds::poker(poker),
        estimates: [t3?, t4?],
    })
}

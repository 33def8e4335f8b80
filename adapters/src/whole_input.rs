//! For suites that read all of the input: its size, and a parallel pass in constant memory.

use std::sync::atomic::{AtomicU64, Ordering};

use randlab_batteries::Control;
use rayon::prelude::*;

use crate::context::{EngineContext, Failure};
use crate::{Refusal, SuiteRequest, Supply};

/// A multiple of six bytes that stays in the second-level cache.
const PIECE_BYTES: u64 = 3 << 17;

pub(crate) const MEMORY_BYTES: u64 = 4 << 20;

/// All of a file, its padded last byte included, or the profile's size from an endless source.
/// `sizes` are those of `quick`, `nist-minimum` and `paper`; `auto` accepts the first.
pub(crate) fn size(request: &SuiteRequest, sizes: [u64; 3]) -> Result<u64, Refusal> {
    let available = request.supply.bits().div_ceil(8);
    let needed_bytes = request.size(sizes, sizes[0], available);
    match request.supply {
        Supply::Endless => Ok(needed_bytes),
        Supply::Bits(_) if available < needed_bytes => Err(Refusal::TooShort { needed_bytes }),
        Supply::Bits(_) => Ok(available),
    }
}

/// Tallies the first `bytes` bytes piece by piece, and joins the tallies in order.
pub(crate) fn tally<T: Send>(
    context: &EngineContext<'_>,
    bytes: u64,
    of: fn(&[u8]) -> T,
    then: fn(T, T) -> T,
) -> Result<T, Failure> {
    let done = AtomicU64::new(0);
    (0..bytes.div_ceil(PIECE_BYTES) as usize)
        .into_par_iter()
        .map_init(Vec::new, |piece, index| {
            let offset = index as u64 * PIECE_BYTES;
            let length = PIECE_BYTES.min(bytes - offset);
            piece.resize(length as usize, 0);
            context.read_at(offset, piece)?;
            context.progress(
                (done.fetch_add(length, Ordering::Relaxed) + length) as f64 / bytes as f64,
            );
            Ok(of(piece))
        })
        .try_reduce(|| of(&[]), |head, tail| Ok(then(head, tail)))
}

//! For suites that read all of the input: its size, and one pass in constant memory.

use std::io::{BufRead, ErrorKind};
use std::sync::atomic::{AtomicU64, Ordering};

use randlab_batteries::{Control, Stopped};
use randlab_schema::text::counted;
use rayon::prelude::*;

use crate::context::{EngineContext, Failure};
use crate::{Refusal, SuiteRequest, Supply};

/// Tallies can be joined where the input is cut at a multiple of this.
const GROUP_BYTES: usize = 6;

/// Whole groups that stay in the second-level cache.
const PIECE_BYTES: u64 = (GROUP_BYTES as u64) << 16;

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
    if context.input_path().is_err() {
        return tally_stream(context, bytes, of, then);
    }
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

/// As [`tally`], for an input that is handed over as it is hashed, in chunks of any length.
fn tally_stream<T>(
    context: &EngineContext<'_>,
    bytes: u64,
    of: fn(&[u8]) -> T,
    then: fn(T, T) -> T,
) -> Result<T, Failure> {
    let mut input = context.reader(bytes)?;
    let (mut total, mut done, mut begun) = (of(&[]), 0, Vec::new());
    while done < bytes {
        // Slower suites set the pace of a shared input, so this one's time limit does not apply.
        if context.is_cancelled() {
            return Err(Stopped.into());
        }
        let chunk = match input.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Ok([]) => {
                let (done, bytes) = (counted(done, "byte"), counted(bytes, "byte"));
                return Err(Failure(format!(
                    "the input ended after {done} of {bytes}; was it changed during the run?"
                )));
            }
            chunk => chunk?,
        };
        let missing = (GROUP_BYTES - begun.len()) % GROUP_BYTES;
        let (head, rest) = chunk.split_at(missing.min(chunk.len()));
        begun.extend(head);
        if !rest.is_empty() {
            let (groups, tail) = rest.as_chunks::<GROUP_BYTES>();
            total = then(then(total, of(&begun)), of(groups.as_flattened()));
            begun = tail.to_vec();
        }
        let length = chunk.len();
        input.consume(length);
        done += length as u64;
        context.progress(done as f64 / bytes as f64);
    }
    Ok(then(total, of(&begun)))
}

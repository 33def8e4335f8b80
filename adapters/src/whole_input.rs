//! For suites that read all of the input: its size, and one pass in constant memory.

use std::sync::atomic::{AtomicU64, Ordering};

use randlab_batteries::Control;
use rayon::prelude::*;

use crate::context::{EngineContext, Failure};
use crate::{Refusal, SuiteRequest, Supply};

/// A piece of about this length stays in the second-level cache.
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

/// A count that can be taken piece by piece.
pub(crate) struct Counter<T> {
    /// Every piece starts at a multiple of this many bytes.
    pub step: u64,
    /// So many of a piece's last bytes start the next one too.
    pub overlap: u64,
    pub of: fn(&[u8]) -> T,
    /// Joins the count of a piece and that of the next.
    pub then: fn(T, T) -> T,
}

impl<T: Send> Counter<T> {
    /// Counts the first `bytes` bytes of the input.
    pub fn count(&self, context: &EngineContext<'_>, bytes: u64) -> Result<T, Failure> {
        match context.input_path() {
            Ok(_) => self.count_file(context, bytes),
            Err(_) => self.count_stream(context, bytes),
        }
    }

    fn count_file(&self, context: &EngineContext<'_>, bytes: u64) -> Result<T, Failure> {
        let (done, stride) = (AtomicU64::new(0), PIECE_BYTES.next_multiple_of(self.step));
        (0..bytes.saturating_sub(self.overlap).div_ceil(stride) as usize)
            .into_par_iter()
            .map_init(Vec::new, |piece, index| {
                let offset = index as u64 * stride;
                piece.resize((stride + self.overlap).min(bytes - offset) as usize, 0);
                context.read_at(offset, piece)?;
                let done = done.fetch_add(stride, Ordering::Relaxed) + stride;
                context.progress(done.min(bytes) as f64 / bytes as f64);
                Ok((self.of)(piece))
            })
            .try_reduce(|| (self.of)(&[]), |head, tail| Ok((self.then)(head, tail)))
    }

    /// Slower suites set the pace of a feed, so this one's time limit does not apply.
    fn count_stream(&self, context: &EngineContext<'_>, bytes: u64) -> Result<T, Failure> {
        let (mut total, mut done, mut waiting) = ((self.of)(&[]), 0, Vec::new());
        let [step, overlap] = [self.step, self.overlap].map(|bytes| bytes as usize);
        let stride = PIECE_BYTES.next_multiple_of(self.step) as usize;
        let mut blocks = context.blocks()?;
        while done < bytes {
            let ended = || Failure::new("the input ended early; was it changed during the run?");
            let block = blocks.next().ok_or_else(ended)??;
            let first_step = (done.next_multiple_of(self.step) - done) as usize;
            let block = &block[..(bytes - done).min(block.len() as u64) as usize];
            done += block.len() as u64;
            // Only the piece that spans two blocks is copied.
            waiting.extend(block.iter().take(first_step + overlap));
            let Some(length) = block.len().checked_sub(first_step + overlap) else {
                continue;
            };
            let (rest, whole) = (&block[first_step..], length / step * step);
            let seam = (waiting.len() > overlap).then_some(&waiting[..]);
            let piece = |start: usize| &rest[start..whole.min(start + stride) + overlap];
            let pieces = seam
                .into_iter()
                .chain((0..whole).step_by(stride).map(piece));
            total = pieces.map(self.of).fold(total, self.then);
            waiting = rest[whole..].to_vec();
            context.progress(done as f64 / bytes as f64);
        }
        Ok((self.then)(total, (self.of)(&waiting)))
    }
}

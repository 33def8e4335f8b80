//! Runs a search on the bytes that end each doubling of the stream.

use crate::block::{Block, FIRST_BLOCK, LONGEST_BLOCK, block_length};
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test};
use crate::word::WordSize;

/// The most that a block's window holds. A longer sample has to be gathered.
pub const WINDOW: usize = 2 * LONGEST_BLOCK;

/// From this level, 32 GiB, every search goes as far as it can, which takes some seconds.
pub const FULL_REACH: u32 = 35;

/// A p-value of e to this power fails the battery at any checkpoint, with room to spare.
const LN_SETTLED: f64 = -21.0;

/// Long samples are turned into words this many bytes at a time, which stay in the cache.
pub const PIECE: usize = 4_096;

/// A test of one sample. Its `level` is log2 of the stream's length, rounded up, and at least 10.
pub trait Search: Send + 'static {
    const ID: TestId;

    /// The most bytes that it can use at this level; none if it rests there.
    fn sample_bytes(&self, level: u32) -> usize;

    /// Nothing if the sample is too short. The sample starts at a multiple of 8 bytes.
    fn examine(&self, sample: &[u8], level: u32, sizes: &[WordSize]) -> Option<Look>;
}

pub fn at_doublings(search: impl Search, sizes: &[WordSize]) -> Box<dyn Test> {
    Box::new(AtDoublings {
        search,
        sizes: sizes.to_vec(),
        gathered: Vec::new(),
        latest: None,
    })
}

struct AtDoublings<S> {
    search: S,
    sizes: Vec<WordSize>,
    gathered: Vec<u8>,
    latest: Option<Look>,
}

impl<S: Search> Test for AtDoublings<S> {
    fn id(&self) -> TestId {
        S::ID
    }

    fn feed(&mut self, block: &Block) {
        // The first search to succeed reached least far, so its rule is the simplest.
        let settled = |look: &Look| look.ln_p <= LN_SETTLED && look.finding.is_some();
        if self.latest.as_ref().is_some_and(settled) {
            return;
        }
        let doubling = block.end().next_power_of_two().max(FIRST_BLOCK as u64);
        let level = doubling.ilog2();
        let wanted = self.search.sample_bytes(level);
        if wanted > WINDOW && doubling - block.end() < wanted as u64 {
            let new = if self.gathered.is_empty() {
                // Growing step by step would leave the smaller buffers with the allocator.
                self.gathered.reserve_exact(wanted + WINDOW);
                block.window
            } else {
                block.bytes
            };
            self.gathered.extend_from_slice(new);
        }
        // A short stream has no bytes to spare, so its end is searched too.
        let ends_early =
            block.bytes.len() < block_length(block.offset) && block.end() < WINDOW as u64;
        if wanted > 0 && (block.end() == doubling || ends_early) {
            let gathered = std::mem::take(&mut self.gathered);
            let bytes = if gathered.is_empty() {
                block.window
            } else {
                &gathered
            };
            if let Some(look) = self.search.examine(last(bytes, wanted), level, &self.sizes) {
                self.latest = Some(look);
            }
        }
    }

    fn look(&self) -> Option<Look> {
        self.latest.clone()
    }
}

/// The end of `bytes`, from a multiple of 8: at least `wanted` bytes, if there are that many.
pub fn last(bytes: &[u8], wanted: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(wanted) / 8 * 8..]
}

/// The first of the `results` whose ln p is at least `share` of the least, and the least itself,
/// allowing for their number. One fault shows in many views, and the plainest should name it.
pub fn strongest<T>(results: Vec<(f64, T)>, share: f64) -> Option<(f64, T)> {
    let least = results.iter().map(|result| result.0).fold(0.0, f64::min);
    let ln_p = tails::least_of(least, results.len() as f64);
    let (_, first) = results
        .into_iter()
        .find(|result| result.0 <= share * least)?;
    Some((ln_p, first))
}

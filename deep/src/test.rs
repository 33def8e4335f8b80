//! What the engine asks of a test. A result may depend on nothing but the bytes and their offsets.

use std::ops::Range;

use randlab_schema::diagnostics::Picture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};
use crate::finding::Finding;
use crate::tails;
use crate::word::Words;

/// A test in plain words, for `randlab explain`.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// The name of its metric.
    pub name: &'static str,
    pub measures: &'static str,
    pub failure_suggests: &'static str,
    pub needs: &'static str,
}

/// A scan or a count, or one part of one: a table, a lag or a view.
///
/// Parts merge side by side, and the engine allows for their number. So a part whose table is too
/// large to make for each block can leave all its work to [`Self::merge`].
pub trait Test: Serialize + DeserializeOwned + Send + Sync + 'static {
    type Summary: Send + 'static;

    /// Called before the first block of each doubling is summed up.
    fn prepare(&mut self, _first: &Block) {}

    /// Called on any thread, and in any order.
    fn sum_up(&self, block: &Block) -> Self::Summary;

    /// Takes the next blocks of the stream, which lie in one doubling, and their summaries.
    fn merge(&mut self, blocks: &[Block], summaries: Vec<Self::Summary>);

    /// The evidence in all blocks so far, or nothing if they are too few.
    fn look(&self) -> Option<Look>;

    /// What it has seen, with a title, if that is worth drawing though nothing is wrong.
    fn portrait(&self) -> Option<(&'static str, Picture)> {
        None
    }

    /// What it reads.
    fn thinning(&self) -> Thinning {
        Thinning::NONE
    }

    /// How much it has read, if no thinning can tell.
    fn read_bytes(&self) -> Option<u64> {
        None
    }

    /// The same part with nothing counted, to read the next doubling more densely after a hint. Its
    /// evidence must hold whatever came before its first block.
    fn follow_up(&self) -> Option<Self> {
        None
    }
}

/// A test of one sample, which reaches further at a higher `level`: log2 of the stream's length,
/// rounded up, and at least 10.
pub trait Search: Sync {
    /// The most bytes that it uses at this level; none if it rests there.
    fn sample_bytes(&self, level: u32) -> usize;

    /// The evidence in this sample alone, which may be shorter than was asked for. Nothing if it is
    /// too short.
    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look>;
}

/// A stretch of the stream, which starts with a word.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
}

impl Sample<'_> {
    /// The offsets of its bytes.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset + self.bytes.len() as u64
    }

    /// Its bytes at these offsets.
    pub fn part(&self, range: Range<u64>) -> Self {
        let index = |offset: u64| (offset - self.offset) as usize;
        Self {
            bytes: &self.bytes[index(range.start)..index(range.end)],
            offset: range.start,
        }
    }

    /// Its [`last`] bytes.
    pub fn last(&self, wanted: usize) -> Self {
        let (length, end) = (last(self.bytes, wanted).len(), self.range().end);
        self.part(end - length as u64..end)
    }
}

/// The end of `bytes`, from a multiple of 8: at least `wanted` bytes, if there are that many.
pub fn last(bytes: &[u8], wanted: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(wanted) / 8 * 8..]
}

/// A test's evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The natural logarithm of a p-value that allows for every view, lag and position tried. The
    /// engine allows for the checkpoints and the other tests. Values above 0 count as 0.
    pub ln_p: f64,
    /// Absent where the p-value is unremarkable, or where the test can name no cause.
    pub finding: Option<Finding>,
    pub picture: Option<Picture>,
}

impl Look {
    /// No p-value above e to this power fails the battery alone.
    pub const LN_NOTABLE: f64 = -12.0;
    /// Nor does one above this add up to a failure with a few of its like.
    const LN_DESCRIBED: f64 = -6.0;

    /// Evidence whose finding is worked out only if it may be needed.
    pub fn new(ln_p: f64, describe: impl FnOnce() -> (Option<Finding>, Option<Picture>)) -> Self {
        let (finding, picture) = if ln_p <= Self::LN_DESCRIBED {
            describe()
        } else {
            (None, None)
        };
        Self {
            ln_p,
            finding,
            picture,
        }
    }

    /// The same without a picture.
    pub fn of(ln_p: f64, describe: impl FnOnce() -> Finding) -> Self {
        Self::new(ln_p, || (Some(describe()), None))
    }

    /// The strongest of `looks`, allowing for their number.
    pub fn strongest(looks: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (ln_p, look) = strongest(looks.into_iter().map(|look| (look.ln_p, look)))?;
        Some(Self { ln_p, ..look })
    }
}

/// The candidate with the least p-value, and that value allowing for the number of candidates.
pub fn strongest<T>(candidates: impl IntoIterator<Item = (f64, T)>) -> Option<(f64, T)> {
    let mut tries = 0.0;
    let counted = candidates.into_iter().inspect(|_| tries += 1.0);
    let (ln_p, candidate) = counted.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((tails::least_of(ln_p, tries), candidate))
}

/// The first of the `results` whose ln p is at least `share` of the least, and the least itself,
/// allowing for their number. One fault shows in many views, and the plainest should name it.
pub fn plainest<T>(results: Vec<(f64, T)>, share: f64) -> Option<(f64, T)> {
    let least = results.iter().map(|result| result.0).fold(0.0, f64::min);
    let ln_p = tails::least_of(least, results.len() as f64);
    let (_, first) = results
        .into_iter()
        .find(|result| result.0 <= share * least)?;
    Some((ln_p, first))
}

/// Feeds `test` a whole stream, block by block.
#[cfg(test)]
pub fn fed<T: Test>(mut test: T, stream: &[u8]) -> T {
    for block in crate::block::blocks(stream, 0, 0) {
        let summary = test.sum_up(&block);
        test.merge(&[block], vec![summary]);
    }
    test
}

//! What the engine asks of a test.

use randlab_schema::diagnostics::Picture;

use super::block::Block;
use super::tails;
use crate::finding::Finding;
use crate::stats::TestId;

/// One test. Its results may depend on nothing but the blocks that it was fed.
pub trait Test: Send {
    fn id(&self) -> TestId;

    /// Takes the next block of the stream.
    fn feed(&mut self, block: &Block);

    /// The evidence in all blocks so far, or nothing if they are too few for this test.
    fn look(&self) -> Option<Look>;
}

/// A test's evidence at one checkpoint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// The natural logarithm of a p-value that allows for every view, lag and position tried. The
    /// engine allows for the checkpoints and the other tests. Values above 0 count as 0.
    pub ln_p: f64,
    /// Absent where the p-value is no failure, or where the test cannot vouch for a cause.
    pub finding: Option<Finding>,
    pub picture: Option<Picture>,
}

impl Look {
    /// No p-value above e to this power fails the battery, so it needs no finding.
    pub const LN_NOTABLE: f64 = -12.0;

    /// Evidence whose finding is worked out only if it may be needed.
    pub fn new(ln_p: f64, describe: impl FnOnce() -> (Option<Finding>, Option<Picture>)) -> Self {
        let (finding, picture) = if ln_p <= Self::LN_NOTABLE {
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
}

/// The candidate with the least p-value, and that value allowing for the number of candidates.
pub fn strongest<T>(candidates: impl IntoIterator<Item = (f64, T)>) -> Option<(f64, T)> {
    let mut tries = 0.0;
    let counted = candidates.into_iter().inspect(|_| tries += 1.0);
    let (ln_p, candidate) = counted.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((tails::least_of(ln_p, tries), candidate))
}

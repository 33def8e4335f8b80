//! What the battery measures.

use randlab_schema::Log10P;
use randlab_schema::diagnostics::Picture;
use strum::{Display, EnumCount, EnumIter, IntoStaticStr};

use crate::finding::Finding;

/// `deep` fails when a test's p-value, times the number of tests, is at most this.
pub const FAIL_LEVEL: f64 = 1e-5;

/// The tests. Among those of one family, the first that fails is taken to have found the cause.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumCount, EnumIter, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum TestId {
    Stalls,
    Copies,
    Frames,
    // Structure
    LinearComplexity,
    Lattice,
    LaggedRelations,
    Collisions,
    BirthdaySpacings,
    // Hardware faults that are a matter of degree
    StuckBits,
    Bursts,
    Bias,
    ByteValues,
    Neighbours,
    Spectrum,
    Autocorrelation,
    // Long counts
    BitPairs,
    Fields,
    Weights,
    BlockWeights,
    Gaps,
    Residues,
    // Structure that many plainer faults have too
    Rank,
}

/// A p-value of one test, allowing for the other tests.
pub fn among_tests(log10_p: Log10P) -> Log10P {
    log10_p.times(TestId::COUNT as f64)
}

/// Whether a p-value of one test fails the battery.
pub fn is_failure(log10_p: Log10P) -> bool {
    among_tests(log10_p) <= Log10P::of(FAIL_LEVEL)
}

/// The results on all that was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub tested_bytes: u64,
    /// The first checkpoint that failed.
    pub failed_at_bytes: Option<u64>,
    /// In the order of [`TestId`].
    pub tests: Vec<TestResult>,
    pub checkpoints: Vec<Checkpoint>,
    /// What is wrong, without its consequences. Empty unless a test failed.
    pub causes: Vec<Cause>,
}

/// One test's strongest evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestResult {
    pub test: TestId,
    /// The least over all checkpoints, allowing for their number and for everything that the test
    /// tried. Absent if the input was too short for the test.
    pub log10_p: Option<Log10P>,
    /// The checkpoint that gave it.
    pub at_bytes: u64,
}

/// The evidence in the first `bytes` bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub bytes: u64,
    /// The p-value of each test that had data enough, for this look alone.
    pub alone: Vec<(TestId, Log10P)>,
    /// The test with the least p-value, and that value allowing for all tests and checkpoints.
    pub strongest: Option<(TestId, Log10P)>,
    pub failed: bool,
}

/// A finding, and a test that failed because of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub test: TestId,
    pub finding: Finding,
    pub picture: Option<Picture>,
}

//! What the battery measures.

use randlab_schema::Log10P;
use randlab_schema::diagnostics::Picture;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
pub use crate::schedule::TestId;

/// `deep` fails when a test's p-value, times the number of tests, is at most this.
pub const FAIL_LEVEL: f64 = 1e-5;

/// The results on all that was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    pub tested_bytes: u64,
    /// The first checkpoint that failed.
    pub failed_at_bytes: Option<u64>,
    /// Those that were asked for, in the order of [`TestId`].
    pub tests: Vec<TestResult>,
    pub checkpoints: Vec<Checkpoint>,
    /// What is wrong, without its consequences. Empty unless a test failed, and never then.
    pub causes: Vec<Cause>,
    /// What the values look like, sound or not, each with its title.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<(String, Picture)>,
}

impl Stats {
    /// A p-value of one test, allowing for the other tests.
    pub fn among_tests(&self, log10_p: Log10P) -> Log10P {
        log10_p.times(self.tests.len() as f64)
    }

    /// Whether a p-value of one test fails the battery.
    pub fn is_failure(&self, log10_p: Log10P) -> bool {
        self.among_tests(log10_p) <= Log10P::of(FAIL_LEVEL)
    }
}

/// One test's strongest evidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub test: TestId,
    /// The least over all checkpoints, allowing for their number and for everything that the test
    /// tried. Absent if the input was too short for the test.
    pub log10_p: Option<Log10P>,
    /// The checkpoint that gave it.
    pub at_bytes: u64,
    /// How much of the stream it read, at least.
    pub read_bytes: u64,
}

/// The evidence in the first `bytes` bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub bytes: u64,
    /// The p-value of each test that had data enough, for this look alone.
    pub alone: Vec<(TestId, Log10P)>,
    /// The test with the least p-value, and that value allowing for all tests and checkpoints.
    pub strongest: Option<(TestId, Log10P)>,
    pub failed: bool,
}

/// A finding, and a test that failed because of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub test: TestId,
    pub finding: Finding,
    pub picture: Option<Picture>,
}

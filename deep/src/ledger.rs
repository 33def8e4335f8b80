//! Spends the error budget on the looks that a run takes, and keeps what they showed.

use std::collections::BTreeMap;
use std::f64::consts::LN_10;

use randlab_schema::Log10P;
use serde::{Deserialize, Serialize};

use crate::cause;
use crate::schedule::TestId;
use crate::stats::{Cause, Checkpoint, Stats, TestResult};
use crate::test::Look;

/// There are 54 doublings from 1 KiB to 2^64 bytes. The ends have the other 10 shares.
pub const DOUBLING_SHARE: f64 = 1.0 / 64.0;

/// Why the battery takes a last look. Each kind has its own part of the budget, so a run that is
/// interrupted and resumed ends with the same result as one that is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The stream has ended, or as much was read as was asked for.
    Planned,
    Interrupted,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    pub stats: Stats,
    /// The latest finding of each test that has failed.
    found: BTreeMap<TestId, Cause>,
    pub is_named: bool,
    /// How many ends of each kind there have been.
    ends: [u32; 2],
}

/// What one test shows at a checkpoint.
pub struct Shown {
    pub look: Option<Look>,
    pub read_bytes: u64,
}

impl Ledger {
    pub fn new(tests: impl Iterator<Item = TestId>) -> Self {
        let untested = tests.map(|test| TestResult {
            test,
            log10_p: None,
            at_bytes: 0,
            read_bytes: 0,
        });
        Self {
            stats: Stats {
                tests: untested.collect(),
                ..Stats::default()
            },
            found: BTreeMap::new(),
            is_named: false,
            ends: [0; 2],
        }
    }

    /// The share of the next end of this kind. The k-th gets 1 / (k (k + 1)) of its kind's, which
    /// adds up to the whole however often a run is extended.
    pub fn spend(&mut self, end: End) -> f64 {
        let ends = &mut self.ends[end as usize];
        *ends = ends.saturating_add(1);
        let shares = match end {
            End::Planned => 8.0,
            End::Interrupted => 2.0,
        };
        shares * DOUBLING_SHARE / (f64::from(*ends) * (f64::from(*ends) + 1.0))
    }

    /// Takes what each test shows after `bytes` bytes, for `share` of the budget. Unless the run is
    /// to `keep_going`, what comes after a failure serves only to name its cause.
    pub fn record(&mut self, bytes: u64, shown: Vec<Shown>, share: f64, keep_going: bool) {
        let stats = &mut self.stats;
        let is_evidence = stats.failed_at_bytes.is_none() || keep_going;
        let mut alone = Vec::new();
        for (index, Shown { look, read_bytes }) in shown.into_iter().enumerate() {
            let Some(look) = look else { continue };
            let log10_p = Log10P::from_log10(look.ln_p / LN_10);
            let (test, in_run) = (stats.tests[index].test, log10_p.times(1.0 / share));
            alone.push((test, log10_p));
            if stats.is_failure(in_run) {
                // More data may show that what stood out is all over the stream.
                let cause = Cause {
                    test,
                    finding: look.finding.unwrap_or_else(|| cause::unnamed(test)),
                    picture: look.picture,
                };
                self.found.insert(test, cause);
            }
            let result = &mut stats.tests[index];
            if is_evidence {
                result.read_bytes = read_bytes;
                if result.log10_p.is_none_or(|least| in_run <= least) {
                    (result.log10_p, result.at_bytes) = (Some(in_run), bytes);
                }
            }
        }
        if !is_evidence {
            return;
        }
        let least = alone.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        let least = least.map(|&(test, log10_p)| (test, log10_p.times(1.0 / share)));
        let failed = least.is_some_and(|(_, log10_p)| stats.is_failure(log10_p));
        let checkpoint = Checkpoint {
            bytes,
            alone,
            strongest: least.map(|(test, log10_p)| (test, stats.among_tests(log10_p))),
            failed,
        };
        stats.tested_bytes = bytes;
        stats.failed_at_bytes = stats.failed_at_bytes.or(failed.then_some(bytes));
        // The end may fall on a doubling, whose failure stands though a later end has less budget.
        stats
            .checkpoints
            .pop_if(|last| last.bytes == bytes && (failed || !last.failed));
        if (stats.checkpoints.last()).is_none_or(|last| last.bytes != bytes) {
            stats.checkpoints.push(checkpoint);
        }
    }

    /// Names the cause of the first failure, if there was one, in a stream that starts with `head`.
    pub fn name_cause(&mut self, head: &[u8], bit_width: u32) {
        let failure = self.stats.checkpoints.iter().find(|each| each.failed);
        if let Some((test, _)) = failure.and_then(|checkpoint| checkpoint.strongest)
            && !std::mem::replace(&mut self.is_named, true)
        {
            let found: Vec<Cause> = self.found.values().cloned().collect();
            self.stats.causes = cause::choose(head, bit_width, test, &found);
        }
    }

    pub fn into_stats(mut self, keep_going: bool) -> Stats {
        if keep_going {
            cause::add_later(&mut self.stats.causes, self.found.into_values());
        }
        self.stats
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_the_looks_of_a_run_stay_within_the_budget() {
        let mut ledger = Ledger::new(std::iter::empty());
        let ends = [End::Planned, End::Interrupted].repeat(10_000).into_iter();
        let spent = 54.0 * DOUBLING_SHARE + ends.map(|end| ledger.spend(end)).sum::<f64>();
        assert!((0.999..=1.0).contains(&spent));
    }
}

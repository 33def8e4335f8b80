//! Cuts the stream into blocks, feeds them to the tests, and spends the error budget.

use std::f64::consts::LN_10;

use randlab_schema::Log10P;
use randlab_schema::stats::deep::{
    Cause, Checkpoint, Stats, TestId, TestResult, WordSize, among_tests, is_failure,
};
use rayon::prelude::*;

use super::block::{FIRST_BLOCK, LONGEST_BLOCK, blocks};

use super::test::{Look, Test};
use super::{counts, hardware, structure};

/// The shares of the error budget. There are 54 doublings from 1 KiB to 2^64 bytes, and one end.
const DOUBLING_SHARE: f64 = 1.0 / 64.0;
const END_SHARE: f64 = 10.0 / 64.0;

/// The threads meet after this many bytes. Results do not depend on it.
const BATCH: u64 = 4 * LONGEST_BLOCK as u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The only size of word to try; all four if absent.
    pub word_size: Option<WordSize>,
    /// Whether to go on after a failure.
    pub keep_going: bool,
}

/// The battery, part of the way through a stream.
pub struct Deep {
    keep_going: bool,
    tests: Vec<Box<dyn Test>>,
    /// The end of what was tested, and then `waiting` bytes that were not yet.
    buffer: Vec<u8>,
    waiting: usize,
    stats: Stats,
}

impl Deep {
    pub fn new(options: Options) -> Self {
        let sizes = options
            .word_size
            .map_or(WordSize::ALL.to_vec(), |size| vec![size]);
        let mut tests = structure::tests(&sizes);
        tests.extend(hardware::tests());
        tests.extend(counts::tests(&sizes));
        tests.sort_by_key(|test| test.id());
        let untested = tests.iter().map(|test| TestResult {
            test: test.id(),
            log10_p: None,
            at_bytes: 0,
        });
        Self {
            keep_going: options.keep_going,
            stats: Stats {
                tests: untested.collect(),
                ..Stats::default()
            },
            tests,
            buffer: Vec::new(),
            waiting: 0,
        }
    }

    /// Takes the next bytes of the stream, in pieces of any size.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.has_seen_enough() {
            let batch = self.stats.tested_bytes.clamp(FIRST_BLOCK as u64, BATCH) as usize;
            let (taken, rest) = bytes.split_at(bytes.len().min(batch - self.waiting));
            self.buffer.extend_from_slice(taken);
            self.waiting += taken.len();
            bytes = rest;
            if self.waiting == batch {
                self.test_waiting();
                if self.stats.tested_bytes.is_power_of_two() {
                    self.checkpoint(DOUBLING_SHARE);
                }
            }
        }
    }

    /// Whether further bytes would be ignored.
    pub fn has_seen_enough(&self) -> bool {
        self.stats.failed_at_bytes.is_some() && !self.keep_going
    }

    /// The results up to the latest checkpoint.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Tests what is left, and takes the last look.
    pub fn finish(mut self) -> Stats {
        if !self.has_seen_enough() {
            self.test_waiting();
            self.checkpoint(END_SHARE);
        }
        self.stats
    }

    fn test_waiting(&mut self) {
        let (buffer, offset) = (&self.buffer, self.stats.tested_bytes);
        let start = buffer.len() - self.waiting;
        let tests = self.tests.par_iter_mut().with_max_len(1);
        tests.for_each(|test| blocks(buffer, start, offset).for_each(|block| test.feed(&block)));
        self.stats.tested_bytes += std::mem::take(&mut self.waiting) as u64;
        self.buffer
            .drain(..self.buffer.len().saturating_sub(LONGEST_BLOCK));
    }

    fn checkpoint(&mut self, share: f64) {
        let bytes = self.stats.tested_bytes;
        let tests = self.tests.par_iter_mut().with_max_len(1);
        let looks: Vec<Option<Look>> = tests.map(|test| test.look()).collect();
        let mut alone: Vec<(TestId, Log10P)> = Vec::new();
        let mut causes = Vec::new();
        let mut failed = false;
        for (result, look) in self.stats.tests.iter_mut().zip(looks) {
            let Some(look) = look else { continue };
            let log10_p = Log10P::from_log10(look.ln_p / LN_10);
            alone.push((result.test, log10_p));
            let log10_p = log10_p.times(1.0 / share);
            if result.log10_p.is_none_or(|least| log10_p <= least) {
                (result.log10_p, result.at_bytes) = (Some(log10_p), bytes);
            }
            if is_failure(log10_p) {
                failed = true;
                causes.extend(look.finding.map(|finding| Cause {
                    test: result.test,
                    finding,
                    picture: look.picture,
                }));
            }
        }
        if failed {
            self.stats.failed_at_bytes.get_or_insert(bytes);
        }
        if self.stats.causes.is_empty() {
            self.stats.causes.extend(causes.into_iter().next());
        }
        let least = alone
            .iter()
            .min_by(|a, b| a.1.log10().total_cmp(&b.1.log10()));
        let strongest = least.map(|&(test, p)| (test, among_tests(p.times(1.0 / share))));
        // A stream may end at a doubling.
        self.stats.checkpoints.pop_if(|last| last.bytes == bytes);
        self.stats.checkpoints.push(Checkpoint {
            bytes,
            alone,
            strongest,
            failed,
        });
    }
}

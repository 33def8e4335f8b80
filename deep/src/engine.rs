//! Cuts the stream into blocks, feeds them to the tests, and spends the error budget.

use std::collections::BTreeMap;
use std::f64::consts::LN_10;

use randlab_schema::Log10P;
use rayon::prelude::*;

use super::block::{FIRST_BLOCK, LONGEST_BLOCK, blocks};
use super::test::{Look, Test};
use super::{cause, counts, scans, searches};
use crate::stats::{Cause, Checkpoint, Stats, TestId, TestResult, among_tests, is_failure};
use crate::word::WordSize;

/// The shares of the error budget. There are 54 doublings from 1 KiB to 2^64 bytes, and one end.
const DOUBLING_SHARE: f64 = 1.0 / 64.0;
const END_SHARE: f64 = 10.0 / 64.0;

/// The threads meet after this many bytes. Results do not depend on it.
const BATCH: u64 = 4 * LONGEST_BLOCK as u64;

/// A gross fault fails at once, but takes more data to be told from its like. So the battery reads
/// at least this far before it names a cause, though what it reads after a failure is no evidence.
const NAMING_BYTES: u64 = 256 << 10;
/// So much of the stream's start is kept, to name a cause.
const HEAD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The only size of word to try; all four if absent.
    pub word_size: Option<WordSize>,
    /// The width of one sample, by which findings name bits.
    pub bit_width: u32,
    /// Whether to go on after a failure.
    pub keep_going: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            word_size: None,
            bit_width: 8,
            keep_going: false,
        }
    }
}

/// The battery, part of the way through a stream.
pub struct Deep {
    options: Options,
    tests: Vec<Box<dyn Test>>,
    head: Vec<u8>,
    /// The last bytes before `offset`, which the tests have had, and then `waiting` more.
    buffer: Vec<u8>,
    offset: u64,
    waiting: usize,
    /// The offset of the latest look, and each test's evidence there.
    looks: (u64, Vec<Option<Look>>),
    /// The latest finding of each test that has failed.
    found: BTreeMap<TestId, Cause>,
    is_named: bool,
    stats: Stats,
}

impl Deep {
    pub fn new(options: Options) -> Self {
        let sizes = options
            .word_size
            .map_or(WordSize::ALL.to_vec(), |size| vec![size]);
        let mut tests = searches::tests(&sizes);
        tests.extend(scans::tests());
        tests.extend(counts::tests(&sizes));
        tests.sort_by_key(|test| test.id());
        let untested = tests.iter().map(|test| TestResult {
            test: test.id(),
            log10_p: None,
            at_bytes: 0,
        });
        Self {
            options,
            stats: Stats {
                tests: untested.collect(),
                ..Stats::default()
            },
            tests,
            head: Vec::new(),
            buffer: Vec::new(),
            offset: 0,
            waiting: 0,
            looks: (0, Vec::new()),
            found: BTreeMap::new(),
            is_named: false,
        }
    }

    /// Takes the next bytes of the stream, in pieces of any size.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.has_seen_enough() {
            let batch = self.offset.clamp(FIRST_BLOCK as u64, BATCH) as usize;
            let (taken, rest) = bytes.split_at(bytes.len().min(batch - self.waiting));
            self.buffer.extend_from_slice(taken);
            self.waiting += taken.len();
            bytes = rest;
            if self.waiting == batch {
                self.test_waiting();
                if self.offset.is_power_of_two() {
                    self.checkpoint(DOUBLING_SHARE);
                    if self.offset >= NAMING_BYTES {
                        self.name_cause();
                    }
                }
            }
        }
    }

    /// Whether further bytes would be ignored.
    pub fn has_seen_enough(&self) -> bool {
        self.is_named && !self.options.keep_going
    }

    /// The results up to the latest checkpoint. A cause may not have been named yet.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Tests what is left, and takes the last look.
    pub fn finish(mut self) -> Stats {
        if !self.has_seen_enough() {
            self.test_waiting();
            self.checkpoint(END_SHARE);
            self.name_cause();
        }
        if self.options.keep_going {
            cause::add_later(&mut self.stats.causes, self.found.into_values());
        }
        self.stats
    }

    fn test_waiting(&mut self) {
        let (buffer, offset) = (&self.buffer, self.offset);
        let start = buffer.len() - self.waiting;
        let blocks: Vec<_> = blocks(buffer, start, offset).collect();
        let tests = self.tests.par_iter_mut().with_max_len(1);
        tests.for_each(|test| blocks.iter().for_each(|block| test.feed(block)));
        let room = HEAD_BYTES - self.head.len();
        self.head.extend(&buffer[start..][..room.min(self.waiting)]);
        self.offset += std::mem::take(&mut self.waiting) as u64;
        self.buffer
            .drain(..self.buffer.len().saturating_sub(LONGEST_BLOCK));
    }

    fn checkpoint(&mut self, share: f64) {
        // A stream may end at a doubling.
        if self.looks.0 != self.offset {
            let tests = self.tests.par_iter_mut().with_max_len(1);
            self.looks = (self.offset, tests.map(|test| test.look()).collect());
        }
        let mut alone = Vec::new();
        for (test, look) in self.tests.iter().map(|test| test.id()).zip(&self.looks.1) {
            let Some(look) = look else { continue };
            let log10_p = Log10P::from_log10(look.ln_p / LN_10);
            alone.push((test, log10_p));
            if is_failure(log10_p.times(1.0 / share)) {
                // More data may show that what stood out is all over the stream.
                self.found.remove(&test);
                let cause = look.finding.clone().map(|finding| Cause {
                    test,
                    finding,
                    picture: look.picture.clone(),
                });
                self.found.extend(cause.map(|cause| (test, cause)));
            }
        }
        if self.stats.failed_at_bytes.is_none() || self.options.keep_going {
            self.record(alone, share);
        }
    }

    fn record(&mut self, alone: Vec<(TestId, Log10P)>, share: f64) {
        let (stats, bytes) = (&mut self.stats, self.offset);
        let in_run = alone.iter().map(|&(test, p)| (test, p.times(1.0 / share)));
        for (test, log10_p) in in_run.clone() {
            if let Some(result) = stats.tests.iter_mut().find(|result| result.test == test)
                && result.log10_p.is_none_or(|least| log10_p <= least)
            {
                (result.log10_p, result.at_bytes) = (Some(log10_p), bytes);
            }
        }
        let least = in_run.min_by(|a, b| a.1.log10().total_cmp(&b.1.log10()));
        let failed = least.is_some_and(|(_, log10_p)| is_failure(log10_p));
        stats.tested_bytes = bytes;
        stats.failed_at_bytes = stats.failed_at_bytes.or(failed.then_some(bytes));
        stats.checkpoints.pop_if(|last| last.bytes == bytes);
        stats.checkpoints.push(Checkpoint {
            bytes,
            alone,
            strongest: least.map(|(test, log10_p)| (test, among_tests(log10_p))),
            failed,
        });
    }

    fn name_cause(&mut self) {
        let failure = self.stats.checkpoints.iter().find(|each| each.failed);
        if let Some((test, _)) = failure.and_then(|checkpoint| checkpoint.strongest)
            && !std::mem::replace(&mut self.is_named, true)
        {
            let found: Vec<Cause> = self.found.values().cloned().collect();
            self.stats.causes = cause::choose(&self.head, self.options.bit_width, test, &found);
        }
    }
}

//! Gathers the stream into batches of blocks, which the tests sum up on any thread and then merge.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::block::{FIRST_BLOCK, LONGEST_BLOCK, MIB, blocks};
use crate::ledger::{DOUBLING_SHARE, End, Ledger, Shown};
use crate::options::{Effort, Options};
use crate::runner::Runner;
use crate::state::{self, Unusable};
use crate::stats::Stats;
use crate::test::Sample;

/// The threads meet after this many bytes, and at each doubling before that.
const BATCH: u64 = 16 * MIB;

/// A gross fault fails at once, but takes more data to be told from its like. So the battery reads
/// at least this far before it names a cause, though what it reads after a failure is no evidence.
const NAMING_BYTES: u64 = 256 << 10;
/// So much of the stream's start is kept, to name a cause.
const HEAD_BYTES: usize = 4 << 20;

/// The battery, part of the way through a stream. It works on the current rayon pool.
pub struct Deep {
    options: Options,
    held: Held,
    runners: Vec<Runner>,
    ledger: Ledger,
    /// Its part of the error budget, which is less than all where an input gives two streams.
    pub(crate) share: f64,
}

/// The bytes that are still needed.
#[derive(Default, Serialize, Deserialize)]
struct Held {
    #[serde(with = "serde_bytes")]
    head: Vec<u8>,
    /// The last bytes before `offset`, which the tests have had, and then `waiting` more.
    #[serde(with = "serde_bytes")]
    buffer: Vec<u8>,
    offset: u64,
    waiting: usize,
}

impl Held {
    fn stream(&self) -> Sample<'_> {
        Sample {
            bytes: &self.buffer,
            offset: self.offset + self.waiting as u64 - self.buffer.len() as u64,
        }
    }
}

impl Deep {
    pub fn new(mut options: Options) -> Self {
        options.tests.sort();
        options.tests.dedup();
        let runners = options.tests.iter();
        let runners: Vec<_> = runners
            .filter_map(|&test| Runner::new(test, &options))
            .collect();
        Self {
            options,
            held: Held::default(),
            share: 1.0,
            ledger: Ledger::new(runners.iter().map(|runner| runner.id)),
            runners,
        }
    }

    /// Takes the next bytes of the stream, in pieces of any size.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.has_seen_enough() {
            let held = &mut self.held;
            let batch = held.offset.clamp(FIRST_BLOCK as u64, BATCH) as usize;
            let (taken, rest) = bytes.split_at(bytes.len().min(batch - held.waiting));
            held.buffer.extend_from_slice(taken);
            held.waiting += taken.len();
            bytes = rest;
            if held.waiting == batch {
                self.test_waiting();
                if self.held.offset.is_power_of_two() {
                    self.checkpoint(DOUBLING_SHARE);
                    if self.held.offset >= NAMING_BYTES {
                        self.name_cause();
                    }
                }
                self.forget();
            }
        }
    }

    /// How many bytes it has taken.
    pub fn fed_bytes(&self) -> u64 {
        self.held.stream().range().end
    }

    /// Whether further bytes would be ignored.
    pub fn has_seen_enough(&self) -> bool {
        self.ledger.is_named && !self.options.keep_going
    }

    /// The results up to the latest checkpoint. A cause may not have been named yet.
    pub fn stats(&self) -> &Stats {
        &self.ledger.stats
    }

    /// Tests what is left, searches the end, and takes the last look.
    pub fn finish(mut self) -> Stats {
        let share = self.ledger.spend(End::Planned);
        self.last_look(share);
        self.into_stats()
    }

    fn into_stats(self) -> Stats {
        let runners = self.runners.iter().filter(|_| self.held.offset > 0);
        Stats {
            pictures: runners.flat_map(Runner::portraits).collect(),
            ..self.ledger.into_stats(self.options.keep_going)
        }
    }

    /// Its state, from which [`Self::restore`] goes on after [`Self::fed_bytes`]. It holds some of
    /// the stream's own bytes.
    pub fn save(&self) -> Vec<u8> {
        seal(self.save_tests(), &self.ledger)
    }

    /// Finishes, and also gives a state from which to go on past this end. That state has paid for
    /// the last look, and keeps a failure that the look found.
    pub fn finish_and_save(mut self, end: End) -> (Stats, Vec<u8>) {
        let share = self.ledger.spend(end);
        let (tests, before) = (self.save_tests(), self.ledger.clone());
        self.last_look(share);
        let failed_here = before.stats.failed_at_bytes != self.stats().failed_at_bytes;
        let state = seal(tests, if failed_here { &self.ledger } else { &before });
        (self.into_stats(), state)
    }

    pub fn restore(options: Options, state: &[u8]) -> Result<Self, Unusable> {
        let (mut deep, saved) = (Self::new(options), &mut state::open(state)?);
        if state::read::<Options>(saved)? != deep.options {
            return Err(Unusable::OtherOptions);
        }
        deep.held = state::read(saved)?;
        for runner in &mut deep.runners {
            runner.restore(saved)?;
        }
        deep.ledger = state::read(saved)?;
        Ok(deep)
    }

    fn save_tests(&self) -> Vec<u8> {
        let mut out = state::begin();
        state::write(&mut out, &self.options);
        state::write(&mut out, &self.held);
        (self.runners.iter()).for_each(|runner| runner.save(&mut out));
        out
    }

    fn test_waiting(&mut self) {
        let held = &self.held;
        let start = held.buffer.len() - held.waiting;
        let density = match self.options.effort {
            Effort::Standard => 1,
            Effort::Full => u64::MAX,
        };
        let blocks = blocks(&held.buffer, start, held.offset).map(|block| block.denser(density));
        let blocks: Vec<_> = blocks.collect();
        let Some(first) = blocks.first() else { return };
        if first.offset.is_power_of_two() {
            let runners = self.runners.par_iter_mut().with_max_len(1);
            runners.for_each(|runner| runner.prepare(first));
        }
        // Every test reads a block while it is in the cache.
        let summed = blocks.par_iter().with_max_len(1).map(|block| {
            let block = &block.denser(1);
            let summaries = self.runners.iter().map(|runner| runner.sum_up(block));
            summaries.collect::<Vec<_>>().into_iter()
        });
        let mut by_block: Vec<_> = summed.collect();
        let by_test =
            (self.runners.iter()).map(|_| by_block.iter_mut().filter_map(Iterator::next).collect());
        let by_test: Vec<Vec<_>> = by_test.collect();
        let runners = self.runners.par_iter_mut().zip(by_test).with_max_len(1);
        runners.for_each(|(runner, summed)| runner.merge(&blocks, summed, &held.stream()));

        let held = &mut self.held;
        let room = HEAD_BYTES - held.head.len();
        (held.head).extend(&held.buffer[start..][..room.min(held.waiting)]);
        held.offset += std::mem::take(&mut held.waiting) as u64;
    }

    /// Keeps a block's history, and whatever a search that is due will take.
    fn forget(&mut self) {
        let held = &mut self.held;
        let needs = self.runners.iter().map(|each| each.needs_from(held.offset));
        let first = needs.fold(held.offset.saturating_sub(LONGEST_BLOCK as u64), u64::min);
        let spare = first.saturating_sub(held.stream().offset) as usize;
        if spare > 0 {
            held.buffer.drain(..spare);
            held.buffer.shrink_to(2 * BATCH as usize);
        }
    }

    fn checkpoint(&mut self, share: f64) {
        let share = share * self.share;
        let bytes = self.held.offset;
        let runners = self.runners.par_iter_mut().with_max_len(1);
        let shown = runners.map(|runner| Shown {
            look: runner.look(bytes),
            read_bytes: runner.read_bytes(),
        });
        (self.ledger).record(bytes, shown.collect(), share, self.options.keep_going);
    }

    fn last_look(&mut self, share: f64) {
        if self.has_seen_enough() {
            return;
        }
        self.test_waiting();
        // After a failure, the end could only add consequences.
        if self.stats().failed_at_bytes.is_none() || self.options.keep_going {
            let runners = self.runners.par_iter_mut().with_max_len(1);
            runners.for_each(|runner| runner.end(&self.held.stream()));
        }
        self.checkpoint(share);
        self.name_cause();
    }

    fn name_cause(&mut self) {
        (self.ledger).name_cause(&self.held.head, self.options.bit_width);
    }
}

fn seal(mut tests: Vec<u8>, ledger: &Ledger) -> Vec<u8> {
    state::write(&mut tests, ledger);
    state::seal(tests)
}

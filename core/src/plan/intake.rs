//! How an input reaches each suite: stored first, or streamed.

use std::collections::BTreeMap;

use randlab_adapters::search::SEARCHED_BYTES;
use randlab_adapters::{StreamLimits, Supply, Word};
use randlab_input::Input;
use randlab_schema::{Format, SuiteId};

use super::tasks::{Delivery, Task};

/// Even with no suite that needs stored bytes, this much shows whether a source gives data at all.
const LEAST_STORED_BYTES: u64 = 4096;

/// A pipe is not stored for a suite that can do without and reads more than this, such as Crush.
const MOST_STORED_BYTES: u64 = 4 << 30;

/// Hashing this much takes some 40 ms. Less is not worth hashing beside the suites.
const LONG_FILE_BYTES: u64 = 64 << 20;

/// What a plan needs to know about an input.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub supply: Supply,
    pub bit_width: u32,
    pub word: Option<Word>,
    /// Whether its format spells out one bit at a time, so that each may be a sample.
    pub has_single_bits: bool,
    /// Whether it is a generator or device, which can be started again for a suite.
    pub can_restart: bool,
    /// Whether it is a generator, which unlike a device can be read several times at once.
    pub is_generator: bool,
    /// How many tasks can be fed at once as the input is read. None can in another process.
    pub most_listeners: usize,
}

impl Extent {
    /// A live source of bytes.
    pub const ENDLESS: Self = Self {
        supply: Supply::Endless,
        bit_width: 8,
        word: None,
        has_single_bits: false,
        can_restart: false,
        is_generator: false,
        most_listeners: 0,
    };

    /// The length of a file is only known here if it needs no decoding.
    pub fn of(input: &Input, limits: StreamLimits, most_listeners: usize) -> Self {
        let bytes = input.verbatim_bytes().map(|bytes| limits.cap(bytes));
        Self {
            supply: bytes.map_or(Supply::Endless, |bytes| {
                Supply::Bits(bytes.saturating_mul(8))
            }),
            bit_width: input.bit_width(),
            word: input
                .word()
                .map(|(bits, byte_order)| Word { bits, byte_order }),
            has_single_bits: matches!(input.format(), Format::Bits | Format::BitBytes),
            can_restart: input.feed().is_some(),
            is_generator: input.feed().is_some_and(|feed| feed.is_generator()),
            most_listeners,
        }
    }
}

/// How much of an input to store, and which suites get it another way.
#[derive(Debug, Default)]
pub struct Intake {
    pub stored_bytes: u64,
    pub streamed: BTreeMap<SuiteId, Delivery>,
}

impl Intake {
    /// For a live source, given the `tasks` that would run if it never ended.
    pub(super) fn of_live_source(tasks: &[Task], extent: Extent, limits: StreamLimits) -> Self {
        let (builtin, others): (Vec<&Task>, Vec<&Task>) =
            tasks.iter().partition(|task| task.is_streaming_engine());
        let (mut intake, can_share) = (Self::default(), extent.most_listeners > 0);
        for task in others {
            let bytes = task.demand.bytes;
            let streams = task.demand.streamed && limits.cap(bytes) == bytes;
            let should_share = limits.is_set() || bytes > MOST_STORED_BYTES;
            intake.add(
                task,
                streams && can_share && !extent.can_restart && should_share,
                streams && extent.can_restart,
            );
        }
        // Unless told how far to go, a streaming engine tests what the other suites need.
        if limits.is_set() || intake.stored_bytes == 0 {
            for task in builtin {
                intake.add(task, can_share, extent.can_restart);
            }
        }
        if intake.stored_bytes == 0 {
            intake.stored_bytes = LEAST_STORED_BYTES;
        }
        intake.stored_bytes = limits.cap(intake.stored_bytes);
        intake
    }

    /// For a file. The start, of which most suites take a fixed amount, is hashed first. A long rest
    /// is read just once, for the hash and for the suites that go through all of it.
    pub(super) fn of_file(tasks: &[Task], extent: Extent, limits: StreamLimits) -> Self {
        let mut intake = Self {
            stored_bytes: SEARCHED_BYTES,
            ..Self::default()
        };
        for task in tasks {
            intake.add(
                task,
                task.is_streaming_engine() || task.demand.single_pass,
                false,
            );
        }
        let rest = match extent.supply {
            Supply::Bits(bits) => (bits / 8).saturating_sub(intake.stored_bytes),
            Supply::Endless => 0,
        };
        if rest >= LONG_FILE_BYTES && (1..=extent.most_listeners).contains(&intake.streamed.len()) {
            return intake;
        }
        Self {
            stored_bytes: limits.cap(u64::MAX),
            ..Self::default()
        }
    }

    fn add(&mut self, task: &Task, shared: bool, restarted: bool) {
        match (shared, restarted) {
            (true, _) => drop(self.streamed.insert(task.suite(), Delivery::Shared)),
            (_, true) => drop(self.streamed.insert(task.suite(), Delivery::Restarted)),
            _ => self.stored_bytes = self.stored_bytes.max(task.demand.bytes),
        }
    }
}

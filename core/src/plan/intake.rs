//! How an input reaches each suite: stored first, or fed as it is read.

use std::collections::BTreeSet;

use randlab_adapters::search::SEARCHED_BYTES;
use randlab_adapters::{StreamLimits, Supply, Word};
use randlab_input::Input;
use randlab_schema::{Block, Format, SuiteId};

use super::tasks::Task;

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
    pub has_values: bool,
    pub is_live: bool,
    /// Whether it is a generator or device, which a task on another machine can start again.
    pub can_restart: bool,
    /// Whether it is a generator, which unlike a device can be read several times at once.
    pub is_generator: bool,
    /// Whether the tasks can listen to this process as it reads the input.
    pub can_listen: bool,
}

impl Extent {
    /// A live source of bytes.
    pub const ENDLESS: Self = Self {
        supply: Supply::Endless,
        bit_width: 8,
        word: None,
        has_single_bits: false,
        has_values: false,
        is_live: true,
        can_restart: false,
        is_generator: false,
        can_listen: false,
    };

    /// The length of a file is only known here if it needs no decoding.
    pub fn of(input: &Input, limits: StreamLimits, can_listen: bool) -> Self {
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
            has_values: input.has_values(),
            is_live: input.is_live(),
            can_restart: input.restart().is_some(),
            is_generator: input.is_generator(),
            can_listen,
        }
    }
}

/// How much of an input to store, and which suites are fed instead.
#[derive(Debug, Default)]
pub struct Intake {
    pub stored_bytes: u64,
    pub fed: BTreeSet<SuiteId>,
}

impl Intake {
    /// `tasks` are those that would run on all of the input.
    pub(super) fn of(tasks: &[Task], extent: Extent, limits: StreamLimits) -> Self {
        let split = |least: u64, is_fed: &dyn Fn(&Task) -> bool| {
            let (fed, stored): (Vec<&Task>, Vec<_>) = tasks.iter().partition(|task| is_fed(task));
            let most = stored.iter().map(|task| task.demand.bytes).max();
            Self {
                stored_bytes: limits.cap(most.unwrap_or(0).max(least)),
                fed: fed.into_iter().map(Task::suite).collect(),
            }
        };
        if extent.is_live {
            let fits = |task: &Task| limits.cap(task.demand.bytes) == task.demand.bytes;
            let streams = |task: &Task| task.demand.streamed && fits(task);
            let can_feed = extent.can_listen || extent.can_restart;
            // Unless told how far to go, a streaming engine tests what the other suites need.
            let goes_on = limits.is_set() || tasks.iter().all(streams);
            // Even where nothing needs stored bytes, these show whether the source gives any.
            let least = u64::from(tasks.iter().all(streams)) * Block::FIRST_BYTES;
            return split(least, &|task| {
                can_feed && streams(task) && (goes_on || !task.is_streaming_engine())
            });
        }
        // The start of a file, of which most suites take a fixed amount, is hashed first. A long
        // rest is read just once, for the hash and for the suites that go through all of it.
        let intake = split(SEARCHED_BYTES, &|task| {
            task.is_streaming_engine() || task.demand.single_pass
        });
        let is_long = matches!(extent.supply, Supply::Bits(bits)
            if (bits / 8).saturating_sub(intake.stored_bytes) >= LONG_FILE_BYTES);
        match is_long && extent.can_listen && !intake.fed.is_empty() {
            true => intake,
            false => split(u64::MAX, &|_| false),
        }
    }
}

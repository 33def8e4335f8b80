//! What the feed hands to those who listen to a source, and how the source ended.

use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stretch of the packed stream, which its clones share.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The number of bytes before it.
    pub offset: u64,
    pub bytes: Arc<Vec<u8>>,
    /// Where the input has a [model](crate::ValueModel): the words of the values that begin in this
    /// block, and the length of all words before them.
    pub words: Arc<Vec<u8>>,
    pub words_offset: u64,
}

impl Block {
    pub const MOST_BYTES: u64 = 1 << 20;
    pub const FIRST_BYTES: u64 = 4096;

    /// Where the block that holds this byte ends, however the bytes arrive. The first blocks
    /// double in length, so that a slow source reaches its early checkpoints without delay.
    pub fn end_after(offset: u64) -> u64 {
        match offset {
            ..Self::MOST_BYTES => (offset + 1).next_power_of_two().max(Self::FIRST_BYTES),
            _ => (offset + 1).next_multiple_of(Self::MOST_BYTES),
        }
    }

    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

impl Deref for Block {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Why no more of a source was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "how", rename_all = "kebab-case")]
pub enum Ending {
    /// It gave the bytes or lasted the time that was wanted.
    #[default]
    Reached,
    /// A file came to its end, or a live source that was to be read to its end.
    Ended,
    /// A live source of which no amount was asked ended before the default one.
    BeforeDefault,
    /// It has less than `--bytes`.
    ShortOfBytes {
        has: u64,
        asked: u64,
    },
    /// It ended before the time of `--for` was up.
    ShortOfTime,
    /// It had been silent for this long when `--for` or `--timeout` ended the wait.
    Stalled {
        seconds: f64,
    },
    /// A device stopped giving data, which a sound one never does.
    HungUp,
    /// With neither a code nor a signal, the generator closed its output and did not exit.
    GeneratorFailed {
        code: Option<i32>,
        signal: Option<i32>,
    },
    /// A file has fewer values than its header promises.
    Truncated {
        promised: u64,
        found: u64,
    },
    /// What followed could not be read or decoded.
    Unreadable {
        error: String,
    },
    /// A run was resumed, and these are not the bytes that it had tested.
    Changed,
    Interrupted,
}

impl Ending {
    /// Whether it is enough that no fault was found in what came before.
    pub fn allows_pass(&self) -> bool {
        matches!(self, Self::Reached | Self::Ended | Self::BeforeDefault)
    }

    /// Whether nothing is wrong but that more was asked for.
    pub fn is_only_short(&self) -> bool {
        matches!(self, Self::ShortOfBytes { .. } | Self::ShortOfTime)
    }
}

/// How and where the reading of a source ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceEnd {
    #[serde(flatten)]
    pub ending: Ending,
    /// The length of the packed stream up to there.
    pub bytes: u64,
    /// The end of what a generator that stopped wrote to stderr.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}

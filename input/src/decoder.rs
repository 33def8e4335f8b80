//! What every format implements.

use anyhow::Result;
use randlab_schema::{DecodingStep, ValueKind, ValueModel};

use crate::packer::Packer;
use crate::reader::Reader;

/// What a format knows about its numbers.
#[derive(Clone, Copy, Default)]
pub struct ValueType {
    /// The width of an integer, unless `--bit-width` says otherwise.
    pub width: Option<u32>,
    pub is_signed: bool,
    /// The significant bits, if they are floats.
    pub float_precision: Option<u32>,
    /// The usual number of decimal places, if they are floats in text.
    pub decimals: Option<u32>,
    /// How many values a header promised.
    pub count: Option<u64>,
    /// How many values a row has, if the format has rows.
    pub row: Option<u64>,
}

/// What was done to an input, and what the user should check.
#[derive(Clone, Default)]
pub struct Log {
    pub steps: Vec<DecodingStep>,
    /// Worth saying, though there is nothing to do about them.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Of a table or an array of which one column is read.
    pub columns: u64,
    pub headings: Vec<String>,
    /// Known once the input has ended.
    pub shortfall: Option<Shortfall>,
    /// How many values have been made into words.
    pub values: u64,
    /// What the format knows of its numbers, and whether they were enough to show their rounding.
    pub value_type: ValueType,
    pub is_rounding_known: bool,
}

impl Log {
    pub fn add_model(&mut self, kind: ValueKind, values: u64) {
        let model = ValueModel { kind, lines: None };
        self.steps.push(DecodingStep::Model { model });
        self.values = values;
    }
}

/// What the values should be, if these steps made them into words.
pub fn value_kind(steps: Vec<DecodingStep>) -> Option<ValueKind> {
    steps.into_iter().find_map(|step| match step {
        DecodingStep::Model { model } => Some(model.kind),
        _ => None,
    })
}

/// A file holds fewer values than its header promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub promised: u64,
    pub found: u64,
}

/// How the decoded bits divide into samples.
#[derive(Clone, Copy)]
pub struct Samples {
    pub width: u32,
    /// Whether the source packed its bits into bytes, so that `--bit-order` applies to each byte.
    pub are_packed: bool,
}

pub trait Decoder: Send {
    /// Consumes what it can of the reader's buffer, and adds the bits to `out`, which is empty.
    /// Returns true if it should be called again before more is read.
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool>;

    fn samples(&self) -> Samples;

    /// Adds what has been done so far.
    fn describe(&self, log: &mut Log);
}

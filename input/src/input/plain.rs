//! An input's values as themselves, and an input that is made of such values.

use std::io::{self, Read, Write};

use anyhow::Result;
use randlab_schema::{Draws, ValueKind};
use randlab_system::Monitor;
use randlab_values::{Plain, draws};

use super::Input;
use crate::live::Asked;
use crate::options::Decoding;
use crate::origin::Origin;
use crate::stream::Stream;
use crate::values::Replay;

impl Input {
    /// As [`Self::from_reader`], for a reader of plain values.
    pub fn from_plain(
        name: &str,
        reader: Box<dyn Read + Send>,
        length: Option<u64>,
        replay: &Replay,
        asked: Asked,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (origin, monitor) = (Origin::Reader(name.to_owned()), monitor.child());
        let stream = Stream::of_plain(super::callers(reader, length, asked, &monitor), replay);
        let decoding = Decoding {
            bit_width: replay.bit_width,
            ..Decoding::default()
        };
        let mut input = Self::of_stream(origin, decoding, stream, asked, monitor)?;
        input.expect_remainder();
        Ok(input)
    }

    /// None unless it has values. A store has only their words.
    pub fn replay(&self) -> Option<Replay> {
        let kind = self.value_kind().filter(|_| self.store.is_none())?;
        let log = self.stream.describe();
        Some(Replay {
            kind,
            format: self.format(),
            bit_width: self.decoding.bit_width,
            value_type: log.value_type,
            is_rounding_known: log.is_rounding_known,
        })
    }

    /// Whether its samples are in two's complement.
    pub fn is_signed(&self) -> bool {
        self.record_so_far().is_signed()
    }

    /// As [`Self::read`], but gives `take` whole rows of the [`Plain`] values, which are of this
    /// `kind`. It cannot follow another way of reading.
    pub fn read_plain(
        &mut self,
        until: u64,
        kind: &ValueKind,
        take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        self.stream.keep_plain(Plain::of(kind));
        self.read_with_words(until, &mut Rows { kind, take }, |_, _| Ok(()))
    }
}

/// Hands rows on, with the items of a draw in place of their ranks.
struct Rows<'a> {
    kind: &'a ValueKind,
    take: &'a mut dyn FnMut(&[u8]) -> io::Result<()>,
}

impl Write for Rows<'_> {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        let &ValueKind::Draws { order, .. } = self.kind else {
            return (self.take)(rows).map(|()| rows.len());
        };
        let plain = Plain::of(self.kind);
        let mut items = plain.codes(rows);
        for row in items.chunks_mut(plain.row()) {
            draws::to_items(row);
            if order == Draws::Sorted {
                row.sort_unstable();
            }
        }
        let bytes = |item: u64| item.to_le_bytes().into_iter().take(plain.value_bytes());
        (self.take)(&Vec::from_iter(items.into_iter().flat_map(bytes))).map(|()| rows.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

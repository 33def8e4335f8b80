//! The packed bits of an input, decoded as they are read.

use anyhow::{Error, Result, anyhow};
use randlab_schema::text::counted;
use randlab_schema::{DecodingStep, Format};
use randlab_system::READ_BYTES;
use randlab_values::Plain;

use crate::decoder::{Decoder, Log};
use crate::options::Decoding;
use crate::packer::Packer;
use crate::reader::Reader;
use crate::select::BitSelection;
use crate::values::Replay;
use crate::{ending, open};

pub struct Stream {
    pub format: Format,
    pub reader: Reader,
    /// The number of bits that have been handed out.
    pub bits: u64,
    /// Whether a call of `next` has found nothing left.
    pub is_exhausted: bool,
    /// What was done before the decoder began.
    opening: Log,
    decoder: Box<dyn Decoder>,
    selection: Option<BitSelection>,
    packed: Packer,
    /// How many of the packed bytes have been handed out.
    taken: usize,
    state: State,
}

enum State {
    /// The decoder has more to give from what has been read.
    Decoding,
    Reading,
    /// The last byte was filled up with this many zeros.
    Ended {
        padding: u32,
    },
    /// The error waits until the bytes before it are out, since those may be all that is wanted.
    Failed(Error),
}

impl Stream {
    pub fn open(mut reader: Reader, decoding: &Decoding) -> Result<Self> {
        let mut opening = Log::default();
        let opened = open::decoder(&mut reader, decoding, &mut opening);
        Self::new(reader, decoding, opened, opening)
    }

    /// Of values that have been decoded before.
    pub fn of_plain(mut reader: Reader, replay: &Replay) -> Result<Self> {
        let opened = replay.open(&mut reader).map(|it| (replay.format, it));
        Self::new(reader, &Decoding::default(), opened, Log::default())
    }

    fn new(
        reader: Reader,
        decoding: &Decoding,
        opened: Result<(Format, Box<dyn Decoder>)>,
        opening: Log,
    ) -> Result<Self> {
        let (format, decoder) = opened.map_err(|error| explain(error, &reader, &opening))?;
        Ok(Self {
            format,
            reader,
            bits: 0,
            is_exhausted: false,
            opening,
            selection: BitSelection::new(decoding, decoder.samples())?,
            decoder,
            packed: Packer::default(),
            taken: 0,
            state: State::Decoding,
        })
    }

    pub fn bit_width(&self) -> u32 {
        let selected = self.selection.as_ref().map(|selection| selection.width);
        selected.unwrap_or(self.decoder.samples().width)
    }

    /// Whether the stream is the source's own bytes.
    pub fn is_verbatim(&self) -> bool {
        self.format == Format::Raw && self.selection.is_none() && !self.is_decompressed()
    }

    pub fn is_decompressed(&self) -> bool {
        matches!(
            self.opening.steps[..],
            [DecodingStep::Decompress { .. }, ..]
        )
    }

    /// Whether the content decided for another format than `raw`.
    pub fn is_detected(&self) -> bool {
        self.opening.steps.contains(&DecodingStep::Detect)
    }

    /// Up to `limit` more bytes and the number of bits in them, or none at the end. It reads no
    /// more than those need.
    pub fn next(&mut self, limit: usize) -> Result<(&[u8], usize)> {
        while limit > 0 && self.taken == self.packed.bytes().len() {
            match &self.state {
                State::Failed(error) => return Err(anyhow!("{error:#}")),
                State::Ended { .. } => {
                    self.is_exhausted = true;
                    break;
                }
                _ => self.refill(limit.min(READ_BYTES)),
            }
        }
        let rest = &self.packed.bytes()[self.taken..];
        let bytes = &rest[..limit.min(rest.len())];
        let padding = match self.state {
            State::Ended { padding } if (1..=limit).contains(&rest.len()) => padding,
            _ => 0,
        };
        self.taken += bytes.len();
        let bits = 8 * bytes.len() - padding as usize;
        self.bits += bits as u64;
        self.is_exhausted |= padding > 0;
        Ok((bytes, bits))
    }

    /// Has [`Self::take_words`] give the values themselves.
    pub fn keep_plain(&mut self, plain: Plain) {
        self.packed.words.plain = Some(plain);
    }

    /// The words of the values that have begun since the last call.
    pub fn take_words(&mut self) -> &[u8] {
        let before = if self.is_exhausted {
            u64::MAX
        } else {
            self.bits / 8
        };
        self.packed.words.take(before)
    }

    fn refill(&mut self, length: usize) {
        self.packed.bytes().clear();
        self.taken = 0;
        let state = self.decode(length);
        self.state = state
            .unwrap_or_else(|error| State::Failed(explain(error, &self.reader, &self.opening)));
    }

    fn decode(&mut self, length: usize) -> Result<State> {
        if matches!(self.state, State::Reading) {
            self.reader.read_more(length)?;
        }
        let selection = self.selection.as_mut();
        let out = selection.map_or(&mut self.packed, |selection| &mut selection.input);
        let has_more = self.decoder.decode(&mut self.reader, out);
        let has_ended = self.reader.has_ended && matches!(has_more, Ok(false));
        if let Some(selection) = &mut self.selection {
            selection.apply(has_ended, &mut self.packed);
        }
        Ok(match has_more? {
            true => State::Decoding,
            false if has_ended => State::Ended {
                padding: self.packed.pad(),
            },
            false => State::Reading,
        })
    }

    /// What has been done so far. It is asked at every block, so raw bytes are spared their hints.
    pub fn steps(&self) -> Vec<DecodingStep> {
        match self.is_verbatim() {
            true => self.opening.steps.clone(),
            false => self.describe().steps,
        }
    }

    pub fn describe(&self) -> Log {
        let mut log = self.opening.clone();
        self.decoder.describe(&mut log);
        if let Some(selection) = &self.selection {
            selection.describe(self.is_exhausted, &mut log);
        }
        if let padding @ 1.. = self.bits.wrapping_neg() % 8 {
            log.notes.push(format!(
                "the bits do not fill the last byte, so it was padded on the right with {}",
                counted(padding, "zero")
            ));
        }
        log
    }
}

/// A generator's failure, or a file of another format, says more than the error that it causes.
fn explain(error: Error, reader: &Reader, opening: &Log) -> Error {
    match reader.cut_off() {
        Some(end) if end.bytes == 0 => anyhow!(ending::describe(&end)),
        Some(end) => error.context(ending::describe(&end)),
        None => opening.warnings.iter().cloned().fold(error, Error::context),
    }
}

//! The packed bit stream of a source, decoded as it is read.

use std::sync::Arc;

use anyhow::Result;
use randlab_schema::text::counted;
use randlab_schema::{DecodingStep, Format};

use super::options::Decoding;
use super::packer::Packer;
use super::reshape::Reshape;
use super::source::{Kind, Source, Watch};
use super::{binary, text};

/// The most that is read at a time: enough to make system calls cheap, and to stay in the cache.
pub(super) const BLOCK: usize = 128 << 10;

/// What there is to tell about a decoding.
#[derive(Default)]
pub(super) struct Account {
    pub steps: Vec<DecodingStep>,
    pub warnings: Vec<String>,
}

/// What the source filled with bits, and so what `--bit-order` is the order of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Bytes,
    Samples,
}

/// A format's way from a source to bits.
pub(super) trait Decoder: Send {
    /// Decodes about `length` more bytes of the source, 1 to [`BLOCK`]. False at its end.
    fn advance(&mut self, length: usize, out: &mut Packer) -> Result<bool>;

    /// The width of the source's samples.
    fn sample_width(&self) -> u32;

    fn packing(&self) -> Packing;

    /// Adds what has been done so far.
    fn report(&self, account: &mut Account);
}

pub(super) struct Stream {
    pub format: Format,
    pub kind: Kind,
    pub watch: Arc<Watch>,
    detected: bool,
    decoder: Box<dyn Decoder>,
    decoded: Packer,
    reshape: Option<Reshape>,
    reshaped: Packer,
    /// How many of the packed bytes have been handed out.
    taken: usize,
    /// Kept until the bytes before it are out, since those may be all that is wanted.
    fault: Option<anyhow::Error>,
    ended: bool,
    is_finished: bool,
    padding: u32,
}

impl Stream {
    pub fn open(mut source: Source, decoding: &Decoding) -> Result<Self> {
        let (kind, watch) = (source.kind.clone(), Arc::clone(&source.watch));
        let format = match decoding.format {
            Some(format) => format,
            None => text::detect(&mut source, decoding)?,
        };
        decoding.check(format)?;
        let decoder = match format {
            Format::Raw | Format::BitBytes | Format::Samples => {
                binary::decoder(source, format, decoding)
            }
            _ => text::decoder(source, format, decoding),
        }?;
        Ok(Self {
            format,
            kind,
            watch,
            detected: decoding.format.is_none() && format != Format::Raw,
            reshape: Reshape::new(decoding, decoder.sample_width(), decoder.packing())?,
            decoder,
            decoded: Packer::default(),
            reshaped: Packer::default(),
            taken: 0,
            fault: None,
            ended: false,
            is_finished: false,
            padding: 0,
        })
    }

    pub fn bit_width(&self) -> u32 {
        (self.reshape.as_ref()).map_or(self.decoder.sample_width(), |reshape| reshape.kept_width)
    }

    /// Whether the stream is the source's own bytes.
    pub fn is_verbatim(&self) -> bool {
        self.format == Format::Raw && self.reshape.is_none()
    }

    /// Up to `limit` more bytes, for which no more of the source is read than is needed. Empty at
    /// the end.
    pub fn next(&mut self, limit: usize) -> Result<&[u8]> {
        Ok(self.next_with_padding(limit)?.0)
    }

    /// Whether a read has found nothing left.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn next_with_padding(&mut self, limit: usize) -> Result<(&[u8], u32)> {
        while limit > 0 && self.taken == self.packed().len() {
            if let Some(fault) = self.fault.take() {
                return Err(fault);
            }
            if self.ended {
                self.is_finished = true;
                break;
            }
            self.packed().clear();
            self.taken = 0;
            self.refill(limit.min(BLOCK));
        }
        let start = self.taken;
        let end = self.packed().len().min(start.saturating_add(limit));
        self.taken = end;
        let padding = self.padding();
        Ok((&self.packed()[start..end], padding))
    }

    fn packed(&mut self) -> &mut Vec<u8> {
        match self.reshape {
            Some(_) => self.reshaped.bytes(),
            None => self.decoded.bytes(),
        }
    }

    fn refill(&mut self, length: usize) {
        let more = self.decoder.advance(length, &mut self.decoded);
        let complete = matches!(more, Ok(false));
        self.ended = !matches!(more, Ok(true));
        self.fault = more.err();
        let pad = |packer: &mut Packer| if complete { packer.pad() } else { 0 };
        self.padding = pad(&mut self.decoded);
        if let Some(reshape) = &mut self.reshape {
            reshape.apply(self.decoded.bytes(), self.padding, &mut self.reshaped);
            self.decoded.bytes().clear();
            self.padding = pad(&mut self.reshaped);
        }
    }

    /// The zeros that were added to the last byte handed out.
    pub fn padding(&mut self) -> u32 {
        if self.taken == self.packed().len() {
            self.padding
        } else {
            0
        }
    }

    pub fn account(&mut self) -> Account {
        let mut account = Account::default();
        account
            .steps
            .extend(self.detected.then_some(DecodingStep::Detect));
        self.decoder.report(&mut account);
        if let Some(reshape) = &self.reshape {
            account.steps.extend_from_slice(&reshape.steps);
            if self.ended && reshape.leftover_bits() > 0 {
                let bits = counted(reshape.leftover_bits().into(), "bit");
                account
                    .warnings
                    .push(format!("left out {bits} at the end, less than a sample"));
            }
        }
        if let padding @ 1.. = self.padding() {
            account.warnings.push(format!(
                "the bits do not fill the last byte, so it was padded on the right with {}",
                counted(padding.into(), "zero")
            ));
        }
        account
    }
}

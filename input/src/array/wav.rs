//! The chunks of a WAV sound: RIFF, its big-endian twin RIFX, and RF64 (EBU Tech 3306).
//!
//! No library reads all three from a pipe, or says which bytes of a file it has passed over.

use anyhow::{Context, Result, bail, ensure};
use randlab_schema::{ByteOrder, NumberKind};

use super::element::Element;
use super::header::{Header, skip};
use crate::reader::Reader;

/// The form's name, its length and `WAVE`.
const FORM_BYTES: usize = 12;
/// A chunk's name and length.
const CHUNK_BYTES: u64 = 8;
/// WAVEFORMATEXTENSIBLE, the longest `fmt ` chunk of PCM or floats.
const FORMAT_BYTES: usize = 40;

const PCM: u64 = 1;
const FLOAT: u64 = 3;
const EXTENSIBLE: u64 = 0xfffe;

/// Taggers append these without mending the length of the form.
const APPENDED: [&[u8]; 3] = [b"LIST", b"id3 ", b"ID3 "];
const ID3V1_BYTES: usize = 128;

const CUT_SHORT: &str = "it ends before its samples begin; copy or record the sound again";

pub fn is_wav(start: &[u8]) -> bool {
    let is_form = [b"RIFF", b"RIFX", b"RF64", b"BW64"].map(|name| start.starts_with(name));
    is_form.contains(&true) && start.get(8..FORM_BYTES) == Some(b"WAVE")
}

/// What is known of the sound whose samples are being read.
#[derive(Clone, Copy)]
pub struct Form {
    byte_order: ByteOrder,
    /// The bytes that its length leaves for what has not been passed yet.
    left: u64,
    /// Whether the samples take an odd number of bytes, and so should be followed by one more.
    is_padded: bool,
}

/// What stands behind the samples and their tags.
pub enum Sequel {
    End,
    Sound,
    /// This many bytes of samples, in another `data` chunk.
    Data(Option<u64>),
    /// Samples that the header does not count.
    Uncounted,
}

/// Reads up to the first sample.
pub fn header(reader: &mut Reader) -> Result<(Header, Form)> {
    let start = reader.peek(FORM_BYTES)?;
    ensure!(is_wav(start), "it is not a WAV sound; check `--format`");
    let mut form = Form {
        byte_order: match start.starts_with(b"RIFX") {
            true => ByteOrder::Big,
            false => ByteOrder::Little,
        },
        left: 0,
        is_padded: false,
    };
    form.left = form.number(&start[4..8]) + CHUNK_BYTES;
    form.pass(reader, FORM_BYTES as u64)?;
    let (mut header, mut long_length) = (None, None);
    loop {
        let (name, length) = form.chunk(reader)?.context(CUT_SHORT)?;
        form.pass(reader, CHUNK_BYTES)?;
        let body = reader.peek(FORMAT_BYTES.min(length as usize))?;
        match &name {
            b"fmt " => header = Some(form.format(body)?),
            b"ds64" if body.len() >= 16 => {
                form.left = form.number(&body[..8]).saturating_sub(FORM_BYTES as u64);
                long_length = Some(form.number(&body[8..16]));
            }
            b"data" => {
                let header = header.context("no `fmt ` chunk comes before its samples")?;
                let bytes = match long_length.filter(|_| length == u64::from(u32::MAX)) {
                    Some(long) => Some(long).filter(|&long| long < i64::MAX as u64),
                    None => known(length),
                };
                form.expect_data(bytes);
                return Ok((Header { bytes, ..header }, form));
            }
            _ => {}
        }
        ensure!(form.pass(reader, length)?, CUT_SHORT);
        form.pass_padding(reader, length % 2 == 1)?;
    }
}

/// A program that writes to a pipe cannot know the length, and puts about 2 or 4 GiB.
fn known(length: u64) -> Option<u64> {
    (!matches!(length, 0x7fff_0000..=0x8000_0000 | 0xffff_0000..)).then_some(length)
}

impl Form {
    fn number(&self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self.byte_order {
            ByteOrder::Big => bytes.iter().fold(0, append),
            ByteOrder::Little => bytes.iter().rev().fold(0, append),
        }
    }

    /// The name and length of the next chunk, which stay in the reader.
    fn chunk(&self, reader: &mut Reader) -> Result<Option<([u8; 4], u64)>> {
        let start = reader.peek(CHUNK_BYTES as usize)?.split_first_chunk();
        let whole = start.filter(|(_, length)| length.len() == 4);
        Ok(whole.map(|(&name, length)| (name, self.number(length))))
    }

    /// False if the input ends first.
    fn pass(&mut self, reader: &mut Reader, bytes: u64) -> Result<bool> {
        self.left = self.left.saturating_sub(bytes);
        Ok(skip(reader, bytes)?)
    }

    /// Some programs leave out the zero that should follow a chunk of odd length.
    fn pass_padding(&mut self, reader: &mut Reader, is_odd: bool) -> Result<()> {
        if is_odd && reader.peek(1)? == [0] {
            self.pass(reader, 1)?;
        }
        Ok(())
    }

    fn expect_data(&mut self, bytes: Option<u64>) {
        self.left = self.left.saturating_sub(bytes.unwrap_or(u64::MAX));
        self.is_padded = bytes.is_some_and(|bytes| bytes % 2 == 1);
    }

    fn format(&self, body: &[u8]) -> Result<Header> {
        let field = |at: usize, bytes: usize| {
            let found = body.get(at..at + bytes).map(|field| self.number(field));
            found.context("its `fmt ` chunk is cut short")
        };
        let (channels, frame_bytes, bits) = (field(2, 2)?, field(12, 2)?, field(14, 2)?);
        let (tag, valid_bits) = match field(0, 2)? {
            EXTENSIBLE => (field(24, 4)?, Some(field(18, 2)?).filter(|&bits| bits > 0)),
            tag => (tag, None),
        };
        let bytes = frame_bytes.checked_div(channels).unwrap_or(0);
        let kind = match tag {
            PCM if bytes == 1 => NumberKind::Unsigned,
            PCM => NumberKind::Signed,
            FLOAT => NumberKind::Float,
            _ => bail!("its samples are compressed (format {tag:#x}); record them as PCM"),
        };
        let valid_bits = valid_bits.unwrap_or(bits);
        ensure!(
            bytes * channels == frame_bytes && (1..=8 * bytes).contains(&valid_bits),
            "its `fmt ` chunk is damaged: {channels} channels of {valid_bits} bits do not make \
             frames of {frame_bytes} bytes"
        );
        Ok(Header {
            element: Element {
                kind,
                bytes: bytes as usize,
                byte_order: self.byte_order,
            },
            valid_bits: (tag == PCM).then_some(valid_bits as u32),
            hertz: Some(field(4, 4)? as u32),
            bytes: None,
            columns: channels,
            is_by_column: false,
        })
    }

    /// Passes over the tags that follow the samples.
    pub fn sequel(&mut self, reader: &mut Reader) -> Result<Sequel> {
        // A zero is padding only if no samples follow it.
        let padding = self.is_padded && reader.peek(1)? == [0];
        let held = Vec::from_iter(reader.buffer.drain(..usize::from(padding)));
        self.left = self.left.saturating_sub(held.len() as u64);
        let mut has_tags = false;
        loop {
            let next = reader.peek(ID3V1_BYTES + 1)?;
            let length = match *next {
                [] => return Ok(Sequel::End),
                _ if is_wav(next) => return Ok(Sequel::Sound),
                [b'T', b'A', b'G', ..] if next.len() == ID3V1_BYTES => ID3V1_BYTES as u64,
                // ID3v2: a version, flags, and a length in four bytes of seven bits.
                [b'I', b'D', b'3', 2..=4, 0, _, a, b, c, d, ..] => {
                    let append = |length: u64, &byte: &u8| length << 7 | u64::from(byte);
                    10 + [a, b, c, d].iter().fold(0, append)
                }
                _ => match self.chunk(reader)? {
                    Some((name, length)) if &name == b"data" => {
                        self.pass(reader, CHUNK_BYTES)?;
                        self.expect_data(known(length));
                        return Ok(Sequel::Data(known(length)));
                    }
                    Some((name, length)) if self.holds(name, length) => CHUNK_BYTES + length,
                    _ if has_tags => bail!(
                        "bytes that are neither samples nor a tag follow its tags; cut them off, \
                         or save the sound again"
                    ),
                    _ => {
                        reader.buffer.splice(..0, held);
                        return Ok(Sequel::Uncounted);
                    }
                },
            };
            ensure!(
                self.pass(reader, length)?,
                "it ends within a tag that follows its samples; copy or save the sound again"
            );
            self.pass_padding(reader, length % 2 == 1)?;
            has_tags = true;
        }
    }

    /// Whether this is a chunk, rather than eight bytes of samples.
    fn holds(&self, name: [u8; 4], length: u64) -> bool {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b" _".contains(byte);
        APPENDED.contains(&&name[..])
            || (name.iter().all(is_name) && CHUNK_BYTES + length <= self.left)
    }
}

//! Reads one column of an array, or all of it, and then whatever was joined to the file.

use anyhow::{Error, Result, anyhow, bail, ensure};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{ByteOrder, DecodingStep, Format, NumberKind};

use super::element::Element;
use super::header::{self, Header, NPY_MARK};
use super::wav::{self, Form, Sequel};
use crate::decoder::{Decoder, Log, Samples, Shortfall, ValueType};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::Packer;
use crate::reader::Reader;
use crate::values::{Converter, Number};

/// The first values settle how all are converted. This many bytes of them are looked at.
const HEAD_LENGTH: usize = 16 << 10;

pub fn decoder(
    reader: &mut Reader,
    format: Format,
    decoding: &Decoding,
) -> Result<Box<dyn Decoder>> {
    let (header, form) = match format {
        Format::Npy => (header::npy(reader)?, None),
        Format::Wav => wav::header(reader).map(|(header, form)| (header, Some(form)))?,
        _ => (bare_words(format, decoding), None),
    };
    let element = header.element;
    ensure!(
        element.is_supported(),
        "its numbers have {} bits, which cannot be read",
        element.bits()
    );
    let wanted = decoding.column.as_deref().or(decoding.draws.map(|_| "all"));
    let column = choose_column(&header, format, wanted)?;
    let mut part = Part::new(&header, column);
    // A sound whose length was never filled in says that it has none.
    let is_unfilled = form.is_some() && header.bytes == Some(0);
    let before = part.next.min(part.stop);
    ensure!(
        header::skip(reader, before)?,
        "it is cut short before the column begins; save it again"
    );
    part.offset = before;

    let room = if is_unfilled { u64::MAX } else { part.stop };
    let head = reader.peek((room - before).min(HEAD_LENGTH as u64) as usize)?;
    let head = head.chunks(part.stride.min(HEAD_LENGTH as u64) as usize);
    let head = head.filter(|bytes| bytes.len() >= element.bytes);
    let mut head = Vec::from_iter(head.filter_map(|bytes| element.read(bytes)));

    // Valid bits should stand at the top of an element, but some recorders put them at the bottom.
    let bits = header.valid_bits.unwrap_or(element.bits());
    let is_narrowed = decoding.bit_width.is_none_or(|width| width <= bits);
    let spare_bits = Some(element.bits() - bits)
        .filter(|&spare| is_narrowed && head.iter().all(|value| ends_in_zeros(*value, spare)))
        .unwrap_or(0);
    head.iter_mut().for_each(|value| value.whole >>= spare_bits);

    let value_type = ValueType {
        width: match element.kind {
            NumberKind::Float => None,
            NumberKind::Boolean => Some(1),
            _ => Some(bits),
        },
        is_signed: element.kind == NumberKind::Signed,
        float_precision: (element.kind == NumberKind::Float).then(|| element.precision()),
        row: Some(header.columns).filter(|&columns| columns > 1),
        ..ValueType::default()
    };
    Ok(Box::new(Array {
        converter: Converter::new(decoding, value_type, &head)?,
        header,
        form,
        column,
        spare_bits,
        part,
        index: 0,
        earlier_bytes: 0,
        joined: 0,
        log: Log::default(),
    }))
}

fn ends_in_zeros(value: Number, bits: u32) -> bool {
    value.whole.trailing_zeros() >= bits
}

fn bare_words(format: Format, decoding: &Decoding) -> Header {
    let kind = match (format, decoding.signed) {
        (Format::Floats, _) => NumberKind::Float,
        (_, true) => NumberKind::Signed,
        (_, false) => NumberKind::Unsigned,
    };
    let element = Element {
        kind,
        bytes: decoding.word_size.unwrap_or(DEFAULT_WIDTH) as usize / 8,
        byte_order: decoding.byte_order.unwrap_or_default(),
    };
    Header {
        element,
        valid_bits: None,
        hertz: None,
        bytes: None,
        columns: 1,
        is_by_column: false,
    }
}

/// The index of the column to read, or `None` for every element in the order of the file.
fn choose_column(header: &Header, format: Format, wanted: Option<&str>) -> Result<Option<u64>> {
    let noun = if format == Format::Wav {
        "channel"
    } else {
        "column"
    };
    let columns = counted(header.columns, noun);
    match wanted.map(str::trim) {
        None if header.columns <= 1 => Ok(None),
        None if header.is_by_column => bail!("it has {columns}; pick one with `--column`, from 1"),
        None => bail!(
            "it has {columns}; pick one with `--column`, from 1, or give `--column all` to read them all, row by row"
        ),
        Some(name) if name.eq_ignore_ascii_case("all") => {
            ensure!(
                !header.is_by_column || header.columns <= 1,
                "it is stored column by column, so it cannot be read row by row; pick one column, \
                 or save `numpy.ascontiguousarray` of it"
            );
            Ok(None)
        }
        Some(name) => match name.parse::<u64>() {
            Ok(number) if (1..=header.columns).contains(&number) => Ok(Some(number - 1)),
            _ => bail!("there is no {noun} `{name}`: it has {columns}, counted from 1"),
        },
    }
}

/// The numbers below one header. Places are in bytes from the first of them.
struct Part {
    /// Where the reader's buffer starts.
    offset: u64,
    /// The next value to read, the distance to the one after it, and where the column ends.
    next: u64,
    stride: u64,
    stop: u64,
    /// Where the header says that the numbers end.
    end: Option<u64>,
}

impl Part {
    fn new(header: &Header, column: Option<u64>) -> Self {
        let (bytes, all) = (
            header.element.bytes as u64,
            header.bytes.unwrap_or(u64::MAX),
        );
        let (next, stride, stop) = match column {
            None => (0, bytes, all),
            Some(index) if header.is_by_column => {
                let length = all / header.columns;
                (index * length, bytes, (index + 1) * length)
            }
            Some(index) => (
                index.saturating_mul(bytes),
                header.columns.saturating_mul(bytes),
                all,
            ),
        };
        Self {
            offset: 0,
            next,
            stride,
            stop,
            end: header.bytes,
        }
    }
}

struct Array {
    converter: Converter,
    header: Header,
    form: Option<Form>,
    column: Option<u64>,
    /// The zeros below the valid bits of each element.
    spare_bits: u32,
    part: Part,
    /// The values that have been read.
    index: u64,
    /// The length and number of the parts before this one.
    earlier_bytes: u64,
    joined: u64,
    log: Log,
}

impl Array {
    /// Takes all the values in `bytes` at once, if they are integers that need no converting.
    fn copy_whole(&mut self, bytes: &[u8], out: &mut Packer) {
        let element = self.header.element;
        let is_integer = matches!(element.kind, NumberKind::Signed | NumberKind::Unsigned);
        let count = bytes.len() / element.bytes;
        let is_signed = element.kind == NumberKind::Signed;
        if self.part.stride != element.bytes as u64
            || !is_integer
            || !(self.converter).accept_whole(count as u64, element.bits(), is_signed)
        {
            return;
        }
        self.index += count as u64;
        self.part.next += (count * element.bytes) as u64;
        let out = out.bytes();
        let start = out.len();
        out.extend_from_slice(&bytes[..count * element.bytes]);
        if element.bytes > 1 && element.byte_order == ByteOrder::Little {
            out[start..]
                .chunks_exact_mut(element.bytes)
                .for_each(<[u8]>::reverse);
        }
    }

    /// Takes the usual integers of a range without making a [`Number`] of each.
    fn take_in_range(&mut self, bytes: &[u8], out: &mut Packer) {
        let (element, stride) = (self.header.element, self.part.stride);
        let is_signed = element.kind == NumberKind::Signed;
        // 64 bits without a sign may not fit.
        let is_usual = (is_signed || element.kind == NumberKind::Unsigned && element.bytes < 8)
            && (element.byte_order, self.spare_bits) == (ByteOrder::Little, 0);
        let (Ok(step @ 1..), true) = (usize::try_from(stride), is_usual) else {
            return;
        };
        let unused = 64 - element.bits();
        let integers = bytes.array_windows().step_by(step).map(|&eight| {
            let top = u64::from_le_bytes(eight) << unused;
            if is_signed {
                top.cast_signed() >> unused
            } else {
                (top >> unused).cast_signed()
            }
        });
        let count = self.converter.push_in_range(integers, out);
        self.index += count;
        self.part.next = self.part.next.saturating_add(count.saturating_mul(stride));
    }

    /// Reads the whole values in `bytes`, which start where the reader's buffer does.
    fn read_values(&mut self, bytes: &[u8], out: &mut Packer) -> Result<()> {
        let element = self.header.element;
        let rest = |part: &Part| {
            let at = usize::try_from(part.next - part.offset).ok()?;
            bytes.get(at..).filter(|rest| rest.len() >= element.bytes)
        };
        if let Some(rest) = rest(&self.part) {
            self.copy_whole(rest, out);
        }
        if let Some(rest) = rest(&self.part) {
            self.take_in_range(rest, out);
        }
        while let Some(rest) = rest(&self.part) {
            self.index += 1;
            self.part.next = self.part.next.saturating_add(self.part.stride);
            let place = || format!("value {}", grouped(self.index));
            let Some(mut number) = element.read(rest) else {
                bail!(
                    "{} is infinite, too large or not a number; remove it, or check `--word-size` and `--byte-order`",
                    place()
                );
            };
            if self.spare_bits > 0 {
                ensure!(
                    ends_in_zeros(number, self.spare_bits),
                    "{} has more bits than the header says are valid; give `--bit-width {}`",
                    place(),
                    element.bits()
                );
                number.whole >>= self.spare_bits;
            }
            let pushed = self.converter.push(number, out);
            pushed.map_err(|problem| anyhow!("{}: `{number}` {problem}", place()))?;
        }
        Ok(())
    }

    /// Goes on to what follows the numbers that a header counted. False if nothing does.
    fn begin_next_part(&mut self, reader: &mut Reader) -> Result<bool> {
        let header = match self.form.as_mut().map(|form| form.sequel(reader)) {
            None => match reader.peek(NPY_MARK.len())? {
                [] => return Ok(false),
                NPY_MARK => header::npy(reader)?,
                _ => bail!(
                    "more bytes follow the {} that its header counts, and they are no second \
                     array; save the array again, whole",
                    counted(self.values_in(self.part.offset), "value")
                ),
            },
            Some(sequel) => match sequel? {
                Sequel::End => return Ok(false),
                Sequel::Data(bytes) => Header {
                    bytes,
                    ..self.header
                },
                Sequel::Sound => {
                    let (header, form) = wav::header(reader)?;
                    self.form = Some(form);
                    header
                }
                Sequel::Uncounted => {
                    let counted = counted(self.values_in(self.part.offset), "value");
                    self.log.warnings.push(format!(
                        "the header counts only {counted}, and all that follows them was read too"
                    ));
                    (self.part.stop, self.part.end) = (u64::MAX, None);
                    return Ok(true);
                }
            },
        };
        let bytes = self.header.bytes;
        ensure!(
            Header { bytes, ..header } == self.header,
            "another header follows value {}, for numbers of another type, shape or rate; \
             save them to a file of their own",
            grouped(self.index)
        );
        self.earlier_bytes += self.part.offset;
        self.joined += 1;
        self.part = Part::new(&header, self.column);
        Ok(true)
    }

    /// The values of all columns, up to this place in the present part.
    fn values_in(&self, bytes: u64) -> u64 {
        self.earlier_bytes.saturating_add(bytes) / self.header.element.bytes as u64
    }
}

impl Decoder for Array {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let Part { offset, end, .. } = self.part;
        let held = offset + reader.buffer.len() as u64;
        let wanted = held.min(self.part.stop).saturating_sub(offset);
        if wanted > 0 {
            self.read_values(&reader.buffer[..wanted as usize], out)?;
        }
        let reached_end = end.filter(|&end| held >= end);
        let kept_from = Some(self.part.next).filter(|&next| next < self.part.stop);
        self.part.offset = reached_end.unwrap_or(held.min(kept_from.unwrap_or(held)));
        reader.buffer.drain(..(self.part.offset - offset) as usize);

        let element_bytes = self.header.element.bytes as u64;
        match (reached_end, end) {
            (Some(end), _) => {
                ensure!(
                    end.is_multiple_of(element_bytes),
                    "its header gives {} of samples, which is no whole number of them; save it again",
                    counted(end, "byte")
                );
                // The values so far come first, in case they are all that is wanted.
                if self.part.offset > offset || self.begin_next_part(reader)? {
                    return Ok(true);
                }
            }
            _ if !reader.has_ended => return Ok(false),
            (None, Some(end)) => {
                self.log.shortfall = Some(Shortfall {
                    promised: self.values_in(end),
                    found: self.values_in(held),
                });
            }
            (None, None) if held.is_multiple_of(element_bytes) => {}
            (None, None) => self.log.warnings.push(format!(
                "left out {} at the end, after the last whole value of the array",
                counted(held % element_bytes, "byte")
            )),
        }
        let finished = self.converter.finish(out);
        if reader.has_ended_cleanly() && self.log.shortfall.is_none() {
            finished.map_err(Error::msg)?;
        }
        Ok(false)
    }

    fn samples(&self) -> Samples {
        self.converter.samples()
    }

    fn describe(&self, log: &mut Log) {
        let element = self.header.element;
        log.steps.push(DecodingStep::Array {
            kind: element.kind,
            bits: element.bits(),
            byte_order: element.byte_order,
        });
        let sound = |hertz| DecodingStep::Sound {
            hertz,
            spare_bits: self.spare_bits,
        };
        log.steps.extend(self.header.hertz.map(sound));
        log.columns = self.header.columns;
        log.steps
            .extend(self.column.map(|index| DecodingStep::Column {
                number: index + 1,
                name: None,
            }));
        self.converter.describe(log);
        if self.joined > 0 {
            let parts = grouped(self.joined + 1);
            (log.notes).push(format!(
                "the file joins {parts} parts, which were read as one"
            ));
        }
        log.warnings.extend_from_slice(&self.log.warnings);
        log.shortfall = self.log.shortfall;
    }
}

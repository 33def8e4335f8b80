//! Reads one column of an array, or all of it.

use anyhow::{Result, anyhow, bail, ensure};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{ByteOrder, DecodingStep, Format, NumberKind};
use randlab_system::READ_BYTES;

use super::element::Element;
use super::header::{self, Header};
use crate::decoder::{Decoder, Log, Samples};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::Packer;
use crate::reader::Reader;
use crate::values::{Converter, ValueType};

/// The first values settle how all are converted. This many bytes of them are looked at.
const HEAD_LENGTH: usize = 16 << 10;

pub fn decoder(
    reader: &mut Reader,
    format: Format,
    decoding: &Decoding,
) -> Result<Box<dyn Decoder>> {
    let header = match format {
        Format::Npy => header::npy(reader)?,
        Format::Wav => header::wav(reader)?,
        _ => bare_words(format, decoding),
    };
    let element = header.element;
    ensure!(
        element.is_supported(),
        "its numbers have {} bits, which cannot be read",
        element.bits()
    );
    let column = choose_column(&header, format, decoding.column.as_deref())?;
    // In elements: the first to read, the distance to the next, and how many there are.
    let (first, stride, count) = match (column, header.rows) {
        (None, rows) => (0, 1, rows.map(|rows| rows.saturating_mul(header.columns))),
        (Some(index), Some(rows)) if header.is_by_column => {
            (index.saturating_mul(rows), 1, Some(rows))
        }
        (Some(index), rows) => (index, header.columns, rows),
    };
    let in_bytes = |elements: u64| elements.saturating_mul(element.bytes as u64);
    let mut skip = header.length.saturating_add(in_bytes(first));
    while skip > 0
        && !reader
            .peek(skip.min(READ_BYTES as u64) as usize)?
            .is_empty()
    {
        let skipped = skip.min(reader.buffer.len() as u64);
        reader.buffer.drain(..skipped as usize);
        skip -= skipped;
    }

    let stride = in_bytes(stride).max(1);
    let head = reader
        .peek(HEAD_LENGTH)?
        .chunks(stride.min(HEAD_LENGTH as u64) as usize);
    let head = head.take(count.map_or(usize::MAX, |count| count as usize));
    let head = head.filter(|bytes| bytes.len() >= element.bytes);
    let head = Vec::from_iter(head.filter_map(|bytes| element.read(bytes)));
    let value_type = ValueType {
        width: match element.kind {
            NumberKind::Float => None,
            NumberKind::Boolean => Some(1),
            _ => Some(element.bits()),
        },
        is_signed: element.kind == NumberKind::Signed,
        float_precision: (element.kind == NumberKind::Float).then(|| element.precision()),
        count,
        ..ValueType::default()
    };
    let mut steps = vec![DecodingStep::Array {
        kind: element.kind,
        bits: element.bits(),
        byte_order: element.byte_order,
    }];
    steps.extend(column.map(|index| DecodingStep::Column {
        number: index + 1,
        name: None,
    }));
    let array_bytes = header
        .rows
        .filter(|_| format == Format::Npy)
        .map(|rows| in_bytes(rows.saturating_mul(header.columns).saturating_sub(first)));
    Ok(Box::new(Array {
        converter: Converter::new(decoding, value_type, &head)?,
        element,
        stride,
        count: count.unwrap_or(u64::MAX),
        array_bytes,
        steps,
        index: 0,
        offset: 0,
        leftover: 0,
    }))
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
        length: 0,
        element,
        rows: None,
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

struct Array {
    converter: Converter,
    element: Element,
    /// The bytes from one value to the next.
    stride: u64,
    count: u64,
    /// Where the file should end, if anything after the array would be more data.
    array_bytes: Option<u64>,
    steps: Vec<DecodingStep>,
    /// The next value to read.
    index: u64,
    /// Where the reader's buffer starts, in bytes from the first value.
    offset: u64,
    /// The bytes at the end that are no part of the array.
    leftover: u64,
}

impl Array {
    /// Takes all the values in `buffer` at once, if they are integers that need no converting.
    fn copy_whole(&mut self, buffer: &[u8], out: &mut Packer) {
        let Element { kind, bytes, .. } = self.element;
        if self.stride != bytes as u64 || !matches!(kind, NumberKind::Signed | NumberKind::Unsigned)
        {
            return;
        }
        let count = (buffer.len() as u64 / self.stride).min(self.count - self.index);
        if !(self.converter).accept_whole(count, self.element.bits(), kind == NumberKind::Signed) {
            return;
        }
        self.index += count;
        let out = out.bytes();
        let start = out.len();
        out.extend_from_slice(&buffer[..count as usize * bytes]);
        if bytes > 1 && self.element.byte_order == ByteOrder::Little {
            out[start..]
                .chunks_exact_mut(bytes)
                .for_each(<[u8]>::reverse);
        }
    }
}

impl Decoder for Array {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let length = reader.buffer.len() as u64;
        let mut used = length;
        self.copy_whole(&reader.buffer, out);
        while self.index < self.count {
            let at = self.index.saturating_mul(self.stride) - self.offset;
            if at.saturating_add(self.element.bytes as u64) > length {
                used = at.min(length);
                break;
            }
            self.index += 1;
            let place = || format!("value {}", grouped(self.index));
            let Some(number) = self.element.read(&reader.buffer[at as usize..]) else {
                bail!(
                    "{} is infinite, too large or not a number; remove it, or check `--word-size` and `--byte-order`",
                    place()
                );
            };
            let pushed = self.converter.push(number, out);
            pushed.map_err(|problem| anyhow!("{}: `{number}` {problem}", place()))?;
        }
        reader.buffer.drain(..used as usize);
        self.offset += used;
        if reader.has_ended {
            self.converter.finish(out);
            let beyond = self.array_bytes.map(|end| self.offset.saturating_sub(end));
            self.leftover = beyond.unwrap_or(0) + reader.buffer.len() as u64;
        }
        Ok(false)
    }

    fn samples(&self) -> Samples {
        self.converter.samples()
    }

    fn describe(&self, log: &mut Log) {
        log.steps.extend_from_slice(&self.steps);
        self.converter.describe(log);
        if self.leftover > 0 {
            let bytes = counted(self.leftover, "byte");
            log.warnings.push(format!(
                "left out {bytes} at the end, after the last whole value of the array"
            ));
        }
    }
}

//! What the header of a NumPy or WAV file says about the numbers that follow it.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use randlab_schema::{ByteOrder, NumberKind};

use super::element::Element;
use crate::reader::Reader;

/// NumPy's header for an array of numbers takes 128 bytes. A sound's may hold tags and a picture.
const LONGEST_NPY_HEADER: usize = 4 << 10;
const LONGEST_WAV_HEADER: usize = 1 << 20;

/// A program that writes a WAV to a pipe cannot know its length, and puts about 2 GiB.
const UNKNOWN_WAV_LENGTH: u32 = 0x7fff_0000;

pub struct Header {
    /// The bytes that it takes.
    pub length: u64,
    pub element: Element,
    /// `None` if they go on to the end of the input.
    pub rows: Option<u64>,
    pub columns: u64,
    /// Whether each column is stored whole, one after another, as Fortran does.
    pub is_by_column: bool,
}

pub fn npy(reader: &mut Reader) -> Result<Header> {
    let mut start = Cursor::new(reader.peek(LONGEST_NPY_HEADER)?);
    let header = NpyHeader::from_reader(&mut start).context("it has no valid NumPy header")?;
    let dtype = header.dtype();
    let Some(element) = element_of(&dtype) else {
        let what = match dtype.uses_pickled_array() {
            true => "Python objects".to_owned(),
            false => format!("elements of type {}", dtype.descr()),
        };
        bail!("the array holds {what}; save an array of integers, booleans or floats");
    };
    // An axis of length 1 changes nothing in the order of the elements.
    let mut axes = header.shape().iter().copied().filter(|&length| length != 1);
    let rows = axes.next().unwrap_or(1);
    Ok(Header {
        length: start.position(),
        element,
        rows: Some(rows),
        columns: axes.fold(1, u64::saturating_mul),
        is_by_column: header.order() == Order::Fortran,
    })
}

fn element_of(dtype: &DType) -> Option<Element> {
    let DType::Plain(plain) = dtype else {
        return None;
    };
    let kind = match plain.type_char() {
        TypeChar::Bool => NumberKind::Boolean,
        TypeChar::Uint => NumberKind::Unsigned,
        TypeChar::Int | TypeChar::DateTime | TypeChar::TimeDelta => NumberKind::Signed,
        TypeChar::Float => NumberKind::Float,
        _ => return None,
    };
    let byte_order = match plain.endianness() {
        Endianness::Big => ByteOrder::Big,
        _ => ByteOrder::Little,
    };
    let element = Element {
        kind,
        bytes: plain.num_bytes()?,
        byte_order,
    };
    element.is_supported().then_some(element)
}

pub fn wav(reader: &mut Reader) -> Result<Header> {
    // A live source should not be waited for until the longest header could have come.
    let is_short = hound::WavReader::new(reader.peek(LONGEST_NPY_HEADER)?).is_ok();
    let start = reader.peek(if is_short {
        LONGEST_NPY_HEADER
    } else {
        LONGEST_WAV_HEADER
    })?;
    let sound = hound::WavReader::new(Cursor::new(start))
        .context("it is not a PCM WAV sound; save it as one")?;
    let (spec, samples, frames) = (sound.spec(), sound.len(), sound.duration());
    let length = sound.into_inner().position();
    // The header ends with the length of the data, which gives the bytes that hold each sample.
    let data_bytes = start[..length as usize]
        .last_chunk()
        .map_or(0, |&bytes| u32::from_le_bytes(bytes));
    let bytes = data_bytes
        .checked_div(samples)
        .unwrap_or(u32::from(spec.bits_per_sample).div_ceil(8));
    let kind = match spec.sample_format {
        hound::SampleFormat::Float => NumberKind::Float,
        hound::SampleFormat::Int if bytes == 1 => NumberKind::Unsigned,
        hound::SampleFormat::Int => NumberKind::Signed,
    };
    Ok(Header {
        length,
        element: Element {
            kind,
            bytes: bytes as usize,
            byte_order: ByteOrder::Little,
        },
        rows: (1..UNKNOWN_WAV_LENGTH)
            .contains(&data_bytes)
            .then_some(frames.into()),
        columns: spec.channels.into(),
        is_by_column: false,
    })
}

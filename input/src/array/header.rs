//! What a header says about the numbers that follow it, and the header of a NumPy file.

use std::io::{self, Cursor};

use anyhow::{Context, Result, bail};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use randlab_schema::{ByteOrder, NumberKind};
use randlab_system::READ_BYTES;

use super::element::Element;
use crate::reader::Reader;

pub const NPY_MARK: &[u8] = b"\x93NUMPY";

/// NumPy's header for an array of numbers takes 128 bytes.
const LONGEST_NPY_HEADER: usize = 4 << 10;

#[derive(Clone, Copy, PartialEq)]
pub struct Header {
    pub element: Element,
    /// The bits of each element that hold its value, where the format says so.
    pub valid_bits: Option<u32>,
    pub hertz: Option<u32>,
    /// The length of all the numbers. `None` if they go on to the end of the input.
    pub bytes: Option<u64>,
    pub columns: u64,
    /// Whether each column is stored whole, one after another, as Fortran does.
    pub is_by_column: bool,
}

/// Leaves out the next `bytes`. False if the input ends first.
pub fn skip(reader: &mut Reader, mut bytes: u64) -> io::Result<bool> {
    while bytes > 0 {
        let found = reader.peek(bytes.min(READ_BYTES as u64) as usize)?.len();
        if found == 0 {
            return Ok(false);
        }
        reader.buffer.drain(..found);
        bytes -= found as u64;
    }
    Ok(true)
}

/// Reads up to the first number.
pub fn npy(reader: &mut Reader) -> Result<Header> {
    let mut start = Cursor::new(reader.peek(LONGEST_NPY_HEADER)?);
    let header = NpyHeader::from_reader(&mut start).context("it has no valid NumPy header")?;
    let length = start.position();
    skip(reader, length)?;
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
    let columns = axes.fold(1, u64::saturating_mul);
    Ok(Header {
        element,
        valid_bits: None,
        hertz: None,
        bytes: Some((rows.saturating_mul(columns)).saturating_mul(element.bytes as u64)),
        columns,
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

//! Numbers from an iterator as the bytes of a `.npy` file, so that they are decoded as that is.

use std::io::{self, BufRead, Cursor, Read};

/// So many are taken from an iterator at a time.
const BATCH: usize = 1 << 16;
/// A header must state a length, and this one is never reached.
const ENDLESS: usize = usize::MAX >> 20;

/// An integer, a float or a `bool`, or an array of them that is one draw.
pub trait Value {
    /// NumPy's letter for the kind of number, its bytes, and the numbers in one value.
    #[doc(hidden)]
    const TYPE: (char, usize, usize);

    #[doc(hidden)]
    fn write(&self, out: &mut Vec<u8>);
}

macro_rules! values {
    ($($kind:literal: $($number:ty),*;)*) => {$($(
        impl Value for $number {
            const TYPE: (char, usize, usize) = ($kind, size_of::<Self>(), 1);

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*)*};
}

values! {
    'u': u8, u16, u32, u64, usize;
    'i': i8, i16, i32, i64, isize;
    'f': f32, f64;
}

impl Value for bool {
    const TYPE: (char, usize, usize) = ('b', 1, 1);

    fn write(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }
}

impl<T: Value> Value for &T {
    const TYPE: (char, usize, usize) = T::TYPE;

    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    const TYPE: (char, usize, usize) = (T::TYPE.0, T::TYPE.1, N * T::TYPE.2);

    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.write(out));
    }
}

fn header<T: Value>(count: usize) -> Vec<u8> {
    let (kind, bytes, columns) = T::TYPE;
    let fields = format!(
        "{{'descr': '<{kind}{bytes}', 'fortran_order': False, 'shape': ({count}, {columns})}}\n"
    );
    let length = (fields.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\0", &length[..], fields.as_bytes()].concat()
}

pub(super) struct Array<I> {
    values: I,
    ready: Cursor<Vec<u8>>,
    /// Whether one header counts all values. Otherwise each batch is an array of its own.
    is_counted: bool,
    /// In bytes, if the iterator knows it.
    pub length: Option<u64>,
}

impl<I: Iterator<Item: Value>> Array<I> {
    pub fn new(values: I) -> Self {
        let count = match values.size_hint() {
            (ENDLESS.., _) => Some(ENDLESS),
            (least, most) => most.filter(|&most| most == least),
        };
        let start = count.map(header::<I::Item>).unwrap_or_default();
        let (_, bytes, columns) = I::Item::TYPE;
        let length = |count: usize| (start.len() + count * bytes * columns) as u64;
        Self {
            values,
            is_counted: count.is_some(),
            length: count.filter(|&count| count < ENDLESS).map(length),
            ready: Cursor::new(start),
        }
    }
}

impl<I: Iterator<Item: Value>> Read for Array<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            let batch = self.values.by_ref().take(BATCH);
            let count = batch.map(|value| value.write(&mut bytes)).count();
            if !self.is_counted && count > 0 {
                bytes.splice(..0, header::<I::Item>(count));
            }
            self.ready = Cursor::new(bytes);
        }
        self.ready.read(buffer)
    }
}

//! Where a stream's outputs lie in its bytes, and streams that are made of the outputs of several.

/// The outputs are consecutive fields of the packed stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// 1 to 64.
    pub bits: u32,
    /// Only for whole bytes.
    pub is_little_endian: bool,
}

/// The 128 bits from bit `at` on, with zeros past the end.
#[inline]
pub(super) fn bits_at(bytes: &[u8], at: usize) -> u128 {
    let (rest, shift) = (&bytes[at / 8..], at % 8);
    let mut padded = [0; 17];
    let [high @ .., low] = match rest.first_chunk::<17>() {
        Some(&whole) => whole,
        None => {
            padded[..rest.len()].copy_from_slice(rest);
            padded
        }
    };
    u128::from_be_bytes(high) << shift | u128::from(low) >> (8 - shift)
}

/// The first `unit` bytes of every stream, then the next, and so on for `count` of them.
pub fn interleave(streams: &[Vec<u8>], unit: usize, count: usize) -> Vec<u8> {
    let whole = |stream: &Vec<u8>| (stream.len() / unit).min(count);
    let mut mixed = Vec::with_capacity(unit * streams.iter().map(whole).sum::<usize>());
    for index in 0..streams.iter().map(whole).max().unwrap_or(0) {
        let units = streams.iter();
        let units = units.filter_map(|stream| stream.get(index * unit..(index + 1) * unit));
        units.for_each(|unit| mixed.extend_from_slice(unit));
    }
    mixed
}

impl Layout {
    /// Fields that are packed top bit first, as decoded samples are.
    pub fn packed(bits: u32) -> Self {
        Self {
            bits,
            is_little_endian: false,
        }
    }

    /// The number of whole outputs in `stream`.
    pub fn count(self, stream: &[u8]) -> usize {
        stream.len() * 8 / self.bits as usize
    }

    pub(super) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Turns a field into its value, and back.
    #[inline]
    fn swap(self, field: u64) -> u64 {
        match self.is_little_endian {
            true => field.swap_bytes() >> (64 - self.bits),
            false => field,
        }
    }

    /// The output number `index`, from 0.
    #[inline]
    pub fn output(self, stream: &[u8], index: usize) -> Option<u64> {
        let at = index * self.bits as usize;
        (at + self.bits as usize <= stream.len() * 8)
            .then(|| self.swap((bits_at(stream, at) >> (128 - self.bits)) as u64))
    }

    /// A stream of these outputs, less a last partial byte.
    fn stream(self, outputs: impl Iterator<Item = u64>) -> Vec<u8> {
        let (mut bytes, mut waiting, mut count) = (Vec::new(), 0u128, 0);
        outputs.for_each(|output| {
            waiting = waiting << self.bits | u128::from(self.swap(output & self.mask()));
            count += self.bits;
            if count >= 64 {
                count -= 64;
                bytes.extend_from_slice(&((waiting >> count) as u64).to_be_bytes());
            }
        });
        bytes.extend((1..=count / 8).map(|byte| (waiting >> (count - 8 * byte)) as u8));
        bytes
    }

    /// The first output of every stream, then the second, and so on for `outputs` of them.
    pub fn across(self, streams: &[Vec<u8>], outputs: usize) -> Vec<u8> {
        if self.bits.is_multiple_of(8) {
            return interleave(streams, self.bits as usize / 8, outputs);
        }
        let longest = streams.iter().map(|stream| self.count(stream)).max();
        let row = |index| streams.iter().filter_map(move |it| self.output(it, index));
        self.stream((0..outputs.min(longest.unwrap_or(0))).flat_map(row))
    }

    /// Up to `outputs` of the first stream, each combined with that of the second, then the same for
    /// the second and third, and so on. Of independent uniform streams, differences and XORs are
    /// uniform too, since the first stream and they give back all the others.
    pub fn neighbours(
        self,
        streams: &[Vec<u8>],
        outputs: usize,
        combine: fn(u64, u64) -> u64,
    ) -> Vec<u8> {
        self.stream(streams.windows(2).flat_map(|pair| {
            (0..outputs).map_while(move |index| {
                Some(combine(
                    self.output(&pair[1], index)?,
                    self.output(&pair[0], index)?,
                ))
            })
        }))
    }

    /// One of the `columns` of a table that is stored row by row.
    pub fn column(self, table: &[u8], column: usize, columns: usize) -> Vec<u8> {
        let cells = (column..).step_by(columns);
        self.stream(cells.map_while(|index| self.output(table, index)))
    }
}

//! The words that `deep` is given in place of the packed bits, one for each value.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use randlab_values::{Coding, Plain};

/// Words wait here until the first packed bit of their values is handed out, so that a limit on the
/// bytes limits both alike.
#[derive(Default)]
pub struct Words {
    bytes: Vec<u8>,
    /// How many of `bytes` have been taken, and how many came before them.
    taken: usize,
    dropped: u64,
    /// The bits that the values have been packed in, and the number of values.
    pub packed_bits: u64,
    pub count: u64,
    /// Offsets in the packed stream, each with that of the first word whose value begins there.
    marks: VecDeque<(u64, u64)>,
    /// If set, each value stands in place of its word.
    pub plain: Option<Plain>,
}

impl Words {
    /// Adds the word of a value whose bits are yet to be packed.
    #[inline]
    pub fn push(&mut self, word: u64, bytes: usize) {
        let (start, length) = (self.packed_bits / 8, self.bytes.len());
        if self.marks.back().is_none_or(|mark| mark.0 < start) {
            self.marks.push_back((start, self.dropped + length as u64));
        }
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(length + bytes);
        self.count += 1;
    }

    /// The same for a value that should be uniform.
    #[inline]
    pub fn push_value(&mut self, value: u64, coding: &Coding) {
        let word = (self.plain).map_or_else(|| coding.word(value, self.count), |_| value);
        self.push(word, coding.word_bytes());
    }

    /// What to push for a real number, if that is not its word.
    #[inline]
    pub fn plain_double(&self, value: f64) -> Option<u64> {
        self.plain.map(|_| value.to_bits())
    }

    /// The words of all values that begin before this offset in the packed stream.
    pub fn take(&mut self, before: u64) -> &[u8] {
        if 2 * self.taken >= self.bytes.len() {
            self.bytes.drain(..self.taken);
            self.dropped += std::mem::take(&mut self.taken) as u64;
        }
        self.marks
            .drain(..self.marks.partition_point(|mark| mark.0 < before));
        let end =
            (self.marks.front()).map_or(self.bytes.len(), |mark| (mark.1 - self.dropped) as usize);
        let end = (self.plain).map_or(end, |plain| end - (end - self.taken) % plain.row_bytes());
        &self.bytes[std::mem::replace(&mut self.taken, end)..end]
    }
}

/// The file that holds the words of the packed stream in the file `packed`.
pub fn beside(packed: &Path) -> PathBuf {
    packed.with_extension("words")
}

/// The words of a stream's stored start.
pub struct StoredWords {
    file: fs_err::File,
    length: u64,
    given: u64,
}

impl StoredWords {
    pub fn open(packed: &Path) -> io::Result<Self> {
        let file = fs_err::File::open(beside(packed))?;
        let length = file.metadata()?.len();
        Ok(Self {
            file,
            length,
            given: 0,
        })
    }

    /// Puts in `out` the next of them, up to the share of them that `offset` is of the `stored` bytes.
    pub(crate) fn read_to(
        &mut self,
        offset: u64,
        stored: u64,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let end = match offset < stored {
            true => {
                (u128::from(self.length) * u128::from(offset) / u128::from(stored)) as u64 / 8 * 8
            }
            false => self.length,
        };
        out.resize((end - std::mem::replace(&mut self.given, end)) as usize, 0);
        self.file.read_exact(out)
    }
}

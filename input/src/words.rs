//! The words that `deep` is given in place of the packed bits, one for each value.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use randlab_values::{Coding, Plain};

/// So many values fit the nearest cache.
const MOST_WAITING: usize = 1024;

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
    /// The least number of packed bits that makes a new mark.
    next_mark: u64,
    /// The latest values, whose words are made many at a time.
    waiting: Vec<u64>,
    coding: Option<Coding>,
}

impl Words {
    /// Counts values whose bits are yet to be packed.
    #[inline]
    fn mark(&mut self, values: usize, word_bytes: usize) {
        if self.packed_bits >= self.next_mark {
            let start = self.packed_bits / 8;
            self.marks
                .push_back((start, self.count * word_bytes as u64));
            self.next_mark = 8 * (start + 1);
        }
        self.count += values as u64;
    }

    /// Adds the word of one such value.
    #[inline]
    pub fn push(&mut self, word: u64, bytes: usize) {
        self.mark(1, bytes);
        let length = self.bytes.len();
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(length + bytes);
    }

    /// The same for a value that should be uniform.
    #[inline]
    pub fn push_value(&mut self, value: u64, coding: &Coding) {
        self.push_values(&[value], coding);
    }

    /// The same for values whose bits are to be packed together.
    #[inline(always)]
    pub fn push_values(&mut self, values: &[u64], coding: &Coding) {
        if self.plain.is_some() {
            return (values.iter()).for_each(|&value| self.push(value, coding.word_bytes()));
        }
        self.mark(values.len(), coding.word_bytes());
        self.waiting.extend_from_slice(values);
        self.coding.get_or_insert(*coding);
        if self.waiting.len() >= MOST_WAITING {
            self.write_waiting();
        }
    }

    /// What to push for a real number, if that is not its word.
    #[inline]
    pub fn plain_double(&self, value: f64) -> Option<u64> {
        self.plain.map(|_| value.to_bits())
    }

    fn write_waiting(&mut self) {
        if let Some(coding) = self.coding {
            let first = self.count - self.waiting.len() as u64;
            coding.write(&self.waiting, first, &mut self.bytes);
            self.waiting.clear();
        }
    }

    /// The words of all values that begin before this offset in the packed stream.
    pub fn take(&mut self, before: u64) -> &[u8] {
        self.write_waiting();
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

//! Gives PractRand the source's own words.
//!
//! It tests the low bits of each word more closely, and reads words in the machine's byte order.

use std::io::{self, BufRead, Read};

use randlab_schema::ByteOrder;

use crate::Word;

/// PractRand's name for its standard input, with the size of a word if that is known.
pub(super) fn stdin_name(word: Option<Word>) -> String {
    word.map_or("stdin".to_owned(), |word| format!("stdin{}", word.bits))
}

/// `input`, with each word in the machine's byte order.
pub(super) fn in_native_order(
    input: Box<dyn BufRead + Send>,
    word: Option<Word>,
) -> Box<dyn Read + Send> {
    match word {
        Some(word) if (word.byte_order == ByteOrder::Big) != cfg!(target_endian = "big") => {
            Box::new(Swapped {
                input,
                word_bytes: word.bits as usize / 8,
                buffer: Vec::new(),
                ready: 0..0,
            })
        }
        _ => input,
    }
}

/// Reverses the bytes of each word. A last, partial word is dropped.
struct Swapped<R> {
    input: R,
    word_bytes: usize,
    /// Swapped words, then the start of a word whose end has not yet been read.
    buffer: Vec<u8>,
    /// The swapped bytes that have not been handed out.
    ready: std::ops::Range<usize>,
}

impl<R: BufRead> Read for Swapped<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            let more = self.input.fill_buf()?;
            if more.is_empty() {
                return Ok(0);
            }
            self.buffer.drain(..self.ready.end);
            self.buffer.extend_from_slice(more);
            let length = more.len();
            self.input.consume(length);
            self.ready = 0..self.buffer.len() / self.word_bytes * self.word_bytes;
            (self.buffer.chunks_exact_mut(self.word_bytes)).for_each(<[u8]>::reverse);
        }
        let count = (&self.buffer[self.ready.clone()]).read(output)?;
        self.ready.start += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_whole_however_the_input_is_cut() {
        let words: Vec<u32> = (0..100).map(|at| at * 0x0101_0203).collect();
        let big = Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()).chain([9]));
        let word = Some(Word {
            bits: 32,
            byte_order: ByteOrder::Big,
        });
        let native = Vec::from_iter(words.iter().flat_map(|word| word.to_ne_bytes()));
        for piece in [1, 3, 4, 7, 1000] {
            let input = io::BufReader::with_capacity(piece, io::Cursor::new(big.clone()));
            let mut fed = Vec::new();
            in_native_order(Box::new(input), word)
                .read_to_end(&mut fed)
                .unwrap();
            assert_eq!(fed[..400], native, "{piece}");
        }
    }
}

//! A few live streams as one, a word from each in turn, for as long as the suites read.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::Instant;

use anyhow::Result;
use randlab_input::{Asked, Decoding, Input, fault};
use randlab_system::Monitor;

use super::set::{Mix, StreamSet};

/// The word that streams are interleaved by unless `--word-size` says otherwise. It holds a whole
/// number of any narrower words.
const DEFAULT_WORD_BITS: u32 = 64;

/// It ends with the first of the streams. `decoded` says how their decoded bytes are read.
pub fn open(
    set: &StreamSet<'_>,
    decoded: &Decoding,
    asked: Asked,
    monitor: &Monitor,
) -> Result<Input> {
    let monitor = monitor.child();
    // Each stream's own run has already said how it is read.
    let quiet = Monitor::new(monitor.cancel.clone(), drop);
    let start = Instant::now();
    let inputs = (0..set.len()).map(|index| set.open(index, asked, &quiet));
    let reader = Box::new(Interleaved {
        inputs: inputs.collect::<Result<_>>()?,
        word_bytes: decoded.word_size.unwrap_or(DEFAULT_WORD_BITS) as usize / 8,
        ready: VecDeque::new(),
        ended: false,
        fault: None,
    });
    // The streams' own clocks have run while they were opened, and must not run out first.
    let time = asked.time.map(|time| time.saturating_sub(start.elapsed()));
    let asked = Asked { time, ..asked };
    let name = Mix::Interleaved.to_string();
    let input = Input::from_reader(&name, reader, None, decoded, asked, &monitor)?;
    Ok(input.stopped_by(monitor.cancel))
}

struct Interleaved {
    inputs: Vec<Input>,
    word_bytes: usize,
    ready: VecDeque<u8>,
    ended: bool,
    /// Why a stream ended, to be told after the words that came before.
    fault: Option<String>,
}

impl Interleaved {
    fn refill(&mut self) -> Result<()> {
        /// What is taken from each stream at a time: a quarter of a usual pipe.
        const PIECE: usize = 16 << 10;
        let mut pieces = Vec::new();
        for input in &mut self.inputs {
            let mut piece = Vec::with_capacity(PIECE);
            input.read(input.bytes() + PIECE as u64, |bytes, bits| {
                piece.write_all(&bytes[..bits / 8])
            })?;
            if piece.len() < PIECE {
                self.ended = true;
                // Whether all together are too short is for their own reader to say.
                let end = input.record()?.end;
                let is_short = end.ending.is_only_short();
                self.fault = self.fault.take().or(fault(&end).filter(|_| !is_short));
            }
            pieces.push(piece);
        }
        let (word, words) = (
            self.word_bytes,
            pieces.iter().map(Vec::len).min().unwrap_or(0) / self.word_bytes,
        );
        let mut mixed = Vec::with_capacity(words * word * pieces.len());
        for start in (0..words * word).step_by(word) {
            pieces
                .iter()
                .for_each(|piece| mixed.extend_from_slice(&piece[start..start + word]));
        }
        self.ready = mixed.into();
        Ok(())
    }
}

impl Read for Interleaved {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.is_empty() && !self.ended {
            self.refill()
                .map_err(|error| io::Error::other(format!("{error:#}")))?;
        }
        match self.fault.take_if(|_| self.ready.is_empty()) {
            Some(fault) => Err(io::Error::other(fault)),
            None => self.ready.read(buffer),
        }
    }
}

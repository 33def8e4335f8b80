//! A few live streams as one, a word or a row of values from each in turn, for as long as the suites read.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::Instant;

use anyhow::Result;
use randlab_deep::streams::interleave;
use randlab_input::{Asked, Input, fault};
use randlab_system::Monitor;

use super::set::{Mix, StreamSet};
use super::shape::{Length, Shape};

/// The word that streams are interleaved by unless `--word-size` says otherwise. It holds a whole
/// number of any narrower words.
const DEFAULT_WORD_BITS: u32 = 64;

/// It ends with the first of the streams.
pub fn open(set: &StreamSet<'_>, shape: &Shape, asked: Asked, monitor: &Monitor) -> Result<Input> {
    let monitor = monitor.child();
    // Each stream's own run has already said how it is read.
    let quiet = Monitor::new(monitor.cancel.clone(), drop);
    let start = Instant::now();
    let inputs = (0..set.len()).map(|index| set.open(index, asked, &quiet));
    let word_bits = shape.decoding.word_size.unwrap_or(DEFAULT_WORD_BITS);
    let reader = Box::new(Interleaved {
        inputs: inputs.collect::<Result<_>>()?,
        shape: shape.clone(),
        unit: shape.row_bytes().unwrap_or(word_bits as usize / 8),
        waiting: vec![Vec::new(); set.len()],
        ready: VecDeque::new(),
        ended: false,
        fault: None,
    });
    // The streams' own clocks have run while they were opened, and must not run out first.
    let time = asked.time.map(|time| time.saturating_sub(start.elapsed()));
    let asked = Asked { time, ..asked };
    let name = Mix::Interleaved.to_string();
    let input = shape.open(&name, (reader, None), asked, &monitor)?;
    Ok(input.stopped_by(monitor.cancel))
}

struct Interleaved {
    inputs: Vec<Input>,
    shape: Shape,
    /// The bytes that are taken from each stream in its turn.
    unit: usize,
    /// What each has given and has yet to be mixed. Equal packed lengths hold unequal numbers of values.
    waiting: Vec<Vec<u8>>,
    ready: VecDeque<u8>,
    ended: bool,
    /// Why a stream ended, to be told after the words that came before.
    fault: Option<String>,
}

impl Interleaved {
    fn refill(&mut self) -> Result<()> {
        /// What is taken from each stream at a time: a quarter of a usual pipe.
        const PIECE: u64 = 16 << 10;
        for (input, waiting) in self.inputs.iter_mut().zip(&mut self.waiting) {
            while waiting.len() < self.unit {
                let until = input.bytes() + PIECE;
                let take = &mut |bytes: &[u8]| waiting.write_all(bytes);
                if self.shape.read(input, Length::of_packed(until), take)? < until {
                    // Whether all together are too short is for their own reader to say.
                    let end = input.record()?.end;
                    let is_short = end.ending.is_only_short();
                    self.fault = self.fault.take().or(fault(&end).filter(|_| !is_short));
                    break;
                }
            }
        }
        let count = self.waiting.iter().map(Vec::len).min().unwrap_or(0) / self.unit;
        self.ready = interleave(&self.waiting, self.unit, count).into();
        self.ended = count == 0 || self.fault.is_some();
        for waiting in &mut self.waiting {
            waiting.drain(..count * self.unit);
        }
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

//! `--seeds`: one generator's streams for several seeds, alone and interleaved word by word.
//!
//! Streams that are sound alone may be related to each other. Interleaved, such a relation lies
//! within one stream, where the suites can find it.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read, Write};

use anyhow::{Result, bail, ensure};
use randlab_input::{Decoding, Input, Origin, fault};
use randlab_schema::Format;
use randlab_system::Monitor;

use crate::request::{Request, SEED};

/// The word that streams are interleaved by unless `--word-size` says otherwise. It holds a whole
/// number of any narrower words.
const DEFAULT_WORD_BITS: u32 = 64;

/// The name of the run on all streams together.
pub const INTERLEAVED: &str = "interleaved";

/// Each seed and its generator. None without `--seeds`.
pub fn generators(request: &Request) -> Result<Vec<(u64, Origin)>> {
    let seeds = &request.seeds;
    let command = match request.inputs.as_slice() {
        _ if seeds.is_empty() => return Ok(Vec::new()),
        [Origin::Generator(command)] if command.contains(SEED) => command,
        _ => bail!("`--seeds` needs one input, a `--generator` with `{SEED}` where the seed goes"),
    };
    ensure!(
        BTreeSet::from_iter(seeds).len() == seeds.len(),
        "`--seeds` names a seed twice"
    );
    let generator = |&seed: &u64| {
        (
            seed,
            Origin::Generator(command.replace(SEED, &seed.to_string())),
        )
    };
    Ok(seeds.iter().map(generator).collect())
}

/// A word from each seed's decoded stream in turn, until the first of them ends.
pub fn open_interleaved(request: &Request, monitor: &Monitor) -> Result<Input> {
    let monitor = monitor.child();
    // Each seed's own run has already said how its output is read.
    let quiet = Monitor::new(monitor.cancel.clone(), drop);
    let open = |(_, origin)| {
        let origin = request.locate(&origin);
        Input::open(&origin, &request.decoding, request.asked(), &quiet).map(Input::unhashed)
    };
    let inputs: Vec<Input> = generators(request)?
        .into_iter()
        .map(open)
        .collect::<Result<_>>()?;
    let word = inputs.first().and_then(Input::word);
    let decoding = Decoding {
        format: Some(Format::Raw),
        bit_width: inputs.first().map(Input::bit_width),
        word_size: word.map(|(bits, _)| bits),
        byte_order: word.map(|(_, order)| order),
        ..Decoding::default()
    };
    let word_bytes = decoding.word_size.unwrap_or(DEFAULT_WORD_BITS) as usize / 8;
    let reader = Interleaved {
        inputs,
        word_bytes,
        ready: VecDeque::new(),
        ended: false,
        fault: None,
    };
    let (reader, asked) = (Box::new(reader), request.asked());
    let input = Input::from_reader(INTERLEAVED, reader, None, &decoding, asked, &monitor)?;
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

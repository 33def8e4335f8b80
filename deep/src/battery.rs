//! The battery on one input: on its packed bits, on the words of its values, or on both.
//!
//! Words keep each value whole, which packing does not. But hardware's faults lie in the packed
//! bits, and a rule in the lowest bit of a die is lost in its word. Where two streams are tested,
//! each has half of the error budget.

use randlab_schema::text::counted;
use randlab_schema::{Block, ValueKind, ValueModel};
use randlab_values::{Coding, Unpacker};
use serde::{Deserialize, Serialize};

use crate::engine::Deep;
use crate::finding::Kind;
use crate::ledger::End;
use crate::options::Options;
use crate::state::{self, Unusable};
use crate::stats::{Checkpoint, Stats, TestResult};
use crate::word::WordSize;

/// The words of this many packed samples are made at a time.
const SAMPLES_AT_ONCE: usize = 1 << 18;

/// Where each of the two streams comes from.
#[derive(Clone, Copy, PartialEq)]
enum Streams {
    /// Whole bytes or words: only the packed bits.
    Packed,
    /// Samples of another width: the packed bits, and words made of them here.
    Samples,
    /// Only the words that the input made.
    Words,
    /// Those, and the packed bits, which hold the same values as they are.
    WordsAndPacked,
    /// Those, and the lowest bit of each value.
    WordsAndLowest,
}

pub struct Battery {
    streams: Streams,
    coding: Coding,
    words: Option<Deep>,
    bits: Option<Deep>,
    progress: Progress,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    packed_bytes: u64,
    word_bytes: u64,
    /// Packed bytes that do not yet hold eight whole samples, or lowest bits that fill no byte.
    held: Vec<u8>,
}

impl Streams {
    fn of(options: &Options) -> Self {
        let Some(ValueModel { kind, .. }) = &options.values else {
            let is_whole = options.bit_width.is_power_of_two() || options.bit_width > 64;
            return if is_whole {
                Self::Packed
            } else {
                Self::Samples
            };
        };
        let size = Coding::of(kind).size;
        match kind {
            ValueKind::Range(_) | ValueKind::Tokens { .. } if size.is_power_of_two() => {
                Self::WordsAndPacked
            }
            ValueKind::Range(_) if size.is_multiple_of(2) => Self::WordsAndLowest,
            _ => Self::Words,
        }
    }
}

impl Battery {
    pub fn new(options: Options) -> Self {
        let made = Self::build(options, |options| Ok(Deep::new(options)));
        made.expect("only a saved state can be unusable")
    }

    pub fn restore(options: Options, mut state: &[u8]) -> Result<Self, Unusable> {
        let progress = state::read(&mut state)?;
        let battery = Self::build(options, |options| {
            Deep::restore(options, &state::read::<serde_bytes::ByteBuf>(&mut state)?)
        })?;
        Ok(Self {
            progress,
            ..battery
        })
    }

    fn build(
        options: Options,
        mut engine: impl FnMut(Options) -> Result<Deep, Unusable>,
    ) -> Result<Self, Unusable> {
        let streams = Streams::of(&options);
        let coding = match &options.values {
            Some(model) => Coding::of(&model.kind),
            None => Coding::uniform(1 << options.bit_width.min(64)),
        };
        // The bytes of a UUID may have been cut from words of any size.
        let are_bytes = matches!(
            options.values,
            Some(ValueModel {
                kind: ValueKind::Uuids,
                ..
            })
        );
        let of_words = Options {
            word_size: WordSize::from_bits(coding.word_bits).filter(|_| !are_bytes),
            value_bits: (!are_bytes).then_some(coding.value_bits),
            bit_width: coding.word_bits,
            ..options.clone()
        };
        let of_bits = match streams {
            // Bits of so many different values make no wider word.
            Streams::WordsAndLowest => Options {
                word_size: Some(WordSize::Bits8),
                bit_width: 1,
                values: None,
                ..options
            },
            _ => Options {
                values: None,
                ..options
            },
        };
        let mut words = (streams != Streams::Packed)
            .then(|| engine(of_words))
            .transpose()?;
        let mut bits = (streams != Streams::Words)
            .then(|| engine(of_bits))
            .transpose()?;
        if let (Some(words), Some(bits)) = (&mut words, &mut bits) {
            let tests = [&*words, &*bits].map(|engine| engine.stats().tests.len().max(1) as f64);
            (words.share, bits.share) = (0.5, 0.5 * tests[1] / tests[0]);
        }
        let progress = Progress::default();
        Ok(Self {
            streams,
            coding,
            words,
            bits,
            progress,
        })
    }

    /// Takes the part of `block` that it has not had yet and that lies before the offset `until`.
    pub fn feed(&mut self, block: &Block, until: u64) {
        let length = (until.clamp(block.offset, block.end()) - block.offset) as usize;
        let had = self.progress.packed_bytes.saturating_sub(block.offset) as usize;
        let packed = &block[had.min(length)..length];
        self.progress.packed_bytes += packed.len() as u64;
        if let Some(bits) = self
            .bits
            .as_mut()
            .filter(|_| self.streams != Streams::WordsAndLowest)
        {
            bits.feed(packed);
        }
        if self.streams == Streams::Samples {
            let width = self.coding.value_bits as usize;
            (packed.chunks(width * SAMPLES_AT_ONCE / 8)).for_each(|piece| self.feed_samples(piece));
        } else {
            let (count, size) = (
                block.words.len() / self.coding.word_bytes(),
                self.coding.word_bytes(),
            );
            let wanted = if length < block.len() {
                count * length / block.len()
            } else {
                count
            };
            self.feed_words(block.words_offset, &block.words[..wanted * size]);
        }
    }

    fn feed_samples(&mut self, packed: &[u8]) {
        let (width, size) = (self.coding.value_bits, self.coding.word_bytes() as u64);
        let held = &mut self.progress.held;
        let first = self.progress.word_bytes / size - 8 * held.len() as u64 / u64::from(width);
        held.extend_from_slice(packed);
        let mut words = Vec::new();
        (self.coding).write(&Unpacker::new(width, 0).unpack(held), first, &mut words);
        held.drain(..held.len() - held.len() % width as usize);
        self.feed_words(first * size, &words);
    }

    fn feed_words(&mut self, offset: u64, words: &[u8]) {
        let had = self.progress.word_bytes.saturating_sub(offset) as usize;
        let (Some(engine), Some(words)) = (&mut self.words, words.get(had..)) else {
            return;
        };
        engine.feed(words);
        if let Some(bits) = self
            .bits
            .as_mut()
            .filter(|_| self.streams == Streams::WordsAndLowest)
        {
            let (first, held) = (
                self.progress.word_bytes / self.coding.word_bytes() as u64,
                &mut self.progress.held,
            );
            held.extend(
                self.coding
                    .values(words, first)
                    .iter()
                    .map(|value| *value as u8 & 1),
            );
            let byte = |eight: &[u8]| eight.iter().fold(0, |byte, bit| byte << 1 | bit);
            bits.feed(&Vec::from_iter(held.chunks_exact(8).map(byte)));
            held.drain(..held.len() / 8 * 8);
        }
        self.progress.word_bytes += words.len() as u64;
    }

    fn engines(&self) -> impl Iterator<Item = &Deep> {
        self.words.iter().chain(&self.bits)
    }

    /// Whether further bytes would be ignored.
    pub fn has_seen_enough(&self) -> bool {
        self.engines().any(Deep::has_seen_enough)
    }

    /// The results up to the latest checkpoint, with all lengths in packed bytes.
    pub fn stats(&self) -> Stats {
        self.merge([&self.words, &self.bits].map(|engine| Some(engine.as_ref()?.stats().clone())))
    }

    pub fn save(&self) -> Vec<u8> {
        self.seal(self.engines().map(Deep::save))
    }

    pub fn finish(mut self) -> Stats {
        let all = [self.words.take(), self.bits.take()].map(|engine| engine.map(Deep::finish));
        self.merge(all)
    }

    /// See [`Deep::finish_and_save`].
    pub fn finish_and_save(mut self, end: End) -> (Stats, Vec<u8>) {
        let mut states = Vec::new();
        let all = [self.words.take(), self.bits.take()].map(|engine| {
            let (stats, state) = engine?.finish_and_save(end);
            states.push(state);
            Some(stats)
        });
        (self.merge(all), self.seal(states.into_iter()))
    }

    fn seal(&self, states: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
        let mut out = Vec::new();
        state::write(&mut out, &self.progress);
        states.for_each(|state| state::write(&mut out, &serde_bytes::Bytes::new(&state)));
        out
    }

    fn merge(&self, [words, bits]: [Option<Stats>; 2]) -> Stats {
        let Some(mut words) = words else {
            return bits.unwrap_or_default();
        };
        let Progress {
            packed_bytes,
            word_bytes,
            ..
        } = self.progress;
        let made_of = format!(
            "For this test each value was made into one {}-bit word, whose top {} it decides.",
            self.coding.word_bits,
            counted(self.coding.value_bits.into(), "bit")
        );
        restate(&mut words, word_bytes, packed_bytes, &made_of);
        let Some(mut bits) = bits else { return words };
        if self.streams == Streams::WordsAndLowest {
            let made_of = "This test saw only the lowest bit of each value, eight to a byte.";
            restate(
                &mut bits,
                word_bytes / self.coding.word_bytes() as u64 / 8,
                packed_bytes,
                made_of,
            );
        }
        // Each engine allowed for its own tests, and the whole allows for those of the words.
        let factor = bits.tests.len() as f64 / words.tests.len() as f64;
        for result in &mut words.tests {
            let other = bits.tests.iter().find(|other| other.test == result.test);
            if let Some((other, log10_p)) =
                other.and_then(|other| Some((other, other.log10_p?.times(factor))))
            {
                let read_bytes = result.read_bytes.max(other.read_bytes);
                if result.log10_p.is_none_or(|own| log10_p < own) {
                    *result = TestResult {
                        log10_p: Some(log10_p),
                        ..*other
                    };
                }
                result.read_bytes = read_bytes;
            }
        }
        let failed_at_bytes = words
            .failed_at_bytes
            .into_iter()
            .chain(bits.failed_at_bytes)
            .min();
        let (tests, tested_bytes) = (
            words.tests.clone(),
            words.tested_bytes.max(bits.tested_bytes),
        );
        // Samples are named by their packed bits, and other values by their words.
        let [first, second] = if self.streams == Streams::Samples {
            [bits, words]
        } else {
            [words, bits]
        };
        let mut checkpoints = first.checkpoints;
        if first.failed_at_bytes.is_none() {
            checkpoints.extend(
                second
                    .checkpoints
                    .into_iter()
                    .filter(|each: &Checkpoint| each.failed),
            );
            checkpoints.sort_by_key(|checkpoint| checkpoint.bytes);
        }
        let causes = if first.causes.is_empty() {
            second.causes
        } else {
            first.causes
        };
        Stats {
            tested_bytes,
            failed_at_bytes,
            tests,
            checkpoints,
            causes,
            pictures: [first.pictures, second.pictures].concat(),
        }
    }
}

/// Turns lengths in a stream of `own` bytes into those of the `packed` bytes that it stands for, and
/// tells of a finding about its bytes what they were `made_of`.
fn restate(stats: &mut Stats, own: u64, packed: u64, made_of: &str) {
    let scale = |bytes: &mut u64| {
        *bytes = (u128::from(*bytes) * u128::from(packed)).div_ceil(own.max(1).into()) as u64;
    };
    let results = stats
        .tests
        .iter_mut()
        .flat_map(|each| [&mut each.at_bytes, &mut each.read_bytes]);
    let checkpoints = stats.checkpoints.iter_mut().map(|each| &mut each.bytes);
    let ends = stats
        .failed_at_bytes
        .iter_mut()
        .chain([&mut stats.tested_bytes]);
    results.chain(checkpoints).chain(ends).for_each(scale);
    for cause in &mut stats.causes {
        if !cause.test.is_of_values() || matches!(cause.finding.kind, Kind::Gross { .. }) {
            cause.finding.add(made_of);
        }
    }
}

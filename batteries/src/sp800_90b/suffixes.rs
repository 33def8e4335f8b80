//! The LCP array: how many symbols each suffix shares with the one before it in sorted order.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use libsais::{LibsaisError, SuffixArrayConstruction};

use super::samples::{Sequence, pack};
use super::{CHECK_INTERVAL, Error, sorting};
use crate::Control;
use crate::simd::vectorized;

/// One suffix in this many is measured first, which gives a lower bound for those after it. A
/// wider spacing takes less memory and more comparisons; the result is the same.
const SPACING: usize = 64;

/// The starts of so many suffixes are fetched in a loop of their own, where cache misses overlap.
const MEASURED_TOGETHER: usize = 2048;

/// The shared lengths by rank; 0 for the first.
pub fn shared_lengths(sequence: &Sequence, control: &dyn Control) -> Result<Vec<i32>, Error> {
    let (Sequence { symbols, counts }, text) = (sequence, Packed::new(sequence));
    // The quick sort takes no text with long repeats, so its suffixes need no lower bounds.
    if let Some(ranked) = sorting::suffixes(symbols, symbols.len(), counts, control)? {
        return measure(ranked, &text, |_| 0, control);
    }
    let ranked = sort(symbols, control)?;
    let spaced = spaced_lengths(&ranked, &text);
    let known = |suffix| (spaced[suffix / SPACING] as usize).saturating_sub(suffix % SPACING);
    measure(ranked, &text, known, control)
}

/// Replaces each suffix by the length that it shares, of which `known` is a lower bound.
fn measure(
    mut ranked: Vec<i32>,
    text: &Packed,
    known: impl Fn(usize) -> usize,
    control: &dyn Control,
) -> Result<Vec<i32>, Error> {
    let (mut before, mut earlier, mut windows) = (text.symbols, 0, Vec::new());
    for chunk in ranked.chunks_mut(MEASURED_TOGETHER) {
        control.check()?;
        windows.clear();
        windows.extend(chunk.iter().map(|&suffix| text.window(suffix as usize)));
        vectorized!(|| for (entry, &window) in chunk.iter_mut().zip(&windows) {
            let suffix = *entry as usize;
            let shared = match (window ^ earlier).leading_zeros() {
                same @ ..Packed::WINDOW => (same >> text.log_bits) as usize,
                _ => text.shared(suffix, before, known(suffix)),
            };
            *entry = shared.min(text.symbols - suffix.max(before)) as i32;
            (before, earlier) = (suffix, window);
        });
    }
    Ok(ranked)
}

/// The shared length of every [`SPACING`]th suffix of the text.
///
/// This is the sparse method of Kärkkäinen, Manzini and Puglisi. Its table is far smaller than
/// the suffix array, so that a long input does not cost a cache miss for each suffix.
fn spaced_lengths(ranked: &[i32], text: &Packed) -> Vec<u32> {
    // First the suffix ranked before each spaced one, and then the length that the two share.
    let mut spaced = vec![text.symbols as u32; text.symbols.div_ceil(SPACING)];
    for pair in ranked.windows(2) {
        if (pair[1] as usize).is_multiple_of(SPACING) {
            spaced[pair[1] as usize / SPACING] = pair[0] as u32;
        }
    }
    // Dropping a suffix's first symbol costs it at most one of those that it shares.
    let mut known = 0;
    for (index, entry) in spaced.iter_mut().enumerate() {
        let shared = text.shared(index * SPACING, *entry as usize, known);
        (*entry, known) = (shared as u32, shared.saturating_sub(SPACING));
    }
    spaced
}

/// Where each suffix starts, in sorted order, for any text.
fn sort(symbols: &[u8], control: &dyn Control) -> Result<Vec<i32>, Error> {
    const TASK: &str = "sorting suffixes";

    let text = symbols.to_vec();
    let sort = move || -> Result<Vec<i32>, LibsaisError> {
        let construction = SuffixArrayConstruction::for_text(&text).in_owned_buffer32();
        Ok(construction.single_threaded().run()?.into_vec())
    };
    // The library cannot be interrupted, so a long text gets a thread that can be left behind.
    if symbols.len() <= CHECK_INTERVAL {
        return sort().map_err(|error| Error::library(TASK, error));
    }
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || sender.send(sort()))
        .map_err(|error| Error::library(TASK, error))?;
    loop {
        control.check()?;
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok(sorted) => return sorted.map_err(|error| Error::library(TASK, error)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(Error::library(TASK, error)),
        }
    }
}

/// Symbols as a bit stream, so that many are compared at once.
struct Packed {
    /// With a word of padding.
    bytes: Vec<u8>,
    symbols: usize,
    /// A symbol takes two to this power bits.
    log_bits: u32,
}

impl Packed {
    /// The bits that a word read from any bit of a byte is sure to hold, in whole bytes.
    const WINDOW: u32 = 56;

    fn new(sequence: &Sequence) -> Self {
        let (mut bytes, log_bits) = match sequence.is_binary() {
            true => (pack(&sequence.symbols, 1), 0),
            false => (sequence.symbols.clone(), 3),
        };
        bytes.extend([0; 8]);
        let symbols = sequence.len();
        Self {
            bytes,
            symbols,
            log_bits,
        }
    }

    #[inline(always)]
    fn window(&self, symbol: usize) -> u64 {
        let bit = symbol << self.log_bits;
        let word = self.bytes[bit / 8..].first_chunk().copied();
        u64::from_be_bytes(word.unwrap_or_default()) << (bit % 8)
    }

    /// How many symbols the suffixes at `a` and `b` share, given that the first `known` are.
    #[inline(always)]
    fn shared(&self, a: usize, b: usize, mut known: usize) -> usize {
        let most = self.symbols - a.max(b);
        while known < most {
            let same = (self.window(a + known) ^ self.window(b + known)).leading_zeros();
            known += (same.min(Self::WINDOW) >> self.log_bits) as usize;
            if same < Self::WINDOW {
                break;
            }
        }
        known.min(most)
    }
}

//! Whether groups of digits are one run of bits, or numbers that each fill a sample.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::digits::{Alphabet, Digits};
use super::groups::{Base64Pieces, FixedGroups};
use super::numbers::parse;
use super::parser::Parser;
use super::syntax::{Line, tokens};
use crate::decoder::Samples;
use crate::options::{DEFAULT_WIDTH, Decoding};

/// A pattern in fewer groups than this may be chance.
const ENOUGH: usize = 32;

/// The widest number. A longer group is a line of a run.
const WIDEST: u32 = 64;

/// Lines of more digits than this were not wrapped to a length.
const LONGEST_LINE: usize = 1024;

/// The groups of digits in the head of a text.
struct Groups<'a> {
    alphabet: Alphabet,
    /// Less their prefixes, and less a last one that may only be the end of a run.
    digits: Vec<&'a [u8]>,
    all_prefixed: bool,
    one_a_line: bool,
    /// The commonest length, and whether nine in ten have it.
    usual: usize,
    is_regular: bool,
}

impl<'a> Groups<'a> {
    fn of(lines: &'a [Line], alphabet: Alphabet) -> Self {
        let bare = |token: &'a str| alphabet.digits(token.as_bytes());
        let mut digits: Vec<&[u8]> = tokens(lines).map(bare).collect();
        let all_prefixed = tokens(lines).all(|token| bare(token).len() < token.len());
        let one_a_line = digits.len() <= lines.len();
        let is_wide = |group: &&[u8]| group.len() as u32 * alphabet.bits() > WIDEST;
        if !all_prefixed || digits.iter().any(is_wide) {
            digits.pop();
        }
        let mut tallies = BTreeMap::new();
        for group in &digits {
            *tallies.entry(group.len()).or_insert(0) += 1;
        }
        let commonest = tallies.into_iter().max_by_key(|&(_, count)| count);
        let (usual, count) = commonest.unwrap_or_default();
        Self {
            alphabet,
            all_prefixed,
            one_a_line,
            usual,
            is_regular: count > 0 && count * 10 >= digits.len() * 9,
            digits,
        }
    }

    fn bits(&self, length: usize) -> u32 {
        length as u32 * self.alphabet.bits()
    }

    /// The bits of the longest, if they are numbers that lack leading zeros, as `%x`, `%02x` or
    /// Python's `bin` write them. Run together, those would lose bits.
    fn unpadded_bits(&self, width: Option<u32>) -> Option<u32> {
        // A group with a stray character says nothing of lengths; the decoder will name it.
        let is_valid = |group: &&&[u8]| group.iter().all(|&c| self.alphabet.value(c).is_some());
        let lengths = || self.digits.iter().filter(is_valid).map(|group| group.len());
        let (shortest, longest) = (lengths().min()?, lengths().max()?);
        let is_padded_beyond = |length: usize| {
            (self.digits.iter()).any(|group| group.len() > length && group[0] == b'0')
        };
        let is_numbers = self.all_prefixed
            || match self.alphabet {
                Alphabet::Hex => lengths().any(|length| length % 2 == 1),
                _ => self.digits.len() >= ENOUGH && !(self.is_regular && self.usual == 1),
            };
        let is_typo = longest > self.usual
            && is_padded_beyond(1)
            && width.is_none_or(|width| width <= self.bits(self.usual));
        (is_numbers && shortest < longest && !is_padded_beyond(shortest) && !is_typo)
            .then(|| self.bits(longest))
    }

    /// Whether each is one sample of `width` bits, though it is written with more bits or fewer.
    fn are_samples_of(&self, width: u32) -> bool {
        let bits = self.bits(self.usual);
        let fits = |group: &&[u8]| {
            parse(group, 1 << self.alphabet.bits()).is_some_and(|value| value >> width == 0)
        };
        if !self.is_regular || bits == 1 {
            false
        } else if bits < width {
            // Joining them would hide top bits that are stuck at zero.
            (self.alphabet == Alphabet::Hex && self.usual % 2 == 1)
                || (self.one_a_line && width <= WIDEST)
        } else {
            (width + 1..=WIDEST).contains(&bits)
                && (self.usual == 1 || !bits.is_multiple_of(width))
                && self.digits.iter().all(fits)
        }
    }

    /// The width of each, if they are to be read as numbers.
    fn number_width(&self, given: Option<u32>) -> Result<Option<u32>> {
        let unpadded = self.unpadded_bits(given);
        let width = match (unpadded, given) {
            (Some(DEFAULT_WIDTH), None) => DEFAULT_WIDTH,
            (Some(longest @ ..=WIDEST), None) => bail!(
                "its values are written without leading zeros, so give their width: \
                 the longest suggests `--bit-width {longest}`"
            ),
            (Some(longest), _) => given.unwrap_or(longest),
            (None, Some(width)) if self.are_samples_of(width) => width,
            (None, None)
                if self.alphabet == Alphabet::Hex && self.is_regular && self.usual == 1 =>
            {
                bail!(
                    "each value is one hex digit; give `--bit-width 4` if that is all of it, or \
                     `--bit-width 8` if they are bytes written without leading zeros"
                )
            }
            (None, _) => return Ok(None),
        };
        ensure!(
            width.max(unpadded.unwrap_or(0)) <= WIDEST,
            "its values are written without leading zeros, and are wider than {WIDEST} bits; \
             write them all with as many digits, as `%032x` does for 128 bits"
        );
        Ok(Some(width))
    }
}

/// The width of each value, if `bits` or `hex` are written as numbers that each fill a sample.
pub fn number_width(lines: &[Line], alphabet: Alphabet, given: Option<u32>) -> Result<Option<u32>> {
    Groups::of(lines, alphabet).number_width(given)
}

/// The parser of any other `bits` or `hex`. It may show that `samples` are other than was assumed.
pub fn digits(
    lines: &[Line],
    alphabet: Alphabet,
    decoding: &Decoding,
    samples: &mut Samples,
    warnings: &mut Vec<String>,
) -> Box<dyn Parser> {
    let groups = Groups::of(lines, alphabet);
    let value_bits = Some(groups.bits(groups.usual))
        .filter(|bits| groups.is_regular && (2..=WIDEST).contains(bits));
    let implied = value_bits.filter(|_| decoding.selects_bits() || decoding.drops_bits());
    let width = decoding.bit_width.or(implied).unwrap_or(DEFAULT_WIDTH);
    let is_hex = alphabet == Alphabet::Hex;
    warnings.extend(match (value_bits, decoding.bit_width) {
        (_, None) if width != DEFAULT_WIDTH => Some(format!(
            "each value has {width} bits, and is taken as one sample; `--bit-width` overrides this"
        )),
        (Some(bits), None) if is_hex && !bits.is_multiple_of(width) => Some(format!(
            "each value has {bits} bits, and they are cut into bytes; if each is one sample, \
             give `--bit-width {bits}`"
        )),
        (Some(bits), Some(_)) if is_hex && bits < width => Some(format!(
            "each value has {bits} bits, and they are joined into samples of {width}; \
             if each is one sample, write them one a line"
        )),
        (Some(bits), Some(_)) if is_hex && !bits.is_multiple_of(width) => Some(format!(
            "each value has {bits} bits, and all of them are tested; for the low {width} give \
             `--bit-width {bits} --keep-bits 0-{}`",
            width - 1
        )),
        _ => None,
    });

    let are_samples = value_bits == Some(width);
    let is_checked = are_samples || (is_hex && (1..=LONGEST_LINE).contains(&groups.usual));
    (samples.width, samples.are_packed) = (width, is_hex && !are_samples);
    match is_checked {
        true => Box::new(FixedGroups {
            digits: Digits::new(alphabet),
            length: groups.usual,
            is_prefixed: groups.all_prefixed,
            is_run: value_bits.is_none(),
            short: None,
        }),
        false => Box::new(Digits::new(alphabet)),
    }
}

/// Unpadded base64 is one wrapped run, unless the spare bits that end each piece are all zero.
pub fn base64(lines: &[Line], alphabet: Alphabet, warnings: &mut Vec<String>) -> Box<dyn Parser> {
    let mut pieces: Vec<&str> = tokens(lines).collect();
    let is_even = pieces.windows(2).all(|pair| pair[0].len() == pair[1].len());
    pieces.pop();
    pieces.retain(|piece| !piece.len().is_multiple_of(4) && !piece.ends_with('='));
    let could_end = |piece: &&str| {
        let spare_bits = piece.len() as u32 * alphabet.bits() % 8;
        let last = piece.bytes().last().and_then(|byte| alphabet.value(byte));
        spare_bits < alphabet.bits() && last.is_some_and(|last| last.trailing_zeros() >= spare_bits)
    };
    if !pieces.is_empty() && pieces.iter().all(could_end) {
        if is_even || pieces.len() >= ENOUGH / 4 {
            return Box::new(Base64Pieces(Digits::new(alphabet)));
        }
        warnings.push(
            "the lines were joined into one run of base64; if each stands alone, end each with `=`"
                .to_owned(),
        );
    }
    Box::new(Digits::new(alphabet))
}

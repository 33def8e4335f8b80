//! The listings of `xxd`, `hexdump -C` and `od -tx1`. Offsets are checked, so that no line can go missing.

use randlab_schema::DecodingStep;
use randlab_system::READ_BYTES;

use super::numbers::parse;
use super::parser::{ParseError, Parser, Unit};
use super::syntax::{LINE_ENDS, Line, is_separator, shown};
use crate::decoder::Log;
use crate::packer::Packer;

/// The most that one `*` may stand for.
const LONGEST_REPEAT: u64 = 1 << 32;

const ADVICE: &str = "make the listing with `xxd`, `xxd -p` or `hexdump -C`";

/// Whether `line` starts with an offset, as the first line of a listing does.
pub fn starts_with_offset(line: &str) -> bool {
    let mut fields = line.split_ascii_whitespace();
    let (Some(first), Some(second)) = (fields.next(), fields.next()) else {
        return false;
    };
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let offset = first.trim_end_matches(':');
    let is_marked = offset != first
        || (offset.starts_with("0000") && offset.len() != second.len())
        || line.ends_with('|');
    offset.len() >= 6 && is_hex(offset) && is_hex(second) && is_marked
}

/// The bases that `od` writes offsets in.
const RADIXES: [u32; 3] = [16, 8, 10];

/// The offset that starts a line, and the rest.
fn split_offset(line: &[u8], radix: u32) -> Option<(u64, &[u8])> {
    let length = line.iter().position(|byte| !byte.is_ascii_alphanumeric());
    let (offset, rest) = line.split_at(length.unwrap_or(line.len()));
    Some((parse(offset, radix)?.try_into().ok()?, rest))
}

/// Whether `lines` are a listing: by the look of the first, or because the first three start with
/// numbers that rise evenly, by as many bytes as a line could hold.
pub fn has_offsets(lines: &[Line]) -> bool {
    let rises_evenly = |radix: u32| {
        let offset =
            |at: usize| Some(split_offset(lines.get(at)?.text.trim().as_bytes(), radix)?.0);
        let step = offset(1)?.checked_sub(offset(0)?)?;
        let mut fields = lines[0].data.split_ascii_whitespace();
        let is_padded = fields
            .next()
            .is_some_and(|f| f.len() >= 4 && f.starts_with('0'));
        let is_row = (4..=256).contains(&step) && step.is_multiple_of(fields.count() as u64);
        Some(is_padded && is_row && offset(2)?.checked_sub(offset(1)?)? == step)
    };
    lines
        .first()
        .is_some_and(|first| starts_with_offset(&first.text))
        || RADIXES.map(rises_evenly).contains(&Some(true))
}

/// The base in which the offsets are right for the most `lines`.
pub fn find_radix(lines: &[Line]) -> u32 {
    // Only `od` writes seven digits with no colon, and its default is octal.
    let is_od = |line: &Line| line.text.find(' ') == Some(7) && !line.text[..7].ends_with(':');
    let usual = if lines.first().is_some_and(is_od) {
        8
    } else {
        16
    };
    let score = |&radix: &u32| {
        let mut listing = Listing::new(radix);
        let is_right = |line: &&Line| listing.read_line(line.text.trim().as_bytes()).is_ok();
        (lines.iter().take_while(is_right).count(), radix == usual)
    };
    RADIXES.into_iter().max_by_key(score).unwrap_or(usual)
}

#[derive(Default)]
pub struct Listing {
    radix: u32,
    /// The offset that the next line should have.
    expected: Option<u64>,
    /// The bytes of the latest line, and of the one before it.
    row: Vec<u8>,
    previous_row: Vec<u8>,
    /// Whether the latest line was a `*`.
    is_after_star: bool,
    /// How often `previous_row` must still be given before `row`, if `row` has not been given yet.
    pending: Option<u64>,
}

impl Listing {
    pub fn new(radix: u32) -> Self {
        Self {
            radix,
            ..Self::default()
        }
    }

    /// Reads a line into `row`, and returns how often a `*` above it repeats the row before.
    /// `None` for a line that is a `*`.
    fn read_line(&mut self, line: &[u8]) -> Result<Option<u64>, String> {
        if line == b"*" && !self.row.is_empty() {
            self.is_after_star = true;
            return Ok(None);
        }
        let (offset, rest) = split_offset(line, self.radix)
            .ok_or("this line of the listing does not start with an offset")?;
        let (expected, length) = (self.expected.unwrap_or(offset), self.row.len() as u64);
        let repeats = match std::mem::take(&mut self.is_after_star) {
            true => offset.saturating_sub(expected) / length,
            false => 0,
        };
        if repeats * length > LONGEST_REPEAT {
            return Err("the `*` above stands for over 4 GiB; test the binary file itself".into());
        }
        if offset != expected + repeats * length {
            return Err(format!(
                "the offset is byte {offset} where byte {expected} should follow, so lines are missing or of another kind; {ADVICE}"
            ));
        }
        std::mem::swap(&mut self.row, &mut self.previous_row);
        self.read_row(rest)?;
        self.expected = Some(offset.saturating_add(self.row.len() as u64));
        Ok(Some(repeats))
    }

    /// `xxd` ends its groups with two spaces; the others end their single bytes with `|` or `>`.
    fn read_row(&mut self, after_offset: &[u8]) -> Result<(), String> {
        let (text, end, longest_group) = match after_offset.strip_prefix(b":") {
            Some(text) => {
                let text = text.trim_ascii_start();
                (text, memchr::memmem::find(text, b"  "), usize::MAX)
            }
            None => (after_offset, memchr::memchr2(b'|', b'>', after_offset), 2),
        };
        let (groups, characters) = text.split_at(end.unwrap_or(text.len()));
        let mut word_length = 1;
        self.row.clear();
        for group in groups.split(u8::is_ascii_whitespace) {
            // Whether a digit is a letter is a coin's toss, so nothing may branch on it.
            let is_hex = (group.iter()).fold(true, |all, byte| all & byte.is_ascii_hexdigit());
            let (pairs, odd) = group.as_chunks();
            if !is_hex || !odd.is_empty() {
                return Err(format!("{} is not hex bytes; {ADVICE}", shown(group)));
            }
            let digit = |byte: u8| (byte & 15) + 9 * (byte >> 6);
            (self.row).extend(
                pairs
                    .iter()
                    .map(|&[high, low]| digit(high) << 4 | digit(low)),
            );
            if group.len() > longest_group {
                return Err(format!(
                    "this listing shows words, whose byte order is not known; {ADVICE}"
                ));
            }
            word_length = word_length.max(group.len() / 2);
        }
        let words = self.row.chunks(word_length);
        let swapped = words.flat_map(|word| word.iter().rev());
        if shows(characters, swapped) && !shows(characters, self.row.iter()) {
            return Err(format!(
                "this listing shows little-endian words, as `xxd -e` does; {ADVICE}"
            ));
        }
        Ok(())
    }
}

/// Whether the text beside a row shows these bytes. Blanks are lost at its ends, so none count.
fn shows<'a>(characters: &[u8], bytes: impl Iterator<Item = &'a u8>) -> bool {
    let shown = bytes.filter(|&&byte| byte != b' ');
    let shown = shown.map(|byte| if byte.is_ascii_graphic() { byte } else { &b'.' });
    shown.eq(characters.iter().filter(|&&byte| byte != b' '))
}

impl Parser for Listing {
    fn unit(&self) -> Unit {
        Unit::Line
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        for (at, line) in LINE_ENDS.split(text) {
            if self.pending.is_none() && !line.iter().all(|&byte| is_separator(byte)) {
                let repeats = self.read_line(line.trim_ascii());
                self.pending = repeats.map_err(|problem| ParseError(at, problem))?;
            }
            while let Some(repeats) = self.pending {
                // A long repeat is given in blocks, and this line comes again for each.
                if out.bytes().len() >= READ_BYTES {
                    return Ok(at);
                }
                let row = if repeats > 0 {
                    &self.previous_row
                } else {
                    &self.row
                };
                out.bytes().extend_from_slice(row);
                self.pending = repeats.checked_sub(1);
            }
        }
        Ok(text.len())
    }

    fn finish(&mut self, _: &mut Packer) -> Result<(), String> {
        match self.is_after_star {
            true => Err("the listing ends with `*`, so its length is not known".into()),
            false => Ok(()),
        }
    }

    fn describe(&self, log: &mut Log) {
        log.steps.push(DecodingStep::HexDump);
    }
}

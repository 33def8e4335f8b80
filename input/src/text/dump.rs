//! The listings of `xxd`, `hexdump -C` and `od -tx1`. Offsets are checked, so that no line can go missing.

use anyhow::{Result, ensure};
use randlab_schema::DecodingStep;

use super::head::Line;
use super::numbers::parse;
use super::{Fault, Notation, Unit, lines};
use crate::packer::Packer;
use crate::stream::{Account, BLOCK};

/// The most that one `*` may stand for.
const LONGEST_REPEAT: u64 = 1 << 32;

const ADVICE: &str = "make the listing with `xxd`, `xxd -p` or `hexdump -C`";

/// Whether `line` starts with an offset, as the first line of a listing does.
pub(super) fn starts_with_offset(line: &str) -> bool {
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
    let length = line
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .count();
    let (offset, rest) = line.split_at(length);
    Some((parse(offset, radix)?.try_into().ok()?, rest))
}

/// How far the offset moves from one line to the next.
fn stride(pair: &[Line], radix: u32) -> Option<u64> {
    let offset = |line: &Line| Some(split_offset(line.text.trim().as_bytes(), radix)?.0);
    offset(&pair[1])?.checked_sub(offset(&pair[0])?)
}

/// Whether `lines` are a listing: by the look of the first, or since three move on evenly by as
/// much as their values could hold.
pub(super) fn has_offsets(lines: &[Line]) -> bool {
    let Some(first) = lines.first() else {
        return false;
    };
    let fields: Vec<&str> = first.content().split_ascii_whitespace().collect();
    let moves_evenly = |radix: u32| {
        let (offset, values) = fields.split_first()?;
        let step = stride(lines.get(..2)?, radix)?;
        let is_row = (4..=256).contains(&step) && step.is_multiple_of(values.len() as u64);
        let is_padded = offset.len() >= 4 && offset.starts_with('0');
        Some(is_padded && is_row && stride(lines.get(1..3)?, radix)? == step)
    };
    starts_with_offset(&first.text)
        || RADIXES
            .into_iter()
            .any(|radix| moves_evenly(radix) == Some(true))
}

pub(super) struct Dump {
    radix: u32,
    /// The offset that the next line should have.
    expected: Option<u64>,
    /// The bytes of the last line, which a `*` repeats.
    row: Vec<u8>,
    repeating: bool,
}

impl Dump {
    /// Offsets are in the base in which they count the bytes of one of the first `lines`.
    pub fn new(lines: &[Line]) -> Self {
        let mut dump = Self {
            radix: 16,
            expected: None,
            row: Vec::new(),
            repeating: false,
        };
        let radix_of = |pair: &[Line]| {
            let (_, rest) = split_offset(pair[0].text.trim().as_bytes(), 16)?;
            dump.read_row(rest).ok()?;
            let length = Some(dump.row.len() as u64).filter(|&length| length > 0)?;
            let counts = |&radix: &u32| stride(pair, radix) == Some(length);
            let mut radixes = RADIXES.into_iter().filter(counts);
            radixes.next().filter(|_| radixes.next().is_none())
        };
        // Only `od` writes seven digits with no colon, and its default is octal.
        let is_od = lines
            .first()
            .is_some_and(|line| line.text.find(' ') == Some(7) && !line.text[..7].ends_with(':'));
        let radix = lines.windows(2).find_map(radix_of);
        dump.radix = radix.unwrap_or(if is_od { 8 } else { 16 });
        dump.row.clear();
        dump
    }

    /// False if there is too much to give at once, and the line should come again.
    fn take(&mut self, line: &[u8], out: &mut Packer) -> Result<bool, String> {
        if line == b"*" && !self.row.is_empty() {
            self.repeating = true;
            return Ok(true);
        }
        let (offset, rest) = split_offset(line, self.radix)
            .ok_or("this line of the listing does not start with an offset")?;
        let mut expected = self.expected.unwrap_or(offset);
        if self.repeating {
            if offset.saturating_sub(expected) > LONGEST_REPEAT {
                return Err(
                    "the `*` above stands for more than 4 GiB; test the binary file itself".into(),
                );
            }
            while expected.saturating_add(self.row.len() as u64) <= offset && expected < offset {
                out.bytes().extend_from_slice(&self.row);
                expected += self.row.len() as u64;
                if out.bytes().len() >= BLOCK {
                    self.expected = Some(expected);
                    return Ok(false);
                }
            }
        }
        if offset != expected {
            return Err(format!(
                "the offset is byte {offset} where byte {expected} should follow, so lines are missing or of another kind; {ADVICE}"
            ));
        }
        self.read_row(rest)?;
        out.bytes().extend_from_slice(&self.row);
        self.expected = Some(offset.saturating_add(self.row.len() as u64));
        self.repeating = false;
        Ok(true)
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
            let start = self.row.len();
            self.row.resize(start + group.len() / 2, 0);
            hex::decode_to_slice(group, &mut self.row[start..])
                .map_err(|_| format!("{} is not hex bytes; {ADVICE}", super::shown(group)))?;
            if group.len() > longest_group {
                return Err(format!(
                    "this listing shows words, whose byte order is not known; {ADVICE}"
                ));
            }
            word_length = word_length.max(group.len() / 2);
        }
        let swapped = self
            .row
            .chunks(word_length)
            .flat_map(|word| word.iter().rev());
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

impl Notation for Dump {
    fn unit(&self) -> Unit {
        Unit::Line
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        for (at, line) in lines(text) {
            if !self
                .take(line.trim_ascii(), out)
                .map_err(|problem| Fault::new(at, problem))?
            {
                return Ok(at);
            }
        }
        Ok(text.len())
    }

    fn finish(&mut self, _: &mut Packer) -> Result<()> {
        ensure!(
            !self.repeating,
            "the listing ends with `*`, so its length is not known"
        );
        Ok(())
    }

    fn report(&self, account: &mut Account) {
        account.steps.push(DecodingStep::HexDump);
    }
}

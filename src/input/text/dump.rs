//! The listings of `xxd` and `hexdump -C`. Offsets are checked, so that no line can go missing.

use anyhow::{Result, ensure};
use randlab_schema::DecodingStep;

use super::numbers::parse;
use super::{Fault, Notation, Unit, lines};
use crate::input::packer::Packer;
use crate::input::stream::{Account, BLOCK};

/// The most that one `*` may stand for.
const LONGEST_REPEAT: u64 = 1 << 32;

const ADVICE: &str = "make the listing with `xxd`, `xxd -p` or `hexdump -C`";

/// Whether `line` starts with an offset, as the first line of a listing does.
pub(super) fn is_listing(line: &str) -> bool {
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

#[derive(Default)]
pub(super) struct Dump {
    /// The offset that the next line should have.
    expected: Option<u64>,
    /// The bytes of the last line, which a `*` repeats.
    row: Vec<u8>,
    repeating: bool,
}

impl Dump {
    /// False if there is too much to give at once, and the line should come again.
    fn take(&mut self, line: &[u8], out: &mut Packer) -> Result<bool, String> {
        if line == b"*" && !self.row.is_empty() {
            self.repeating = true;
            return Ok(true);
        }
        let (offset, rest) = line.split_at(
            line.iter()
                .take_while(|byte| byte.is_ascii_hexdigit())
                .count(),
        );
        let offset = parse(offset, 16).and_then(|offset| u64::try_from(offset).ok());
        let offset = offset.ok_or("this line of the listing does not start with an offset")?;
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
                "the offset is {offset:x} where {expected:x} should follow, so lines are missing or of another kind; {ADVICE}"
            ));
        }
        self.read_row(rest)?;
        out.bytes().extend_from_slice(&self.row);
        self.expected = Some(offset.saturating_add(self.row.len() as u64));
        self.repeating = false;
        Ok(true)
    }

    /// `xxd` ends its groups with two spaces; `hexdump -C` ends its single bytes with a bar.
    fn read_row(&mut self, after_offset: &[u8]) -> Result<(), String> {
        let (text, end, longest_group) = match after_offset.strip_prefix(b":") {
            Some(text) => (text.trim_ascii_start(), &b"  "[..], usize::MAX),
            None => (after_offset, &b"|"[..], 2),
        };
        let groups = &text[..memchr::memmem::find(text, end).unwrap_or(text.len())];
        self.row.clear();
        for group in groups.split(u8::is_ascii_whitespace) {
            if group.len() > longest_group {
                return Err(format!(
                    "this listing shows words, whose byte order is not known; {ADVICE}"
                ));
            }
            let start = self.row.len();
            self.row.resize(start + group.len() / 2, 0);
            hex::decode_to_slice(group, &mut self.row[start..])
                .map_err(|_| format!("{} is not hex bytes; {ADVICE}", super::shown(group)))?;
        }
        Ok(())
    }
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

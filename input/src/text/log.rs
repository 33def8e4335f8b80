//! `--line-prefix`: the data in a console log.

use std::collections::BTreeMap;

use memchr::{memchr, memchr2, memmem};
use randlab_schema::DecodingStep;

use super::rewrite::{Problem, Rewrite};
use super::syntax::{Line, is_line_end, is_separator, shown};
use crate::decoder::Log;

const LONGEST_LINE: usize = 1 << 20;

/// Keeps what follows a prefix, less colour codes.
pub struct LineFilter {
    prefix: memmem::Finder<'static>,
    line: Vec<u8>,
    /// The latest line of data and the line ends after it, if it may have been cut short. It is
    /// held back until another shows that it was not the last.
    held: Vec<u8>,
    /// The shortest and longest data on a line so far.
    lengths: Option<(usize, usize)>,
    other_lines: u64,
    has_ended: bool,
}

impl LineFilter {
    pub fn new(prefix: &str) -> Self {
        Self {
            prefix: memmem::Finder::new(prefix).into_owned(),
            line: Vec::new(),
            held: Vec::new(),
            lengths: None,
            other_lines: 0,
            has_ended: false,
        }
    }

    fn filter_line(&mut self, end: Option<u8>, out: &mut Vec<u8>) -> Result<(), Problem> {
        remove_colour_codes(&mut self.line);
        // `x=` is not the prefix of `max=7`.
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
        let prefix = self.prefix.needle();
        let is_in_word = |&at: &usize| {
            prefix.first().is_some_and(is_letter) && self.line[..at].last().is_some_and(is_letter)
        };
        let found = self.prefix.find_iter(&self.line).find(|at| !is_in_word(at));
        let start = found.map(|at| at + prefix.len());
        let data = start.map(|start| self.line[start..].trim_ascii());
        let first = data.and_then(|data| data.iter().find(|&&byte| !is_separator(byte)));
        let mut is_held = !self.held.is_empty();
        match start.zip(data.map(<[u8]>::len)) {
            // A capture may stop just after the prefix, but then its line has no end.
            Some(_)
                if matches!(first, None | Some(b'#')) && !prefix.is_empty() && end.is_some() =>
            {
                out.append(&mut self.held);
                return Err(format!(
                    "no value follows {}, so a read has failed; mend the source, or remove the line",
                    shown(prefix)
                ));
            }
            Some((start, length @ 1..)) => {
                let (shortest, longest) = self.lengths.unwrap_or((length, length));
                is_held = length < longest && (end.is_none() || shortest == longest);
                self.lengths = Some((shortest.min(length), longest.max(length)));
                self.line[..start].fill(b' ');
                out.append(&mut self.held);
            }
            _ => {
                self.other_lines += u64::from(!self.line.trim_ascii().is_empty());
                self.line.clear();
            }
        }
        self.line.extend(end);
        if is_held { &mut self.held } else { out }.append(&mut self.line);
        Ok(())
    }
}

impl Rewrite for LineFilter {
    fn rewrite(&mut self, mut text: &[u8], out: &mut Vec<u8>) -> Result<(), Problem> {
        while !text.is_empty() {
            let length = memchr2(b'\n', b'\r', text).map_or(text.len(), |at| at + 1);
            self.line.extend_from_slice(&text[..length]);
            text = &text[length..];
            if self.line.len() > LONGEST_LINE {
                return Err("a line is over 1 MiB long, too long for `--line-prefix`".into());
            }
            if let Some(end) = self.line.pop_if(|byte| is_line_end(*byte)) {
                self.filter_line(Some(end), out)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Problem> {
        self.has_ended = true;
        self.filter_line(None, out)
    }

    fn describe(&self, log: &mut Log) {
        log.steps.push(DecodingStep::LinePrefix {
            prefix: String::from_utf8_lossy(self.prefix.needle()).into_owned(),
            other_lines: self.other_lines,
        });
        if self.has_ended && !self.held.is_empty() {
            let data = shown(self.held.trim_ascii());
            (log.notes).push(format!(
                "left out the last line, {data}, which may have been cut short"
            ));
        }
    }
}

/// ECMA-48, section 5.4: `ESC [`, parameters, and a final byte from `@` to `~`.
fn remove_colour_codes(line: &mut Vec<u8>) {
    while let Some(at) = memchr(0x1b, line) {
        let last = (at + 2..line.len()).find(|&index| (b'@'..=b'~').contains(&line[index]));
        line.drain(at..last.map_or(line.len(), |last| last + 1));
    }
}

/// The label, such as `rng:`, that stands before the data on most of `lines`.
pub fn common_prefix(lines: &[Line]) -> Option<&str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for text in lines
        .iter()
        .map(|line| line.data.trim_end().trim_end_matches('='))
    {
        let before_data = text.rfind([':', '=', '>']).map_or("", |at| &text[..=at]);
        let label = before_data.rsplit([' ', '\t', ']', ',']).next();
        let label =
            label.filter(|label| label.contains(char::is_alphabetic) && !label.contains('\''));
        label.inspect(|label| *counts.entry(label).or_default() += 1);
    }
    let (label, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (count >= 3 && count * 3 > lines.len()).then_some(label)
}

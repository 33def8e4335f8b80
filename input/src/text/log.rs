//! `--line-prefix`: the data in a console log.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::{memchr, memchr2, memmem};
use randlab_schema::DecodingStep;
use randlab_system::READ_BYTES;

use super::syntax::{Line, is_line_end, shown};
use crate::decoder::Log;

const LONGEST_LINE: usize = 1 << 20;

/// What a [`LineFilter`] has left out. The decoder shares it, to report from.
#[derive(Default)]
pub struct LeftOut {
    prefix: String,
    other_lines: AtomicU64,
    last_line: OnceLock<String>,
}

impl LeftOut {
    pub fn new(prefix: &str) -> Arc<Self> {
        let prefix = prefix.to_owned();
        Arc::new(Self {
            prefix,
            ..Self::default()
        })
    }

    pub fn describe(&self, log: &mut Log) {
        log.steps.push(DecodingStep::LinePrefix {
            prefix: self.prefix.clone(),
            other_lines: self.other_lines.load(Ordering::Relaxed),
        });
        let note = |data| format!("left out the last line, {data}, which may have been cut short");
        log.notes.extend(self.last_line.get().map(note));
    }
}

/// Keeps what follows a prefix, less colour codes. The rest becomes spaces and empty lines, so that
/// an error still names the right line and column.
pub struct LineFilter<R> {
    inner: BufReader<R>,
    prefix: memmem::Finder<'static>,
    left_out: Arc<LeftOut>,
    line: Vec<u8>,
    filtered: Vec<u8>,
    /// Where in `filtered` the latest line of data starts, if it may have been cut short. It is
    /// held back until another shows that it was not the last.
    held: Option<usize>,
    /// The shortest and longest data on a line so far.
    lengths: Option<(usize, usize)>,
}

impl<R: Read> LineFilter<R> {
    pub fn new(inner: R, left_out: Arc<LeftOut>) -> Self {
        Self {
            inner: BufReader::with_capacity(READ_BYTES, inner),
            prefix: memmem::Finder::new(&left_out.prefix).into_owned(),
            left_out,
            line: Vec::new(),
            filtered: Vec::new(),
            held: None,
            lengths: None,
        }
    }

    /// Filters all that one read gives. False at the end.
    fn filter_more(&mut self) -> io::Result<bool> {
        let has_more = !self.inner.fill_buf()?.is_empty();
        while let text @ [_, ..] = self.inner.buffer() {
            let length = memchr2(b'\n', b'\r', text).map_or(text.len(), |at| at + 1);
            self.line.extend_from_slice(&text[..length]);
            self.inner.consume(length);
            if self.line.len() > LONGEST_LINE {
                return Err(io::Error::other(
                    "a line is over 1 MiB long, too long for `--line-prefix`",
                ));
            }
            if let Some(end) = self.line.pop_if(|byte| is_line_end(*byte)) {
                self.filter_line(Some(end));
            }
        }
        if !has_more {
            self.filter_line(None);
            if let Some(start) = self.held.take() {
                let data = shown(self.filtered.split_off(start).trim_ascii());
                self.left_out.last_line.get_or_init(|| data);
            }
        }
        Ok(has_more)
    }

    fn filter_line(&mut self, end: Option<u8>) {
        remove_colour_codes(&mut self.line);
        // `x=` is not the prefix of `max=7`.
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
        let prefix = self.prefix.needle();
        let is_in_word = |&at: &usize| {
            prefix.first().is_some_and(is_letter) && self.line[..at].last().is_some_and(is_letter)
        };
        let found = self.prefix.find_iter(&self.line).find(|at| !is_in_word(at));
        let start = found.map(|at| at + prefix.len());
        match start.map(|start| (start, self.line[start..].trim_ascii().len())) {
            Some((start, length @ 1..)) => {
                let (shortest, longest) = self.lengths.unwrap_or((length, length));
                let may_be_cut = length < longest && (end.is_none() || shortest == longest);
                self.held = may_be_cut.then_some(self.filtered.len());
                self.lengths = Some((shortest.min(length), longest.max(length)));
                self.line[..start].fill(b' ');
                self.filtered.extend_from_slice(&self.line);
            }
            _ if self.line.trim_ascii().is_empty() => {}
            _ => _ = self.left_out.other_lines.fetch_add(1, Ordering::Relaxed),
        }
        self.filtered.extend(end);
        self.line.clear();
    }
}

impl<R: Read> Read for LineFilter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.held.unwrap_or(self.filtered.len()) == 0 && self.filter_more()? {}
        let count = (&self.filtered[..self.held.unwrap_or(self.filtered.len())]).read(buffer)?;
        self.filtered.drain(..count);
        self.held = self.held.map(|start| start - count);
        Ok(count)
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

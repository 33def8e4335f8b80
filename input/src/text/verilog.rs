//! The files of Verilog's `$writememh` and `$writememb` (IEEE 1800, section 21.4): words among
//! `//` and `/* */` comments and `@` addresses.

use randlab_schema::text::counted;
use randlab_schema::{DecodingStep, Format};

use super::rewrite::{Problem, Rewrite, blank};
use super::syntax::{LINE_ENDS, is_line_end, is_separator};
use crate::decoder::Log;

/// A longer comment is more likely data whose line breaks, or whose `*/`, were lost.
const LONGEST_COMMENT: usize = 8 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Between,
    Word,
    /// The address so far.
    Address(u64),
    /// After a `/` that is held back, since it may begin a comment.
    Slash,
    LineComment,
    BlockComment {
        is_after_star: bool,
    },
}

#[derive(Default)]
pub struct MemoryDump {
    state: State,
    comments: u64,
    comment_length: usize,
    /// The latest address, and the words and digits since.
    address: Option<u64>,
    words: u64,
    digits: u64,
    jumps: u64,
}

impl MemoryDump {
    /// Base64 has `//` too, but never among nothing but hex.
    pub fn begins(start: &[u8], format: Option<Format>) -> bool {
        let is_mark = |line: &[u8]| match line.trim_ascii_start() {
            [b'@', digit, ..] => digit.is_ascii_hexdigit(),
            line => line.windows(2).any(|pair| matches!(pair, b"//" | b"/*")),
        };
        let is_of_digits = matches!(
            format,
            None | Some(Format::Hex | Format::Bits | Format::Ints | Format::Floats)
        );
        if !is_of_digits || !LINE_ENDS.split(start).any(|(_, line)| is_mark(line)) {
            return false;
        }
        let mut rest = Vec::new();
        let is_valid = Self::default().rewrite(start, &mut rest).is_ok();
        rest.retain(|&byte| !is_separator(byte));
        let digits = rest
            .iter()
            .filter(|&c| c.is_ascii_hexdigit() || b"x.-".contains(c));
        format.is_some() || (is_valid && !rest.is_empty() && digits.count() * 10 >= rest.len() * 9)
    }

    /// `objcopy` counts bytes where a simulator counts words.
    fn arrive_at(&mut self, address: u64) {
        let advance = self.address.map(|last| address.wrapping_sub(last));
        let is_jump = |advance| advance != self.words && advance != self.digits / 2;
        self.jumps += u64::from(advance.is_some_and(is_jump));
        (self.address, self.words, self.digits) = (Some(address), 0, 0);
    }

    fn take(&mut self, byte: u8, out: &mut Vec<u8>) {
        let digit = char::from(byte).to_digit(16);
        let (state, written) = match (self.state, byte) {
            (State::LineComment, _) if is_line_end(byte) => (State::Between, byte),
            (State::LineComment, _) => (State::LineComment, b' '),
            (
                State::BlockComment {
                    is_after_star: true,
                },
                b'/',
            ) => (State::Between, b' '),
            (State::BlockComment { .. }, _) => {
                let is_after_star = byte == b'*';
                (State::BlockComment { is_after_star }, blank(byte))
            }
            (State::Slash, b'/' | b'*') => {
                (self.comments, self.comment_length) = (self.comments + 1, 0);
                out.push(b' ');
                match byte {
                    b'/' => (State::LineComment, b' '),
                    _ => (
                        State::BlockComment {
                            is_after_star: false,
                        },
                        b' ',
                    ),
                }
            }
            (State::Slash, _) => {
                out.push(b'/');
                self.state = State::Word;
                return self.take(byte, out);
            }
            (State::Word | State::Address(_), b'_') => return,
            (State::Address(address), _) => match digit {
                Some(digit) => (State::Address(address << 4 | u64::from(digit)), b' '),
                None => {
                    self.arrive_at(address);
                    self.state = State::Between;
                    return self.take(byte, out);
                }
            },
            (_, b'/') => return self.state = State::Slash,
            (State::Between, b'@') => (State::Address(0), b' '),
            _ if is_separator(byte) => (State::Between, byte),
            (state, _) => {
                self.words += u64::from(state == State::Between);
                self.digits += 1;
                (State::Word, byte)
            }
        };
        self.state = state;
        out.push(written);
    }
}

impl Rewrite for MemoryDump {
    fn rewrite(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Problem> {
        for &byte in text {
            self.take(byte, out);
            if matches!(self.state, State::LineComment | State::BlockComment { .. }) {
                self.comment_length += 1;
                if self.comment_length > LONGEST_COMMENT {
                    return Err("a comment is over 8 KiB long; end it before the data".into());
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Problem> {
        self.take(b' ', out);
        match self.state {
            State::BlockComment { .. } => Err("a `/*` is never closed".into()),
            _ => Ok(()),
        }
    }

    fn describe(&self, log: &mut Log) {
        if let count @ 1.. = self.comments {
            log.steps.push(DecodingStep::SkipComments { count });
        }
        if self.jumps > 0 {
            log.warnings.push(format!(
                "the `@` addresses jump {}; the tests see the words in the order of the file, as unbroken",
                counted(self.jumps, "time")
            ));
        }
    }
}

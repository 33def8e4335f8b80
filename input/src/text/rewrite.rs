//! Blanks out all of a text that is not its data, before it is parsed. Line ends stay, so that an
//! error still names the right line and column.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Arc, Mutex, PoisonError};

use memchr::memchr_iter;
use randlab_system::READ_BYTES;

use super::syntax::is_line_end;
use crate::decoder::Log;
use crate::reader::Reader;

/// What is wrong at the end of what has been written.
pub type Problem = String;

pub trait Rewrite: Send {
    /// Takes the text in order, cut anywhere.
    fn rewrite(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Problem>;

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Problem>;

    fn describe(&self, log: &mut Log);
}

/// The reader works it, and the decoder reports from it.
pub type Rewriter = Arc<Mutex<dyn Rewrite>>;

pub fn share(rewrite: impl Rewrite + 'static) -> Rewriter {
    Arc::new(Mutex::new(rewrite))
}

pub fn describe(rewriter: &Rewriter, log: &mut Log) {
    let rewriter = rewriter.lock().unwrap_or_else(PoisonError::into_inner);
    rewriter.describe(log);
}

/// What stands in for a byte that is left out.
pub fn blank(byte: u8) -> u8 {
    if is_line_end(byte) { byte } else { b' ' }
}

/// Makes `reader` give the rewritten text.
pub fn apply(rewriter: &Rewriter, reader: &mut Reader, lines_above: u64) -> io::Result<()> {
    reader.wrap(|text| {
        Ok(Rewritten {
            inner: BufReader::with_capacity(READ_BYTES, text),
            rewriter: Arc::clone(rewriter),
            ready: io::Cursor::default(),
            line_ends: [lines_above; 2],
            ending: None,
        })
    })
}

struct Rewritten<R> {
    inner: BufReader<R>,
    rewriter: Rewriter,
    ready: io::Cursor<Vec<u8>>,
    /// The line feeds and the carriage returns so far. Whichever there are more of count the lines.
    line_ends: [u64; 2],
    /// An error waits until the text before it is out, since that may be all that is wanted.
    ending: Option<Result<(), Problem>>,
}

impl<R: Read> Rewritten<R> {
    fn refill(&mut self) -> io::Result<()> {
        let text = self.inner.fill_buf()?;
        let mut rewriter = self.rewriter.lock().unwrap_or_else(PoisonError::into_inner);
        self.ready.set_position(0);
        let (out, length) = (self.ready.get_mut(), text.len());
        out.clear();
        self.ending = match length {
            0 => Some(rewriter.finish(out)),
            _ => rewriter.rewrite(text, out).err().map(Err),
        };
        for (count, end) in self.line_ends.iter_mut().zip(*b"\n\r") {
            *count += memchr_iter(end, out).count() as u64;
        }
        self.inner.consume(length);
        Ok(())
    }
}

impl<R: Read> Read for Rewritten<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() {
            match &self.ending {
                None => self.refill()?,
                Some(Ok(())) => break,
                Some(Err(problem)) => {
                    let line = self.line_ends[0].max(self.line_ends[1]) + 1;
                    return Err(io::Error::other(format!("line {line}: {problem}")));
                }
            }
        }
        self.ready.read(buffer)
    }
}

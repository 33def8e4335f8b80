//! A live source that goes straight to an engine, without touching the disk.

use std::io::{self, Read};

use randlab_schema::text::counted;
use randlab_supervisor::Cancel;
use serde::{Deserialize, Serialize};

use super::stream::Stream;
use super::{Decoding, Origin};

/// A generator or device that can be started again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    pub(super) origin: Origin,
    pub(super) decoding: Decoding,
}

impl Feed {
    /// The decoded stream. Dropping it ends the source; the calling thread must outlive it.
    pub fn start(&self, cancel: &Cancel) -> io::Result<Box<dyn Read + Send>> {
        let stream = self
            .origin
            .stream(&self.decoding, cancel)
            .map_err(read_error)?;
        Ok(Box::new(Reader(stream)))
    }
}

struct Reader(Stream);

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stream = &mut self.0;
        let mut count = stream
            .next(buffer.len())
            .map_err(read_error)?
            .read(buffer)?;
        // An engine must not test padding.
        if stream.padding() > 0 {
            count = count.saturating_sub(1);
        }
        match stream.watch.demise() {
            Some(demise) if demise.is_fault() && count == 0 && !buffer.is_empty() => {
                let when = format!("after {}", counted(stream.watch.bytes_read(), "byte"));
                Err(io::Error::other(demise.describe(&when)))
            }
            _ => Ok(count),
        }
    }
}

fn read_error(error: anyhow::Error) -> io::Error {
    io::Error::other(format!("{error:#}"))
}

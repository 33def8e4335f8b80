//! A live source that goes straight to an engine, without touching the disk.

use std::io::{self, Read};

use randlab_schema::text::counted;
use randlab_system::Cancel;
use serde::{Deserialize, Serialize};

use crate::live::Waiting;
use crate::options::Decoding;
use crate::origin::Origin;
use crate::stream::Stream;

/// A generator or device that can be started again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    pub(crate) origin: Origin,
    pub(crate) decoding: Decoding,
}

impl Feed {
    pub fn is_generator(&self) -> bool {
        matches!(self.origin, Origin::Generator(_))
    }

    /// The decoded stream. Dropping it ends the source.
    pub fn start(&self, cancel: &Cancel) -> io::Result<Box<dyn Read + Send>> {
        let mut waiting = Waiting::default();
        waiting.monitor.cancel = cancel.clone();
        let stream = self.origin.open(&self.decoding, &waiting);
        Ok(Box::new(stream.map_err(read_error)?))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut chunk = self.next(buffer.len()).map_err(read_error)?;
        let count = chunk.whole_bytes.read(buffer)?;
        match self.reader.early_end() {
            Some(exit) if exit.is_failure && count == 0 && !buffer.is_empty() => {
                let when = format!("after {}", counted(self.reader.bytes_read(), "byte"));
                Err(io::Error::other(exit.describe(&when)))
            }
            _ => Ok(count),
        }
    }
}

fn read_error(error: anyhow::Error) -> io::Error {
    io::Error::other(format!("{error:#}"))
}

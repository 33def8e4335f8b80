//! What the library tests.

use std::io::{self, BufReader, Cursor, Read};
use std::path::PathBuf;

use rand_core::TryRng;
use randlab_core::Error;
use randlab_input::Origin;
use randlab_schema::Format;

use super::worker::Stream;

/// The data to test. It is only used on the thread that calls [`run`](crate::run), so it may be
/// borrowed and need not be `Send`.
pub struct Source<'a>(Kind<'a>);

enum Kind<'a> {
    Path(PathBuf),
    Bytes(Box<dyn Read + 'a>, u64),
    Reader(Box<dyn Read + 'a>),
    Rng(Box<dyn Read + 'a>),
}

impl<'a> Source<'a> {
    /// A file or a device. Text is recognised by its content, as by the command.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Path(path.into()))
    }

    /// Bytes in memory, which are read as a file's would be.
    pub fn bytes(bytes: impl AsRef<[u8]> + 'a) -> Self {
        let length = bytes.as_ref().len() as u64;
        Self(Kind::Bytes(Box::new(Cursor::new(bytes)), length))
    }

    /// A stream, which is read as a pipe would be: as far as the request needs, or to its end.
    pub fn reader(reader: impl Read + 'a) -> Self {
        Self(Kind::Reader(Box::new(reader)))
    }

    /// The bytes that a generator fills buffers with. Say how many with
    /// [`Request::bytes`](crate::Request::bytes).
    pub fn rng(rng: impl TryRng + 'a) -> Self {
        Self(Kind::Rng(Box::new(BufReader::new(Filled(rng)))))
    }

    /// Makes this the input of `request`. It is a stream unless the job can open it by its path.
    pub(crate) fn join(
        self,
        request: &mut randlab_core::Request,
    ) -> Result<Option<Stream<'a>>, Error> {
        let (mut reader, name, length) = match self.0 {
            Kind::Path(path) if path.is_dir() => {
                return Err(Error::Input(format!(
                    "`{}` is a folder; test its files one by one",
                    path.display()
                )));
            }
            Kind::Path(path) => {
                request.inputs.push(Origin::Path(path));
                return Ok(None);
            }
            Kind::Bytes(reader, length) => (reader, "bytes", Some(length)),
            Kind::Reader(reader) => (reader, "reader", None),
            Kind::Rng(reader) => {
                request.decoding.format.get_or_insert(Format::Raw);
                (reader, "generator", None)
            }
        };
        let read = move |wanted| {
            let mut bytes = vec![0; wanted];
            let count = reader.read(&mut bytes)?;
            bytes.truncate(count);
            Ok(bytes)
        };
        Ok(Some(Stream {
            name: name.to_owned(),
            length,
            read: Box::new(read),
        }))
    }
}

/// Reads whole words only, since a generator may throw away the rest of a word that it cuts. The
/// `BufReader` around it never asks for less than a word.
struct Filled<R>(R);

impl<R: TryRng> Read for Filled<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// Bytes in the widest word that a generator is likely to make at once.
        const WORD: usize = 64;
        let length = buffer.len() / WORD * WORD;
        let filled = self.0.try_fill_bytes(&mut buffer[..length]);
        filled.map_err(|error| io::Error::other(error.to_string()))?;
        Ok(length)
    }
}

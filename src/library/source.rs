//! What the library tests.

use std::io::{self, BufReader, Cursor, Read};
use std::path::PathBuf;

use rand_core::TryRng;
use randlab_core::Error;
use randlab_core::request::MOST_STREAMS;
use randlab_input::Origin;
use randlab_options::Given;
use randlab_schema::Format;

use super::values::{Array, Value};

/// The data to test. It is only used on the thread that calls [`run`](crate::run), so it may be
/// borrowed and need not be `Send`.
#[derive(Default)]
#[must_use]
pub struct Source<'a> {
    path: Option<PathBuf>,
    pub(super) reader: Option<Box<dyn Read + 'a>>,
    pub(super) name: String,
    pub(super) length: Option<u64>,
    pub(super) word_size: Option<u32>,
    /// Makes each stream of a set, from its seed or else its place.
    pub(super) make: Option<Box<dyn FnMut(u64) -> Source<'a> + 'a>>,
    /// For each stream of a set, what `make` is given and its length. Seeds are added on joining.
    pub(super) streams: Vec<(u64, Option<u64>)>,
    is_seeded: bool,
}

impl<'a, R: TryRng + 'a> From<R> for Source<'a> {
    fn from(rng: R) -> Self {
        Self::rng(rng)
    }
}

impl<'a> Source<'a> {
    /// Whatever the request names with `input`, `generator` or `store`, or the run that it resumes.
    pub fn requested() -> Self {
        Self::default()
    }

    /// A file, a device, or a folder of captures. Text is recognised by its content.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = Some(path.into());
        Self {
            path,
            ..Self::default()
        }
    }

    /// Bytes in memory, which are read as a file's would be.
    pub fn bytes(bytes: impl AsRef<[u8]> + 'a) -> Self {
        let length = bytes.as_ref().len() as u64;
        Self::reader(Cursor::new(bytes))
            .named("bytes")
            .with_length(length)
    }

    /// A stream, which is read as a pipe would be: as far as the request needs, or to its end.
    pub fn reader(reader: impl Read + 'a) -> Self {
        let reader: Option<Box<dyn Read>> = Some(Box::new(reader));
        Self {
            reader,
            ..Self::default()
        }
        .named("reader")
    }

    /// The bytes that a generator fills buffers with. Say how many with
    /// [`Request::bytes`](crate::Request::bytes). A generator does not tell how wide its words are,
    /// so they count as 32 bits, which splits wider ones in two, unless you [say](Self::with_words).
    pub fn rng(rng: impl TryRng + 'a) -> Self {
        Self::reader(BufReader::with_capacity(512, Filled(rng)))
            .named("generator")
            .with_words(32)
    }

    /// The streams of the request's [`seeds`](crate::Request::seeds), to be tested alone and against
    /// each other. `make` gives a seed's generator, or any other stream.
    pub fn seeded<S: Into<Source<'a>>>(mut make: impl FnMut(u64) -> S + 'a) -> Self {
        Self {
            make: Some(Box::new(move |seed| make(seed).into())),
            is_seeded: true,
            ..Self::default()
        }
    }

    /// Generators, or other streams, to be tested alone and against each other.
    pub fn streams(streams: impl IntoIterator<Item: Into<Source<'a>>>) -> Self {
        let streams = streams.into_iter().take(MOST_STREAMS + 1);
        let mut all: Vec<Source<'a>> = streams.map(Into::into).collect();
        Self {
            streams: (0..).zip(all.iter().map(|stream| stream.length)).collect(),
            make: Some(Box::new(move |place| {
                std::mem::take(&mut all[place as usize])
            })),
            ..Self::default()
        }
    }

    /// Numbers, or arrays of them that are draws. Say what they should be with
    /// [`Request::range`](crate::Request::range) or [`distribution`](crate::Request::distribution).
    /// Floats without either should be uniform from 0 to 1.
    pub fn values(values: impl IntoIterator<Item: Value, IntoIter: 'a>) -> Self {
        let array = Array::new(values.into_iter().fuse());
        Self {
            length: array.length,
            ..Self::reader(array).named("values")
        }
    }

    /// The [values](Self::values) of so many calls.
    pub fn calls<T: Value>(count: usize, sample: impl FnMut() -> T + 'a) -> Self {
        Self::values(std::iter::repeat_with(sample).take(count))
    }

    /// What messages and reports call a stream.
    pub fn named(self, name: &str) -> Self {
        let name = name.to_owned();
        Self { name, ..self }
    }

    /// Says that a stream has this many bytes, so that it is read as a file is.
    pub fn with_length(self, bytes: u64) -> Self {
        let length = Some(bytes);
        Self { length, ..self }
    }

    /// Says that a stream is raw little-endian words of 8, 16, 32 or 64 bits. PractRand and the Crush
    /// batteries need to know. Unlike `word_size`, this does not narrow what `deep` tries.
    pub fn with_words(self, bits: u32) -> Self {
        let word_size = Some(bits);
        Self { word_size, ..self }
    }

    /// Makes this the input of `request`. That was made of what was `given`.
    pub(super) fn join(
        &mut self,
        request: &mut randlab_core::Request,
        given: &Given,
    ) -> Result<(), Error> {
        let has_own = ["input", "generator", "store"]
            .iter()
            .any(|name| given.has(name));
        let refuse = |why: &str| Err(Error::Request(why.to_owned()));
        if let Some(make) = &mut self.make {
            if self.is_seeded == request.seeds.is_empty() {
                return refuse(
                    "a function of the seed needs `seeds`, and a list of streams takes none",
                );
            }
            self.streams
                .extend(request.seeds.iter().map(|&seed| (seed, None)));
            let first = self
                .streams
                .first()
                .map(|&(key, _)| make(key))
                .unwrap_or_default();
            if first.reader.is_none() {
                return refuse(
                    "a set has one or more generators or readers; give files as inputs, with `streams`",
                );
            }
            (self.reader, self.word_size) = (first.reader, self.word_size.or(first.word_size));
        }
        match (self.path.is_some() || self.reader.is_some(), has_own) {
            (true, true) => {
                return refuse("there is data to test, and also a named input; give one of them");
            }
            (false, _) if request.inputs.is_empty() => {
                return refuse(
                    "there is nothing to test; give the data, a `generator` or a `store`",
                );
            }
            (false, _) => return Ok(()),
            (true, false) => request.inputs = Vec::from_iter(self.path.clone().map(Origin::Path)),
        }
        request.directory = None;
        request.own_word_size = self.word_size;
        match self.word_size {
            Some(8 | 16 | 32 | 64) => drop(request.decoding.format.get_or_insert(Format::Raw)),
            Some(_) => return refuse("a word has 8, 16, 32 or 64 bits"),
            None => {}
        }
        Ok(())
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

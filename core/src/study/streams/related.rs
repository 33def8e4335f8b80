//! A set of streams whose heads have been read.

use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use randlab_deep::streams::{Layout, Values};
use randlab_input::{Asked, Replay};
use randlab_system::Monitor;

use super::set::StreamSet;
use super::shape::{Length, Shape};
use super::spool::{Kept, Spool, in_parallel};
use crate::error::Error;
use crate::run::{Run, RunFolder, Setup};
use crate::study::members::Member;

/// The heads of the streams stay in memory. They take this much in all, but each 1 KiB to 4 MiB.
const HEADS_BYTES: usize = 96 << 20;

/// Values become words for the tests that need them: this much in all, but 64 doubles of each stream.
const WORDS_BYTES: usize = 2 << 20;

pub struct Related<'a> {
    pub(super) set: StreamSet<'a>,
    pub(super) setup: &'a Setup<'a>,
    pub(super) spool: Option<Spool>,
    shape: OnceLock<Shape>,
    /// The streams that could be read, by their numbers in the set, each with its head's packed bytes.
    pub(super) found: Vec<(usize, u64)>,
    pub(super) heads: Vec<Vec<u8>>,
    /// If they are values: what kind, and the words of each head's start.
    pub(super) values: Option<(Values, Vec<Vec<u8>>)>,
}

impl<'a> Related<'a> {
    pub fn read(set: StreamSet<'a>, setup: &'a Setup<'a>, scratch: &Path) -> Result<Self> {
        let (request, limits) = (setup.request, setup.request.choices.limits);
        let shape = set.shape().cloned().map_or_else(OnceLock::new, From::from);
        let is_spooled = set.is_provided() || !set.is_few();
        let spool = is_spooled.then(|| Spool::fill(&set, request, scratch, setup.monitor, &shape));
        let limit = Length {
            packed: limits.cap(u64::MAX),
            kept: (HEADS_BYTES / set.len()).clamp(1 << 10, 4 << 20) as u64,
        };
        let mut related = Self {
            setup,
            spool: spool.transpose()?,
            shape,
            found: Vec::new(),
            heads: Vec::new(),
            values: None,
            set,
        };
        let read_head = |index: usize| {
            let mut head = Vec::new();
            let read = related.read_stream(index, limit, limits.time, &mut |piece| {
                head.extend_from_slice(piece);
                Ok(())
            });
            match read {
                Err(unlike) if unlike.is::<Error>() => Some(Err(unlike)),
                // A stream that breaks has its own row, which says so.
                _ if head.is_empty() => None,
                read => Some(Ok(((index, read.unwrap_or(0)), head))),
            }
        };
        let heads = in_parallel(related.set.len(), request.threads(), |indices| {
            Vec::from_iter(indices.filter_map(read_head))
        });
        setup.monitor.cancel.check()?;
        (related.found, related.heads) = heads.into_iter().flatten().collect::<Result<_>>()?;
        let replay = related.shape().values.as_ref();
        let replay = replay.filter(|_| !related.heads.is_empty());
        related.values = replay.map(|it| related.words(it)).transpose()?;
        Ok(related)
    }

    pub(super) fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| Shape::of_samples(8))
    }

    /// The heads become words as one stream does, so that no two get the same filler.
    fn words(&self, replay: &Replay) -> Result<(Values, Vec<Vec<u8>>)> {
        let most = (WORDS_BYTES / self.heads.len()).max(512) as u64;
        let most = self.shape().whole_rows(most) as usize;
        let starts = Vec::from_iter(self.heads.iter().map(|it| &it[..it.len().min(most)]));
        let (words, kind) = replay.words(&starts.concat())?;
        let (values, mut rest) = (Values::new(kind), &words[..]);
        let word_bytes = values.word_bits() as usize / 8;
        let of_start = |start: &&[u8]| {
            let count = start.len() / replay.plain().value_bytes();
            (rest.split_off(..count * word_bytes)).map(<[u8]>::to_vec)
        };
        let words = starts.iter().map(of_start).collect::<Option<_>>();
        Ok((values, words.context("some values gave no words")?))
    }

    /// The heads as outputs that should be uniform.
    pub(super) fn uniform(&self) -> &[Vec<u8>] {
        self.values.as_ref().map_or(&self.heads, |(_, words)| words)
    }

    /// How those divide into words, which failing all else have this many `bits`.
    pub(super) fn words_or(&self, bits: u32) -> Layout {
        match &self.values {
            Some((values, _)) => Layout {
                bits: values.word_bits(),
                is_little_endian: true,
            },
            None => self.shape().words_or(bits),
        }
    }

    /// The outputs that findings count in.
    pub(super) fn outputs(&self) -> Layout {
        self.words_or(self.setup.request.own_word_size.unwrap_or(32))
    }

    /// What the spool has of a stream. None without a spool, or if the stream was not started.
    pub(super) fn kept(&self, index: usize) -> Option<&Result<Kept>> {
        let streams = &self.spool.as_ref()?.streams;
        let at = streams
            .binary_search_by_key(&index, |&(index, _)| index)
            .ok()?;
        Some(&streams[at].1)
    }

    /// Gives `take` a stream up to `limit`, or what comes within `time`. Returns the packed bytes
    /// that stand for it.
    pub(super) fn read_stream(
        &self,
        index: usize,
        limit: Length,
        time: Option<Duration>,
        take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<u64> {
        let Setup {
            request, monitor, ..
        } = *self.setup;
        monitor.cancel.check()?;
        let Some(spool) = &self.spool else {
            let quiet = Monitor::new(monitor.cancel.clone(), drop);
            let asked = Asked {
                time,
                ..request.asked()
            };
            let mut input = self.set.open(index, asked, &quiet)?;
            let shape = Shape::of_set(&self.shape, &input, &self.set.label(index))?;
            return shape.read(&mut input, limit, take);
        };
        let Some(Ok(kept)) = self.kept(index) else {
            return Ok(0);
        };
        let length = kept.length();
        let wanted = self.shape().whole_rows(limit.kept).min(length.kept);
        let mut reader = spool.reader([kept]).take(wanted);
        let mut buffer = vec![0; wanted.min(1 << 20) as usize];
        while let count @ 1.. = reader.read(&mut buffer)? {
            monitor.cancel.check()?;
            take(&buffer[..count])?;
        }
        Ok(length.packed_for(wanted))
    }

    /// The streams that get a row: all of a few, and of many those that broke.
    pub fn streams(&self) -> Vec<(usize, Member)> {
        let has_row =
            |&index: &usize| self.set.is_few() || matches!(self.kept(index), Some(Err(_)));
        (0..self.set.len())
            .filter(has_row)
            .map(|index| (index, self.set.member(index)))
            .collect()
    }

    /// Begins the run of one stream.
    pub fn begin_stream(&self, index: usize, member: &Member, folder: RunFolder) -> Result<Run> {
        let Some(spool) = &self.spool else {
            return member.begin(self.setup, folder);
        };
        let kept = self
            .kept(index)
            .context("it was not read, since too many others broke")?;
        let kept = kept.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let bytes = (
            Box::new(spool.reader([kept])) as _,
            Some(kept.length().kept),
        );
        // The spool has seen that it is as long as was asked.
        let (shape, asked) = (self.shape(), Asked::default());
        let input = shape.open(&member.shown, bytes, asked, self.setup.monitor)?;
        self.setup.begin_on(input, folder)
    }
}

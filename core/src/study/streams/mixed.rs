//! The runs on a set of streams, and the tests between them.

use std::io::{self, Cursor, Read, Write};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use randlab_deep::streams::{self as between, Layout, Sketch, Spacing, Tested};
use randlab_input::{Asked, Decoding, Input, Origin};
use randlab_schema::{
    ByteOrder, Evidence, Format, Log10P, Purpose, StreamsTested, SuiteId, ValueKind,
};
use randlab_system::{Monitor, Unit};

use super::interleaved;
use super::set::{Mix, StreamSet, decoded};
use super::spool::{Kept, Spool, in_parallel};
use crate::request::{Choices, Engine, Request};
use crate::run::{Between, Run, RunFolder, Setup};
use crate::study::members::Member;

/// The heads of the streams stay in memory. They take this much in all, but each 1 KiB to 4 MiB.
const HEADS_BYTES: usize = 96 << 20;

/// `across` takes 64 words of the widest from each stream, and of few streams this much in all.
const ACROSS_BYTES: usize = 256 << 10;

/// `differences` and `xors` each take this much in all, but at least 128 bytes of each pair.
const PAIRS_BYTES: usize = 2 << 20;

/// With less than this, those two could show nothing that the other runs do not.
const LEAST_PAIRS_BYTES: usize = 4096;

/// The tests between streams add to a run's false alarms, so they get a quarter of its rate.
const SHARE: f64 = 0.25;

/// A test's finding is told from here down, which is where its run becomes suspect.
const NAMED_BELOW: f64 = 0.01;

const NOT_COMPARABLE: &str = "streams of these values are compared by their packed bits, which \
    can hide an overlap or a correlation; test the generator's own words or floats as streams";

/// How the streams' bytes divide into outputs, as the first that opened tells.
#[derive(Clone, Debug)]
struct Shape {
    /// How to read the decoded bytes again.
    decoding: Decoding,
    /// If the user named a word size or a sample of 16 to 64 bits.
    word: Option<Layout>,
    /// The width of a sample, which is 1 where the format spells out bits.
    sample_bits: u32,
    /// Whether a value's bits depend on it alone. If not, a copy need not have the same bits.
    is_comparable: bool,
}

impl Shape {
    fn of(input: &Input) -> Self {
        let (named, width) = (input.word(), input.bit_width());
        let word = named.map(|(bits, order)| Layout {
            bits,
            is_little_endian: order == ByteOrder::Little,
        });
        let is_of_bits = matches!(
            input.format(),
            Format::Bits | Format::BitBytes | Format::Symbols
        );
        Self {
            decoding: Decoding {
                word_size: named.map(|it| it.0),
                byte_order: named.map(|it| it.1),
                ..decoded(width)
            },
            word: word.or((16..=64).contains(&width).then(|| Layout::packed(width))),
            sample_bits: if is_of_bits { 1 } else { width.min(64) },
            is_comparable: input.value_kind().is_none_or(|kind| match kind {
                ValueKind::Range(range) => range.size().is_power_of_two(),
                kind => matches!(kind, ValueKind::Fractions { .. }),
            }),
        }
    }

    /// The words, which failing that are little-endian ones of `bits`, as most programs write.
    fn words_or(&self, bits: u32) -> Layout {
        self.word.unwrap_or(Layout {
            bits,
            is_little_endian: true,
        })
    }
}

/// A set of streams whose heads have been read.
pub struct Related<'a> {
    set: StreamSet<'a>,
    setup: &'a Setup<'a>,
    spool: Option<Spool>,
    shape: Shape,
    /// The streams that could be read, by their numbers in the set, and their heads.
    indices: Vec<usize>,
    heads: Vec<Vec<u8>>,
}

impl<'a> Related<'a> {
    pub fn read(
        set: StreamSet<'a>,
        setup: &'a Setup<'a>,
        scratch: &std::path::Path,
    ) -> Result<Self> {
        let (request, shape) = (setup.request, OnceLock::new());
        let on_open = |input: &Input| {
            shape.get_or_init(|| Shape::of(input));
        };
        let is_spooled = set.is_provided() || !set.is_few();
        let spool = is_spooled.then(|| Spool::fill(&set, request, scratch, setup.monitor, on_open));
        let head = (HEADS_BYTES / set.len()).clamp(1 << 10, 4 << 20) as u64;
        let mut related = Self {
            setup,
            spool: spool.transpose()?,
            shape: Shape {
                decoding: decoded(8),
                word: None,
                sample_bits: 8,
                is_comparable: true,
            },
            indices: Vec::new(),
            heads: Vec::new(),
            set,
        };
        let read_head = |index: usize| {
            let mut bytes = Vec::new();
            // A stream that breaks has its own row, which says so.
            let _ = related.read_stream(
                index,
                (
                    request.choices.limits.cap(head),
                    request.choices.limits.time,
                ),
                &on_open,
                &mut |piece| bytes.write_all(piece),
            );
            (!bytes.is_empty()).then_some((index, bytes))
        };
        let heads = in_parallel(related.set.len(), request.threads(), |indices| {
            Vec::from_iter(indices.filter_map(read_head))
        });
        setup.monitor.cancel.check()?;
        (related.indices, related.heads) = heads.into_iter().flatten().unzip();
        related.shape = shape.into_inner().unwrap_or(related.shape);
        Ok(related)
    }

    /// What the spool has of a stream. None without a spool, or if the stream was not started.
    fn kept(&self, index: usize) -> Option<&Result<Kept>> {
        let streams = &self.spool.as_ref()?.streams;
        let at = streams
            .binary_search_by_key(&index, |&(index, _)| index)
            .ok()?;
        Some(&streams[at].1)
    }

    /// Gives `take` up to `limit` bytes of a stream, or what comes within `time`.
    fn read_stream(
        &self,
        index: usize,
        (limit, time): (u64, Option<Duration>),
        on_open: &dyn Fn(&Input),
        take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let Setup {
            request, monitor, ..
        } = *self.setup;
        monitor.cancel.check()?;
        let Some(spool) = &self.spool else {
            let quiet = Monitor::new(monitor.cancel.clone(), drop);
            let mut input = self.set.open(
                index,
                Asked {
                    time,
                    ..request.asked()
                },
                &quiet,
            )?;
            on_open(&input);
            return input.read(limit, |bytes, bits| take(&bytes[..bits / 8]));
        };
        let mut reader = spool
            .reader(self.kept(index).into_iter().flatten())
            .take(limit);
        let mut buffer = vec![0; limit.min(1 << 20) as usize];
        while let count @ 1.. = reader.read(&mut buffer)? {
            monitor.cancel.check()?;
            take(&buffer[..count])?;
        }
        Ok(())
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

    /// The runs on the streams together.
    pub fn mixes(&self) -> Vec<(Mix, Member)> {
        let suites = &self.setup.planner.selection.suites;
        let is_uniform = suites
            .iter()
            .any(|&id| randlab_adapters::role(id).purpose == Purpose::Uniformity);
        let of_pairs = self.heads.iter().skip(1).map(Vec::len).sum::<usize>();
        let has_pairs = is_uniform && of_pairs >= LEAST_PAIRS_BYTES;
        let all = [
            (Mix::Joined, "all streams, end to end", !self.set.is_few()),
            (Mix::Interleaved, "all streams, word by word", true),
            (Mix::Across, "first outputs, then second, ...", is_uniform),
            (
                Mix::Differences,
                "each stream less the one before",
                has_pairs,
            ),
            (Mix::Xors, "each stream XOR the one before", has_pairs),
        ];
        let member = |(mix, shown, is_made): (Mix, &str, bool)| {
            let (name, shown) = (mix.to_string(), shown.to_owned());
            let origin = Origin::Reader(name.clone());
            (is_made && self.set.len() > 1 && !self.heads.is_empty()).then_some((
                mix,
                Member {
                    name,
                    shown,
                    origin,
                    column: None,
                },
            ))
        };
        all.into_iter().filter_map(member).collect()
    }

    /// Begins the run of one stream.
    pub fn begin_stream(&self, index: usize, member: &Member, folder: RunFolder) -> Result<Run> {
        let Some(spool) = &self.spool else {
            return member.begin(self.setup, folder);
        };
        let kept = self
            .kept(index)
            .context("it was not read, since too many others broke")?;
        let kept = kept
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let (reader, length) = (
            Box::new(spool.reader([kept])),
            kept.bytes.end - kept.bytes.start,
        );
        let (asked, monitor) = (self.setup.request.asked(), self.setup.monitor);
        let input = Input::from_reader(
            &member.shown,
            reader,
            Some(length),
            &self.shape.decoding,
            asked,
            monitor,
        )?;
        self.setup.begin_on(input, folder)
    }

    /// The outputs that findings count in.
    fn outputs(&self) -> Layout {
        self.shape
            .words_or(self.setup.request.own_word_size.unwrap_or(32))
    }

    pub fn begin_mix(&self, mix: Mix, folder: RunFolder) -> Result<Run> {
        let (setup, heads) = (self.setup, &self.heads[..]);
        // A word of 64 bits holds a whole number of any narrower ones.
        let longest = heads.iter().map(Vec::len).max().unwrap_or(0);
        let wide = self.shape.words_or(if longest < 8 { 8 } else { 64 });
        let count = |layout: Layout, total: usize, least: usize| {
            (total / heads.len()).max(least) * 8 / layout.bits as usize
        };
        let of_bytes = |bytes: Vec<u8>| {
            (
                bytes.len() as u64,
                Box::new(Cursor::new(bytes)) as Box<dyn Read + Send>,
            )
        };
        let (length, reader) = match (mix, &self.spool) {
            (Mix::Joined, Some(spool)) => {
                let kept = || spool.streams.iter().flat_map(|(_, kept)| kept);
                (
                    kept().map(|kept| kept.bytes.end - kept.bytes.start).sum(),
                    Box::new(spool.reader(kept())) as _,
                )
            }
            (Mix::Interleaved, None) if self.set.is_live() => {
                let input = interleaved::open(
                    &self.set,
                    &self.shape.decoding,
                    setup.request.asked(),
                    setup.monitor,
                )?;
                return setup.begin_on(input, folder);
            }
            (Mix::Joined | Mix::Interleaved, _) => of_bytes(wide.across(heads, usize::MAX)),
            (Mix::Across, _) => {
                let layout = if longest * 8 < self.outputs().bits as usize {
                    wide
                } else {
                    self.outputs()
                };
                of_bytes(layout.across(heads, count(layout, ACROSS_BYTES, 512)))
            }
            (Mix::Differences, _) => {
                of_bytes(wide.neighbours(heads, count(wide, PAIRS_BYTES, 128), u64::wrapping_sub))
            }
            (Mix::Xors, _) => {
                of_bytes(wide.neighbours(heads, count(wide, PAIRS_BYTES, 128), |a, b| a ^ b))
            }
        };
        // `--bytes` is for each stream. The short mixes may be too short for any suite but `deep`.
        let (mut request, mut selection) = (setup.request.clone(), setup.planner.selection.clone());
        (request.choices.limits.bytes, request.choices.limits.time) = (None, None);
        selection.limits = request.choices.limits;
        if !matches!(mix, Mix::Joined | Mix::Interleaved) {
            let suites = vec![SuiteId::Deep.to_string()];
            request = Request {
                choices: Choices {
                    suites,
                    settings: request.choices.settings,
                    ..Choices::default()
                },
                engine: Engine::Builtin,
                ..request
            };
            selection = crate::plan::Selection::of(&request, &Monitor::default())?;
        }
        let input = Input::from_reader(
            &mix.to_string(),
            reader,
            Some(length),
            &self.shape.decoding,
            Asked::default(),
            setup.monitor,
        )?;
        setup
            .for_request(&request, selection)?
            .begin_on(input, folder)
    }

    /// Runs the tests between the streams. Gives what `interleaved` and what `across` are to weigh.
    /// `tested` has the bytes that a stream's own run read.
    pub fn test(&self, tested: impl Fn(usize) -> u64) -> Result<([Between; 2], StreamsTested)> {
        let Setup {
            request, monitor, ..
        } = *self.setup;
        let length = |(&index, head): (&usize, &Vec<u8>)| match self.kept(index) {
            Some(Ok(kept)) => kept.bytes.end - kept.bytes.start,
            _ => tested(index).max(head.len() as u64),
        };
        let lengths = Vec::from_iter(self.indices.iter().zip(&self.heads).map(length));
        let total = lengths.iter().sum();
        let spacing = Spacing::new(total, self.shape.sample_bits.is_multiple_of(8));
        let step = monitor.step("comparing streams", Unit::Bytes, Some(total));
        let sketch_some = |places: std::ops::Range<usize>| {
            let (mut anchors, mut errors) = (Vec::new(), Vec::new());
            for at in places {
                let (index, mut sketch, mut read) = (self.indices[at], Sketch::new(spacing, at), 0);
                let ended = self.read_stream(index, (lengths[at], None), &|_| {}, &mut |bytes| {
                    sketch.feed(bytes, &mut anchors);
                    read += bytes.len() as u64;
                    Ok(())
                });
                step.add(read);
                // A last partial byte is counted in a run, and not here.
                if ended.is_err() || read + 1 < lengths[at] {
                    errors.push(format!(
                        "{} did not give all of its bytes again, so they were not all compared",
                        self.set.label(index)
                    ));
                }
            }
            (anchors, errors)
        };
        let (mut anchors, mut errors) = (Vec::new(), Vec::new());
        for (more_anchors, more_errors) in
            in_parallel(lengths.len(), request.threads(), sketch_some)
        {
            anchors.extend(more_anchors);
            errors.extend(more_errors);
        }
        monitor.cancel.check()?;
        let (heads, shape) = (&self.heads[..], &self.shape);
        errors.extend((!shape.is_comparable).then(|| NOT_COMPARABLE.to_owned()));
        let samples = shape.word.unwrap_or(Layout::packed(shape.sample_bits));
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(request.threads())
            .build()?;
        let (of_whole, of_outputs) = pool.install(|| {
            let overlaps = between::overlaps(anchors, spacing, &lengths, heads);
            (
                [overlaps, between::correlation(heads, samples)],
                [between::outputs(
                    heads,
                    self.outputs(),
                    shape.word.is_some(),
                )],
            )
        });
        let summary = StreamsTested {
            count: heads.len() as u64,
            bytes: total,
            head_bytes: heads.iter().map(Vec::len).max().unwrap_or(0) as u64,
            shortest_overlap_bytes: spacing.certain_bytes(),
            every_pair: heads.len() <= between::FEW,
        };
        Ok((
            [
                Between {
                    errors,
                    ..self.weighed(&of_whole)
                },
                self.weighed(&of_outputs),
            ],
            summary,
        ))
    }

    fn weighed(&self, tests: &[Tested]) -> Between {
        let name = |at: usize| self.set.label(self.indices[at]);
        let p = |test: &Tested| {
            Log10P::from_log10(test.ln_p.min(0.0) / std::f64::consts::LN_10).times(1.0 / SHARE)
        };
        // Streams that overlap are also correlated, which would be no news.
        let unusual = tests.iter().find(|test| p(test).p_value() <= NAMED_BELOW);
        Between {
            evidence: tests
                .iter()
                .map(|test| Evidence::new(test.test, p(test), None))
                .collect(),
            finding: unusual.and_then(|test| test.describe(&name, self.set.origin())),
            errors: Vec::new(),
        }
    }
}

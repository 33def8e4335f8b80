//! The tests between the streams, as evidence for the runs on them all.

use std::ops::Range;

use anyhow::Result;
use randlab_deep::streams::{
    self as between, Anchor, Layout, Outputs, Reach, Samples, Sketch, Spacing, Tested,
};
use randlab_schema::text::counted;
use randlab_schema::{Evidence, Log10P, StreamsTested};
use randlab_system::Unit;

use super::related::Related;
use super::shape::Length;
use super::spool::in_parallel;
use crate::run::Between;

/// The tests between streams add to a run's false alarms, so they get a quarter of its rate.
const SHARE: f64 = 0.25;

/// A test's finding is told from here down, which is where its run becomes suspect.
const NAMED_BELOW: f64 = 0.01;

/// What the tests between streams gave.
pub struct Compared {
    /// What `interleaved` and what `across` are to weigh.
    pub weighed: [Between; 2],
    pub extent: StreamsTested,
    /// The extent in words, and in the streams' own units.
    pub note: String,
}

/// The anchors of all the streams, the bytes that each had in their shape, and which fell short.
#[derive(Default)]
struct Sketches {
    anchors: Vec<Anchor>,
    lengths: Vec<u64>,
    errors: Vec<String>,
}

impl Related<'_> {
    /// `tested` has the bytes that a stream's own run read.
    pub fn compare(&self, tested: impl Fn(usize) -> u64) -> Result<Compared> {
        let (heads, shape) = (&self.heads[..], self.shape());
        let values = self.values.as_ref().map(|(values, _)| values);
        let length = |&(index, of_head): &(usize, u64)| match self.kept(index) {
            Some(Ok(kept)) => kept.length().packed,
            _ => tested(index).max(of_head),
        };
        let lengths = Vec::from_iter(self.found.iter().map(length));
        let total = lengths.iter().sum();
        let rate = Length {
            packed: self.found.iter().map(|&(_, of_head)| of_head).sum(),
            kept: heads.iter().map(|head| head.len() as u64).sum(),
        };
        let fields = shape.word.unwrap_or(Layout::packed(shape.sample_bits));
        let (spacing, samples, outputs) = match values {
            Some(values) => (
                Spacing::of_values(rate.kept_for(total), values, heads),
                Samples::Values(values),
                Outputs::Values,
            ),
            None => (
                match shape.are_numbers {
                    true => Spacing::of_numbers(total, shape.sample_bits),
                    false => Spacing::new(total, shape.sample_bits.is_multiple_of(8)),
                },
                match shape.is_signed {
                    true => Samples::Signed(fields),
                    false => Samples::Unsigned(fields),
                },
                shape.word.map_or(Outputs::Guessed, |_| Outputs::Known),
            ),
        };
        let sketches = self.sketch(spacing, &lengths)?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.setup.request.threads())
            .build()?;
        let (of_whole, reach, of_outputs) = pool.install(|| {
            let overlaps = between::overlaps(sketches.anchors, spacing, &sketches.lengths, heads);
            let (correlation, reach) = between::correlation(heads, samples);
            (
                [overlaps, correlation],
                reach,
                [between::outputs(self.uniform(), self.outputs(), outputs)],
            )
        });
        let in_packed = |bytes: u64| values.map_or(bytes, |_| rate.packed_for(bytes));
        let longest = heads.iter().map(Vec::len).max().unwrap_or(0) as u64;
        let size = |bytes: u64| match values.zip(shape.row_bytes()) {
            Some((values, row)) => counted(bytes / row as u64, values.row_noun()),
            None => counted(bytes, "byte"),
        };
        let off_step = (spacing.bytes_off_step())
            .map(|bytes| format!(" At an offset within a byte, they need {}.", size(bytes)));
        let shortest = (0..heads.len()).min_by_key(|&at| sketches.lengths[at]);
        let most = sketches.lengths.iter().copied().fold(0, u64::max);
        let shortest = shortest
            .filter(|&at| sketches.lengths[at] < most / 2)
            .map(|at| {
                let (name, least) = (self.set.label(self.found[at].0), size(sketches.lengths[at]));
                format!(
                    " The longest has {}, but {name} has only {least}.",
                    size(most)
                )
            });
        let note = format!(
            "All {} of the {} were searched for stretches of {} or more that two of them share.{}{} {}",
            size(sketches.lengths.iter().sum()),
            counted(heads.len() as u64, "stream"),
            size(spacing.certain_bytes()),
            off_step.unwrap_or_default(),
            shortest.unwrap_or_default(),
            reach_in_words(reach, heads.len(), samples.noun())
        );
        let every_pair =
            reach.left_out == 0 && (heads.len() <= between::FEW || reach.unlagged.is_some());
        let of_whole = Between {
            errors: sketches.errors,
            ..self.weighed(&of_whole)
        };
        Ok(Compared {
            weighed: [of_whole, self.weighed(&of_outputs)],
            extent: StreamsTested {
                count: heads.len() as u64,
                bytes: total,
                head_bytes: in_packed(longest),
                shortest_overlap_bytes: in_packed(spacing.certain_bytes()),
                every_pair,
            },
            note,
        })
    }

    /// Reads each stream again, as far as these packed `lengths`.
    fn sketch(&self, spacing: Spacing, lengths: &[u64]) -> Result<Sketches> {
        let monitor = self.setup.monitor;
        let step = monitor.step("comparing streams", Unit::Bytes, Some(lengths.iter().sum()));
        let sketch_some = |places: Range<usize>| {
            let mut some = Sketches::default();
            for at in places {
                let (index, mut sketch, mut kept) = (self.found[at].0, Sketch::new(spacing, at), 0);
                let limit = Length::of_packed(lengths[at]);
                let read = self.read_stream(index, limit, None, &mut |bytes| {
                    sketch.feed(bytes, &mut some.anchors);
                    kept += bytes.len() as u64;
                    Ok(())
                });
                step.add(lengths[at]);
                some.lengths.push(kept);
                if !read.is_ok_and(|read| read >= lengths[at]) {
                    some.errors.push(format!(
                        "{} did not give all of its bytes again, so they were not all compared",
                        self.set.label(index)
                    ));
                }
            }
            some
        };
        let parts = in_parallel(lengths.len(), self.setup.request.threads(), sketch_some);
        monitor.cancel.check()?;
        let join = |mut all: Sketches, more: Sketches| {
            all.anchors.extend(more.anchors);
            all.lengths.extend(more.lengths);
            all.errors.extend(more.errors);
            all
        };
        Ok(parts.into_iter().reduce(join).unwrap_or_default())
    }

    fn weighed(&self, tests: &[Tested]) -> Between {
        let name = |at: usize| self.set.label(self.found[at].0);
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

fn reach_in_words(reach: Reach, streams: usize, noun: &str) -> String {
    if reach.left_out + 1 >= streams {
        return "They are too short, or vary too little, to be tested for correlation.".to_owned();
    }
    let first = |count: usize| format!("within the first {}", counted(count as u64, noun));
    let pairs = match streams <= between::FEW {
        true => "Every pair was",
        false => "Neighbours were",
    };
    let unlagged = (reach.unlagged).map(|it| format!(", and every pair with no lag {}", first(it)));
    let left_out = (reach.left_out > 0).then(|| {
        let some = counted(reach.left_out as u64, "stream");
        format!(" That leaves out {some} with too few {noun}s, or none that vary.")
    });
    let [unlagged, left_out] = [unlagged, left_out].map(Option::unwrap_or_default);
    format!(
        "{pairs} tested for correlation, {}{unlagged}.{left_out}",
        first(reach.lagged)
    )
}

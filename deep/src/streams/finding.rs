//! What the tests between streams found, and its words.

use std::collections::BTreeMap;

use randlab_schema::text::{capitalised, counted, grouped, ordinal};

/// So many pairs or streams are named, and the rest are counted.
const MOST_NAMED: usize = 4;

/// The result of one test.
#[derive(Clone, Debug)]
pub struct Tested {
    pub test: &'static str,
    /// The natural logarithm of a bound on its p-value, which may exceed 1.
    pub ln_p: f64,
    /// The strongest thing that it saw, which means nothing unless `ln_p` says so.
    pub(super) finding: Option<Finding>,
}

/// Streams go by their numbers, from 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Finding {
    Overlaps(Vec<Shared>, Option<Unit>),
    /// The first output that is off, and how many `others` are, `of` those that were tested.
    Output {
        index: usize,
        /// None for the words of values.
        bits: Option<u32>,
        pattern: Pattern,
        others: usize,
        of: usize,
    },
    /// The second stream follows the first by `lag`.
    Correlated {
        streams: [usize; 2],
        signal: Signal,
        lag: isize,
        /// What the lag is counted in.
        unit: &'static str,
        correlation: f64,
    },
}

/// A stretch that two streams share, in bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shared {
    pub streams: [usize; 2],
    pub starts: [u64; 2],
    pub bits: u64,
    /// Whether they agree for as far as both go at this offset.
    pub is_whole: bool,
    pub is_inverted: bool,
}

/// A value, a draw or a token, and the bits that a [`Shared`] stretch counts for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    pub bits: u64,
    pub noun: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pattern {
    Differences,
    Xors,
    Bias,
    Repeats,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signal {
    Samples,
    RowSums,
    LowestBits,
    Bits,
}

impl Tested {
    /// The finding in sentences. `name` gives such as "seed 7", and `origin` is what tells the streams
    /// apart, such as "the seed".
    pub fn describe(&self, name: &dyn Fn(usize) -> String, origin: &str) -> Option<String> {
        Some(match self.finding.as_ref()? {
            Finding::Overlaps(shared, unit) => overlaps(shared, *unit, name),
            &Finding::Output {
                index,
                bits,
                pattern,
                others,
                of,
            } => {
                let place = ["first", "second", "third"].get(index);
                let place =
                    place.map_or_else(|| ordinal(index as u64 + 1), |&place| place.to_owned());
                let follows = format!("follows {origin}");
                let (what, how) = match pattern {
                    Pattern::Differences => (
                        &*follows,
                        "From one stream to the next it changes by nearly the same amounts, as a congruential generator's does",
                    ),
                    // Values keep too few of a word's bits to show what kind of generator it is.
                    Pattern::Xors if bits.is_none() => (
                        &*follows,
                        "Each stream's value there says something about the next one's",
                    ),
                    Pattern::Xors => (
                        &*follows,
                        "From one stream to the next the same bits tend to change or stay, as a linear generator's do",
                    ),
                    Pattern::Bias => ("is biased", "Some of its bits are the same in most streams"),
                    Pattern::Repeats => (
                        "repeats between streams",
                        "Too many streams have the same value there, or nearly",
                    ),
                };
                let others = match others {
                    0 => "No later one was seen to be off".to_owned(),
                    _ => format!("Of the first {of} outputs, {} are off", others + 1),
                };
                let words = bits.map_or(String::new(), |bits| {
                    format!(", counting in {bits}-bit words")
                });
                format!(
                    "The {place} output {what}. {how}. {others}{words}. A seed should be hashed into the whole of a generator's state."
                )
            }
            &Finding::Correlated {
                streams,
                signal,
                lag,
                unit,
                correlation,
            } => {
                let [a, b] = streams.map(name);
                let what = match signal {
                    Signal::Samples => "values",
                    Signal::RowSums => "rows' sums",
                    Signal::LowestBits => "lowest bits",
                    Signal::Bits => "bits",
                };
                let by = counted(lag.unsigned_abs() as u64, unit);
                let when = match lag {
                    0 => "with no lag".to_owned(),
                    1.. => format!("where {b} lags by {by}"),
                    _ => format!("where {a} lags by {by}"),
                };
                format!(
                    "{} and {b} are correlated. Their {what} have a correlation of {correlation:.3}, {when}.",
                    capitalised(&a)
                )
            }
        })
    }
}

impl Unit {
    /// Places count from 1, as lines do.
    fn describe(self, shared: &Shared, [a, b]: [String; 2]) -> String {
        let (noun, before) = (self.noun, shared.starts.map(|it| it.div_ceil(self.bits)));
        let count = ((shared.starts[0] + shared.bits) / self.bits).saturating_sub(before[0]);
        let [in_a, in_b] = before.map(|before| format!("{noun} {}", grouped(before + 1)));
        let later = |late: &str, early: &str, by: u64| match by {
            1 => format!("{late} is {early} without its first {noun}."),
            _ => format!("{late} is {early} after its first {}.", counted(by, noun)),
        };
        match before {
            _ if count <= 1 => format!("{in_a} of {a} is {in_b} of {b}."),
            [by, 0] if shared.is_whole => later(&b, &a, by),
            [0, by] if shared.is_whole => later(&a, &b, by),
            _ => format!(
                "{a} from {in_a} and {b} from {in_b} share at least {}.",
                counted(count, noun)
            ),
        }
    }
}

fn overlaps(shared: &[Shared], unit: Option<Unit>, name: &dyn Fn(usize) -> String) -> String {
    let (same, shifted): (Vec<&Shared>, Vec<&Shared>) = shared
        .iter()
        .partition(|it| it.is_whole && it.starts == [0, 0] && !it.is_inverted);
    // The pairs come in order, so each group is known by its first stream.
    let (mut first_of, mut groups) = (BTreeMap::new(), BTreeMap::<usize, Vec<usize>>::new());
    for &&Shared {
        streams: [a, b], ..
    } in &same
    {
        let first = *first_of.get(&a).unwrap_or(&a);
        first_of.insert(b, first);
        groups.entry(first).or_insert(vec![first]).push(b);
    }
    let of_group = |group: &Vec<usize>| {
        let mut names = Vec::from_iter(group.iter().take(MOST_NAMED).map(|&stream| name(stream)));
        names.extend(
            (group.len() > MOST_NAMED)
                .then(|| format!("{} more", grouped((group.len() - MOST_NAMED) as u64))),
        );
        let last = names.pop().unwrap_or_default();
        format!("{} and {last} give the same stream.", names.join(", "))
    };
    let of_pair = |it: &&Shared| {
        let [a, b] = it.streams.map(name);
        if let Some(unit) = unit.filter(|unit| it.starts[0] % unit.bits == it.starts[1] % unit.bits)
        {
            return unit.describe(it, [a, b]);
        }
        let (unit, size) = if (it.starts[0] ^ it.starts[1]).is_multiple_of(8) {
            ("byte", 8)
        } else {
            ("bit", 1)
        };
        let [in_a, in_b] = it
            .starts
            .map(|start| format!("{unit} {}", grouped(start.div_ceil(size))));
        let length = counted(it.bits / 8, "byte");
        match it.starts {
            [_, 0] if it.is_whole => format!("{b} is {a} from {in_a} on."),
            [0, _] if it.is_whole => format!("{a} is {b} from {in_b} on."),
            _ => format!("{a} from {in_a} and {b} from {in_b} share at least {length}."),
        }
    };
    let of_pair = |it: &&Shared| match it.is_inverted {
        true => of_pair(it) + " One has every bit inverted.",
        false => of_pair(it),
    };
    let heading = match shifted[..] {
        [] => "Some streams are identical.",
        _ => "The streams overlap.",
    };
    let named = groups.values().take(MOST_NAMED).map(of_group);
    let named = Vec::from_iter(
        named
            .chain(shifted.iter().take(MOST_NAMED).map(of_pair))
            .map(|line| capitalised(&line)),
    );
    let more = groups.len() + shifted.len() - named.len();
    let more =
        (more > 0).then(|| format!(" The same holds in {}.", counted(more as u64, "more case")));
    format!("{heading} {}{}", named.join(" "), more.unwrap_or_default())
}

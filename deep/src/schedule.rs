//! The table of tests: the words that each sees, the share that it reads, and what it costs.
//!
//! A thinning here is that of the standard effort. How far a search reaches at each length is part
//! of its method, and stands in its own file.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::block::{KIB, MIB, Thinning};
use crate::counts::symbols::{self, Symbol};
use crate::counts::{
    autocorrelation, bias, bit_pairs, block_weights, byte_values, fields, gaps, neighbours,
    patterns, residues, spectrum, strides, weights, wide_spacings, word_pairs, word_values,
};
use crate::part::{Part, part};
use crate::scans::{blank_words, bursts, copies, stalls, stuck_bits};
use crate::searches::{
    carry, collisions, frames, lagged, lattice, matched, rank, recurrence, shuffles, spacings,
};
use crate::test::{Note, Search};
use crate::values::{self, Values};
use crate::word::{Field, View, WordSize, Words};

/// The tests. Among findings of one kind, that of the first test is taken to be the cause.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray, Serialize, Deserialize,
)]
pub enum TestId {
    // The values that the words were made from
    Resolution,
    ValueRuns,
    ValueCopies,
    RepeatedRows,
    Remainders,
    Scaling,
    Tails,
    ValueCounts,
    Fit,
    Places,
    Orders,
    ValueLags,
    ValueRepeats,
    Tuples,
    // Local faults
    Stalls,
    Copies,
    BlankWords,
    Frames,
    // Structure
    LinearComplexity,
    Lattice,
    LaggedRelations,
    MultiplyWithCarry,
    StridedDifferences,
    MatchedWords,
    ShuffleTables,
    Collisions,
    BirthdaySpacings,
    WideSpacings,
    // Hardware faults that are a matter of degree
    StuckBits,
    Bursts,
    Bias,
    ByteValues,
    Neighbours,
    Spectrum,
    Autocorrelation,
    // Long counts
    BitPairs,
    WordPairs,
    Fields,
    Weights,
    BlockWeights,
    Gaps,
    Residues,
    WordValues,
    // Structure that many plainer faults have too
    Rank,
}

impl TestId {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub(crate) const fn row(self) -> Row {
        use Spots::{Aligned, Shifted};
        match self {
            Self::Resolution => Row::values(values::resolution::NOTE, |all| {
                values::one(values::resolution::Resolution::new(all))
            }),
            Self::ValueRuns => Row::values(values::runs::NOTE, |all| {
                values::one(values::runs::Runs::new(all))
            }),
            Self::ValueCopies => Row::values(values::copies::NOTE, |all| {
                values::one(values::copies::Copies::new(all))
            }),
            Self::RepeatedRows => Row::values(values::rows::NOTE, |all| {
                values::one(values::rows::RepeatedRows::new(all))
            }),
            Self::Remainders => Row::values(values::remainders::NOTE, |all| {
                values::one(values::remainders::Remainders::new(all))
            }),
            Self::Scaling => Row::values(values::scaling::NOTE, |all| {
                values::one(values::scaling::Scaling::new(all))
            }),
            Self::ValueCounts => Row::values(values::counts::NOTE, |all| {
                values::one(values::counts::Counts::new(all))
            }),
            Self::Tails => Row::values(values::tails::NOTE, |all| {
                values::one(values::tails::Tails::new(all))
            }),
            Self::Fit => Row::values(values::fit::NOTE, |all| {
                values::one(values::fit::Fit::new(all))
            }),
            Self::Places => Row::values(values::places::NOTE, values::places::parts),
            Self::Orders => Row::values(values::orders::NOTE, |all| {
                values::one(values::orders::Orders::new(all))
            }),
            Self::ValueLags => Row::values(values::lags::NOTE, |all| {
                values::one(values::lags::Lags::new(all))
            }),
            Self::ValueRepeats => Row::values(values::repeats::NOTE, |all| {
                values::one(values::repeats::Repeats::new(all))
            }),
            Self::Tuples => Row::values(values::tuples::NOTE, values::tuples::parts),

            Self::Stalls => Row::parts(stalls::NOTE, 1.5, |_| one::<stalls::Stalls>()),
            Self::Copies => Row::parts(copies::NOTE, 4.0, |_| one::<copies::Copies>()),
            Self::BlankWords => {
                Row::parts(blank_words::NOTE, 1.0, |_| one::<blank_words::BlankWords>())
            }
            Self::StuckBits => {
                Row::parts(stuck_bits::NOTE, 0.5, |_| one::<stuck_bits::StuckBits>())
            }
            Self::Bursts => Row::parts(bursts::NOTE, 3.0, |_| one::<bursts::Bursts>()),

            Self::Frames => Row::search(frames::NOTE, 2.0, &frames::Frames)
                .spots(Aligned)
                .levels(&[14], &[16, 17, 18, 19]),
            Self::LinearComplexity => Row::search(recurrence::NOTE, 4.0, &recurrence::Recurrences)
                .spots(Shifted)
                .levels(&[14], &[16, 19]),
            Self::Lattice => Row::search(lattice::NOTE, 27.0, &lattice::Lattices)
                .spots(Shifted)
                .levels(&[10, 13], &[16, 18]),
            Self::LaggedRelations => Row::search(lagged::NOTE, 3.0, &lagged::LaggedRelations)
                .spots(Aligned)
                .levels(&[14], &[15, 16, 18]),
            Self::MultiplyWithCarry => Row::search(carry::NOTE, 3.0, &carry::Carries)
                .spots(Shifted)
                .levels(&[14], &[17]),
            Self::StridedDifferences => {
                Row::parts(strides::NOTE, 1.0, |_| one::<strides::Strides>()).spots(Aligned)
            }
            Self::MatchedWords => Row::search(matched::NOTE, 1.0, &matched::MatchedWords),
            Self::ShuffleTables => Row::search(shuffles::NOTE, 0.5, &shuffles::Shuffles),
            Self::WideSpacings => Row::parts(wide_spacings::NOTE, 20.0, |words| {
                let views = View::all(WordSize::Bits64).take(words.value_bits.map_or(4, |_| 1));
                Vec::from_iter(views.map(|view| part(wide_spacings::WideSpacings::new(view))))
            }),
            Self::WordValues => Row::parts(word_values::NOTE, 10.0, |_| {
                let of = |values| part(word_values::WordValues::new(values));
                word_values::VALUES.map(of).into()
            }),
            Self::Collisions => Row::search(collisions::NOTE, 3.0, &collisions::Collisions)
                .spots(Shifted)
                .levels(&[12], &[15, 19]),
            Self::BirthdaySpacings => Row::search(spacings::NOTE, 3.0, &spacings::Spacings)
                .spots(Shifted)
                .levels(&[11], &[15]),
            Self::Rank => Row::search(rank::NOTE, 2.0, &rank::Ranks)
                .spots(Aligned)
                .levels(&[12, 14], &[18]),

            Self::Bias => Row::parts(bias::NOTE, 2.5, |_| {
                let thinning = Thinning::new(64 * MIB, 32, 32 * KIB);
                let folds = bias::FOLDS.map(|bytes| part(bias::Fold::new(bytes, thinning)));
                one::<bias::Bias>().into_iter().chain(folds).collect()
            })
            .spots(Aligned),
            Self::ByteValues => Row::parts(byte_values::NOTE, 1.0, |_| {
                let thinning = Thinning::new(64 * MIB, 32, KIB);
                vec![part(byte_values::ByteValues::new(thinning))]
            })
            .spots(Aligned),
            Self::Neighbours => Row::parts(neighbours::NOTE, 3.0, |_| {
                // The lags of sticky bits and of words that lean on the last get most of the stream.
                let thinning = |lag| match lag {
                    1 => Thinning::NONE,
                    2 | 8 | 16 | 32 | 64 => Thinning::new(256 * MIB, 16, 16 * KIB),
                    _ => Thinning::new(64 * MIB, 64, 16 * KIB),
                };
                let at = |lag| part(neighbours::Neighbours::new(lag, thinning(lag)));
                neighbours::LAGS.map(at).into()
            })
            .spots(Aligned),
            Self::Spectrum => Row::parts(spectrum::NOTE, 3.0, |_| {
                // A piece is one frame: of bytes, and of 64-bit words.
                let bytes = Thinning::new(MIB, 256, 16 * KIB);
                let words = Thinning::new(32 * MIB, 32, 128 * KIB);
                vec![part(spectrum::Spectrum::new([bytes, words]))]
            })
            .spots(Aligned),
            Self::Autocorrelation => Row::parts(autocorrelation::NOTE, 7.0, |_| {
                let frames = Thinning::new(MIB, 512, 256 * KIB);
                let counts = Thinning::new(32 * MIB, 32, 16 * KIB);
                vec![part(autocorrelation::Autocorrelation::new(frames, counts))]
            })
            .spots(Aligned),
            Self::BitPairs => Row::parts(bit_pairs::NOTE, 4.0, |words| {
                let thinning = Thinning::new(128 * KIB, 512, 512);
                let at = |lag| part(bit_pairs::BitPairs::new(lag, thinning));
                let lags = bit_pairs::LAGS.into_iter();
                Vec::from_iter(
                    lags.filter(|lag| lag.is_multiple_of(words.value_bytes()))
                        .map(at),
                )
            })
            .spots(Aligned),
            Self::WordPairs => Row::parts(word_pairs::NOTE, 1.0, |_| {
                let thinning = Thinning::new(8 * MIB, 512, 8 * KIB);
                let of = |size| part(word_pairs::WordPairs::new(size, thinning));
                word_pairs::SIZES.map(of).into()
            })
            .spots(Aligned),
            Self::Fields => {
                Row::parts(fields::NOTE, 6.0, |words| tables(fields::symbols(words))).spots(Shifted)
            }
            Self::Weights => {
                Row::parts(weights::NOTE, 2.5, |words| tables(weights::symbols(words)))
                    .spots(Shifted)
            }
            Self::Residues => Row::parts(residues::NOTE, 13.0, |words| {
                tables(residues::symbols(words))
            })
            .spots(Shifted),
            Self::BlockWeights => Row::parts(block_weights::NOTE, 0.5, |_| {
                one::<block_weights::BlockWeights>()
            })
            .spots(Aligned),
            Self::Gaps => Row::parts(gaps::NOTE, 4.0, |words| {
                let thinning = |field| match field {
                    Field::WHOLE_STREAM => Thinning::new(16 * MIB, 32, 32 * KIB),
                    _ => Thinning::new(MIB, 256, 4 * KIB),
                };
                let of = |field| part(gaps::Gaps::new(field, thinning(field)));
                fields::at_ends(words).into_iter().map(of).collect()
            })
            .spots(Shifted),
        }
    }

    pub const fn note(self) -> Note {
        self.row().note
    }

    /// Whether it runs only on the words of values.
    pub const fn is_of_values(self) -> bool {
        matches!(self.row().work, Work::Values(_))
    }

    pub fn named(name: &str) -> Option<Self> {
        (Self::ALL.iter().copied()).find(|test| test.note().name == name)
    }
}

impl std::fmt::Display for TestId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.note().name)
    }
}

fn one<T: crate::test::Test + Default>() -> Vec<Box<dyn Part>> {
    vec![part(T::default())]
}

/// Every table of patterns takes its first 2^17 words, and then at least one in every kibibyte.
/// Those that serve every view of the stream take eight times as many.
fn tables(symbols: Vec<Symbol>) -> Vec<Box<dyn Part>> {
    let thinning = |symbol| {
        let bytes = symbols::stream_bytes(symbol) as u64;
        // Few patterns then straddle two pieces.
        let piece = (512 * bytes).min(16 * KIB);
        let dense = match symbol {
            // Its many cells fill slowly: an 8-bit generator such as `sfc8` shows after about 3 MiB.
            Symbol::Residue { modulus: 17, .. } => return Thinning::new(4 * MIB, 256, piece),
            Symbol::Residue { modulus, .. } => modulus == 3,
            Symbol::Field(field) | Symbol::Majority { field, .. } => field == Field::WHOLE_STREAM,
        };
        let weight = bytes.min(8) * if dense { 8 } else { 1 };
        Thinning::new(weight << 17, KIB / weight, piece)
    };
    let table = |symbol| part(patterns::Patterns::new(symbol, thinning(symbol)));
    symbols.into_iter().map(table).collect()
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub note: Note,
    /// Its CPU time over 4 GiB, in units of about 0.2 s.
    pub cost: f64,
    pub work: Work,
    pub spots: Spots,
    /// The levels at which a search examines short and long spots. Together they must reach as far
    /// as all its levels up to 14, and up to 19.
    pub levels: [&'static [u32]; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// A scan or a count. With no parts it does not apply to these words, and is left out.
    Parts(fn(&Words) -> Vec<Box<dyn Part>>),
    /// The same for values. It costs nothing on other input.
    Values(fn(Values) -> Vec<Box<dyn Part>>),
    Search(&'static dyn Search),
}

/// How a test takes part in spot checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spots {
    /// It finds a local fault anyway, or needs more than a window to find anything.
    None,
    /// Where words begin makes no difference to it.
    Aligned,
    /// It tries each byte at which they may begin.
    Shifted,
}

impl Row {
    const fn parts(note: Note, cost: f64, parts: fn(&Words) -> Vec<Box<dyn Part>>) -> Self {
        Self::new(note, cost, Work::Parts(parts))
    }

    const fn values(note: Note, parts: fn(Values) -> Vec<Box<dyn Part>>) -> Self {
        Self::new(note, 0.0, Work::Values(parts))
    }

    const fn search(note: Note, cost: f64, search: &'static dyn Search) -> Self {
        Self::new(note, cost, Work::Search(search))
    }

    const fn new(note: Note, cost: f64, work: Work) -> Self {
        Self {
            note,
            cost,
            work,
            spots: Spots::None,
            levels: [&[], &[]],
        }
    }

    const fn spots(self, spots: Spots) -> Self {
        Self { spots, ..self }
    }

    const fn levels(self, short: &'static [u32], long: &'static [u32]) -> Self {
        Self {
            levels: [short, long],
            ..self
        }
    }
}

//! Describing the start of the input and searching it for faults, outside any suite.

use std::io::{self, Read};

pub use randlab_batteries::survey::Search;
use randlab_schema::diagnostics::{Fault, Survey};
use randlab_schema::{Evidence, Log10P};

/// The most that is read for the report's pictures alone, and for the search.
const PICTURED_BYTES: u64 = 2_000_000;
const SEARCHED_BYTES: u64 = 4_000_000;

/// Bounds on the chance that any of the searches finds such a fault in perfect data.
const STRUCTURE_BY_CHANCE: f64 = 1e-12;
const COUNTS_BY_CHANCE: f64 = 1e-6;

/// Describes the start of the packed stream `input`, and no more than `bits` of it.
pub fn survey(input: impl Read, bits: u64, bit_width: u32, search: Search) -> io::Result<Survey> {
    let limit = match search {
        Search::Nothing => PICTURED_BYTES,
        Search::Repeats | Search::Everything => SEARCHED_BYTES,
    };
    // A padded last byte is not all data.
    let length = limit.min(bits / 8);
    let mut start = Vec::with_capacity(length as usize);
    input.take(length).read_to_end(&mut start)?;
    Ok(randlab_batteries::survey::survey(&start, bit_width, search))
}

/// The least likely fault of a survey, as one statistic.
pub fn evidence(survey: &Survey) -> Option<Evidence> {
    use Fault::*;
    let by_chance = |fault: &Fault| match fault {
        Text | Cycle { .. } | Stalls { .. } | Copies { .. } | BitCycles { .. } | Linear { .. } => {
            STRUCTURE_BY_CHANCE
        }
        OddBytes { .. } | Skew(_) | Dependence { .. } | UnevenValues { .. } | TooEven { .. } => {
            COUNTS_BY_CHANCE
        }
    };
    let least = survey.faults.iter().map(by_chance).reduce(f64::min)?;
    Some(Evidence::new("search", Log10P::of(least), None))
}

//! Everything that renders a run. All but [`survey`] work from the manifest and the diagnostics.
//!
//! [`table`], [`page`], [`chart`] and [`number`] know nothing of runs, and serve any other page.

pub mod chart;
pub mod compare;
mod export;
mod findings;
mod html;
mod junit;
pub mod number;
pub mod overview;
pub mod page;
pub mod study;
pub mod style;
mod summary;
pub mod table;
mod terminal;
pub mod text;

use std::io::Read;
use std::path::Path;

use anyhow::Result;
pub use export::{latex, markdown};
pub use findings::findings;
pub use html::html;
pub use junit::junit;
use randlab_batteries::survey::{self, Search};
use randlab_schema::diagnostics::Survey;
pub use summary::{csv, suite_warnings, summary};
pub use terminal::terminal;

/// The name of a run's page in its folder.
pub const PAGE_FILE: &str = "report.html";

/// The most that is read for the pictures alone, and for the search for faults.
const PICTURED_BYTES: u64 = 2_000_000;
const SEARCHED_BYTES: u64 = 4_000_000;

/// Describes the start of the packed stream in the file `input`, and no more than `bits` of it.
pub fn survey(input: &Path, bits: u64, bit_width: u32, search: Search) -> Result<Survey> {
    let limit = match search {
        Search::Nothing => PICTURED_BYTES,
        Search::Repeats | Search::Everything => SEARCHED_BYTES,
    };
    // A padded last byte is not all data.
    let length = limit.min(bits / 8);
    let mut start = Vec::with_capacity(length as usize);
    fs_err::File::open(input)?
        .take(length)
        .read_to_end(&mut start)?;
    Ok(survey::survey(&start, bit_width, search))
}

//! Describing the start of the input, and naming what is wrong with it in a run without `deep`.

use std::io::{self, Read};

use randlab_batteries::correlation;
use randlab_deep::{self as deep, Deep, Options};
use randlab_schema::diagnostics::{Correlation, Figures, Survey};
use randlab_schema::{Evidence, SuiteId, SuiteResult};

/// The most that is read for the report's pictures.
const PICTURED_BYTES: u64 = 2_000_000;
/// The most that is read to name a cause.
pub const SEARCHED_BYTES: u64 = 4 << 20;

/// What the pictures of the input are drawn from.
pub type Description = (Survey, Option<Correlation>);

/// What `deep` makes of the start of the input.
#[derive(Default)]
pub struct Search {
    /// Empty unless it failed, and already allowing for its share of the error budget.
    pub evidence: Vec<Evidence>,
    pub findings: Vec<String>,
    pub figures: Figures,
}

/// Whether this result already holds what [`search`] would find.
pub fn is_made_by(result: &SuiteResult) -> bool {
    result.suite == SuiteId::Deep && result.has_run()
}

/// Describes the start of the packed stream `input`, and no more than `bits` of it.
pub fn survey(input: impl Read, bits: u64, bit_width: u32) -> io::Result<Description> {
    let start = start(input, bits, PICTURED_BYTES)?;
    Ok((
        deep::describe(&start, bit_width),
        correlation::of_bits(&start),
    ))
}

/// Runs `deep`, on one thread, on the start of `input` and no more than `bits` of it.
pub fn search(input: impl Read, bits: u64, bit_width: u32) -> io::Result<Search> {
    let start = start(input, bits, SEARCHED_BYTES)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let stats = pool.map_err(io::Error::other)?.install(|| {
        let mut deep = Deep::new(Options {
            bit_width,
            ..Options::default()
        });
        deep.feed(&start);
        deep.finish()
    });
    if stats.failed_at_bytes.is_none() {
        return Ok(Search::default());
    }
    let mut evidence = crate::deep::evidence(&stats);
    for each in &mut evidence {
        each.log10_p = each.log10_p.times(1.0 / crate::deep::SHARE);
    }
    Ok(Search {
        evidence,
        findings: crate::deep::findings(&stats),
        figures: crate::deep::figures(&stats),
    })
}

fn start(input: impl Read, bits: u64, limit: u64) -> io::Result<Vec<u8>> {
    // A padded last byte is not all data.
    let length = limit.min(bits / 8);
    let mut start = Vec::with_capacity(length as usize);
    input.take(length).read_to_end(&mut start)?;
    Ok(start)
}

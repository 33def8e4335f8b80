//! Describing the start of the input, and naming what is wrong with it in a run without `deep`.

use std::io::{self, Read};

use randlab_batteries::correlation;
use randlab_deep::{self as deep, Deep, Options};
use randlab_schema::diagnostics::{Correlation, Figures, Survey};
use randlab_schema::text::{hertz, significant, unit_of_frequency};
use randlab_schema::{Evidence, InputRecord, SuiteId, SuiteResult};

/// The most that is read for the report's pictures.
const PICTURED_BYTES: u64 = 2_000_000;
/// The autocorrelation is of all that was tested. But it takes as long as `deep` or a suite that only
/// counts, so of what they alone read it stops here.
const CORRELATED_BYTES: u64 = 16 << 20;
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

/// Describes the packed stream `input`, and no more than `bits` of it, for a run with these `results`.
pub fn survey<'a>(
    mut input: impl Read,
    bits: u64,
    bit_width: u32,
    results: impl Iterator<Item = &'a SuiteResult>,
) -> io::Result<Description> {
    let start = start(&mut input, bits, PICTURED_BYTES)?;
    let is_quick =
        |it: &SuiteResult| it.suite == SuiteId::Deep || crate::role(it.suite).only_counts;
    let tested = results
        .filter(|it| !is_quick(it))
        .map(|it| it.consumed_bytes);
    let bytes = tested.fold(CORRELATED_BYTES, u64::max).min(bits / 8);
    let correlation = correlation::of_bits(start.chain(input).take(bytes))?;
    Ok((deep::describe(&start, bit_width), correlation))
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

/// If the first of `findings` is a line in the spectrum, gives it and its picture in hertz.
pub fn in_hertz(findings: &mut [String], figures: &mut Figures, input: &InputRecord) {
    let (Some(period), Some(finding)) = (figures.line_period_bytes, findings.first_mut()) else {
        return;
    };
    let Some(rate) = input.sample_rate() else {
        return *finding += " `--sample-rate` gives its frequency.";
    };
    let bytes_a_second = rate * f64::from(input.bit_width) / 8.0;
    let (unit, size) = unit_of_frequency(bytes_a_second / period);
    let frequency = significant(bytes_a_second / period / size, 3);
    let rate = hertz(rate);
    *finding += &format!(" At a sample rate of {rate}, its frequency is about {frequency} {unit}.");
    if let Some(picture) = &mut figures.fault_picture {
        picture.x_label = format!("Frequency, in {unit}");
        (picture.points.iter_mut()).for_each(|[x, _]| *x *= bytes_a_second / 1e6 / size);
    }
}

fn start(input: impl Read, bits: u64, limit: u64) -> io::Result<Vec<u8>> {
    // A padded last byte is not all data.
    let length = limit.min(bits / 8);
    let mut start = Vec::with_capacity(length as usize);
    input.take(length).read_to_end(&mut start)?;
    Ok(start)
}

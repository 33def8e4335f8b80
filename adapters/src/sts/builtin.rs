//! Running the built-in engine, and keeping its intermediate values for the first streams.

use randlab_batteries::sp800_22::{Battery, Tested, Tester};
use randlab_schema::diagnostics::Walkthrough;
use randlab_schema::stats::sts::{Detail, Row};

use super::notes;
use super::params::{AGREEMENT, Params, Stats};
use crate::context::{EngineContext, Failure};
use crate::streams::in_order;
use crate::streams::walkthrough::walkthrough;

/// The excursion tests apply to three streams in five, so stream 0 alone may not show them.
const EXPLAINED_STREAMS: u64 = 8;

pub fn run(params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
    let battery = Battery::new(&params.config)?;
    let tested = in_order(
        context,
        params.streams,
        || (battery.tester(), Vec::new()),
        |(tester, buffer), index| {
            let mut tested = test(params, context, tester, buffer, index)?;
            if index >= EXPLAINED_STREAMS {
                tested.details = Vec::new();
            }
            Ok(tested)
        },
    )?;
    let (rows, mut walkthroughs) = (battery.rows(), Vec::new());
    for (index, tested) in (0..EXPLAINED_STREAMS).zip(&tested) {
        add_walkthroughs(&mut walkthroughs, index, computed_rows(&rows, tested));
    }
    Ok(Stats {
        rows,
        streams: tested.into_iter().map(|tested| tested.stream).collect(),
        dropped: Vec::new(),
        walkthroughs,
    })
}

/// The intermediate values behind the native engine's p-values, where the built-in one reproduces them.
pub fn explain(
    params: &Params,
    native: &Stats,
    context: &EngineContext,
) -> Result<Vec<Walkthrough>, Failure> {
    let battery = Battery::new(&params.config)?;
    let (rows, mut tester, mut buffer) = (battery.rows(), battery.tester(), Vec::new());
    let mut walkthroughs = Vec::new();
    for (index, stream) in (0..EXPLAINED_STREAMS).zip(&native.streams) {
        let tested = test(params, context, &mut tester, &mut buffer, index)?;
        let reproduced = computed_rows(&rows, &tested).filter(|&(row, _, p)| {
            let native_p = || stream.p_values.get(native.position(row)?)?.computed();
            native_p().is_some_and(|theirs| (theirs - p).abs() <= AGREEMENT)
        });
        add_walkthroughs(&mut walkthroughs, index, reproduced);
        if stream.p_values.iter().all(|p| p.computed().is_some()) {
            break;
        }
    }
    Ok(walkthroughs)
}

fn test(
    params: &Params,
    context: &EngineContext,
    tester: &mut Tester<'_>,
    buffer: &mut Vec<u8>,
    index: u64,
) -> Result<Tested, Failure> {
    let bits = params.config.stream_bits;
    let start = index * bits as u64;
    let bit_offset = (start % 8) as usize;
    buffer.resize((bit_offset + bits).div_ceil(8), 0);
    context.read_at(start / 8, buffer)?;
    Ok(tester.run(buffer, bit_offset)?)
}

/// The rows that gave a p-value.
fn computed_rows<'a>(
    rows: &'a [Row],
    tested: &'a Tested,
) -> impl Iterator<Item = (&'a Row, &'a Detail, f64)> {
    let results = tested.details.iter().zip(&tested.stream.p_values);
    (rows.iter().zip(results)).filter_map(|(row, (detail, p))| Some((row, detail, p.computed()?)))
}

/// Adds the first row of each test that has no walkthrough yet.
fn add_walkthroughs<'a>(
    walkthroughs: &mut Vec<Walkthrough>,
    stream: u64,
    computed_rows: impl Iterator<Item = (&'a Row, &'a Detail, f64)>,
) {
    for (row, detail, p) in computed_rows {
        let test = notes::name(row.test);
        if walkthroughs.iter().all(|known| known.test != test) {
            let subject = match row.variant.as_str() {
                "" => format!("stream {stream}"),
                variant => format!("stream {stream}, row {variant}"),
            };
            walkthroughs.push(walkthrough(test, subject, detail, p));
        }
    }
    walkthroughs.sort_by_key(|known| notes::TESTS.iter().position(|note| note.name == known.test));
}

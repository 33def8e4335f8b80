//! Hands the data sets to the predictors of `deep`.

use anyhow::{Error, Result};
use randlab_adapters::Assessor;
use randlab_deep::predictors::{self, Capture};
use randlab_input::reverse_if;
use randlab_schema::DecodingStep;
use randlab_schema::assessment::{Fact, Prediction};
use randlab_schema::stats::entropy::RESTARTS;
use randlab_system::{Monitor, Unit};

use super::samples::{Bits, DataSet};

/// A capture may begin with one of the restarts. This many rows in it are no such accident.
const LEAST_ROWS_FOUND: usize = 10;

/// Rows with fewer bits of entropy than this can occur in a capture by chance.
const LEAST_ROW_ENTROPY: f64 = 64.0;

fn readable<'a>(data: &'a DataSet, monitor: &'a Monitor) -> Capture<'a, Error> {
    Capture {
        name: &data.name,
        samples: data.count,
        width: data.width(),
        read: Box::new(|range| {
            monitor.cancel.check()?;
            data.read(range)
        }),
    }
}

/// By every predictor that looks within one capture. Nothing says whether reversed samples are
/// numbers as they came or as they now stand, so they are tried both ways.
pub fn within(data: &DataSet, bits: Bits, assessor: Assessor<'_>) -> Result<Vec<Prediction>> {
    let (width, mut found) = (data.width(), Vec::new());
    let is_reversed = width > 1 && data.record.steps.contains(&DecodingStep::ReverseBits);
    for turns in [true, false].into_iter().filter(|&it| !it || is_reversed) {
        let turned = move |value| reverse_if(turns, value, width);
        let capture = || {
            let plain = readable(data, assessor.monitor);
            let read = move |range| Ok((plain.read)(range)?.into_iter().map(turned).collect());
            let read = Box::new(read);
            Capture { read, ..plain }
        };
        found.extend(predict(&data.name, capture, turned(bits.0), assessor)?);
    }
    let lowest = |name| Prediction::lowest(found.iter().filter(|it| it.name == name));
    let is_lowest = |it: &&Prediction| lowest(it.name).is_some_and(|low| std::ptr::eq(low, *it));
    Ok(found.iter().filter(is_lowest).cloned().collect())
}

/// The lowest bound on the restarts' `rows`, one after another.
pub fn of_restarts(
    name: &str,
    rows: &[u64],
    width: u32,
    bits: Bits,
    assessor: Assessor<'_>,
) -> Result<Option<Prediction>> {
    let capture = || Capture {
        name,
        samples: rows.len() as u64,
        width,
        read: Box::new(|range| {
            assessor.monitor.cancel.check()?;
            Ok(rows[range.start as usize..range.end as usize].to_vec())
        }),
    };
    Ok(Prediction::lowest(&predict(name, capture, bits.0, assessor)?).cloned())
}

fn predict<'a>(
    name: &str,
    capture: impl FnOnce() -> Capture<'a, Error> + Send,
    mask: u64,
    assessor: Assessor<'_>,
) -> Result<Vec<Prediction>> {
    let _step = (assessor.monitor).step(format!("predicting {name}"), Unit::Items, None);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(assessor.threads);
    (pool.build()?).install(|| predictors::predict(&capture(), mask))
}

pub fn across(
    captures: &[(DataSet, String)],
    bits: Bits,
    monitor: &Monitor,
) -> Result<Vec<Prediction>> {
    let _step = monitor.step("looking for copies", Unit::Items, None);
    let captures = Vec::from_iter(captures.iter().map(|(data, _)| readable(data, monitor)));
    predictors::copies(&captures, bits.0)
}

/// What shows that `rows` did not come from restarts of a source with this `entropy`, if anything does.
pub fn against_restarts(
    rows: &[u64],
    captures: &[(DataSet, String)],
    entropy: f64,
    monitor: &Monitor,
) -> Result<Option<Fact>> {
    let can_be_chance = entropy * (RESTARTS as f64) < LEAST_ROW_ENTROPY;
    // Some programs write a matrix column by column.
    let column = |first: usize| rows.iter().copied().skip(first).step_by(RESTARTS);
    let columns = Vec::from_iter((0..RESTARTS).flat_map(column));
    for (data, _) in captures {
        let find = |rows| predictors::rows_found(rows, RESTARTS, &readable(data, monitor));
        // A column may well be constant, so only all of them together show anything.
        let found = match find(&columns)? {
            RESTARTS => RESTARTS,
            _ => find(rows)?,
        };
        if found
            >= if can_be_chance {
                RESTARTS
            } else {
                LEAST_ROWS_FOUND
            }
        {
            let (rows, capture) = (found as u64, data.name.clone());
            return Ok(Some(Fact::RestartsInCapture { rows, capture }));
        }
    }
    let width = captures[0].0.width();
    Ok(predictors::rows_continue(rows, RESTARTS, width).then_some(Fact::RestartsContinue))
}

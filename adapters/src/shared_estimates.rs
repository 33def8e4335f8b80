//! The non-IID estimates of an input's first block, which two suites need.

use std::sync::{Mutex, PoisonError};

use randlab_batteries::Control;
use randlab_batteries::sp800_90b::{self, Error, Samples};
use randlab_schema::stats::entropy::{Assessed, Estimates, Origin};

/// Keeps the estimates of one input, so that the restart tests and the non-IID track make them once.
#[derive(Default)]
pub struct SharedEstimates(Mutex<Option<(Key, Assessed<Estimates>)>>);

/// The width and number of the samples, and how they are assessed.
type Key = (u8, usize, Origin);

/// `samples` must be the first of the input. If another suite is at work on them, this waits.
pub(crate) fn of_first_block(
    shared: Option<&SharedEstimates>,
    samples: &Samples,
    origin: Origin,
    control: &dyn Control,
) -> Result<Assessed<Estimates>, Error> {
    let Some(SharedEstimates(kept)) = shared else {
        return sp800_90b::non_iid(samples, origin, control);
    };
    let key = (samples.width(), samples.values().len(), origin);
    let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, estimates)) = kept.as_ref().filter(|(known, _)| *known == key) {
        return Ok(estimates.clone());
    }
    let estimates = sp800_90b::non_iid(samples, origin, control)?;
    Ok(kept.insert((key, estimates)).1.clone())
}

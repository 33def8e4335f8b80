//! The charts of a run, which its page and a paper both show.

mod bitmap;
pub mod correlation;
mod evidence;
mod input;
mod suite;

pub use bitmap::rows_of_numbers;
use randlab_schema::InputRecord;
use randlab_schema::diagnostics::{Correlation, Diagnostics};
pub use suite::{estimates, of_suite};

use crate::chart::Chart;

/// The chance, at most, that a perfect source leaves the band anywhere in one chart of the input.
const OUTSIDE_BAND: f64 = 0.001;

/// The pictures that every input gets.
pub fn of_input(diagnostics: &Diagnostics, input: &InputRecord) -> Vec<Chart> {
    let pictures = (diagnostics.suites.iter()).flat_map(|suite| &suite.figures.value_pictures);
    // The fault has a place of its own.
    let pictures =
        pictures.filter(|(_, picture)| Some(picture) != diagnostics.fault_picture.as_ref());
    let mut charts = Vec::from_iter((1..).zip(pictures).map(evidence::of_values));
    charts.extend(input::overview(&diagnostics.survey));
    let found = diagnostics.correlation.iter();
    let rate = |found: &Correlation| input.sample_rate().filter(|_| found.spectrum_is_of_samples);
    charts.extend(found.flat_map(|found| correlation::charts(found, "bit", rate(found))));
    charts
}

/// Why [`of_input`] lacks some, if it does.
pub fn missing(diagnostics: &Diagnostics) -> Option<&'static str> {
    diagnostics.correlation.is_none().then_some(
        "There is no autocorrelation or spectrum: an earlier randlab stored this run without \
         them, or its bits are fewer than 1,024 or all alike.",
    )
}

/// The pictures that show what is wrong.
pub fn of_fault(diagnostics: &Diagnostics) -> Vec<Chart> {
    let mut charts = input::fault(&diagnostics.survey);
    charts.extend(diagnostics.fault_picture.iter().map(evidence::fault));
    charts
}

/// How the evidence grew, for each suite that tells.
pub fn by_length(diagnostics: &Diagnostics) -> impl Iterator<Item = Chart> {
    let suites = diagnostics.suites.iter();
    suites.filter_map(|suite| evidence::by_length(&suite.figures.evidence_by_length))
}

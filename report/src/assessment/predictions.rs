//! The predictors' bounds, in words and beside the standard's estimates.

use randlab_schema::assessment::{Assessment, Capture, Prediction, Predictor};
use randlab_schema::diagnostics::Estimate;
use randlab_schema::text::{counted, grouped};

use crate::number::entropy;
use crate::table::{Cell, Table};

pub fn name(predictor: Predictor) -> &'static str {
    match predictor {
        Predictor::RecentValues => "recent values",
        Predictor::Linear => "linear prediction",
        Predictor::Recurrence => "linear recurrence",
        Predictor::LaggedRelation => "lagged relation",
        Predictor::Lattice => "lattice",
        Predictor::Copy => "copy",
        Predictor::Congruence => "congruence",
        Predictor::Generator => "generator's rule",
    }
}

pub fn label(found: &Prediction) -> String {
    format!("Predictor, {}", name(found.name))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn stretch(found: &Prediction) -> String {
    let range = found.range();
    format!("{} to {}", grouped(range.start), grouped(range.end - 1))
}

/// What was guessed, where and how, in samples of `width` bits.
pub fn sentence(found: &Prediction, width: u32) -> String {
    let (rule, reach) = (&found.rule, found.rule.reach.unwrap_or_default());
    let bits = match Vec::from_iter(rule.bits.iter().map(u32::to_string)).as_slice() {
        [bit] => format!("bit {bit}"),
        bits => format!("bits {}", bits.join(", ")),
    };
    let place = format!("In samples {} of `{}`", stretch(found), found.capture);
    let bound = format!(
        "a sample there holds at most {} bits",
        entropy(found.min_entropy)
    );
    let how = match (found.name, &rule.original) {
        (Predictor::Congruence, _) => {
            let what = if rule.bits.len() == width as usize {
                "the samples"
            } else {
                &bits
            };
            return format!(
                "{place}, sums of {what} at strides of a power of two are those of a congruential generator, and not of noise. What a generator gives counts for nothing, so {bound}."
            );
        }
        (Predictor::Generator, _) => {
            return format!(
                "{place}, the test `{}` of `deep` confirms a rule that generators obey, and noise does not. What a generator gives counts for nothing, so {bound}.",
                rule.test.as_deref().unwrap_or_default()
            );
        }
        (Predictor::RecentValues, _) => "the value that was lately commonest".to_owned(),
        (Predictor::Linear, _) => "a weighted sum of earlier samples".to_owned(),
        (Predictor::Recurrence, _) if width == 1 || rule.bits_alone => format!(
            "a linear recurrence of degree {}, as of a shift register,",
            grouped(reach)
        ),
        (Predictor::Recurrence, _) => format!(
            "a linear recurrence of degree {} in {bits}, as of a shift register,",
            grouped(reach)
        ),
        (Predictor::LaggedRelation, _) => format!(
            "a sum of samples up to {} back, as of a lagged generator,",
            grouped(reach)
        ),
        (Predictor::Lattice, _) => {
            "a lattice rule among nearby samples, as of a congruential generator,".to_owned()
        }
        (Predictor::Copy, Some(original)) => format!("a copy of `{original}`"),
        (Predictor::Copy, None) => {
            format!("a copy of what came {} earlier", counted(reach, "sample"))
        }
    };
    let what = if rule.bits_alone {
        &bits
    } else {
        "the next sample"
    };
    format!(
        "{place}, {how} guesses {what} {} of the time. So {bound}.",
        percent(found.hit_rate)
    )
}

/// What a paper leaves out, after a space.
pub fn advice(found: &Prediction) -> &'static str {
    match found.name {
        Predictor::Linear => " Such a sum follows bias, drift, hum and tones.",
        Predictor::Generator => " Assess the raw noise that seeds it.",
        _ => "",
    }
}

/// The standard's estimates for the capture's worst block, and then the predictors' bounds.
pub fn estimates(assessment: &Assessment, capture: &Capture) -> Vec<Estimate> {
    let bounds = assessment.predictions_of(capture).map(|found| Estimate {
        label: label(found),
        bits_per_sample: found.min_entropy,
        decisive: false,
    });
    let mut all = Vec::from_iter(capture.estimates.iter().cloned().chain(bounds));
    for estimate in &mut all {
        estimate.decisive = Some(&estimate.label) == capture.estimator.as_ref();
    }
    all
}

pub fn table<'a>(all: impl IntoIterator<Item = &'a Prediction>) -> Table {
    let row = |found: &Prediction| {
        [
            Cell::text(name(found.name)),
            Cell::text(&found.capture),
            Cell::text(stretch(found)),
            Cell::real(
                (found.name != Predictor::Generator).then_some(found.hit_rate),
                percent,
            ),
            Cell::entropy(Some(found.min_entropy)),
        ]
    };
    Table::new(
        ["Predictor", "Capture", "In samples", "Hit rate", "At most"],
        all.into_iter().map(row),
    )
}

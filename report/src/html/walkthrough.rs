//! One test from its counts to its p-value, with the statistic on its reference distribution.

use maud::{Markup, html};
use randlab_schema::SuiteResult;
use randlab_schema::diagnostics::{Distribution, Walkthrough};

use crate::chart::{Plot, Point, Span, ticks};
use crate::number::{self, real, significant};
use crate::overview;
use crate::page::{self, prose};
use crate::table::Tone;

const CLASSES_SHOWN: usize = 12;
const CURVE_POINTS: u32 = 48;
/// The level at which one stream fails a test (SP 800-22, section 1.1.5).
const ALPHA: f64 = 0.01;

pub fn walkthrough(walk: &Walkthrough, result: &SuiteResult) -> Markup {
    let notes = randlab_adapters::suite(result.suite).definition().tests;
    let note = notes.iter().find(|note| note.name == walk.test);
    let steps = (walk.steps.iter()).map(|step| (&step.label, real(step.value)));
    let (classes, rest) = overview::classes(walk, CLASSES_SHOWN);
    let tone = if walk.p_value < ALPHA {
        overview::flag_tone(result)
    } else {
        Tone::Neutral
    };
    html! { figure.steps {
        h3 { (walk.test) }
        @if let Some(note) = note { p.small { (prose(note.measures)) } }
        p.soft.small { "For " (walk.subject) ":" }
        (page::facts(steps))
        @if !classes.is_empty() { (classes.html()) }
        @if let Some(rest) = rest { p.soft.small { (prose(&rest)) } }
        (reference(walk, tone))
        figcaption {
            "The curve is what a perfect source gives. The shaded part is at least as far out as "
            (real(walk.statistic)) ", and its area is the p-value: " b { (number::p_value(walk.p_value)) } "."
        }
    } }
}

fn reference(walk: &Walkthrough, tone: Tone) -> Markup {
    let (distribution, statistic) = (walk.distribution, walk.statistic);
    let [low, high] = span(distribution);
    let curve = |from: f64, to: f64| -> Vec<Point> {
        let xs = (0..=CURVE_POINTS)
            .map(|step| from + (to - from) * f64::from(step) / f64::from(CURVE_POINTS));
        xs.filter(|_| from < to)
            .map(|x| (x, density(distribution, x)))
            .collect()
    };
    let whole = curve(low, high);
    // The first point is left out: with one degree of freedom, chi-square has a pole there.
    let peak = whole
        .iter()
        .skip(1)
        .fold(0.0, |peak, point| point.1.max(peak));
    let (below, above) = match distribution {
        Distribution::Normal => (-statistic.abs(), statistic.abs()),
        _ => (low, statistic.max(low)),
    };
    let label = if (low..=high).contains(&statistic) {
        ""
    } else {
        ", off the scale"
    };
    let labels = ticks([low, high]).into_iter().map(|x| (x, real(x)));
    Plot::new([low, high], [0.0, 1.05 * peak])
        .height(140.0)
        .area(tone, &curve(low, below))
        .area(tone, &curve(above, high))
        .line(Tone::Neutral, whole)
        .x_axis(&name(distribution), labels)
        .marker(tone, statistic, &(significant(statistic, 4) + label))
        .drawn()
        .inline("The statistic on its reference distribution")
}

fn name(distribution: Distribution) -> String {
    match distribution {
        Distribution::Normal => "standard normal".to_owned(),
        Distribution::HalfNormal => "half-normal".to_owned(),
        Distribution::ChiSquare { degrees_of_freedom } => {
            format!(
                "chi-square, {} degrees of freedom",
                real(degrees_of_freedom)
            )
        }
        Distribution::WalkMaximum => "furthest reach of a random walk".to_owned(),
    }
}

/// Where nearly all of a distribution lies.
fn span(distribution: Distribution) -> Span {
    match distribution {
        Distribution::Normal => [-4.0, 4.0],
        Distribution::HalfNormal | Distribution::WalkMaximum => [0.0, 4.0],
        Distribution::ChiSquare {
            degrees_of_freedom: mean,
        } => {
            let reach = 4.0 * (2.0 * mean).sqrt();
            [(mean - reach).max(0.0), mean + reach + 4.0]
        }
    }
}

fn density(distribution: Distribution, x: f64) -> f64 {
    let normal = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    match distribution {
        Distribution::Normal => normal(x),
        Distribution::HalfNormal => 2.0 * normal(x),
        Distribution::ChiSquare { degrees_of_freedom } => {
            let (shape, half) = (degrees_of_freedom / 2.0, (x / 2.0).max(1e-9));
            ((shape - 1.0) * half.ln() - half - libm::lgamma(shape)).exp() / 2.0
        }
        // Here the density is below 1e-10, and the series is slow to settle.
        Distribution::WalkMaximum if x < 0.2 => 0.0,
        // By reflection at both barriers.
        Distribution::WalkMaximum => {
            let odd = (1..60).step_by(2).map(f64::from);
            let signs = [4.0, -4.0].into_iter().cycle();
            odd.zip(signs)
                .map(|(k, sign)| sign * k * normal(k * x))
                .sum()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_beyond_a_critical_value_is_its_level() {
        let chi_square = |degrees_of_freedom| Distribution::ChiSquare { degrees_of_freedom };
        let cases = [
            (Distribution::Normal, 1.645, 0.05),
            (Distribution::HalfNormal, 1.960, 0.05),
            (Distribution::WalkMaximum, 2.241, 0.05),
            (Distribution::WalkMaximum, 0.0, 1.0),
            (chi_square(5.0), 11.07, 0.05),
            (chi_square(1000.0), 1074.68, 0.05),
        ];
        for (distribution, from, level) in cases {
            let step = (2.0 * span(distribution)[1] - from) / 20_000.0;
            let heights =
                (0..20_000).map(|i| density(distribution, from + step * (f64::from(i) + 0.5)));
            let area = step * heights.sum::<f64>();
            assert!((area - level).abs() < 2e-4, "{distribution:?}: {area}");
        }
    }
}

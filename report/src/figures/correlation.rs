//! The autocorrelation and the spectrum, with the bands that independent values give.

use randlab_schema::diagnostics::Correlation;
use randlab_schema::text::{counted, grouped, unit_of_frequency};

use super::OUTSIDE_BAND;
use crate::chart::{Chart, Plot, Point, Span, around};
use crate::number::significant;
use crate::table::Tone;

/// `unit` is what the series is made of, and `rate` the samples a second.
pub fn charts(
    found: &Correlation,
    unit: &str,
    rate: Option<f64>,
) -> impl Iterator<Item = Chart> + use<> {
    let by_lag = (found.by_lag.len() > 1).then(|| autocorrelation(found, unit));
    let unit = if found.spectrum_is_of_samples {
        "sample"
    } else {
        unit
    };
    let by_frequency = (!found.spectrum.is_empty()).then(|| spectrum(found, unit, rate));
    by_lag.into_iter().chain(by_frequency)
}

/// The standard deviations that all of `count` normal values keep within, by Bonferroni's bound.
fn deviations(count: usize) -> f64 {
    let is_too_near = |z: f64| libm::erfc(z / 2f64.sqrt()) * count as f64 > OUTSIDE_BAND;
    let halve = |[near, far]: Span, _| match near.midpoint(far) {
        middle if is_too_near(middle) => [middle, far],
        middle => [near, middle],
    };
    (0..40).fold([0.0, 10.0], halve)[1]
}

/// The range in decibels of a chi-square variable over its mean, by Wilson and Hilferty's cube root.
fn power_band(degrees_of_freedom: usize, z: f64) -> Span {
    let variance = 2.0 / (9.0 * degrees_of_freedom as f64);
    [-z, z].map(|z| 30.0 * (1.0 - variance + z * variance.sqrt()).max(1e-4).log10())
}

fn meaning(unit: &str, places: &str) -> String {
    let level = significant(100.0 * (1.0 - OUTSIDE_BAND), 4);
    format!("Shaded is the simultaneous {level}% band of independent {unit}s over all {places}.")
}

fn autocorrelation(found: &Correlation, unit: &str) -> Chart {
    let lags = found.by_lag.len();
    let chance = deviations(lags) / (found.samples as f64).sqrt();
    let points = (1..).map(f64::from).zip(found.by_lag.iter().copied());
    let (inside, outside): (Vec<Point>, Vec<Point>) = points.partition(|(_, r)| r.abs() <= chance);
    let y = around(found.by_lag.iter().copied().chain([-chance, chance]));
    let plot = Plot::new([0.0, lags as f64 + 1.0], y)
        .axes(&format!("lag, in {unit}s"), "autocorrelation")
        .band([-chance, chance])
        .bars(Tone::Neutral, 0.0, inside)
        .bars(Tone::Bad, 0.0, outside);
    let caption = format!(
        "Computed over {}. {}",
        counted(found.samples as u64, unit),
        meaning(unit, &format!("{lags} lags"))
    );
    plot.drawn()
        .chart("autocorrelation", "Autocorrelation", &caption)
        .hint("A slow decay means that the source is sampled faster than it changes.")
}

fn spectrum(found: &Correlation, unit: &str, rate: Option<f64>) -> Chart {
    let bins = found.spectrum.len();
    let (scale, top) = match rate.map(|rate| (rate, unit_of_frequency(rate / 2.0))) {
        Some((rate, (hertz, size))) => (hertz.to_owned(), rate / 2.0 / size),
        None => (format!("cycles a {unit}"), 0.5),
    };
    let (z, step) = (deviations(bins), top / bins as f64);
    // The last bin has no imaginary part, and so half of the degrees of freedom.
    let [chance, last] = [2, 1].map(|parts| power_band(parts * found.segments, z));
    let edge = top - step / 2.0;
    let frequencies = (1..).map(|bin| f64::from(bin) * step);
    let points = frequencies.zip(found.spectrum.iter().copied());
    // Tones take their power from the whole floor, and coloured noise leaves the band too. So a peak
    // is marked only where it also stands as far above the bins on each side.
    let all = Vec::from_iter(points.clone());
    let is_peak = |&at: &usize| {
        let (y, [_, high]) = (all[at].1, if at + 1 < bins { chance } else { last });
        let level = |by: isize| Some(all.get(at.checked_add_signed(by)?)?.1);
        let stands_out = |side: isize| {
            let beside = Vec::from_iter((3..=10).filter_map(|by| level(side * by)));
            let floor = beside.iter().sum::<f64>() / beside.len() as f64;
            Some(y) >= level(side) && (beside.is_empty() || y > floor + high)
        };
        y > high && stands_out(-1) && stands_out(1)
    };
    // Any slow noise is highest in the first bin.
    let peaks = Vec::from_iter((1..bins).filter(is_peak).map(|at| all[at]));
    let highest = peaks.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let coarse = highest.map(|&(x, _)| [x, step].map(|it| it / top / 2.0));
    let fine = found.line.map(|line| [line.frequency, line.within]);
    let peak = fine.or(coarse).map(|both| {
        let [at, within] = [(both[0], 4), (both[1], 2)].map(|(it, digits)| match rate {
            Some(rate) => {
                let (hertz, size) = unit_of_frequency(it * rate);
                format!("{} {hertz}", significant(it * rate / size, digits))
            }
            None => format!("{} {scale}", significant(it, digits)),
        });
        format!(" The strongest line is at {at}, to within {within}.")
    });
    let y = around(found.spectrum.iter().copied().chain(chance));
    let plot = Plot::new([0.0, top], y)
        .axes(&format!("frequency, in {scale}"), "power, in dB")
        .bands([([0.0, edge], chance), ([edge, top], last)])
        .line(Tone::Neutral, points)
        .dots(Tone::Bad, peaks);
    let caption = format!(
        "The mean over {} of {} {unit}s, relative to white noise of the same power. {}{}",
        counted(found.segments as u64, "segment"),
        grouped(2 * bins as u64),
        meaning(unit, &format!("{bins} frequencies")),
        peak.unwrap_or_default()
    );
    plot.drawn()
        .chart("spectrum", "Spectrum", &caption)
        .hint("A sharp peak is hum or a clock.")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against exact quantiles of the normal and chi-square distributions.
    #[test]
    fn the_bands_are_at_their_level() {
        assert!((deviations(100) - 4.417173).abs() < 1e-5);
        for (freedom, exact, within) in [
            (2048, [-0.663684, 0.628826], 0.002),
            (40, [-5.722303, 3.879640], 0.15),
        ] {
            let band = power_band(freedom, deviations(512));
            let margins = [exact[0] - band[0], band[1] - exact[1]];
            assert!(
                margins.iter().all(|it| (0.0..within).contains(it)),
                "{band:?}"
            );
        }
    }
}

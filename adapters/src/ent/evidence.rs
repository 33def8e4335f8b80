//! ENT's figures as p-values that are valid at any input size.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use randlab_batteries::special::{chi_square_tail, igam, ln_gamma};
use randlab_schema::stats::ent::{POINT_BYTES, RADIUS, Stats, Unit};
use randlab_schema::{Evidence, Log10P};

use crate::bounds::{binomial, either, from_ln, sub_gaussian};

/// The most that printing six decimals moves a figure.
pub(super) const ROUNDING: f64 = 5e-7;

/// From 64 bytes a value, the chi-square law is off by a few percent at a chance of 1e-7.
const MANY_BYTES: f64 = 16_384.0;
/// Covers those few percent.
const APPROXIMATION_MARGIN: f64 = 1.25;

/// The share of the grid's points that lie in the circle.
const HIT_CHANCE: f64 = FRAC_PI_4 + (1.0 - FRAC_PI_2) / RADIUS as f64;

pub(super) fn of(stats: &Stats) -> Vec<Evidence> {
    let (n, values) = (stats.samples as f64, stats.unit.values());
    let mut all = Vec::new();
    // For bits, chi-square only restates the mean.
    if stats.unit == Unit::Byte {
        all.push(chi_square(n, stats.chi_square));
    }

    let ideal = (values - 1.0) / 2.0;
    let deviation = ((values * values - 1.0) / 12.0 / n).sqrt();
    all.push(Evidence::new(
        "arithmetic_mean",
        sub_gaussian(beyond(stats.mean - ideal, ROUNDING) / deviation),
        format!(
            "the mean {} is {:.4}, against {ideal}",
            stats.unit, stats.mean
        ),
    ));

    if let Some(correlation) = stats.serial_correlation {
        // Subtracting the sample's own mean makes the expected correlation -1 / (n - 1).
        let excess = beyond(correlation + 1.0 / (n - 1.0), ROUNDING);
        all.push(Evidence::new(
            "serial_correlation",
            sub_gaussian(excess * n.sqrt()),
            format!(
                "neighbouring {}s have a correlation of {correlation:.6}",
                stats.unit
            ),
        ));
    }

    if let Some(pi) = stats.pi {
        let points = stats.samples / stats.unit.per_byte() / POINT_BYTES as u64;
        let share = HIT_CHANCE + beyond(pi / 4.0 - HIT_CHANCE, ROUNDING / 4.0);
        all.push(Evidence::new(
            "monte_carlo_pi",
            binomial(points as f64, HIT_CHANCE, share).times(2.0),
            format!("pi comes out as {pi:.6}"),
        ));
    }
    all
}

/// The part of `difference` that rounding cannot explain.
fn beyond(difference: f64, rounding: f64) -> f64 {
    difference - difference.clamp(-rounding, rounding)
}

fn chi_square(bytes: f64, statistic: f64) -> Evidence {
    let (how, tail) = if statistic < 255.0 {
        // The statistic moves in steps of 512 / n, and its lower tail is thinner than the law's.
        (
            "more",
            Log10P::of(igam(127.5, (statistic + 512.0 / bytes) / 2.0)),
        )
    } else if bytes >= MANY_BYTES {
        ("less", Log10P::of(chi_square_tail(statistic, 255.0)))
    } else {
        ("less", sparse_upper_tail(bytes, statistic - ROUNDING))
    };
    Evidence::new(
        "chi_square",
        tail.times(2.0 * APPROXIMATION_MARGIN),
        format!(
            "byte counts are {how} even than on average: chi-square {statistic:.1}, against 255"
        ),
    )
}

/// With few bytes, one crowded value gives a far larger chi-square than its law allows.
///
/// Either some count exceeds a cap, or none does and Chernoff's bound applies to the counts, taken
/// as independent Poisson variables that happen to add up. Any cap and tilt give a true bound.
fn sparse_upper_tail(bytes: f64, statistic: f64) -> Log10P {
    const LARGEST_CAP: f64 = 400.0;
    let expected = bytes / 256.0;
    let ln_poisson = |count: f64, mean: f64| count * mean.ln() - mean - ln_gamma(count + 1.0);
    let ln_adding_up = -(2.0 * PI * bytes).ln() / 2.0 - 1.0 / (12.0 * bytes);
    let mut best = Log10P::of(1.0);
    for tilt in (0..48).map(|step| 0.5 * 0.85f64.powi(step)) {
        let mut moment = 0.0;
        for cap in (0..bytes.min(LARGEST_CAP) as u32).map(f64::from) {
            moment +=
                (ln_poisson(cap, expected) + tilt * (cap - expected).powi(2) / expected).exp();
            if cap >= expected.floor() {
                let crowded = binomial(bytes, 1.0 / 256.0, (cap + 1.0) / bytes).times(256.0);
                let spread = from_ln(256.0 * moment.ln() - tilt * statistic - ln_adding_up);
                best = best.min(either(crowded, spread));
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use randlab_batteries::ent::Tally;
    use randlab_sources::TestSource;

    use super::*;

    fn weigh(bytes: &[u8], unit: Unit) -> Vec<Evidence> {
        of(&Tally::of(bytes).stats(unit).unwrap())
    }

    fn least(bytes: &[u8], unit: Unit) -> f64 {
        let all = weigh(bytes, unit).into_iter();
        all.map(|piece| piece.log10_p.log10()).fold(0.0, f64::min)
    }

    #[test]
    fn faults_are_far_beyond_chance() {
        assert!(least(&TestSource::Biased.bytes(1_250_000, 2), Unit::Byte) < -25.0);
        let too_even = TestSource::Lcg32.bytes(1 << 18, 2).into_iter().step_by(4);
        let chi_square = &weigh(&too_even.collect::<Vec<_>>(), Unit::Byte)[0];
        assert!(chi_square.log10_p.log10() < -100.0);
        assert!(least(&TestSource::Sticky.bytes(1_250_000, 2), Unit::Bit) < -25.0);
        assert!(least(&[0; 24], Unit::Byte) < -15.0);
        assert!(least(&[128; 24], Unit::Byte) < -15.0);
    }

    #[test]
    fn equal_bytes_are_never_called_rarer_than_they_are() {
        for length in 1..30 {
            let chance = -(length as f64 - 1.0) * 256f64.log10();
            assert!(least(&vec![128; length], Unit::Byte) >= chance, "{length}");
        }
    }

    #[test]
    fn a_good_source_gives_small_p_values_no_more_often_than_it_should() {
        for (length, unit) in [
            (1, Unit::Bit),
            (3, Unit::Byte),
            (40, Unit::Byte),
            (20_000, Unit::Byte),
        ] {
            let bytes = TestSource::Chacha20.bytes(500 * length, 3);
            let all: Vec<_> = bytes
                .chunks(length)
                .flat_map(|run| weigh(run, unit))
                .collect();
            for level in [0.1, 0.01, 1e-5] {
                let below = all.iter().filter(|piece| piece.log10_p.p_value() <= level);
                assert!(
                    below.count() as f64 <= level * all.len() as f64,
                    "{length} {level}"
                );
            }
        }
    }
}

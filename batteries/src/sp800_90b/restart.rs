//! The restart tests (3.1.4).

use randlab_schema::stats::entropy::{
    Assessed, Line, Peak, RESTARTS, Reading, Restart, Sanity, Track,
};

use super::samples::{Samples, histogram};
use super::{Error, Shuffling, estimates, iid};
use crate::Control;
use crate::special::ln_binomial;

/// Tests `rows`, 1000 restarts of 1000 samples, against the initial estimate `h_i`.
///
/// `shuffling` matters on the IID track only.
pub fn restart(
    rows: &Samples,
    h_i: f64,
    track: Track,
    shuffling: Shuffling,
    control: &dyn Control,
) -> Result<Assessed<Restart>, Error> {
    let columns = rows.columns()?;
    let (by_row, by_column) = (rows.symbols(), columns.symbols());
    let alphabet = by_row.alphabet();
    if alphabet == 1 {
        return Ok(Assessed::Constant);
    }
    let (highest_count, peak) = restart_peak(rows)?;
    let sanity = Sanity {
        highest_count,
        cutoff: sanity_cutoff(h_i),
        peak: Some(peak),
    };

    let mut readings = None;
    if sanity.passed() {
        let estimates = estimates::of_sequences([Some(&by_row), Some(&by_column)], track, control)?;
        let mut tests = Vec::new();
        if track == Track::Iid {
            tests = iid::test(
                &[(rows, &by_row), (&columns, &by_column)],
                shuffling,
                control,
            )?;
        }
        let mut tests = tests.into_iter();
        readings = Some(estimates.map(|estimates| Reading {
            estimates,
            tests: tests.next(),
        }));
    }
    Ok(Assessed::Varied(Restart {
        h_i,
        alphabet,
        sanity,
        readings,
    }))
}

/// The highest count of one value in any row or column, and the first place that has it.
pub fn restart_peak(rows: &Samples) -> Result<(u32, Peak), Error> {
    let columns = rows.columns()?;
    let mut highest = (
        0,
        Peak {
            value: 0,
            line: Line::Row(1),
        },
    );
    for (samples, line) in [
        (rows, Line::Row as fn(usize) -> Line),
        (&columns, Line::Column),
    ] {
        for (values, number) in samples.values().chunks(RESTARTS).zip(1..) {
            for (count, value) in histogram(values).into_iter().zip(0..=u8::MAX) {
                if count as u32 > highest.0 {
                    highest = (
                        count as u32,
                        Peak {
                            value,
                            line: line(number),
                        },
                    );
                }
            }
        }
    }
    Ok(highest)
}

/// The highest count of one value that a row or column may have if `h_i` is true (3.1.4.3).
pub fn sanity_cutoff(h_i: f64) -> u32 {
    let level = 1.0 - 0.99f64.powf(1.0 / (2 * RESTARTS) as f64);
    let mut tails = tails(h_i);
    tails
        .find(|&(_, tail)| tail > level)
        .map_or(0, |(count, _)| count)
}

/// A bound on the chance that some value occurs `count` times or more in one row, given `h_i`.
pub fn sanity_tail(h_i: f64, count: u32) -> f64 {
    let mut tails = tails(h_i);
    tails
        .find(|&(at, _)| at <= count)
        .map_or(1.0, |(_, tail)| tail)
}

/// Each count from the highest down, and the chance that a row's top count is at least that.
///
/// The worst source has as many values of probability 2^-`h_i` as fit, and one more for the rest.
/// Adding their binomial tails counts a row twice only if two values both reach the count. At the
/// cutoff, that overstates the chance by less than three parts in a million.
fn tails(h_i: f64) -> impl Iterator<Item = (u32, f64)> {
    let p = (-h_i).exp2();
    let likeliest = p.recip().floor();
    let rest = (1.0 - likeliest * p).max(0.0);
    (1..=RESTARTS as u32).rev().scan(0.0, move |tail, count| {
        *tail += likeliest * binomial(count, p) + binomial(count, rest);
        Some((count, *tail))
    })
}

/// The chance that a value of probability `p` occurs `count` times in a row, for `count` above 0.
fn binomial(count: u32, p: f64) -> f64 {
    ln_binomial(RESTARTS as u64, count.into(), p.ln(), (-p).ln_1p()).exp()
}

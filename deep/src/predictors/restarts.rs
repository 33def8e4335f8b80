//! Whether restart data is really one capture, cut into rows.

use super::linear::Scale;

/// The last samples of a row that are tried, one at a time.
const LAGS: usize = 4;

/// True restarts go this far at any of those lags less than once in 30,000 times.
const SIGMAS: f64 = 5.0;

/// Whether the end of each row foretells the start of the next, which a restart would prevent. It
/// shows where neighbouring samples have a correlation of about 0.25 or more.
///
/// A row's end is taken less its own mean, which removes drift from restart to restart. The next
/// start is taken less an earlier one, which removes whatever all restarts do alike.
pub fn rows_continue(samples: &[u64], length: usize, width: u32) -> bool {
    let Some((_, values)) = Scale::of(samples, width) else {
        return false;
    };
    let rows = Vec::from_iter(values.chunks_exact(length));
    let means = Vec::from_iter(
        rows.iter()
            .map(|row| row.iter().sum::<f64>() / length as f64),
    );
    (1..=LAGS).any(|lag| {
        let product =
            |at: usize| (rows[at + 1][0] - rows[at - 1][0]) * (rows[at][length - lag] - means[at]);
        let products = (1..rows.len().saturating_sub(1)).map(product);
        let (sum, squares) = products.fold((0.0, 0.0), |(sum, squares), it| {
            (sum + it, squares + it * it)
        });
        sum * sum > SIGMAS * SIGMAS * squares
    })
}

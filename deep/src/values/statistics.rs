//! What can be counted in one draw, and the exact law of each count.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// Counts whose law is near Poisson's with a mean of at most 1 are cut off here.
const MOST_MATCHES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, VariantArray, Serialize, Deserialize)]
pub enum Statistic {
    /// Items in their own place.
    FixedPoints,
    /// Items that are followed by the next higher.
    Successions,
    /// Items that are followed by a higher one.
    Rises,
    /// Items whose next higher stands later, as it nearly always does after one riffle.
    InOrder,
    Cycles,
    /// 1 for an odd permutation.
    Parity,
    /// Items whose next higher is drawn too.
    Adjacent,
    /// Items that are in the row before, too.
    Shared,
}

impl Statistic {
    /// For a row of `length` items out of `size`, of which none repeats. For [`Self::Shared`], items
    /// below `length` are those of the row before.
    pub fn of(self, row: &[u64]) -> usize {
        let pairs = |row: &[u64], holds: fn(u64, u64) -> bool| {
            row.windows(2)
                .filter(|pair| holds(pair[0], pair[1]))
                .count()
        };
        let is_next = |a: u64, b: u64| a.checked_add(1) == Some(b);
        match self {
            Self::FixedPoints => row
                .iter()
                .zip(0..)
                .filter(|&(&item, at)| item == at)
                .count()
                .min(MOST_MATCHES),
            Self::Successions => pairs(row, is_next).min(MOST_MATCHES),
            Self::Rises => pairs(row, |a, b| a < b),
            Self::InOrder => {
                let mut places = vec![0; row.len()];
                row.iter()
                    .zip(0..)
                    .for_each(|(&item, at)| places[item as usize] = at);
                Self::Rises.of(&places)
            }
            Self::Cycles => {
                let mut is_new = vec![true; row.len()];
                let begins_cycle = |&(mut at): &usize| {
                    let begins = is_new[at];
                    while std::mem::take(&mut is_new[at]) {
                        at = row[at] as usize;
                    }
                    begins
                };
                (0..row.len()).filter(begins_cycle).count()
            }
            Self::Parity => (row.len() - Self::Cycles.of(row)) % 2,
            Self::Adjacent => {
                let mut sorted = row.to_vec();
                sorted.sort_unstable();
                pairs(&sorted, is_next)
            }
            Self::Shared => row.iter().filter(|&&item| item < row.len() as u64).count(),
        }
    }

    /// The chance of each count, from 0.
    pub fn law(self, size: u128, length: usize) -> Vec<f64> {
        let (m, k) = (size as f64, length as f64);
        // Adds one item at a time, which raises the count by one with the chance that `rises` gives.
        let grown = |first: usize, rises: fn(f64, f64) -> f64| {
            let mut law = vec![0.0; length + 1];
            law[first] = 1.0;
            for items in 2..=length {
                for count in (0..items).rev() {
                    let moved = law[count] * rises(items as f64, count as f64).max(0.0);
                    // Subnormal numbers are slow.
                    let moved = if moved < 1e-290 { 0.0 } else { moved };
                    (law[count], law[count + 1]) = (law[count] - moved, law[count + 1] + moved);
                }
            }
            law
        };
        // The ways to choose j of one set and k - j of another, over all ways.
        let split = |first: f64, second: f64| {
            let [first, second, all] = [first, second, m].map(|set| ln_choices(set, length));
            Vec::from_iter(
                (0..=length).map(|j| (first[j] + second[length - j] - all[length]).exp()),
            )
        };
        match self {
            Self::FixedPoints => matches(k, m),
            Self::Successions => matches(k - 1.0, m),
            Self::Rises | Self::InOrder => grown(0, |items, count| (items - 1.0 - count) / items),
            Self::Cycles => grown(1, |items, _| items.recip()),
            Self::Parity => vec![0.5; 2],
            Self::Adjacent => split(k - 1.0, m - k + 1.0),
            Self::Shared => split(k, m - k),
        }
    }
}

/// The logarithms of the ways to choose 0 to `most` of `set`.
fn ln_choices(set: f64, most: usize) -> Vec<f64> {
    let mut ways = vec![0.0];
    for chosen in 0..most {
        ways.push(ways[chosen] + ((set - chosen as f64).max(0.0) / (chosen + 1) as f64).ln());
    }
    ways
}

/// How many of `events` happen, if any r of them do with a chance of 1 / (m (m - 1) ... (m - r + 1)):
/// by inclusion and exclusion.
fn matches(events: f64, m: f64) -> Vec<f64> {
    let mut sums = vec![1.0];
    for r in (0..MOST_MATCHES as u32 + 30)
        .map(f64::from)
        .take_while(|&r| r < events)
    {
        sums.push(sums[sums.len() - 1] * (events - r) / (r + 1.0) / (m - r));
    }
    let exactly = |count: usize| {
        let (mut total, mut factor) = (0.0, 1.0);
        for (r, sum) in sums.iter().enumerate().skip(count) {
            total += factor * sum;
            factor *= -((r + 1) as f64) / (r + 1 - count) as f64;
        }
        f64::max(total, 0.0)
    };
    (0..sums.len().min(MOST_MATCHES + 1)).map(exactly).collect()
}

#[cfg(test)]
mod tests {
    use randlab_values::draws::to_items;

    use super::*;

    #[test]
    fn each_law_equals_a_count_over_all_draws() {
        for (size, length) in [(6u64, 6), (7, 3), (2, 2), (5, 4)] {
            let all: u64 = (size + 1 - length..=size).product();
            for &statistic in Statistic::VARIANTS {
                use Statistic::*;
                if length < size && matches!(statistic, InOrder | Cycles | Parity) {
                    continue;
                }
                let mut law = statistic.law(size.into(), length as usize);
                for mut code in 0..all {
                    let rank = |at: u64| (code % (size - at), code /= size - at).0;
                    let mut row = Vec::from_iter((0..length).map(rank));
                    to_items(&mut row);
                    law[statistic.of(&row)] -= 1.0 / all as f64;
                }
                assert!(
                    law.iter().all(|rest| rest.abs() < 1e-12),
                    "{statistic:?} {length} of {size}"
                );
            }
        }
    }
}

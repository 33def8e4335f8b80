//! What all the tables share.

use std::collections::BTreeMap;

use statrs::function::beta::inv_beta_reg;

/// The tail that a two-sided 95% interval leaves on each side.
const TAIL: f64 = 0.025;

/// Nothing if there are no rows. Cells are parted by ` | `.
pub fn table(heading: &str, rows: impl Iterator<Item = String>) -> Option<String> {
    let rows: String = rows.map(|row| format!("| {row} |\n")).collect();
    let rule = "---|".repeat(heading.split('|').count());
    (!rows.is_empty()).then(|| format!("| {heading} |\n|{rule}\n{rows}"))
}

/// A count, its share, and the Clopper-Pearson interval of that share.
pub fn rate(count: usize, runs: usize) -> String {
    let least_share = |count: usize| match count {
        0 => 0.0,
        _ => inv_beta_reg(count as f64, (runs - count + 1) as f64, TAIL),
    };
    let [share, least, most] = [
        count as f64 / runs as f64,
        least_share(count),
        1.0 - least_share(runs - count),
    ]
    .map(|share| 100.0 * share);
    let digits = if most < 1.0 { 3 } else { 1 };
    format!("{count}: {share:.digits$}% ({least:.digits$} to {most:.digits$})")
}

pub fn group<T, K: Ord>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_clopper_and_pearson() {
        assert_eq!(rate(0, 10_000), "0: 0.000% (0.000 to 0.037)");
        assert_eq!(rate(5, 20), "5: 25.0% (8.7 to 49.1)");
        assert_eq!(rate(20, 20), "20: 100.0% (83.2 to 100.0)");
    }
}

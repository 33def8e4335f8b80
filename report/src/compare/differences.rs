//! Where runs were not made alike, so that their figures do not compare.

use std::collections::{BTreeMap, BTreeSet};

use randlab_adapters::LENGTH_SETTINGS;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Digest, SuiteDigest, SuiteId};

use super::quantity::ran;

/// Values, and runs for each value, past this many are only counted.
const SHOWN: usize = 3;

/// One warning for each thing in which the runs differ.
pub fn differences(runs: &[(&str, &Digest)]) -> Vec<String> {
    let of_runs = |what: &str, value: &dyn Fn(&Digest) -> String| {
        let values = runs.iter().map(|&(name, digest)| (name, value(digest)));
        disagreement(what, values)
    };
    let sizes = of_runs("input sizes", &|digest| counted(digest.input.bytes, "byte"));
    let mut warnings: Vec<Option<String>> = vec![
        sizes.clone(),
        of_runs("sample widths", &|digest| {
            counted(digest.input.bit_width.into(), "bit")
        }),
        of_runs("profiles", &|digest| digest.profile.to_string()),
    ];
    let ran_in = |id| {
        runs.iter()
            .filter_map(move |&(name, digest)| Some((name, ran(digest, id)?)))
    };
    let partial = SuiteId::ALL
        .iter()
        .filter(|&&id| (1..runs.len()).contains(&ran_in(id).count()));
    let partial: Vec<&str> = partial.map(|id| id.as_str()).collect();
    warnings
        .push((!partial.is_empty()).then(|| format!("not every run has {}", partial.join(", "))));

    for &id in SuiteId::ALL {
        let of_suite = |what: &str, value: &dyn Fn(&SuiteDigest) -> String| {
            let values = ran_in(id).map(|(name, result)| (name, value(result)));
            disagreement(&format!("{id}: {what}"), values)
        };
        warnings.push(of_suite("engines", &|SuiteDigest { engine, .. }| {
            let version = engine.version.as_deref().unwrap_or("of unknown version");
            format!("{} {version}", engine.name)
        }));
        let keys: BTreeSet<&String> = ran_in(id)
            .flat_map(|(_, result)| result.settings.keys())
            .collect();
        // A setting that only follows the input's size has been reported with the sizes.
        let keys = keys
            .into_iter()
            .filter(|key| sizes.is_none() || !LENGTH_SETTINGS.contains(&key.as_str()));
        warnings.extend(keys.map(|key| {
            let value = |result: &SuiteDigest| {
                (result.settings.get(key)).map_or("unset".to_owned(), ToString::to_string)
            };
            of_suite(&format!("settings for `{key}`"), &value)
        }));
    }
    warnings.into_iter().flatten().collect()
}

fn disagreement<'a>(what: &str, values: impl Iterator<Item = (&'a str, String)>) -> Option<String> {
    let mut by_value = BTreeMap::<String, Vec<&str>>::new();
    for (name, value) in values {
        by_value.entry(value).or_default().push(name);
    }
    let groups = by_value
        .iter()
        .map(|(value, names)| format!("{value:.60} ({})", first_few(names.iter(), ", ")));
    (by_value.len() > 1).then(|| format!("{what} differ: {}", first_few(groups, "; ")))
}

/// The first items, and how many more there are.
pub fn first_few(items: impl ExactSizeIterator<Item = impl ToString>, separator: &str) -> String {
    let more = items.len().saturating_sub(SHOWN);
    let shown: Vec<String> = items.take(SHOWN).map(|item| item.to_string()).collect();
    let rest = (more > 0).then(|| format!(" and {} more", grouped(more as u64)));
    shown.join(separator) + &rest.unwrap_or_default()
}

//! `report.json` of `rddetector`: P and Q for each sample file and item, under Chinese keys.

use std::collections::HashMap;

use randlab_schema::stats::gmt::{Sample, SampleSize, Values};
use serde::{Deserialize, Serialize};

use crate::{ParseError, Partial};

/// How the engine ends an entry of the report.
const END_OF_ENTRY: &str = "\n  }";

/// One sample's entry in the report.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry<Name> {
    #[serde(rename = "文件名")]
    pub file: String,
    #[serde(rename = "检测项目结果")]
    pub items: Vec<ItemEntry<Name>>,
}

/// One item of an [`Entry`].
#[derive(Debug, Serialize, Deserialize)]
pub struct ItemEntry<Name> {
    #[serde(rename = "P值")]
    pub p: f64,
    #[serde(rename = "Q值")]
    pub q: f64,
    #[serde(rename = "检测项目")]
    pub name: Name,
}

/// The samples in the order of `files`, up to the first that is not there whole.
pub fn parse(report: &str, size: SampleSize, files: &[String]) -> Partial<Vec<Sample>> {
    let (entries, mut error) = match serde_json::from_str(report) {
        Ok(entries) => (entries, None),
        Err(cause) if cause.is_eof() => (
            entries_before_the_cut(report).unwrap_or_default(),
            Some(ParseError::CutShort(cause.to_string())),
        ),
        Err(cause) => (
            Vec::new(),
            Some(ParseError::NotUnderstood(cause.to_string())),
        ),
    };
    if entries.len() > files.len() {
        let (found, given) = (entries.len(), files.len());
        return Partial {
            finished: Vec::new(),
            error: Some(ParseError::NotUnderstood(format!(
                "it has {found} samples where {given} were given"
            ))),
        };
    }
    // Several workers report in the order in which they finish.
    let by_file: HashMap<_, _> = entries.iter().map(|entry| (&entry.file, entry)).collect();
    let names: Vec<_> = (size.items().iter().map(|item| item.chinese_name())).collect();
    let mut finished = Vec::new();
    for file in files {
        let missing = || ParseError::CutShort(format!("no results for `{file}`"));
        let entry = by_file.get(file).ok_or_else(missing);
        match entry.and_then(|entry| sample(entry, &names)) {
            Ok(sample) => finished.push(sample),
            Err(cause) => {
                error.get_or_insert(cause);
                break;
            }
        }
    }
    Partial { finished, error }
}

fn entries_before_the_cut(report: &str) -> Option<Vec<Entry<String>>> {
    let (whole, _) = report.rsplit_once(END_OF_ENTRY)?;
    serde_json::from_str(&format!("{whole}}}]")).ok()
}

fn sample(entry: &Entry<String>, names: &[String]) -> Result<Sample, ParseError> {
    let values = |name: &String| {
        let item = entry.items.iter().find(|item| item.name == *name);
        // A series that is summed may end a rounding error outside the unit interval.
        let chance = |value: f64| (value - 0.5).abs() < 0.51;
        item.filter(|item| chance(item.p) && chance(item.q))
            .map(|item| Values {
                p: item.p.clamp(0.0, 1.0),
                q: item.q.clamp(0.0, 1.0),
            })
            .ok_or_else(|| {
                ParseError::NotUnderstood(format!("`{}` has no P and Q for {name}", entry.file))
            })
    };
    Ok(Sample {
        values: names.iter().map(values).collect::<Result<_, _>>()?,
    })
}

#[cfg(test)]
mod tests {
    use randlab_testkit::fixture;

    use super::*;

    fn report() -> String {
        std::fs::read_to_string(fixture("gmt/zeros-2.json")).unwrap()
    }

    fn parse_as(report: &str, size: SampleSize, files: usize) -> (usize, Option<ParseError>) {
        let files: Vec<_> = (0..files).map(|index| format!("{index:04}.bin")).collect();
        let parsed = parse(report, size, &files);
        (parsed.finished.len(), parsed.error)
    }

    #[test]
    fn samples_are_matched_by_file_name() {
        let report = report().replacen("\"Q值\": 1", "\"Q值\": 0.25", 1);
        let files = ["0001.bin", "0000.bin"].map(String::from);
        let samples = parse(&report, SampleSize::Million, &files).finished;
        assert_eq!(
            [samples[0].values[0].q, samples[1].values[0].q],
            [1.0, 0.25]
        );
    }

    #[test]
    fn a_cut_report_keeps_its_whole_samples() {
        let report = report();
        let cut = &report[..report.rfind("\"P").unwrap()];
        let parsed = parse_as(cut, SampleSize::Million, 2);
        assert!(matches!(parsed, (1, Some(ParseError::CutShort(_)))));
    }

    #[test]
    fn other_samples_than_those_given_are_an_error() {
        let report = report();
        assert_eq!(parse_as(&report, SampleSize::Million, 2), (2, None));
        for (size, files, kept) in [
            (SampleSize::Million, 1, 0),
            (SampleSize::Million, 3, 2),
            (SampleSize::TwentyThousand, 2, 0),
        ] {
            let (finished, error) = parse_as(&report, size, files);
            assert_eq!((finished, error.is_some()), (kept, true));
        }
    }
}

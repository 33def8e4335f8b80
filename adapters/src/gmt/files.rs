//! The files under `raw/gmt-sts/`, which are the same from either engine.

use std::io::Write;

use randlab_parsers::gmt::{Entry, ItemEntry};
use serde::Serialize;

use super::params::{Params, Stats};
use crate::context::{EngineContext, Failure};
use crate::streams::write_raw;

pub const REPORT: &str = "report.json";
pub const ANALYSIS: &str = "analysis.json";

/// The share of passes that `rddetector` asks for, whatever the number of samples.
const TOOL_THRESHOLD: f64 = 0.981;

pub fn sample_file(index: u64) -> String {
    format!("{index:04}.bin")
}

#[derive(Serialize)]
struct InputSummary {
    schema_version: u32,
    samples: u64,
    sample_bits: u64,
    sample_bytes: u64,
    consumed_bytes: u64,
    discarded_bytes: u64,
}

/// An item as `rddetector` judges it, which is not how the standard does.
#[derive(Serialize)]
struct Analysis<'a> {
    #[serde(rename = "检测项目")]
    item: &'a str,
    #[serde(rename = "通过数")]
    passes: u64,
    #[serde(rename = "检测数")]
    samples: u64,
    #[serde(rename = "通过率")]
    share: f64,
    #[serde(rename = "满足随机性要求")]
    threshold: f64,
    #[serde(rename = "是否通过")]
    passed: bool,
}

pub fn save(params: &Params, stats: &Stats, context: &EngineContext) -> Result<(), Failure> {
    let items: Vec<_> = stats.items.iter().map(ToString::to_string).collect();
    write_raw(context, "p_values.csv", |file| {
        writeln!(file, "sample,item,p,q")?;
        for (number, sample) in stats.samples.iter().enumerate() {
            for (item, values) in items.iter().zip(&sample.values) {
                writeln!(file, "{number},{item},{:?},{:?}", values.p, values.q)?;
            }
        }
        Ok(())
    })?;

    let (samples, sample_bytes) = (stats.samples.len() as u64, params.sample_bits / 8);
    let summary = InputSummary {
        schema_version: randlab_schema::SCHEMA_VERSION,
        samples,
        sample_bits: params.sample_bits,
        sample_bytes,
        consumed_bytes: samples * sample_bytes,
        discarded_bytes: params.discarded_bytes(samples),
    };
    write_json(context, "input_summary.json", &summary)?;

    let names: Vec<_> = stats.items.iter().map(|item| item.chinese_name()).collect();
    let entries = (0..).zip(&stats.samples).map(|(index, sample)| Entry {
        file: sample_file(index),
        items: (names.iter().zip(&sample.values))
            .map(|(name, values)| ItemEntry {
                p: values.p,
                q: values.q,
                name,
            })
            .collect(),
    });
    write_json(context, REPORT, &entries.collect::<Vec<_>>())?;

    let analysis = names.iter().zip(stats.second_level()).map(|(item, row)| {
        let share = row.tally.passed as f64 / samples as f64;
        Analysis {
            item,
            passes: row.tally.passed,
            samples,
            share,
            threshold: TOOL_THRESHOLD,
            passed: share >= TOOL_THRESHOLD,
        }
    });
    write_json(context, ANALYSIS, &analysis.collect::<Vec<_>>())
}

/// Leaves a file that the native engine has written itself.
fn write_json(context: &EngineContext, name: &str, value: &impl Serialize) -> Result<(), Failure> {
    if context.raw().join(name).exists() {
        return Ok(());
    }
    write_raw(context, name, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        writeln!(file)
    })
}

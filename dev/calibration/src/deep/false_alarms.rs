//! How often `deep` fails a sound source, and whether each test's p-values are as rare as they say.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use randlab_schema::SCHEMA_VERSION;
use randlab_schema::text::grouped;
use randlab_sources::TestSource;
use randlab_sources::zoo::MEMBERS;
use serde::{Deserialize, Serialize};
use statrs::function::beta::beta_reg;

use super::run::{run, size};
use crate::log::{self, Log};
use crate::markdown::{group, rate, table};

/// The levels at which p-values are counted, as log10.
const LEVELS: [i32; 4] = [-1, -2, -3, -4];

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub schema_version: u32,
    pub source: String,
    pub seed: u64,
    pub log2_bytes: u32,
    pub failed: bool,
    /// Log10 of the run's p-value, which allows for all tests and checkpoints.
    pub log10_p: f64,
    /// For each test: log2 of the bytes at each checkpoint, and log10 of its p-value there alone.
    pub looks: BTreeMap<String, Vec<(u32, f32)>>,
}

/// The sound generators take turns, seed by seed.
fn sound_source(seed: u64) -> (String, Box<dyn Read>) {
    let zoo: Vec<_> = MEMBERS.iter().filter(|member| member.sound).collect();
    match zoo.get(seed as usize % (zoo.len() + 1)) {
        Some(member) => (member.name.to_owned(), Box::new(member.stream(seed))),
        None => (
            TestSource::Chacha20.to_string(),
            Box::new(TestSource::Chacha20.reader(seed)),
        ),
    }
}

/// Runs 2^`log2_bytes` bytes for each of the `seeds` that the log lacks at that size.
pub fn calibrate(log: &Path, log2_bytes: u32, seeds: Range<u64>) -> Result<()> {
    let done = read_log(log)?
        .into_iter()
        .filter(|record| record.log2_bytes == log2_bytes);
    let done: BTreeSet<_> = done.map(|record| record.seed).collect();
    let log = Log::open(log)?;
    for seed in seeds.filter(|seed| !done.contains(seed)) {
        // A longer run must not start with the bytes of a shorter one.
        let (source, reader) = sound_source(seed ^ u64::from(log2_bytes) << 56);
        let stats = run(reader, 1 << log2_bytes)?;
        let mut looks = BTreeMap::<_, Vec<_>>::new();
        for checkpoint in &stats.checkpoints {
            for (test, p) in &checkpoint.alone {
                let look = (checkpoint.bytes.ilog2(), p.log10() as f32);
                looks.entry(test.to_string()).or_default().push(look);
            }
        }
        let strongest = stats
            .checkpoints
            .iter()
            .filter_map(|checkpoint| checkpoint.strongest);
        log.append(&Record {
            schema_version: SCHEMA_VERSION,
            source,
            seed,
            log2_bytes,
            failed: stats.failed_at_bytes.is_some(),
            log10_p: strongest.map(|(_, p)| p.log10()).fold(0.0, f64::min),
            looks,
        })?;
    }
    Ok(())
}

pub fn read_log(path: &Path) -> Result<Vec<Record>> {
    log::read(path)
}

/// The verdicts at each size, and the p-values of each test.
pub fn tables(records: &[Record]) -> String {
    let by_size = group(records.iter(), |record| record.log2_bytes);
    let verdicts = by_size.iter().map(|(&log2_bytes, runs)| {
        let failed = runs.iter().filter(|run| run.failed).count();
        let least = runs.iter().map(|run| run.log10_p).fold(0.0, f64::min);
        format!(
            "{} | {} | {} | {}",
            size(log2_bytes),
            grouped(runs.len() as u64),
            rate(failed, runs.len()),
            p_value(least)
        )
    });
    let looks = records.iter().flat_map(|record| &record.looks);
    let by_test = group(looks, |&(test, _)| test);
    let tests = by_test.iter().map(|(test, runs)| {
        let looks: Vec<_> = runs
            .iter()
            .flat_map(|&(_, looks)| looks.iter().copied())
            .collect();
        let shares = LEVELS.map(|level| {
            let share = count_under(&looks, level) as f64 / looks.len() as f64;
            format!("{:.2}", share / 10f64.powi(level))
        });
        format!(
            "`{test}` | {} | {} | {}",
            grouped(looks.len() as u64),
            shares.join(" | "),
            p_value(excess(&looks).log10())
        )
    });
    let tables = [
        table("Length | Runs | Failed | Least p-value of a run", verdicts),
        table(
            "Test | Looks | p ≤ 0.1 | p ≤ 0.01 | p ≤ 0.001 | p ≤ 0.0001 | Fit",
            tests,
        ),
    ];
    tables.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn count_under(looks: &[(u32, f32)], level: i32) -> usize {
    looks
        .iter()
        .filter(|&&(_, log10_p)| log10_p <= level as f32)
        .count()
}

/// A p-value for "no checkpoint has more p-values under any level than that level allows". At one
/// checkpoint the runs are independent, so each count is at most binomial.
fn excess(looks: &[(u32, f32)]) -> f64 {
    let by_checkpoint = group(looks.iter().copied(), |&(checkpoint, _)| checkpoint);
    let tails = by_checkpoint.values().flat_map(|looks| {
        LEVELS.map(|level| match count_under(looks, level) {
            0 => 1.0,
            count => beta_reg(
                count as f64,
                (looks.len() - count + 1) as f64,
                10f64.powi(level),
            ),
        })
    });
    (tails.fold(1.0, f64::min) * (by_checkpoint.len() * LEVELS.len()) as f64).min(1.0)
}

fn p_value(log10: f64) -> String {
    match 10f64.powf(log10) {
        p @ 0.01.. => format!("{p:.2}"),
        p => format!("{p:.1e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calibration_goes_on_where_it_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log.jsonl");
        calibrate(&log, 12, 0..3).unwrap();
        calibrate(&log, 12, 0..8).unwrap();
        let records = read_log(&log).unwrap();
        assert!(records.iter().map(|record| record.seed).eq(0..8));
        assert_eq!(group(records.iter(), |record| &record.source).len(), 4);
        assert!(tables(&records).contains("| 4 KiB | 8 | 0: 0.0% (0.0 to 36.9) |"));
    }

    #[test]
    fn p_values_that_are_too_small_at_one_checkpoint_do_not_fit() {
        let uniform =
            |checkpoint| (1..=1_000).map(move |rank| (checkpoint, (rank as f32 / 1_000.0).log10()));
        let valid: Vec<_> = (10..20).flat_map(uniform).collect();
        assert_eq!(excess(&valid), 1.0);
        let halved = uniform(20).map(|(checkpoint, log10_p)| (checkpoint, log10_p - 0.3));
        assert!(excess(&valid.into_iter().chain(halved).collect::<Vec<_>>()) < 1e-9);
    }
}

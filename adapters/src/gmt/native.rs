//! Running `rddetector`.

use randlab_schema::stats::gmt::Sample;
use randlab_system::Stdin;

use super::files::{ANALYSIS, REPORT, sample_file};
use super::params::{Params, STANDARD_SAMPLES};
use crate::Installed;
use crate::context::{EngineContext, Failure};
use crate::streams::{Batch, in_batches, result_file};

/// The engine reads a file for each sample, so this bounds the scratch space.
const BATCH_BITS: u64 = 1_000_000_000;

pub fn run(
    params: &Params,
    engine: &Installed,
    context: &EngineContext,
) -> Result<Vec<Sample>, Failure> {
    // More samples than this would flood the log.
    let size = (BATCH_BITS / params.sample_bits).min(STANDARD_SAMPLES);
    let batches = in_batches(context, (params.samples, size), 1, |batch| {
        run_batch(params, engine, context, &batch)
    })?;
    let mut samples = Vec::new();
    for batch in batches {
        let whole = batch.len() as u64 == size;
        samples.extend(batch);
        if !whole {
            break;
        }
    }
    Ok(samples)
}

fn run_batch(
    params: &Params,
    engine: &Installed,
    context: &EngineContext,
    batch: &Batch,
) -> Result<Vec<Sample>, Failure> {
    let (folder, bytes) = (context.scratch().join("samples"), params.sample_bits / 8);
    fs_err::create_dir(&folder)?;
    let files: Vec<_> = batch.streams.clone().map(sample_file).collect();
    for (index, file) in batch.streams.clone().zip(&files) {
        context.private_copy(&format!("samples/{file}"), index * bytes, bytes)?;
    }

    let kept = |name| context.raw().join(format!("{}{name}", batch.prefix));
    let threads = context.threads().to_string();
    let mut command = engine.command("rddetector");
    command.arg("-i").arg(&folder);
    command.arg("-o").arg(kept(REPORT));
    command.arg("-a").arg(kept(ANALYSIS));
    command.args(["-f", "json", "-n", &threads]);
    // Its linear complexity test takes every core otherwise, and a stack trace would hide a panic.
    command.envs([("GOMAXPROCS", &*threads), ("GOTRACEBACK", "none")]);
    let child = context.run(command, Stdin::Empty, &batch.prefix)?;
    fs_err::remove_dir_all(folder)?;

    let report = result_file(context, &child, &kept(REPORT))?;
    let parsed =
        randlab_parsers::gmt::parse(&String::from_utf8_lossy(&report), params.size, &files);
    match parsed.error {
        Some(error) if parsed.finished.is_empty() => return Err(error.into()),
        Some(error) => context.error(error),
        None => {}
    }
    Ok(parsed.finished)
}

//! Running arcetri/sts.

use std::ops::RangeInclusive;

use randlab_batteries::sp800_22::Config;
use randlab_parsers::sts::{Expected, Output, parse};
use randlab_schema::stats::sts::{Test, Variant};
use randlab_system::Stdin;

use super::params::{Params, Stats, lengths};
use crate::Installed;
use crate::context::{EngineContext, Failure};
use crate::streams::{Batch, in_batches, result_file};

/// About two minutes of work for one child.
const BATCH_BITS: u64 = 100_000_000;

/// It refuses shorter templates. It accepts those of 12 to 15 bits, and then crashes.
const TEMPLATE_BITS: RangeInclusive<usize> = 8..=11;

/// Says why arcetri cannot do what is asked, or would do it wrongly.
pub fn check_support(params: &Params) -> Result<(), String> {
    let (config, usual) = (&params.config, Config::new(Variant::Arcetri));
    let runs = |test| params.review.runnable.contains(&test);
    let limit = if config.variant != Variant::Arcetri {
        "does not give the numbers of NIST's own program"
    } else if config.stream_bits < 1000 || !config.stream_bits.is_multiple_of(8) {
        "needs streams of whole bytes and at least 1000 bits"
    } else if runs(Test::BlockFrequency)
        && config.block_frequency_bits != usual.block_frequency_bits
        && unmet_need(config, Test::BlockFrequency).is_some()
    {
        "needs `block_frequency_m` above a hundredth of the stream"
    } else if runs(Test::NonOverlappingTemplate)
        && !TEMPLATE_BITS.contains(&config.non_overlapping_template_bits)
    {
        "works only with `non_overlapping_m` from 8 to 11"
    } else if runs(Test::OverlappingTemplate)
        && config.overlapping_template_bits != usual.overlapping_template_bits
    {
        "is known to be right only for `overlapping_m` 9"
    } else if runs(Test::LinearComplexity)
        && config.linear_complexity_bits != usual.linear_complexity_bits
    {
        "is known to be right only for `linear_complexity_m` 500"
    } else if left_out(params).len() == params.review.runnable.len() {
        &format!(
            "would run none of these tests: {}",
            left_out(params).join("; ")
        )
    } else {
        return Ok(());
    };
    Err(format!("arcetri/sts {limit}"))
}

/// The tests that arcetri will drop although they can be computed, each with what it needs.
pub fn left_out(params: &Params) -> Vec<String> {
    let describe = |&test| {
        Some(format!(
            "{test} needs {}",
            unmet_need(&params.config, test)?
        ))
    };
    params.review.runnable.iter().filter_map(describe).collect()
}

/// arcetri makes limits of these recommendations of SP 800-22.
fn unmet_need(config: &Config, test: Test) -> Option<&'static str> {
    let (n, log_n) = (config.stream_bits, config.stream_bits.ilog2() as usize);
    let (is_met, need) = match test {
        Test::BlockFrequency => (config.block_frequency_bits * 100 > n, "M > n/100"),
        Test::Rank => (n >= 38 * 32 * 32, "38 matrices (38,912 bits)"),
        Test::OverlappingTemplate
        | Test::LinearComplexity
        | Test::RandomExcursions
        | Test::RandomExcursionsVariant => (n >= 1_000_000, "streams of 1,000,000 bits"),
        Test::Serial => (config.serial_bits + 2 < log_n, "m < floor(log2 n) - 2"),
        Test::ApproximateEntropy => (
            config.approximate_entropy_bits + 5 < log_n,
            "m < floor(log2 n) - 5",
        ),
        _ => return None,
    };
    (!is_met).then_some(need)
}

pub fn batch_streams(config: &Config) -> u64 {
    (BATCH_BITS / config.stream_bits as u64).max(1)
}

/// Only one thread keeps the streams in order, so threads become children with a batch each.
pub fn run(params: &Params, engine: &Installed, context: &EngineContext) -> Result<Stats, Failure> {
    let sizes = (params.streams, batch_streams(&params.config));
    let batches = in_batches(context, sizes, context.threads(), |batch| {
        run_batch(params, engine, context, &batch)
    })?;
    let mut batches = batches.into_iter();
    let mut all = batches.next().unwrap_or_default();
    for batch in batches {
        if batch.rows != all.rows {
            context.error("the engine did not give the same rows for every batch of streams");
            break;
        }
        all.streams.extend(batch.streams);
    }
    let declined = |(test, reason): &(Test, String)| {
        format!("{test}: arcetri/sts dropped it ({reason}); `--engine builtin` runs it")
    };
    Ok(Stats {
        dropped: all.dropped.iter().map(declined).collect(),
        rows: all.rows,
        streams: all.streams,
        walkthroughs: Vec::new(),
    })
}

fn run_batch(
    params: &Params,
    engine: &Installed,
    context: &EngineContext,
    batch: &Batch,
) -> Result<Output, Failure> {
    let (config, tests) = (&params.config, &params.review.runnable);
    let (streams, bits) = (batch.streams.end - batch.streams.start, config.stream_bits);
    // `-j` skips whole batches of the size given, so a last, shorter one needs a file of its own.
    let (job, input) = if batch.streams.start == batch.index * streams {
        (batch.index, context.input_path()?.to_owned())
    } else {
        let bytes = bits as u64 / 8;
        let (offset, length) = (batch.streams.start * bytes, streams * bytes);
        (0, context.private_copy("last-batch.bin", offset, length)?)
    };

    let mut command = engine.command("sts");
    command.args(["-T", "1", "-i", &streams.to_string()]);
    command.args(["-S", &bits.to_string()]);
    if job > 0 {
        command.args(["-j", &job.to_string()]);
    }
    if tests != Test::ALL {
        let numbers: Vec<_> = tests.iter().map(|test| test.number().to_string()).collect();
        command.args(["-t", &numbers.join(",")]);
    }
    let usual = lengths(&Config::new(Variant::Arcetri));
    let changed: Vec<_> = (lengths(config).into_iter().enumerate().skip(1))
        .filter(|&(number, length)| length != usual[number])
        .map(|(number, length)| format!("{number}={length}"))
        .collect();
    if !changed.is_empty() {
        command.args(["-P", &changed.join(",")]);
    }
    command.arg("-w").arg(context.raw());
    command.args(["-m", "i"]).arg(input);
    let child = context.run(command, Stdin::Empty, &batch.prefix)?;

    let name = format!("sts.{job:04}.{streams}.{bits}.pvalues");
    let file = result_file(context, &child, &context.raw().join(name))?;
    let asked = Expected {
        tests,
        template_bits: config.non_overlapping_template_bits,
        streams: streams as usize,
    };
    let parsed = parse(&file, &child.stderr, asked);
    match parsed.error {
        Some(error) if parsed.finished.rows.is_empty() => return Err(error.into()),
        Some(error) => context.error(error),
        None => {}
    }
    Ok(parsed.finished)
}

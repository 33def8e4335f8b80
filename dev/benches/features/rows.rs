//! What is timed.

use crate::inputs::*;

/// The yardsticks that any call needs, to start and to write its files.
pub const START: f64 = 2.0;

pub struct Row {
    pub name: &'static str,
    /// The command, for the file `input`.
    pub words: &'static str,
    pub input: fn(usize) -> Vec<u8>,
    pub usual: usize,
    /// The yardsticks that the work needs: at any size, and for each megabyte. They are those of
    /// the tuned benchmarks, or for a format those of a good library.
    pub need: (f64, f64),
    /// The command that first makes the folder `earlier` of the input. It is not timed.
    pub earlier: Option<&'static str>,
}

const KB: usize = 1000;
const MB: usize = 1000 * KB;

macro_rules! rows {
    ($($name:literal: $input:ident, $usual:expr, $need:expr, $words:literal $(after $earlier:literal)?;)*) => {
        pub const ROWS: &[Row] = &[$(Row {
            name: $name,
            words: $words,
            input: $input,
            usual: $usual,
            need: $need,
            earlier: [$(Some($earlier),)? None][0],
        }),*];
    };
}

rows! {
    "start: plan": sound, MB, (0.0, 0.0), "plan --input input";
    "start: explain": sound, KB, (0.0, 0.0), "explain deep";
    "suite: ent, lopsided": lopsided, 10 * MB, (0.0, 0.4), "run input --suite ent";
    "suite: borel, cycle": cycle, 10 * MB, (0.0, 0.4), "run input --suite borel";
    "suite: fips, stuck": stuck, 10 * MB, (0.0, 0.4), "run input --suite fips-140-2";
    "suite: sp800-22, lopsided": lopsided, 1250 * KB, (0.0, 7.0), "run input --suite nist-sts";
    "suite: sp800-22, cycle": cycle, 1250 * KB, (0.0, 7.0), "run input --suite nist-sts";
    "suite: gmt, stuck": stuck, 1250 * KB, (0.0, 6.0), "run input --suite gmt-sts";
    "suite: ais31, noise": noise, MB, (0.0, 30.0), "run input --suite ais31-p1-t0,ais31-p1-t1-t5,ais31-p2,ais31-v3";
    "suite: alphabit, lopsided": lopsided, MB, (0.0, 2.0), "run input --suite testu01-alphabit";
    "suite: sp800-90b, noise": noise, MB, (0.0, 160.0), "run input --suite entropy-non-iid";
    "suite: deep": sound, MB, (4.0, 60.0), "run input --suite deep";
    "suite: deep, congruential": congruential, MB, (4.0, 60.0), "run input --suite deep";
    "suite: all, noise": noise, 1250 * KB, (10.0, 400.0), "run input";
    "format: bits": bits, 5 * MB, (0.0, 0.5), "run input --suite ent";
    "format: hex": hex, 5 * MB, (0.0, 0.6), "run input --suite ent";
    "format: C array": c_array, 5 * MB, (0.0, 0.6), "run input --suite ent";
    "format: hex dump": dump, 5 * MB, (0.0, 0.6), "run input --suite ent";
    "format: base64": base64, 5 * MB, (0.0, 0.7), "run input --suite ent";
    "format: integers": integers, 5 * MB, (0.0, 1.0), "run input --suite ent --format ints --bit-width 32";
    "format: symbols": symbols, 5 * MB, (0.0, 1.0), "run input --suite ent --format symbols";
    "format: log": log, 5 * MB, (0.0, 1.0), "run input --suite ent --line-prefix rng:";
    "format: JSON": json, 5 * MB, (0.0, 1.0), "run input --suite ent --format ints --bit-width 12 --column adc";
    "format: wide table": wide_table, 5 * MB, (0.0, 0.6), "run input --suite ent --format ints --bit-width 12 --column adc";
    "format: volts": volts, 5 * MB, (0.0, 1.0), "run input --suite ent --format floats --step 0.0008 --bit-width 8 --column volts";
    "format: gzip of hex": gzipped_hex, 5 * MB, (0.0, 1.5), "run input --suite ent";
    "format: bzip2 of noise": bzipped_noise, MB, (0.0, 8.0), "run input --suite ent";
    "format: array": array, 10 * MB, (0.0, 0.5), "run input --suite ent";
    "format: WAV": sound_file, 10 * MB, (0.0, 0.5), "run input --suite ent --column 2";
    "format: kept bits": sound, 10 * MB, (0.0, 0.5), "run input --suite ent --word-size 16 --keep-bits 0-2";
    "values: dice": dice, 200 * KB, (10.0, 100.0), "run input --suite deep --range 1..6";
    "values: fractions": fractions, MB, (10.0, 25.0), "run input --suite deep --format floats";
    "values: a law": waits, MB, (10.0, 25.0), "run input --suite deep --distribution exponential(1)";
    "values: tokens": tokens, 200 * KB, (10.0, 100.0), "run input --suite deep --format tokens";
    "noise: assess": noise, 300 * KB, (5.0, 400.0), "assess input --claim 2";
    "noise: health": noise, 10 * MB, (0.0, 0.3), "health input --claim 2";
    "noise: health, bits": lopsided, 2 * MB, (0.0, 2.0), "health input --claim 0.4 --bit-width 1";
    "noise: extract": lopsided, 4 * MB, (60.0, 1.8), "extract input --claim 0.3 --bit-width 1 --assess-samples 1000000 --seed-file seed --out bits";
    "store: load": hex, 5 * MB, (0.0, 0.6), "load input";
    "report: page": lopsided, 1250 * KB, (1.0, 0.0), "report earlier" after "run --suite nist-sts,gmt-sts,deep";
    "report: JUnit": lopsided, 1250 * KB, (0.0, 0.0), "report earlier --format junit" after "run --suite nist-sts,gmt-sts";
    "report: paper": sound, 1250 * KB, (5.0, 0.0), "report earlier --format paper" after "run --suite nist-sts,gmt-sts,ent";
    "report: paper of noise": noise, 100 * KB, (5.0, 0.0), "report earlier --format paper" after "assess";
    "report: compare": sound, 1250 * KB, (0.0, 0.0), "compare earlier earlier" after "run --suite nist-sts,gmt-sts";
}

//! One thread's CPU time for a 10^6-bit stream of SP 800-22 and of GM/T 0005, in yardsticks.
//!
//! The targets are for a whole run, which also reads and hashes its input.

use std::hint::black_box;
use std::process::ExitCode;

use randlab_batteries::{gmt, sp800_22};
use randlab_schema::stats::gmt::{Item, SampleSize};
use randlab_schema::stats::sts::{Test, Variant};
use randlab_testkit::TestSource;
use randlab_testkit::bench::{cpu_time, median, yardstick};

const STREAM_BYTES: usize = 125_000;
const STREAMS: usize = 40;
const SP800_22_TARGET: f64 = 0.7;
const GMT_TARGET: f64 = 0.6;

/// The mean seconds for a stream of `input`, in the middle one of five rounds.
fn seconds<T>(input: &[u8], mut run: impl FnMut(&[u8]) -> T) -> f64 {
    let mut round = || {
        input
            .chunks(STREAM_BYTES)
            .for_each(|stream| drop(black_box(run(stream))))
    };
    median(5, || cpu_time(&mut round)).as_secs_f64() / STREAMS as f64
}

fn sp800_22_seconds(input: &[u8], variant: Variant, tests: &[Test]) -> f64 {
    let config = sp800_22::Config {
        tests: tests.to_vec(),
        ..sp800_22::Config::new(variant)
    };
    let battery = sp800_22::Battery::new(&config).unwrap();
    let mut tester = battery.tester();
    seconds(input, |stream| tester.run(stream, 0).unwrap())
}

fn gmt_seconds(input: &[u8], items: &[Item]) -> f64 {
    let mut battery = gmt::Battery::new(SampleSize::Million);
    battery.retain(|item| items.contains(item));
    let mut tester = battery.tester();
    seconds(input, |sample| tester.run(sample).unwrap())
}

fn main() -> ExitCode {
    let unit = yardstick().as_secs_f64();
    let show = |name: &str, seconds: f64| {
        println!(
            "  {name:<36}{:>10.3} ms{:>10.3} yardsticks",
            seconds * 1e3,
            seconds / unit
        );
        seconds / unit
    };
    show("the yardstick", unit);
    let input = |source: TestSource| source.bytes(STREAMS * STREAM_BYTES, 1);
    let good = input(TestSource::Chacha20);
    let flawed = [
        TestSource::Biased,
        TestSource::Repeat,
        TestSource::Lcg32,
        TestSource::Noise4,
        TestSource::Zeros,
    ];
    let mut flawed = flawed
        .map(|source| (source.to_string(), input(source)))
        .to_vec();
    flawed.push(("alternating".into(), vec![0x55; good.len()]));

    println!("SP 800-22, each test alone");
    let loading = sp800_22_seconds(&good, Variant::Arcetri, &[]);
    show("loading and counting ones", loading);
    for &test in Test::ALL {
        show(
            test.into(),
            (sp800_22_seconds(&good, Variant::Arcetri, &[test]) - loading).max(0.0),
        );
    }
    println!("SP 800-22, all tests (target {SP800_22_TARGET})");
    let sp800_22_totals = [Variant::Arcetri, Variant::Nist].map(|variant| {
        show(
            &format!("chacha20, variant {variant}"),
            sp800_22_seconds(&good, variant, Test::ALL),
        )
    });
    for (name, input) in &flawed {
        show(name, sp800_22_seconds(input, Variant::Arcetri, Test::ALL));
    }

    println!("GM/T 0005, each item alone");
    let (items, shared) = (SampleSize::Million.items(), gmt_seconds(&good, &[]));
    show("loading, patterns and the walk", shared);
    for &item in &items {
        show(
            &item.to_string(),
            (gmt_seconds(&good, &[item]) - shared).max(0.0),
        );
    }
    println!("GM/T 0005, all items (target {GMT_TARGET})");
    let gmt_total = show("chacha20", gmt_seconds(&good, &items));
    for (name, input) in &flawed {
        show(name, gmt_seconds(input, &items));
    }
    let longest = SampleSize::HundredMillion;
    let (battery, sample) = (
        gmt::Battery::new(longest),
        TestSource::Chacha20.bytes(longest.bytes(), 1),
    );
    show(
        "chacha20, a sample of 10^8 bits",
        cpu_time(|| battery.tester().run(&sample)).as_secs_f64(),
    );

    if sp800_22_totals
        .iter()
        .all(|&total| total <= SP800_22_TARGET)
        && gmt_total <= GMT_TARGET
    {
        ExitCode::SUCCESS
    } else {
        eprintln!("a target was missed");
        ExitCode::FAILURE
    }
}

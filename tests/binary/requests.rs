//! What was asked for and not done is no pass, short input is tested, and messages help.

use randlab_testkit::{Lab, TestSource, metric};
use serde_json::Value;

fn lab(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

#[test]
fn a_suite_that_a_flag_asks_for_cannot_be_skipped_in_a_pass() {
    let good = lab(TestSource::Chacha20, 20_000);
    good.randlab("run input.bin").exits(0);
    for (flags, suite) in [
        ("--restart-data", "entropy-restart"),
        ("--set nist-sts.streams=100", "nist-sts"),
        ("--set practrand.tlmax=8KB", "practrand"),
        ("--profile quick", "nist-sts and gmt-sts"),
        ("--profile paper", "nist-sts and gmt-sts"),
    ] {
        let ran = good.randlab(&format!("run input.bin {flags}"));
        ran.exits(3).says(&format!("{suite} could not be run"));
    }
    good.randlab("run input.bin --restart-data --suite ent")
        .exits(0)
        .says("`--suite entropy-restart`");
    // A failure stands, whatever was left out.
    let zeros = lab(TestSource::Zeros, 20_000);
    zeros.randlab("run input.bin --restart-data").exits(1);
}

#[test]
fn a_short_biased_input_fails_on_its_count_of_ones() {
    let lab = lab(TestSource::Chacha20, 0);
    // 2,144 ones in 3,960 bits, in a random order.
    let keys = TestSource::Chacha20.bytes(4 * 3960, 1);
    let mut bits: Vec<_> = keys.chunks(4).zip(0..).collect();
    bits.sort();
    let digit = |&(_, index): &(_, u32)| if index < 2144 { '1' } else { '0' };
    lab.write("input.bin", String::from_iter(bits.iter().map(digit)));
    lab.randlab("run input.bin").exits(1).says("Frequency");
    let (code, result) = lab.run_suite("nist-sts", "");
    let p = metric(&result, "Frequency")["p_value"].as_f64().unwrap();
    assert!(code == 1 && (p / 1.9e-7 - 1.0).abs() < 0.03, "{p}");
    assert!(result["not_tested"].to_string().contains("Rank"));

    let good = self::lab(TestSource::Chacha20, 495);
    good.randlab("run input.bin --test frequency,runs").exits(0);
    good.randlab("run input.bin --test frequency,rank")
        .exits(3)
        .says("asked for did not run: Rank");
}

#[test]
fn a_short_input_gets_the_smallest_samples_of_gmt() {
    let (code, result) = lab(TestSource::Chacha20, 10_000).run_suite("gmt-sts", "");
    assert_eq!((code, &result["settings"]["samples"]), (0, &Value::from(4)));
}

#[test]
fn single_bits_that_are_too_few_as_bytes_get_a_hint_that_works() {
    let lab = lab(TestSource::Chacha20, 0);
    let bits = TestSource::Chacha20.bytes(1_000_000, 1);
    for (format, zero) in [("bits", b'0'), ("bit-bytes", 0)] {
        lab.write(
            "input.bin",
            Vec::from_iter(bits.iter().map(|byte| zero + byte % 2)),
        );
        let plan = format!("plan input.bin --suite entropy-non-iid --format {format}");
        lab.randlab(&plan).exits(0).says("`--bit-width 1`");
        lab.randlab(&format!("{plan} --bit-width 1"))
            .exits(0)
            .says("1,000,000 samples of 1 bit");
    }
    let packed = self::lab(TestSource::Chacha20, 125_000);
    let plan = packed.randlab("plan input.bin --suite entropy-non-iid");
    assert!(!plan.stdout.contains("--bit-width"), "{}", plan.stdout);
}

#[test]
fn only_a_suite_that_was_asked_for_prints_its_warnings() {
    let lab = lab(TestSource::Chacha20, 260_000);
    let all = lab.randlab("run input.bin --out all").exits(0);
    assert!(!all.stderr.contains("warning"), "{}", all.stderr);
    let advice = "asks for 1,000 samples";
    assert!(
        lab.json("all/summary.json")["warnings"]
            .to_string()
            .contains(advice)
    );
    lab.randlab("run input.bin --suite gmt-sts").says(advice);
}

#[test]
fn a_row_that_failed_its_own_rule_by_chance_says_so() {
    let run = "run input.bin --suite nist-sts --set nist-sts.alpha=0.08";
    let words = "of 188 rows flagged, too weak to show a fault";
    lab(TestSource::Chacha20, 125_000)
        .randlab(run)
        .exits(0)
        .says(words);
    let flawed = lab(TestSource::Zeros, 125_000).randlab(run).exits(1);
    assert!(!flawed.stdout.contains("too weak"));
}

//! PractRand.

use randlab_testkit::{TestSource, eventually, is_running, metric};
use serde_json::json;

use super::{QUICK, gives, holds_input, lab_with, replay, rows};

#[test]
fn practrand_recordings_are_judged() {
    let lab = lab_with(TestSource::Chacha20, 1_100_000);
    let run = |case: &str, answers| {
        let (checks, case) = (holds_input("-", 1 << 20), format!("practrand/{case}"));
        replay(
            &lab,
            "RNG_test",
            "stdin -tlmin 256KB -tlmax 1MB -a",
            &checks,
            &case,
            0,
        );
        gives(&lab, "practrand", QUICK, answers)
    };
    let good = run("good-quick-all", "passed pass");
    assert_eq!(rows(&good), 1 + 78 + 92 + 102);
    assert_eq!(
        metric(&good, "total_tests_at_final_checkpoint")["value"],
        102
    );
    run("good-quick-unusual", "passed pass");
    run("good-quick-mildly-suspicious", "warning pass");
    assert_eq!(
        run("sticky-quick", "failed fail")["consumed_bytes"],
        512 << 10
    );
    run("xorshift32-quick", "failed fail");
    let zeros = run("zeros-quick-all-tlmaxonly", "failed fail");
    let details = &metric(&zeros, "mod3n(5):(2,9-5) at 1MB")["details"];
    assert_eq!(details["log10_tail"].as_f64().unwrap().floor(), -6748.0);
    for case in [
        "short-600000",
        "empty",
        "bad-length",
        "bad-option",
        "good-1KB",
    ] {
        run(case, "error inconclusive");
    }
}

#[test]
fn practrand_takes_a_length_as_typed() {
    let lab = lab_with(TestSource::Chacha20, 5000);
    let (arguments, checks) = ("stdin -tlmin 1KB -tlmax 1KB -a", holds_input("-", 1024));
    replay(
        &lab,
        "RNG_test",
        arguments,
        &checks,
        "practrand/good-1KB",
        0,
    );
    gives(
        &lab,
        "practrand",
        "--set practrand.tlmax=2^10",
        "passed pass",
    );
    let bare_power = lab.randlab("run input.bin --suite practrand --set practrand.tlmax=30");
    bare_power.exits(2).says("`2^N`");
}

#[test]
fn practrand_takes_its_own_flags_as_settings() {
    let lab = lab_with(TestSource::Chacha20, 1 << 20);
    // The recording starts at 256KB.
    let script = r#"[ "$*" = 'stdin -tlmin 512KB -tlmax 1MB -a -tf 2 -te 1' ]
        sed '/^length= 256/,/^$/d' "$FIXTURES/practrand/good-quick-all/stdout""#;
    lab.stand_in("RNG_test", script);
    let set = "--set practrand.tlmin=512KB --set practrand.tf=2 --set practrand.te=1";
    let result = gives(&lab, "practrand", set, "passed pass");
    assert_eq!(rows(&result), 1 + 92 + 102);
    assert_eq!(result["settings"]["tf"], 2);
    for (wrong, why) in [
        ("tf=3", "give 0, 1 or 2"),
        ("te=2", "give 0, 1 or 10"),
        ("tlmin=1MB --set practrand.tlmax=4KB", "more than `tlmax`"),
    ] {
        let run = format!("run input.bin --suite practrand --set practrand.{wrong}");
        lab.randlab(&run).exits(2).says(why);
    }
}

#[test]
fn practrand_gets_the_sources_own_words() {
    let lab = lab_with(TestSource::Chacha20, 1024);
    let bytes = TestSource::Chacha20.bytes(1024, 1);
    for bits in [8, 16, 32, 64] {
        let words = bytes.chunks(bits / 8);
        let swapped = Vec::from_iter(words.flat_map(|word| word.iter().rev().copied()));
        for format in ["raw", "samples"] {
            // PractRand runs only on x86, which is little-endian.
            for (order, expected) in [("little", &bytes), ("big", &swapped)] {
                lab.write("expected.bin", expected);
                let arguments = format!("stdin{bits} -tlmin 1KB -tlmax 1KB -a");
                let checks = r#"cmp - "$LAB/expected.bin""#;
                replay(
                    &lab,
                    "RNG_test",
                    &arguments,
                    checks,
                    "practrand/good-1KB",
                    0,
                );
                let flags = format!("--format {format} --word-size {bits} --byte-order {order}");
                gives(&lab, "practrand", &flags, "passed pass");
            }
        }
    }
}

#[test]
fn a_generator_is_planned_to_its_full_length_and_its_early_end_is_the_only_error() {
    let lab = lab_with(TestSource::Chacha20, 600_000);
    lab.stand_in("generator", r#"cat "$LAB/input.bin""#);
    let (arguments, checks) = (
        "stdin -tlmin 256KB -tlmax 1MB -a",
        holds_input("-", 600_000),
    );
    replay(
        &lab,
        "RNG_test",
        arguments,
        &checks,
        "practrand/short-600000",
        0,
    );
    for length in ["--set practrand.tlmax=1MB", "--bytes 1MiB"] {
        let flags = format!("--generator generator --suite practrand {length}");
        lab.randlab(&format!("plan {flags}"))
            .says("would read 1,048,576 bytes");
        lab.randlab(&format!("run {flags} --out out --force"))
            .exits(3);
        let result = &lab.json("out/manifest.json")["results"][0];
        let error = "the input ran out after 600,000 bytes, and this suite needs 1,048,576 bytes";
        assert_eq!(result["errors"], json!([error]));
        assert_eq!(result["consumed_bytes"], 512 << 10);
    }
}

#[test]
fn killing_randlab_ends_all_that_an_engine_started() {
    let lab = lab_with(TestSource::Zeros, 1 << 20);
    lab.stand_in(
        "RNG_test",
        r#"sleep 300 & echo $! > "$LAB/id"; mv "$LAB/id" "$LAB/grandchild"; wait"#,
    );
    let arguments = ["run", "input.bin", "--suite", "practrand"];
    let mut randlab = lab.command().args(arguments).spawn().unwrap();
    eventually("the engine runs", || lab.path("grandchild").exists());
    let grandchild = lab.read("grandchild");
    assert!(is_running(&grandchild));
    randlab.kill().unwrap();
    randlab.wait().unwrap();
    eventually("the grandchild ends", || !is_running(&grandchild));
}

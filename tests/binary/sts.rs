//! `nist-sts` through the binary: the built-in engine, and a stand-in that replays arcetri/sts.

use randlab_testkit::{Lab, TestSource, fixture, metric};
use serde_json::{Value, json};

fn lab(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

/// An `sts` that checks how it is called, then runs `script` with its file of p-values as `$OUT`.
fn stand_in(lab: &Lab, streams: u32, bits: u32, script: &str) {
    let checks = format!(
        r#"[ "$1" = -h ] && echo 'Version: 3.2.7' >&2 && exit
        case "$*" in "-T 1 -i {streams} -S {bits} "*"-w "*" -m i "*) ;; *) exit 1 ;; esac
        case "$*" in *[\ ,]2=[2-7][\ ,]* | *[\ ,]2=16*) exit 1 ;; *[\ ,]2=1[2-5]*) kill -SEGV $$ ;; esac
        while [ "$1" != -w ]; do shift; done
        cmp "$5" "$LAB/input.bin"
        OUT="$2/sts.0000.{streams}.{bits}.pvalues" RECORDED="$FIXTURES/nist-sts"
        "#
    );
    lab.stand_in("sts", &(checks + script));
}

fn replay(source: TestSource, streams: u32) -> Lab {
    let lab = lab(source, 125_000 * streams as usize);
    let script = format!(r#"cp "$RECORDED/{source}-{streams}.pvalues" "$OUT""#);
    stand_in(&lab, streams, 1_000_000, &script);
    lab
}

#[test]
fn the_engines_agree_on_every_flawed_source() {
    use TestSource::*;
    for source in [Biased, Sticky, Repeat, Lcg32, Xorshift32, Noise4, Zeros] {
        let (code, result) = replay(source, 3).run_suite("nist-sts", "--engine both");
        assert_eq!(result["errors"], json!([]), "{source}");
        // Three streams are too few to show the slight bias.
        assert_eq!(code, i32::from(source != Biased), "{source}");
    }
}

#[test]
fn the_second_level_equals_the_recorded_one() {
    let lab = replay(TestSource::Chacha20, 10);
    let (code, result) = lab.run_suite("nist-sts", "--engine native --profile quick");
    assert_eq!((code, &result["normative"]), (0, &json!(false)));
    let report = std::fs::read_to_string(fixture("nist-sts/chacha20-10-second-level.txt")).unwrap();
    let metrics = result["metrics"].as_array().unwrap();
    assert_eq!(metrics.len(), 188);
    for (line, metric) in report.lines().skip(7).zip(metrics) {
        let words: Vec<_> = line
            .split_whitespace()
            .filter(|word| *word != "*")
            .collect();
        let details = &metric["details"];
        let bins: Vec<u64> = words[..10].iter().map(|bin| bin.parse().unwrap()).collect();
        assert_eq!(details["bins"], json!(bins), "{line}");
        assert_eq!(
            words[11],
            format!("{}/{}", details["passes"], details["counted"])
        );
        if let Some(p) = metric["p_value"].as_f64() {
            assert_eq!(words[10], format!("{p:.6}"));
        }
    }
    let csv = lab.read("out/raw/nist-sts/p_values.csv");
    assert!(csv.starts_with("stream,test,variant,p\n0,Frequency,,0.20195551909498877\n"));
    assert_eq!(csv.lines().count(), 1 + 1880);
    let figures = &lab.json("out/diagnostics.json")["suites"][0];
    assert_eq!(figures["walkthroughs"].as_array().unwrap().len(), 15);
}

#[test]
fn a_failed_runs_precondition_fails_and_idle_rows_do_not_apply() {
    let (_, result) = replay(TestSource::Zeros, 3).run_suite("nist-sts", "--engine native");
    assert_eq!(metric(&result, "Runs")["passed"], false);
    assert_eq!(
        metric(&result, "RandomExcursions +1")["passed"],
        Value::Null
    );
    assert_eq!(result["not_tested"].as_array().unwrap().len(), 2);
}

#[test]
fn tests_that_the_engine_drops_are_reported() {
    let lab = lab(TestSource::Chacha20, 37_500);
    let script = r#"cp "$RECORDED/short-streams-3.pvalues" "$OUT"
        cat "$RECORDED/short-streams-3.stderr" >&2"#;
    stand_in(&lab, 3, 100_000, script);
    let (_, result) = lab.run_suite(
        "nist-sts",
        "--engine both --set nist-sts.stream_bits=100000",
    );
    assert_eq!(result["errors"], json!([]));
    let not_tested = result["not_tested"].to_string();
    assert!(
        not_tested.contains("Serial: arcetri/sts dropped it"),
        "{not_tested}"
    );
    assert!(not_tested.contains("Universal needs streams of at least"));

    let chosen = "--engine native --set nist-sts.stream_bits=100000 --test frequency,serial";
    let (code, result) = lab.run_suite("nist-sts", chosen);
    assert_eq!((code, &result["errors"]), (3, &json!([])));
}

#[test]
fn broken_output_is_an_error_that_keeps_finished_rows() {
    for (script, rows, complaint) in [
        (
            r#"cat "$RECORDED/short-input.stderr" >&2; exit 226"#,
            0,
            "EOF",
        ),
        ("true", 0, "no file of results"),
        (
            r#"head -c 200 "$RECORDED/biased-3.pvalues" > "$OUT""#,
            5,
            "cut short",
        ),
        (
            r#"cp "$RECORDED/chacha20-10.pvalues" "$OUT""#,
            0,
            "3 were asked for",
        ),
        (
            r#"cp "$RECORDED/biased-3.pvalues" "$OUT"; exit 9"#,
            188,
            "9",
        ),
    ] {
        let lab = lab(TestSource::Biased, 375_000);
        stand_in(&lab, 3, 1_000_000, script);
        let (code, result) = lab.run_suite("nist-sts", "--engine native");
        assert_eq!((code, &result["status"]), (3, &json!("error")), "{script}");
        assert_eq!(result["metrics"].as_array().unwrap().len(), rows);
        assert!(
            result["errors"].to_string().contains(complaint),
            "{result:#}"
        );
    }
}

#[test]
fn many_streams_are_split_over_children_in_order() {
    // Each child answers with one p-value for all its streams: 0, then 0.5, then 1.
    let script = r#"[ "$1" = -h ] && exit
        case "$*" in
            "-T 1 -i 100 -S 1000000 -t 1 "*) job=0 count='\144' p='\0\0' ;;
            "-T 1 -i 100 -S 1000000 -j 1 -t 1 "*) job=1 count='\144' p='\340\77' ;;
            "-T 1 -i 1 -S 1000000 -t 1 "*) job=0 count='\1' p='\360\77' ;;
        esac
        streams=$4
        while [ "$1" != -w ]; do shift; done
        [ "$streams" = 100 ] || tail -c 125000 "$LAB/input.bin" | cmp - "$5"
        {
            printf "\1\0\0\0\0\0\0\0$count\0\0\0\0\0\0\0"
            for _ in $(seq "$streams"); do printf "\0\0\0\0\0\0$p"; done
        } > "$2/sts.000$job.$streams.1000000.pvalues""#;
    let lab = lab(TestSource::Chacha20, 201 * 125_000);
    lab.stand_in("sts", script);
    let (_, result) = lab.run_suite("nist-sts", "--engine native --jobs 2 --test frequency");
    assert_eq!(result["errors"], json!([]));
    let csv = lab.read("out/raw/nist-sts/p_values.csv");
    assert!(csv.contains("\n99,Frequency,,0.0\n100,Frequency,,0.5\n"));
    assert!(csv.ends_with("\n199,Frequency,,0.5\n200,Frequency,,1.0\n"));
}

#[test]
fn what_arcetri_cannot_do_is_not_asked_of_it() {
    let lab = replay(TestSource::Biased, 3);
    for setting in [
        "variant=nist",
        "stream_bits=1001",
        "linear_complexity_m=1000",
        "non_overlapping_m=7",
        "non_overlapping_m=12",
        "serial_m=17 --test serial",
    ] {
        let arguments = format!("--engine native --set nist-sts.{setting}");
        let (code, result) = lab.run_suite("nist-sts", &arguments);
        assert_eq!((code, &result["skip"]["cause"]), (3, &json!("unsupported")));
    }
}

#[test]
fn auto_avoids_arcetri_just_past_each_of_its_limits() {
    let lab = replay(TestSource::Biased, 3);
    // The last value that it takes, and the first that it does not.
    for (test, key, within, past) in [
        ("rank", "stream_bits", 38_912, 38_904),
        ("overlapping-template", "stream_bits", 1_000_000, 999_992),
        ("linear-complexity", "stream_bits", 1_000_000, 999_992),
        ("random-excursions", "stream_bits", 1_000_000, 999_992),
        (
            "random-excursions-variant",
            "stream_bits",
            1_000_000,
            999_992,
        ),
        ("block-frequency", "stream_bits", 1_638_392, 1_638_400),
        ("serial", "serial_m", 16, 17),
        ("approximate-entropy", "approximate_entropy_m", 13, 14),
        ("non-overlapping-template", "non_overlapping_m", 8, 7),
        ("non-overlapping-template", "non_overlapping_m", 11, 12),
    ] {
        for (value, kind, notes) in [(within, "native", 0), (past, "builtin", 1)] {
            let flags = format!("--test frequency,{test} --set nist-sts.{key}={value}");
            let plan = lab.randlab(&format!("plan input.bin --suite nist-sts --json {flags}"));
            let plan = plan.exits(0).json();
            assert_eq!(plan["suites"][0]["engines"][0]["kind"], kind, "{flags}");
            assert_eq!(plan["advice"].as_array().unwrap().len(), notes, "{flags}");
        }
    }
    lab.randlab("plan input.bin --suite nist-sts --engine native --set nist-sts.serial_m=17")
        .says("will leave out tests: Serial needs m < floor(log2 n) - 2");
}

#[test]
fn the_worked_example_of_ten_bits_runs() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("input.bin", "1011010101");
    let (_, result) = lab.run_suite("nist-sts", "--format bits --set nist-sts.stream_bits=10");
    let p = metric(&result, "Frequency")["p_value"].as_f64().unwrap();
    assert!((p - 0.527089).abs() < 1e-6);
}

#[test]
fn constant_data_fails_and_good_data_does_not_at_any_stream_length() {
    for bits in [10, 101, 4000] {
        let arguments = format!("--set nist-sts.stream_bits={bits} --set nist-sts.serial_m=3");
        assert_eq!(
            lab(TestSource::Zeros, 500)
                .run_suite("nist-sts", &arguments)
                .0,
            1
        );
        let (_, good) = lab(TestSource::Chacha20, 10_000).run_suite("nist-sts", &arguments);
        // At these lengths the standard's own rule fails tests that the verdict cannot weigh.
        assert_eq!(good["verdict"], "inconclusive", "{bits}");
        let reliable = format!("{arguments} --test frequency");
        let (_, good) = lab(TestSource::Chacha20, 10_000).run_suite("nist-sts", &reliable);
        assert_eq!(good["verdict"], "pass", "{bits}");
    }
}

//! `gmt-sts` through the binary: the built-in engine, and a stand-in that replays `rddetector`.

use randlab_testkit::{Lab, TestSource, fixture, metric};
use serde_json::{Value, json};

fn lab(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

/// An `rddetector` that checks its arguments and samples, then runs `script` with its report as `$OUT`.
fn stand_in(source: TestSource, samples: usize, script: &str) -> Lab {
    let lab = lab(source, 125_000 * samples);
    let checks = r#"[ "$1" = -v ] && echo v1.5.2 >&2 && exit
        [ "$1 $3 $5 $7 $8 $9" = "-i -o -a -f json -n" ]
        [ "$(wc -c < "$2/0000.bin")" -eq 125000 ]
        cat "$2"/*.bin | cmp - "$LAB/input.bin"
        OUT="$4" RECORDED="$FIXTURES/gmt"
        "#;
    lab.stand_in("rddetector", &format!("{checks}{script}"));
    lab
}

fn replay(source: TestSource, samples: usize) -> Lab {
    let script = format!(r#"cp "$RECORDED/{source}-{samples}.json" "$OUT""#);
    stand_in(source, samples, &script)
}

#[test]
fn the_engines_agree() {
    for (source, samples, expected) in [(TestSource::Chacha20, 10, 0), (TestSource::Zeros, 2, 1)] {
        let (code, result) = replay(source, samples).run_suite("gmt-sts", "--engine both");
        assert_eq!((code, &result["errors"]), (expected, &json!([])));
        assert_eq!(result["normative"], false);
    }
}

#[test]
fn the_standard_fails_what_is_too_even_though_the_tool_does_not() {
    let (code, result) = replay(TestSource::Lcg32, 10).run_suite("gmt-sts", "--engine native");
    let poker = metric(&result, "poker_m8");
    assert_eq!(
        (&poker["value"], &poker["passed"]),
        (&json!(1.0), &json!(false))
    );
    assert_eq!((code, &result["status"]), (1, &json!("failed")));
}

#[test]
fn the_built_in_engine_writes_the_files_of_the_tool() {
    let lab = lab(TestSource::Chacha20, 1_250_007);
    let (_, result) = lab.run_suite("gmt-sts", "");
    assert_eq!(result["status"], "passed");
    assert!(result["warnings"].to_string().contains("the last 7 bytes"));
    let raw = |name| lab.json(&format!("out/raw/gmt-sts/{name}.json"));
    assert_eq!(raw("input_summary")["discarded_bytes"], 7);
    assert_eq!(raw("report")[9]["文件名"], "0009.bin");
    let recorded = std::fs::read(fixture("gmt/chacha20-10-analysis.json")).unwrap();
    let recorded: Vec<Value> = serde_json::from_slice(&recorded).unwrap();
    let ours = raw("analysis");
    for item in &recorded {
        let same = |own: &Value| {
            ["检测项目", "通过数", "是否通过"]
                .iter()
                .all(|key| own[key] == item[key])
        };
        assert!(ours.as_array().unwrap().iter().any(same), "{item}");
    }
    let csv = lab.read("out/raw/gmt-sts/p_values.csv");
    assert!(csv.starts_with("sample,item,p,q\n0,mono_bit_frequency,0.201955519"));
}

#[test]
fn the_padded_transform_warns_and_does_not_condemn_a_good_source() {
    let lab = lab(TestSource::Chacha20, 2_500_000);
    let (_, result) = lab.run_suite("gmt-sts", "--set gmt-sts.sample_bits=20000");
    let transform = metric(&result, "discrete_fourier_transform");
    assert_eq!(
        (&transform["value"], &transform["passed"]),
        (&json!(0.964), &json!(false))
    );
    assert!(result["warnings"].to_string().contains("miscalibrated"));
    assert_eq!(
        (&result["verdict"], &result["normative"]),
        (&json!("pass"), &json!(true))
    );
}

#[test]
fn broken_output_is_an_error_that_keeps_finished_samples() {
    for (script, samples, complaint) in [
        (
            r#"cat "$RECORDED/unsupported-size.stderr" >&2"#,
            0,
            "999992",
        ),
        (r#"cat "$RECORDED/panic.stderr" >&2; exit 2"#, 0, "panic"),
        (
            r#"head -c 9000 "$RECORDED/chacha20-10.json" > "$OUT""#,
            2,
            "cut short",
        ),
        (r#"echo 'P,Q' > "$OUT""#, 0, "not understood"),
    ] {
        let lab = stand_in(TestSource::Chacha20, 10, script);
        let (code, result) = lab.run_suite("gmt-sts", "--engine native");
        assert_eq!((code, &result["status"]), (3, &json!("error")), "{script}");
        assert_eq!(result["consumed_bytes"], samples * 125_000);
        assert!(
            result["errors"].to_string().contains(complaint),
            "{result:#}"
        );
    }
}

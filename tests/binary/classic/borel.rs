use randlab_testkit::metric;

use super::*;

/// A `borel` that insists on one file with the whole input, prints `stdout` and exits.
fn replay(input: &[u8], stdout: &str, code: i32) -> Lab {
    let lab = lab(input);
    lab.write("stdout", stdout);
    let script = format!(
        r#"[ $# = 1 ]
        cmp "$1" "$LAB/input.bin"
        sed "s/^[a-z0-9]*\.bin /$1 /" "$LAB/stdout"
        exit {code}"#
    );
    lab.stand_in("borel", &script);
    lab
}

fn good() -> (Vec<u8>, String) {
    (
        TestSource::Chacha20.bytes(125_000, 1),
        recorded("borel/chacha20-125000.txt"),
    )
}

#[test]
fn the_engines_agree() {
    let (input, stdout) = good();
    let (code, [native, _]) = agreeing(&replay(&input, &stdout, 0), "borel", "");
    assert_eq!((code, &native["status"]), (0, &json!("passed")));
    assert_eq!(metric(&native, "borel_normality_metric")["value"], 0.403631);
    assert_eq!(native["normative"], false);
}

#[test]
fn a_metric_above_one_fails() {
    let (code, result) = lab(&[0; 8192]).run_suite("borel", "");
    assert_eq!((code, &result["status"]), (1, &json!("failed")));
}

#[test]
fn too_little_input_is_skipped() {
    let (code, result) = lab(&[0; 8191]).run_suite("borel", "");
    assert_eq!((code, &result["status"]), (3, &json!("skipped")));
}

#[test]
fn output_without_a_whole_metric_is_an_error() {
    let (input, good) = good();
    for (stdout, code, complaint) in [
        (&*recorded("borel/empty.txt"), 0, "not understood"),
        (&good[..good.len() - 3], 0, "cut short"),
        (&good[..good.find("chacha20").unwrap()], 0, "not understood"),
        (&good, 1, "`borel`"),
    ] {
        broken(&replay(&input, stdout, code), "borel", complaint);
    }
}

#[test]
fn a_disagreement_is_an_error() {
    let (input, good) = good();
    let lab = replay(&input, &good.replace("0.403631", "0.403641"), 0);
    assert_engines_disagree(&lab, "borel", "borel_normality_metric");
}

#[test]
#[ignore = "needs the full recordings"]
fn every_recording_that_is_long_enough_is_read_and_agrees() {
    let mut cases = Recording::all("borel/cases");
    cases.retain(|case| case.facts["bytes"].as_u64() >= Some(8192));
    assert_eq!(cases.len(), 10);
    for case in cases {
        let (_, results) = agreeing(&replay(&case.input(), &case.stdout, 0), "borel", "");
        let fails = ["biased", "noise4", "repeat", "sticky", "zeros"].contains(&&*case.name);
        for result in results {
            assert_eq!(
                result["status"],
                if fails { "failed" } else { "passed" },
                "{}",
                case.name
            );
        }
    }
}

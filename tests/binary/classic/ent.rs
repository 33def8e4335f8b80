use randlab_testkit::metric;

use super::*;

const GOOD: &str = "ent/chacha20-byte-terse.txt";

/// An `ent` that insists on its flags and on the whole input, prints `stdout` and exits.
fn replay(input: &[u8], flags: &str, stdout: &str, code: i32) -> Lab {
    let lab = lab(input);
    lab.write("stdout", stdout);
    let script = format!(
        r#"[ "$*" = -u ] && exit
        [ "$*" = "{flags}" ]
        cmp - "$LAB/input.bin"
        cat "$LAB/stdout"
        exit {code}"#
    );
    lab.stand_in("ent", &script);
    lab
}

fn replay_on_both(input: &[u8], stdout: &str) -> (i32, [Value; 2]) {
    let (flags, unit) = match stdout.starts_with("0,File-bits") {
        true => ("-b -t", "bit"),
        false => ("-t", "byte"),
    };
    let lab = replay(input, flags, stdout, 0);
    agreeing(&lab, "ent", &format!("--set ent.unit={unit}"))
}

#[test]
fn the_engines_agree_and_are_judged_alike() {
    for (case, source, bytes, status, expected) in [
        (
            "chacha20-byte",
            TestSource::Chacha20,
            1_000_000,
            "passed",
            0,
        ),
        ("lcg32-byte", TestSource::Lcg32, 1_000_000, "warning", 1),
        ("sticky-bit", TestSource::Sticky, 1_000_000, "passed", 1),
        ("zeros-bit", TestSource::Zeros, 1_000_000, "failed", 1),
        ("five-bytes-bit", TestSource::Chacha20, 5, "warning", 3),
    ] {
        let stdout = recorded(&format!("ent/{case}-terse.txt"));
        let (code, results) = replay_on_both(&source.bytes(bytes, 1), &stdout);
        for result in results {
            assert_eq!(
                (code, &result["status"]),
                (expected, &json!(status)),
                "{case}"
            );
            assert_eq!(result["consumed_bytes"], bytes);
            assert_eq!(result["normative"], bytes == 1_000_000);
        }
    }
}

#[test]
fn the_percentage_is_the_one_that_ent_prints() {
    let (_, results) = replay_on_both(&TestSource::Chacha20.bytes(1_000_000, 1), &recorded(GOOD));
    for result in results {
        let percent = metric(&result, "chi_square_exceed_percent")["value"].as_f64();
        assert_eq!(format!("{:.2}", percent.unwrap()), "80.65");
    }
}

#[test]
fn a_few_dozen_zero_bytes_fail() {
    for bytes in [24, 36, 60] {
        for unit in ["byte", "bit"] {
            let (code, result) =
                lab(&vec![0; bytes]).run_suite("ent", &format!("--set ent.unit={unit}"));
            assert_eq!((code, &result["verdict"]), (1, &json!("fail")));
            assert_mentions(&result["not_tested"], "serial_correlation");
        }
    }
}

#[test]
fn output_that_is_not_the_figures_of_the_input_is_an_error() {
    let (input, good) = (TestSource::Chacha20.bytes(1_000_000, 1), recorded(GOOD));
    for (stdout, code, complaint) in [
        (recorded("ent/bad-flag.txt"), 0, "not understood"),
        (recorded("ent/missing-file.txt"), 2, "Cannot open file"),
        (recorded("ent/empty-byte-terse.txt"), 0, "an empty input"),
        (
            recorded("ent/sticky-bit-terse.txt"),
            0,
            "tested 8,000,000 bits",
        ),
        (good.replace("1000000", "999999"), 0, "tested 999,999 bytes"),
        (good[..good.len() - 3].to_owned(), 0, "cut short"),
        (String::new(), 0, "cut short"),
        (good.clone(), 1, "`ent`"),
    ] {
        let result = broken(&replay(&input, "-t", &stdout, code), "ent", complaint);
        assert_eq!(result["metrics"], json!([]));
    }
}

#[test]
fn a_difference_in_the_last_digit_is_an_error() {
    let stdout = recorded(GOOD).replace("235.324416", "235.324417");
    let lab = replay(&TestSource::Chacha20.bytes(1_000_000, 1), "-t", &stdout, 0);
    assert_engines_disagree(&lab, "ent", "chi_square");
}

#[test]
#[ignore = "needs the full recordings"]
fn every_terse_recording_is_read_and_agrees() {
    let mut cases = Recording::all("ent/cases");
    cases.retain(|case| case.stdout.starts_with("0,") && !case.name.starts_with("empty"));
    assert_eq!(cases.len(), 22);
    for case in cases {
        println!("{}", case.name);
        replay_on_both(&case.input(), &case.stdout);
    }
}

#[test]
#[ignore = "needs ent"]
fn the_real_ent_agrees() {
    for (source, bytes) in [
        (TestSource::Chacha20, 1),
        (TestSource::Chacha20, 2),
        (TestSource::Chacha20, 7),
        (TestSource::Chacha20, 3_000_001),
        (TestSource::Biased, 1_250_000),
        (TestSource::Noise4, 393_217),
        (TestSource::Zeros, 36),
    ] {
        let lab = lab(&source.bytes(bytes, 7));
        lab.use_real("ent");
        for unit in ["byte", "bit"] {
            let (_, [native, builtin]) = agreeing(&lab, "ent", &format!("--set ent.unit={unit}"));
            assert_eq!(native["status"], builtin["status"]);
            assert_eq!(native["consumed_bytes"], bytes);
        }
    }
}

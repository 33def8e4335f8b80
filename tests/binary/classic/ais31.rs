use randlab_testkit::metric;

use super::*;

const T0_BYTES: usize = 393_216;
const T1_T5_BYTES: usize = 652_500;
pub const P2_BYTES: usize = 900_000;
const OUTCOMES: &str = "ais31_outcomes_passed";

pub fn log(case: &str) -> String {
    recorded(&format!("ais31/{case}.txt"))
}

pub fn log_of_all_rounds() -> String {
    let packed = fs::File::open(fixture("ais31/t1-t5-chacha20.txt.gz")).unwrap();
    std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap()
}

pub fn good(bytes: usize) -> Vec<u8> {
    TestSource::Chacha20.bytes(bytes, 1)
}

/// Good bytes on which one statistic of T7a fails.
fn false_alarm() -> Vec<u8> {
    TestSource::Chacha20.bytes(P2_BYTES, 3221)
}

/// A `randlab-ais31` that insists on its arguments after the file, and on a private copy of each
/// pass's bytes in turn. It answers with that pass's log.
fn replay(input: &[u8], arguments: &str, passes: &[(&[u8], &str)]) -> Lab {
    let lab = lab(input);
    for (number, (bytes, log)) in (1..).zip(passes) {
        lab.write(&format!("pass-{number}.bin"), bytes);
        lab.write(&format!("pass-{number}.txt"), log);
    }
    let script = format!(
        r#"[ "$# $2 $3" = "3 {arguments}" ]
        echo >> "$LAB/calls"
        PASS="$LAB/pass-$(wc -l < "$LAB/calls")"
        [ ! "$1" -ef "$LAB/input.bin" ] || exit 9
        cmp "$1" "$PASS.bin"
        touch "$1_rest"
        cat "$PASS.txt""#
    );
    lab.stand_in("randlab-ais31", &script);
    lab
}

fn replay_once(input: &[u8], arguments: &str, log: &str) -> Lab {
    replay(input, arguments, &[(input, log)])
}

#[test]
fn the_engines_agree_on_a_good_source_and_count_what_is_left() {
    let input = good(2_000_000);
    for (suite, procedure, bytes, log, outcomes) in [
        ("p1-t0", "t0 8", T0_BYTES, log("t0-chacha20"), 1),
        (
            "p1-t1-t5",
            "t1-t5 8",
            T1_T5_BYTES,
            log_of_all_rounds(),
            1285,
        ),
        ("p2", "p2 8", P2_BYTES, log("p2-chacha20"), 9),
    ] {
        let lab = replay(&input, procedure, &[(&input[..bytes], &log)]);
        let (code, results) = agreeing(&lab, suite, "");
        assert_eq!(results[0]["metrics"], results[1]["metrics"]);
        for result in results {
            assert_eq!((code, &result["status"]), (0, &json!("passed")));
            assert_eq!(metric(&result, OUTCOMES)["value"], outcomes);
            assert_eq!(result["consumed_bytes"], bytes);
            assert_eq!(result["untested_remainder_bytes"], input.len() - bytes);
        }
        assert_eq!(lab.read(&format!("out/raw/ais31-{suite}/stdout.txt")), log);
        assert!(!lab.path("input.bin_rest").exists());
    }
}

#[test]
fn the_engines_agree_on_faults() {
    let lab = replay_once(
        &TestSource::Repeat.bytes(T0_BYTES, 1),
        "t0 8",
        &log("t0-repeat"),
    );
    let (code, [native, _]) = agreeing(&lab, "p1-t0", "");
    assert_eq!((code, &native["status"]), (1, &json!("failed")));

    // Two failures are final, however many fresh bytes there are.
    let zeros = vec![0; 3 * P2_BYTES];
    let lab = replay(&zeros, "p2 8", &[(&zeros[..P2_BYTES], &log("p2-zeros"))]);
    let (code, results) = agreeing(&lab, "p2", "");
    for result in results {
        assert_eq!((code, &result["status"]), (1, &json!("failed")));
        assert_eq!(metric(&result, OUTCOMES)["details"]["repeated"], false);
        assert_mentions(&result["not_tested"], "T8: T6b used up the data");
    }
}

#[test]
fn one_failure_is_repeated_on_fresh_bytes_and_the_repeat_decides() {
    let (first, first_log) = (false_alarm(), log("p2-chacha20-seed3221"));
    for (second, second_log, status, expected) in [
        (good(P2_BYTES), log("p2-chacha20"), "passed", 0),
        (first.clone(), first_log.clone(), "failed", 1),
    ] {
        let passes = [(&*first, &*first_log), (&second, &second_log)];
        let lab = replay(&[&*first, &second, &first].concat(), "p2 8", &passes);
        let (code, results) = agreeing(&lab, "p2", "");
        for result in results {
            assert_eq!((code, &result["status"]), (expected, &json!(status)));
            assert_eq!(metric(&result, "T7a")["passed"], false);
            assert_eq!(metric(&result, "T7a_repeat")["passed"], status == "passed");
            assert_eq!(result["consumed_bytes"], 2 * P2_BYTES);
            assert_mentions(&result["warnings"], "repeated from byte 900,000");
        }
        assert_eq!(lab.read("out/raw/ais31-p2/repeat-stdout.txt"), second_log);
    }
}

#[test]
fn one_byte_too_few_for_the_repeat_leaves_the_failure_standing() {
    let first = false_alarm();
    let input = [first.clone(), good(P2_BYTES - 1)].concat();
    let lab = replay(&input, "p2 8", &[(&first, &log("p2-chacha20-seed3221"))]);
    let (code, results) = agreeing(&lab, "p2", "");
    for result in results {
        assert_eq!((code, &result["status"]), (0, &json!("failed")));
        assert_eq!(result["consumed_bytes"], P2_BYTES);
        assert_mentions(&result["warnings"], "needs an input of 1,800,000 bytes");
    }
}

#[test]
fn a_pipe_is_read_far_enough_for_the_repeat() {
    let lab = lab(&[false_alarm(), good(2 * P2_BYTES)].concat());
    let mut cat = std::process::Command::new("cat");
    let cat = cat
        .arg(lab.path("input.bin"))
        .stdout(std::process::Stdio::piped());
    let mut cat = cat.spawn().unwrap();
    let arguments = "run - --format raw --suite p2 --out out".split(' ');
    let output = lab
        .command()
        .args(arguments)
        .stdin(cat.stdout.take().unwrap())
        .output();
    cat.wait().unwrap();
    randlab_testkit::Ran::from(output.unwrap()).exits(0);
    let manifest = lab.json("out/manifest.json");
    assert_eq!(manifest["input"]["bytes"], 2 * P2_BYTES);
    assert_eq!(
        metric(&manifest["results"][0], "T7a_repeat")["passed"],
        true
    );
}

#[test]
fn a_repeat_that_breaks_is_an_error() {
    let (first, second, whole) = (false_alarm(), good(P2_BYTES), log("p2-chacha20"));
    for second_log in ["", &whole[..whole.find("Testprozedur T7b").unwrap()]] {
        let passes = [
            (&*first, &*log("p2-chacha20-seed3221")),
            (&second, second_log),
        ];
        let lab = replay(&[&*first, &second].concat(), "p2 8", &passes);
        let result = broken(&lab, "p2", "cut short");
        assert_ne!(metric(&result, OUTCOMES)["passed"], true);
    }
}

#[test]
fn native_t8_warns_of_invented_zeros_where_ours_lacks_data() {
    let lab = replay_once(
        &TestSource::Sticky.bytes(P2_BYTES, 1),
        "p2 8",
        &log("p2-sticky"),
    );
    let (code, [native, builtin]) = both(&lab, "p2", "");
    assert_eq!((code, &native["status"]), (1, &json!("failed")));
    assert_mentions(&native["warnings"], "T8 includes 23,999 bits");
    assert_eq!(native["consumed_bytes"], P2_BYTES);
    assert_eq!(builtin["status"], "error");
    assert_mentions(&builtin["errors"], "it needs 903,000 bytes");
    assert_mentions(&builtin["not_tested"], "T8");
    assert_eq!(metric(&builtin, OUTCOMES)["passed"], Value::Null);
}

#[test]
fn built_in_t8_reads_on_and_passes_where_invented_zeros_force_a_repeat() {
    let (first, second) = (TestSource::Sticky.bytes(903_000, 1), good(P2_BYTES));
    let passes = [
        (&first[..P2_BYTES], &*log("p2-sticky")),
        (&second, &log("p2-chacha20")),
    ];
    let lab = replay(&[&*first, &second].concat(), "p2 8", &passes);
    let (code, [native, builtin]) = agreeing(&lab, "p2", "");
    assert_eq!(
        [&native["status"], &builtin["status"]],
        ["warning", "passed"]
    );
    assert_eq!(native["consumed_bytes"], 1_803_000);
    assert_eq!(builtin["consumed_bytes"], 903_000);
    assert_eq!(code, 1, "the verdict weighs how much data T7b took");
    let t8 = |result: &Value| metric(result, "T8")["value"].as_f64().unwrap();
    assert!(t8(&builtin) > t8(&native) + 0.05);

    lab.write("input.bin", [&first[..P2_BYTES], &[0; 3000]].concat());
    assert_eq!(t8(&lab.run_suite("p2", "--engine builtin").1), t8(&native));
}

#[test]
fn the_width_sets_the_size_and_reaches_the_engine() {
    let log = log("t0-chacha20")
        .replace("8 bit.", "32 bit.")
        .replace("3145728", "4194304");
    let lab = replay_once(&good(524_288), "t0 32", &log);
    assert_eq!(agreeing(&lab, "p1-t0", "--bit-width 32").0, 0);

    for (suite, width, bytes) in [
        ("p1-t0", 5, 409_600),
        ("p1-t1-t5", 1, 645_000),
        ("p1-t1-t5", 3, 650_009),
        ("p1-t1-t5", 256, 642_528),
    ] {
        for (bytes, status) in [(bytes, "passed"), (bytes - 1, "skipped")] {
            lab.write("input.bin", good(bytes));
            let (_, result) =
                lab.run_suite(suite, &format!("--engine builtin --bit-width {width}"));
            assert_eq!(result["status"], status, "{suite} at width {width}");
        }
    }
}

#[test]
fn input_errors_and_logs_of_something_else_are_errors() {
    let whole = log("t0-chacha20");
    for (log, complaint) in [
        (log("t0-short-by-1"), "EOFException"),
        (log("t0-short-by-2"), "Datei zu klein"),
        (log("t0-width-0"), "Bitbreite"),
        (log("p2-chacha20"), "the procedure is"),
        (whole.replace("8 bit.", "4 bit."), "the bit width is"),
        (String::new(), "cut short"),
    ] {
        let result = broken(
            &replay_once(&good(T0_BYTES), "t0 8", &log),
            "p1-t0",
            complaint,
        );
        assert_eq!(result["metrics"], json!([]));
    }
}

#[test]
fn a_cut_log_keeps_its_finished_rounds_and_passes_nothing() {
    let whole = log_of_all_rounds();
    let cut = &whole[..whole.find("Durchlauf 10 bestanden").unwrap()];
    let result = broken(
        &replay_once(&good(T1_T5_BYTES), "t1-t5 8", cut),
        "p1-t1-t5",
        "cut short",
    );
    for (name, value) in [("T1", 9), (OUTCOMES, 45)] {
        let metric = metric(&result, name);
        assert_eq!(
            (&metric["value"], &metric["passed"]),
            (&json!(value), &Value::Null)
        );
    }
    assert_mentions(&result["not_tested"], "rounds 10 to 257");
    assert_eq!(result["consumed_bytes"], 22_500);
}

#[test]
fn a_disagreement_is_an_error() {
    let rounds = log_of_all_rounds().replacen("Anzahl Einsen: 100", "Anzahl Einsen: 101", 1);
    let p2 = log("p2-chacha20").replace("8.00226128", "8.00226228");
    for (suite, arguments, bytes, log, statistic) in [
        ("p1-t0", "t0 8", T0_BYTES, log("t0-repeat"), "T0"),
        ("p1-t1-t5", "t1-t5 8", T1_T5_BYTES, rounds, "round"),
        ("p2", "p2 8", P2_BYTES, p2, "T8"),
    ] {
        assert_engines_disagree(
            &replay_once(&good(bytes), arguments, &log),
            suite,
            statistic,
        );
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn every_recording_of_packed_bits_is_read_and_agrees() {
    let mut cases = Recording::all("ais31");
    cases.retain(|case| case.facts["format"] == "raw" && case.facts["bit_width"] != 0);
    assert_eq!(cases.len(), 30);
    for case in cases {
        println!("{}", case.name);
        let (procedure, width) = (
            case.facts["procedure"].as_str().unwrap(),
            &case.facts["bit_width"],
        );
        let (suite, bytes) = match (procedure, width.as_u64().unwrap()) {
            ("t0", 32) => ("p1-t0", 524_288),
            ("t0", _) => ("p1-t0", T0_BYTES),
            ("t1-t5", 1) => ("p1-t1-t5", 645_000),
            ("t1-t5", _) => ("p1-t1-t5", T1_T5_BYTES),
            _ => ("p2", P2_BYTES),
        };
        let arguments = format!("{procedure} {width}");
        let mut input = case.input();
        if input.len() < bytes || case.name.contains("brief") {
            let complaint = if input.len() < bytes {
                "Dateifehler"
            } else {
                "the count of bits read"
            };
            broken(
                &replay_once(&good(bytes), &arguments, &case.stdout),
                suite,
                complaint,
            );
            continue;
        }
        // Room for the built-in T8 to read on, and none for a repeat.
        input.resize(bytes + 300_000, 0);
        let lab = replay(&input, &arguments, &[(&input[..bytes], &case.stdout)]);
        let (_, results) = agreeing(&lab, suite, &format!("--bit-width {width}"));
        let passed = case.stdout.contains("Durchlauf erfolgreich beendet");
        for result in results {
            assert_eq!(result["status"], if passed { "passed" } else { "failed" });
        }
    }
}

//! AIS 20/31 version 3.0.

use randlab_testkit::{Lab, TestSource, metric, reference};

const TRIAL: usize = 255_000;

fn lab(data: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("input.bin", data);
    lab
}

#[test]
#[ignore = "needs the full recordings"]
fn the_published_sample_gives_its_values() {
    let lab = lab(std::fs::read(reference("ais31/public/v3_sample.bin")).unwrap());
    let (code, result) = lab.run_suite("ais31-v3", "");
    assert_eq!((code, &result["consumed_bits"]), (0, &2_040_000.into()));
    for (test, value) in [
        ("T1", 9994.0),
        ("T2", 14.7392),
        ("T3", 0.998169),
        ("T4", 0.998943),
    ] {
        let found = metric(&result, test)["value"].as_f64().unwrap();
        assert!((found - value).abs() < 5e-7, "{test}: {found}");
    }
    for (test, counts) in [("T3", [499_346, 22]), ("T4", [499_070, 20])] {
        let details = &metric(&result, test)["details"];
        assert_eq!([&details["C"], &details["r"]], counts);
    }
}

#[test]
fn each_test_has_bits_of_its_own_and_the_repeat_decides_the_status() {
    for (test, start, length) in [
        ("T1", 0, 2500),
        ("T2", 2500, 2500),
        ("T3", 5000, 125_000),
        ("T4", 130_000, 125_000),
    ] {
        let mut data = TestSource::Chacha20.bytes(2 * TRIAL, 1);
        data[start..start + length].fill(0);
        let (code, result) = lab(data).run_suite("ais31-v3", "");
        let metrics = result["metrics"].as_array().unwrap();
        let failed = metrics.iter().filter(|it| it["passed"] == false);
        assert_eq!(Vec::from_iter(failed.map(|it| &it["name"])), [test]);
        // The standard lets the source off, and the verdict does not.
        assert_eq!(
            (metrics.len(), &result["status"], code),
            (8, &"passed".into(), 1)
        );
    }
}

#[test]
fn a_lucky_run_fails_the_trial_and_not_the_source() {
    let mut data = TestSource::Chacha20.bytes(TRIAL, LUCKY_SEED);
    let (code, result) = lab(&data).run_suite("ais31-v3", "");
    assert_eq!((code, &result["status"]), (0, &"failed".into()));
    assert!(result["warnings"].to_string().contains("510,000 bytes"));
    data.pop();
    lab(data)
        .randlab("run input.bin --suite ais31-v3")
        .exits(3)
        .says("255,000 bytes");
}

/// The first seed on which ChaCha20 fails a trial.
const LUCKY_SEED: u64 = 163;

#[test]
fn the_older_suites_name_their_successor() {
    for suite in ["p1-t0", "p1-t1-t5", "p2"] {
        lab([])
            .randlab(&format!("explain {suite}"))
            .says("`ais31-v3`");
    }
}

//! ENT, Borel and AIS 31 through the binary: built in, on stand-ins, and on the real `ent`.

mod ais31;
mod ais31_v3;
mod borel;
mod ent;
mod java_runner;

use std::fs;

use randlab_testkit::{Lab, Recording, TestSource, fixture};
use serde_json::{Value, json};

fn lab(input: &[u8]) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("input.bin", input);
    lab
}

fn recorded(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

/// Runs both engines, which must agree. Returns the exit code, and the native and built-in results.
#[track_caller]
fn agreeing(lab: &Lab, suite: &str, arguments: &str) -> (i32, [Value; 2]) {
    let (code, results) = both(lab, suite, arguments);
    for result in &results {
        assert_eq!(result["errors"], json!([]), "{suite} {arguments}");
    }
    (code, results)
}

#[track_caller]
fn both(lab: &Lab, suite: &str, arguments: &str) -> (i32, [Value; 2]) {
    let (code, native) = lab.run_suite(suite, &format!("--engine both {arguments}"));
    let builtin = lab.json("out/manifest.json")["results"][1].take();
    assert_eq!(native["engine"]["kind"], "native");
    assert_eq!(builtin["engine"]["kind"], "builtin");
    (code, [native, builtin])
}

#[track_caller]
fn assert_mentions(texts: &Value, text: &str) {
    assert!(texts.to_string().contains(text), "no {text:?} in {texts:#}");
}

/// Runs the native engine, which must end in an error that mentions `complaint`.
#[track_caller]
fn broken(lab: &Lab, suite: &str, complaint: &str) -> Value {
    let (code, result) = lab.run_suite(suite, "--engine native");
    assert_mentions(&result["errors"], complaint);
    assert_eq!((code, &result["status"]), (3, &json!("error")));
    result
}

#[track_caller]
fn assert_engines_disagree(lab: &Lab, suite: &str, statistic: &str) {
    let (code, results) = both(lab, suite, "");
    for result in results {
        assert_mentions(&result["errors"], "the engines disagree");
        assert_mentions(&result["errors"], statistic);
        assert_eq!((code, &result["status"]), (3, &json!("error")));
    }
}

#[test]
fn a_good_source_passes_and_a_biased_one_fails() {
    let all = "run input.bin --out out --json --suite ent,borel,p1-t0,p1-t1-t5,p2";
    let verdicts = |source: TestSource, code| {
        let summary = lab(&source.bytes(1_250_000, 1))
            .randlab(all)
            .exits(code)
            .json();
        let suites = summary["suites"].as_array().unwrap().iter();
        assert_eq!(suites.len(), 5);
        let judged = suites.filter(|suite| suite["verdict"] != "pass");
        Value::from_iter(judged.map(|it| (it["suite"].as_str().unwrap(), it["verdict"].clone())))
    };
    assert_eq!(verdicts(TestSource::Chacha20, 0), json!({}));
    let biased = verdicts(TestSource::Biased, 1);
    assert_eq!([&biased["ent"], &biased["ais31-p1-t1-t5"]], ["fail"; 2]);
}

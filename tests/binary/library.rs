//! The public library runs what the command runs.

use std::io::{self, Read};

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab::{Cancel, Engine, Error, Event, Outcome, Request, Source, Verdict};
use randlab_testkit::Lab;
use serde_json::Value;

const BYTES: usize = 20_001;

fn request() -> Request {
    Request::new()
        .suite("ent")
        .suite("borel")
        .engine(Engine::Builtin)
}

fn generator() -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(7)
}

fn data() -> Vec<u8> {
    let mut bytes = vec![0; BYTES];
    generator().fill_bytes(&mut bytes);
    bytes
}

fn summary(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.summary_json()).unwrap()
}

#[test]
fn every_kind_of_source_gives_what_the_command_gives() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let (data, mut generator) = (data(), generator());
    let path = lab.write("input.bin", &data);
    let printed = lab.randlab("run input.bin --suite ent,borel --engine builtin --out out --json");
    let printed = printed.exits(0).json();
    let entropy = lab.json("out/manifest.json")["results"][0]["metrics"][0].take();
    for source in [
        Source::path(path),
        Source::bytes(&data),
        Source::reader(&data[..]),
        Source::rng(&mut generator),
    ] {
        let outcome = randlab::run(source, &request().bytes(BYTES as u64)).unwrap();
        let summary = summary(&outcome);
        for field in ["verdict", "judgement", "suites"] {
            assert_eq!(summary[field], printed[field], "{field}");
        }
        assert_eq!(summary["input"]["sha256"], printed["input"]["sha256"]);
        let first = outcome.metrics().next().unwrap();
        assert_eq!(
            (first.suite, Some(first.name), first.value),
            ("ent", entropy["name"].as_str(), entropy["value"].as_f64())
        );
    }
}

#[test]
fn a_folder_is_one_that_the_command_can_report_on() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let request = request().folder(lab.path("out"));
    let outcome = randlab::run(Source::bytes([0; BYTES]), &request).unwrap();
    assert_eq!(outcome.verdict(), Verdict::Fail);
    assert!(outcome.to_string().starts_with("fail: "), "{outcome}");
    assert!(!outcome.findings().is_empty());
    lab.randlab("report out --format table")
        .exits(0)
        .says("Verdict: fail");
    let again = randlab::run(Source::bytes(data()), &request);
    assert!(matches!(again, Err(Error::Output(why)) if why.contains("earlier run")));
}

#[test]
fn errors_say_whether_the_request_or_the_source_is_wrong() {
    for wrong in [
        request().suite("nist"),
        request().suite("nist-sts").set("nist-sts.streams", "many"),
        request().format("jpeg"),
        request().word_size(7),
        request().bytes(0),
    ] {
        let error = randlab::run(Source::bytes(data()), &wrong).unwrap_err();
        assert!(matches!(error, Error::Request(_)), "{error:?}");
    }
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    for (source, cause) in [
        (Source::bytes([]), "empty"),
        (Source::path("/no/such/file"), "/no/such/file"),
        (Source::reader(Broken), "unplugged"),
    ] {
        let error = randlab::run(source, &request()).unwrap_err();
        assert!(
            matches!(&error, Error::Input(why) if why.contains(cause)),
            "{error:?}"
        );
    }
}

#[test]
fn a_source_with_fewer_bytes_than_were_asked_for_does_not_pass() {
    let data = data();
    for source in [Source::bytes(&data), Source::reader(&data[..])] {
        let outcome = randlab::run(source, &request().bytes(BYTES as u64 + 1)).unwrap();
        assert_eq!(outcome.verdict(), Verdict::Inconclusive, "{outcome}");
    }
}

#[test]
fn every_step_that_begins_ends_and_a_listener_can_cancel() {
    let mut open_steps = std::collections::HashSet::new();
    let mut labels = Vec::new();
    let on_event = |event| {
        if let Event::Progress(progress) = event {
            open_steps.insert(progress.id);
            open_steps.retain(|&id| id != progress.id || !progress.finished);
            labels.push(progress.label);
        }
    };
    randlab::run_with(Source::bytes(data()), &request(), &Cancel::new(), on_event).unwrap();
    assert!(open_steps.is_empty() && labels.iter().any(|label| label.starts_with("borel")));

    let cancel = Cancel::new();
    let stopped = randlab::run_with(Source::rng(generator()), &request(), &cancel, |_| {
        cancel.cancel()
    });
    assert_eq!(stopped.unwrap_err(), Error::Cancelled);
}

#[test]
fn an_assessment_gives_what_the_command_gives() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let samples = Vec::from_iter(data().iter().map(|byte| byte & 7));
    let path = lab.write("noise.bin", &samples);
    let flags = "--format samples --bit-width 4 --keep-bits 1-3 --claim 2.5";
    let printed = lab.randlab(&format!("assess noise.bin {flags} --out out --json"));
    let printed = printed.json();
    let reading = Request::new().format("samples").bit_width(4);
    let reading = reading.keep_bits("1-3");
    for source in [Source::path(path), Source::bytes(&samples)] {
        let found = randlab::assess(source, &reading, Some(2.5)).unwrap();
        assert_ne!(found.verdict(), Verdict::Pass, "{found}");
        assert!(found.min_entropy().is_some_and(|bits| bits <= 2.0));
        let json: Value = serde_json::from_str(&found.json()).unwrap();
        for field in ["verdict", "min_entropy", "largest_claim", "keep_bits"] {
            assert_eq!(json[field], printed[field], "{field}");
        }
    }
    for (wrong, claim) in [(request(), None), (reading, Some(f64::NAN))] {
        let error = randlab::assess(Source::bytes(&samples), &wrong, claim).unwrap_err();
        assert!(matches!(error, Error::Request(_)), "{error:?}");
    }
}

#[test]
fn an_assessment_takes_restart_data_and_a_conditioner() {
    let request = Request::new().conditioner("512,256,256").track("non-iid");
    let found = randlab::assess(Source::bytes(data()), &request, Some(4.0)).unwrap();
    let json: Value = serde_json::from_str(&found.json()).unwrap();
    assert_eq!(json["conditioning"]["n_in"], 512, "{json}");
    let error = randlab::assess(
        Source::bytes(data()),
        &request.restart("/no/restarts"),
        None,
    );
    assert!(error.unwrap_err().to_string().contains("/no/restarts"));
}

#[test]
fn several_inputs_make_a_study() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let (good, bad) = (lab.write("good", data()), lab.write("bad", [0; BYTES]));
    let outcome = randlab::run(Source::requested(), &request().input(good).input(bad)).unwrap();
    assert_eq!(outcome.verdict(), Verdict::Fail);
    assert_eq!(summary(&outcome)["runs"][0]["verdict"], "pass");
    assert_eq!(
        outcome
            .metrics()
            .filter(|metric| metric.name == "entropy")
            .count(),
        2
    );
}

#[test]
#[cfg(unix)]
fn a_generator_reaches_the_native_engines_with_its_word_size_and_deep_without() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let said = lab.path("said");
    lab.stand_in(
        "../tools/practrand/bin/RNG_test",
        &format!("echo \"$1\" > {said:?}"),
    );
    let request = Request::new().suite("practrand,deep").bytes(4096);
    let request = request
        .tools_root(lab.path("tools"))
        .folder(lab.path("out"))
        .force();
    let wide = Source::rng(generator()).with_words(64);
    for (source, name) in [(Source::rng(generator()), "stdin32"), (wide, "stdin64")] {
        randlab::run(source, &request).unwrap();
        assert_eq!(lab.read("said").trim(), name);
        for task in lab.json("out/plan.json")["tasks"].as_array().unwrap() {
            let request = &task["request"];
            assert_eq!(request["word"].is_null(), request["suite"] == "deep");
        }
    }
}

#[test]
fn an_export_for_a_paper_can_be_cancelled() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    randlab::run(Source::bytes(data()), &request().folder(lab.path("out"))).unwrap();
    let cancel = Cancel::new();
    cancel.cancel();
    let exported = randlab::paper(&lab.path("out"), &lab.path("paper"), &cancel);
    assert!(exported == Err(Error::Cancelled) && !lab.path("paper").exists());
}

//! How the data sets of an assessment are read, and what is left of them.

use std::process::Stdio;
use std::time::Duration;

use super::*;

#[test]
fn the_scratch_files_of_a_killed_assessment_go_with_the_next_one() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 1000);
    let names = |folder: &str| {
        let entries = fs::read_dir(lab.path(folder)).into_iter().flatten();
        Vec::from_iter(entries.map(|entry| entry.unwrap().path()))
    };
    let scratch = || {
        let folders = names("results").into_iter().chain([lab.path("out")]);
        folders
            .filter(|it| it.join(".randlab-scratch").exists())
            .count()
    };
    for out in ["", "--out out"] {
        let mut command = lab.command();
        command.args(["assess", "-"]).args(out.split_whitespace());
        let mut waiting = command.stdin(Stdio::piped()).spawn().unwrap();
        while scratch() == 0 {
            assert!(waiting.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        waiting.kill().unwrap();
        waiting.wait().unwrap();
        lab.randlab(&format!("assess input.bin {out}")).exits(3);
        assert_eq!((scratch(), names("results").len()), (0, 1));
    }
}

/// A NumPy file whose header promises `count` values of this type.
fn npy(descr: &str, count: usize, body: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({count},), }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        body,
    ]
    .concat()
}

#[test]
fn restart_or_conditioned_data_that_ends_early_is_no_pass() {
    let lab = lab();
    lab.input(TestSource::Chacha20, BLOCK / 8);
    let bits = Noise::new(1).biased(0.5, BLOCK);
    lab.write("cut.npy", npy("|b1", 2 * BLOCK, &bits));
    let flags = "input.bin --bit-width 1 --bytes all --claim 0.5 --conditioner 512,128,128";
    for flag in ["--restart", "--conditioned"] {
        let found = assess(&lab, &format!("{flags} {flag} cut.npy"), 3);
        let reasons = found["reasons"].as_array().unwrap();
        assert!(
            reasons.len() == 1 && reasons[0].to_string().contains("`cut.npy` is incomplete"),
            "{reasons:?}"
        );
    }
}

#[test]
fn signed_samples_are_pictured_as_signed() {
    let lab = lab();
    let wave = (0..5000).map(|at| (40.0 * (f64::from(at) / 9.0).sin()) as i8 as u8);
    lab.write("wave.npy", npy("|i1", 5000, &Vec::from_iter(wave)));
    lab.randlab("assess wave.npy --keep-bits 0-1 --out out");
    let signal = &lab.json("out/pictures.json")["signal"];
    assert_eq!(signal["histogram"][0][0], -39.0);
    assert!(number(&signal["correlation"]["by_lag"][0]) > 0.99);
}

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

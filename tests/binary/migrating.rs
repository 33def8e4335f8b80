//! The commands that `docs/migrating.md` gives in place of other tools' do work.

use randlab_testkit::{Lab, TestSource};

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("data.bin", TestSource::Chacha20.bytes(400_000, 1));
    lab
}

#[test]
fn every_command_of_the_tables_works() {
    let lab = lab();
    lab.write("bsi/Tester.java", "");
    let page = include_str!("../../docs/migrating.md");
    let tables = &page[page.find("## ais31-headless").unwrap()..];
    let commands = Vec::from_iter(
        tables
            .split('`')
            .filter_map(|code| code.strip_prefix("randlab ")),
    );
    assert_eq!(commands.len(), 9);
    for command in commands {
        // The first needs BSI's sources, and the last has a test of its own.
        let flag = match command {
            _ if command.starts_with("deps") && cfg!(windows) => continue,
            _ if command.starts_with("deps") => "--dry-run",
            "example-run" => "--help",
            _ => "",
        };
        lab.randlab(&format!("{command} {flag}")).exits(0);
    }
    let result = &lab.json("result.json")["results"][0];
    assert_eq!(result["suite"], "ais31-p1-t0");
    assert_eq!(result["untested_remainder_bytes"], 400_000 - 393_216);
}

#[test]
fn a_result_file_replaces_only_an_earlier_result_and_is_never_stale() {
    let lab = lab();
    let run = |input: &str, out: &str| lab.randlab(&format!("run {input} --suite ent --out {out}"));
    lab.write("mine.json", "[1, 2]");
    run("data.bin", "mine.json").exits(2).says("`--force`");
    run("mine.json --force", "mine.json")
        .exits(2)
        .says("its input");
    assert_eq!(lab.read("mine.json"), "[1, 2]");
    lab.write("zeros.bin", [0; 5000]);
    run("data.bin", "new/result.json").exits(0);
    run("zeros.bin", "new/result.json").exits(1);
    assert_eq!(lab.json("new/result.json")["verdict"], "fail");
    run("absent.bin", "new/result.json").exits(2);
    assert!(!lab.path("new/result.json").exists());
}

#[test]
fn a_result_file_takes_nothing_from_a_folder_and_is_not_resumed() {
    let lab = lab();
    let run = |flags: &str| lab.randlab(&format!("run data.bin --suite ent {flags}"));
    run("--out out").exits(0);
    for file in ["out/plan.json", "out/manifest.json", "out/tasks/ent.json"] {
        let before = lab.read(file);
        run(&format!("--out {file}")).exits(2).says(file);
        assert_eq!(lab.read(file), before);
    }
    run("--out out/result.json").exits(0);
    run("--out out/result.json").exits(0);
    run("--out out/result.json --resume")
        .exits(2)
        .says("names a file");
    assert!(lab.path("out/result.json").exists());
}

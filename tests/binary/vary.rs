//! `--vary` ranks a generator's constants, and a study's table says where each run failed.

use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::json;

/// `gen N TAG` gives N sound bytes, and then zeros.
fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, 70_000);
    let script = r#"printf '%s\n' "$2" >> "$LAB/tags"; /usr/bin/head -c "$1" "$LAB/input.bin"; exec /bin/cat /dev/zero"#;
    lab.stand_in("gen", script);
    lab
}

fn search(lab: &Lab, flags: &[&str]) -> Ran {
    let mut command = lab.command();
    command.args(["run", "--generator", "gen {n} {tag}", "--out", "out"]);
    Ran::from(command.args(flags).output().unwrap())
}

#[test]
fn combinations_are_ranked_by_the_length_at_which_they_fail() {
    let lab = lab();
    let flags = [
        "--vary",
        "n=1000,70000,20000",
        "--vary",
        "tag=a,$(touch x); b",
        "--bytes",
        "64KiB",
    ];
    let ran = search(&lab, &flags);
    let headline = "4 of 6 combinations failed. Lasting for all 64 KiB: n=70000 tag=a;";
    ran.exits(1).says("n \\ tag").says("16+").says(headline);
    let study = lab.json("out/study.json");
    let runs = study["runs"].as_array().unwrap();
    let ranked = Vec::from_iter(runs.iter().step_by(2).map(|run| &run["values"][0]));
    assert_eq!(json!(ranked), json!(["70000", "20000", "1000"]));
    assert!(runs[0]["failed_at_bytes"].is_null() && runs[0]["verdict"] == "pass");
    let failed_at = runs[2]["failed_at_bytes"].as_u64().unwrap();
    assert!((20_000..=32_768).contains(&failed_at));
    let mut table = csv::Reader::from_path(lab.path("out/study.csv")).unwrap();
    let row: std::collections::HashMap<String, String> =
        table.deserialize().nth(2).unwrap().unwrap();
    assert_eq!(
        (&*row["failed_at_bytes"], &*row["{n}"]),
        (&*failed_at.to_string(), "20000")
    );
    assert!(lab.read("out/study.html").contains("id=\"map\""));
    assert!(lab.read("tags").contains("$(touch x); b\n") && !lab.path("x").exists());

    // Only the survivors go further.
    lab.write("tags", "");
    lab.randlab("run --resume --out out --bytes 1TB")
        .exits(1)
        .says("testing 2 combinations to 1 MiB");
    assert_eq!(lab.read("tags").lines().count(), 2);
    assert!(lab.json("out/study.json")["runs"][0]["failed_at_bytes"].as_u64() > Some(70_000));
}

#[test]
fn a_wrong_search_is_refused() {
    let lab = lab();
    for (list, message) in [
        ("m=1,2", "needs `{m}`"),
        ("n=0.1..0.5", "a whole number at each end"),
        ("n=0xf..0x11,0x10", "twice"),
        ("n=1,1", "twice"),
        ("n=1..99999999999", "at most 10,000"),
        ("n;x=1", "only letters"),
    ] {
        search(&lab, &["--vary", list]).exits(2).says(message);
    }
}

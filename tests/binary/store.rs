//! Stores: `load`, `ls`, `cat`, `rm`, `rm-all`, and runs of them.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::{Value, json};

const ENT: &str = "--suite ent --engine builtin";

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

fn capture_folders(lab: &Lab) -> usize {
    let entries = std::fs::read_dir(lab.path("data/stores"))
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.as_ref().unwrap().path().is_dir())
        .count()
}

#[test]
fn load_shows_what_it_understood_and_cat_gives_it_back() {
    let lab = lab();
    lab.write("my log (1).csv", "n,adc\n1,5\n2,0\n3,7\n4,1\n");
    let flags = "--format ints --column adc --bit-width 3".split(' ');
    let ran = Ran::from(
        lab.command()
            .args(["load", "my log (1).csv"])
            .args(flags)
            .output()
            .unwrap(),
    );
    ran.exits(0)
        .says("`my-log--1`")
        .says("ints")
        .says("3 bits")
        .says("4 samples, 12 bits")
        .says("5 0 7 1");
    assert_eq!(lab.randlab("cat my-log--1").stdout, "101000111001\n");
    assert_eq!(
        lab.randlab("cat my-log--1 --format hex")
            .says("padded")
            .stdout,
        "a390\n"
    );
    let raw = lab
        .command()
        .args(["cat", "my-log--1", "--format", "raw"])
        .output()
        .unwrap();
    assert_eq!(raw.stdout, [0xa3, 0x90]);
}

#[test]
fn a_store_is_tested_like_its_file_and_keeps_its_runs() {
    let lab = lab();
    lab.write(
        "board.txt",
        hex::encode(TestSource::Chacha20.bytes(5000, 1)),
    );
    lab.randlab("load board.txt").exits(0);
    lab.randlab("ls").says("5.00 kB").says("not run");
    let of_store = lab
        .randlab(&format!("local-run --store board {ENT} --json"))
        .exits(0)
        .json();
    let of_file = lab
        .randlab(&format!("run board.txt {ENT} --json --out out"))
        .exits(0)
        .json();
    assert_eq!(of_store["input"], of_file["input"]);
    lab.randlab("ls").says("pass");
    lab.randlab("report board").exits(0);
    lab.randlab("run board").exits(2).says("`--store board`");
    lab.randlab("run --store bord")
        .exits(2)
        .says("did you mean `board`?");
    lab.randlab("run --store board --format hex")
        .exits(2)
        .says("already decoded");
}

#[test]
fn a_name_cannot_leave_the_directory() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 100);
    lab.write("data/outside.json", "{}");
    for name in ["../outside", "/outside", "..", ".lock", "a/b"] {
        for command in ["load input.bin --overwrite --name", "rm", "cat"] {
            lab.randlab(&format!("{command} {name}"))
                .exits(2)
                .says("cannot name a store");
        }
    }
    assert_eq!(lab.read("data/outside.json"), "{}");
}

#[test]
fn a_killed_load_leaves_no_store_and_spares_the_old_one() {
    let lab = lab();
    lab.write("old.txt", "0110");
    lab.randlab("load old.txt").exits(0);
    for name in ["old", "new"] {
        let mut load = lab.command();
        let mut load = load
            .args(["load", "-", "--overwrite", "--name", name])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        // More than a pipe holds, so the load is under way when this returns.
        load.stdin
            .as_mut()
            .unwrap()
            .write_all(&TestSource::Chacha20.bytes(2_000_000, 1))
            .unwrap();
        load.kill().unwrap();
        load.wait().unwrap();
    }
    assert_eq!(lab.randlab("cat old").stdout, "0110\n");
    lab.randlab("cat new").exits(2);
    lab.randlab("load old.txt").exits(0).says("`old-2`");
    assert_eq!(capture_folders(&lab), 2);
}

#[test]
fn loads_at_the_same_time_get_names_of_their_own() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 100_000);
    let start = |()| {
        lab.command()
            .args(["load", "input.bin"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut load in [(); 4].map(start) {
        assert!(load.wait().unwrap().success());
    }
    for name in ["input", "input-2", "input-3", "input-4"] {
        lab.randlab(&format!("cat {name} --format hex")).exits(0);
    }
}

#[derive(Clone, Debug)]
enum Action {
    Load {
        name: Option<&'static str>,
        overwrite: bool,
        sound: bool,
    },
    Run(&'static str),
    Remove(&'static str),
    RemoveAll {
        yes: bool,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let name = || prop::sample::select(vec!["capture", "capture-2", "b.json"]);
    prop_oneof![
        6 => (prop::option::of(name()), any::<bool>(), prop::bool::weighted(0.8))
            .prop_map(|(name, overwrite, sound)| Action::Load { name, overwrite, sound }),
        2 => name().prop_map(Action::Run),
        2 => name().prop_map(Action::Remove),
        1 => any::<bool>().prop_map(|yes| Action::RemoveAll { yes }),
    ]
}

/// Each store's content as hex, and its last verdict.
type Model = BTreeMap<String, (String, Value)>;

/// Does `action` to both, with `content` as what a load reads.
fn apply(action: Action, content: String, lab: &Lab, model: &mut Model) {
    let code = |succeeds: bool| if succeeds { 0 } else { 2 };
    let flag = |given: bool, flag: &'static str| if given { flag } else { "" };
    match action {
        Action::Load {
            name,
            overwrite,
            sound,
        } => {
            lab.write("capture.txt", format!("{content}{}", flag(!sound, "?")));
            let named = name.map_or(String::new(), |name| format!("--name {name}"));
            let ran = lab.randlab(&format!(
                "load capture.txt --format hex {named} {}",
                flag(overwrite, "--overwrite")
            ));
            let mut generated = ["capture".to_owned()]
                .into_iter()
                .chain((2..).map(|copy| format!("capture-{copy}")));
            let name = name
                .map(str::to_owned)
                .or_else(|| generated.find(|name| overwrite || !model.contains_key(name)))
                .unwrap();
            if ran
                .exits(code(sound && (overwrite || !model.contains_key(&name))))
                .code
                == 0
            {
                model.insert(name, (content, Value::Null));
            }
        }
        Action::Run(name) => {
            let ran = lab.randlab(&format!("run --store {name} {ENT} --json"));
            match model.get_mut(name) {
                Some((_, verdict)) => *verdict = ran.json()["verdict"].take(),
                None => drop(ran.exits(2)),
            }
        }
        Action::Remove(name) => drop(
            lab.randlab(&format!("rm {name}"))
                .exits(code(model.remove(name).is_some())),
        ),
        Action::RemoveAll { yes } => {
            lab.randlab(&format!("rm-all {}", flag(yes, "--yes")))
                .exits(code(yes || model.is_empty()));
            model.retain(|_, _| !yes);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, max_shrink_iters: 20, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_sequence_of_commands_agrees_with_a_map(actions in prop::collection::vec(action(), 8..14)) {
        let (lab, mut model) = (lab(), Model::new());
        for (seed, action) in (1..).zip(actions) {
            apply(action, hex::encode(TestSource::Chacha20.bytes(32, seed)), &lab, &mut model);
            let listed = lab.randlab("ls --json").json();
            let found: Model = (listed["stores"].as_array().unwrap().iter())
                .map(|store| {
                    let name = store["name"].as_str().unwrap();
                    let content = lab.randlab(&format!("cat {name} --format hex")).stdout;
                    (name.to_owned(), (content.trim().to_owned(), json!(store["last_verdict"])))
                })
                .collect();
            prop_assert_eq!(&found, &model);
            prop_assert_eq!(capture_folders(&lab), model.len());
        }
    }
}

#[test]
fn a_run_kept_elsewhere_is_the_stores_latest_while_it_is_of_the_store() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("cap", TestSource::Zeros.bytes(1000, 1));
    lab.randlab("load cap").exits(0);
    lab.randlab("run --store cap --suite ent --out out")
        .exits(1);
    lab.randlab("report cap --format table --out -")
        .says("Verdict: fail");
    lab.input(TestSource::Chacha20, 1000);
    lab.randlab("run input.bin --suite ent --out out --force")
        .exits(0);
    lab.randlab("report cap").exits(2).says("no run yet");
    lab.randlab("rm cap").exits(0);
    assert!(lab.path("out/manifest.json").exists());
}

#[test]
#[cfg(unix)]
fn a_store_in_use_is_neither_removed_nor_replaced() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 20_000);
    lab.randlab("load input.bin --name cap").exits(0);
    // The stand-in for the engine tries all three while the run waits for it.
    let randlab = format!(
        "RANDLAB_DATA_DIR=\"$LAB/data\" '{}'",
        env!("CARGO_BIN_EXE_randlab")
    );
    let attempts = [
        "rm cap",
        "rm-all --yes",
        "load \"$LAB/input.bin\" --name cap --overwrite",
    ];
    let attempts = attempts.map(|words| format!("{randlab} {words} 2>> \"$LAB/refusals\" || true"));
    let version = "echo 'RNG_test using PractRand version 0.96'";
    let script = format!(
        "case \"$*\" in *stdin*) {};; *) {version};; esac",
        attempts.join("; ")
    );
    lab.stand_in("RNG_test", &script);
    lab.randlab("run --store cap --suite practrand --out out");
    assert_eq!(lab.read("refusals").matches("is in use").count(), 3);
    lab.randlab("cat cap").exits(0);
    lab.randlab("rm cap").exits(0);
}

#[test]
fn cat_prints_nothing_of_a_damaged_store() {
    let lab = lab();
    lab.write("cap.txt", "a3f15c");
    lab.randlab("load cap.txt").exits(0);
    let entries = std::fs::read_dir(lab.path("data/stores")).unwrap();
    let folder = entries
        .map(|entry| entry.unwrap().path())
        .find(|path| path.is_dir());
    let data = folder.unwrap().join("input.bin");
    for (bytes, cause) in [
        (&b"\xa3\xf1\x5d"[..], "has changed"),
        (b"\xa3", "1 of its 3 bytes"),
    ] {
        std::fs::write(&data, bytes).unwrap();
        assert_eq!(lab.randlab("cat cap").exits(2).says(cause).stdout, "");
    }
}

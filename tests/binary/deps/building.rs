//! Builds that fail, lie, race and are killed; system packages; listing and removing.

use std::process::{Child, Stdio};
use std::time::Duration;

use super::server::Server;
use super::*;

fn good_source() -> String {
    pinned(&Server::serving(&release()).url, &release())
}

/// Starts an install whose build waits for the lab's file `go`, and returns once it is building.
fn start_slow_install(lab: &Lab) -> Child {
    let step = format!(
        "{COPY}; echo build >> \"$HOME/builds\"; until [ -e \"$HOME/go\" ]; do sleep 0.05; done"
    );
    write_recipes(lab, &[entry("ent", &good_source(), &step)]);
    lab.write("home/builds", "");
    let mut child = start(lab);
    while lab.read("home/builds").is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    child
}

fn start(lab: &Lab) -> Child {
    let mut command = lab.command();
    command.args(INSTALL.split(' '));
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn a_failing_build_shows_its_log_and_does_not_stop_the_others() {
    let lab = lab();
    let broken = entry(
        "broken",
        &good_source(),
        "echo no $((6 * 7)) here >&2; exit 3",
    );
    write_recipes(&lab, &[broken, entry("ent", &good_source(), COPY)]);
    install(&lab, "")
        .exits(1)
        .says("| no 42 here")
        .says("_logs/broken.log");
    assert!(!lab.path("tools/broken").exists());
    assert_works(&lab);
}

#[test]
fn an_optional_engine_decides_the_exit_code_only_when_named() {
    let lab = lab();
    write_recipes(
        &lab,
        &[entry("ent", &(good_source() + "\noptional = true"), "true")],
    );
    install(&lab, "").exits(0).says("left no program");
    assert_refused(&lab, "--dependency ent", "left no program");
}

#[test]
fn a_wrong_answer_is_not_installed_and_leaves_the_last_good_engine() {
    let lab = lab_with(&good_source());
    install(&lab, "").exits(0);
    let wrong = engine().replace("235.324416", "235.324516");
    let archive = tar_gz(&[("engine.sh", &wrong)]);
    write_recipes(
        &lab,
        &[entry(
            "ent",
            &pinned(&Server::serving(&archive).url, &archive),
            COPY,
        )],
    );
    install(&lab, "")
        .exits(1)
        .says("is 235.324516, but should be 235.324416");
    assert_works(&lab);

    lab.stand_in("wrong", &wrong);
    std::fs::rename(lab.path("bin/wrong"), lab.path("tools/ent/bin/ent")).unwrap();
    lab.randlab("check").exits(0);
    lab.randlab("check --verify")
        .exits(1)
        .says("known-answer")
        .says("--dependency ent --force");
}

#[test]
fn an_engine_that_works_only_where_it_was_built_is_refused() {
    let lab = lab();
    let step =
        r#"printf '#!/bin/sh\n. %s\n' "$PWD/engine.sh" > run; install run "$PREFIX/bin/ent""#;
    write_recipes(&lab, &[entry("ent", &good_source(), step)]);
    assert_refused(&lab, "", "known-answer");
}

#[test]
fn two_installs_at_once_build_once() {
    let lab = lab();
    let (first, mut second) = (start_slow_install(&lab), start(&lab));
    let mut said = [0; 7];
    std::io::Read::read_exact(second.stderr.as_mut().unwrap(), &mut said).unwrap();
    lab.write("home/go", "");
    assert_eq!(&said, b"Waiting");
    Ran::from(first.wait_with_output().unwrap()).exits(0);
    Ran::from(second.wait_with_output().unwrap())
        .exits(0)
        .says("already installed");
    assert_eq!(lab.read("home/builds"), "build\n");
}

#[test]
fn an_install_killed_halfway_leaves_the_last_good_engine() {
    let lab = lab_with(&good_source());
    install(&lab, "").exits(0);
    let mut child = start_slow_install(&lab);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_works(&lab);
    lab.write("home/go", "");
    install(&lab, "").exits(0).says("ent: installed");
    assert_eq!(lab.path("tools/_building").read_dir().unwrap().count(), 0);

    // As if killed between the two renames.
    std::fs::rename(lab.path("tools/ent"), lab.path("tools/_previous/ent")).unwrap();
    install(&lab, "").exits(0).says("already installed");
}

#[test]
fn missing_packages_are_named_first_and_installed_only_on_request() {
    let lab = lab_with(&(good_source() + "\npackages = ['libtoy-dev']"));
    lab.stand_in(
        "apt-get",
        r#"mkdir -p "$HOME"; echo "$@" >> "$HOME/libtoy""#,
    );
    lab.stand_in("sudo", r#"shift; exec "$LAB/bin/apt-get" "$@""#);
    let command = "apt-get install -y libtoy-dev";
    install(&lab, "--install-system --dry-run")
        .exits(0)
        .says(command);
    assert!(!lab.path("tools").exists());
    let ran = assert_refused(&lab, "", "it needs libtoy-dev");
    assert!(!ran.stderr.contains("Building") && !lab.path("home").exists());
    install(&lab, "--install-system").exits(0).says(command);
    assert_eq!(lab.read("home/libtoy"), "update\ninstall -y libtoy-dev\n");
}

/// A lab whose `ent` is built from the entry `base`.
fn lab_with_base() -> Lab {
    let lab = lab();
    let base = format!(
        "[[dependency]]\nname = 'base'\nversion = '2'\nlicence = ''\n{}\n\
         build = ['install */engine.sh \"$PREFIX\"']\n",
        good_source()
    );
    write_recipes(
        &lab,
        &[base, entry("ent", "source.dependency = 'base'", COPY)],
    );
    lab
}

#[test]
fn a_source_is_held_to_its_hash_only_once_all_that_is_built_from_it_works() {
    let lab = lab_with_base();
    lab.write("toy/src/engine.sh", "#!/bin/sh\n");
    assert_refused(&lab, "--source ent=toy", "known-answer");
    lab.write("toy/src/engine.sh", engine());
    install(&lab, "--source ent=toy").exits(0);
    lab.write("toy/patch", "x");
    install(&lab, "--source ent=toy")
        .exits(1)
        .says("hash mismatch");
}

#[test]
fn a_dry_run_offline_says_what_the_cache_lacks() {
    let lab = lab_with_base();
    let ran =
        assert_refused(&lab, "--dry-run --offline", "not in the cache").says("ent: would fail");
    assert!(!ran.stdout.contains("would build"));
    install(&lab, "").exits(0);
    install(&lab, "--dry-run --offline --force")
        .exits(0)
        .says("base: would build");
}

#[test]
fn an_entry_is_built_from_another_and_inherits_its_provenance() {
    let lab = lab_with_base();
    install(&lab, "--dependency ent")
        .exits(0)
        .says("base: installed");
    assert_eq!(receipt(&lab)["hash"], sha256(&release()));
}

#[test]
fn engines_are_listed_and_removed_but_other_folders_are_left_alone() {
    let lab = lab_with(&good_source());
    let state = || {
        let listing = lab
            .randlab("deps list --json --recipes recipes.toml")
            .json();
        listing["dependencies"][0]["state"].clone()
    };
    install(&lab, "").exits(0);
    assert_eq!(state(), "installed");
    std::fs::remove_file(lab.path("tools/ent/bin/ent")).unwrap();
    assert_eq!(state(), "damaged");
    lab.randlab("deps remove").exits(2);
    lab.randlab("deps remove --dependency ent")
        .exits(0)
        .says("removed");
    assert_eq!(state(), "missing");

    lab.write("tools/ent/notes.txt", "mine");
    install(&lab, "--force").exits(1).says("no receipt");
    lab.randlab("deps remove ent").exits(1);
    assert_eq!(lab.read("tools/ent/notes.txt"), "mine");
    lab.randlab("deps list").exits(0).says("CC BY-SA 4.0");
    lab.randlab("deps remove practrnd")
        .exits(2)
        .says("did you mean `practrand`?");
    lab.randlab("deps install --dry-run --dependency ais31")
        .exits(2)
        .says("`ais31-archive` and `ais31-headless`");
}

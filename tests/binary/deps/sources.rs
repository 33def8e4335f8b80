//! Git repositories and local sources.

use std::process::Command;

use super::server::Server;
use super::*;

/// Commits `engine.sh` in the lab's `repository`, and returns the id.
fn commit(lab: &Lab, program: &str) -> String {
    lab.write("repository/engine.sh", program);
    let script = "git init -q && git add . && \
                  git -c user.name=t -c user.email=t@localhost commit -qm toy && git rev-parse HEAD";
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", script])
        .current_dir(lab.path("repository"));
    shell.env_clear().env("PATH", lab.path("bin"));
    Ran::from(shell.output().unwrap())
        .exits(0)
        .stdout
        .trim()
        .to_owned()
}

fn pin_commit(lab: &Lab, id: &str) {
    let url = lab.path("repository").display().to_string();
    let source = format!("source.git = {{ url = 'file://{url}', commit = '{id}' }}");
    write_recipes(lab, &[entry("ent", &source, COPY)]);
}

#[test]
fn the_pinned_commit_is_built_whatever_came_later() {
    let lab = lab();
    let id = commit(&lab, &engine());
    commit(&lab, "broken");
    pin_commit(&lab, &id);
    for arguments in ["--source ent=repository", "--force"] {
        install(&lab, arguments).exits(0);
        assert_eq!(receipt(&lab)["hash"], id);
    }
    std::fs::remove_dir_all(lab.path("repository")).unwrap();
    install(&lab, "--offline --force").exits(0);
}

#[test]
fn a_repository_without_the_pinned_commit_is_a_mismatch() {
    let lab = lab();
    let (offered, pin) = (commit(&lab, &engine()), "1".repeat(40));
    pin_commit(&lab, &pin);
    let accept = format!("--accept-hash ent={offered}");
    for arguments in ["", "--source ent=repository"] {
        assert_refused(&lab, arguments, &pin).says(&accept);
    }
    install(&lab, &accept).exits(0);
}

#[test]
fn a_local_archive_must_be_the_pinned_release_or_a_listed_one() {
    let server = Server::serving(b"");
    let listed = sha256(&other_release());
    let listed = format!("\nother_releases = [{{ version = '1.1', sha256 = '{listed}' }}]");
    let lab = lab_with(&(pinned(&server.url, &release()) + &listed));
    lab.write("stranger.tgz", tar_gz(&[("engine.sh", &engine())]));
    assert_refused(&lab, "--source ent=stranger.tgz", "hash mismatch");
    lab.write("downloads/toy.tgz", other_release());
    install(&lab, "--source ent=downloads")
        .exits(0)
        .says("version 1.1");
    assert_eq!(receipt(&lab)["trust"], "listed");
    install(&lab, "").exits(0).says("already installed");
    install(&lab, "--source ent=absent.tgz")
        .exits(2)
        .says("absent.tgz");
    assert!(server.requests().is_empty());
}

#[test]
fn a_folder_is_held_to_its_first_hash() {
    let lab = lab_with(&pinned(&Server::serving(b"").url, &release()));
    lab.write("toy/engine.sh", engine());
    install(&lab, "--source ent=toy")
        .exits(0)
        .says("no hash is known");
    assert_eq!(receipt(&lab)["version"], "unknown");
    install(&lab, "--source ent=toy")
        .exits(0)
        .says("already installed");
    lab.write("toy/patch", "x");
    install(&lab, "--source ent=toy")
        .exits(1)
        .says("hash mismatch");
}

/// The built-in recipe, on a program of our own with the inferred interface.
#[test]
fn a_borel_program_with_the_other_formula_is_explained() {
    let lab = lab();
    for program in ["find", "grep", "sort", "head"] {
        lab.use_real(program);
    }
    lab.stand_in(
        "g++",
        "[ $1 != --version ] || exit 0\nwhile [ $1 != -o ]; do shift; done\ninstall $3 $2",
    );
    let archive = tar_gz(&[("borel.cpp", "#!/bin/sh\n# main\necho $1 0.0359167")]);
    lab.write("alone/programs.tgz", &archive);
    lab.write("downloads/code.zip", &archive);
    lab.write("downloads/other.tgz", release());
    for path in ["alone/programs.tgz", "alone", "downloads"] {
        lab.randlab(&format!(
            "deps install --offline --dependency borel-archive --borel-archive {path}"
        ))
        .exits(1)
        .says("is 0.0359167, but should be 0.403631")
        .says("another formula");
    }
}

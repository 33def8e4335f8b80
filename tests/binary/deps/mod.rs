//! The real installer, against loopback servers and local repositories that hold a toy engine.

mod answers;
mod archives;
mod building;
mod downloads;
mod server;
mod sources;

use std::io::Write;

use randlab_testkit::{Lab, Ran, fixture};
use ring::digest::{SHA256, digest};

const INSTALL: &str = "deps install --recipes recipes.toml";
const COPY: &str = r#"install engine.sh "$PREFIX/bin/ent""#;

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    for program in ["install", "git", "sleep"] {
        lab.use_real(program);
    }
    lab
}

/// A program that answers as ENT did on the input of its known-answer check.
fn engine() -> String {
    let answer = std::fs::read_to_string(fixture("ent/chacha20-byte-terse.txt")).unwrap();
    format!("#!/bin/sh\necho '{}'\n", answer.trim())
}

/// A tar archive. Names are written as they are, and content that starts with `-> ` makes a link.
fn tar(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let mut content = *content;
        if let Some(target) = content.strip_prefix("-> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
            content = "";
        }
        header.set_mode(0o644);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&tar(files)).unwrap();
    packed.finish().unwrap()
}

fn release() -> Vec<u8> {
    tar_gz(&[("toy-1.0/engine.sh", &engine())])
}

/// As right as [`release`], with another hash.
fn other_release() -> Vec<u8> {
    tar_gz(&[("toy-1.1/engine.sh", &engine())])
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

fn pinned(url: &str, archive: &[u8]) -> String {
    format!(
        "source.archive = {{ urls = ['{url}'], sha256 = '{}' }}",
        sha256(archive)
    )
}

fn unpinned(url: &str) -> String {
    format!("source.archive.urls = ['{url}']")
}

/// An entry for the toy engine. `fields` holds its source.
fn entry(name: &str, fields: &str, step: &str) -> String {
    format!(
        "[[dependency]]\nname = '{name}'\nversion = '1.0'\nlicence = 'CC0'\n{fields}\n\
         compiler = 'toycc'\nlandmark = 'engine.sh'\nbuild = ['''{step}''']\nprograms = ['ent']\n\
         [[dependency.answer]]\nsuite = 'ent'\ninput = 'chacha20'\nbytes = 1000000\n\
         metrics = [{{ name = 'chi_square', value = 235.324416 }}]\n"
    )
}

fn write_recipes(lab: &Lab, entries: &[String]) {
    let head = "schema_version = 1\n[packages]\ntoycc = 'echo toycc 9'\n\
                libtoy-dev = 'test -e \"$HOME/libtoy\"'\n";
    lab.write("recipes.toml", head.to_owned() + &entries.concat());
}

/// A lab whose one recipe is `ent`, with this source.
fn lab_with(source: &str) -> Lab {
    let lab = lab();
    write_recipes(&lab, &[entry("ent", source, COPY)]);
    lab
}

fn install(lab: &Lab, arguments: &str) -> Ran {
    lab.randlab(&format!("{INSTALL} {arguments}"))
}

#[track_caller]
fn assert_refused(lab: &Lab, arguments: &str, complaint: &str) -> Ran {
    let ran = install(lab, arguments).exits(1).says(complaint);
    assert!(!lab.path("tools/ent").exists());
    ran
}

#[track_caller]
fn assert_works(lab: &Lab) {
    lab.randlab("check --verify").exits(0).says("verified");
}

fn receipt(lab: &Lab) -> serde_json::Value {
    lab.json("tools/ent/receipt.json")
}

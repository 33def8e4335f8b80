//! Real engines, built by their own recipes from Debian's source archives.

use std::path::Path;

use randlab_testkit::{Lab, Ran, TestSource};

fn build_and_run(name: &str, bytes: usize) {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/debian-sources");
    let paths = sources.read_dir().into_iter().flatten().flatten();
    let archive = paths
        .filter(|file| {
            file.file_name()
                .to_string_lossy()
                .starts_with(&format!("{name}_"))
        })
        .map(|file| file.path())
        .max()
        .expect("run .ci/fetch-sources first");

    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let mut install = lab.command();
    install.env("PATH", std::env::var_os("PATH").unwrap());
    install.args([
        "deps",
        "install",
        "--offline",
        "--tools-root",
        "first root",
        name,
    ]);
    install.arg(format!("--source={name}={}", archive.display()));
    Ran::from(install.output().unwrap()).exits(0);
    std::fs::rename(lab.path("first root"), lab.path("tools")).unwrap();

    lab.input(TestSource::Chacha20, bytes);
    let (code, result) = lab.run_suite(name, "--engine native --profile quick");
    assert_eq!(code, 0, "{result:#}");
    assert_eq!(result["engine"]["receipt"]["trust"], "listed");
    lab.randlab("check --verify").exits(0).says("verified");
}

#[test]
#[ignore = "needs gcc, make and the archives of .ci/fetch-sources"]
fn ent_is_built_and_used() {
    build_and_run("ent", 100_000);
}

#[test]
#[ignore = "needs gcc, make, libgsl-dev and the archives of .ci/fetch-sources"]
fn dieharder_is_built_and_used() {
    build_and_run("dieharder", 1 << 20);
}

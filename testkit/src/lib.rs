//! Helpers that tests and benchmarks share.

pub mod bench;
mod lab;
mod recording;

use std::path::{Path, PathBuf};

pub use lab::{Lab, Ran};
pub use randlab_sources::Source;
pub use recording::Recording;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn existing(path: PathBuf) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|error| panic!("this test needs {}: {error}", path.display()))
}

/// A path under `fixtures/`, which must exist.
pub fn fixture(relative: &str) -> PathBuf {
    existing(repository().join("fixtures").join(relative))
}

/// A path among the full recordings beside the checkout, which must exist. For ignored tests.
pub fn reference(relative: &str) -> PathBuf {
    existing(repository().join("../shared/reference").join(relative))
}

/// The metric called `name` in a result of a manifest, which must have it.
#[track_caller]
pub fn metric<'a>(result: &'a serde_json::Value, name: &str) -> &'a serde_json::Value {
    let mut metrics = result["metrics"].as_array().unwrap().iter();
    metrics
        .find(|metric| metric["name"] == name)
        .unwrap_or_else(|| panic!("no `{name}` in {result:#}"))
}

/// Waits until `condition` holds, for two minutes at most.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let since = std::time::Instant::now();
    while !condition() {
        assert!(
            since.elapsed().as_secs() < 120,
            "gave up waiting until {what}"
        );
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

/// Sends a child what Ctrl-C would.
pub fn interrupt(child: &std::process::Child) {
    let id = nix::unistd::Pid::from_raw(child.id().cast_signed());
    nix::sys::signal::kill(id, nix::sys::signal::Signal::SIGINT).unwrap();
}

/// Whether the process with this id still runs.
pub fn is_running(id: &str) -> bool {
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", id.trim()])
        .output();
    state
        .unwrap()
        .stdout
        .trim_ascii()
        .first()
        .is_some_and(|&state| state != b'Z')
}

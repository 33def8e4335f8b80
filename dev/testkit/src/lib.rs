//! Helpers that tests and benchmarks share.
//!
//! A [`Lab`] is a private folder in which the randlab binary runs with only the engines that a test
//! gives it, and [`Ran`] is what a run printed. [`fixture`] finds a recording in the repository.
//! [`TestSource`] makes the inputs, and [`bench`](mod@bench) measures CPU time and memory.

#[cfg(unix)]
pub mod bench;
mod lab;
mod recording;

use std::path::{Path, PathBuf};

pub use lab::{Lab, Ran};
pub use randlab_sources::TestSource;
pub use recording::Recording;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn existing(path: PathBuf) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|error| panic!("this test needs {}: {error}", path.display()))
}

/// A path under `fixtures/`, which must exist.
pub fn fixture(relative: &str) -> PathBuf {
    existing(repository().join("fixtures").join(relative))
}

/// A path among the full recordings in `../shared`, which must exist. They are not part of the
/// repository, so a test that reads them is `#[ignore]`d and is never the only check of anything.
pub fn reference(relative: &str) -> PathBuf {
    existing(repository().join("../shared/reference").join(relative))
}

/// `text` with this system's separator in its paths.
pub fn native(text: &str) -> String {
    text.replace('/', std::path::MAIN_SEPARATOR_STR)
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
#[cfg(unix)]
pub fn interrupt(child: &std::process::Child) {
    let id = nix::unistd::Pid::from_raw(child.id().cast_signed());
    nix::sys::signal::kill(id, nix::sys::signal::Signal::SIGINT).unwrap();
}

/// Whether the process with this id still runs.
#[cfg(unix)]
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

//! Helpers that tests and benchmarks share.

pub mod bench;

use std::path::{Path, PathBuf};

pub use randlab_sources::Source;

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

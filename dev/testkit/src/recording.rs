//! The full recordings of the engines whose cases are folders with a `case.json`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::{TestSource, reference};

/// A recorded run of a native engine.
pub struct Recording {
    pub name: String,
    /// Its `case.json`.
    pub facts: Value,
    pub stdout: String,
}

impl Recording {
    /// The cases in a folder of [`reference()`] whose output is stored as plain text.
    pub fn all(folder: &str) -> Vec<Self> {
        let read = |folder: PathBuf| {
            Some(Self {
                name: folder.file_name()?.display().to_string(),
                stdout: fs::read_to_string(folder.join("stdout.txt")).ok()?,
                facts: serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap())
                    .unwrap(),
            })
        };
        let entries = fs::read_dir(reference(folder)).unwrap();
        entries
            .filter_map(|entry| read(entry.unwrap().path()))
            .collect()
    }

    /// The bytes that it was made on.
    pub fn input(&self) -> Vec<u8> {
        let source: TestSource = self.facts["input"].as_str().unwrap().parse().unwrap();
        let number = |key: &str| self.facts[key].as_u64().unwrap();
        source.bytes(number("bytes") as usize, number("seed"))
    }
}

//! A file with one run on each line, which lets a calibration stop and go on.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use fs_err::File;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The records of a log, which may not exist yet. A last line that was cut short is left out.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let parse = |(index, line)| {
        serde_json::from_str(line).with_context(|| format!("{}:{}", path.display(), index + 1))
    };
    whole_lines(path)?.lines().enumerate().map(parse).collect()
}

fn whole_lines(path: &Path) -> Result<String> {
    let mut text = match fs_err::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
    Ok(text)
}

/// A log that is open for more records.
pub struct Log(File);

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path)?;
        file.set_len(whole_lines(path)?.len() as u64)?;
        Ok(Self(file))
    }

    /// One write a line, so that workers' lines do not mix.
    pub fn append(&self, record: &impl Serialize) -> Result<()> {
        Ok((&self.0).write_all((serde_json::to_string(record)? + "\n").as_bytes())?)
    }
}

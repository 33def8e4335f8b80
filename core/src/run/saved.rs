//! `tasks/SUITE.state`: a line of JSON that says what a streaming engine has read, then its state.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use randlab_adapters::Reached;
use randlab_schema::{InputRecord, SCHEMA_VERSION};
use randlab_system::files;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub schema_version: u32,
    pub reached: Reached,
    /// A start of the stream that holds all the bytes behind the state.
    pub input: InputRecord,
}

/// The header, and a reader of the engine's state. A file that is of no use only costs the time
/// of starting again, so it is no error.
pub fn open(path: &Path) -> Option<(Header, impl Read + use<>)> {
    let (mut file, mut line) = (BufReader::new(fs_err::File::open(path).ok()?), Vec::new());
    file.read_until(b'\n', &mut line).ok()?;
    let header: Header = serde_json::from_slice(&line).ok()?;
    let is_usable =
        header.schema_version == SCHEMA_VERSION && header.reached.bytes <= header.input.bytes;
    is_usable.then_some((header, file))
}

pub fn write(path: &Path, header: &Header, state: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    files::write_pieces(path, &[&serde_json::to_vec(header)?, b"\n", state])
}

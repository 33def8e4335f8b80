//! The hashes that identify a source.

use std::io::BufRead;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use anyhow::{Result, ensure};
use ring::digest::{Context, SHA256, digest};
use serde::{Deserialize, Serialize};

/// Hexadecimal digits in a git commit id (SHA-1) and in a SHA-256.
const COMMIT_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// A full commit id or a SHA-256, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Hash(String);

impl Hash {
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(hex::encode(digest(&SHA256, bytes.as_ref())))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut file = io::BufReader::new(fs_err::File::open(path)?);
        let mut hash = Context::new(&SHA256);
        while let piece @ [_, ..] = file.fill_buf()? {
            hash.update(piece);
            let length = piece.len();
            file.consume(length);
        }
        Ok(Self(hex::encode(hash.finish())))
    }

    pub fn is_commit(&self) -> bool {
        self.0.len() == COMMIT_DIGITS
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Hash {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(
            [COMMIT_DIGITS, SHA256_DIGITS].contains(&text.len()) && hex::decode(text).is_ok(),
            "`{text}` is not a commit id or a SHA-256, written in full"
        );
        Ok(Self(text.to_ascii_lowercase()))
    }
}

impl TryFrom<String> for Hash {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

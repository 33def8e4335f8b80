//! Hashes, and the rule for which of them are accepted.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use anyhow::{Result, bail, ensure};
use randlab_schema::Trust;
use ring::digest::{Context, SHA256, digest};
use serde::{Deserialize, Serialize};

use super::recipe::{Recipe, Source};
use crate::files;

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

/// What a hash was taken of. Hashes of different forms cannot be compared.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Commit,
    Archive,
    Folder,
}

/// The hashes of installed sources that had no pin, by dependency.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ledger {
    schema_version: u32,
    hashes: BTreeMap<String, BTreeMap<Form, Hash>>,
}

impl Ledger {
    const SCHEMA_VERSION: u32 = 1;

    pub fn read(path: &Path) -> Result<Self> {
        if path.exists() {
            return files::read_json(path, Self::SCHEMA_VERSION);
        }
        Ok(Self {
            schema_version: Self::SCHEMA_VERSION,
            hashes: BTreeMap::new(),
        })
    }

    pub fn record(path: &Path, dependency: &str, form: Form, hash: &Hash) -> Result<()> {
        let mut ledger = Self::read(path)?;
        let hashes = ledger.hashes.entry(dependency.to_owned()).or_default();
        hashes.insert(form, hash.clone());
        files::write_json(path, &ledger)
    }
}

/// What the source of one entry is held to.
pub struct Expectation<'a> {
    pub recipe: &'a Recipe,
    /// From `--accept-hash`. It takes the place of every other hash.
    pub accepted: Option<&'a Hash>,
    pub ledger: &'a Ledger,
}

impl Expectation<'_> {
    /// The hash that a source of this form should have, if any is known, and why.
    pub fn wanted(&self, form: Form) -> Option<(&Hash, Trust)> {
        let recorded = || self.ledger.hashes.get(&self.recipe.name)?.get(&form);
        (self.accepted.map(|hash| (hash, Trust::Accepted)))
            .or_else(|| Some((self.pin(form)?, Trust::Pinned)))
            .or_else(|| Some((recorded()?, Trust::FirstUse)))
    }

    fn pin(&self, form: Form) -> Option<&Hash> {
        match (&self.recipe.source, form) {
            (source @ Source::Git { .. }, Form::Commit)
            | (source @ Source::Archive { .. }, Form::Archive) => source.pin(),
            _ => None,
        }
    }

    /// Accepts or refuses a hash. Gives the version too, where the hash proves one.
    pub fn judge(&self, form: Form, received: &Hash) -> Result<(Trust, Option<&str>)> {
        let recipe = self.recipe;
        if self.accepted.is_none_or(|accepted| accepted == received) {
            if self.pin(form) == Some(received) {
                return Ok((Trust::Pinned, Some(&recipe.version)));
            }
            let mut releases = recipe.other_releases.iter();
            if let Some(release) = releases.find(|release| release.sha256 == *received) {
                return Ok((Trust::Listed, Some(&release.version)));
            }
        }
        match self.wanted(form) {
            None => Ok((Trust::FirstUse, None)),
            Some((wanted, trust)) if wanted == received => Ok((trust, None)),
            Some((wanted, trust)) => {
                let why = match trust {
                    Trust::Pinned | Trust::Listed => "pinned by the recipe",
                    Trust::Accepted => "given with `--accept-hash`",
                    Trust::FirstUse => "recorded by an earlier install",
                };
                bail!(
                    "hash mismatch: this is not the {form} {why}\n  expected {wanted}\n  \
                     received {received}\n  If you know why it differs and trust it, add \
                     `--accept-hash {}={received}`.",
                    recipe.name
                )
            }
        }
    }
}

//! Decides whether a source's hash is acceptable.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use randlab_schema::Trust;
use randlab_system::files;
use serde::{Deserialize, Serialize};

use crate::hash::Hash;
use crate::recipe::{Recipe, Upstream};

/// What a hash was taken of. Hashes of different kinds cannot be compared.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SourceKind {
    Commit,
    Archive,
    Folder,
}

/// Trust on first use: the hashes of installed sources that the recipe does not pin.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedHashes {
    schema_version: u32,
    hashes: BTreeMap<String, BTreeMap<SourceKind, Hash>>,
}

impl RecordedHashes {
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

    pub fn record(path: &Path, dependency: &str, kind: SourceKind, hash: &Hash) -> Result<()> {
        let mut recorded = Self::read(path)?;
        let hashes = recorded.hashes.entry(dependency.to_owned()).or_default();
        hashes.insert(kind, hash.clone());
        files::write_json(path, &recorded)
    }
}

/// The hashes that one recipe's source may have.
pub struct HashPolicy<'a> {
    pub recipe: &'a Recipe,
    /// From `--accept-hash`. It takes the place of every other hash.
    pub accepted: Option<&'a Hash>,
    pub recorded: &'a RecordedHashes,
}

impl HashPolicy<'_> {
    /// The hash that a source of this kind should have, if any is known, and why.
    pub fn expected(&self, kind: SourceKind) -> Option<(&Hash, Trust)> {
        let recorded = || self.recorded.hashes.get(&self.recipe.name)?.get(&kind);
        (self.accepted.map(|hash| (hash, Trust::Accepted)))
            .or_else(|| Some((self.pin(kind)?, Trust::Pinned)))
            .or_else(|| Some((recorded()?, Trust::FirstUse)))
    }

    fn pin(&self, kind: SourceKind) -> Option<&Hash> {
        match (&self.recipe.source, kind) {
            (source @ Upstream::Git { .. }, SourceKind::Commit)
            | (source @ Upstream::Archive { .. }, SourceKind::Archive) => source.pin(),
            _ => None,
        }
    }

    /// Accepts or refuses a hash. Also returns the version, if the recipe lists this hash.
    pub fn check(&self, kind: SourceKind, received: &Hash) -> Result<(Trust, Option<&str>)> {
        let recipe = self.recipe;
        if self.accepted.is_none_or(|accepted| accepted == received) {
            if self.pin(kind) == Some(received) {
                return Ok((Trust::Pinned, Some(&recipe.version)));
            }
            let mut releases = recipe.other_releases.iter();
            if let Some(release) = releases.find(|release| release.sha256 == *received) {
                return Ok((Trust::Listed, Some(&release.version)));
            }
        }
        match self.expected(kind) {
            None => Ok((Trust::FirstUse, None)),
            Some((wanted, trust)) if wanted == received => Ok((trust, None)),
            Some((wanted, trust)) => {
                let why = match trust {
                    Trust::Pinned | Trust::Listed => "pinned by the recipe",
                    Trust::Accepted => "given with `--accept-hash`",
                    Trust::FirstUse => "recorded by an earlier install",
                };
                bail!(
                    "hash mismatch: this is not the {kind} {why}\n  expected {wanted}\n  \
                     received {received}\n  If you know why it differs and trust it, add \
                     `--accept-hash {}={received}`.",
                    recipe.name
                )
            }
        }
    }
}

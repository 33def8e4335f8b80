//! The record of how a native engine was installed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where an installed engine came from. Stored as `receipt.json` in the engine's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub schema_version: u32,
    pub dependency: String,
    /// `unknown` for a source that the recipe does not know.
    pub version: String,
    /// The address or local path of the source.
    pub source: String,
    /// A commit id, or the SHA-256 of an archive or of a folder's files.
    pub hash: String,
    #[serde(default)]
    pub trust: Trust,
    pub compiler: String,
    /// A digest of the pin, build steps and runners, which tells when a rebuild is due.
    #[serde(default)]
    pub recipe: String,
}

impl Receipt {
    pub const SCHEMA_VERSION: u32 = 1;
}

/// Why the hash of a source was accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    /// It is the release that the recipe pins.
    Pinned,
    /// It is another release that the recipe lists by hash, such as Debian's.
    Listed,
    /// The user named it with `--accept-hash`.
    Accepted,
    /// No hash was known, so the first one seen was recorded.
    #[default]
    FirstUse,
}

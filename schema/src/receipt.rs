//! The record of how a native engine was installed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where an installed engine came from. Stored as `receipt.json` in the engine's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub schema_version: u32,
    pub dependency: String,
    pub version: String,
    /// The address or local path of the source.
    pub source: String,
    /// A commit id or the SHA-256 of an archive.
    pub hash: String,
    pub compiler: String,
}

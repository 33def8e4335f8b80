//! Installs native engines from the recipes in `deps.toml`.
//!
//! [`Recipes`] says where each engine comes from and how it is built, and a [`Root`] is the folder
//! that engines are installed in. An [`Installer`] carries out an [`InstallRequest`]. For each
//! engine it fetches the source and checks its [`Hash`](struct@Hash), builds it in a scratch
//! folder, runs it on an input whose results are known, and only then renames it into the root.
//! Nothing here prints: progress and warnings go to a [`randlab_system::Monitor`].

mod build;
mod download;
mod fetch;
mod git;
mod hash;
mod install;
mod known_answer;
mod list;
pub mod packages;
mod recipe;
mod root;
mod trust;
mod unpack;

pub use hash::Hash;
pub use install::{InstallRequest, Installer};
pub use list::{Entry, Listing, listing, usable_suites};
pub use recipe::{Recipe, Recipes, Upstream};
pub use root::{Root, RootLock, State};

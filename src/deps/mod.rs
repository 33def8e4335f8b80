//! Installs native engines from the recipes in `deps.toml`.
//!
//! An engine goes one way: its [`source`] is obtained and its hash judged, it is [`build`]t in a
//! scratch folder, it must give its known [`answer`], and only then is it renamed into the
//! [`root`].

mod answer;
mod build;
mod download;
mod git;
mod install;
mod list;
mod recipe;
mod root;
mod source;
mod system;
mod trust;
mod unpack;

use std::path::PathBuf;

use anyhow::Result;
use randlab_adapters::Installed;
use randlab_supervisor::Cancel;

use crate::places;

pub use install::{Order, install};
pub use list::{listing, listing_table};
pub use recipe::{Recipe, Recipes};
pub use root::Root;
pub use trust::Hash;

/// The recipes in `file`, else in the file that `RANDLAB_RECIPES` names, else the built-in ones.
pub fn recipes(file: Option<PathBuf>) -> Result<Recipes> {
    Recipes::load(
        file.or_else(|| places::variable("RANDLAB_RECIPES"))
            .as_deref(),
    )
}

/// Fails unless an engine gives the known answers of its recipe.
pub fn verify(dependency: &str, installed: &Installed, cancel: &Cancel) -> Result<()> {
    let (recipes, scratch) = (recipes(None)?, tempfile::tempdir()?);
    answer::confirm(
        recipes.named(dependency)?,
        installed,
        scratch.path(),
        cancel,
    )
}

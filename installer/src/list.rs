//! What is installed, and which suites can run.

use std::path::PathBuf;

use randlab_adapters::{Installed, Tools, suite};
use randlab_schema::{Receipt, SuiteId};
use serde::Serialize;

use crate::hash::Hash;
use crate::recipe::{Recipe, Recipes};
use crate::root::{Root, State};

const SCHEMA_VERSION: u32 = 1;

/// What `deps list --json` prints.
#[derive(Serialize)]
pub struct Listing<'a> {
    schema_version: u32,
    pub tools_root: PathBuf,
    pub dependencies: Vec<Entry<'a>>,
}

/// One recipe, and the state of its engine.
#[derive(Serialize)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub source: &'a str,
    pin: Option<&'a Hash>,
    pub version: &'a str,
    pub licence: &'a str,
    pub state: State,
    suites: Vec<SuiteId>,
    pub receipt: Option<Receipt>,
}

pub fn listing<'a>(recipes: &'a Recipes, root: &Root) -> Listing<'a> {
    let entry = |recipe: &'a Recipe| {
        let uses_it = |id: &SuiteId| {
            suite(*id)
                .definition()
                .native
                .is_some_and(|native| native.dependency == recipe.name)
        };
        let suites: Vec<_> = SuiteId::ALL.iter().copied().filter(uses_it).collect();
        let state = match root.state(recipes, recipe) {
            State::Missing if suites.iter().any(|&id| native(root, id).is_some()) => State::OnPath,
            state => state,
        };
        let source = &recipes.origin(recipe).source;
        Entry {
            name: &recipe.name,
            source: source.address(),
            pin: source.pin(),
            version: &recipe.version,
            licence: &recipe.licence,
            state,
            suites,
            receipt: root.receipt(&recipe.name),
        }
    };
    Listing {
        schema_version: SCHEMA_VERSION,
        tools_root: root.path.clone(),
        dependencies: recipes.all.iter().map(entry).collect(),
    }
}

/// The suites that have a built-in or an installed engine, and those that have none.
pub fn usable_suites(root: &Root) -> (Vec<SuiteId>, Vec<SuiteId>) {
    (SuiteId::ALL.iter())
        .partition(|&&id| suite(id).definition().has_builtin || native(root, id).is_some())
}

fn native(root: &Root, id: SuiteId) -> Option<Installed> {
    let tools = Tools {
        root: root.path.clone(),
    };
    tools.find(suite(id).definition().native?)
}

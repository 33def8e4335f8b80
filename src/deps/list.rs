//! What is installed, and which suites can run.

use std::path::PathBuf;

use randlab_adapters::{Installed, Tools, suite};
use randlab_schema::{Receipt, SuiteId};
use serde::Serialize;

use super::recipe::{Recipe, Recipes};
use super::root::{Root, State};
use super::trust::Hash;
use crate::ui;

const SCHEMA_VERSION: u32 = 1;

/// What `deps list --json` prints.
#[derive(Serialize)]
pub struct Listing<'a> {
    schema_version: u32,
    tools_root: PathBuf,
    dependencies: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    source: &'a str,
    pin: Option<&'a Hash>,
    version: &'a str,
    licence: &'a str,
    state: State,
    suites: Vec<SuiteId>,
    receipt: Option<Receipt>,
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

/// For an installed engine, the version and source are those of its receipt.
pub fn listing_table(listing: &Listing<'_>) -> String {
    let rows = listing.dependencies.iter().map(|entry| {
        let (version, source) = match &entry.receipt {
            Some(receipt) => (receipt.version.as_str(), receipt.source.as_str()),
            None => (entry.version, entry.source),
        };
        let cells = [
            entry.name,
            &entry.state.to_string(),
            version,
            entry.licence,
            source,
        ];
        cells.map(ui::printable).to_vec()
    });
    let table = ui::table(
        &["Dependency", "State", "Version", "Licence", "Source"],
        rows,
    );
    format!(
        "{table}\nTools root: {}\n",
        ui::printable(listing.tools_root.display())
    )
}

/// Which suites have an engine of either kind, and which have none.
pub fn usable_suites(root: &Root) -> String {
    let (usable, unusable): (Vec<SuiteId>, Vec<SuiteId>) = (SuiteId::ALL.iter())
        .partition(|&&id| suite(id).definition().has_builtin || native(root, id).is_some());
    let line = |(label, ids): (&str, Vec<SuiteId>)| {
        let names: Vec<_> = ids.into_iter().map(SuiteId::as_str).collect();
        (!names.is_empty()).then(|| format!("{label}: {}\n", names.join(", ")))
    };
    let groups = [
        ("Suites that work now, built in or installed", usable),
        ("Suites that still lack an engine", unusable),
    ];
    groups.into_iter().filter_map(line).collect()
}

fn native(root: &Root, id: SuiteId) -> Option<Installed> {
    let tools = Tools {
        root: root.path.clone(),
    };
    tools.find(suite(id).definition().native?)
}

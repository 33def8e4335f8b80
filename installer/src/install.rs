//! Decides which recipes need building, then fetches, builds, checks and installs each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use randlab_adapters::{Installed, RECEIPT_FILE};
use randlab_schema::{Receipt, Trust};
use randlab_system::{Monitor, files};
use tempfile::TempDir;

use crate::build;
use crate::fetch::{Fetcher, Provenance};
use crate::hash::Hash;
use crate::packages::{self, Packages};
use crate::recipe::{Recipe, Recipes, Upstream};
use crate::root::{Root, RootLock, State};
use crate::trust::{HashPolicy, RecordedHashes};

/// What to install. Every name is that of a recipe.
#[derive(Debug, Default)]
pub struct InstallRequest {
    /// Whether to install every entry, besides those in `named`.
    pub everything: bool,
    pub named: BTreeSet<String>,
    /// Local copies to build from, as absolute paths.
    pub sources: BTreeMap<String, PathBuf>,
    /// Hashes to accept in place of the expected ones.
    pub accepted: BTreeMap<String, Hash>,
    /// Whether to build again what is up to date.
    pub force: bool,
    /// Whether to use only the cache and `sources`.
    pub offline: bool,
}

/// One request, resolved against what the root already holds.
pub struct Installer<'a> {
    /// The requested recipes that are installed as requested.
    pub up_to_date: Vec<(&'a Recipe, Receipt)>,
    /// The other requested recipes, in the order in which they are built.
    pub to_build: Vec<&'a Recipe>,
    request: &'a InstallRequest,
    recipes: &'a Recipes,
    root: &'a Root,
    recorded: RecordedHashes,
    monitor: &'a Monitor,
}

/// A scratch folder that holds a source as [`TREE`], ready to build.
type Unpacked = (TempDir, Provenance);
const TREE: &str = "source";

impl<'a> Installer<'a> {
    /// Changes nothing. If an install is to follow, take [`Root::lock`] first.
    pub fn new(
        request: &'a InstallRequest,
        recipes: &'a Recipes,
        root: &'a Root,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let mut installer = Self {
            up_to_date: Vec::new(),
            to_build: Vec::new(),
            request,
            recipes,
            root,
            recorded: RecordedHashes::read(&root.recorded_hashes())?,
            monitor,
        };
        for recipe in &recipes.all {
            if !request.everything && !installer.is_named(recipe) {
                continue;
            }
            match installer.current_receipt(recipe) {
                Some(receipt) if !is_built_from(recipe, &installer.to_build) => {
                    installer.up_to_date.push((recipe, receipt));
                }
                _ => installer.to_build.push(recipe),
            }
        }
        Ok(installer)
    }

    /// Whether it was named, or something built from it was.
    fn is_named(&self, recipe: &Recipe) -> bool {
        let named = self
            .request
            .named
            .iter()
            .flat_map(|name| self.recipes.named(name));
        let mut needed = named.flat_map(|named| self.recipes.with_bases(named));
        needed.any(|needed| needed.name == recipe.name)
    }

    /// Whether the install as a whole fails without this recipe.
    pub fn is_required(&self, recipe: &Recipe) -> bool {
        let can_build = self.fetcher(recipe).check_architecture().is_ok();
        (!recipe.optional && can_build) || self.is_named(recipe)
    }

    fn fetcher<'s>(&'s self, recipe: &'s Recipe) -> Fetcher<'s> {
        Fetcher {
            policy: HashPolicy {
                recipe,
                accepted: self.request.accepted.get(&recipe.name),
                recorded: &self.recorded,
            },
            local: self.request.sources.get(&recipe.name).map(PathBuf::as_path),
            offline: self.request.offline,
            root: self.root,
            monitor: self.monitor,
        }
    }

    /// The receipt of an installed engine that is what was asked for.
    fn current_receipt(&self, recipe: &Recipe) -> Option<Receipt> {
        if self.request.force || self.root.state(self.recipes, recipe) != State::Installed {
            return None;
        }
        let (receipt, fetcher) = (self.root.receipt(&recipe.name)?, self.fetcher(recipe));
        let wanted = match (fetcher.local, &recipe.source) {
            (Some(path), _) => {
                let found = fetcher.identify(path).ok()?;
                // No recorded hash means that something built from this source failed.
                if receipt.trust == Trust::FirstUse {
                    fetcher.policy.expected(found.kind)?;
                }
                Some(found.hash.to_string())
            }
            (_, Upstream::Dependency(base)) => Some(self.root.receipt(base)?.hash),
            _ => fetcher.policy.accepted.map(Hash::to_string),
        };
        wanted
            .is_none_or(|hash| hash == receipt.hash)
            .then_some(receipt)
    }

    /// The system packages that this recipe needs.
    pub fn packages(&self, recipe: &'a Recipe) -> Packages<'a> {
        let has_probe = self.recipes.packages.contains_key("git");
        let git = (has_probe && self.fetcher(recipe).uses_git()).then_some("git");
        let listed = recipe.packages.iter().chain(&recipe.compiler);
        listed.map(String::as_str).chain(git).collect()
    }

    /// The recipes to build, each with the reason why it is bound to fail, if there is one.
    pub fn preview(&self) -> Vec<(&'a Recipe, Result<()>)> {
        let mut failed = Vec::new();
        let check = |&recipe: &&'a Recipe| {
            let result = check_base(recipe, &failed)
                .and_then(|()| self.fetcher(recipe).check_architecture())
                .and_then(|()| self.fetcher(recipe).check_cache());
            failed.extend(result.is_err().then_some(recipe));
            (recipe, result)
        };
        self.to_build.iter().map(check).collect()
    }

    /// Fetches all sources in parallel, so that a dead network is waited for only once, and builds
    /// them in turn. A recipe that needs one of the `missing` packages fails unfetched.
    ///
    /// As each recipe ends, `finished` gets the installed version or the error. Returns the recipes
    /// that failed.
    pub fn install(
        &self,
        missing: &Packages<'_>,
        lock: &RootLock<'_>,
        mut finished: impl FnMut(&Recipe, Result<&str>) -> Result<()>,
    ) -> Result<Vec<&'a Recipe>> {
        let (mut failed, mut unrecorded) = (Vec::new(), Vec::new());
        thread::scope(|scope| {
            let start = |&recipe: &&'a Recipe| {
                let is_fetched = !matches!(recipe.source, Upstream::Dependency(_));
                is_fetched.then(|| scope.spawn(move || self.unpack(recipe, missing, lock)))
            };
            let fetches: Vec<_> = self.to_build.iter().map(start).collect();
            for (index, (&recipe, fetch)) in self.to_build.iter().zip(fetches).enumerate() {
                let unpacked = match fetch {
                    Some(fetch) => fetch
                        .join()
                        .unwrap_or_else(|_| Err(anyhow!("randlab hit a bug"))),
                    None => check_base(recipe, &failed)
                        .and_then(|()| self.unpack(recipe, missing, lock)),
                };
                match unpacked.and_then(|unpacked| self.build(recipe, unpacked, lock)) {
                    Ok(provenance) => {
                        finished(recipe, Ok(&provenance.version))?;
                        unrecorded.push((recipe, provenance));
                    }
                    Err(error) => {
                        self.monitor.cancel.check()?;
                        finished(recipe, Err(error))?;
                        failed.push(recipe);
                    }
                }
                self.record_hashes(&mut unrecorded, &self.to_build[index + 1..], &failed)?;
            }
            Ok(failed)
        })
    }

    /// Records the hash of an unpinned source once everything built from it works. Recorded any
    /// earlier, the hash of a wrong source would make the right one a mismatch.
    fn record_hashes(
        &self,
        unrecorded: &mut Vec<(&Recipe, Provenance)>,
        remaining: &[&Recipe],
        failed: &[&Recipe],
    ) -> Result<()> {
        let all_built = |(recipe, _): &mut (&Recipe, Provenance)| {
            let mut unbuilt = remaining.iter().chain(failed);
            !unbuilt.any(|other| self.recipes.origin(other).name == recipe.name)
        };
        for (recipe, provenance) in unrecorded.extract_if(.., all_built) {
            if let Some(kind) = provenance.to_record {
                RecordedHashes::record(
                    &self.root.recorded_hashes(),
                    &recipe.name,
                    kind,
                    &provenance.hash,
                )?;
            }
        }
        Ok(())
    }

    fn unpack(
        &self,
        recipe: &'a Recipe,
        missing: &Packages<'_>,
        lock: &RootLock<'_>,
    ) -> Result<Unpacked> {
        self.fetcher(recipe).check_architecture()?;
        self.root.ensure_replaceable(&recipe.name)?;
        let mut lacking = self.packages(recipe);
        lacking.retain(|package| missing.contains(package));
        ensure!(lacking.is_empty(), "it needs {}", packages::joined(lacking));
        let scratch = lock.scratch()?;
        let tree = scratch.path().join(TREE);
        Ok((scratch, self.fetcher(recipe).fetch_into(lock, &tree)?))
    }

    /// Builds, checks and installs.
    fn build(
        &self,
        recipe: &Recipe,
        unpacked: Unpacked,
        lock: &RootLock<'_>,
    ) -> Result<Provenance> {
        let (scratch, provenance) = unpacked;
        let tree = scratch.path().join(TREE);
        let (name, cancel) = (&recipe.name, &self.monitor.cancel);
        self.monitor.note(format!("Building {name}"));
        let built = build::build(recipe, &tree, scratch.path(), &self.root.log(name), cancel)?;
        let compiler = recipe.compiler.as_ref();
        let compiler = compiler.and_then(|package| packages::probe(self.recipes, package, cancel));
        let receipt = Receipt {
            schema_version: Receipt::SCHEMA_VERSION,
            dependency: name.clone(),
            version: provenance.version.clone(),
            source: provenance.source.clone(),
            hash: provenance.hash.to_string(),
            trust: provenance.trust,
            compiler: compiler.unwrap_or_else(|| "none".to_owned()),
            recipe: self.recipes.digest(recipe),
        };
        files::write_json(&built.join(RECEIPT_FILE), &receipt)?;
        if let Some(first) = recipe.answers.first() {
            let native = randlab_adapters::suite(first.suite).definition().native;
            let installed = native
                .and_then(|native| Installed::under(&built, native))
                .with_context(|| format!("the build lacks files that `{}` needs", first.suite))?;
            recipe.verify(&installed, scratch.path(), cancel)?;
        }
        cancel.check()?;
        lock.replace(name, &built)?;
        Ok(provenance)
    }
}

fn is_built_from(recipe: &Recipe, others: &[&Recipe]) -> bool {
    matches!(&recipe.source, Upstream::Dependency(base) if others.iter().any(|r| r.name == *base))
}

fn check_base(recipe: &Recipe, failed: &[&Recipe]) -> Result<()> {
    ensure!(
        !is_built_from(recipe, failed),
        "it is built from `{}`, which failed",
        recipe.source.address()
    );
    Ok(())
}

//! `deps install`: what is due, in which order, and what is said about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use randlab_adapters::{Installed, RECEIPT_FILE};
use randlab_schema::{Receipt, Trust};
use randlab_supervisor::Cancel;
use tempfile::TempDir;

use super::recipe::{Recipe, Recipes, Source};
use super::root::{Locked, Root, State};
use super::source::{Provenance, Supplier};
use super::system::{self, Packages};
use super::trust::{Expectation, Hash, Ledger};
use super::{answer, build, list};
use crate::{files, ui};

/// What the user asked for. Every name is that of a recipe.
#[derive(Debug, Default)]
pub struct Order {
    /// Whether to install every entry, besides those in `named`.
    pub everything: bool,
    pub named: BTreeSet<String>,
    pub sources: BTreeMap<String, PathBuf>,
    pub accepted: BTreeMap<String, Hash>,
    pub force: bool,
    pub offline: bool,
    pub install_system: bool,
    pub dry_run: bool,
}

/// Returns whether everything that was required is now installed.
pub fn install(order: &Order, recipes: &Recipes, root: &Root, cancel: &Cancel) -> Result<bool> {
    let locked = (!order.dry_run).then(|| root.lock(cancel)).transpose()?;
    let ledger = Ledger::read(&root.ledger())?;
    let installer = Installer {
        order,
        recipes,
        root,
        ledger,
        cancel,
    };
    let due = installer.due()?;
    let missing = installer.provide_packages(&due)?;
    let Some(locked) = locked else {
        let failed = installer.describe_all(&due)?;
        return Ok(!failed.iter().any(|recipe| installer.is_required(recipe)));
    };
    let failed = installer.install_all(&due, &missing, &locked)?;
    if !failed.is_empty() {
        ui::print(list::usable_suites(root))?;
        ui::note(
            "An engine can also be built from a local copy: `--source NAME=PATH`, or `--offline` \
             with the `_sources` folder of another machine.",
        );
    }
    Ok(!failed.iter().any(|recipe| installer.is_required(recipe)))
}

struct Installer<'a> {
    order: &'a Order,
    recipes: &'a Recipes,
    root: &'a Root,
    ledger: Ledger,
    cancel: &'a Cancel,
}

/// A source that is ready to build.
struct Unpacked {
    scratch: TempDir,
    tree: PathBuf,
    provenance: Provenance,
}

impl<'a> Installer<'a> {
    /// Whether it was named, or something built from it was.
    fn is_named(&self, recipe: &Recipe) -> bool {
        let named = self
            .order
            .named
            .iter()
            .flat_map(|name| self.recipes.named(name));
        let mut needed = named.flat_map(|named| self.recipes.lineage(named));
        needed.any(|needed| needed.name == recipe.name)
    }

    fn is_required(&self, recipe: &Recipe) -> bool {
        !recipe.optional || self.is_named(recipe)
    }

    fn supplier<'s>(&'s self, recipe: &'s Recipe) -> Supplier<'s> {
        Supplier {
            expectation: Expectation {
                recipe,
                accepted: self.order.accepted.get(&recipe.name),
                ledger: &self.ledger,
            },
            local: self.order.sources.get(&recipe.name).map(PathBuf::as_path),
            offline: self.order.offline,
            root: self.root,
            cancel: self.cancel,
        }
    }

    /// The chosen entries that need building. The others are reported here.
    fn due(&self) -> Result<Vec<&'a Recipe>> {
        let mut due: Vec<&Recipe> = Vec::new();
        for recipe in &self.recipes.all {
            if !self.order.everything && !self.is_named(recipe) {
                continue;
            }
            match self.current_receipt(recipe) {
                Some(receipt) if !is_built_from(recipe, &due) => {
                    report(
                        recipe,
                        format!("already installed, version {}", receipt.version),
                    )?;
                }
                _ => due.push(recipe),
            }
        }
        Ok(due)
    }

    /// The receipt of an installed engine that is what was asked for.
    fn current_receipt(&self, recipe: &Recipe) -> Option<Receipt> {
        if self.order.force || self.root.state(self.recipes, recipe) != State::Installed {
            return None;
        }
        let (receipt, supplier) = (self.root.receipt(&recipe.name)?, self.supplier(recipe));
        let wanted = match (supplier.local, &recipe.source) {
            (Some(path), _) => {
                let found = supplier.examine(path).ok()?;
                // Its hash is recorded only by a build in which all that it serves works.
                if receipt.trust == Trust::FirstUse {
                    supplier.expectation.wanted(found.form)?;
                }
                Some(found.hash.to_string())
            }
            (_, Source::Dependency(base)) => Some(self.root.receipt(base)?.hash),
            _ => supplier.expectation.accepted.map(Hash::to_string),
        };
        wanted
            .is_none_or(|hash| hash == receipt.hash)
            .then_some(receipt)
    }

    fn packages(&self, recipe: &'a Recipe) -> Packages<'a> {
        let has_probe = self.recipes.packages.contains_key("git");
        let git = (has_probe && self.supplier(recipe).uses_git()).then_some("git");
        let listed = recipe.packages.iter().chain(&recipe.compiler);
        listed.map(String::as_str).chain(git).collect()
    }

    /// Installs the system packages that are missing, if allowed to, and returns those still so.
    fn provide_packages(&self, due: &[&'a Recipe]) -> Result<Packages<'a>> {
        let needed = due
            .iter()
            .flat_map(|recipe| self.packages(recipe))
            .collect();
        let mut missing = system::missing(self.recipes, needed, self.cancel);
        if self.order.install_system {
            let ready_made = due.iter().filter_map(|recipe| recipe.ready_made.as_deref());
            let mut wanted = system::missing(self.recipes, ready_made.collect(), self.cancel);
            wanted.extend(&missing);
            self.cancel.check()?;
            if wanted.is_empty() {
                return Ok(missing);
            }
            if self.order.dry_run {
                ui::print(format!("would run: {}\n", system::install_line(&wanted)))?;
                return Ok(missing);
            }
            if let Err(error) = system::install(&wanted, self.cancel) {
                ui::warn(format!("{error:#}"));
            }
            missing = system::missing(self.recipes, missing, self.cancel);
        }
        self.cancel.check()?;
        if !missing.is_empty() {
            ui::warn(format!(
                "system packages are missing. On Debian or Ubuntu, `--install-system` runs: {}",
                system::install_line(&missing)
            ));
        }
        Ok(missing)
    }

    /// Says what an install would do. Returns the entries that would fail.
    fn describe_all(&self, due: &[&'a Recipe]) -> Result<Vec<&'a Recipe>> {
        let mut failed = Vec::new();
        for &recipe in due {
            match check_base(recipe, &failed).and_then(|()| self.supplier(recipe).check_cache()) {
                Ok(()) => self.describe(recipe)?,
                Err(error) => {
                    report(recipe, format!("would fail: {error:#}"))?;
                    failed.push(recipe);
                }
            }
        }
        Ok(failed)
    }

    fn describe(&self, recipe: &'a Recipe) -> Result<()> {
        let from = match (self.order.sources.get(&recipe.name), recipe.source.pin()) {
            (Some(path), _) => path.display().to_string(),
            (None, Some(pin)) => format!("{} ({pin})", recipe.source.address()),
            (None, None) => recipe.source.address().to_owned(),
        };
        let folder = self.root.folder(&recipe.name);
        let mut text = format!("would build from {from} into {}", folder.display());
        let packages = self.packages(recipe);
        if !packages.is_empty() {
            text += &format!("\n  needs {}", system::joined(packages));
        }
        for step in &recipe.build {
            text += &format!("\n  $ {}", step.trim().replace('\n', "\n    "));
        }
        report(recipe, text)
    }

    /// Fetches every source at once, so that a dead network is waited for only once, and builds
    /// them in turn. Returns the entries that failed.
    fn install_all(
        &self,
        due: &[&'a Recipe],
        missing: &Packages<'_>,
        locked: &Locked<'_>,
    ) -> Result<Vec<&'a Recipe>> {
        let (mut failed, mut unrecorded) = (Vec::new(), Vec::new());
        thread::scope(|scope| {
            let start = |&recipe: &&'a Recipe| {
                let is_fetched = !matches!(recipe.source, Source::Dependency(_));
                is_fetched.then(|| scope.spawn(move || self.unpack(recipe, missing, locked)))
            };
            let fetches: Vec<_> = due.iter().map(start).collect();
            for (index, (&recipe, fetch)) in due.iter().zip(fetches).enumerate() {
                let unpacked = match fetch {
                    Some(fetch) => fetch
                        .join()
                        .unwrap_or_else(|_| Err(anyhow!("randlab hit a bug"))),
                    None => check_base(recipe, &failed)
                        .and_then(|()| self.unpack(recipe, missing, locked)),
                };
                match unpacked.and_then(|unpacked| self.build(recipe, unpacked, locked)) {
                    Ok(provenance) => {
                        report(recipe, format!("installed, version {}", provenance.version))?;
                        unrecorded.push((recipe, provenance));
                    }
                    Err(error) => {
                        self.cancel.check()?;
                        self.report_failure(recipe, &error);
                        failed.push(recipe);
                    }
                }
                self.record_proven(&mut unrecorded, &due[index + 1..], &failed)?;
            }
            Ok(failed)
        })
    }

    /// Records the hash of each source once all that is built from it works, so that a wrong source
    /// does not shut out the right one.
    fn record_proven(
        &self,
        unrecorded: &mut Vec<(&Recipe, Provenance)>,
        to_come: &[&Recipe],
        failed: &[&Recipe],
    ) -> Result<()> {
        let is_proven = |(recipe, _): &mut (&Recipe, Provenance)| {
            let mut unproven = to_come.iter().chain(failed);
            !unproven.any(|other| self.recipes.origin(other).name == recipe.name)
        };
        for (recipe, provenance) in unrecorded.extract_if(.., is_proven) {
            if let Some(form) = provenance.to_record {
                Ledger::record(&self.root.ledger(), &recipe.name, form, &provenance.hash)?;
            }
        }
        Ok(())
    }

    fn unpack(
        &self,
        recipe: &'a Recipe,
        missing: &Packages<'_>,
        locked: &Locked<'_>,
    ) -> Result<Unpacked> {
        self.root.claim(&recipe.name)?;
        let mut lacking = self.packages(recipe);
        lacking.retain(|package| missing.contains(package));
        ensure!(lacking.is_empty(), "it needs {}", system::joined(lacking));
        let scratch = locked.scratch()?;
        let tree = scratch.path().join("source");
        let provenance = self.supplier(recipe).supply(locked, &tree)?;
        Ok(Unpacked {
            scratch,
            tree,
            provenance,
        })
    }

    /// Builds, checks and installs.
    fn build(
        &self,
        recipe: &Recipe,
        unpacked: Unpacked,
        locked: &Locked<'_>,
    ) -> Result<Provenance> {
        let Unpacked {
            scratch,
            tree,
            provenance,
        } = unpacked;
        let (name, cancel) = (&recipe.name, self.cancel);
        ui::note(format!("Building {name}"));
        let built = build::build(recipe, &tree, scratch.path(), &self.root.log(name), cancel)?;
        let compiler = recipe.compiler.as_ref();
        let compiler = compiler.and_then(|package| system::probe(self.recipes, package, cancel));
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
            answer::confirm(recipe, &installed, scratch.path(), cancel)?;
        }
        cancel.check()?;
        locked.replace(name, &built)?;
        Ok(provenance)
    }

    fn report_failure(&self, recipe: &Recipe, error: &anyhow::Error) {
        let name = &recipe.name;
        let outcome = match self.root.state(self.recipes, recipe) {
            State::Installed | State::Outdated => "left as it was",
            _ => "not installed",
        };
        if self.is_required(recipe) {
            ui::error(format!("{name}: {outcome}: {error:#}"));
        } else {
            ui::warn(format!("{name}: {outcome} (optional): {error:#}"));
        }
    }
}

fn is_built_from(recipe: &Recipe, others: &[&Recipe]) -> bool {
    matches!(&recipe.source, Source::Dependency(base) if others.iter().any(|r| r.name == *base))
}

fn check_base(recipe: &Recipe, failed: &[&Recipe]) -> Result<()> {
    ensure!(
        !is_built_from(recipe, failed),
        "it is built from `{}`, which failed",
        recipe.source.address()
    );
    Ok(())
}

fn report(recipe: &Recipe, text: String) -> Result<()> {
    Ok(ui::print(format!(
        "{}: {}\n",
        recipe.name,
        ui::printable(text)
    ))?)
}

//! Runs `deps install` and prints what happens.

use anyhow::{Result, ensure};
use randlab_installer::packages::{self, Packages};
use randlab_installer::{InstallRequest, Installer, Recipe, Recipes, Root, State, usable_suites};
use randlab_system::{Cancel, run_attached};

use crate::ui;

pub struct Install<'a> {
    pub request: &'a InstallRequest,
    pub recipes: &'a Recipes,
    pub root: &'a Root,
    pub install_system: bool,
    pub dry_run: bool,
    pub cancel: &'a Cancel,
}

impl Install<'_> {
    /// Returns whether everything that was required is now installed.
    pub fn run(&self) -> Result<bool> {
        let monitor = ui::monitor(self.cancel);
        let lock = (!self.dry_run)
            .then(|| self.root.lock(&monitor))
            .transpose()?;
        let installer = Installer::new(self.request, self.recipes, self.root, &monitor)?;
        for (recipe, receipt) in &installer.up_to_date {
            report(
                recipe,
                format!("already installed, version {}", receipt.version),
            )?;
        }
        let missing = self.provide_packages(&installer)?;
        let Some(lock) = lock else {
            return self.preview(&installer);
        };
        let failed = installer.install(&missing, &lock, |recipe, result| match result {
            Ok(version) => report(recipe, format!("installed, version {version}")),
            Err(error) => {
                let name = &recipe.name;
                let outcome = match self.root.state(self.recipes, recipe) {
                    State::Installed | State::Outdated => "left as it was",
                    _ => "not installed",
                };
                match installer.is_required(recipe) {
                    true => ui::error(format!("{name}: {outcome}: {error:#}")),
                    false => ui::warn(format!("{name}: {outcome} (optional): {error:#}")),
                }
                Ok(())
            }
        })?;
        if !failed.is_empty() {
            self.print_what_still_works()?;
        }
        Ok(!failed.iter().any(|recipe| installer.is_required(recipe)))
    }

    /// Installs the missing system packages, if allowed to, and returns those still missing.
    fn provide_packages<'a>(&self, installer: &Installer<'a>) -> Result<Packages<'a>> {
        let missing_among = |names| packages::missing(self.recipes, names, self.cancel);
        let to_build = || installer.to_build.iter();
        let mut missing = missing_among(to_build().flat_map(|r| installer.packages(r)).collect());
        if self.install_system {
            let ready_made = to_build().filter_map(|recipe| recipe.ready_made.as_deref());
            let wanted = &missing_among(ready_made.collect()) | &missing;
            self.cancel.check()?;
            if wanted.is_empty() {
                return Ok(missing);
            }
            if self.dry_run {
                ui::print(format!("would run: {}\n", packages::install_line(&wanted)))?;
                return Ok(missing);
            }
            if let Err(error) = self.run_apt(&wanted) {
                ui::warn(format!("{error:#}"));
            }
            missing = missing_among(missing);
        }
        self.cancel.check()?;
        if !missing.is_empty() {
            ui::warn(format!(
                "system packages are missing. On Debian or Ubuntu, `--install-system` runs: {}",
                packages::install_line(&missing)
            ));
        }
        Ok(missing)
    }

    fn run_apt(&self, wanted: &Packages<'_>) -> Result<()> {
        ensure!(
            which::which("apt-get").is_ok(),
            "`--install-system` needs `apt-get`, as on Debian and Ubuntu"
        );
        ui::note(format!("Running: {}", packages::install_line(wanted)));
        let [update, install] = packages::install_commands(wanted);
        // One unreachable archive fails the update, though the packages may be in another.
        run_attached(update)?;
        self.cancel.check()?;
        let reason = run_attached(install)?;
        ensure!(reason.is_success(), "`apt-get install` {reason}");
        Ok(())
    }

    /// Prints what an install would do. Returns whether it could succeed.
    fn preview(&self, installer: &Installer<'_>) -> Result<bool> {
        let mut could_succeed = true;
        for (recipe, result) in installer.preview() {
            if let Err(error) = result {
                report(recipe, format!("would fail: {error:#}"))?;
                could_succeed &= !installer.is_required(recipe);
                continue;
            }
            let from = match (self.request.sources.get(&recipe.name), recipe.source.pin()) {
                (Some(path), _) => path.display().to_string(),
                (None, Some(pin)) => format!("{} ({pin})", recipe.source.address()),
                (None, None) => recipe.source.address().to_owned(),
            };
            let folder = self.root.folder(&recipe.name);
            let mut text = format!("would build from {from} into {}", folder.display());
            let needed = installer.packages(recipe);
            if !needed.is_empty() {
                text += &format!("\n  needs {}", packages::joined(needed));
            }
            for step in &recipe.build {
                text += &format!("\n  $ {}", step.trim().replace('\n', "\n    "));
            }
            report(recipe, text)?;
        }
        Ok(could_succeed)
    }

    fn print_what_still_works(&self) -> Result<()> {
        let (usable, unusable) = usable_suites(self.root);
        for (label, ids) in [
            ("Suites that work now, built in or installed", usable),
            ("Suites that still lack an engine", unusable),
        ] {
            let names: Vec<_> = ids.iter().map(|id| id.as_str()).collect();
            if !names.is_empty() {
                ui::print(format!("{label}: {}\n", names.join(", ")))?;
            }
        }
        ui::note(
            "An engine can also be built from a local copy: `--source NAME=PATH`, or `--offline` \
             with the `_sources` folder of another machine.",
        );
        Ok(())
    }
}

fn report(recipe: &Recipe, text: String) -> Result<()> {
    Ok(ui::print(format!(
        "{}: {}\n",
        recipe.name,
        ui::printable(text)
    ))?)
}

//! The system packages that builds need: which are missing, and the commands that install them.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use randlab_system::{Cancel, capture, shell_line, words};

use crate::recipe::Recipes;

/// A probe only prints a version or finds a header, so this is generous.
const PROBE_TIME_LIMIT: Duration = Duration::from_secs(30);

/// Names of Debian packages.
pub type Packages<'a> = BTreeSet<&'a str>;

/// A command line of a recipe. It stops at the first command that fails.
pub(crate) fn shell(script: &str) -> Command {
    randlab_system::shell::script(script)
}

/// The first line that a package's probe prints, if it succeeds.
pub(crate) fn probe(recipes: &Recipes, package: &str, cancel: &Cancel) -> Option<String> {
    let output = capture(
        shell(recipes.packages.get(package)?),
        PROBE_TIME_LIMIT,
        cancel,
    )
    .ok()?;
    let text = output.stdout + &output.stderr;
    let first_line = text.lines().next().unwrap_or_default();
    output.reason.is_success().then(|| first_line.to_owned())
}

/// Those of `packages` whose probe fails.
pub fn missing<'a>(recipes: &Recipes, mut packages: Packages<'a>, cancel: &Cancel) -> Packages<'a> {
    packages.retain(|package| probe(recipes, package, cancel).is_none());
    packages
}

pub fn joined<'a>(packages: impl IntoIterator<Item = &'a str>) -> String {
    packages.into_iter().collect::<Vec<_>>().join(", ")
}

fn apt_commands(packages: &Packages<'_>, is_root: bool) -> [Command; 2] {
    let apt_get = || {
        let mut command = Command::new(if is_root { "apt-get" } else { "sudo" });
        command.args((!is_root).then_some("apt-get"));
        command
    };
    let (mut update, mut install) = (apt_get(), apt_get());
    update.arg("update");
    install.args(["install", "-y"]).args(packages);
    [update, install]
}

fn line(commands: &[Command]) -> String {
    let lines: Vec<_> = commands
        .iter()
        .map(|each| shell_line(words(each)))
        .collect();
    lines.join("; ")
}

/// `apt-get update` and `apt-get install`. The caller runs them, as `sudo` may need the terminal.
pub fn install_commands(packages: &Packages<'_>) -> [Command; 2] {
    apt_commands(packages, randlab_system::is_administrator())
}

/// [`install_commands`] as a person would type them.
pub fn install_line(packages: &Packages<'_>) -> String {
    line(&install_commands(packages))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sudo_is_used_only_when_not_root() {
        let packages = Packages::from(["make", "gcc"]);
        assert_eq!(
            line(&apt_commands(&packages, true)),
            "apt-get update; apt-get install -y gcc make"
        );
        assert_eq!(
            line(&apt_commands(&packages, false)),
            "sudo apt-get update; sudo apt-get install -y gcc make"
        );
    }
}

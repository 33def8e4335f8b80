//! The recipe file: where each engine comes from, how it is built and which results it must give.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use randlab_adapters::{Installed, runner_source};
use randlab_schema::text::suggestion;
use randlab_system::Cancel;
use randlab_system::places;
use serde::{Deserialize, Serialize};

use crate::hash::Hash;
use crate::known_answer::KnownAnswer;

const BUILT_IN: &str = include_str!("../deps.toml");
const SCHEMA_VERSION: u32 = 1;

/// A whole recipe file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipes {
    schema_version: u32,
    /// For each Debian package, a shell command that succeeds where its contents are usable.
    #[serde(default)]
    pub packages: BTreeMap<String, String>,
    #[serde(rename = "dependency")]
    pub all: Vec<Recipe>,
}

/// One `[[dependency]]` of the file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub name: String,
    pub version: String,
    pub licence: String,
    pub source: Upstream,
    #[serde(default)]
    pub other_releases: Vec<Release>,
    /// Whether an install of everything may succeed without it.
    #[serde(default)]
    pub optional: bool,
    /// The processors that its source builds on, as Rust names them. Empty means any.
    #[serde(default)]
    pub architectures: Vec<String>,
    #[serde(default)]
    pub packages: Vec<String>,
    /// The package whose probe prints the compiler's version.
    pub compiler: Option<String>,
    /// A package of the engine itself, which `--install-system` adds in case the build fails.
    pub ready_made: Option<String>,
    /// The steps run in the folder of the source that holds this path.
    pub landmark: Option<String>,
    /// Our own source files, written into that folder.
    #[serde(default)]
    pub runners: Vec<String>,
    pub build: Vec<String>,
    /// What the steps must leave in `$PREFIX/bin`.
    #[serde(default)]
    pub programs: Vec<String>,
    #[serde(default, rename = "answer")]
    pub answers: Vec<KnownAnswer>,
    /// Advice to show when the known-answer check fails.
    pub if_wrong: Option<String>,
}

/// Where a recipe's source code comes from.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Upstream {
    Git {
        url: String,
        commit: Hash,
    },
    /// The addresses are tried in turn.
    Archive {
        urls: Vec<String>,
        sha256: Option<Hash>,
    },
    /// What an earlier entry installed.
    Dependency(String),
}

/// An archive that is not the pinned release, but that the same steps build.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub version: String,
    pub sha256: Hash,
}

impl Upstream {
    pub fn address(&self) -> &str {
        match self {
            Self::Git { url, .. } => url,
            Self::Archive { urls, .. } => urls.first().map_or("", String::as_str),
            Self::Dependency(name) => name,
        }
    }

    pub fn pin(&self) -> Option<&Hash> {
        match self {
            Self::Git { commit, .. } => Some(commit),
            Self::Archive { sha256, .. } => sha256.as_ref(),
            Self::Dependency(_) => None,
        }
    }
}

impl Recipe {
    /// Fails unless the engine gives every known answer. It runs in a new folder under `scratch`.
    pub fn verify(&self, installed: &Installed, scratch: &Path, cancel: &Cancel) -> Result<()> {
        let advice = self.if_wrong.as_deref();
        (self.answers.iter())
            .try_for_each(|answer| answer.verify(installed, advice, scratch, cancel))
    }
}

impl Recipes {
    /// The recipes in `file`, else in the file that `RANDLAB_RECIPES` names, else the built-in ones.
    pub fn find(file: Option<PathBuf>) -> Result<Self> {
        Self::load(
            file.or_else(|| places::variable("RANDLAB_RECIPES"))
                .as_deref(),
        )
    }

    /// The recipes in `file`, or else the built-in ones.
    pub(crate) fn load(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else {
            return Self::parse(BUILT_IN);
        };
        Self::parse(&fs_err::read_to_string(file)?)
            .with_context(|| format!("cannot use the recipes in `{}`", file.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let recipes: Self = toml::from_str(text)?;
        ensure!(
            recipes.schema_version <= SCHEMA_VERSION,
            "its format version is {}, and this randlab reads up to {SCHEMA_VERSION}",
            recipes.schema_version
        );
        for package in recipes.packages.keys() {
            ensure!(is_plain(package), "`{package}` cannot name a package");
        }
        for (index, recipe) in recipes.all.iter().enumerate() {
            recipes
                .validate(recipe, &recipes.all[..index])
                .with_context(|| format!("entry `{}`", recipe.name))?;
        }
        Ok(recipes)
    }

    fn validate(&self, recipe: &Recipe, earlier: &[Recipe]) -> Result<()> {
        let is_earlier = |name: &str| earlier.iter().any(|other| other.name == name);
        ensure!(
            is_plain(&recipe.name),
            "a name starts with a letter or digit, and may also hold `-`, `+` and `.`"
        );
        ensure!(!is_earlier(&recipe.name), "the name is used twice");
        match &recipe.source {
            Upstream::Git { commit, .. } => ensure!(commit.is_commit(), "`commit` takes 40 digits"),
            Upstream::Archive { urls, sha256 } => {
                ensure!(!urls.is_empty(), "`urls` is empty");
                let is_short = sha256.as_ref().is_some_and(Hash::is_commit);
                ensure!(!is_short, "`sha256` takes 64 digits");
            }
            Upstream::Dependency(base) => ensure!(is_earlier(base), "`{base}` must come before it"),
        }
        let packages = recipe.packages.iter().chain(&recipe.compiler);
        for package in packages.chain(&recipe.ready_made) {
            let has_probe = self.packages.contains_key(package);
            ensure!(has_probe, "`{package}` is not under `[packages]`");
        }
        for runner in &recipe.runners {
            runner_source(runner).with_context(|| format!("there is no runner `{runner}`"))?;
        }
        ensure!(
            recipe.programs.is_empty() == recipe.answers.is_empty(),
            "`programs` and a known `answer` must be given together"
        );
        recipe.answers.iter().try_for_each(KnownAnswer::validate)
    }

    pub fn named(&self, name: &str) -> Result<&Recipe> {
        if let Some(recipe) = self.all.iter().find(|r| r.name.eq_ignore_ascii_case(name)) {
            return Ok(recipe);
        }
        let names = || self.all.iter().map(|recipe| recipe.name.as_str());
        let stem = name.to_lowercase() + "-";
        let parts: Vec<&str> = names().filter(|name| name.starts_with(&stem)).collect();
        let advice = match parts[..] {
            [_, _, ..] => format!("it comes as `{}`", parts.join("` and `")),
            _ => suggestion(name, names()),
        };
        bail!("there is no dependency `{name}`; {advice}")
    }

    /// The entry, then the one that it is built from, and so on. The last has a source of its own.
    pub fn with_bases<'a>(&'a self, recipe: &'a Recipe) -> impl Iterator<Item = &'a Recipe> {
        std::iter::successors(Some(recipe), |recipe| match &recipe.source {
            Upstream::Dependency(base) => self.named(base).ok(),
            _ => None,
        })
    }

    /// The entry that fetches what `recipe` is built from.
    pub fn origin<'a>(&'a self, recipe: &'a Recipe) -> &'a Recipe {
        self.with_bases(recipe).last().unwrap_or(recipe)
    }

    /// A hash of all that decides what the entry builds. Download addresses are left out, so that
    /// a new mirror does not make installed engines outdated.
    pub fn digest(&self, recipe: &Recipe) -> String {
        let inputs = self.with_bases(recipe).map(|recipe| {
            let runners: Vec<_> = recipe.runners.iter().map(|r| runner_source(r)).collect();
            serde_json::json!([recipe.source.pin(), recipe.build, runners]).to_string()
        });
        Hash::of_bytes(inputs.collect::<String>()).to_string()
    }
}

/// Whether a name is safe as a file name and as an argument.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-+.".contains(c))
}

#[cfg(test)]
mod tests {
    use randlab_adapters::suite;
    use randlab_schema::SuiteId;

    use super::*;

    #[test]
    fn every_suite_has_a_recipe_for_its_programs() {
        let recipes = Recipes::load(None).unwrap();
        for &id in SuiteId::ALL {
            let Some(native) = suite(id).definition().native else {
                continue;
            };
            let recipe = recipes.named(native.dependency).unwrap();
            for &program in native.programs {
                assert!(recipe.programs.iter().any(|built| built == program), "{id}");
            }
            for answer in &recipe.answers {
                let checked = suite(answer.suite).definition().native.unwrap();
                assert_eq!(checked.dependency, recipe.name);
            }
        }
    }

    #[test]
    fn recipes_state_what_their_sources_need_and_print() {
        let recipes = Recipes::load(None).unwrap();
        let [entropy, gmt, practrand] =
            ["sp800-90b", "gmt-randomness", "practrand"].map(|name| recipes.named(name).unwrap());
        assert_eq!([&entropy.version, &gmt.version], ["1.1.7", "1.5.2"]);
        let needs = |package: &str| entropy.packages.iter().any(|listed| listed == package);
        assert!(needs("libgomp1") && needs("libjsoncpp-dev"));
        assert!(!needs("libmpfr-dev") && !needs("libgmp-dev"));
        assert_eq!(practrand.architectures, ["x86_64", "x86"]);
    }

    #[test]
    fn a_faulty_entry_is_refused_with_its_fault() {
        for (right, wrong, complaint) in [
            ("name = \"ent\"", "name = \"../ent\"", "a name starts with"),
            ("name = \"ent\"", "name = \"nist-sts\"", "used twice"),
            (
                "388d2cc499813e6865e833a66b612172a1674efc",
                "388d2cc",
                "in full",
            ),
            ("programs = [\"ent\"]", "", "given together"),
            ("\"libgsl-dev\"]", "\"gsl\"]", "not under `[packages]`"),
            ("landmark =", "landmarc =", "unknown field"),
            ("schema_version = 1", "schema_version = 2", "format version"),
        ] {
            let error = Recipes::parse(&BUILT_IN.replace(right, wrong)).unwrap_err();
            assert!(format!("{error:#}").contains(complaint), "{error:#}");
        }
    }
}

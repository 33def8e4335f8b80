//! `randlab deps`: the native engines.

mod install;

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand, ValueHint};
use randlab_installer::{Hash, InstallRequest, Listing, Recipe, Recipes, Root, listing};
use randlab_system::Cancel;

use crate::cli::exit::Exit;
use crate::cli::tools_root::ToolsRoot;
use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab deps list
  randlab deps install --install-system
  randlab deps install --dependency practrand --dependency testu01
  randlab deps install --dependency ent --source ent=ent_1.2debian.orig.tar.gz
  randlab deps install --offline --tools-root /opt/randlab
  randlab deps remove --dependency gjrand";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct DepsArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show each engine's source, version, licence and state
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        locations: Locations,
    },
    /// Download, build and check engines
    #[command(after_help = EXAMPLES)]
    Install(InstallArgs),
    /// Remove installed engines. Their cached sources stay
    Remove(RemoveArgs),
}

#[derive(Debug, Args)]
struct Locations {
    #[command(flatten)]
    tools_root: ToolsRoot,
    /// A recipe file to use in place of the built-in deps.toml [default: $RANDLAB_RECIPES]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    recipes: Option<PathBuf>,
}

impl Locations {
    fn open(&self) -> Result<(Recipes, Root)> {
        let path = self.tools_root.resolve()?.root;
        Ok((Recipes::find(self.recipes.clone())?, Root { path }))
    }
}

#[derive(Debug, Args)]
struct Names {
    /// A dependency, as `deps list` names it; repeats, and takes commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    dependency: Vec<String>,
    /// The same as --dependency
    #[arg(value_name = "NAME", value_delimiter = ',')]
    bare: Vec<String>,
}

impl Names {
    fn resolve<'a>(&self, recipes: &'a Recipes) -> Result<Vec<&'a Recipe>> {
        let names = self.dependency.iter().chain(&self.bare);
        names.map(|name| recipes.named(name)).collect()
    }
}

#[derive(Debug, Args)]
struct InstallArgs {
    #[command(flatten)]
    names: Names,
    /// Build again what is already installed
    #[arg(long)]
    force: bool,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Install the missing Debian or Ubuntu packages first, through sudo unless run as root
    #[arg(long)]
    install_system: bool,
    /// Build from a local archive, git clone or folder
    #[arg(long, value_name = "NAME=PATH")]
    source: Vec<Pair<PathBuf>>,
    /// Download nothing; use the cache in the tools root's _sources folder
    #[arg(long)]
    offline: bool,
    /// Build a source with this SHA-256 or commit id, in place of the expected one
    #[arg(long, value_name = "NAME=HASH")]
    accept_hash: Vec<Pair<Hash>>,
    /// Install the Borel program from this code.zip, the older programs.tgz, or a folder
    #[arg(long, value_name = "PATH")]
    borel_archive: Option<PathBuf>,
    /// Install AIS 31 from BSI's zip, or its folder
    #[arg(long, value_name = "PATH")]
    ais31_archive: Option<PathBuf>,
    /// Require the Borel program too
    #[arg(long)]
    with_borel: bool,
    /// Require BSI's AIS 31 program too
    #[arg(long)]
    with_ais31: bool,
    /// Require rddetector (GM/T 0005) too
    #[arg(long)]
    with_gmt: bool,
    #[command(flatten)]
    locations: Locations,
}

#[derive(Debug, Args)]
struct RemoveArgs {
    #[command(flatten)]
    names: Names,
    /// Remove every engine
    #[arg(long, conflicts_with_all = ["dependency", "bare"])]
    all: bool,
    #[command(flatten)]
    locations: Locations,
}

/// `NAME=VALUE`.
#[derive(Clone, Debug)]
struct Pair<T>(String, T);

impl<T: FromStr<Err: Into<anyhow::Error>>> FromStr for Pair<T> {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text
            .split_once('=')
            .context("start with the dependency's name and `=`, as in `ent=`")?;
        Ok(Self(name.to_owned(), value.parse().map_err(Into::into)?))
    }
}

impl DepsArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<Exit> {
        let succeeded = match self.action {
            Action::List { json, locations } => {
                let (recipes, root) = locations.open()?;
                let listing = listing(&recipes, &root);
                ui::print(match json {
                    true => files::to_json(&listing)?,
                    false => listing_table(&listing),
                })?;
                true
            }
            Action::Install(args) => {
                randlab_system::require_unix("`deps install`").map_err(|error| {
                    anyhow!("{error}. An engine that is already on PATH is used as it is")
                })?;
                let (recipes, root) = args.locations.open()?;
                let install = install::Install {
                    install_system: args.install_system,
                    dry_run: args.dry_run,
                    request: &args.request(&recipes)?,
                    recipes: &recipes,
                    root: &root,
                    cancel,
                };
                install.run()?
            }
            Action::Remove(args) => args.execute(cancel)?,
        };
        Ok(if succeeded {
            Exit::Success
        } else {
            Exit::Failed
        })
    }
}

/// For an installed engine, the version and source are those of its receipt.
fn listing_table(listing: &Listing<'_>) -> String {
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

impl InstallArgs {
    fn request(self, recipes: &Recipes) -> Result<InstallRequest> {
        let mut named = self.names.resolve(recipes)?;
        let everything = named.is_empty();
        let mut sources = self.source;
        for (name, is_wanted, archive) in [
            ("borel-archive", self.with_borel, self.borel_archive),
            ("ais31-headless", self.with_ais31, self.ais31_archive),
            ("gmt-randomness", self.with_gmt, None),
        ] {
            if is_wanted {
                named.push(recipes.named(name)?);
            }
            sources.extend(archive.map(|path| Pair(name.to_owned(), path)));
        }
        let mut request = InstallRequest {
            everything,
            force: self.force,
            offline: self.offline,
            ..InstallRequest::default()
        };
        for Pair(name, path) in sources {
            let recipe = recipes.named(&name)?;
            let origin = &recipes.origin(recipe).name;
            let path = fs_err::canonicalize(from_home(path))
                .with_context(|| format!("the source of `{origin}` cannot be read"))?;
            let earlier = request.sources.insert(origin.clone(), path);
            ensure!(earlier.is_none(), "`{origin}` was given two sources");
            named.push(recipe);
        }
        for Pair(name, hash) in self.accept_hash {
            let origin = recipes.origin(recipes.named(&name)?);
            request.accepted.insert(origin.name.clone(), hash);
        }
        request.named = named.iter().map(|recipe| recipe.name.clone()).collect();
        Ok(request)
    }
}

/// Not every shell expands the `~` in `NAME=~/file`.
fn from_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

impl RemoveArgs {
    fn execute(self, cancel: &Cancel) -> Result<bool> {
        let (recipes, root) = self.locations.open()?;
        let chosen = match self.all {
            true => recipes.all.iter().collect(),
            false => self.names.resolve(&recipes)?,
        };
        ensure!(
            !chosen.is_empty(),
            "name what to remove with `--dependency`, or pass `--all`"
        );
        let lock = root.lock(&ui::monitor(cancel))?;
        let mut succeeded = true;
        for Recipe { name, .. } in chosen {
            match lock.remove(name) {
                Ok(true) => ui::print(format!("{name}: removed\n"))?,
                Ok(false) => ui::print(format!("{name}: not installed\n"))?,
                Err(error) => {
                    ui::error(format!("{name}: {error:#}"));
                    succeeded = false;
                }
            }
        }
        Ok(succeeded)
    }
}

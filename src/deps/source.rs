//! Obtains the source of an entry, from a local path, the cache or its publisher, and unpacks it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use randlab_schema::Trust;
use randlab_supervisor::Cancel;

use super::download::download;
use super::git::Repository;
use super::recipe::{Recipe, Source};
use super::root::{Locked, Root};
use super::trust::{Expectation, Form, Hash};
use super::unpack::{self, Folder, Format};
use crate::ui;

const UNKNOWN_VERSION: &str = "unknown";

/// A source on this machine, whose hash has yet to be judged.
pub struct Found {
    /// An archive, a git directory or a folder, as `form` says.
    path: PathBuf,
    pub form: Form,
    pub hash: Hash,
}

/// What a receipt says of a source.
pub struct Provenance {
    pub source: String,
    pub version: String,
    pub hash: Hash,
    pub trust: Trust,
    /// The form under which the ledger should keep the hash, if the recipe does not know it.
    pub to_record: Option<Form>,
}

/// Gets the source of one entry.
pub struct Supplier<'a> {
    pub expectation: Expectation<'a>,
    /// From `--source`, as an absolute path.
    pub local: Option<&'a Path>,
    pub offline: bool,
    pub root: &'a Root,
    pub cancel: &'a Cancel,
}

impl Supplier<'_> {
    fn recipe(&self) -> &Recipe {
        self.expectation.recipe
    }

    /// Whether the `git` program is needed.
    pub fn uses_git(&self) -> bool {
        matches!(self.recipe().source, Source::Git { .. })
            && self.local.is_none_or(|path| git_dir(path).is_some())
    }

    /// Fails if the source would have to be fetched, and may not be.
    pub fn check_cache(&self) -> Result<()> {
        let cached = self.cached();
        let is_at_hand = match &self.recipe().source {
            _ if self.local.is_some() || !self.offline => true,
            Source::Git { commit, .. } => {
                let wanted = self.expectation.accepted.unwrap_or(commit);
                self.repository(&cached).has(wanted)
            }
            Source::Archive { .. } => archive_at(&cached).is_ok(),
            Source::Dependency(_) => true,
        };
        ensure!(
            is_at_hand,
            "`--offline` was given, and its source is not in the cache as `{}`",
            cached.display()
        );
        Ok(())
    }

    fn cached(&self) -> PathBuf {
        let Recipe { name, source, .. } = self.recipe();
        self.root.cached(&match source {
            Source::Git { .. } => format!("{name}.git"),
            _ => format!("{name}.archive"),
        })
    }

    /// Unpacks the source as the new folder `tree`, if its hash is acceptable.
    pub fn supply(&self, locked: &Locked<'_>, tree: &Path) -> Result<Provenance> {
        let recipe = self.recipe();
        let scratch = locked.scratch()?;
        let (found, source) = match (self.local, &recipe.source) {
            (Some(path), _) => (self.examine(path)?, path.display().to_string()),
            (_, Source::Git { url, commit }) => {
                let found = self.fetch_commit(url, commit, locked, scratch.path())?;
                (found, url.clone())
            }
            (_, Source::Archive { urls, .. }) => self.fetch_archive(urls, scratch.path())?,
            (_, Source::Dependency(base)) => return self.copy_installed(base, tree),
        };
        let (trust, version) = self.expectation.judge(found.form, &found.hash)?;
        match found.form {
            Form::Archive => unpack::archive(&found.path, tree, self.cancel),
            Form::Folder => self.folder(&found.path).copy(tree, self.cancel),
            Form::Commit => {
                let tar = scratch.path().join("commit.tar");
                self.repository(&found.path).export(&found.hash, &tar)?;
                unpack::archive(&tar, tree, self.cancel)
            }
        }
        .with_context(|| format!("cannot unpack `{}`", found.path.display()))?;

        if self.expectation.wanted(found.form).is_none() && trust == Trust::FirstUse {
            ui::warn(format!(
                "{}: no hash is known for this {}. Its SHA-256 is {}; once it is installed, later \
                 installs are held to that",
                recipe.name, found.form, found.hash
            ));
        }
        let is_as_published = self.local.is_none() && trust == Trust::FirstUse;
        let published = is_as_published.then_some(recipe.version.as_str());
        Ok(Provenance {
            source,
            version: version.or(published).unwrap_or(UNKNOWN_VERSION).to_owned(),
            to_record: version.is_none().then_some(found.form),
            hash: found.hash,
            trust,
        })
    }

    /// Finds out what a path given by the user is.
    pub fn examine(&self, path: &Path) -> Result<Found> {
        let examine = || {
            if !path.is_dir() {
                return archive_at(path);
            }
            if let Some(git_dir) = git_dir(path).filter(|_| self.uses_git()) {
                let repository = self.repository(&git_dir);
                let hash = match self.expectation.wanted(Form::Commit) {
                    Some((wanted, _)) if repository.has(wanted) => wanted.clone(),
                    _ => repository.resolve("HEAD")?,
                };
                return Ok(Found {
                    path: git_dir,
                    form: Form::Commit,
                    hash,
                });
            }
            if let Some(archive) = self.archive_in(path) {
                return archive_at(&archive);
            }
            let hash = self.folder(path).hash(self.cancel)?;
            Ok(Found {
                path: path.to_owned(),
                form: Form::Folder,
                hash,
            })
        };
        examine().with_context(|| format!("cannot use `{}`", path.display()))
    }

    /// The archive in a folder that is not itself the source: the one with the publisher's name
    /// for it, or else the only one.
    fn archive_in(&self, folder: &Path) -> Option<PathBuf> {
        let Recipe {
            landmark, source, ..
        } = self.recipe();
        if landmark
            .as_ref()
            .is_some_and(|path| folder.join(path).exists())
        {
            return None;
        }
        let paths: Vec<PathBuf> = folder
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .collect();
        let is_archive = |path: &&PathBuf| path.is_file() && Format::of(path).is_ok();
        let archives: Vec<&PathBuf> = paths.iter().filter(is_archive).collect();
        let published = Path::new(source.address()).file_name();
        let named = archives.iter().find(|path| path.file_name() == published);
        // Without a landmark, any other file may be the source.
        let is_alone = archives.len() == 1 && (landmark.is_some() || paths.len() == 1);
        named
            .or(archives.first().filter(|_| is_alone))
            .map(|&path| path.clone())
    }

    fn fetch_commit(
        &self,
        url: &str,
        pin: &Hash,
        locked: &Locked<'_>,
        scratch: &Path,
    ) -> Result<Found> {
        let name = &self.recipe().name;
        let wanted = self.expectation.accepted.unwrap_or(pin);
        let cached = self.cached();
        if !self.repository(&cached).has(wanted) {
            self.check_cache()?;
            let _bar = ui::bar("{msg}: fetching with git", 0, name);
            let fetched = scratch.join("fetched.git");
            let received = (self.repository(&fetched).fetch(url, wanted))
                .with_context(|| format!("cannot fetch {url}"))?;
            self.expectation.judge(Form::Commit, &received)?;
            if cached.exists() {
                locked.discard(&cached)?;
            }
            fs_err::rename(fetched, &cached)?;
        }
        Ok(Found {
            path: cached,
            form: Form::Commit,
            hash: wanted.clone(),
        })
    }

    /// Gives the address too.
    fn fetch_archive(&self, urls: &[String], scratch: &Path) -> Result<(Found, String)> {
        let recipe = self.recipe();
        let cached = self.cached();
        let judge = |found: &Found| self.expectation.judge(found.form, &found.hash).map(drop);
        if let Ok(found) = archive_at(&cached)
            && (self.offline || judge(&found).is_ok())
        {
            return Ok((found, recipe.source.address().to_owned()));
        }
        self.check_cache()?;

        let draft = scratch.join("download");
        let mut first_error = None;
        for url in urls {
            let fetched = download(&recipe.name, url, &draft, self.cancel)
                .and_then(|()| archive_at(&draft))
                .with_context(|| format!("cannot download {url}"))
                .and_then(|found| judge(&found).map(|()| found));
            match fetched {
                Ok(found) => {
                    // With no hash to go by, only unpacking shows that it is whole.
                    unpack::archive(&draft, &scratch.join("trial"), self.cancel)
                        .with_context(|| format!("cannot unpack {url}"))?;
                    fs_err::rename(&draft, &cached)?;
                    return Ok((
                        Found {
                            path: cached,
                            ..found
                        },
                        url.clone(),
                    ));
                }
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| anyhow!("the recipe gives no address")))
    }

    fn copy_installed(&self, base: &str, tree: &Path) -> Result<Provenance> {
        let Some(receipt) = self.root.receipt(base) else {
            bail!("it is built from `{base}`, which is not installed");
        };
        self.folder(&self.root.folder(base))
            .copy(tree, self.cancel)?;
        Ok(Provenance {
            source: receipt.source,
            version: receipt.version,
            hash: receipt.hash.parse()?,
            trust: receipt.trust,
            to_record: None,
        })
    }

    fn repository<'a>(&'a self, git_dir: &'a Path) -> Repository<'a> {
        Repository {
            git_dir,
            cancel: self.cancel,
        }
    }

    fn folder<'a>(&'a self, path: &'a Path) -> Folder<'a> {
        Folder {
            path,
            except: &self.root.path,
        }
    }
}

fn archive_at(path: &Path) -> Result<Found> {
    let metadata = fs_err::metadata(path)?;
    ensure!(metadata.is_file(), "it is neither a file nor a folder");
    unpack::check_size(metadata.len())?;
    Format::of(path)?;
    Ok(Found {
        path: path.to_owned(),
        form: Form::Archive,
        hash: Hash::of_file(path)?,
    })
}

/// The git directory of a clone or of a bare repository.
fn git_dir(folder: &Path) -> Option<PathBuf> {
    let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    let git_dir = if is_bare {
        folder.to_owned()
    } else {
        folder.join(".git")
    };
    git_dir.exists().then_some(git_dir)
}

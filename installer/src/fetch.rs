//! Obtains the source of an entry, from a local path, the cache or its publisher, and unpacks it.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use randlab_schema::Trust;
use randlab_system::{Monitor, Unit};

use crate::download::download;
use crate::git::Repository;
use crate::hash::Hash;
use crate::recipe::{Recipe, Upstream};
use crate::root::{Root, RootLock};
use crate::trust::{HashPolicy, SourceKind};
use crate::unpack::{self, Folder, Format};

const UNKNOWN_VERSION: &str = "unknown";

/// A source on this machine, whose hash has not been checked yet.
pub struct LocalSource {
    /// An archive, a git directory or a folder, as `kind` says.
    path: PathBuf,
    pub kind: SourceKind,
    pub hash: Hash,
}

impl LocalSource {
    fn new(kind: SourceKind, path: impl Into<PathBuf>, hash: Hash) -> Self {
        let path = path.into();
        Self { path, kind, hash }
    }
}

/// What a receipt says of a source.
pub struct Provenance {
    pub source: String,
    pub version: String,
    pub hash: Hash,
    pub trust: Trust,
    /// Set if the recipe does not list the hash, which must then be recorded under this kind.
    pub to_record: Option<SourceKind>,
}

/// Gets the source of one entry.
pub struct Fetcher<'a> {
    pub policy: HashPolicy<'a>,
    /// From `--source`, as an absolute path.
    pub local: Option<&'a Path>,
    pub offline: bool,
    pub root: &'a Root,
    pub monitor: &'a Monitor,
}

impl Fetcher<'_> {
    fn recipe(&self) -> &Recipe {
        self.policy.recipe
    }

    /// Whether the `git` program is needed.
    pub fn uses_git(&self) -> bool {
        matches!(self.recipe().source, Upstream::Git { .. })
            && self.local.is_none_or(|path| git_dir(path).is_some())
    }

    /// Fails if the publisher's source does not build on this processor. A local copy may be a
    /// port, so it is tried anywhere.
    pub fn check_architecture(&self) -> Result<()> {
        let supported = &self.recipe().architectures;
        ensure!(
            self.local.is_some()
                || supported.is_empty()
                || supported.iter().any(|name| name == ARCH),
            "it builds only on {}, and this machine is {ARCH}",
            supported.join(" and ")
        );
        Ok(())
    }

    /// Fails if the source would have to be fetched, and may not be.
    pub fn check_cache(&self) -> Result<()> {
        let cached = self.cached();
        let is_available = match &self.recipe().source {
            _ if self.local.is_some() || !self.offline => true,
            Upstream::Git { commit, .. } => {
                let wanted = self.policy.accepted.unwrap_or(commit);
                self.repository(&cached).has(wanted)
            }
            Upstream::Archive { .. } => archive_at(&cached).is_ok(),
            Upstream::Dependency(_) => true,
        };
        ensure!(
            is_available,
            "`--offline` was given, and its source is not in the cache as `{}`",
            cached.display()
        );
        Ok(())
    }

    fn cached(&self) -> PathBuf {
        let Recipe { name, source, .. } = self.recipe();
        self.root.cached(&match source {
            Upstream::Git { .. } => format!("{name}.git"),
            _ => format!("{name}.archive"),
        })
    }

    /// Unpacks the source as the new folder `tree`, if its hash is acceptable.
    pub fn fetch_into(&self, lock: &RootLock<'_>, tree: &Path) -> Result<Provenance> {
        let recipe = self.recipe();
        let scratch = lock.scratch()?;
        let (found, source) = match (self.local, &recipe.source) {
            (Some(path), _) => (self.identify(path)?, path.display().to_string()),
            (_, Upstream::Git { url, commit }) => {
                let found = self.fetch_commit(url, commit, lock, scratch.path())?;
                (found, url.clone())
            }
            (_, Upstream::Archive { urls, .. }) => self.fetch_archive(urls, scratch.path())?,
            (_, Upstream::Dependency(base)) => return self.copy_installed(base, tree),
        };
        let (trust, version) = self.policy.check(found.kind, &found.hash)?;
        match found.kind {
            SourceKind::Archive => unpack::archive(&found.path, tree, &self.monitor.cancel),
            SourceKind::Folder => self.folder(&found.path).copy(tree, &self.monitor.cancel),
            SourceKind::Commit => {
                let tar = scratch.path().join("commit.tar");
                self.repository(&found.path).export(&found.hash, &tar)?;
                unpack::archive(&tar, tree, &self.monitor.cancel)
            }
        }
        .with_context(|| format!("cannot unpack `{}`", found.path.display()))?;

        if self.policy.expected(found.kind).is_none() && trust == Trust::FirstUse {
            self.monitor.warn(format!(
                "{}: no hash is known for this {}. Its SHA-256 is {}; once it is installed, later \
                 installs are held to that",
                recipe.name, found.kind, found.hash
            ));
        }
        let is_as_published = self.local.is_none() && trust == Trust::FirstUse;
        let published = is_as_published.then_some(recipe.version.as_str());
        Ok(Provenance {
            source,
            version: version.or(published).unwrap_or(UNKNOWN_VERSION).to_owned(),
            to_record: version.is_none().then_some(found.kind),
            hash: found.hash,
            trust,
        })
    }

    /// Finds out what a path given by the user is.
    pub fn identify(&self, path: &Path) -> Result<LocalSource> {
        let identify = || {
            if !path.is_dir() {
                return archive_at(path);
            }
            if let Some(git_dir) = git_dir(path).filter(|_| self.uses_git()) {
                let repository = self.repository(&git_dir);
                let hash = match self.policy.expected(SourceKind::Commit) {
                    Some((wanted, _)) if repository.has(wanted) => wanted.clone(),
                    _ => repository.resolve("HEAD")?,
                };
                return Ok(LocalSource::new(SourceKind::Commit, git_dir, hash));
            }
            if let Some(archive) = self.archive_in(path) {
                return archive_at(&archive);
            }
            let hash = self.folder(path).hash(&self.monitor.cancel)?;
            Ok(LocalSource::new(SourceKind::Folder, path, hash))
        };
        identify().with_context(|| format!("cannot use `{}`", path.display()))
    }

    /// The archive in a folder that is not itself the source: the one with the publisher's name
    /// for it, or else the only one.
    fn archive_in(&self, folder: &Path) -> Option<PathBuf> {
        let (landmark, source) = (self.recipe().landmark.as_ref(), &self.recipe().source);
        if landmark.is_some_and(|path| folder.join(path).exists()) {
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
        // If the recipe has no `landmark`, any other file may be the source.
        let is_alone = archives.len() == 1 && (landmark.is_some() || paths.len() == 1);
        named
            .or(archives.first().filter(|_| is_alone))
            .map(|&path| path.clone())
    }

    fn fetch_commit(
        &self,
        url: &str,
        pin: &Hash,
        lock: &RootLock<'_>,
        scratch: &Path,
    ) -> Result<LocalSource> {
        let name = &self.recipe().name;
        let wanted = self.policy.accepted.unwrap_or(pin);
        let cached = self.cached();
        if !self.repository(&cached).has(wanted) {
            self.check_cache()?;
            let _step = self
                .monitor
                .step(format!("{name}: fetching with git"), Unit::Items, None);
            let fetched = scratch.join("fetched.git");
            let received = (self.repository(&fetched).fetch(url, wanted))
                .with_context(|| format!("cannot fetch {url}"))?;
            self.policy.check(SourceKind::Commit, &received)?;
            if cached.exists() {
                lock.discard(&cached)?;
            }
            fs_err::rename(fetched, &cached)?;
        }
        Ok(LocalSource::new(SourceKind::Commit, cached, wanted.clone()))
    }

    /// Also returns the address that it came from.
    fn fetch_archive(&self, urls: &[String], scratch: &Path) -> Result<(LocalSource, String)> {
        let recipe = self.recipe();
        let cached = self.cached();
        let check = |found: &LocalSource| self.policy.check(found.kind, &found.hash).map(drop);
        if let Ok(found) = archive_at(&cached)
            && (self.offline || check(&found).is_ok())
        {
            return Ok((found, recipe.source.address().to_owned()));
        }
        self.check_cache()?;

        let draft = scratch.join("download");
        let mut first_error = None;
        for url in urls {
            let fetched = download(&recipe.name, url, &draft, self.monitor)
                .and_then(|()| archive_at(&draft))
                .with_context(|| format!("cannot download {url}"))
                .and_then(|found| check(&found).map(|()| found));
            match fetched {
                Ok(mut found) => {
                    // An unpinned archive may be truncated, so it is unpacked once before caching.
                    unpack::archive(&draft, &scratch.join("trial"), &self.monitor.cancel)
                        .with_context(|| format!("cannot unpack {url}"))?;
                    fs_err::rename(&draft, &cached)?;
                    found.path = cached;
                    return Ok((found, url.clone()));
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
            .copy(tree, &self.monitor.cancel)?;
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
            cancel: &self.monitor.cancel,
        }
    }

    fn folder<'a>(&'a self, path: &'a Path) -> Folder<'a> {
        Folder {
            path,
            except: &self.root.path,
        }
    }
}

fn archive_at(path: &Path) -> Result<LocalSource> {
    let metadata = fs_err::metadata(path)?;
    ensure!(metadata.is_file(), "it is neither a file nor a folder");
    unpack::check_size(metadata.len())?;
    Format::of(path)?;
    Ok(LocalSource::new(
        SourceKind::Archive,
        path,
        Hash::of_file(path)?,
    ))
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

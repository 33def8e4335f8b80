//! Copies an archive or a folder into a new folder, never outside it and never past a size limit.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use fs_err::File;
use randlab_schema::text::grouped;
use randlab_system::Cancel;
use randlab_system::files;
use tar::EntryType;
use walkdir::{DirEntry, WalkDir};

use crate::hash::Hash;

/// The most that a source may take, packed or unpacked. Both limits are round numbers that guard
/// the disk against a wrong or hostile archive.
const MAX_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: u64 = 100_000;

/// Refuses a source of more than the limit.
pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_BYTES,
        "it is larger than the limit of {} MiB for a source",
        MAX_BYTES >> 20
    );
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Tar,
    TarGz,
    TarBz2,
    Zip,
}

impl Format {
    /// Decided by the first bytes, since many download addresses have no file extension.
    pub fn of(file: &Path) -> Result<Self> {
        const TAR_MAGIC_AT: usize = 257;
        let mut start = Vec::new();
        File::open(file)?.take(1024).read_to_end(&mut start)?;
        let text = String::from_utf8_lossy(&start).to_lowercase();
        Ok(match start.as_slice() {
            [0x1f, 0x8b, ..] => Self::TarGz,
            [b'B', b'Z', b'h', ..] => Self::TarBz2,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            _ if start.get(TAR_MAGIC_AT..TAR_MAGIC_AT + 5) == Some(b"ustar") => Self::Tar,
            _ if text.contains("<html") || text.contains("<!doctype html") => {
                bail!("it is an HTML page, not an archive (a login, consent or error page?)")
            }
            [] => bail!("it is empty"),
            _ => bail!("it is not a tar.gz, tar.bz2 or zip archive; unpack it and name the folder"),
        })
    }
}

pub fn archive(file: &Path, destination: &Path, cancel: &Cancel) -> Result<()> {
    let mut tree = Tree::create(destination, cancel)?;
    let packed = io::BufReader::new(File::open(file)?);
    match Format::of(file)? {
        Format::Tar => untar(packed, &mut tree),
        Format::TarGz => untar(flate2::bufread::MultiGzDecoder::new(packed), &mut tree),
        Format::TarBz2 => untar(bzip2::bufread::MultiBzDecoder::new(packed), &mut tree),
        Format::Zip => unzip(packed, &mut tree),
    }?;
    tree.finish()
}

fn untar(packed: impl Read, tree: &mut Tree<'_>) -> Result<()> {
    // Headers and long names count toward no entry's size, so the whole stream is limited too.
    let mut archive = tar::Archive::new(packed.take(2 * MAX_BYTES));
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        let header = entry.header();
        match header.entry_type() {
            EntryType::Directory => tree.folder(&name)?,
            EntryType::Symlink => tree.link(&name, target)?,
            EntryType::Link => tree.link(&name, tree.inside(&target)?)?,
            EntryType::Regular | EntryType::Continuous => {
                let modified = UNIX_EPOCH.checked_add(Duration::from_secs(header.mtime()?));
                let attributes = (entry.size(), header.mode()?, modified);
                tree.file(&name, attributes, &mut entry)?;
            }
            _ => {}
        }
    }
    // The checksum of the compressed stream is at its very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

fn unzip(packed: impl Read + io::Seek, tree: &mut Tree<'_>) -> Result<()> {
    let mut archive = zip::ZipArchive::new(packed)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = PathBuf::from(entry.name().replace('\\', "/"));
        if entry.is_dir() {
            tree.folder(&name)?;
        } else if entry.is_symlink() {
            let mut target = Vec::new();
            entry.take(4096).read_to_end(&mut target)?;
            tree.link(&name, String::from_utf8(target)?.into())?;
        } else {
            let attributes = (entry.size(), entry.unix_mode().unwrap_or(0), None);
            tree.file(&name, attributes, &mut entry)?;
        }
    }
    Ok(())
}

/// A folder of source files.
pub struct Folder<'a> {
    pub path: &'a Path,
    /// The tools root, which is skipped if it lies inside `path`.
    pub except: &'a Path,
}

impl Folder<'_> {
    /// Each entry with its relative path, in a fixed order.
    fn entries(&self) -> impl Iterator<Item = Result<(PathBuf, DirEntry)>> {
        let walk = WalkDir::new(self.path).min_depth(1).sort_by_file_name();
        walk.into_iter()
            .filter_entry(|entry| entry.file_name() != ".git" && entry.path() != self.except)
            .map(|entry| {
                let entry = entry?;
                Ok((entry.path().strip_prefix(self.path)?.to_owned(), entry))
            })
    }

    /// The SHA-256 of a list of its files' hashes and names.
    pub fn hash(&self, cancel: &Cancel) -> Result<Hash> {
        let (mut list, mut limit) = (Vec::new(), SizeLimit::default());
        for entry in self.entries() {
            cancel.check()?;
            let (name, entry) = entry?;
            limit.add(entry.metadata()?.len())?;
            let hash = if entry.file_type().is_file() {
                Hash::of_file(entry.path())?
            } else if entry.file_type().is_symlink() {
                Hash::of_bytes(
                    fs_err::read_link(entry.path())?
                        .as_os_str()
                        .as_encoded_bytes(),
                )
            } else {
                continue;
            };
            list.extend(
                [
                    hash.as_str().as_bytes(),
                    name.as_os_str().as_encoded_bytes(),
                    b"\0",
                ]
                .concat(),
            );
        }
        Ok(Hash::of_bytes(list))
    }

    pub fn copy(&self, destination: &Path, cancel: &Cancel) -> Result<()> {
        let mut tree = Tree::create(destination, cancel)?;
        for entry in self.entries() {
            let (name, entry) = entry?;
            let metadata = entry.metadata()?;
            if metadata.is_dir() {
                tree.folder(&name)?;
            } else if metadata.is_symlink() {
                tree.link(&name, fs_err::read_link(entry.path())?)?;
            } else if metadata.is_file() {
                let mode = files::mode(&metadata);
                let attributes = (metadata.len(), mode, metadata.modified().ok());
                tree.file(&name, attributes, &mut File::open(entry.path())?)?;
            }
        }
        tree.finish()
    }
}

/// Running totals, checked against [`MAX_BYTES`] and [`MAX_ENTRIES`].
#[derive(Default)]
struct SizeLimit {
    bytes: u64,
    entries: u64,
}

impl SizeLimit {
    fn add(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += 1;
        ensure!(
            self.entries <= MAX_ENTRIES,
            "it holds more than the limit of {} files",
            grouped(MAX_ENTRIES)
        );
        check_size(self.bytes)
    }
}

/// A folder being filled. Links are made last, so that nothing is written through one.
struct Tree<'a> {
    top: PathBuf,
    limit: SizeLimit,
    links: Vec<(PathBuf, PathBuf)>,
    cancel: &'a Cancel,
}

impl<'a> Tree<'a> {
    fn create(top: &Path, cancel: &'a Cancel) -> Result<Self> {
        fs_err::create_dir(top)?;
        Ok(Self {
            top: fs_err::canonicalize(top)?,
            limit: SizeLimit::default(),
            links: Vec::new(),
            cancel,
        })
    }

    fn inside(&self, name: &Path) -> Result<PathBuf> {
        let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(
            name.components().all(stays),
            "its entry `{}` would land outside the folder that it is unpacked in",
            name.display()
        );
        Ok(self.top.join(name))
    }

    fn prepare(&mut self, name: &Path, bytes: u64) -> Result<PathBuf> {
        self.cancel.check()?;
        self.limit.add(bytes)?;
        let path = self.inside(name)?;
        fs_err::create_dir_all(self.top.join(name.parent().unwrap_or(name)))?;
        Ok(path)
    }

    fn folder(&mut self, name: &Path) -> Result<()> {
        Ok(fs_err::create_dir_all(self.prepare(name, 0)?)?)
    }

    fn link(&mut self, name: &Path, target: PathBuf) -> Result<()> {
        let path = self.prepare(name, 0)?;
        self.links.push((path, target));
        Ok(())
    }

    /// The modification time is kept, because `make` depends on it.
    fn file(
        &mut self,
        name: &Path,
        (bytes, mode, modified): (u64, u32, Option<SystemTime>),
        content: &mut impl Read,
    ) -> Result<()> {
        let mut file = File::create(self.prepare(name, bytes)?)?;
        let copied = io::copy(&mut content.take(bytes + 1), &mut file)
            .with_context(|| format!("its entry `{}` cannot be copied", name.display()))?;
        ensure!(copied == bytes, "its entry `{}` is damaged", name.display());
        let mode = if mode & 0o100 != 0 { 0o755 } else { 0o644 };
        files::set_mode(&file, mode)?;
        if let Some(modified) = modified {
            file.file().set_modified(modified)?;
        }
        Ok(())
    }

    /// A link that leads outside is dropped rather than refused: old releases hold such links to
    /// their author's copy of automake.
    fn finish(self) -> Result<()> {
        for (path, target) in &self.links {
            let end = path
                .parent()
                .and_then(|from| from.join(target).canonicalize().ok());
            if end.is_some_and(|end| end.starts_with(&self.top)) {
                files::symlink(target, path)?;
            }
        }
        Ok(())
    }
}

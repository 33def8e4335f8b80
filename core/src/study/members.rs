//! The inputs of a study, each with a folder name of its own.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use randlab_input::{Decoding, Origin};
use walkdir::{DirEntry, WalkDir};

use super::folder::{OWN_NAMES, StudyFolder};
use crate::request::Request;
use crate::run::{Run, RunFolder, Setup, folder};

/// Leaves room for a number within any file system's limit on names.
const LONGEST_NAME: usize = 60;

/// One input of a study.
#[derive(Clone)]
pub struct Member {
    /// Its run's folder within the study.
    pub name: String,
    /// As the user would recognise it.
    pub shown: String,
    pub origin: Origin,
    /// Its own column of that origin, in place of the request's.
    pub column: Option<String>,
}

impl Member {
    pub fn decoding(&self, shared: &Decoding) -> Decoding {
        let column = self.column.clone().or(shared.column.clone());
        Decoding {
            column,
            ..shared.clone()
        }
    }

    pub fn begin(&self, setup: &Setup<'_>, folder: RunFolder) -> Result<Run> {
        if self.column.is_none() {
            return setup.begin(&self.origin, folder);
        }
        let decoding = self.decoding(&setup.request.decoding);
        let request = Request {
            decoding,
            streams: false,
            ..setup.request.clone()
        };
        let own = setup.for_request(&request, setup.planner.selection.clone())?;
        own.begin(&self.origin, folder)
    }
}

/// Whether these inputs make a study rather than one run.
pub fn is_study(origins: &[Origin]) -> bool {
    origins.len() > 1
        || origins
            .iter()
            .any(|origin| matches!(origin, Origin::Path(path) if path.is_dir()))
}

/// Replaces each folder by the files in it, at any depth, and names them all.
pub fn list(request: &Request, out: &Path) -> Result<Vec<Member>> {
    let mut inputs = Vec::new();
    for origin in &request.inputs {
        match request.locate(origin) {
            Origin::Path(folder) if folder.is_dir() => {
                let before = inputs.len();
                inputs.extend(files_under(&folder, out)?.map(|file| {
                    // Named as the user would, from the request's own directory.
                    match (origin, file.strip_prefix(&folder)) {
                        (Origin::Path(named), Ok(within)) => Origin::Path(named.join(within)),
                        _ => Origin::Path(file),
                    }
                }));
                ensure!(
                    inputs.len() > before,
                    "`{}` holds no files to test",
                    folder.display()
                );
            }
            Origin::Path(_) | Origin::Store(_) => inputs.push(origin.clone()),
            _ if request.inputs.len() == 1 => inputs.push(origin.clone()),
            Origin::Stdin | Origin::Generator(_) | Origin::Reader(_) => {
                bail!(
                    "a study takes files, folders and stores; save the output of a pipe or generator to a file first"
                )
            }
        }
    }
    let shown: Vec<String> = inputs.iter().map(shown).collect();
    let names = distinct_names(
        &shown.iter().map(Path::new).collect::<Vec<_>>(),
        Path::file_stem,
    );
    let members = names.into_iter().zip(shown).zip(inputs);
    Ok(members
        .map(|((name, shown), origin)| Member {
            name,
            shown,
            origin,
            column: None,
        })
        .collect())
}

fn shown(origin: &Origin) -> String {
    match origin {
        Origin::Path(path) => path.display().to_string(),
        Origin::Store(name) | Origin::Generator(name) | Origin::Reader(name) => name.clone(),
        Origin::Stdin => "-".to_owned(),
    }
}

/// Hidden files and results are passed over. What cannot be read is listed, to be reported.
fn files_under(folder: &Path, out: &Path) -> Result<impl Iterator<Item = PathBuf>> {
    let out = out.canonicalize()?;
    ensure!(
        folder.canonicalize()? != out,
        "`--out` is the input folder `{}`; choose another",
        folder.display()
    );
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let parent = entry.path().parent().unwrap_or(Path::new(""));
        // A capture may lie beside its results, so only what randlab wrote is passed over.
        let is_result = (folder::own_names().any(|own| own == name)
            && RunFolder::at(parent).holds_run())
            || (OWN_NAMES.contains(&&*name) && StudyFolder::at(parent).plan().is_ok());
        entry.depth() == 0 || !(is_result || name.starts_with('.'))
    };
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    let paths = walk.filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        Err(error) => error.path().map(Path::to_owned),
    });
    Ok(paths)
}

/// Each path's `stem`; where stems collide, its folder's name in front; failing that, a number.
/// Names differ even where the file system ignores case.
pub fn distinct_names(paths: &[&Path], stem: fn(&Path) -> Option<&OsStr>) -> Vec<String> {
    let stems: Vec<String> = paths.iter().map(|path| plain(stem(path))).collect();
    let mut uses = HashMap::<String, usize>::new();
    for stem in &stems {
        *uses.entry(stem.to_lowercase()).or_default() += 1;
    }
    let reserved = OWN_NAMES.into_iter().chain(folder::own_names());
    let mut taken: HashSet<String> = reserved.map(str::to_owned).collect();
    let mut copies = HashMap::<String, usize>::new();
    let name = |(path, stem): (&&Path, String)| {
        let parent = path
            .parent()
            .and_then(Path::file_name)
            .filter(|_| uses.get(&stem.to_lowercase()) > Some(&1));
        let base = parent.map_or(stem.clone(), |parent| {
            format!("{}-{stem}", plain(Some(parent)))
        });
        let copy = copies.entry(base.to_lowercase()).or_insert(1);
        let mut name = base.clone();
        while !taken.insert(name.to_lowercase()) {
            *copy += 1;
            name = format!("{base}-{copy}");
        }
        name
    };
    paths.iter().zip(stems).map(name).collect()
}

/// A name that is safe as a folder and in a link.
fn plain(name: Option<&OsStr>) -> String {
    let name = name.unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    let name = name.trim_start_matches(['.', '-']);
    let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
    randlab_system::files::usable_name(if name.is_empty() { "input" } else { name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_never_collide() {
        let paths = [
            "hot/a.bin",
            "cold/A.bin",
            "b.bin",
            "b.txt",
            "b-2.bin",
            "study.json.bin",
            "<x y>.bin",
            "...",
        ];
        let names = distinct_names(&paths.map(Path::new), Path::file_stem);
        assert_eq!(
            names,
            [
                "hot-a",
                "cold-A",
                "b",
                "b-2",
                "b-2-2",
                "study.json-2",
                "_x_y_",
                "input"
            ]
        );
    }
}

//! From a finished folder to a folder of tables, figures and methods for a paper.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_report::paper::{self, Files};
use randlab_schema::SCHEMA_VERSION;
use randlab_system::Cancel;
use randlab_system::files::{self, is_plainly_relative};

use crate::assess::{ASSESSMENT, PICTURES};
use crate::exported::{INDEX, PAPER, remove_export};
use crate::run::RunFolder;
use crate::run::folder::MANIFEST;
use crate::study::StudyFolder;

/// Writes the tables, figures and methods of the run, study or assessment in `folder` to `out`, by
/// default `paper/` in that folder, and returns where they are. An earlier export is replaced.
pub fn export(folder: &Path, out: Option<&Path>, cancel: &Cancel) -> Result<PathBuf> {
    let study = StudyFolder::at(folder);
    let (own, runs) = if study.is_taken() {
        let summary = study.current_summary()?;
        let tested = summary.runs.iter().filter(|run| run.alone.is_some());
        let names = Vec::from_iter(tested.map(|run| run.judged.name.clone()));
        let first = names.first().context("no input of this study was tested")?;
        let version = RunFolder::at(folder.join(first))
            .manifest()?
            .randlab_version;
        (paper::study(&summary, &version)?, names)
    } else if folder.join(ASSESSMENT).exists() && !folder.join(MANIFEST).exists() {
        (of_assessment(folder)?, Vec::new())
    } else {
        (of_run(folder)?, Vec::new())
    };
    cancel.check()?;
    let mut out = Export::replace(out.map_or_else(|| folder.join(PAPER), Path::to_owned))?;
    out.write(Path::new(""), own)?;
    for name in runs {
        cancel.check()?;
        let within = Path::new(paper::RUNS).join(&name);
        out.write(&within, of_run(&folder.join(name))?)?;
    }
    cancel.check()?;
    Ok(out.folder)
}

fn of_run(folder: &Path) -> Result<Files> {
    let folder = RunFolder::at(folder);
    paper::run(&folder.manifest()?, &folder.diagnostics()?)
}

fn of_assessment(folder: &Path) -> Result<Files> {
    let assessment = files::read_json(&folder.join(ASSESSMENT), SCHEMA_VERSION)?;
    let pictures = Some(folder.join(PICTURES)).filter(|path| path.exists());
    let pictures = pictures.map(|path| files::read_json(&path, SCHEMA_VERSION));
    paper::assessment(&assessment, pictures.transpose()?.as_ref())
}

struct Export {
    folder: PathBuf,
    index: String,
}

impl Export {
    /// Takes a folder that is new, empty or an earlier export, and removes that export.
    fn replace(folder: PathBuf) -> Result<Self> {
        fs_err::create_dir_all(&folder)?;
        ensure!(
            folder.join(INDEX).exists() || fs_err::read_dir(&folder)?.next().is_none(),
            "`{}` holds other files; choose a new folder with `--out`",
            folder.display()
        );
        remove_export(&folder)?;
        let index = String::new();
        Ok(Self { folder, index })
    }

    fn write(&mut self, within: &Path, new: Files) -> Result<()> {
        ensure!(
            is_plainly_relative(within),
            "the study is damaged: `{}` is no place for a run",
            within.display()
        );
        for name in new.keys() {
            let path = self.folder.join(within).join(name);
            ensure!(
                !path.exists(),
                "`{}` is not from an earlier export; move it, or choose a new folder with `--out`",
                path.display()
            );
            self.index += &format!("{}\0", within.join(name).display());
        }
        files::write(&self.folder.join(INDEX), &self.index)?;
        for (name, content) in new {
            let path = self.folder.join(within).join(name);
            fs_err::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            files::write(&path, content)?;
        }
        Ok(())
    }
}

//! From a finished folder to a folder of tables, figures and methods for a paper.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_batteries::correlation::Correlator;
use randlab_input::{Input, Origin};
use randlab_report::paper::{self, Files};
use randlab_schema::diagnostics::Correlation;
use randlab_schema::extraction::Extraction;
use randlab_schema::{Manifest, SCHEMA_VERSION};
use randlab_system::files::{self, is_plainly_relative};
use randlab_system::{Cancel, Monitor};

use crate::assess::{ASSESSMENT, PICTURES};
use crate::exported::{INDEX, PAPER, remove_export};
use crate::extract::record_path;
use crate::request::Request;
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
        (of_run(folder, cancel)?, Vec::new())
    };
    cancel.check()?;
    let mut out = Export::replace(out.map_or_else(|| folder.join(PAPER), Path::to_owned))?;
    out.write(Path::new(""), own)?;
    for name in runs {
        cancel.check()?;
        let within = Path::new(paper::RUNS).join(&name);
        out.write(&within, of_run(&folder.join(name), cancel)?)?;
    }
    cancel.check()?;
    Ok(out.folder)
}

fn of_run(folder: &Path, cancel: &Cancel) -> Result<Files> {
    let folder = RunFolder::at(folder);
    let (manifest, mut diagnostics) = (folder.manifest()?, folder.diagnostics()?);
    let source = source_of(&folder);
    if let (Some(known), Some((origin, request))) = (&mut diagnostics.correlation, &source)
        && let Some(whole) = correlate_all(known, &manifest, origin, request, cancel)
    {
        (known.samples, known.by_lag) = (whole.samples, whole.by_lag);
    }
    let extraction = source.and_then(|(origin, _)| match origin {
        Origin::Path(path) => files::read_json(&record_path(&path), SCHEMA_VERSION).ok(),
        _ => None,
    });
    let made_input = |it: &Extraction| it.output_sha256.as_ref() == Some(&manifest.input.sha256);
    paper::run(
        &manifest,
        &diagnostics,
        extraction.filter(made_input).as_ref(),
    )
}

/// The file or store that a run read, if it can be read again, and how it was read.
fn source_of(folder: &RunFolder) -> Option<(Origin, Request)> {
    let invocation = folder.plan().ok()?.invocation;
    let request = invocation.request?;
    let origin = match request.inputs.as_slice() {
        [Origin::Path(path)] => {
            Origin::Path(Some(invocation.working_directory.join(path)).filter(|it| it.is_file())?)
        }
        [store @ Origin::Store(_)] => store.clone(),
        _ => return None,
    };
    Some((origin, request))
}

/// A run does not let its autocorrelation slow down a quick suite, but a paper's is of all that was
/// tested. None if the `known` one is that already, or the input is no longer what it was.
fn correlate_all(
    known: &Correlation,
    manifest: &Manifest,
    origin: &Origin,
    request: &Request,
    cancel: &Cancel,
) -> Option<Correlation> {
    let tested = manifest.results.iter().map(|it| it.consumed_bits).max()?;
    let mut left = Some(tested / 8).filter(|bytes| bytes / 8 > known.samples as u64 / 64)?;
    let quiet = Monitor::new(cancel.clone(), drop);
    let mut input = Input::open(origin, &request.decoding, request.asked(), &quiet).ok()?;
    let mut correlator = Correlator::default();
    let read = input.read(manifest.input.bytes, |bytes, _| {
        let taken = left.min(bytes.len() as u64);
        correlator.feed(&bytes[..taken as usize]);
        left -= taken;
        Ok(())
    });
    let read = read.and_then(|()| input.record()).ok()?;
    (correlator.finish()).filter(|_| read.record.sha256 == manifest.input.sha256)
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

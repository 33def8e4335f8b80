//! What the command and the library both make of a finished folder.

use std::path::Path;

use anyhow::Result;
use randlab_core::assess::ASSESSMENT;
use randlab_core::run::RunFolder;
use randlab_core::study::StudyFolder;
use randlab_report as report;
use randlab_schema::SCHEMA_VERSION;
use randlab_schema::assessment::Assessment;
use randlab_system::files;

/// The assessment in `folder`, if that holds one and no run.
pub fn assessment(folder: &Path) -> Result<Option<Assessment>> {
    let file = folder.join(ASSESSMENT);
    let is_there = file.exists() && !RunFolder::at(folder).holds_run();
    is_there
        .then(|| files::read_json(&file, SCHEMA_VERSION))
        .transpose()
}

/// What the command printed of the run, study or assessment in `folder`.
pub fn table(folder: &Path, verbose: bool) -> Result<String> {
    let (study, run) = (StudyFolder::at(folder), RunFolder::at(folder));
    Ok(match assessment(folder)? {
        _ if study.is_taken() => report::study::terminal(&study.current_summary()?),
        Some(assessment) => report::assessment::terminal(&assessment),
        None => report::terminal(&run.manifest()?, &run.diagnostics()?, verbose),
    })
}

//! What the command and the library both make of a finished folder.

use std::path::Path;

use anyhow::Result;
use randlab_core::assess::ASSESSMENT;
use randlab_core::run::RunFolder;
use randlab_core::study::StudyFolder;
use randlab_report as report;
use randlab_schema::SCHEMA_VERSION;
use randlab_system::files;

/// What the command printed of the run, study or assessment in `folder`.
pub fn table(folder: &Path, verbose: bool) -> Result<String> {
    let (study, run, assessment) = (
        StudyFolder::at(folder),
        RunFolder::at(folder),
        folder.join(ASSESSMENT),
    );
    Ok(if study.is_taken() {
        report::study::terminal(&study.current_summary()?)
    } else if assessment.exists() && !run.holds_run() {
        report::assessment::terminal(&files::read_json(&assessment, SCHEMA_VERSION)?)
    } else {
        report::terminal(&run.manifest()?, &run.diagnostics()?, verbose)
    })
}

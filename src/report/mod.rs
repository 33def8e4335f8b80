//! Everything that renders a run. All but [`survey`] work from the manifest and the diagnostics.

mod summary;
pub mod table;

use std::io::Read;
use std::path::Path;

use randlab_schema::diagnostics::{Diagnostics, Survey};
use randlab_schema::{InputRecord, Manifest};
pub use summary::{csv, summary};
use table::{Cell, Table};

/// Describes the start of the packed stream in the file `input`.
pub fn survey(input: &Path, record: &InputRecord, look_for_faults: bool) -> anyhow::Result<Survey> {
    let mut start = Vec::new();
    fs_err::File::open(input)?
        .take((record.bits / 8).min(1 << 20))
        .read_to_end(&mut start)?;
    Ok(randlab_batteries::survey::survey(
        &start,
        record.bit_width,
        look_for_faults,
    ))
}

/// What is wrong with the data, in plain sentences.
pub fn findings(survey: &Survey) -> Vec<String> {
    let values = survey
        .byte_counts
        .iter()
        .filter(|&&count| count > 0)
        .count();
    let constant = values == 1 && survey.bytes > 8;
    constant
        .then(|| "Every byte is the same.".to_owned())
        .into_iter()
        .collect()
}

fn suites(manifest: &Manifest) -> Table {
    let rows = manifest.results.iter().map(|result| {
        let skip = result.skip.iter().map(|skip| skip.message.clone());
        let notes: Vec<_> = skip.chain(result.errors.clone()).collect();
        [
            Cell::text(result.suite),
            Cell::verdict(result.verdict),
            Cell::graded(result.status, result.status),
            Cell::text(notes.join("; ")),
        ]
    });
    Table::new(["Suite", "Verdict", "Status", "Notes"], rows)
}

/// `report.html`.
pub fn html(manifest: &Manifest, _: &Diagnostics) -> String {
    maud::html! { (maud::DOCTYPE) meta charset="utf-8"; h1 { (manifest.judgement.headline) } (suites(manifest).html()) }.into_string()
}

/// What `run` prints when it is done.
pub fn terminal(manifest: &Manifest, _: &Diagnostics, _verbose: bool) -> String {
    format!(
        "{}: {}\n\n{}",
        manifest.verdict,
        manifest.judgement.headline,
        suites(manifest).terminal()
    )
}

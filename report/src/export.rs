//! The table of a run for a document or a paper.

use randlab_schema::Manifest;

use super::overview;
use super::table::{Table, markdown_text};

fn suites(manifest: &Manifest) -> Table {
    overview::suites(manifest, overview::engine_and_version)
}

pub fn markdown(manifest: &Manifest) -> String {
    let judgement = &manifest.judgement;
    let list = |title: &str, lines: &[String]| {
        let item = |line: &String| format!("- {}\n", markdown_text(line));
        let items: String = lines.iter().map(item).collect();
        (!items.is_empty()).then(|| format!("### {title}\n\n{items}"))
    };
    let table = |title: &str, table: Table| {
        (!table.is_empty()).then(|| format!("### {title}\n\n{}", table.markdown()))
    };
    let provenance =
        overview::provenance(manifest).map(|(label, value)| format!("{label}: {value}"));
    let parts = [
        Some(format!(
            "## Verdict: {}\n\n{}\n",
            manifest.verdict,
            markdown_text(&judgement.headline)
        )),
        list("What is wrong", &judgement.findings),
        table("Evidence", overview::reasons(judgement)),
        table("Suites", suites(manifest)),
        overview::footnote(manifest).map(|note| markdown_text(&note) + "\n"),
        list("Notes", &judgement.notes),
        list("Not tested", &judgement.not_tested),
        list("Warnings", &super::summary::warnings(manifest)),
        list("To reproduce this run", &provenance),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    parts.join("\n")
}

/// A table across the page, whose caption has the verdict, and names the suites that are not in it.
pub fn latex(manifest: &Manifest) -> String {
    let skipped = (manifest.results.iter()).filter(|result| result.skip.is_some());
    let skipped: Vec<_> = skipped.map(|result| result.suite.as_str()).collect();
    let caption = [
        Some(format!(
            "Tests of {} by randlab {}.",
            manifest.input.path, manifest.randlab_version
        )),
        Some(format!(
            "Verdict: {}. {}",
            manifest.verdict, manifest.judgement.headline
        )),
        (!skipped.is_empty()).then(|| format!("Not run: {}.", skipped.join(", "))),
        overview::footnote(manifest),
    ];
    let caption: Vec<_> = caption.into_iter().flatten().collect();
    let provenance = overview::provenance(manifest)
        .map(|(label, value)| format!("% {label}: {}\n", value.replace(char::is_control, " ")));
    provenance.concat() + &crate::latex::table(&suites(manifest), &caption.join(" "), "")
}

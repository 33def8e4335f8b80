//! `randlab report`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use clap_complete::ArgValueCompleter;

use super::inputs::run_candidates;
use crate::{report, reports, ui};
use randlab_core::run::RunFolder;
use randlab_core::run::folder::REPORT;
use randlab_core::study::StudyFolder;
use randlab_system::Cancel;

const EXAMPLES: &str = "\
Examples:
  randlab report results/chip7 --open
  randlab report results/chip7 --format paper --out article/randlab
  randlab report results/chip7 --format latex > table.tex
  randlab report results/chip7 --format junit --out randlab.xml";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Format {
    /// The page, written to `report.html` in the run's folder
    Html,
    /// What `run` or `assess` printed
    Table,
    /// The verdict and the table, for a document
    Markdown,
    /// A row for each suite, as LaTeX
    Latex,
    /// Tables, figures and methods of a run, a study or an assessment, written to `paper/` in its folder
    Paper,
    /// A test case for each suite, or each run of a study, for a CI system
    Junit,
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportArgs {
    /// A run's folder, or a store's name for its latest run
    #[arg(value_name = "RUN", add = ArgValueCompleter::new(run_candidates))]
    run: PathBuf,

    #[arg(long, default_value = "html", ignore_case = true)]
    format: Format,

    /// Write to this file instead of `report.html` or standard output; for `paper`, to this folder
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    out: Option<PathBuf>,

    /// Open the page in a browser
    #[arg(long)]
    open: bool,

    /// With `--format table`, show every test's statistic and counts
    #[arg(short, long)]
    verbose: bool,
}

impl ReportArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let is_page = self.format == Format::Html;
        ensure!(
            is_page || !self.open,
            "`--open` goes only with `--format html`"
        );
        let is_study = StudyFolder::at(&self.run).is_taken();
        ensure!(
            matches!(self.format, Format::Paper | Format::Table | Format::Junit) || !is_study,
            "`{0}` is a study; name one of the runs in it, or use `randlab compare {0}` or `--format table`, `junit` or `paper`",
            self.run.display()
        );
        let folder = match is_study {
            true => RunFolder::at(&self.run),
            false => RunFolder::named(&self.run, &ui::monitor(&Default::default()))?,
        };
        let manifest = || folder.manifest();
        let text = match self.format {
            Format::Html => report::html(&manifest()?, &folder.diagnostics()?),
            Format::Table => reports::table(folder.path(), self.verbose)?,
            Format::Markdown => report::markdown(&manifest()?),
            Format::Latex => report::latex(&manifest()?),
            Format::Junit if is_study => {
                report::study_junit(&StudyFolder::at(&self.run).current_summary()?)
            }
            Format::Junit => report::junit(&manifest()?),
            Format::Paper => {
                let out = randlab_core::paper::export(folder.path(), self.out.as_deref(), cancel)?;
                return Ok(ui::print(ui::printable(out.display()) + "\n")?);
            }
        };
        let out = (self.out).or_else(|| is_page.then(|| folder.path().join(REPORT)));
        super::deliver(&text, out.as_deref())?;
        let Some(out) = out.filter(|out| out.is_file()) else {
            return Ok(());
        };
        ui::print(ui::printable(out.display()) + "\n")?;
        if self.open {
            // A relative path could be read as an option or an address.
            open::that(std::path::absolute(&out)?).with_context(|| {
                format!(
                    "no browser could be started; open `{}` yourself",
                    out.display()
                )
            })?;
        }
        Ok(())
    }
}

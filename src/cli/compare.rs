//! `randlab compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use randlab_supervisor::Cancel;

use crate::compare::{Comparison, Reader, digest};
use crate::run::RunFolder;
use crate::study::{StudyFolder, distinct_names};
use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab compare results/cold results/hot
  randlab compare study --format latex > table.tex
  randlab compare study results/reference --format html --out comparison.html";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Markdown,
    Latex,
    /// One page, with plots
    Html,
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompareArgs {
    /// A run's folder, a study's folder for all its runs, or a store's name for its latest run
    #[arg(value_name = "RUN", required = true, value_hint = ValueHint::DirPath)]
    runs: Vec<PathBuf>,

    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,

    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
}

impl CompareArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let (labels, folders): (Vec<PathBuf>, Vec<RunFolder>) = self.folders()?.into_iter().unzip();
        let names = distinct_names(
            &labels.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
            Path::file_name,
        );
        let read = |(name, folder): (String, RunFolder)| {
            cancel.check()?;
            Ok((name, digest(&folder.manifest()?)))
        };
        let comparison = Comparison(
            names
                .into_iter()
                .zip(folders)
                .map(read)
                .collect::<Result<_>>()?,
        );
        comparison.warnings().into_iter().for_each(ui::warn);
        let text = match self.format {
            Format::Table => comparison.table(Reader::Person).terminal(),
            Format::Csv => comparison.table(Reader::Program).csv()?,
            Format::Markdown => comparison.table(Reader::Person).markdown(),
            Format::Latex => comparison.table(Reader::Person).latex(),
            Format::Html => comparison.html(),
        };
        match &self.out {
            Some(out) => files::write(out, anstream::adapter::strip_str(&text).to_string()),
            None => Ok(ui::print(text)?),
        }
    }

    /// Each run, with the path or name by which the user knows it.
    fn folders(&self) -> Result<Vec<(PathBuf, RunFolder)>> {
        let mut folders = Vec::new();
        for named in &self.runs {
            let study = StudyFolder::at(named);
            if !study.is_taken() {
                folders.push((named.clone(), RunFolder::named(named)?));
                continue;
            }
            for run in study.runs()? {
                if run.is_taken() {
                    folders.push((run.path().to_owned(), run));
                } else {
                    ui::warn(format!(
                        "`{}` is left out: its input was not tested",
                        run.path().display()
                    ));
                }
            }
        }
        Ok(folders)
    }
}

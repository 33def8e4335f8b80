//! `randlab compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use clap_complete::ArgValueCompleter;
use randlab_schema::Digest;
use randlab_system::Cancel;

use super::inputs::run_candidates;
use crate::compare::{Comparison, Reader, assessment_digest, digest};
use crate::{reports, ui};
use randlab_core::run::RunFolder;
use randlab_core::study::{StudyFolder, distinct_names};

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
    /// A run's or an assessment's folder, a study's folder for all its runs, or a store's name for its latest run
    #[arg(value_name = "RUN", required = true, add = ArgValueCompleter::new(run_candidates))]
    runs: Vec<PathBuf>,

    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,

    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
}

impl CompareArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let (labels, digests): (Vec<PathBuf>, Vec<Digest>) = self.read(cancel)?.into_iter().unzip();
        let labels: Vec<&Path> = labels.iter().map(PathBuf::as_path).collect();
        let names = distinct_names(&labels, Path::file_name);
        let comparison = Comparison(names.into_iter().zip(digests).collect());
        comparison.warnings().into_iter().for_each(ui::warn);
        let text = match self.format {
            Format::Table => comparison.table(Reader::Person).terminal(),
            Format::Csv => comparison.table(Reader::Program).csv()?,
            Format::Markdown => comparison.table(Reader::Person).markdown(),
            Format::Latex => comparison.latex(),
            Format::Html => comparison.html(),
        };
        super::deliver(&text, self.out.as_deref())
    }

    /// Each run, with the path or name by which the user knows it.
    fn read(&self, cancel: &Cancel) -> Result<Vec<(PathBuf, Digest)>> {
        let mut runs = Vec::new();
        for named in &self.runs {
            cancel.check()?;
            if let Some(assessment) = reports::assessment(named)? {
                runs.extend(assessment_digest(&assessment).map(|digest| (named.clone(), digest)));
                continue;
            }
            let study = StudyFolder::at(named);
            if !study.is_taken() {
                runs.push((
                    named.clone(),
                    digest(
                        &RunFolder::named(named, &ui::monitor(&Default::default()))?.manifest()?,
                    ),
                ));
                continue;
            }
            for run in study.current_summary()?.runs {
                let path = named.join(run.judged.name);
                match run.alone {
                    Some(digest) => runs.push((path, digest)),
                    None => ui::warn(format!(
                        "`{}` is left out, since its input was not tested: {}",
                        path.display(),
                        run.error.unwrap_or_default()
                    )),
                }
            }
        }
        Ok(runs)
    }
}

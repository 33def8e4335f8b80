//! From the tasks' results to the verdict and the files of a run.

use std::io::Read;

use anyhow::Result;
use randlab_adapters::search::{self, Description, Search};
use randlab_adapters::{SuiteOutcome, Supply};
use randlab_batteries::signal;
use randlab_input::{Recorded, Unpacker, fault};
use randlab_report as report;
use randlab_schema::diagnostics::{Correlation, Diagnostics, SuiteDiagnostics};
use randlab_schema::{
    Coverage, Ending, EngineKind, InputRecord, Manifest, SCHEMA_VERSION, SuiteResult, Summary,
    ValueKind,
};
use randlab_system::files;
use randlab_verdict::{self as verdict, Context, SearchOutcome};

use super::folder::{DIAGNOSTICS, MANIFEST, REPORT, RESULT_FILES, SUMMARY, TABLE};
use super::raw_noise::point_to_assess;
use super::state::{Losses, Run};
use crate::error::refuse_if_changed;

/// A run with its verdict.
pub struct Finished {
    pub manifest: Manifest,
    pub diagnostics: Diagnostics,
    pub summary: Summary,
}

impl Run {
    /// Judges what is on disk and writes the run's files. A task that left no results is an error.
    pub fn finish(&self, losses: &Losses, mut interrupted: bool) -> Result<Finished> {
        if self.is_finished && self.between.get().is_none() {
            let folder = &self.folder;
            return Ok(Finished {
                manifest: folder.manifest()?,
                diagnostics: folder.diagnostics()?,
                summary: folder.summary()?,
            });
        }
        let file = &self.file;
        let mut outcomes = self.outcomes(losses);
        let (mut input, after_stored) = self.input_read(&mut outcomes, &mut interrupted)?;
        let between = self.between.get().cloned().unwrap_or_default();
        input.errors.extend(between.errors);
        let mut context = Context {
            roles: randlab_adapters::role,
            input_errors: &input.errors,
            input_end: input.end.clone(),
            search: SearchOutcome::default(),
        };
        let described = self.describe(&input.record, &after_stored, &outcomes, &context);
        let ((survey, correlation), mut search) = described.unwrap_or_else(|error| {
            // The pictures are not worth losing a verdict for.
            let line = format!("the data itself was not pictured or searched: {error}");
            context.search.not_tested = Some(line);
            Default::default()
        });
        let found = (outcomes.iter_mut()).map(|it| (&mut it.findings, &mut it.figures));
        for (findings, figures) in found.chain([(&mut search.findings, &mut search.figures)]) {
            search::in_hertz(findings, figures, &input.record);
        }
        (context.search.evidence, context.search.findings) = (search.evidence, search.findings);
        // Where `deep` has seen the values, it has counted them too.
        let has_deep = outcomes.iter().any(|each| search::is_made_by(&each.result));
        if !(has_deep && input.record.model().is_some()) {
            let (range_evidence, range_finding) = randlab_adapters::range::test(&input.record);
            context.search.evidence.extend(range_evidence);
            context.search.findings.splice(..0, range_finding);
        }
        context.search.between_streams = between.evidence;
        context.search.findings.splice(..0, between.finding);
        let (mut fault_survey, mut fault_picture) = (None, None);
        let figures = outcomes.iter_mut().map(|outcome| &mut outcome.figures);
        for figures in figures.chain([&mut search.figures]) {
            fault_survey = fault_survey.or(figures.fault_survey.take());
            fault_picture = fault_picture.or(figures.fault_picture.take());
        }
        let survey = fault_survey.unwrap_or(survey);
        if randlab_input::information(&input.record)
            .is_some_and(|bits| bits < verdict::LEAST_BITS as f64)
        {
            let why = "so few values of this law hold too little information to show a fault";
            for outcome in &mut outcomes {
                outcome
                    .inconclusive_reason
                    .get_or_insert_with(|| why.to_owned());
            }
        }
        let (verdict, mut judgement) = verdict::judge(&mut outcomes, &context);
        let steps = input.record.steps.iter();
        (judgement.notes).splice(..0, steps.filter_map(randlab_input::step_as_note));
        // Of all values, only those of a range can be assessed.
        let kind = input.record.model().map(|model| &model.kind);
        if let (Some(request), None | Some(ValueKind::Range(_))) = (&file.invocation.request, kind)
        {
            point_to_assess(verdict, &mut judgement, &survey, request);
        }

        let split = |SuiteOutcome {
                         result, figures, ..
                     }| {
            (
                SuiteDiagnostics {
                    suite: result.suite,
                    engine: result.engine.kind,
                    figures,
                },
                result,
            )
        };
        let (suites, results): (Vec<SuiteDiagnostics>, Vec<SuiteResult>) =
            outcomes.into_iter().map(split).unzip();
        let diagnostics = Diagnostics {
            schema_version: SCHEMA_VERSION,
            survey,
            fault_picture,
            correlation,
            suites,
        };
        let manifest = Manifest {
            schema_version: SCHEMA_VERSION,
            randlab_version: env!("CARGO_PKG_VERSION").to_owned(),
            command: file.invocation.command.clone(),
            started_at: file.invocation.started_at.clone(),
            profile: file.selection.profile,
            status: verdict::run_status(&results),
            verdict,
            judgement,
            input: input.record,
            input_end: Some(input.end),
            warnings: input.warnings,
            errors: input.errors,
            interrupted,
            results,
        };
        let raw = manifest
            .results
            .iter()
            .flat_map(|result| result.artifacts.iter().cloned());
        let artifacts = RESULT_FILES
            .into_iter()
            .rev()
            .map(String::from)
            .chain(raw)
            .collect();
        let summary = report::summary(&manifest, artifacts);

        let path = |name| self.folder.path().join(name);
        files::write(&path(DIAGNOSTICS), serde_json::to_vec(&diagnostics)?)?;
        files::write(&path(TABLE), report::csv(&manifest)?)?;
        files::write(&path(REPORT), report::html(&manifest, &diagnostics))?;
        files::write_json(&path(SUMMARY), &summary)?;
        files::write_json(&path(MANIFEST), &manifest)?;
        Ok(Finished {
            manifest,
            diagnostics,
            summary,
        })
    }

    /// As [`Self::finish`], for a study, which needs no more of a run than this.
    pub fn manifest(&self, losses: &Losses) -> Result<Manifest> {
        match self.is_finished && self.between.get().is_none() {
            true => self.folder.manifest(),
            false => Ok(self.finish(losses, false)?.manifest),
        }
    }

    /// Whether no task is pending, and the folder's files were made from these very results.
    pub(super) fn has_current_results(&self) -> bool {
        let key = |result: &SuiteResult| (result.suite, result.status, result.timings.clone());
        let is_current = |manifest: Manifest| {
            let outcomes = self.outcomes(&Losses::default());
            !manifest.interrupted
                && manifest.errors == self.input_heard().errors
                && (manifest.results.iter().map(key))
                    .eq(outcomes.iter().map(|outcome| key(&outcome.result)))
        };
        self.folder.has_results()
            && self.pending().next().is_none()
            && self.folder.manifest().is_ok_and(is_current)
    }

    /// The input as far as any task came.
    fn input_heard(&self) -> Recorded {
        let file = &self.file;
        let mut input = Recorded {
            record: file.input.clone(),
            end: file.input_end.clone(),
            warnings: file.warnings.clone(),
            errors: file.errors.clone(),
        };
        let records = file
            .plan
            .tasks
            .iter()
            .filter_map(|task| self.results_of(task));
        for record in records {
            if let Some(fed) = record.fed.filter(|fed| fed.bytes > input.record.bytes) {
                input.record = fed;
            }
            if let Some(end) = record.input_end.filter(|end| end.ending != Ending::Reached) {
                add_new(&mut input.errors, fault(&end));
                input.end = end;
            }
        }
        input
    }

    /// All that was read of the input, and the first of the bytes that were not stored.
    fn input_read(
        &self,
        outcomes: &mut [SuiteOutcome],
        interrupted: &mut bool,
    ) -> Result<(Recorded, Vec<u8>)> {
        let (mut input, fed) = (self.input_heard(), self.feed.finish()?);
        if let Some(read) = fed.recorded {
            refuse_if_changed(&read.end)?;
            add_new(&mut input.warnings, read.warnings);
            if fed.is_whole_file {
                *interrupted |= read.end.ending == Ending::Interrupted;
                add_new(&mut input.errors, read.errors);
                (input.record, input.end) = (read.record, read.end);
            }
        }
        input.end.bytes = input.record.bytes;
        if let Some(task) = self.file.plan.tasks.iter().find(|task| task.shared) {
            let tested = outcomes.iter().map(|each| each.result.consumed_bytes).max();
            // What was read ahead of the suites is no part of a capture that they left untested.
            let length = match task.request.supply {
                Supply::Bits(bits) => bits / 8,
                Supply::Endless => tested.unwrap_or(0),
            };
            for SuiteOutcome { result, .. } in outcomes {
                result.untested_remainder_bytes = length.saturating_sub(result.consumed_bytes);
            }
        }
        Ok((input, fed.after_stored))
    }

    /// Describes the data that was tested. If the evidence is unusual and `deep` has not had its
    /// say, it searches the start of that data for the cause.
    fn describe(
        &self,
        input: &InputRecord,
        after_stored: &[u8],
        outcomes: &[SuiteOutcome],
        context: &Context<'_>,
    ) -> std::io::Result<(Description, Search)> {
        let mut results = outcomes.iter().map(|outcome| &outcome.result);
        let tested = results.clone().map(|result| result.consumed_bits).max();
        let tested = tested.unwrap_or(0);
        let start = || self.stored().map(|stored| stored.chain(after_stored));
        let is_searched = results.any(search::is_made_by);
        let search = match !is_searched && verdict::is_unusual(outcomes, context.roles) {
            true => search::search(start()?, tested, input.bit_width)?,
            false => Search::default(),
        };
        let pictured = match verdict::coverage(outcomes, context) {
            Coverage::Incomplete => input.bits,
            _ => tested,
        };
        let results = outcomes.iter().map(|it| &it.result);
        let (survey, mut correlation) =
            search::survey(start()?, pictured, input.bit_width, results)?;
        if let Some(found) = correlation
            .as_mut()
            .filter(|_| input.sample_rate().is_some())
        {
            take_spectrum_of_samples(found, start()?.take(pictured / 8), input)?;
        }
        Ok(((survey, correlation), search))
    }

    /// One outcome for each selected suite and engine, in the order in which they are shown.
    fn outcomes(&self, losses: &Losses) -> Vec<SuiteOutcome> {
        let untested = |result: SuiteResult| {
            SuiteOutcome::from(SuiteResult {
                untested_remainder_bytes: self.file.input.bytes,
                ..result
            })
        };
        let mut outcomes: Vec<SuiteOutcome> = self
            .file
            .plan
            .skipped
            .iter()
            .cloned()
            .map(untested)
            .collect();
        for task in &self.file.plan.tasks {
            match self.results_of(task) {
                Some(record) => outcomes.extend(record.outcomes),
                None => outcomes.extend(task.engine_records().map(|engine| {
                    let mut result = SuiteResult::empty(task.suite(), engine);
                    result.add_error(format!(
                        "{}; `--resume` runs it again",
                        losses.cause(self, task)
                    ));
                    untested(result)
                })),
            }
        }
        outcomes.sort_by_key(|SuiteOutcome { result, .. }| {
            (result.suite, result.engine.kind == EngineKind::Builtin)
        });
        outcomes
    }
}

fn add_new(known: &mut Vec<String>, lines: impl IntoIterator<Item = String>) {
    let news = Vec::from_iter(lines.into_iter().filter(|line| !known.contains(line)));
    known.extend(news);
}

/// A frequency is one of the samples. Among their bits, a tone shows beside multiples of the rate.
fn take_spectrum_of_samples(
    found: &mut Correlation,
    packed: impl Read,
    input: &InputRecord,
) -> std::io::Result<()> {
    const SAMPLES: u64 = 1 << 18;
    if let width @ ..=u64::BITS = input.bit_width {
        let mut bytes = Vec::new();
        (packed.take(SAMPLES / 8 * u64::from(width))).read_to_end(&mut bytes)?;
        let samples = Unpacker::new(width, 0).unpack(&bytes);
        let theirs = signal::describe(&samples, width, input.is_signed()).correlation;
        (found.spectrum, found.segments) = (theirs.spectrum, theirs.segments);
        (found.line, found.spectrum_is_of_samples) = (theirs.line, true);
    }
    Ok(())
}

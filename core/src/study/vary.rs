//! `--vary`: a run for each combination of values, in rounds of growing length.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use randlab_input::Origin;
use randlab_report::compare;
use randlab_schema::text::{binary_size, counted, grouped};
use randlab_schema::{Coverage, StudyRun, StudySummary, Varied, Verdict};
use randlab_system::shell;

use super::folder::StudyFolder;
use super::members::{Member, distinct_names};
use super::runs::Record;
use super::summary;
use crate::error::{Classify, Error};
use crate::executor::{self, Dispatched};
use crate::request::{MOST_COMBINATIONS, Request};
use crate::run::{IfTaken, Pending, RunFolder, Setup};

const FIRST_ROUND_BYTES: u64 = 1 << 20;

/// Each round starts its generators again, so at this growth a seventh of the work is repeated.
const GROWTH: u64 = 8;

/// How far survivors are tested without `--bytes`: as far as `deep` tests any generator.
const USUAL_BYTES: u64 = 1 << 30;

/// A run that has begun holds its generator open, with a few file descriptors.
const MOST_OPEN: usize = 32;

/// Each combination's member and values. The last name varies fastest.
fn combinations(request: &Request) -> Result<(Vec<Member>, Vec<Vec<String>>)> {
    let [Origin::Generator(command)] = request.inputs.as_slice() else {
        bail!("`--vary` needs one input, a `--generator` with `{{NAME}}` where the value goes");
    };
    ensure!(
        request.seeds.is_empty() && !request.streams && request.choices.limits.time.is_none(),
        "`--vary` does not go with `--seeds`, `--streams` or `--for`; vary the seed as any other name, and give `--bytes`"
    );
    let mut all = vec![Vec::new()];
    for (at, Varied { name, values }) in request.vary.iter().enumerate() {
        ensure!(
            shell::has_placeholder(command, name),
            "`--vary {name}=...` needs `{{{name}}}` in `--generator`"
        );
        ensure!(
            request.vary[..at].iter().all(|other| other.name != *name),
            "`--vary` names `{name}` twice"
        );
        ensure!(
            all.len() * values.len() <= MOST_COMBINATIONS,
            "`--vary` takes at most {} combinations",
            grouped(MOST_COMBINATIONS as u64)
        );
        let longer = |earlier: &Vec<String>| {
            Vec::from_iter(
                values
                    .iter()
                    .map(|value| [&earlier[..], std::slice::from_ref(value)].concat()),
            )
        };
        all = all.iter().flat_map(longer).collect();
    }
    let pairs = |values: &[String], by: &str, between: &str| {
        let pairs = request
            .vary
            .iter()
            .zip(values)
            .map(|(it, value)| format!("{}{by}{value}", it.name));
        Vec::from_iter(pairs).join(between)
    };
    let labels = Vec::from_iter(
        all.iter()
            .map(|values| pairs(values, "-", "_").replace('/', "_")),
    );
    let names = distinct_names(
        &Vec::from_iter(labels.iter().map(Path::new)),
        Path::file_name,
    );
    let member = |(name, values): (String, &Vec<String>)| {
        let named = request
            .vary
            .iter()
            .zip(values)
            .map(|(it, value)| (&*it.name, &**value));
        let origin = Origin::Generator(shell::fill(command, &Vec::from_iter(named))?);
        Ok(Member {
            name,
            shown: pairs(values, "=", " "),
            origin,
            column: None,
        })
    };
    let members = names.into_iter().zip(&all).map(member);
    Ok((members.collect::<Result<_>>()?, all))
}

/// Runs the search, and gives its ranking as of the last whole round. None if Slurm went silent.
pub fn search(setup: &Setup<'_>, folder: &StudyFolder) -> Result<Option<StudySummary>> {
    let (members, values) = combinations(setup.request).classify(Error::Request)?;
    if let Some(Origin::Generator(command)) = members.first().map(|it| &it.origin) {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(char::is_alphanumeric);
        let name = |word: &str| Some(word.strip_prefix('{')?.strip_suffix('}')?.to_owned());
        for name in command
            .split([' ', '='])
            .filter_map(name)
            .filter(|it| is_name(it))
        {
            (setup.monitor).warn(format!(
                "no `--vary` names `{name}`, so `{{{name}}}` is left as it is"
            ));
        }
    }
    let mut record = Record::check(setup, &members, folder)?;
    let run_folder = |member: &Member| RunFolder::at(folder.path().join(&member.name));
    let finished = |member: &Member| {
        let manifest = run_folder(member)
            .manifest()
            .ok()
            .filter(|_| setup.if_taken == IfTaken::Resume);
        let whole = manifest.filter(|it| it.verdict != Verdict::Inconclusive);
        whole.map(|manifest| summary::row(member, Ok(compare::digest(&manifest))))
    };
    let mut rows = Vec::from_iter(members.iter().map(finished));
    let last = setup.planner.selection.limits.bytes.unwrap_or(USUAL_BYTES);
    let (mut length, mut ranking) = (FIRST_ROUND_BYTES, None);
    loop {
        // A round that is nearly as long as the last would be wasted.
        length = if length > last / 4 { last } else { length };
        let is_due = |&at: &usize| match rows[at].as_ref().map(|row| &row.alone) {
            None => true,
            Some(Some(run)) if run.verdict != Verdict::Fail => {
                let asked = run_folder(&members[at])
                    .plan()
                    .map(|plan| plan.selection.limits.bytes);
                // A generator that broke, or has no more, would do the same again.
                let has_broken = run_folder(&members[at])
                    .manifest()
                    .is_ok_and(|it| !it.errors.is_empty());
                !has_broken && asked.is_ok_and(|asked| asked < Some(length))
            }
            Some(_) => false,
        };
        let due = Vec::from_iter((0..members.len()).filter(is_due));
        if !due.is_empty() {
            setup.monitor.note(format!(
                "testing {} to {}",
                counted(due.len() as u64, "combination"),
                binary_size(length)
            ));
        }
        let (mut request, mut selection) = (setup.request.clone(), setup.planner.selection.clone());
        (request.choices.limits.bytes, request.vary) = (Some(length), Vec::new());
        selection.limits = request.choices.limits;
        let round = Setup {
            if_taken: IfTaken::Replace,
            // A round is started again, so thousands of saved states would only fill the disk.
            is_temporary: true,
            ..setup.for_request(&request, selection)?
        };
        let at_once = if request.is_for_slurm() {
            usize::MAX
        } else {
            MOST_OPEN.max(request.threads())
        };
        for batch in due.chunks(at_once) {
            let mut runs = Vec::new();
            for member in batch.iter().map(|&at| &members[at]) {
                let run = member.begin(&round, run_folder(member));
                record.note(&run, &run_folder(member), folder, setup)?;
                runs.push(run);
            }
            let pending = runs
                .iter()
                .flatten()
                .flat_map(|run| run.pending())
                .collect();
            let label = |Pending { run, task }: Pending<'_>| {
                format!("{}/{}", run.folder.name(), task.suite())
            };
            let Dispatched::Ended(losses) =
                executor::dispatch(pending, folder.path(), &round, label)?
            else {
                return Ok(None);
            };
            for (&at, run) in batch.iter().zip(runs) {
                let manifest = run.and_then(|run| {
                    setup.monitor.cancel.check()?;
                    run.manifest(&losses)
                });
                let digest = manifest
                    .map(|it| compare::digest(&it))
                    .map_err(|error| format!("{error:#}"));
                rows[at] = Some(summary::row(&members[at], digest));
                run_folder(&members[at]).clear_scratch();
            }
            RunFolder::at(folder.path()).clear_scratch();
            if setup.monitor.cancel.is_requested() {
                return ranking.map_or_else(|| bail!("interrupted"), |ranking| Ok(Some(ranking)));
            }
        }
        if rows.iter().flatten().all(|row| row.alone.is_none()) {
            record.require_a_run()?;
        }
        let has_survivors = rows.iter().flatten().any(|row| {
            row.alone
                .as_ref()
                .is_some_and(|run| run.verdict != Verdict::Fail)
        });
        let is_over = length == last || !has_survivors;
        let summary = ranked(&rows, &values, &setup.request.vary, is_over);
        summary::write(&summary, folder)?;
        if is_over {
            return Ok(Some(summary));
        }
        (length, ranking) = (length.saturating_mul(GROWTH), Some(summary));
    }
}

/// The longest lasting first. Until the search `is_over`, none has passed.
fn ranked(
    rows: &[Option<StudyRun>],
    values: &[Vec<String>],
    varied: &[Varied],
    is_over: bool,
) -> StudySummary {
    let with_values = |(row, values): (&Option<StudyRun>, &Vec<String>)| {
        let mut row = StudyRun {
            values: values.clone(),
            ..row.clone()?
        };
        if !is_over && row.judged.verdict != Verdict::Fail {
            (row.judged.verdict, row.judged.coverage) =
                (Verdict::Inconclusive, Coverage::Incomplete);
        }
        Some(row)
    };
    let mut rows = Vec::from_iter(rows.iter().zip(values).filter_map(with_values));
    rows.sort_by_key(|row| {
        let has_lasted = |verdict| matches!(verdict, Verdict::Pass | Verdict::Suspect);
        let lasted = row.alone.as_ref().map(|run| {
            (
                has_lasted(run.verdict),
                row.failed_at_bytes,
                run.verdict == Verdict::Pass,
                // Among those that broke off.
                run.input.bytes * u64::from(run.verdict == Verdict::Inconclusive),
            )
        });
        Reverse(lasted)
    });
    let subject = counted(rows.len() as u64, "combination");
    let mut study = StudySummary {
        varied: varied.to_vec(),
        ..summary::judge(rows, &subject)
    };
    // A run that fails stops there. Among many, chance may excuse it, but it has not lasted.
    for row in study
        .runs
        .iter_mut()
        .filter(|row| row.failed_at_bytes.is_some())
    {
        for verdict in [&mut row.judged.verdict, &mut study.verdict] {
            if *verdict == Verdict::Pass {
                *verdict = Verdict::Suspect;
            }
        }
    }
    if matches!(study.verdict, Verdict::Fail | Verdict::Suspect) {
        study.headline = randlab_report::study::longest_lasting(&study).unwrap_or(study.headline);
    }
    study
}

//! Begins the runs of a study, and judges them together.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use randlab_input::Origin;
use randlab_report::{compare, study as report};
use randlab_schema::{
    Coverage, Digest, SCHEMA_VERSION, StudiedRun, StudyRun, StudySummary, Verdict,
};
use randlab_system::{Unit, files};
use randlab_verdict as verdict;

use super::folder::{CSV, HTML, JSON, StudyFolder, StudyPlan};
use super::members::{self, Member};
use super::seeds;
use crate::error::{Classify, Error};
use crate::run::{IfTaken, Losses, Run, RunFolder, Setup};

/// A study whose runs have been begun.
pub struct Study {
    folder: StudyFolder,
    /// Each input's run, or why it has none.
    members: Vec<(Member, Result<Run>)>,
}

impl Study {
    /// Begins a run for each input. One that cannot be read does not stop the rest.
    pub fn begin(setup: &Setup<'_>, folder: StudyFolder) -> Result<Self> {
        let members = members::list(setup.request, folder.path()).classify(Error::Request)?;
        let is_missing = |member: &Member| matches!(&setup.request.locate(&member.origin), Origin::Path(path) if !path.exists());
        if members.iter().all(is_missing) {
            bail!(Error::Input(
                "none of the inputs exists; check their paths".to_owned()
            ));
        }
        let plan = StudyPlan {
            schema_version: SCHEMA_VERSION,
            invocation: setup
                .invocation
                .asking(setup.request, &setup.request.inputs),
            selection: setup.planner.selection.clone(),
            runs: members.iter().map(|member| member.name.clone()).collect(),
        };
        let is_resumed = setup.if_taken == IfTaken::Resume
            && (folder.is_taken() || RunFolder::at(folder.path()).is_taken());
        if is_resumed {
            require_same(&plan, &folder)?;
        }
        require_nothing_lost(setup, &members, &folder)?;
        let mut is_recorded = false;

        let step = setup
            .monitor
            .step("reading inputs", Unit::Items, Some(members.len() as u64));
        let mut study = Self {
            folder,
            members: Vec::new(),
        };
        for member in members {
            let folder = RunFolder::at(study.folder.path().join(&member.name));
            let run = match &member.origin {
                Origin::Reader(_) => seeds::open_interleaved(setup.request, setup.monitor)
                    .and_then(|input| setup.begin_on(input, folder.clone())),
                origin => setup.begin(origin, folder.clone()),
            };
            if let Err(error) = &run {
                let _ = fs_err::remove_dir(folder.path());
                if !setup.monitor.cancel.is_requested() {
                    setup.monitor.error(format!("{}: {error:#}", member.name));
                }
            }
            // An earlier study is touched only once an input of this one has been read.
            if run.is_ok() && !std::mem::replace(&mut is_recorded, true) && !is_resumed {
                study.folder.replace(&plan, &folder)?;
            }
            study.members.push((member, run));
            step.add(1);
            if setup.monitor.cancel.is_requested() {
                study.runs().for_each(|run| run.folder.clear_scratch());
                bail!("interrupted");
            }
        }
        ensure!(
            is_recorded,
            Error::Input("none of the inputs could be tested".to_owned())
        );
        Ok(study)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.members.iter().filter_map(|(_, run)| run.as_ref().ok())
    }

    /// Finishes every run, judges them together and writes the study's files.
    pub fn finish(&self, losses: &Losses) -> Result<StudySummary> {
        let digest = |run: &Result<Run>| match run {
            Ok(run) => run
                .manifest(losses)
                .map(|manifest| compare::digest(&manifest))
                .map_err(|error| format!("{error:#}")),
            Err(error) => Err(format!("{error:#}")),
        };
        let digests: Vec<Result<Digest, String>> =
            self.members.iter().map(|(_, run)| digest(run)).collect();
        let members = || self.members.iter().map(|(member, _)| member);
        let alone = members().zip(&digests).map(|(member, digest)| StudiedRun {
            name: member.name.clone(),
            verdict: digest
                .as_ref()
                .map_or(Verdict::Inconclusive, |digest| digest.verdict),
            coverage: digest
                .as_ref()
                .map_or(Coverage::Incomplete, |digest| digest.coverage),
            adjusted_log10_p: digest
                .as_ref()
                .ok()
                .and_then(|digest| digest.adjusted_log10_p),
        });
        let mut judgement = verdict::judge_study(&alone.collect::<Vec<_>>());
        let has_failed = |run: &StudiedRun| run.verdict == Verdict::Fail;
        if let (
            Some(Member {
                origin: Origin::Reader(_),
                ..
            }),
            [alone @ .., together],
        ) = (members().next_back(), judgement.runs.as_slice())
            && has_failed(together)
            && !alone.iter().any(has_failed)
        {
            judgement.notes.push("No seed's stream fails alone, yet they fail when interleaved. The streams are related to each other, so do not use them side by side, as in a parallel simulation.".to_owned());
        }

        let rows = members().zip(judgement.runs).zip(digests);
        let runs: Vec<StudyRun> = rows
            .map(|((member, judged), digest)| StudyRun {
                judged,
                input: member.shown.clone(),
                error: digest.as_ref().err().cloned(),
                alone: digest.ok(),
            })
            .collect();
        let summary = StudySummary {
            schema_version: SCHEMA_VERSION,
            verdict: judgement.verdict,
            headline: judgement.headline,
            notes: judgement.notes,
            not_tested: report::not_tested(&runs),
            identical: identical(&runs),
            runs,
        };
        let path = |name| self.folder.path().join(name);
        files::write(&path(CSV), report::csv(&summary)?)?;
        files::write(&path(HTML), report::html(&summary))?;
        files::write_json(&path(JSON), &summary)?;
        Ok(summary)
    }
}

fn require_same(plan: &StudyPlan, folder: &StudyFolder) -> Result<()> {
    let earlier = folder.plan()?;
    ensure!(
        earlier.runs == plan.runs,
        "cannot resume: the study in `{}` had other inputs; name the same ones, or start again with `--force`",
        folder.path().display()
    );
    Ok(())
}

/// Fails if the study would write over an input, or over a run without the user's consent.
fn require_nothing_lost(setup: &Setup<'_>, members: &[Member], folder: &StudyFolder) -> Result<()> {
    for member in members {
        setup.require_permission(&RunFolder::at(folder.path().join(&member.name)))?;
        ensure!(
            !matches!(&setup.request.locate(&member.origin), Origin::Path(input) if folder.would_overwrite(input)),
            "the study would write over its input `{}`; choose another `--out`",
            member.shown
        );
    }
    Ok(())
}

/// The names of runs that tested the very same bits, in groups.
fn identical(runs: &[StudyRun]) -> Vec<Vec<String>> {
    let mut by_content = BTreeMap::<(&str, u64), Vec<String>>::new();
    for run in runs {
        if let Some(Digest { input, .. }) = &run.alone {
            by_content
                .entry((&input.sha256, input.bits))
                .or_default()
                .push(run.judged.name.clone());
        }
    }
    by_content
        .into_values()
        .filter(|names| names.len() > 1)
        .collect()
}

//! Begins the runs of a study, and finishes them.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use randlab_input::Origin;
use randlab_report::compare;
use randlab_schema::text::counted;
use randlab_schema::{Digest, SCHEMA_VERSION, StudyRun, StudySummary, Verdict};
use randlab_system::Unit;
use strum::VariantNames;

use super::folder::{StudyFolder, StudyPlan};
use super::members::{self, Member};
use super::streams::{Mix, Provided, Related, StreamSet, in_parallel};
use super::summary;
use crate::error::{Classify, Error};
use crate::run::{IfTaken, Losses, Run, RunFolder, Setup};

/// A study whose runs have been begun.
pub struct Study<'a> {
    folder: StudyFolder,
    related: Option<Related<'a>>,
    threads: usize,
    is_resumed: bool,
    /// Each input's run, or why it has none.
    members: Vec<(Part, Member, Result<Run>)>,
}

/// What a member is to its study.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Input,
    Stream(usize),
    Mix(Mix),
}

impl<'a> Study<'a> {
    /// Begins a run for each input. One that cannot be read does not stop the rest.
    pub fn begin(
        setup: &'a Setup<'a>,
        provided: Option<&'a Provided>,
        folder: StudyFolder,
    ) -> Result<Self> {
        let (request, out) = (setup.request, folder.path());
        let set = StreamSet::of(request, provided, out, setup.monitor).classify(Error::Request)?;
        let related = set
            .map(|set| Related::read(set, setup, &RunFolder::at(out).scratch()))
            .transpose()?;
        let (parts, members): (Vec<Part>, Vec<Member>) = match &related {
            Some(related) => {
                let streams = related
                    .streams()
                    .into_iter()
                    .map(|(index, it)| (Part::Stream(index), it));
                streams
                    .chain(
                        related
                            .mixes()
                            .into_iter()
                            .map(|(mix, it)| (Part::Mix(mix), it)),
                    )
                    .unzip()
            }
            None => {
                let inputs = members::list(request, out).classify(Error::Request)?;
                inputs.into_iter().map(|it| (Part::Input, it)).unzip()
            }
        };
        let is_missing = |member: &Member| matches!(&request.locate(&member.origin), Origin::Path(path) if !path.exists());
        ensure!(
            !members.iter().all(is_missing),
            Error::Input("none of the inputs exists; check their paths".to_owned())
        );
        // Which of many streams broke may differ from one attempt to the next.
        let has_folder = |&(&part, _): &(&Part, &Member)| {
            !matches!(part, Part::Stream(_)) || !parts.contains(&Part::Mix(Mix::Joined))
        };
        let with_folders = Vec::from_iter(
            parts
                .iter()
                .zip(&members)
                .filter(has_folder)
                .map(|(_, it)| it.clone()),
        );
        let mut record = Record::check(setup, &with_folders, &folder)?;

        let step = setup
            .monitor
            .step("reading inputs", Unit::Items, Some(members.len() as u64));
        let mut study = Self {
            folder,
            related,
            threads: request.threads(),
            is_resumed: record.is_resumed,
            members: Vec::new(),
        };
        for (part, member) in parts.into_iter().zip(members) {
            let folder = RunFolder::at(study.folder.path().join(&member.name));
            let run = match (part, &study.related) {
                (Part::Stream(index), Some(related)) => {
                    related.begin_stream(index, &member, folder.clone())
                }
                (Part::Mix(mix), Some(related)) => related.begin_mix(mix, folder.clone()),
                _ => member.begin(setup, folder.clone()),
            };
            record.note(&run, &folder, &study.folder, setup)?;
            study.members.push((part, member, run));
            step.add(1);
            if setup.monitor.cancel.is_requested() {
                study.runs().for_each(|run| run.folder.clear_scratch());
                bail!("interrupted");
            }
        }
        record.require_a_run()?;
        Ok(study)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.members
            .iter()
            .filter_map(|(.., run)| run.as_ref().ok())
    }

    /// That of a run which could not be resumed, and which must not be dropped for that.
    fn earlier_failure(&self, member: &Member) -> Option<Digest> {
        let folder = RunFolder::at(self.folder.path().join(&member.name));
        let failure = folder.failure().filter(|_| self.is_resumed);
        failure.map(|manifest| compare::digest(&manifest))
    }

    /// Finishes every run, judges them together and writes the study's files.
    pub fn finish(&self, losses: &Losses) -> Result<StudySummary> {
        let row = |(part, member, run): &(Part, Member, Result<Run>)| {
            let manifest = run.as_ref().map(|run| run.manifest(losses));
            let digest = match manifest {
                Ok(Ok(manifest)) => Ok(compare::digest(&manifest)),
                Ok(Err(error)) => Err(format!("{error:#}")),
                Err(error) => (self.earlier_failure(member)).ok_or_else(|| format!("{error:#}")),
            };
            let (is_mix, row) = (matches!(part, Part::Mix(_)), summary::row(member, digest));
            // A test between the streams fails at no length of the mix.
            let mut suites = row.alone.iter().flat_map(|run| &run.suites);
            let has_length = !is_mix || suites.any(|it| it.verdict == Verdict::Fail);
            StudyRun {
                is_mix,
                failed_at_bytes: row.failed_at_bytes.filter(|_| has_length),
                ..row
            }
        };
        let (mixes, others): (Vec<_>, Vec<_>) = self
            .members
            .iter()
            .partition(|(part, ..)| matches!(part, Part::Mix(_)));
        let rows_of = |members: &[&(Part, Member, Result<Run>)]| {
            let some =
                |places: Range<usize>| Vec::from_iter(members[places].iter().map(|it| row(it)));
            // The few runs on many streams differ too much in length to be dealt out evenly.
            let is_short = self.threads > 1 && members.len() <= Mix::VARIANTS.len();
            let threads = if is_short {
                members.len().max(1)
            } else {
                self.threads
            };
            in_parallel(members.len(), threads, some).concat()
        };
        let mut rows = rows_of(&others);
        let Some(related) = self.related.as_ref().filter(|_| !mixes.is_empty()) else {
            let subject = counted(rows.len() as u64, "input");
            let summary = summary::judge(rows, &subject);
            return summary::write(&summary, &self.folder).map(|()| summary);
        };

        let tested = |index| {
            let at = others
                .iter()
                .position(|(part, ..)| *part == Part::Stream(index));
            at.and_then(|at| rows[at].alone.as_ref())
                .map_or(0, |run| run.input.bytes)
        };
        let compared = related.compare(tested)?;
        let mut findings = Vec::new();
        for (mix, between) in [Mix::Interleaved, Mix::Across]
            .into_iter()
            .zip(compared.weighed)
        {
            findings.extend(
                between
                    .finding
                    .clone()
                    .map(|finding| (mix.to_string(), finding)),
            );
            let run = mixes.iter().find(|(part, ..)| *part == Part::Mix(mix));
            if let Some((.., Ok(run))) = run {
                run.weigh_also(between);
            }
        }
        rows.extend(rows_of(&mixes));
        let subject = format!(
            "{} on {}",
            counted(rows.len() as u64, "run"),
            counted(compared.extent.count, "stream")
        );
        let mut summary = summary::judge(rows, &subject);
        let is_off = |name: &String| {
            let mut runs = summary.runs.iter().map(|run| &run.judged);
            runs.any(|run| {
                run.name == *name && matches!(run.verdict, Verdict::Fail | Verdict::Suspect)
            })
        };
        findings.retain(|(name, _)| is_off(name));
        summary.findings = findings.into_iter().map(|(_, finding)| finding).collect();
        let failed = Vec::from_iter(
            summary
                .runs
                .iter()
                .filter(|run| run.judged.verdict == Verdict::Fail),
        );
        if !failed.is_empty()
            && failed
                .iter()
                .all(|run| run.is_mix && run.judged.name != Mix::Joined.to_string())
        {
            summary.notes.push("No stream fails alone, yet they fail together. The streams are related to each other, so do not use them side by side, as in a parallel simulation. A mixed run counts its offsets in the mixed stream.".to_owned());
        }
        summary.notes.push(compared.note);
        summary.streams = Some(compared.extent);
        summary::write(&summary, &self.folder).map(|()| summary)
    }
}

/// A study's plan, which replaces an earlier study only once an input of this one has been read.
pub(super) struct Record {
    plan: StudyPlan,
    is_resumed: bool,
    is_saved: bool,
}

impl Record {
    /// Fails if the study would write over an input, over a run without the user's consent, or
    /// would resume a study of other inputs.
    pub fn check(setup: &Setup<'_>, members: &[Member], folder: &StudyFolder) -> Result<Self> {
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
        // A study of an earlier release has fewer mixes.
        let inputs = |runs: &[String]| {
            let is_input = |name: &&String| !Mix::VARIANTS.contains(&name.as_str());
            Vec::from_iter(runs.iter().filter(is_input).cloned())
        };
        ensure!(
            !is_resumed || inputs(&folder.plan()?.runs) == inputs(&plan.runs),
            "cannot resume: the study in `{}` had other inputs; name the same ones, or start again with `--force`",
            folder.path().display()
        );
        for member in members {
            setup.require_permission(&RunFolder::at(folder.path().join(&member.name)))?;
            ensure!(
                !matches!(&setup.request.locate(&member.origin), Origin::Path(input) if folder.would_overwrite(input)),
                "the study would write over its input `{}`; choose another `--out`",
                member.shown
            );
        }
        Ok(Self {
            plan,
            is_resumed,
            is_saved: false,
        })
    }

    /// Takes note of the attempt to begin a run in `folder`.
    pub fn note(
        &mut self,
        run: &Result<Run>,
        folder: &RunFolder,
        study: &StudyFolder,
        setup: &Setup<'_>,
    ) -> Result<()> {
        match run {
            Err(error) => {
                let _ = fs_err::remove_dir(folder.path());
                if !setup.monitor.cancel.is_requested() {
                    setup.monitor.error(format!("{}: {error:#}", folder.name()));
                }
                Ok(())
            }
            Ok(_) if std::mem::replace(&mut self.is_saved, true) => Ok(()),
            Ok(_) if self.is_resumed => study.extend(&self.plan),
            Ok(_) => study.replace(&self.plan, folder),
        }
    }

    pub fn require_a_run(&self) -> Result<()> {
        ensure!(
            self.is_saved,
            Error::Input("none of the inputs could be tested".to_owned())
        );
        Ok(())
    }
}

//! How much of each source in the zoo `deep` needs to fail it.

use std::collections::BTreeSet;

use anyhow::Result;
use randlab_deep::stats::{Stats, TestId};
use randlab_sources::zoo::{Layout, Member};

use super::run::{run, size};
use crate::markdown::table;

/// The runs on one source.
pub struct Measured {
    pub member: &'static Member,
    pub runs: Vec<Stats>,
}

impl Measured {
    /// One run for each of the seeds from 1 and each layout, of at most 2^`limit` bytes.
    pub fn new(
        member: &'static Member,
        seeds: u64,
        layouts: &[Layout],
        limit: u32,
    ) -> Result<Self> {
        let streams = (1..=seeds).flat_map(|seed| {
            layouts
                .iter()
                .map(move |&layout| member.stream(seed).written(layout))
        });
        let runs = streams
            .map(|stream| run(stream, 1 << limit))
            .collect::<Result<_>>()?;
        Ok(Self { member, runs })
    }

    /// Log2 of the bytes at which each run that failed did so.
    fn failures(&self) -> impl Iterator<Item = u32> {
        self.runs
            .iter()
            .filter_map(|run| run.failed_at_bytes.map(u64::ilog2))
    }

    /// Log2 of the bytes by which every run had failed.
    pub fn failed_by(&self) -> Option<u32> {
        self.failures()
            .max()
            .filter(|_| self.failures().count() == self.runs.len())
    }

    /// Whether no run of a sound source failed, or every run of a flawed one did by its target.
    /// A flawed source without a target is an open challenge.
    pub fn is_on_target(&self) -> bool {
        if self.member.sound {
            return self.failures().next().is_none();
        }
        let is_met = |target| self.failed_by().is_some_and(|size| size <= target);
        self.member.target.is_none_or(is_met)
    }

    /// What the first run found.
    pub fn finding(&self) -> Option<String> {
        Some(self.runs.first()?.causes.first()?.finding.sentence())
    }

    fn outcome(&self) -> String {
        match (self.failures().min(), self.failed_by()) {
            (None, _) => "passes".to_owned(),
            (Some(least), Some(most)) if least == most => size(most),
            (Some(least), Some(most)) => format!("{} to {}", size(least), size(most)),
            (Some(_), None) => format!("{} of {} runs", self.failures().count(), self.runs.len()),
        }
    }

    /// The tests that named the cause, or else had the least p-value.
    fn tests(&self) -> String {
        let test = |run: &Stats| -> Option<TestId> {
            run.failed_at_bytes?;
            let strongest = || Some(run.checkpoints.last()?.strongest?.0);
            run.causes
                .first()
                .map(|cause| cause.test)
                .or_else(strongest)
        };
        let tests: BTreeSet<_> = self.runs.iter().filter_map(test).collect();
        let tests: Vec<_> = tests.iter().map(|test| format!("`{test}`")).collect();
        tests.join(", ")
    }
}

/// The table, with PractRand's figures and the targets if any source has one, and a line of totals.
pub fn report(measured: &[Measured]) -> String {
    let compared = measured.iter().any(|each| each.member.target.is_some());
    let rows = measured.iter().map(|each| {
        let Member {
            name,
            practrand,
            target,
            sound,
            ..
        } = *each.member;
        let passes = if sound { "" } else { "passes" };
        let others = format!(
            " | {} | {}",
            practrand.map_or(passes.to_owned(), size),
            target.map_or(String::new(), size)
        );
        let others = if compared { &others[..] } else { "" };
        format!("`{name}` | {} | {}{others}", each.outcome(), each.tests())
    });
    let others = if compared {
        " | PractRand | Target"
    } else {
        ""
    };
    let table = table(&format!("Source | `deep` fails it at | Test{others}"), rows);

    let flawed = || measured.iter().filter(|each| !each.member.sound);
    let failed = flawed().filter(|each| each.failed_by().is_some()).count();
    let mut totals = format!(
        "Every run failed for {failed} of {} flawed sources",
        flawed().count()
    );
    if compared {
        let targeted = || flawed().filter(|each| each.member.target.is_some());
        let met = targeted().filter(|each| each.is_on_target()).count();
        totals += &format!(", and by its target for {met} of {}", targeted().count());
    }
    format!("{}\n{totals}.\n", table.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use randlab_sources::zoo::{self, LONG, MEMBERS};

    use super::*;

    #[test]
    fn sources_with_a_target_of_up_to_4_mib_meet_it_and_sound_ones_pass_there() {
        let quick =
            |member: &&Member| member.sound || member.target.is_some_and(|target| target <= 22);
        let members: Vec<_> = MEMBERS.iter().chain(LONG).filter(quick).collect();
        assert_eq!(members.len(), 23);
        for member in members {
            let measured = Measured::new(member, 1, &[Layout::LittleEndian], 22).unwrap();
            assert!(measured.is_on_target(), "{}", report(&[measured]));
        }
    }

    #[test]
    fn a_flawed_source_that_passes_misses_its_target() {
        let measure =
            |name| Measured::new(zoo::find(name).unwrap(), 2, &[Layout::BigEndian], 12).unwrap();
        let report = report(&[measure("lcg96_high32"), measure("mt19937")]);
        assert!(
            report.contains("| `lcg96_high32` | 1 KiB | `lattice` | passes | 64 KiB |"),
            "{report}"
        );
        assert!(
            report.contains("| `mt19937` | passes |  | passes | 1 MiB |"),
            "{report}"
        );
        assert!(report.ends_with("1 of 2 flawed sources, and by its target for 1 of 2.\n"));
    }
}

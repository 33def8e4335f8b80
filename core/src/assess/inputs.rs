//! Reads the data sets of an assessment, and finds what is wrong with them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use randlab_input::{Asked, Decoding, Input, Origin};
use randlab_schema::Format;
use randlab_schema::assessment::{Fact, Findings};
use randlab_schema::stats::entropy::RESTARTS;
use randlab_system::{Monitor, Unit};

use super::order::sort_naturally;
use super::request::AssessRequest;
use super::samples::{BLOCK, DataSet, bytes_of};
use crate::study::members;

/// Everything that a request names.
pub struct Data {
    /// At least one, all of one width, each with a name for its file in the submission.
    pub captures: Vec<(DataSet, String)>,
    /// The name of the restart data, and its rows one after another.
    pub restarts: Option<(String, Vec<u64>)>,
    /// A conditioner's output, a bit to a sample.
    pub conditioned: Option<DataSet>,
}

pub struct Reader<'a> {
    pub request: &'a AssessRequest,
    pub monitor: &'a Monitor,
    pub scratch: &'a Path,
    pub findings: &'a mut Findings,
}

impl Reader<'_> {
    /// `opened` stands for the first capture.
    pub fn read(&mut self, mut opened: Option<Input>, out: &Path) -> Result<Data> {
        let (request, decoding) = (self.request, self.request.decoding());
        let (asked, mut members) = (request.data.asked(), members::list(&request.data, out)?);
        sort_naturally(&mut members, |member| &member.shown);
        let mut captures: Vec<(DataSet, String)> = Vec::new();
        for member in members {
            let open = || Input::open(&member.origin, &decoding, asked, self.monitor);
            let input = opened.take().map_or_else(open, Ok)?;
            let usual = bytes_of(&input, input.is_live().then_some(BLOCK))?;
            let data = self.spool(member.shown, input, asked.bytes.unwrap_or(usual))?;
            for (earlier, _) in &captures {
                require_width(&data, earlier)?;
                if earlier.record.sha256 == data.record.sha256 {
                    let other = earlier.name.clone();
                    self.findings
                        .warnings
                        .push(Fact::SameSamples { other }.of(&data.name));
                    break;
                }
            }
            captures.push((data, member.name));
        }
        let (first, _) = captures.first().context("there is no capture")?;
        self.check_grouping(first);
        // A conditioner's output has no samples of its own, so the captures' format flags do not apply.
        let mut bits = Decoding::default().values_as_they_are();
        bits.bit_width = Some(1);
        let conditioned = request.conditioned.as_ref();
        let conditioned = conditioned.map(|it| self.open(it, &bits, Some(8 * BLOCK), self.monitor));
        let restarts = request.restart.as_ref().map(|it| self.restarts(it, first));
        Ok(Data {
            conditioned: conditioned.transpose()?,
            restarts: restarts.transpose()?.flatten(),
            captures,
        })
    }

    /// Reads so many `samples`, or else all of a file and one block of a live source.
    fn open(
        &mut self,
        path: &Path,
        decoding: &Decoding,
        samples: Option<u64>,
        monitor: &Monitor,
    ) -> Result<DataSet> {
        let origin = Origin::Path(path.to_owned());
        let input = Input::open(
            &origin,
            decoding,
            Asked {
                bytes: None,
                ..self.request.data.asked()
            },
            monitor,
        )?;
        let bytes = bytes_of(&input, samples.or(input.is_live().then_some(BLOCK)))?;
        self.spool(path.display().to_string(), input, bytes)
    }

    fn spool(&mut self, name: String, mut input: Input, bytes: u64) -> Result<DataSet> {
        let read = input.prepare(bytes, &tempfile::tempdir_in(self.scratch)?.keep())?;
        let Findings { gaps, warnings, .. } = self.findings;
        gaps.extend(
            read.errors
                .into_iter()
                .map(|error| Fact::Incomplete { error }.of(&name)),
        );
        for fact in read
            .warnings
            .into_iter()
            .map(|warning| Fact::Reading { warning })
        {
            // What one restart's file has to say, a thousand would repeat.
            if warnings.iter().all(|earlier| earlier.fact != fact) {
                warnings.push(fact.of(&name));
            }
        }
        Ok(DataSet {
            count: read.record.bits.min(bytes.saturating_mul(8)) / u64::from(input.bit_width()),
            name,
            path: read.path,
            record: read.record,
        })
    }

    /// From a file of all restarts, or a folder with a file for each. None if their size is wrong.
    fn restarts(&mut self, path: &Path, capture: &DataSet) -> Result<Option<(String, Vec<u64>)>> {
        let (name, decoding) = (path.display().to_string(), self.request.decoding());
        let (mut files, mut row) = (vec![(String::new(), path.to_owned())], None);
        if path.is_dir() {
            let entries = fs_err::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
            let named = entries
                .iter()
                .map(|it| (it.file_name().display().to_string(), it.path()));
            files = named
                .filter(|(name, path)| !name.starts_with('.') && !path.is_dir())
                .collect();
            sort_naturally(&mut files, |(name, _)| name);
            if let files @ ..1000 = files.len() as u64 {
                self.findings
                    .gaps
                    .push(Fact::RestartFiles { files }.of(&name));
                return Ok(None);
            }
            let extra = files.drain(RESTARTS..).next();
            let extra =
                extra.map(|(first_unused, _)| Fact::ExtraRestarts { first_unused }.of(&name));
            self.findings.warnings.extend(extra);
            row = Some(RESTARTS as u64);
        }
        let total = Some(files.len() as u64);
        let step = self.monitor.step("reading restarts", Unit::Items, total);
        let (quiet, mut values) = (Monitor::new(self.monitor.cancel.clone(), drop), Vec::new());
        for (_, path) in &files {
            let monitor = if values.is_empty() {
                self.monitor
            } else {
                &quiet
            };
            let data = self.open(path, &decoding, row, monitor)?;
            require_width(&data, capture)?;
            // With longer rows, taking the first million would hide what restarts have in common.
            let samples = data.count.min(row.unwrap_or(u64::MAX));
            if samples != row.unwrap_or(BLOCK) {
                self.findings
                    .gaps
                    .push(Fact::RestartSamples { samples }.of(&data.name));
                return Ok(None);
            }
            values.extend(data.read(0..samples)?);
            step.add(1);
        }
        Ok(Some((name, values)))
    }

    fn check_grouping(&mut self, first: &DataSet) {
        use Format::{BitBytes, Bits, Symbols};
        let (decoding, is_grouped) = (&self.request.data.decoding, first.width() > 1);
        let is_bit_by_bit = matches!(first.record.format, Bits | BitBytes | Symbols);
        if is_grouped && is_bit_by_bit && decoding.bit_width.is_none() {
            // A claim that is meant for one bit would pass on eight of almost any source.
            let list = match self.request.claim {
                Some(..=1.0) => &mut self.findings.gaps,
                _ => &mut self.findings.warnings,
            };
            list.push(Fact::BitsGrouped.of(&first.name));
        }
    }
}

fn require_width(data: &DataSet, other: &DataSet) -> Result<()> {
    let (name, other_name) = (&data.name, &other.name);
    ensure!(
        data.width() == other.width(),
        "`{name}` and `{other_name}` have samples of different widths; give `--format` and `--bit-width`"
    );
    Ok(())
}

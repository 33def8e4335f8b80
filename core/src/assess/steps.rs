//! The steps of an assessment, in order.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use randlab_adapters::{Assessor, MIN_ENTROPY, suite};
use randlab_batteries::signal;
use randlab_batteries::sp800_90b::{self, HealthTests, MAX_WIDTH, MIN_SAMPLES, health_cutoffs};
use randlab_input::{BitOrder, Input};
use randlab_schema::assessment::{
    Assessment, Capture, Conditioner, ConditionerInput, Conditioning, Health, Pictures,
    RestartPicture, RestartTests,
};
use randlab_schema::stats::entropy::{Origin as Taken, Track};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{SCHEMA_VERSION, Verdict};
use randlab_system::{Monitor, Unit};

use super::captures;
use super::inputs::{RawCapture, Reader};
use super::judge::{NO_ENTROPY, Remarks};
use super::request::AssessRequest;
use super::restarts::{self, RestartData};
use super::samples::{BLOCK, Bits, SampleFile};
use super::submission::Submission;
use super::sweep::Sweep;
use crate::error::{Classify, Error};
use crate::request::Invocation;

/// Featureless data is taken for conditioned if its estimate is at least this share of its width.
/// Sound generators score 0.80 to 0.95.
const CONDITIONED_SHARE: f64 = 0.75;

/// Without a sweep, this many low bits are estimated one by one for the report.
const PICTURED_BITS: u32 = 16;

/// An assessment under way.
pub struct Steps<'a> {
    pub request: &'a AssessRequest,
    pub monitor: &'a Monitor,
    pub scratch: &'a Path,
    /// With the engines that were asked for, for every figure that the verdict rests on.
    pub assessor: Assessor<'a>,
    /// For the sweep and the pictures.
    pub builtin: Assessor<'a>,
    pub submission: Submission,
    pub pictures: Pictures,
    pub remarks: Remarks,
}

impl Steps<'_> {
    /// Every figure of the assessment. Its verdict and its words are left to the judge.
    pub fn run(
        &mut self,
        invocation: Invocation,
        input: Option<Input>,
        out: &Path,
    ) -> Result<Assessment> {
        // All input is read first, so that a wrong path or flag costs no waiting.
        let mut reader = Reader {
            request: self.request,
            monitor: self.monitor,
            scratch: self.scratch,
            remarks: &mut self.remarks,
        };
        let sources = reader.open_captures(input, out).classify(Error::Input)?;
        let width = sources.first().map_or(1, |source| source.file.width());
        let source_width = sources.first().map_or(1, |it| it.file.source_width());
        let kept = reader.kept_bits(width).classify(Error::Request)?;
        let restart_data = reader.open_restarts(width).classify(Error::Input)?;
        let conditioned = reader.open_conditioned().classify(Error::Input)?;

        let sweep = self.sweep(&sources, width)?;
        let chosen = kept.or(sweep.as_ref().map(Sweep::best));
        let bits = chosen.unwrap_or(Bits::lowest(width.min(MAX_WIDTH.into())));
        let captures = self.estimate(&sources, bits, sweep.as_ref())?;
        let worst = captures
            .iter()
            .filter_map(|capture| Some((capture.min_entropy?, capture)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (min_entropy, claim) = (worst.map(|(entropy, _)| entropy), self.request.claim);

        let (restart, largest_claim) = self.restart(restart_data, bits, min_entropy)?;
        let limits = captures.iter().filter_map(Capture::prediction_limit);
        let largest_claim = largest_claim.map(|largest| limits.fold(largest, f64::min));
        // What the conditioner may count on: the claim, unless the data has refuted it.
        let credited =
            largest_claim.map(|largest| claim.map_or(largest, |claim| claim.min(largest)));
        let largest_claim = largest_claim.map(|entropy| (entropy * 1000.0).floor() / 1000.0);
        let tested_claim = claim
            .filter(|&claim| claim <= f64::from(bits.count()))
            .or(largest_claim);
        let health = tested_claim
            .filter(|&claim| claim >= NO_ENTROPY)
            .map(|claim| self.health(&sources, bits, claim))
            .transpose()?;
        let conditioning = match self.request.conditioner.zip(credited) {
            Some((conditioner, entropy)) => self.conditioning(
                conditioner,
                conditioned,
                [source_width, bits.count()],
                entropy,
            )?,
            None => None,
        };

        let unseen = captures.iter().enumerate().flat_map(|(index, capture)| {
            capture.blocks.iter().filter(move |block| {
                block.samples == BLOCK && (index > 0 || block.first_sample >= BLOCK)
            })
        });
        let native = suite(MIN_ENTROPY.0).definition().native;
        Ok(Assessment {
            schema_version: SCHEMA_VERSION,
            randlab_version: env!("CARGO_PKG_VERSION").to_owned(),
            command: invocation.command,
            started_at: invocation.started_at,
            verdict: Verdict::Inconclusive,
            headline: String::new(),
            reasons: Vec::new(),
            claim,
            min_entropy,
            estimator: worst.and_then(|(_, capture)| capture.estimator.clone()),
            margin: min_entropy
                .zip(claim)
                .map(|(entropy, claim)| entropy - claim),
            largest_claim,
            track: self.request.track,
            bit_width: bits.count(),
            source_width: Some(source_width),
            keep_bits: chosen.map(|bits| bits.to_string()),
            engines: self
                .assessor
                .engines
                .iter()
                .map(|engine| engine.record(native))
                .collect(),
            sweep_confirmed: unseen
                .map(|block| block.min_entropy)
                .reduce(f64::min)
                .filter(|_| sweep.is_some()),
            sweep: sweep.as_ref().map(Sweep::rows),
            captures,
            restart,
            health,
            conditioning,
            not_done: Vec::new(),
            warnings: Vec::new(),
            submission: self.submission.files.clone(),
        })
    }

    /// The non-IID estimate of any bits of `values`, by the built-in engine.
    fn estimator<'s>(
        &'s self,
        values: &'s [u64],
        label: &str,
    ) -> impl Fn(Bits) -> Result<f64> + 's {
        let step = self.monitor.step(label, Unit::Items, None);
        move |bits| {
            let found = self
                .builtin
                .estimate(&bits.samples(values)?, Track::NonIid, Taken::Raw);
            step.add(1);
            Ok(found
                .map_err(|error| anyhow!("cannot estimate bits {bits}: {error}"))?
                .min_entropy)
        }
    }

    /// Chooses the bits on the first block of the first capture, which leaves the rest to confirm them.
    fn sweep(&self, captures: &[RawCapture], width: u32) -> Result<Option<Sweep>> {
        let is_wide = width > MAX_WIDTH.into() && self.request.data.decoding.keep_bits.is_none();
        let values = match captures.first().filter(|_| is_wide || self.request.sweep) {
            Some(capture) if capture.file.count >= MIN_SAMPLES as u64 => {
                capture.file.read(0..BLOCK)?
            }
            _ => return Ok(None),
        };
        if self.request.data.decoding.bit_order == Some(BitOrder::Lsb) {
            let why = "the sweep cannot name the bits of reversed samples; leave out `--bit-order`, or give `--keep-bits`";
            return Err(Error::Request(why.to_owned()).into());
        }
        self.monitor
            .status(format!("finding which of the {width} bits to keep"));
        let estimate = self.estimator(&values, "trying bits");
        let mut sweep = Sweep::of_positions(width, &estimate)?;
        sweep.add_sets(&estimate)?;
        Ok(Some(sweep))
    }

    /// Estimates each capture and submits its worst block. The worst of all is pictured.
    fn estimate(
        &mut self,
        raw: &[RawCapture],
        bits: Bits,
        sweep: Option<&Sweep>,
    ) -> Result<Vec<Capture>> {
        let (mut captures, mut worst) = (Vec::new(), None::<(f64, Vec<u64>, u32, bool)>);
        for RawCapture {
            name,
            file_name,
            file,
        } in raw
        {
            let (capture, range) = captures::estimate(
                name,
                file,
                bits,
                self.request.track,
                &self.assessor,
                &mut self.remarks,
                self.monitor,
            )?;
            if let Some((range, entropy)) = range.zip(capture.min_entropy) {
                let values = file.read(range.clone())?;
                let submitted = if raw.len() == 1 {
                    "raw.bin".to_owned()
                } else {
                    format!("raw-{file_name}.bin")
                };
                let content = format!(
                    "samples {} to {} of {name}",
                    grouped(range.start),
                    grouped(range.end - 1)
                );
                self.submission
                    .add(submitted, content, &bits.samples(&values)?)?;
                if worst.as_ref().is_none_or(|&(least, ..)| entropy < least) {
                    worst = Some((entropy, values, file.width(), file.signed));
                }
            }
            captures.push(capture);
        }
        if let Some((entropy, values, width, signed)) = worst {
            let signal = signal::describe(&values, width, signed);
            if signal.is_featureless && entropy >= CONDITIONED_SHARE * f64::from(bits.count()) {
                self.remarks.warnings.push(
                    "the data is uniform and uncorrelated, so it looks already conditioned. If it has been hashed or whitened, the estimate means nothing: assess the raw noise instead".to_owned(),
                );
            }
            self.pictures.by_position = match sweep {
                Some(sweep) => sweep.by_position(),
                None if width > 1 => Sweep::of_positions(
                    width.min(PICTURED_BITS),
                    &self.estimator(&values, "estimating each bit"),
                )?
                .by_position(),
                None => Vec::new(),
            };
            self.pictures.signal = Some(signal);
        }
        Ok(captures)
    }

    /// The restart tests, and the largest claim that they and the raw `estimate` allow.
    fn restart(
        &mut self,
        data: Option<RestartData>,
        bits: Bits,
        estimate: Option<f64>,
    ) -> Result<(Option<RestartTests>, Option<f64>)> {
        let (Some(data), Some(estimate @ NO_ENTROPY..)) = (data, estimate) else {
            return Ok((None, estimate));
        };
        self.monitor.status("running the restart tests");
        let _step = self.monitor.step("restart tests", Unit::Items, None);
        let rows = bits.samples(&data.values)?;
        self.submission.add(
            "restart.bin".to_owned(),
            "1,000 restarts of 1,000 samples".to_owned(),
            &rows,
        )?;
        self.pictures.restarts = Some(RestartPicture::of(rows.values()));
        let h_i = self
            .request
            .claim
            .map_or(estimate, |claim| claim.min(estimate));
        let tested = self.assessor.restart(&rows, self.request.track, h_i);
        let tested = tested.and_then(|(tests, not_tested)| {
            // A failure says itself why the rest was not run.
            for reason in not_tested.iter().filter(|_| tests.passed) {
                self.remarks
                    .add_not_done(format!("In the restart data, {reason}."));
            }
            Ok((
                restarts::largest_claim(&tests, estimate, &rows, &self.builtin)?,
                tests,
            ))
        });
        self.monitor.cancel.check()?;
        Ok(match tested {
            Ok((largest, tests)) => (Some(tests), Some(largest)),
            Err(error) => {
                self.remarks
                    .gaps
                    .push(format!("The restart tests did not finish: {error}."));
                (None, Some(estimate))
            }
        })
    }

    fn health(&self, captures: &[RawCapture], bits: Bits, claim: f64) -> Result<Health> {
        let mut tests = HealthTests::new(health_cutoffs(claim, bits.count(), self.request.alpha));
        for capture in captures {
            tests.begin_capture(&capture.name);
            for block in capture.file.blocks() {
                self.monitor.cancel.check()?;
                tests.feed(&Vec::from_iter(
                    bits.keep(&block?).into_iter().map(u64::from),
                ));
            }
        }
        Ok(tests.finish())
    }

    /// What comes out of `conditioner` if the kept bits of each raw sample hold `entropy`.
    fn conditioning(
        &mut self,
        conditioner: Conditioner,
        output: Option<SampleFile>,
        [source_width, kept]: [u32; 2],
        entropy: f64,
    ) -> Result<Option<Conditioning>> {
        let input = self.request.conditioner_input;
        let width = match input {
            ConditionerInput::Whole => source_width,
            ConditionerInput::Kept => kept,
        };
        let h_in = f64::from(conditioner.n_in / width) * entropy;
        let through = |h_prime| Conditioning {
            input: (kept < source_width).then_some(input),
            ..sp800_90b::conditioning(conditioner, h_in, h_prime, width)
        };
        let Some(output) = output else {
            return Ok(Some(through(None)));
        };
        // The output is assessed as a bit string. NIST's server takes no wider samples of it than
        // the source's own.
        let group = (output.count / BLOCK).clamp(1, source_width.min(8).into());
        let bits = output.read(0..group * BLOCK)?;
        if output.count < BLOCK {
            let (path, count) = (&output.record.path, counted(output.count, "bit"));
            self.remarks.gaps.push(format!(
                "`{path}` has {count}, and the conditioner's output needs 1,000,000 or more."
            ));
            return Ok(None);
        }
        let values: Vec<u64> = bits
            .chunks(group as usize)
            .map(|bits| bits.iter().fold(0, |high, low| high << 1 | low))
            .collect();
        let samples = Bits::lowest(group as u32).samples(&values)?;
        self.submission.add(
            "conditioned.bin".to_owned(),
            format!("the conditioner's output, {} a byte", counted(group, "bit")),
            &samples,
        )?;
        let found = self
            .assessor
            .estimate(&samples, Track::NonIid, Taken::Conditioned)
            .map_err(|error| anyhow!(error));
        let h_prime = found
            .context("cannot assess the conditioner's output")?
            .min_entropy
            / group as f64;
        if h_prime < NO_ENTROPY {
            self.remarks
                .gaps
                .push("The conditioner's output is as good as predictable.".to_owned());
        }
        if self.request.track == Track::Iid {
            let tested = self
                .assessor
                .estimate(&samples, Track::Iid, Taken::Conditioned);
            let failed = tested.map_err(|error| anyhow!(error))?.failed_iid_tests;
            self.remarks.failures.extend((!failed.is_empty()).then(|| {
                format!(
                    "The conditioner's output is not IID: it fails {}. Use `--track non-iid`.",
                    failed.join(", ")
                )
            }));
        }
        Ok(Some(through(Some(h_prime))))
    }
}

//! The steps of an assessment, in order.

use anyhow::{Result, anyhow, ensure};
use randlab_adapters::{Assessor, Demand, Engine, MIN_ENTROPY, suite};
use randlab_batteries::signal;
use randlab_batteries::sp800_90b::{self, HealthTests, MAX_WIDTH, MIN_SAMPLES, health_cutoffs};
use randlab_input::reverse_if;
use randlab_schema::assessment::{
    Assessment, Capture, Conditioner, ConditionerInput, Conditioning, Fact, Findings, Health,
    NO_ENTROPY, Pictures, Prediction, RestartPicture, RestartTests,
};
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::{SCHEMA_VERSION, Verdict};
use randlab_system::Unit;

use super::inputs::Data;
use super::request::AssessRequest;
use super::samples::{BLOCK, Bits, DataSet};
use super::submission::{Submission, rounded_down};
use super::sweep::Sweep;
use super::{captures, predictions, restarts, standards};
use crate::error::{Classify, Error};
use crate::executor::side_by_side;
use crate::request::Invocation;

/// Featureless data is taken for conditioned if its estimate is at least this share of its width.
/// Sound generators score 0.80 to 0.95.
const CONDITIONED_SHARE: f64 = 0.75;

/// Without a sweep, this many low bits are estimated one by one for the report.
const PICTURED_BITS: u32 = 16;

/// An assessment under way.
pub struct Steps<'a> {
    pub request: &'a AssessRequest,
    /// With the engines that were asked for, for every figure that the verdict rests on.
    pub assessor: Assessor<'a>,
    pub submission: Submission,
    pub pictures: Pictures,
    /// Whether anybody will see the pictures, some of which take long to make.
    pub is_shown: bool,
    pub findings: Findings,
}

impl Steps<'_> {
    /// Every figure of the assessment. Its verdict is left to the judge.
    pub fn run(&mut self, invocation: Invocation, data: Data) -> Result<Assessment> {
        let (request, first) = (self.request, &data.captures[0].0);
        let kept = self.kept_bits(first.width()).classify(Error::Request)?;
        let sweep = self.sweep(first)?;
        let best = sweep.as_ref().map(|it| it.best().0 & !request.dropped_bits);
        let chosen = kept.or(best.filter(|&bits| bits != 0).map(Bits));
        let all = Bits::lowest(first.width()).0 & !request.dropped_bits;
        let lowest = Bits(all & 0xff << all.trailing_zeros());
        let bits = request.as_read(chosen.unwrap_or(lowest), first.width());
        let (mut captures, predictors) = self.estimate(&data.captures, bits)?;
        let standard = captures.iter().filter_map(|it| it.min_entropy);
        let sp800_90b_min_entropy = standard.reduce(f64::min);
        captures
            .iter_mut()
            .for_each(|it| captures::cap(it, &predictors));
        let min_entropy = captures
            .iter()
            .filter_map(|it| it.min_entropy)
            .reduce(f64::min);
        let mut all = captures.iter().zip(&data.captures);
        let worst = all.find(|(capture, _)| capture.min_entropy == min_entropy);
        if let Some((capture, (raw, _))) = worst {
            self.picture(capture, raw, bits, sweep.as_ref())?;
        }

        let (restart, largest) = self.restart(data.restarts, &data.captures, bits, min_entropy)?;
        let claim = request.claim;
        // What the conditioner may count on: the claim, unless the data has refuted it.
        let credited = largest.map(|largest| claim.map_or(largest, |claim| claim.min(largest)));
        let largest_claim = largest.map(rounded_down);
        let tested = claim
            .filter(|&it| it <= bits.count().into())
            .or(largest_claim);
        let tested = tested.filter(|&claim| claim >= NO_ENTROPY);
        let health = tested.map(|claim| self.health(&data.captures, bits, claim));
        let seeded = largest_claim.map(|largest| claim.map_or(largest, |it| it.min(largest)));
        let seeding = seeded
            .filter(|&it| it >= NO_ENTROPY)
            .map(standards::seeding);
        let ptg2 = standards::ptg2(data.captures.iter().map(|it| &it.0), bits, &predictors)?;
        let widths = [first.source_width(), bits.count()];
        let conditioning = (request.conditioner.zip(credited))
            .map(|(sizes, entropy)| self.conditioning(sizes, data.conditioned, widths, entropy));

        // The sweep saw the first block of the first capture.
        let blocks = captures.iter().enumerate().flat_map(|(index, capture)| {
            capture
                .blocks
                .iter()
                .filter(move |it| index > 0 || it.first_sample >= BLOCK)
        });
        let unseen = blocks.filter(|block| sweep.is_some() && block.samples == BLOCK);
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
            sp800_90b_min_entropy,
            predictors,
            ptg2,
            seeding: seeding.into_iter().flatten().collect(),
            estimator: None,
            margin: min_entropy.zip(claim).map(|(it, claim)| it - claim),
            largest_claim,
            track: request.track,
            bit_width: bits.count(),
            source_width: Some(first.source_width()),
            keep_bits: chosen.map(|bits| bits.to_string()),
            engines: Vec::from_iter(self.assessor.engines.iter().map(|it| it.record(native))),
            sweep_confirmed: unseen.map(|block| block.min_entropy).reduce(f64::min),
            sweep: sweep.as_ref().map(Sweep::rows),
            captures,
            restart,
            health: health.transpose()?,
            conditioning: conditioning.transpose()?.flatten(),
            findings: Findings::default(),
            not_done: Vec::new(),
            warnings: Vec::new(),
            submission: self.submission.files.clone(),
        })
    }

    /// Does `work` on each item, within the cores and memory of this machine.
    fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, Assessor<'_>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let Assessor {
            threads, monitor, ..
        } = self.assessor;
        // NIST's tool takes about this much for a block, and the built-in engine a third of it.
        let demand = Demand {
            seconds: 1.0,
            memory_bytes: 300_000_000,
            parallel: true,
            ..Demand::default()
        };
        let (assessor, tasks) = (self.assessor, items.iter().map(|item| (item, &demand)));
        let work = |item, threads| {
            work(
                item,
                Assessor {
                    threads,
                    ..assessor
                },
            )
        };
        let done = side_by_side(tasks.collect(), threads, monitor, |_, _| false, work);
        monitor.cancel.check()?;
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// The bits that `--keep-bits` takes from samples that were read `width` bits wide.
    fn kept_bits(&self, width: u32) -> Result<Option<Bits>> {
        let kept = self.request.kept_bits(width)?;
        let count = kept.map_or(0, Bits::count);
        ensure!(
            count <= MAX_WIDTH.into(),
            "SP 800-90B takes at most {MAX_WIDTH} bits a sample, and `--keep-bits` keeps {count}; leave it out, and the best bits are found for you"
        );
        Ok(kept)
    }

    /// The non-IID estimate of each choice of bits of `values`, by the built-in engine.
    fn try_bits(&self, values: &[u64], choices: &[Bits]) -> Result<Vec<f64>> {
        let total = Some(choices.len() as u64);
        let step = self
            .assessor
            .monitor
            .step("trying bits", Unit::Items, total);
        self.each(choices, |bits, assessor| {
            let builtin = Assessor {
                engines: &[Engine::Builtin],
                ..assessor
            };
            let found = builtin.estimate(&bits.samples(values)?, Track::NonIid, Origin::Raw);
            step.add(1);
            Ok(found
                .map_err(|error| anyhow!("cannot estimate bits {bits}: {error}"))?
                .min_entropy)
        })
    }

    /// Chooses the bits on the first block of the first capture, which leaves the rest to confirm them.
    fn sweep(&self, first: &DataSet) -> Result<Option<Sweep>> {
        let (decoding, width) = (&self.request.data.decoding, first.width());
        let is_wide = width > MAX_WIDTH.into() && decoding.keep_bits.is_none();
        if !(is_wide || self.request.sweep) || first.count < MIN_SAMPLES as u64 {
            return Ok(None);
        }
        self.assessor
            .monitor
            .status(format!("finding which of the {width} bits to keep"));
        let (reverses, dropped) = (self.request.reverses(), self.request.dropped_bits);
        let mut values = first.read(0..BLOCK)?;
        (values.iter_mut()).for_each(|it| *it = reverse_if(reverses, *it, width) & !dropped);
        Sweep::of(width, &|choices| self.try_bits(&values, choices)).map(Some)
    }

    /// Estimates and predicts each capture, and submits its worst block.
    fn estimate(
        &mut self,
        raw: &[(DataSet, String)],
        bits: Bits,
    ) -> Result<(Vec<Capture>, Vec<Prediction>)> {
        let (track, mut captures, mut predictors) = (self.request.track, Vec::new(), Vec::new());
        let done = self.each(raw, |(data, _), assessor| {
            let estimated = captures::estimate(data, bits, track, assessor)?;
            Ok((estimated, predictions::within(data, bits, assessor)?))
        })?;
        for ((data, stem), ((capture, found), predicted)) in raw.iter().zip(done) {
            predictors.extend(predicted);
            self.findings.gaps.extend(found.gaps);
            self.findings.not_done.extend(found.not_done);
            if let Some(range) = capture.worst_block().map(|block| block.range()) {
                let file = if raw.len() == 1 {
                    "raw"
                } else {
                    &format!("raw-{stem}")
                };
                let samples = bits.samples(&data.read(range.clone())?)?;
                self.submission
                    .add(file, &data.name, range.start, &samples)?;
            }
            captures.push(capture);
        }
        predictors.extend(predictions::across(raw, bits, self.assessor.monitor)?);
        Ok((captures, predictors))
    }

    /// Describes the worst block, with all of its bits.
    fn picture(
        &mut self,
        capture: &Capture,
        data: &DataSet,
        bits: Bits,
        sweep: Option<&Sweep>,
    ) -> Result<()> {
        let Some(block) = capture.worst_block() else {
            return Ok(());
        };
        let (values, width) = (data.read(block.range())?, data.width());
        let signed = data.record.is_signed();
        let mut signal = signal::describe(&values, width, signed);
        if self.is_shown && data.count > BLOCK {
            let mut products = signal::Products::default();
            for block in data.blocks() {
                products.feed(&signal::values_of(&block?, width, signed));
            }
            signal.correlation.samples = data.count as usize;
            signal.correlation.by_lag = products.autocorrelation();
        }
        if signal.is_featureless && block.min_entropy >= CONDITIONED_SHARE * f64::from(bits.count())
        {
            self.findings.warnings.push(Fact::LooksConditioned.into());
        }
        self.pictures.signal = Some(signal);
        self.pictures.by_position = match sweep {
            Some(sweep) => sweep.by_position(),
            None if width > 1 && self.is_shown => {
                self.try_bits(&values, &Bits::singles(width.min(PICTURED_BITS)))?
            }
            None => Vec::new(),
        };
        Ok(())
    }

    /// The restart tests, and the largest claim that they and the raw `estimate` allow.
    fn restart(
        &mut self,
        data: Option<(String, Vec<u64>)>,
        captures: &[(DataSet, String)],
        bits: Bits,
        estimate: Option<f64>,
    ) -> Result<(Option<RestartTests>, Option<f64>)> {
        let (Some((name, values)), Some(estimate @ NO_ENTROPY..)) = (data, estimate) else {
            return Ok((None, estimate));
        };
        let (assessor, rows) = (self.assessor, bits.samples(&values)?);
        if let Some(fact) =
            predictions::against_restarts(&values, captures, estimate, assessor.monitor)?
        {
            self.findings.gaps.push(fact.of(&name));
            return Ok((None, Some(estimate)));
        }
        assessor.monitor.status("running the restart tests");
        let _step = assessor.monitor.step("restart tests", Unit::Items, None);
        self.submission.add("restart", &name, 0, &rows)?;
        self.pictures.restarts = Some(RestartPicture::of(rows.values()));
        let h_i = self.request.claim.map_or(estimate, |it| it.min(estimate));
        let tested = assessor.restart(&rows, self.request.track, h_i);
        if tested.as_ref().is_ok_and(|(tests, _)| tests.passed) {
            let width = captures[0].0.width();
            let lowest = predictions::of_restarts(&name, &values, width, bits, assessor)?;
            // As the standard asks of its own estimates (3.1.4.2).
            let low = lowest.filter(|by| by.min_entropy < h_i / 2.0);
            let gap = low.map(|by| Fact::RestartsPredicted { by }.of(&name));
            self.findings.gaps.extend(gap);
        }
        let tested = tested.and_then(|(tests, not_tested)| {
            // A failure says itself why the rest was not run.
            for reason in not_tested.into_iter().filter(|_| tests.passed) {
                self.findings
                    .not_done
                    .push(Fact::NotTested { reason }.of(&name));
            }
            let largest = restarts::largest_claim(&tests, estimate, &rows, assessor)?;
            Ok((Some(tests), Some(largest)))
        });
        Ok(tested.unwrap_or_else(|error| {
            self.findings
                .gaps
                .push(Fact::EngineFailed { error }.of(&name));
            (None, Some(estimate))
        }))
    }

    fn health(&self, captures: &[(DataSet, String)], bits: Bits, claim: f64) -> Result<Health> {
        let mut tests = HealthTests::new(health_cutoffs(claim, bits.count(), self.request.alpha));
        for (data, _) in captures {
            tests.begin_capture(&data.name);
            for block in data.blocks() {
                self.assessor.monitor.cancel.check()?;
                tests.feed(&Vec::from_iter(block?.iter().map(|value| value & bits.0)));
            }
        }
        Ok(tests.finish(None))
    }

    /// What comes out of a conditioner if the kept bits of each raw sample hold `entropy`.
    fn conditioning(
        &mut self,
        sizes: Conditioner,
        output: Option<DataSet>,
        [source_width, kept]: [u32; 2],
        entropy: f64,
    ) -> Result<Option<Conditioning>> {
        let input = self.request.conditioner_input;
        let width = match input {
            ConditionerInput::Whole => source_width,
            ConditionerInput::Kept => kept,
        };
        let h_prime = match output {
            Some(DataSet {
                count: bits @ ..BLOCK,
                name,
                ..
            }) => {
                self.findings
                    .gaps
                    .push(Fact::ConditionedBits { bits }.of(&name));
                return Ok(None);
            }
            Some(output) => Some(self.conditioned(&output, source_width)?),
            None => None,
        };
        let h_in = f64::from(sizes.n_in / width) * entropy;
        Ok(Some(Conditioning {
            input: (kept < source_width).then_some(input),
            ..sp800_90b::conditioning(sizes, h_in, h_prime, width)
        }))
    }

    /// The estimate for one bit of a conditioner's `output`.
    fn conditioned(&mut self, output: &DataSet, source_width: u32) -> Result<f64> {
        // NIST's server takes no wider samples of it than the source's own.
        let width = (output.count / BLOCK).min(source_width.min(MAX_WIDTH.into()).into());
        let bits = output.read(0..width * BLOCK)?;
        let sample = |bits: &[u64]| bits.iter().fold(0, |high, low| high << 1 | low);
        let values = Vec::from_iter(bits.chunks(width as usize).map(sample));
        let samples = Bits::lowest(width as u32).samples(&values)?;
        self.submission
            .add("conditioned", &output.name, 0, &samples)?;
        let assessor = self.assessor;
        let estimate = |track| {
            let found = assessor.estimate(&samples, track, Origin::Conditioned);
            found.map_err(|error| anyhow!("cannot assess the conditioner's output: {error}"))
        };
        if self.request.track == Track::Iid
            && let tests = estimate(Track::Iid)?.failed_iid_tests
            && !tests.is_empty()
        {
            self.findings
                .failures
                .push(Fact::ConditionedNotIid { tests }.of(&output.name));
        }
        let h_prime = estimate(Track::NonIid)?.min_entropy / width as f64;
        if h_prime < NO_ENTROPY {
            self.findings.gaps.push(Fact::NoEntropy.of(&output.name));
        }
        Ok(h_prime)
    }
}

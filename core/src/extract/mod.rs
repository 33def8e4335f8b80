//! From raw noise to uniform bits, by Toeplitz hashing.
//!
//! The output of an extractor passes every battery whatever went in, so the input is all that can
//! be checked. Its first samples are assessed, the health tests and the search for replays see
//! every one, and the output gets its name only when all have passed.

mod request;
mod seed;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use randlab_batteries::sp800_90b::{MAX_WIDTH, health_cutoffs};
use randlab_batteries::toeplitz::Toeplitz;
use randlab_input::{Asked, Decoding, Input, KeptBits, Origin, Unpacker, reverse_if};
use randlab_schema::assessment::Assessment;
use randlab_schema::extraction::{Extraction, Sizes};
use randlab_schema::{Format, InputRecord, SCHEMA_VERSION, Verdict};
use randlab_system::{Monitor, Unit, files};
pub use request::ExtractRequest;
use request::{MOST_BLOCKS, sizes};
use ring::digest;
use seed::{SEED_ADVICE, matrix};

use crate::assess::{AssessJob, AssessRequest, Bits, Watch};
use crate::error::{Classify, Error};

/// The bytes that are unpacked at a time, so that their samples stay in the cache.
const PIECE: usize = 4096;

/// Where the record of the extraction that made `output` is kept.
pub(crate) fn record_path(output: &Path) -> PathBuf {
    output.with_added_extension("extraction.json")
}

impl ExtractRequest {
    /// How the input is read.
    pub fn decoding(&self) -> Decoding {
        self.source.decoding()
    }

    /// With `input`, that is the one that the request names, opened with [`Self::decoding`].
    pub fn run(&self, input: Option<Input>, monitor: &Monitor) -> Result<Extraction, Error> {
        (self.extract(input, monitor)).map_err(|error| Error::of(error, monitor))
    }

    fn extract(&self, input: Option<Input>, monitor: &Monitor) -> Result<Extraction> {
        let (origin, claim, seed_file, output) = self.required().classify(Error::Request)?;
        let data = &self.source.data;
        let open = || Input::open(origin, &self.decoding(), data.asked(), monitor);
        let mut input = input.map_or_else(open, Ok).classify(Error::Input)?;
        let whole = input.bit_width();
        let kept = self.source.kept_bits(whole).classify(Error::Request)?;
        let width = kept.map_or(whole, Bits::count);
        let sizes = sizes(claim, width, self.epsilon).classify(Error::Request)?;
        let mask = kept.map(|bits| self.source.as_read(bits, whole).0);
        let mut selection = KeptBits::new(mask, whole).classify(Error::Request)?;
        let limit = self.limit(&input, sizes).classify(Error::Request)?;
        let (mut seed, matrix) = matrix(seed_file, sizes).classify(Error::Request)?;
        // As `tempfile` makes it, only its owner can read it, which suits what may become keys.
        let mut draft = (tempfile::Builder::new().prefix(files::DRAFT_PREFIX))
            .tempfile_in(output.parent().unwrap_or(Path::new(".")))
            .with_context(|| format!("cannot write `{}`", output.display()))?;

        let mut start = Vec::new();
        let assessed_bytes = (u64::from(self.assess_samples) * u64::from(whole)).div_ceil(8);
        let read = input.read(assessed_bytes.min(limit), |bytes, _| start.write_all(bytes));
        let mut recorded = read.and_then(|()| input.record()).classify(Error::Input)?;
        monitor.cancel.check()?;
        seed.look_in(&start);
        seed.check().classify(Error::Request)?;
        let assessment = self.assess(&start, &recorded.record, kept, monitor)?;

        let (mut verdict, mut health, mut output_bytes) = (assessment.verdict, None, 0);
        let mut hash = digest::Context::new(&digest::SHA256);
        if verdict == Verdict::Pass {
            let total = input.verbatim_bytes().map(|bytes| bytes.min(limit));
            let step = monitor.step("extracting", Unit::Bytes, total);
            let mut watch = Watch::new(health_cutoffs(claim, width, self.source.alpha), width);
            let mut extractor = Extractor::new(matrix);
            let mut take = |bytes: &[u8], bits: usize| {
                step.add(bytes.len() as u64);
                let bytes = &bytes[..bits / 8];
                let bytes = selection.as_mut().map_or(bytes, |it| it.of(bytes));
                watch.feed(bytes, 8 * bytes.len());
                let hashed = extractor.take(bytes);
                output_bytes += hashed.len() as u64;
                hash.update(hashed);
                draft.write_all(hashed)
            };
            take(&start, recorded.record.bits as usize)?;
            input.read(limit, |bytes, bits| {
                seed.look_in(bytes);
                take(bytes, bits)
            })?;
            monitor.cancel.check()?;
            recorded = input.record().classify(Error::Input)?;
            seed.check().classify(Error::Request)?;
            let tested = health.insert(watch.finish());
            verdict = tested
                .run
                .as_ref()
                .map_or(Verdict::Inconclusive, |run| run.verdict);
        }
        if verdict == Verdict::Pass && (!recorded.errors.is_empty() || output_bytes == 0) {
            verdict = Verdict::Inconclusive;
        }
        recorded
            .warnings
            .iter()
            .for_each(|warning| monitor.warn(warning));
        let is_written = verdict == Verdict::Pass;
        output_bytes *= u64::from(is_written);
        let extraction = Extraction {
            schema_version: SCHEMA_VERSION,
            verdict,
            claim,
            epsilon: self.epsilon,
            sizes,
            input: recorded.record,
            keep_bits: kept.map(|bits| bits.to_string()),
            errors: recorded.errors,
            blocks: 8 * output_bytes / sizes.block_output_bits,
            output_bytes,
            output_sha256: is_written.then(|| hex::encode(hash.finish())),
            assessment,
            health,
        };
        if is_written {
            draft.as_file().sync_data()?;
            files::write_json(&record_path(output), &extraction)?;
            files::replace(draft.into_temp_path(), output)?;
        }
        Ok(extraction)
    }

    /// The input, the claim, the seed and the output.
    fn required(&self) -> Result<(&Origin, f64, &Path, &Path)> {
        let [origin] = self.source.data.inputs.as_slice() else {
            bail!("name one input of raw samples: `randlab extract FILE`");
        };
        let claim = (self.source.claim).context(
            "give the min-entropy of a sample with `--claim`; `randlab assess` estimates it",
        )?;
        let seed = (self.seed_file.as_deref())
            .with_context(|| format!("give a `--seed-file`; {SEED_ADVICE}"))?;
        let output =
            (self.output.as_deref()).context("name the file for the output with `--out`")?;
        if let Ok(existing) = output.canonicalize() {
            let is_it = |path: &Path| path.canonicalize().is_ok_and(|path| path == existing);
            let is_input = matches!(origin, Origin::Path(path) if is_it(path));
            ensure!(
                existing.is_file() && !is_input && !is_it(seed),
                "`{}` is an input, or no ordinary file; choose another `--out`",
                output.display()
            );
        }
        Ok((origin, claim, seed, output))
    }

    /// The most bytes to read.
    fn limit(&self, input: &Input, sizes: Sizes) -> Result<u64> {
        let asked = self.source.data.choices.limits.bytes;
        ensure!(
            asked.is_some() || !(input.is_device() || input.is_generator()),
            "say how much of this source to read, with `--bytes`"
        );
        Ok(
            (MOST_BLOCKS * (sizes.block_samples / 8) * u64::from(input.bit_width()))
                .min(asked.unwrap_or(u64::MAX)),
        )
    }

    /// Assesses the `kept` bits of `start`, the samples that `record` describes, and keeps no files.
    fn assess(
        &self,
        start: &[u8],
        record: &InputRecord,
        kept: Option<Bits>,
        monitor: &Monitor,
    ) -> Result<Assessment> {
        let (width, signed) = (record.bit_width, record.is_signed());
        let (given, reverses) = (&self.source.data.decoding, self.source.reverses());
        let (word_size, spare) = (width.next_power_of_two().max(8), u64::BITS - width);
        let (mut unpacker, mut words) = (Unpacker::new(width, 0), Vec::new());
        for sample in start.chunks(PIECE).flat_map(|piece| unpacker.unpack(piece)) {
            let sample = reverse_if(reverses, sample, width);
            let extended = ((sample << spare) as i64 >> spare) as u64;
            let word = if signed { extended } else { sample }.to_le_bytes();
            words.extend_from_slice(&word[..word_size as usize / 8]);
        }
        // The last byte may be padded.
        words.truncate((record.bits / u64::from(width) * u64::from(word_size / 8)) as usize);
        let mut request = AssessRequest {
            claim: self.source.claim,
            ..AssessRequest::default()
        };
        let data = &mut request.data;
        match kept {
            Some(bits) if bits.count() > MAX_WIDTH.into() => request.dropped_bits = !bits.0,
            _ => data.decoding.keep_bits = given.keep_bits,
        }
        data.decoding.bit_order = given.bit_order.filter(|_| width > 1);
        (data.inputs, data.jobs) = (
            vec![Origin::Reader(record.path.clone())],
            self.source.data.jobs,
        );
        (data.decoding.format, data.decoding.signed) = (Some(Format::Samples), signed);
        (data.decoding.word_size, data.decoding.bit_width) = (Some(word_size), Some(width));
        let (length, words) = (Some(words.len() as u64), Box::new(Cursor::new(words)));
        let (decoding, asked) = (request.decoding(), Asked::default());
        let input = Input::from_reader(&record.path, words, length, &decoding, asked, monitor);
        let job = AssessJob {
            request,
            out: None,
            replace: false,
            command: Vec::new(),
            monitor: monitor.clone(),
        };
        job.figures(input.classify(Error::Input)?)
    }
}

/// Hashes a stream, block by block.
struct Extractor {
    matrix: Toeplitz,
    /// The start of a block.
    pending: Vec<u8>,
    hashed: Vec<u8>,
}

impl Extractor {
    fn new(matrix: Toeplitz) -> Self {
        Self {
            matrix,
            pending: Vec::new(),
            hashed: Vec::new(),
        }
    }

    /// Gives the hashes of the blocks that these bytes complete.
    fn take(&mut self, bytes: &[u8]) -> &[u8] {
        self.pending.extend_from_slice(bytes);
        self.hashed.clear();
        let rest = self.matrix.hash(&self.pending, &mut self.hashed).len();
        self.pending.drain(..self.pending.len() - rest);
        &self.hashed
    }
}

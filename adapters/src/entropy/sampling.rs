//! Which samples a suite takes from the bit stream.

use randlab_batteries::sp800_90b::{MAX_SAMPLES, MAX_WIDTH, MIN_SAMPLES, Samples};
use randlab_schema::Status;
use randlab_schema::stats::entropy::STANDARD_SAMPLES;
use randlab_schema::text::{counted, grouped};
use serde::Serialize;

use crate::adapter::Judged;
use crate::context::{EngineContext, Failure};
use crate::{Demand, Refusal, SuiteRequest, Supply};

/// The size of one block of samples.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Sampling {
    pub samples: usize,
    pub bit_width: u8,
}

/// On fewer samples, confidence bounds alone can take an estimate to zero, and a chi-square test can
/// have few bins, each with a small count and a heavy tail.
const ENOUGH_TO_WEIGH: usize = 10_000;

impl Sampling {
    /// Whether the verdict can rely on estimates and chi-square tests of this many samples.
    pub fn can_weigh(samples: usize) -> bool {
        samples >= ENOUGH_TO_WEIGH
    }

    /// A failure on fewer samples cannot be weighed, and cannot pass.
    pub fn inconclusive_reason(self, assessment: &Judged) -> Option<String> {
        (assessment.status == Status::Failed && !Self::can_weigh(self.samples)).then(|| {
            let least = counted(ENOUGH_TO_WEIGH as u64, "sample");
            format!("its own rule fails, which cannot be weighed on fewer than {least}")
        })
    }

    /// Call this after the other settings are read: an invalid one must be refused first.
    pub fn of(request: &SuiteRequest) -> Result<Self, Refusal> {
        let samples = request.setting("samples")?.unwrap_or(STANDARD_SAMPLES);
        if !(MIN_SAMPLES..=MAX_SAMPLES).contains(&samples) {
            let most = grouped(MAX_SAMPLES as u64);
            let why = format!("an assessment needs {MIN_SAMPLES} to {most} samples");
            return Err(request.invalid("samples", why));
        }
        match u8::try_from(request.bit_width) {
            Ok(bit_width @ 1..=MAX_WIDTH) => Ok(Self { samples, bit_width }),
            _ => Err(Refusal::Unsupported(format!(
                "SP 800-90B takes samples of 1 to {MAX_WIDTH} bits, not {}; \
                 choose the bits to assess with `--keep-bits`, such as `--keep-bits 0-7`",
                request.bit_width
            ))),
        }
    }

    /// The bits in one block.
    pub fn bits(self) -> u64 {
        self.samples as u64 * u64::from(self.bit_width)
    }

    /// One block as a multiple of the standard 1,000,000 bytes, for scaling time and memory.
    pub fn scale(self) -> f64 {
        self.bits() as f64 / 8e6
    }

    /// What `blocks` blocks take, apart from time and memory.
    pub fn demand(self, request: &SuiteRequest, blocks: u64) -> Result<Demand, Refusal> {
        let bits = self.bits().saturating_mul(blocks);
        request.require_bits(bits)?;
        let (samples, width) = (self.samples as u64, u64::from(self.bit_width));
        let mut size = crate::streams::size_in_words(samples, "sample", width);
        if blocks > 1 {
            size = format!("{} of {size}", counted(blocks, "block"));
        }

        let mut warnings = Vec::new();
        let normative = self.samples >= STANDARD_SAMPLES;
        if !normative {
            let least = grouped(STANDARD_SAMPLES as u64);
            warnings.push(format!(
                "SP 800-90B asks for at least {least} samples; fewer give a lower, less certain figure"
            ));
        }
        if let Supply::Bits(all) = request.supply
            && all / width > bits / width
        {
            let (taken, all) = (grouped(bits / width), grouped(all / width));
            warnings.push(format!(
                "only the first {taken} of {all} samples are assessed"
            ));
        }
        Ok(Demand {
            bytes: bits.div_ceil(8),
            size,
            normative,
            warnings,
            ..Demand::default()
        })
    }

    /// Reads block number `block`.
    pub fn read(self, block: u64, context: &EngineContext) -> Result<Samples, Failure> {
        let start = block * self.bits();
        let mut packed = vec![0; (start % 8 + self.bits()).div_ceil(8) as usize];
        context.read_at(start / 8, &mut packed)?;
        let skip = (start % 8) as usize;
        Ok(Samples::cut(&packed, skip, self.bit_width, self.samples)?)
    }
}

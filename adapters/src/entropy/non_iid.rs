//! `entropy-non-iid`: the lowest of ten entropy estimates, for one block of samples or several.

use std::num::{NonZeroU64, ParseIntError};
use std::str::FromStr;

use randlab_batteries::sp800_90b::{self, Samples};
use randlab_schema::diagnostics::Figures;
use randlab_schema::stats::entropy::{Estimates, Origin, Track};
use randlab_schema::{EngineKind, Evidence, Metric};
use serde::Serialize;

use super::estimates::{self, EstimateList};
use super::measured::{Measured, StepProgress};
use super::native::{Call, seconds_on_repeats};
use super::sampling::Sampling;
use super::{cost, definitions};
use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::shared_estimates::of_first_block;
use crate::{Definition, Demand, Installed, Refusal, SuiteRequest, Supply};

pub(crate) struct NonIidSuite;

#[derive(Serialize)]
pub(crate) struct Params {
    #[serde(flatten)]
    sampling: Sampling,
    blocks: u64,
    conditioned: bool,
}

impl Params {
    fn origin(&self) -> Origin {
        if self.conditioned {
            Origin::Conditioned
        } else {
            Origin::Raw
        }
    }
}

/// The value of the setting `blocks`.
enum BlockCount {
    Exactly(NonZeroU64),
    All,
}

impl FromStr for BlockCount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        let count = text.parse().map(Self::Exactly);
        count.map_err(|_: ParseIntError| "give a count of at least 1, or `all`")
    }
}

/// The blocks that were assessed, in order.
pub(crate) struct Blocks {
    origin: Origin,
    blocks: Vec<Measured<Estimates>>,
}

impl Blocks {
    /// Assesses each block in turn, up to the first that breaks.
    fn assess(
        params: &Params,
        context: &EngineContext,
        assess: impl Fn(u64, &Samples) -> Result<Measured<Estimates>, Failure>,
    ) -> Result<Self, Failure> {
        let mut blocks: Vec<Measured<Estimates>> = Vec::new();
        for index in 0..params.blocks {
            match params
                .sampling
                .read(index, context)
                .and_then(|samples| assess(index, &samples))
            {
                Ok(block) if block.complete => blocks.push(block),
                Ok(unfinished) => {
                    blocks.push(unfinished);
                    break;
                }
                Err(failure) if index == 0 => return Err(failure),
                Err(Failure(error)) => {
                    context.error(format!("block {index}: {error}"));
                    break;
                }
            }
        }
        let origin = params.origin();
        Ok(Self { origin, blocks })
    }

    /// The result of each block that finished.
    fn entropies(&self) -> Vec<f64> {
        self.blocks
            .iter()
            .map_while(Measured::<Estimates>::min_entropy)
            .collect()
    }

    /// The block with the least entropy and its number; an unfinished one if there is no other.
    fn worst(&self) -> Option<(usize, &Measured<Estimates>)> {
        let entropy = |block: &Measured<Estimates>| block.min_entropy().unwrap_or(f64::INFINITY);
        self.blocks
            .iter()
            .enumerate()
            .min_by(|a, b| entropy(a.1).total_cmp(&entropy(b.1)))
    }

    fn lists<'a>(&self, block: &'a Measured<Estimates>) -> Vec<EstimateList<'a>> {
        let lists = |found| estimates::lists(found, self.origin);
        block.varied().map(lists).unwrap_or_default()
    }

    /// The median and the spread over blocks, and each block's own result.
    fn spread_metrics(&self) -> Vec<Metric> {
        let mut sorted = self.entropies();
        sorted.sort_by(f64::total_cmp);
        let (Some(least), Some(most)) = (sorted.first(), sorted.last()) else {
            return Vec::new();
        };
        let median = sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]);
        let spread = Metric::new("min_entropy_spread").real(most - least);
        let mut metrics = vec![
            Metric::new("min_entropy_median")
                .real(median)
                .detail("blocks", sorted.len()),
            spread.detail("minimum", least).detail("maximum", most),
        ];
        metrics.extend(self.blocks.iter().enumerate().map(|(index, block)| Metric {
            name: format!("min_entropy_block_{index}"),
            ..estimates::result_metric(block.min_entropy(), &self.lists(block))
        }));
        metrics
    }
}

/// Rough CPU seconds and peak bytes for one block. NIST's tool was measured on 1,000,000 bytes.
pub(super) fn block_cost(engine: EngineKind, sampling: Sampling, origin: Origin) -> (f64, f64) {
    match engine {
        EngineKind::Builtin => (cost::non_iid(sampling, origin), 100e6 * sampling.scale()),
        EngineKind::Native => (22.0 * sampling.scale(), 300e6 * sampling.scale()),
    }
}

impl Adapter for NonIidSuite {
    type Params = Params;
    type Stats = Blocks;

    fn definition(&self) -> &'static Definition {
        &definitions::NON_IID
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let conditioned = request.setting("conditioned")?.unwrap_or(false);
        let blocks = request.setting("blocks")?;
        let sampling = Sampling::of(request)?;
        let blocks = match (blocks, request.supply) {
            (None, _) => 1,
            (Some(BlockCount::Exactly(count)), _) => count.get(),
            (Some(BlockCount::All), Supply::Bits(bits)) => (bits / sampling.bits()).max(1),
            (Some(BlockCount::All), Supply::Endless) => {
                let why = "`blocks=all` needs an input that ends; give a count of blocks";
                return Err(Refusal::Unsupported(why.to_owned()));
            }
        };
        let params = Params {
            sampling,
            blocks,
            conditioned,
        };
        let (block_seconds, memory) = block_cost(engine, sampling, params.origin());
        let demand = Demand {
            seconds: block_seconds * blocks as f64,
            worst_seconds: (engine == EngineKind::Native)
                .then(|| (block_seconds + seconds_on_repeats(sampling.samples)) * blocks as f64),
            memory_bytes: memory as u64,
            parallel: engine == EngineKind::Builtin,
            ..sampling.demand(request, blocks)?
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Blocks, Failure> {
        Blocks::assess(params, context, |index, samples| {
            let prefix = match params.blocks {
                1 => String::new(),
                _ => format!("block-{index}-"),
            };
            Call::new(engine, context, samples, &prefix).non_iid(params.origin())
        })
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Blocks, Failure> {
        Blocks::assess(params, context, |index, samples| {
            let step = StepProgress {
                control: context,
                index,
                count: params.blocks,
            };
            let estimates = match index {
                0 => of_first_block(context.estimates(), samples, params.origin(), &step),
                _ => sp800_90b::non_iid(samples, params.origin(), &step),
            };
            Ok(estimates?.into())
        })
    }

    fn assess(&self, params: &Params, stats: &Blocks) -> Judged {
        let consumed_bits = params.sampling.bits() * stats.blocks.len() as u64;
        let Some((index, worst)) = stats.worst() else {
            return Judged::of(Vec::new(), consumed_bits);
        };
        // A block that is missing might have been the lowest.
        let finished = stats.entropies().len() as u64;
        let min_entropy = worst.min_entropy().filter(|_| finished == params.blocks);
        let lists = stats.lists(worst);
        let mut result = estimates::result_metric(min_entropy, &lists);
        let mut spread = Vec::new();
        if params.blocks > 1 {
            result = result.detail("block", index);
            spread = stats.spread_metrics();
        }
        let metrics = [estimates::with_alias(result, params.sampling), spread].concat();
        let mut assessment = Judged::of(metrics, consumed_bits);
        let warning = estimates::warning(worst.varied().is_none(), worst.min_entropy());
        assessment
            .warnings
            .extend(warning.map(|warning| match params.blocks {
                1 => warning,
                _ => format!("in block {index}, {warning}"),
            }));
        estimates::add(&mut assessment, &lists, Track::NonIid, worst.complete);
        assessment
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Judged) -> Option<String> {
        params.sampling.inconclusive_reason(assessment)
    }

    fn evidence(&self, params: &Params, stats: &Blocks) -> Vec<Evidence> {
        Vec::from_iter(stats.worst().map(|(_, worst)| {
            let constant = worst.varied().is_none();
            let mut evidence = estimates::evidence(constant, worst.min_entropy(), params.sampling);
            evidence.log10_p = evidence.log10_p.times(params.blocks as f64);
            evidence
        }))
    }

    fn figures(&self, _: &Params, stats: &Blocks) -> Figures {
        let worst = stats.worst().filter(|(_, worst)| worst.complete);
        worst
            .map(|(_, worst)| estimates::figures(&stats.lists(worst)))
            .unwrap_or_default()
    }

    fn compare(&self, native: &Blocks, builtin: &Blocks, comparison: &mut Comparison) {
        for (theirs, ours) in native.blocks.iter().zip(&builtin.blocks) {
            estimates::compare(&native.lists(theirs), &builtin.lists(ours), comparison);
        }
    }
}

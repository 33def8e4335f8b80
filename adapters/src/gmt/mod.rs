//! GM/T 0005-2021: 15 tests on each sample, then the standard's rule on each item.

mod accuracy;
mod files;
mod native;
mod notes;
mod params;

use params::{Params, STANDARD_SAMPLES, Stats};
use randlab_batteries::gmt::{Battery, Tested, memory, seconds};
use randlab_schema::diagnostics::{Figures, Walkthrough};
use randlab_schema::stats::gmt::{Item, SampleSize};
use randlab_schema::{EngineKind, Evidence};

use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::streams::walkthrough::walkthrough;
use crate::streams::{in_order, pool, size_in_words, whole_number};
use crate::{Definition, Demand, Installed, SuiteRequest};

const MOST_SAMPLES: u64 = 100_000;

/// The engines' values agree to within this.
const AGREEMENT: f64 = 1e-8;

pub(crate) struct GmtSts;

impl Adapter for GmtSts {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &notes::DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let is_short = request.supply.bits() < SampleSize::default().bits() as u64;
        let size = match request.setting("sample_bits") {
            Ok(None) if is_short && request.leaves_open(&["samples"]) => {
                Some(SampleSize::TwentyThousand)
            }
            Ok(None) => Some(SampleSize::default()),
            given => given.ok().flatten().and_then(SampleSize::from_bits),
        };
        let size = size
            .ok_or_else(|| request.invalid("sample_bits", "choose 20000, 1000000 or 100000000"))?;
        let sample_bits = size.bits() as u64;
        let sizes = [10, STANDARD_SAMPLES, STANDARD_SAMPLES];
        let by_profile = request.size(sizes, 1, request.supply.bits() / sample_bits);
        let samples = whole_number(request, "samples", 1, MOST_SAMPLES)?.unwrap_or(by_profile);
        let bits = samples * sample_bits;
        request.require_bits(bits)?;
        let params = Params {
            samples,
            sample_bits,
            size,
            supply: request.supply,
        };
        let (seconds_a_bit, memory_bytes) = match engine {
            EngineKind::Builtin => {
                let memory = memory(size);
                let bytes = memory.shared_bytes + memory.bytes_per_tester;
                (seconds(size) / sample_bits as f64, bytes + sample_bits / 8)
            }
            // rddetector was recorded at 1.1 s for a million bits.
            EngineKind::Native => (1.1e-6, 80 * sample_bits),
        };
        let demand = Demand {
            bytes: bits / 8,
            size: size_in_words(samples, "sample", sample_bits),
            normative: samples >= STANDARD_SAMPLES,
            seconds: seconds_a_bit * bits as f64,
            memory_bytes,
            parallel: samples > 1,
            streamed: false,
            warnings: params.warnings(),
            ..Demand::default()
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Stats, Failure> {
        Ok(Stats {
            items: params.size.items(),
            samples: native::run(params, engine, context)?,
            walkthroughs: Vec::new(),
        })
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        let (battery, items) = (Battery::new(params.size), params.size.items());
        let tested = in_order(
            context,
            params.samples,
            || (battery.tester(), vec![0; params.size.bytes()]),
            |(tester, buffer), index| {
                context.read_at(index * buffer.len() as u64, buffer)?;
                let tested = tester.run(buffer)?;
                let walkthroughs = (index == 0).then(|| walkthroughs(&items, &tested));
                Ok((tested.sample, walkthroughs))
            },
        )?;
        let (samples, walkthroughs): (_, Vec<_>) = tested.into_iter().unzip();
        Ok(Stats {
            items,
            samples,
            walkthroughs: walkthroughs.into_iter().flatten().flatten().collect(),
        })
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        let mut metrics: Vec<_> = stats.second_level().map(|row| row.metric()).collect();
        if let [only] = stats.samples.as_slice() {
            for (metric, values) in metrics.iter_mut().zip(&only.values) {
                metric.p_value = Some(values.p);
            }
        }
        Judged::of(metrics, stats.samples.len() as u64 * params.sample_bits)
    }

    fn evidence(&self, params: &Params, stats: &Stats) -> Vec<Evidence> {
        let column = |(index, &item): (usize, &Item)| {
            let p_values = stats.column(index);
            Some(pool::Column {
                name: item.to_string(),
                accuracy: accuracy::of(item, params.size)?,
                p_values: p_values
                    .map(|values| accuracy::weighed(item, values.p))
                    .collect(),
                upper_tails: accuracy::is_signed(item)
                    .then(|| stats.column(index).map(|values| values.q).collect()),
            })
        };
        let weigh = |test: &crate::TestNote| {
            let items = stats.items.iter().enumerate();
            let items = items.filter(|&(_, &item)| notes::name(item) == test.name);
            pool::weigh(&items.filter_map(column).collect::<Vec<_>>(), "sample")
        };
        notes::DEFINITION.tests.iter().flat_map(weigh).collect()
    }

    fn figures(&self, _params: &Params, stats: &Stats) -> Figures {
        let rows = stats.items.iter().zip(stats.second_level());
        Figures {
            rows: (rows.filter_map(|(&item, row)| row.spread(notes::name(item)))).collect(),
            walkthroughs: stats.walkthroughs.clone(),
            ..Figures::default()
        }
    }

    fn save(&self, params: &Params, stats: &Stats, context: &EngineContext) -> Result<(), Failure> {
        files::save(params, stats, context)
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        let counts = [native, builtin].map(|stats| stats.samples.len());
        comparison.equal("the sample count", counts[0], counts[1]);
        for (index, item) in native.items.iter().enumerate() {
            let pairs = native.column(index).zip(builtin.column(index));
            for (sample, (one, other)) in pairs.enumerate() {
                for (letter, one, other) in [('P', one.p, other.p), ('Q', one.q, other.q)] {
                    let name = format_args!("{letter} of {item} in sample {sample}");
                    comparison.close(name, one, other, AGREEMENT);
                }
            }
        }
    }
}

/// The intermediate values of the first sample, for the first item of each test.
fn walkthroughs(items: &[Item], tested: &Tested) -> Vec<Walkthrough> {
    let results = tested.details.iter().zip(&tested.sample.values);
    let mut walkthroughs: Vec<_> = (items.iter().zip(results))
        .map(|(&item, (detail, values))| {
            let subject = format!("sample 0, {item}");
            walkthrough(notes::name(item), subject, detail, values.p)
        })
        .collect();
    walkthroughs.dedup_by(|later, first| later.test == first.test);
    walkthroughs
}

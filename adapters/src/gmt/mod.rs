//! GM/T 0005-2021: 15 tests on each sample, then the standard's rule on each item.

mod accuracy;
mod files;
mod native;
mod notes;

use randlab_batteries::gmt::{Battery, Tested, memory};
use randlab_schema::diagnostics::{Figures, Walkthrough};
use randlab_schema::stats::gmt::{Item, Sample, SampleSize, Values};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{EngineKind, Evidence};
use serde::Serialize;

use crate::adapter::{Adapter, Assessment};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::streams::second_level::{self, Tally};
use crate::streams::walkthrough::walkthrough;
use crate::streams::{in_order, pool, whole_number};
use crate::{Definition, Demand, Installed, Refusal, SuiteRequest, Supply};

pub(crate) static GMT_STS: GmtSts = GmtSts;

/// The level at which a sample passes, and the number of samples that the standard asks for.
const ALPHA: f64 = 0.01;
const STANDARD_SAMPLES: u64 = 1000;

const MOST_SAMPLES: u64 = 100_000;

/// The engines' values agree to within this.
const AGREEMENT: f64 = 1e-8;

pub(crate) struct GmtSts;

#[derive(Serialize)]
pub(crate) struct Params {
    samples: u64,
    sample_bits: u64,
    #[serde(skip)]
    size: SampleSize,
    #[serde(skip)]
    supply: Supply,
}

impl Params {
    /// The bytes of the input after its first `samples` samples.
    fn discarded_bytes(&self, samples: u64) -> u64 {
        match self.supply {
            Supply::Bits(bits) => bits.div_ceil(8) - samples * self.sample_bits / 8,
            Supply::Endless => 0,
        }
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.samples < STANDARD_SAMPLES {
            warnings.push(format!(
                "GM/T 0005 asks for 1,000 samples; with {} its thresholds are only a guide",
                grouped(self.samples)
            ));
        }
        let discarded = self.discarded_bytes(self.samples);
        if (1..self.sample_bits / 8).contains(&discarded) {
            let discarded = counted(discarded, "byte");
            warnings.push(format!(
                "discarded the last {discarded}, too few for a sample"
            ));
        }
        if self.size != SampleSize::Million {
            warnings.push(format!(
                "{} is miscalibrated at this sample size: {:.1}% of a perfect source's samples fail it, not 1%",
                Item::Dft,
                100.0 * self.size.dft_rejection_rate()
            ));
        }
        warnings
    }
}

/// The values of a run.
pub(crate) struct Stats {
    items: Vec<Item>,
    samples: Vec<Sample>,
    walkthroughs: Vec<Walkthrough>,
}

impl Stats {
    fn column(&self, item: usize) -> impl Iterator<Item = Values> {
        (self.samples.iter()).filter_map(move |sample| sample.values.get(item).copied())
    }

    /// Sections 6.2 and 6.3: enough samples pass on P, and Q is uniform.
    fn second_level(&self) -> impl Iterator<Item = second_level::Row> {
        self.items.iter().enumerate().map(|(index, item)| {
            let mut tally = Tally::default();
            for values in self.column(index) {
                tally.add(values.p >= ALPHA, values.q);
            }
            second_level::Row {
                name: item.to_string(),
                accepted: tally.band(ALPHA)[0].ceil() as u64..=tally.counted,
                expected_in_a_bin: tally.counted as f64 / 10.0,
                alpha: ALPHA,
                tally,
            }
        })
    }
}

impl Adapter for GmtSts {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &notes::DEFINITION
    }

    fn plan(
        &self,
        request: &SuiteRequest,
        engine: EngineKind,
    ) -> Result<(Params, Demand), Refusal> {
        let size = match request.setting("sample_bits") {
            Ok(None) => Some(SampleSize::default()),
            given => given.ok().flatten().and_then(SampleSize::from_bits),
        };
        let size = size
            .ok_or_else(|| request.invalid("sample_bits", "choose 20000, 1000000 or 100000000"))?;
        let sample_bits = size.bits() as u64;
        let sizes = [10, STANDARD_SAMPLES, STANDARD_SAMPLES];
        let samples = (whole_number(request, "samples", 1, MOST_SAMPLES)?).unwrap_or(request.size(
            sizes,
            1,
            request.supply.bits() / sample_bits,
        ));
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
                (
                    7e-9,
                    memory.shared_bytes + memory.bytes_per_tester + sample_bits / 8,
                )
            }
            EngineKind::Native => (1.1e-6, 80 * sample_bits),
        };
        let demand = Demand {
            bytes: bits / 8,
            size: format!(
                "{} of {}",
                counted(samples, "sample"),
                counted(sample_bits, "bit")
            ),
            normative: samples >= STANDARD_SAMPLES,
            seconds: seconds_a_bit * bits as f64,
            memory_bytes,
            parallel: samples > 1,
            streamed: false,
            warnings: params.warnings(),
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext<'_>,
    ) -> Result<Stats, Failure> {
        Ok(Stats {
            items: params.size.items(),
            samples: native::run(params, engine, context)?,
            walkthroughs: Vec::new(),
        })
    }

    fn builtin(&self, params: &Params, context: &EngineContext<'_>) -> Result<Stats, Failure> {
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

    fn assess(&self, params: &Params, stats: &Stats) -> Assessment {
        let mut metrics: Vec<_> = stats.second_level().map(|row| row.metric()).collect();
        if let [only] = stats.samples.as_slice() {
            for (metric, values) in metrics.iter_mut().zip(&only.values) {
                metric.p_value = Some(values.p);
            }
        }
        Assessment::of(metrics, stats.samples.len() as u64 * params.sample_bits)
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

    fn save(
        &self,
        params: &Params,
        stats: &Stats,
        context: &EngineContext<'_>,
    ) -> Result<(), Failure> {
        files::save(params, stats, context)
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        comparison.equal(
            "the sample count",
            native.samples.len(),
            builtin.samples.len(),
        );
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

/// The working of the first sample, for the first item of each test.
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

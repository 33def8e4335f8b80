//! The settings of a run, and the values that it gives.

use randlab_schema::diagnostics::Walkthrough;
use randlab_schema::stats::gmt::{ALPHA, Item, Sample, SampleSize, Values};
use randlab_schema::text::{counted, grouped};
use serde::Serialize;

use crate::Supply;
use crate::streams::second_level::{self, Tally};

/// The number of samples that the standard asks for.
pub const STANDARD_SAMPLES: u64 = 1000;

#[derive(Serialize)]
pub(crate) struct Params {
    pub samples: u64,
    pub sample_bits: u64,
    #[serde(skip)]
    pub size: SampleSize,
    #[serde(skip)]
    pub supply: Supply,
}

impl Params {
    /// The bytes of the input after its first `samples` samples.
    pub fn discarded_bytes(&self, samples: u64) -> u64 {
        match self.supply {
            Supply::Bits(bits) => bits.div_ceil(8) - samples * self.sample_bits / 8,
            Supply::Endless => 0,
        }
    }

    pub fn warnings(&self) -> Vec<String> {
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
    pub items: Vec<Item>,
    pub samples: Vec<Sample>,
    pub walkthroughs: Vec<Walkthrough>,
}

impl Stats {
    pub fn column(&self, item: usize) -> impl Iterator<Item = Values> {
        (self.samples.iter()).filter_map(move |sample| sample.values.get(item).copied())
    }

    /// Sections 6.2 and 6.3: enough samples pass on P, and Q is uniform.
    pub fn second_level(&self) -> impl Iterator<Item = second_level::Row> {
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

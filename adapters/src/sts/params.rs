//! The settings of a run, and the p-values that it gives.

use randlab_batteries::sp800_22::{Config, Parameter, Review};
use randlab_schema::diagnostics::Walkthrough;
use randlab_schema::stats::sts::{PValue, Row, Stream, Test};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The engines' p-values agree to within this.
pub const AGREEMENT: f64 = 1e-8;

/// A length in a [`Config`]: its key, its range and its field.
type Length = (&'static str, Parameter, fn(&mut Config) -> &mut usize);

/// The stream's length, then the block lengths in the order in which arcetri's `-P` numbers them.
#[rustfmt::skip]
pub const LENGTHS: [Length; 7] = [
    ("stream_bits", Parameter::Stream, |c| &mut c.stream_bits),
    ("block_frequency_m", Parameter::BlockFrequency, |c| &mut c.block_frequency_bits),
    ("non_overlapping_m", Parameter::NonOverlappingTemplate, |c| &mut c.non_overlapping_template_bits),
    ("overlapping_m", Parameter::OverlappingTemplate, |c| &mut c.overlapping_template_bits),
    ("approximate_entropy_m", Parameter::ApproximateEntropy, |c| &mut c.approximate_entropy_bits),
    ("serial_m", Parameter::Serial, |c| &mut c.serial_bits),
    ("linear_complexity_m", Parameter::LinearComplexity, |c| &mut c.linear_complexity_bits),
];

/// The values of [`LENGTHS`].
pub fn lengths(config: &Config) -> [usize; 7] {
    let mut config = config.clone();
    LENGTHS.map(|(_, _, field)| *field(&mut config))
}

/// The settings in effect.
pub(crate) struct Params {
    pub config: Config,
    pub review: Review,
    pub streams: u64,
    pub alpha: f64,
    /// Tests that were dropped from `config` because they need more than a short input holds.
    pub too_long: Vec<Test>,
    pub tests_were_chosen: bool,
}

/// Under the keys that `--set` takes.
impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("variant", &self.config.variant)?;
        map.serialize_entry("tests", &self.config.tests)?;
        map.serialize_entry("streams", &self.streams)?;
        map.serialize_entry("alpha", &self.alpha)?;
        for ((key, ..), value) in LENGTHS.iter().zip(lengths(&self.config)) {
            map.serialize_entry(key, &value)?;
        }
        map.end()
    }
}

/// The p-values of a run.
#[derive(Default)]
pub(crate) struct Stats {
    pub rows: Vec<Row>,
    pub streams: Vec<Stream>,
    /// Tests that the native engine declined, each with its reason.
    pub dropped: Vec<String>,
    pub walkthroughs: Vec<Walkthrough>,
}

impl Stats {
    pub fn column(&self, row: usize) -> impl Iterator<Item = PValue> {
        (self.streams.iter()).filter_map(move |stream| stream.p_values.get(row).copied())
    }

    /// The number of the row that equals `row`.
    pub fn position(&self, row: &Row) -> Option<usize> {
        self.rows.iter().position(|own| own == row)
    }
}

//! The two checks that both standards make of a row: how many streams pass, and whether the
//! p-values fill ten bins evenly (SP 800-22, section 4.2; GM/T 0005, sections 6.2 and 6.3).

use std::ops::RangeInclusive;

use randlab_batteries::special::{chi_square_tail, ln_binomial};
use randlab_schema::diagnostics::RowSpread;
use randlab_schema::{FALSE_ALARM_RATE, Metric, STREAMS_COUNTED};

pub const UNIFORMITY_LIMIT: f64 = 1e-4;

/// With fewer streams than bins there is no uniformity check.
const BINS: u64 = 10;

/// One row over the streams that count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub bins: [u64; BINS as usize],
    pub passed: u64,
    pub counted: u64,
}

impl Tally {
    /// Counts one stream. `binned` is the value whose uniformity is checked.
    pub fn add(&mut self, passed: bool, binned: f64) {
        self.bins[((binned * 10.0) as usize).min(9)] += 1;
        self.passed += u64::from(passed);
        self.counted += 1;
    }

    /// Three standard deviations either side of the passes expected at level `alpha`, unrounded.
    pub fn band(&self, alpha: f64) -> [f64; 2] {
        let streams = self.counted as f64;
        let reach = 3.0 * (alpha * (1.0 - alpha) / streams).sqrt();
        [-reach, reach].map(|offset| (1.0 - alpha + offset) * streams)
    }
}

/// A row with the bounds that its standard sets.
#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub tally: Tally,
    pub alpha: f64,
    /// The numbers of passes that are accepted.
    pub accepted: RangeInclusive<u64>,
    pub expected_in_a_bin: f64,
}

impl Row {
    /// Its value is the share of streams that passed, and its p-value that of uniformity.
    pub fn metric(&self) -> Metric {
        let Tally {
            bins,
            passed,
            counted,
        } = self.tally;
        let metric = Metric::new(&self.name).detail(STREAMS_COUNTED, counted);
        if counted == 0 {
            return metric.detail("not_applicable", "no stream qualifies");
        }
        let uniformity = self.uniformity();
        let uniform = uniformity.map(|p| p >= UNIFORMITY_LIMIT);
        let in_proportion = self.accepted.contains(&passed);
        metric
            .real(passed as f64 / counted as f64)
            .p_value(uniformity)
            .passed(in_proportion && uniform != Some(false))
            .detail("passes", passed)
            .detail("least_passes", self.accepted.start())
            .detail("most_passes", self.accepted.end())
            .detail("proportion_passed", in_proportion)
            .detail("bins", bins)
            .detail("uniformity_passed", uniform)
            .detail(FALSE_ALARM_RATE, self.false_alarm_rate())
    }

    /// The row for drawing, unless no stream counts.
    pub fn spread(&self, test: &str) -> Option<RowSpread> {
        let (least, most) = self.accepted.clone().into_inner();
        (self.tally.counted > 0).then(|| RowSpread {
            test: test.to_owned(),
            name: self.name.clone(),
            bins: self.tally.bins,
            passed: self.tally.passed,
            counted: self.tally.counted,
            band: [least, most].map(|passes| passes as f64 / self.tally.counted as f64),
        })
    }

    fn uniformity(&self) -> Option<f64> {
        let expected = self.expected_in_a_bin;
        let term = |&count: &u64| (count as f64 - expected).powi(2) / expected;
        (self.tally.counted >= BINS)
            .then(|| chi_square_tail(self.tally.bins.iter().map(term).sum(), 9.0))
    }

    /// The chance of failing with exactly uniform p-values, to five decimals.
    fn false_alarm_rate(&self) -> f64 {
        let (streams, alpha) = (self.tally.counted, self.alpha);
        let binomial = |passes| ln_binomial(streams, passes, (1.0 - alpha).ln(), alpha.ln()).exp();
        let in_proportion: f64 = self.accepted.clone().map(binomial).sum();
        let uniform = self.uniformity().map_or(1.0, |_| 1.0 - UNIFORMITY_LIMIT);
        ((1.0 - in_proportion * uniform) * 1e5).round().abs() / 1e5
    }
}

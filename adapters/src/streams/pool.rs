//! Evidence from one test's p-values over all streams. The method is in `docs/verdict.md`.
//!
//! Streams are independent, so their evidence adds up. So does the error in each p-value, which is
//! why every one is first corrected by its row's [`Accuracy`].

use randlab_batteries::special::igamc;
use randlab_schema::text::counted;
use randlab_schema::{Evidence, Log10P};

/// The p-value of the cumulative sums is a difference of sums near 1, so below this it is noise.
pub const CUMULATIVE_SUMS_FLOOR: f64 = 1e-15;

/// Allowed in every row, for rounded constants and terms of order 1/n.
const LEAST_INFLATION: f64 = 1.01;

/// A statistic that rests on a smaller expected count than this is not weighed.
const LEAST_COUNT: f64 = 2.0;

/// With fewer streams, their p-values' distribution is not compared with the uniform one.
const STREAMS_FOR_SPREAD: usize = 20;

/// How far a row's p-values may be from uniform for a perfect source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The size of the smallest count behind the statistic. A small count is discrete, and its far
    /// tail is that of a Poisson variable, heavier than the normal tail that the test assumes.
    smallest_count: f64,
    /// The largest chance of the one outcome that fits best, and gives p = 1.
    best_fit_chance: f64,
    /// The factor by which wrong constants may enlarge the squared statistic.
    inflation: f64,
}

impl Accuracy {
    /// A normal or chi-square statistic, unless its counts are too small to rely on.
    pub fn of_counts(smallest_count: f64, degrees_of_freedom: f64) -> Option<Self> {
        (smallest_count >= LEAST_COUNT).then(|| Self {
            smallest_count,
            best_fit_chance: smallest_count.powf(-degrees_of_freedom.min(4.0) / 2.0),
            inflation: LEAST_INFLATION,
        })
    }

    /// A chi-square over many equally likely patterns, in which no single count matters much.
    pub fn of_patterns(expected_count: f64, degrees_of_freedom: f64) -> Option<Self> {
        let smallest_count = expected_count * (1.0 + degrees_of_freedom.sqrt() / 8.0) / 2.0;
        Self::of_counts(smallest_count, degrees_of_freedom)
            .filter(|_| expected_count >= 2.0 * LEAST_COUNT)
    }

    /// Also allows for a squared statistic that is too large by the share `excess`.
    pub fn inflated_by(self, excess: f64) -> Self {
        Self {
            inflation: self.inflation + excess,
            ..self
        }
    }

    /// `-ln p`, reduced so that for a perfect source its tail is no heavier than an exact p-value's.
    fn corrected_log(self, p: f64) -> f64 {
        let nominal = -p.clamp(f64::MIN_POSITIVE, 1.0).ln();
        // Bennett's exponent for a count that is this far from its mean, relative to that mean.
        let excess = (2.0 * nominal / self.smallest_count).sqrt();
        self.smallest_count * ((1.0 + excess) * excess.ln_1p() - excess) / self.inflation
    }

    /// The most by which the distribution function of the p-values may miss the uniform one.
    fn allowed_distance(self) -> f64 {
        self.smallest_count.sqrt().recip() + (self.inflation - 1.0) / 2.0
    }
}

/// One row's p-values, from the streams that gave one.
pub struct Column {
    pub name: String,
    pub accuracy: Accuracy,
    pub p_values: Vec<f64>,
    /// For a normal statistic whose sign is known, each stream's upper tail.
    pub upper_tails: Option<Vec<f64>>,
}

/// The ways of combining a row's p-values, each of which sees another kind of fault.
#[derive(Clone, Copy, Debug)]
enum Pooling {
    /// The p-values are small on the whole.
    Pooled,
    /// They are large on the whole.
    TooEven,
    /// One stream is far out, which many sound ones would hide.
    WorstStream,
    /// They are neither small nor large, yet not uniform.
    Spread,
    /// The statistic keeps to one side of its mean.
    OneSided,
}

/// The evidence of one test: for each pooling its strongest row, allowing for the number of rows.
/// `unit` is the standard's word for a stream.
pub fn weigh(rows: &[Column], unit: &str) -> Vec<Evidence> {
    let strongest = |pooling: Pooling| {
        let seen = rows.iter().filter_map(|row| Some((row, pooling.of(row)?)));
        let seen: Vec<_> = seen.collect();
        let (row, p) = seen.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (what, note) = pooling.describe(row, unit);
        let p = Log10P::of(*p).times(seen.len() as f64);
        Some(Evidence::new(format!("{}, {what}", row.name), p, note))
    };
    use Pooling::*;
    let poolings = [Pooled, TooEven, WorstStream, Spread, OneSided];
    poolings.into_iter().filter_map(strongest).collect()
}

impl Pooling {
    /// The p-value of a row in this pooling, if it has enough streams for it.
    fn of(self, row: &Column) -> Option<f64> {
        let (accuracy, streams) = (row.accuracy, row.p_values.len());
        // Fisher's method: a sum of unit exponentials has a gamma distribution.
        let fisher = |p_values: &[f64], tail: &dyn Fn(f64) -> f64| {
            let total = p_values
                .iter()
                .map(|&p| accuracy.corrected_log(tail(p)))
                .sum();
            igamc(streams as f64, total)
        };
        Some(match self {
            _ if streams == 0 => return None,
            Self::Pooled => fisher(&row.p_values, &|p| p),
            Self::TooEven => fisher(&row.p_values, &|p| 1.0 - p + accuracy.best_fit_chance),
            Self::WorstStream if streams > 1 => {
                streams as f64 * (-accuracy.corrected_log(least(&row.p_values))).exp()
            }
            Self::Spread if streams >= STREAMS_FOR_SPREAD => {
                // The inequality of Dvoretzky, Kiefer and Wolfowitz.
                let beyond =
                    (distance_from_uniform(&row.p_values) - accuracy.allowed_distance()).max(0.0);
                2.0 * (-2.0 * streams as f64 * beyond * beyond).exp()
            }
            Self::OneSided if streams > 1 => {
                let tails = row.upper_tails.as_ref()?;
                // A tail near 1 has lost its last digits.
                2.0 * fisher(tails, &|q| q).min(fisher(tails, &|q| 1.0 - q + f64::EPSILON))
            }
            _ => return None,
        })
    }

    /// What the pooling is called, and what it saw.
    fn describe(self, row: &Column, unit: &str) -> (String, String) {
        let count = row.p_values.len();
        let streams = counted(count as u64, unit);
        let mean = Log10P::of(row.p_values.iter().sum::<f64>() / count as f64);
        let mean = match count {
            1 => format!("its p-value is {mean}"),
            _ => format!("the mean p-value is {mean}, where 0.5 is expected"),
        };
        match self {
            Self::Pooled => (format!("over {streams}"), mean),
            Self::TooEven => (format!("too even over {streams}"), mean),
            Self::WorstStream => {
                let p = Log10P::of(least(&row.p_values));
                (format!("worst of {streams}"), format!("its p-value is {p}"))
            }
            Self::Spread => {
                let distance = distance_from_uniform(&row.p_values);
                let note =
                    format!("the p-values' distribution is up to {distance:.3} from uniform");
                (format!("spread over {streams}"), note)
            }
            Self::OneSided => {
                let above = row
                    .upper_tails
                    .iter()
                    .flatten()
                    .filter(|&&q| q < 0.5)
                    .count();
                let note = format!("the statistic is above its mean in {above} of them");
                (format!("lean over {streams}"), note)
            }
        }
    }
}

fn least(p_values: &[f64]) -> f64 {
    p_values.iter().copied().fold(1.0, f64::min)
}

/// Kolmogorov's distance.
fn distance_from_uniform(p_values: &[f64]) -> f64 {
    let mut sorted = p_values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let step = (sorted.len() as f64).recip();
    let gap = |(rank, &p): (usize, &f64)| (p - (rank as f64 + 0.5) * step).abs() + step / 2.0;
    sorted.iter().enumerate().map(gap).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly spread p-values, changed by `change`, and the names of the poolings that raise an alarm.
    fn alarms(streams: u32, change: impl Fn(u32, f64) -> f64) -> Vec<String> {
        let even = |index| change(index, (f64::from(index) + 0.5) / f64::from(streams));
        let row = Column {
            name: "row".to_owned(),
            accuracy: Accuracy::of_counts(1e6, 1.0).unwrap(),
            p_values: (0..streams).map(even).collect(),
            upper_tails: None,
        };
        let alarm = |evidence: Evidence| {
            (evidence.log10_p.log10() < -6.0).then(|| evidence.statistic[5..9].to_owned())
        };
        (weigh(&[row], "stream").into_iter().filter_map(alarm)).collect()
    }

    #[test]
    fn each_pooling_sees_its_own_kind_of_fault() {
        assert_eq!(alarms(10_000, |_, p| p), [""; 0]);
        assert_eq!(alarms(10, |_, p| p / 50.0), ["over"]);
        assert_eq!(alarms(10, |_, p| 1.0 - p / 50.0), ["too "]);
        let one_bad = |index, p| if index == 7 { 1e-20 } else { p };
        assert_eq!(alarms(10_000, one_bad), ["wors"]);
        assert_eq!(alarms(100, |_, _| 0.5), ["spre"]);
    }

    #[test]
    fn the_corrected_p_value_bounds_the_exact_tail_of_a_count() {
        use randlab_batteries::special::{chi_square_tail, igam};
        for mean in [2.0, 10.0, 250.0f64] {
            let accuracy = Accuracy::of_counts(mean, 1.0).unwrap();
            for deviations in 4..30 {
                let count = (mean + f64::from(deviations) * mean.sqrt()).ceil();
                let claimed = chi_square_tail((count - mean).powi(2) / mean, 1.0);
                let exact = igam(count, mean);
                assert!(deviations < 6 || claimed < exact / 2.0, "{mean}");
                assert!((-accuracy.corrected_log(claimed)).exp() > exact / 2.0);
            }
        }
    }
}

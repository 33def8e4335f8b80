//! The tests of the three batteries in TestU01 1.2.3, and what each one reads.

use randlab_schema::stats::crush::{Battery, Test};

/// Successive tests of one family: its name, the p-values of each test, and the millions of 32-bit
/// words that each reads. These follow from the tests' parameters. Gap, CouponCollector,
/// SumCollector and the runs of bits read an amount that varies with the data, so theirs is a mean.
type Group = (&'static str, usize, &'static [f64]);

/// A battery's tests in order, each with the bytes that it reads of good data.
pub(super) fn tests(battery: Battery) -> impl Iterator<Item = (Test, u64)> {
    let groups = match battery {
        Battery::SmallCrush => SMALL_CRUSH,
        Battery::Crush => CRUSH,
        Battery::BigCrush => BIG_CRUSH,
    };
    let sizes = groups.iter().flat_map(|&(family, statistics, sizes)| {
        sizes.iter().map(move |&words| (family, statistics, words))
    });
    sizes.zip(1..).map(|((family, statistics, words), number)| {
        let test = Test {
            number,
            family,
            statistics,
        };
        (test, (words * 4e6).round() as u64)
    })
}

#[rustfmt::skip]
const SMALL_CRUSH: &[Group] = &[
    ("BirthdaySpacings", 1, &[10.0]),
    ("Collision", 1, &[10.0]),
    ("Gap", 1, &[51.2]),
    ("SimpPoker", 1, &[25.6]),
    ("CouponCollector", 1, &[24.7]),
    ("MaxOft", 2, &[12.0]),
    ("WeightDistrib", 1, &[51.2]),
    ("MatrixRank", 1, &[7.2]),
    ("HammingIndep", 1, &[30.0]),
    ("RandomWalk1", 5, &[5.0]),
];

#[rustfmt::skip]
const CRUSH: &[Group] = &[
    ("SerialOver", 1, &[500.0, 300.0]),
    ("CollisionOver", 1, &[100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0]),
    ("BirthdaySpacings", 1, &[200.0, 300.0, 400.0, 420.0, 420.0, 480.0, 480.0]),
    ("ClosePairs", 5, &[40.0]),
    ("ClosePairs", 6, &[60.0, 70.0]),
    ("ClosePairsBitMatch", 1, &[32.0, 32.0]),
    ("SimpPoker", 1, &[640.0, 640.0, 640.0, 640.0]),
    ("CouponCollector", 1, &[333.4, 333.4, 493.4, 493.4]),
    ("Gap", 1, &[800.0, 800.0, 1280.0, 1280.0]),
    ("Run", 1, &[500.0, 500.0]),
    ("Permutation", 1, &[500.0, 500.0]),
    ("CollisionPermut", 1, &[650.0, 650.0]),
    ("MaxOft", 2, &[500.0, 500.0, 200.0, 300.0]),
    ("SampleProd", 1, &[100.0, 300.0]),
    ("SampleMean", 1, &[200.0]),
    ("SampleCorr", 1, &[500.0]),
    ("AppearanceSpacings", 1, &[205.0, 220.0]),
    ("WeightDistrib", 1, &[512.0, 512.0, 512.0, 512.0]),
    ("SumCollector", 1, &[413.4]),
    ("MatrixRank", 1, &[120.0, 360.0, 150.0, 450.0, 96.0, 288.0]),
    ("Savir2", 1, &[600.0]),
    ("GCD", 1, &[200.0, 80.0]),
    ("RandomWalk1", 5, &[150.0, 90.0, 170.0, 100.0, 167.0, 100.0]),
    ("LinearComp", 2, &[0.12, 0.12]),
    ("LempelZiv", 1, &[11.2]),
    ("Fourier3", 1, &[27.4, 82.0]),
    ("LongestHeadRun", 2, &[333.4, 300.0]),
    ("PeriodsInStrings", 1, &[300.0, 300.0]),
    ("HammingWeight2", 1, &[333.4, 300.0]),
    ("HammingCorr", 1, &[500.0, 500.0, 400.0]),
    ("HammingIndep", 1, &[600.0, 600.0, 600.0, 600.0, 800.0, 240.0]),
    ("Run", 2, &[133.4, 400.0]),
    ("AutoCor", 1, &[333.4, 500.0, 333.4, 500.0]),
];

#[rustfmt::skip]
const BIG_CRUSH: &[Group] = &[
    ("SerialOver", 1, &[1000.0, 1000.0]),
    ("CollisionOver", 1, &[600.0, 600.0, 600.0, 600.0, 600.0, 600.0, 600.0, 600.0, 600.0, 600.0]),
    ("BirthdaySpacings", 1, &[2000.0, 1200.0, 2400.0, 2800.0, 2800.0, 4800.0, 4800.0, 9600.0, 9600.0]),
    ("ClosePairs", 6, &[540.0, 400.0, 270.0, 160.0]),
    ("SimpPoker", 1, &[3200.0, 3200.0, 3200.0, 3200.0]),
    ("CouponCollector", 1, &[4346.0, 4346.0, 4346.0, 4346.0]),
    ("Gap", 1, &[8000.0, 9600.0, 12800.0, 10240.0]),
    ("Run", 1, &[5000.0, 10000.0]),
    ("Permutation", 1, &[3000.0, 5000.0, 3500.0, 5000.0]),
    ("CollisionPermut", 1, &[5600.0, 5600.0]),
    ("MaxOft", 2, &[3200.0, 4800.0, 4800.0, 6400.0]),
    ("SampleProd", 1, &[3200.0, 3200.0, 4800.0]),
    ("SampleMean", 1, &[600.0, 600.0]),
    ("SampleCorr", 1, &[2000.0, 2000.0]),
    ("AppearanceSpacings", 1, &[5050.0, 5050.0]),
    ("WeightDistrib", 1, &[5120.0, 5120.0, 5120.0, 5120.0, 5120.0, 5120.0]),
    ("SumCollector", 1, &[10334.0]),
    ("MatrixRank", 1, &[1800.0, 1800.0, 1250.0, 1250.0, 133.6, 66.8]),
    ("Savir2", 1, &[3000.0]),
    ("GCD", 1, &[1000.0]),
    ("RandomWalk1", 5, &[1000.0, 1000.0, 1000.0, 1000.0, 667.0, 667.0]),
    ("LinearComp", 2, &[0.4, 0.4]),
    ("LempelZiv", 1, &[44.8, 89.5]),
    ("Fourier3", 1, &[546.2, 546.2]),
    ("LongestHeadRun", 2, &[3334.0, 3334.0]),
    ("PeriodsInStrings", 1, &[5000.0, 5000.0]),
    ("HammingWeight2", 1, &[3334.0, 3334.0]),
    ("HammingCorr", 1, &[3000.0, 3000.0, 12000.0]),
    ("HammingIndep", 1, &[6000.0, 6000.0, 4500.0, 4500.0, 4800.0, 4800.0]),
    ("Run", 2, &[2667.0, 2667.0]),
    ("AutoCor", 1, &[3334.0, 3334.0, 3334.0, 3334.0]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_batteries_have_their_published_numbers_of_tests_and_statistics() {
        for (battery, counts) in [
            (Battery::SmallCrush, (10, 15)),
            (Battery::Crush, (96, 144)),
            (Battery::BigCrush, (106, 160)),
        ] {
            let statistics = tests(battery).map(|(test, _)| test.statistics).sum();
            assert_eq!((tests(battery).count(), statistics), counts);
        }
    }
}

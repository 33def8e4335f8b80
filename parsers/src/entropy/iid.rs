//! The lines of the IID tests.

use randlab_schema::stats::entropy::{
    ChiSquare, IidTests, LongestRepeat, Permutation, SHUFFLES, Statistic,
};

use super::fields::{Fields, missing, number};
use crate::ParseError;

/// The chi-square and longest-repeat tests of data set number `set`, with no permutations yet.
pub fn read_tests(fields: &Fields, set: usize, alphabet: usize) -> Result<IidTests, ParseError> {
    let chi_square = |test: &str| {
        let name = |field: &str| format!("Chi square {test}: {field}");
        let degrees_of_freedom = fields.nth(&name("df"), set)?;
        Ok(ChiSquare {
            statistic: fields.real(&name("T"), set)?,
            degrees_of_freedom,
            p_value: match degrees_of_freedom {
                ..=0 => 1.0,
                _ => fields.real(&name("P-value"), set)?,
            },
        })
    };
    let repeat = |field: &str| format!("Literal Longest Repeated Substring results: {field}");
    Ok(IidTests {
        binary: alphabet == 2,
        independence: chi_square("independence")?,
        goodness_of_fit: chi_square("goodness of fit")?,
        longest_repeat: LongestRepeat {
            length: fields.nth(&repeat("W"), set)?,
            collision_probability: fields.real(&repeat("P_col"), set)?,
            p_value: fields.real(&repeat("Pr(X >= 1)"), set)?,
        },
        permutations: Vec::new(),
    })
}

/// Adds the rows of the first table of permutation counts to `tests`, as far as they go.
pub fn read_permutations(fields: &Fields, tests: &mut IidTests) -> Result<(), ParseError> {
    for statistic in Statistic::ALL {
        let name = name_of(statistic);
        let counts = fields.lines().find_map(|line| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let [first, above, equal, below] = words[..] else {
                return None;
            };
            (first.trim_end_matches('*') == name).then_some([above, equal, below])
        });
        // No count can pass 16 bits, and so no sum of them can overflow.
        let count = |text| number::<u16>(&name, text).map(u32::from);
        let [above, equal, below] = counts.ok_or_else(|| missing(&name))?.map(count);
        let permutation = Permutation {
            statistic,
            value: fields.real(&format!("Permutation testing: Unpermuted result {name}"), 0)?,
            above: above?,
            equal: equal?,
            below: below?,
        };
        if permutation.passed().is_none() {
            let done = permutation.shuffles();
            let problem = format!("`{name}` is not settled after {done} of {SHUFFLES} shuffles");
            return Err(ParseError::CutShort(problem));
        }
        tests.permutations.push(permutation);
    }
    Ok(())
}

/// Checks the tool's three verdicts against those that the figures give.
pub fn confirm_verdicts(fields: &Fields, tests: &IidTests) -> Result<(), ParseError> {
    let chi_squares = [tests.independence, tests.goodness_of_fit].map(|test| test.passed());
    fields.confirm_verdict("Chi square tests", !chi_squares.contains(&Some(false)))?;
    let name = "Length of longest repeated substring test";
    fields.confirm_verdict(name, tests.longest_repeat_passed())?;
    let passed = tests
        .permutations
        .iter()
        .all(|test| test.passed() == Some(true));
    fields.confirm_verdict("IID permutation tests", passed)
}

fn name_of(statistic: Statistic) -> String {
    match statistic {
        Statistic::Excursion => "excursion".into(),
        Statistic::DirectionalRuns => "numDirectionalRuns".into(),
        Statistic::LongestDirectionalRun => "lenDirectionalRuns".into(),
        Statistic::IncreasesDecreases => "numIncreasesDecreases".into(),
        Statistic::MedianRuns => "numRunsMedian".into(),
        Statistic::LongestMedianRun => "lenRunsMedian".into(),
        Statistic::AverageCollision => "avgCollision".into(),
        Statistic::MaximumCollision => "maxCollision".into(),
        Statistic::Periodicity(lag) => format!("periodicity({lag})"),
        Statistic::Covariance(lag) => format!("covariance({lag})"),
        Statistic::Compression => "compression".into(),
    }
}

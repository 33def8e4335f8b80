//! The lines of the estimators: `Literal Lag Prediction Estimate: C = 3902`.

use randlab_schema::stats::entropy::{Counts, Estimate, Estimator, Track};

use super::fields::{Fields, missing};
use crate::ParseError;

/// How the tool labels estimates of the samples themselves, and of their bits.
pub const SYMBOLS: &str = "Literal";
pub const BITSTRING: &str = "Bitstring";

/// Every finished estimate that has `label`, in the order printed.
pub fn read(fields: &Fields, label: &str) -> Result<Vec<Estimate>, ParseError> {
    let prefix_of = |&one: &Estimator| (one, format!("{label} {} Estimate: ", one.title()));
    let prefixes = Vec::from_iter(Estimator::ALL.iter().map(prefix_of));
    let (mut estimates, mut start) = (Vec::new(), 0);
    for (index, line) in fields.lines().enumerate() {
        let ends = |prefix: &str| {
            line.strip_prefix(prefix)
                .is_some_and(|l| l.starts_with("min entropy"))
        };
        if let Some((estimator, prefix)) = prefixes.iter().find(|(_, prefix)| ends(prefix)) {
            let section = fields.part(start..index + 1);
            estimates.push(read_one(&section, *estimator, prefix)?);
            start = index + 1;
        }
    }
    Ok(estimates)
}

fn read_one(fields: &Fields, estimator: Estimator, prefix: &str) -> Result<Estimate, ParseError> {
    let count = |name: &str| fields.nth(&format!("{prefix}{name}"), 0);
    let counts = match estimator {
        Estimator::MostCommonValue => Counts::Mode(count("Mode count")?),
        Estimator::Collision => Counts::Collisions(count("v")?),
        Estimator::Markov | Estimator::Compression => Counts::None,
        Estimator::TTuple => Counts::TupleLength(count("t")?),
        Estimator::Lrs => Counts::RepeatLengths {
            from: count("u")?,
            to: count("v")?,
        },
        Estimator::MultiMcw | Estimator::Lag | Estimator::MultiMmc | Estimator::Lz78y => {
            Counts::Guesses {
                correct: count("C")?,
                run: count("r")?,
                total: count("N")?,
            }
        }
    };
    Ok(Estimate {
        estimator,
        min_entropy: fields.real(&format!("{prefix}min entropy"), 0)?,
        counts,
    })
}

/// Fails if an estimator comes twice, or is missing although this many `symbols` suffice for it.
pub fn require_all(
    found: &[Estimate],
    track: Track,
    symbols: usize,
    alphabet: usize,
) -> Result<(), ParseError> {
    for &estimator in Estimator::ALL {
        let (name, applies) = (estimator.title(), estimator.applies(track, alphabet));
        match found
            .iter()
            .filter(|one| one.estimator == estimator)
            .count()
        {
            0 if applies && estimator.always_runs_on(symbols, alphabet) => {
                return Err(missing(name));
            }
            count if count > usize::from(applies) => {
                return Err(ParseError::NotUnderstood(format!(
                    "a stray {name} estimate"
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

//! The stdout of NIST's `ea_non_iid`, `ea_iid` and `ea_restart` 1.1.8 under `-vv`.
//!
//! Their JSON lacks the counts and the restart cutoff, so it is not read. Each figure that the tool
//! derives from others is derived again here, which shows up a line that was lost.

mod estimates;
mod facts;
mod iid;

use randlab_schema::stats::entropy::{
    Assessed, Estimates, Estimator, Iid, Origin, RESTARTS, Reading, Restart, Sanity, Track,
};

use self::estimates::{BITSTRING, SYMBOLS};
use self::facts::{Facts, contradiction, missing, number};
use crate::{ParseError, Partial};

/// What finished, unless nothing did.
pub type Parsed<T> = Result<Partial<Assessed<T>>, ParseError>;

/// The data that the tool was given, and must say that it loaded.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub samples: usize,
    pub width: u8,
}

/// Reads the output of `ea_non_iid`.
pub fn non_iid(stdout: &str, shape: Shape, origin: Origin) -> Parsed<Estimates> {
    parse(stdout, shape, |facts, alphabet| {
        let estimates = read_estimates(facts, shape, alphabet)?;
        let whole = confirm_estimates(facts, shape, &estimates, Track::NonIid, origin);
        Ok((estimates, whole))
    })
}

/// Reads the output of `ea_iid`.
pub fn iid(stdout: &str, shape: Shape) -> Parsed<Iid> {
    parse(stdout, shape, |facts, alphabet| {
        let estimates = read_estimates(facts, shape, alphabet)?;
        confirm_estimates(facts, shape, &estimates, Track::Iid, Origin::Raw)?;
        let mut tests = iid::read_tests(facts, 0, alphabet)?;
        let whole = iid::read_permutations(facts, &mut tests)
            .and_then(|()| iid::confirm_verdicts(facts, &tests));
        Ok((Iid { estimates, tests }, whole))
    })
}

/// Reads the output of `ea_restart` for the initial estimate `h_i`.
///
/// On the IID track the columns get no permutation tests: the tool shuffles the rows twice instead.
pub fn restart(stdout: &str, width: u8, h_i: f64, track: Track) -> Parsed<Restart> {
    let samples = RESTARTS * RESTARTS;
    parse(stdout, Shape { samples, width }, |facts, alphabet| {
        let cutoff = facts.lines().find_map(|line| line.split_once("X_cutoff: "));
        let sanity = Sanity {
            cutoff: number("X_cutoff", cutoff.ok_or_else(|| missing("X_cutoff"))?.1)?,
            highest_count: facts.nth("X_max", 0)?,
        };
        facts.confirm("H_I", h_i, PRINTED_ERROR)?;
        let mut restart = Restart {
            h_i,
            alphabet,
            sanity,
            readings: None,
        };
        let whole = match sanity.passed() {
            true => read_readings(facts, track, &mut restart),
            false => confirm_outcome(facts, "Restart Sanity Check", false),
        };
        Ok((restart, whole))
    })
}

/// How far off a figure with six decimals can be.
const PRINTED_ERROR: f64 = 1e-6;

/// Reads the opening lines, and then has `body` give what finished and whether that was all.
fn parse<T>(
    stdout: &str,
    shape: Shape,
    body: impl FnOnce(&Facts, usize) -> Result<(T, Result<(), ParseError>), ParseError>,
) -> Parsed<T> {
    let facts = Facts::of(stdout);
    let complaint = |line: &&str| line.contains("Error") || line.starts_with("Incorrect");
    let mut said = facts
        .lines()
        .filter(|line| !line.starts_with("Opening file"));
    if let Some(line) = said.find(complaint) {
        let message = line.trim_matches(['*', ' ']);
        return Err(ParseError::Reported(format!("{message:.300}")));
    }
    let alphabet = read_alphabet(&facts, shape)?;
    if alphabet == 1 && facts.has("Symbol alphabet consists of 1 symbol") {
        let (finished, error) = (Assessed::Constant, None);
        return Ok(Partial { finished, error });
    }
    let (finished, whole) = body(&facts, alphabet)?;
    Ok(Partial {
        finished: Assessed::Varied(finished),
        error: whole.err(),
    })
}

/// The count of distinct values in `Loaded 1000 samples of 251 distinct 8-bit-wide symbols`.
fn read_alphabet(facts: &Facts, Shape { samples, width }: Shape) -> Result<usize, ParseError> {
    let line = facts.lines().find(|line| line.starts_with("Loaded "));
    let line = line.ok_or_else(|| missing("Loaded"))?;
    let numbers = line.split([' ', '-']).filter_map(|word| word.parse().ok());
    match numbers.collect::<Vec<usize>>()[..] {
        [loaded, alphabet @ 1..=256, bits] if loaded == samples && bits == usize::from(width) => {
            Ok(alphabet)
        }
        _ => Err(ParseError::NotUnderstood(format!(
            "it was given {samples} samples of {width} bits, but says `{line:.100}`"
        ))),
    }
}

fn read_estimates(facts: &Facts, shape: Shape, alphabet: usize) -> Result<Estimates, ParseError> {
    Ok(Estimates {
        width: shape.width,
        alphabet,
        symbols: estimates::read(facts, SYMBOLS)?,
        bitstring: estimates::read(facts, BITSTRING)?,
    })
}

fn confirm_estimates(
    facts: &Facts,
    shape: Shape,
    found: &Estimates,
    track: Track,
    origin: Origin,
) -> Result<(), ParseError> {
    if origin.assesses_symbols() {
        estimates::require_all(&found.symbols, track, shape.samples, found.alphabet)?;
    }
    if origin.assesses_bitstring(found.alphabet) {
        let bits = shape.samples * usize::from(shape.width);
        estimates::require_all(&found.bitstring, track, bits, 2)?;
    }
    facts.confirm("Assessed min entropy", found.min_entropy(), 1e-12)
}

fn read_readings(facts: &Facts, track: Track, restart: &mut Restart) -> Result<(), ParseError> {
    let [rows, columns] = restart.readings.insert(<[Reading; 2]>::default());
    for estimate in estimates::read(facts, SYMBOLS)? {
        let has =
            |reading: &Reading, wanted| reading.estimates.iter().any(|e| e.estimator == wanted);
        // An LRS estimate follows the t-tuple one of its reading, and the rows may have none.
        let of_columns = match estimate.estimator {
            Estimator::Lrs => has(columns, Estimator::TTuple),
            estimator => has(rows, estimator),
        };
        let reading = if of_columns {
            &mut *columns
        } else {
            &mut *rows
        };
        reading.estimates.push(estimate);
    }
    if track == Track::Iid {
        let of_rows = rows
            .tests
            .insert(iid::read_tests(facts, 0, restart.alphabet)?);
        columns.tests = Some(iid::read_tests(facts, 1, restart.alphabet)?);
        iid::read_permutations(facts, of_rows)?;
    }
    for (name, reading) in [("H_r", rows), ("H_c", columns)] {
        estimates::require_all(
            &reading.estimates,
            track,
            RESTARTS * RESTARTS,
            restart.alphabet,
        )?;
        let entropy = reading.min_entropy().ok_or_else(|| missing(name))?;
        facts.confirm(name, entropy, PRINTED_ERROR)?;
    }
    confirm_outcome(facts, "Validation Test", restart.validated() == Some(true))
}

/// Fails unless the tool says the same of `test`.
fn confirm_outcome(facts: &Facts, test: &str, passed: bool) -> Result<(), ParseError> {
    match facts.lines().find(|line| line.contains(test)) {
        Some(line) if line.contains(if passed { "Passed" } else { "Failed" }) => Ok(()),
        Some(_) => Err(contradiction(test)),
        None => Err(missing(test)),
    }
}

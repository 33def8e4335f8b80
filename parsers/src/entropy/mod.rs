//! The stdout of NIST's `ea_non_iid`, `ea_iid` and `ea_restart` (tag v1.1.8) under `-vv`.
//!
//! Their JSON lacks the counts and the restart cutoff, so it is not read. Each figure that the tool
//! derives from others is derived again here, which reveals a missing line.

mod estimates;
mod fields;
mod iid;

use randlab_schema::stats::entropy::{
    Assessed, Estimates, Estimator, Iid, Origin, RESTARTS, Reading, Restart, Sanity, Track,
};

use self::estimates::{BITSTRING, SYMBOLS};
use self::fields::{Fields, contradiction, missing, number};
use crate::{ParseError, Partial};

/// What finished, unless nothing did.
pub type Parsed<T> = Result<Partial<Assessed<T>>, ParseError>;

/// The data that the tool was given, and must say that it loaded.
#[derive(Clone, Copy, Debug)]
pub struct InputSize {
    pub samples: usize,
    pub width: u8,
}

/// Reads the output of `ea_non_iid`.
pub fn non_iid(stdout: &str, size: InputSize, origin: Origin) -> Parsed<Estimates> {
    parse(stdout, size, |fields, alphabet| {
        let estimates = read_estimates(fields, size, alphabet)?;
        let whole = confirm_estimates(fields, size, &estimates, Track::NonIid, origin);
        Ok((estimates, whole))
    })
}

/// Reads the output of `ea_iid`.
pub fn iid(stdout: &str, size: InputSize) -> Parsed<Iid> {
    parse(stdout, size, |fields, alphabet| {
        let estimates = read_estimates(fields, size, alphabet)?;
        confirm_estimates(fields, size, &estimates, Track::Iid, Origin::Raw)?;
        let mut tests = iid::read_tests(fields, 0, alphabet)?;
        let whole = iid::read_permutations(fields, &mut tests)
            .and_then(|()| iid::confirm_verdicts(fields, &tests));
        Ok((Iid { estimates, tests }, whole))
    })
}

/// Reads the output of `ea_restart` for the initial estimate `h_i`.
///
/// On the IID track the columns get no permutation tests: the tool shuffles the rows twice instead.
pub fn restart(stdout: &str, width: u8, h_i: f64, track: Track) -> Parsed<Restart> {
    let samples = RESTARTS * RESTARTS;
    parse(stdout, InputSize { samples, width }, |fields, alphabet| {
        let cutoff = fields
            .lines()
            .find_map(|line| line.split_once("X_cutoff: "));
        let sanity = Sanity {
            peak: None,
            cutoff: number("X_cutoff", cutoff.ok_or_else(|| missing("X_cutoff"))?.1)?,
            highest_count: fields.nth("X_max", 0)?,
        };
        fields.confirm("H_I", h_i, PRINTED_ERROR)?;
        let mut restart = Restart {
            h_i,
            alphabet,
            sanity,
            readings: None,
        };
        let whole = match sanity.passed() {
            true => read_readings(fields, track, &mut restart),
            false => confirm_outcome(fields, "Restart Sanity Check", false),
        };
        Ok((restart, whole))
    })
}

/// How far off a figure with six decimals can be.
const PRINTED_ERROR: f64 = 1e-6;

/// Checks the opening lines. `body` then returns what finished, and an error if that was not all.
fn parse<T>(
    stdout: &str,
    size: InputSize,
    body: impl FnOnce(&Fields, usize) -> Result<(T, Result<(), ParseError>), ParseError>,
) -> Parsed<T> {
    let fields = Fields::of(stdout);
    let error_line = |line: &&str| line.contains("Error") || line.starts_with("Incorrect");
    let mut said = fields
        .lines()
        .filter(|line| !line.starts_with("Opening file"));
    if let Some(line) = said.find(error_line) {
        let message = line.trim_matches(['*', ' ']);
        return Err(ParseError::Reported(format!("{message:.300}")));
    }
    let alphabet = read_alphabet(&fields, size)?;
    if alphabet == 1 && fields.has("Symbol alphabet consists of 1 symbol") {
        let (finished, error) = (Assessed::Constant, None);
        return Ok(Partial { finished, error });
    }
    let (finished, whole) = body(&fields, alphabet)?;
    Ok(Partial {
        finished: Assessed::Varied(finished),
        error: whole.err(),
    })
}

/// The count of distinct values in `Loaded 1000 samples of 251 distinct 8-bit-wide symbols`.
fn read_alphabet(fields: &Fields, size: InputSize) -> Result<usize, ParseError> {
    let InputSize { samples, width } = size;
    let line = fields.lines().find(|line| line.starts_with("Loaded "));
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

fn read_estimates(
    fields: &Fields,
    size: InputSize,
    alphabet: usize,
) -> Result<Estimates, ParseError> {
    Ok(Estimates {
        width: size.width,
        alphabet,
        symbols: estimates::read(fields, SYMBOLS)?,
        bitstring: estimates::read(fields, BITSTRING)?,
    })
}

fn confirm_estimates(
    fields: &Fields,
    size: InputSize,
    found: &Estimates,
    track: Track,
    origin: Origin,
) -> Result<(), ParseError> {
    if origin.assesses_symbols() {
        estimates::require_all(&found.symbols, track, size.samples, found.alphabet)?;
    }
    if origin.assesses_bitstring(found.alphabet) {
        let bits = size.samples * usize::from(size.width);
        estimates::require_all(&found.bitstring, track, bits, 2)?;
    }
    fields.confirm("Assessed min entropy", found.min_entropy(), 1e-12)
}

fn read_readings(fields: &Fields, track: Track, restart: &mut Restart) -> Result<(), ParseError> {
    let [rows, columns] = restart.readings.insert(<[Reading; 2]>::default());
    for estimate in estimates::read(fields, SYMBOLS)? {
        let has =
            |reading: &Reading, wanted| reading.estimates.iter().any(|e| e.estimator == wanted);
        // An LRS estimate follows the t-tuple one of its reading, and the rows may have none.
        let of_columns = match estimate.estimator {
            Estimator::Lrs => has(columns, Estimator::TTuple),
            estimator => has(rows, estimator),
        };
        match of_columns {
            true => columns.estimates.push(estimate),
            false => rows.estimates.push(estimate),
        }
    }
    if track == Track::Iid {
        let of_rows = rows
            .tests
            .insert(iid::read_tests(fields, 0, restart.alphabet)?);
        columns.tests = Some(iid::read_tests(fields, 1, restart.alphabet)?);
        iid::read_permutations(fields, of_rows)?;
    }
    for (name, reading) in [("H_r", rows), ("H_c", columns)] {
        let samples = RESTARTS * RESTARTS;
        estimates::require_all(&reading.estimates, track, samples, restart.alphabet)?;
        let entropy = reading.min_entropy().ok_or_else(|| missing(name))?;
        fields.confirm(name, entropy, PRINTED_ERROR)?;
    }
    confirm_outcome(fields, "Validation Test", restart.validated() == Some(true))
}

/// Fails unless the tool says the same of `test`.
fn confirm_outcome(fields: &Fields, test: &str, passed: bool) -> Result<(), ParseError> {
    match fields.lines().find(|line| line.contains(test)) {
        Some(line) if line.contains(if passed { "Passed" } else { "Failed" }) => Ok(()),
        Some(_) => Err(contradiction(test)),
        None => Err(missing(test)),
    }
}

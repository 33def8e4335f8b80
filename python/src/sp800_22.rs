//! One SP 800-22 test.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use randlab::sp800_22::{self, Error, Options, Sequence, Statistic, Test};

use crate::errors::{InputError, RequestError};

const WAKE_INTERVAL: Duration = Duration::from_millis(50);

/// A [`Statistic`], field by field.
type Fields = (
    String,
    Option<f64>,
    f64,
    Option<u64>,
    Vec<(String, u64, f64)>,
    Vec<(String, f64)>,
);

#[pyfunction]
pub fn sp800_22_tests() -> Vec<String> {
    Test::ALL.iter().map(Test::to_string).collect()
}

#[pyfunction]
pub fn sp800_22_run(
    py: Python<'_>,
    number: usize,
    packed: &[u8],
    bits: usize,
    nist: bool,
    block_bits: Option<usize>,
) -> PyResult<(Vec<Fields>, Vec<String>)> {
    let test = Test::from_number(number)
        .ok_or_else(|| RequestError::new_err(format!("there is no test {number}")))?;
    let options = if nist {
        Options::nist()
    } else {
        Options::new()
    };
    let options = block_bits.map_or(options, |bits| options.block_bits(bits));
    // A test cannot be cancelled. It owns its data, so on Ctrl-C it is left to end by itself.
    let (packed, (sender, answer)) = (packed.to_vec(), mpsc::channel());
    thread::spawn(move || {
        let sequence = Sequence::from_bytes(&packed).truncated(bits);
        drop(sender.send(sp800_22::run(test, &sequence, options)));
    });
    let outcome = py.detach(move || {
        loop {
            match answer.recv_timeout(WAKE_INTERVAL) {
                Ok(outcome) => return outcome.map_err(exception),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    let why = "randlab hit a bug of its own; please report it";
                    return Err(PyRuntimeError::new_err(why));
                }
            }
        }
    })?;
    let statistics = outcome.statistics.into_iter().map(fields).collect();
    Ok((statistics, outcome.warnings))
}

fn exception(error: Error) -> PyErr {
    match error {
        Error::BlockLength { .. } | Error::NoBlockLength => {
            RequestError::new_err(error.to_string())
        }
        _ => InputError::new_err(error.to_string()),
    }
}

fn fields(statistic: Statistic) -> Fields {
    let counts = statistic.counts.into_iter();
    (
        statistic.label,
        statistic.p_value,
        statistic.value,
        statistic.degrees_of_freedom,
        Vec::from_iter(counts.map(|count| (count.class, count.observed, count.expected))),
        statistic.quantities,
    )
}

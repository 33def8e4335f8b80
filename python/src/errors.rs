//! The library's errors as the package's exceptions.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};
use randlab::Error;

import_exception!(randlab._errors, InputError);
import_exception!(randlab._errors, OutputError);
import_exception!(randlab._errors, RequestError);

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Request(why) => RequestError::new_err(why),
        Error::Input(why) => InputError::new_err(why),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        other => OutputError::new_err(other.to_string()),
    }
}

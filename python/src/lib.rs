//! `randlab._native`, on which the Python in `python/randlab/` is built. `_native.pyi` describes it.

#![cfg(feature = "extension")]

mod call;
mod errors;
mod sp800_22;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::{call, flags, main, paper, table};
    #[pymodule_export]
    use crate::sp800_22::{sp800_22_run, sp800_22_tests};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! Run one test of NIST SP 800-22 from Rust.

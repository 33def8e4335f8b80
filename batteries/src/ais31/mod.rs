//! The AIS 31 procedures.

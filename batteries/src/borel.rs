//! Borel normality.

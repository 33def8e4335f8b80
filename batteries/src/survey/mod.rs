//! A plain description of an input.

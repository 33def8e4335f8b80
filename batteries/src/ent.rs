//! ENT's statistics.

//! randlab.

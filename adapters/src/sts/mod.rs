//! Adapter.

use crate::pending::Pending;

pub(crate) static NIST_STS: Pending = Pending;

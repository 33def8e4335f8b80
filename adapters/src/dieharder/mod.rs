//! Adapter.

use crate::pending::Pending;

pub(crate) static DIEHARDER: Pending = Pending;

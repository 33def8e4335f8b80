//! Adapter.

use crate::pending::Pending;

pub(crate) static BOREL: Pending = Pending;

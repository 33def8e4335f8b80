//! Adapter.

use crate::pending::Pending;

pub(crate) static ENT: Pending = Pending;

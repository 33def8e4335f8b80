//! Adapter.

use crate::pending::Pending;

pub(crate) static GMT_STS: Pending = Pending;

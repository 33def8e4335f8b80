//! Adapter.

use crate::pending::Pending;

pub(crate) static PRACTRAND: Pending = Pending;

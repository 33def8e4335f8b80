//! Adapter.

use crate::pending::Pending;

pub(crate) static T0: Pending = Pending;
pub(crate) static T1_T5: Pending = Pending;
pub(crate) static P2: Pending = Pending;

//! Adapter.

use crate::pending::Pending;

pub(crate) static IID: Pending = Pending;
pub(crate) static NON_IID: Pending = Pending;
pub(crate) static RESTART: Pending = Pending;

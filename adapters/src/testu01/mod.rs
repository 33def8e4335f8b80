//! Adapter.

use crate::pending::Pending;

pub(crate) static RABBIT: Pending = Pending;
pub(crate) static ALPHABIT: Pending = Pending;
pub(crate) static BLOCK_ALPHABIT: Pending = Pending;

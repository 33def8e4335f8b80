//! Adapter.

use crate::pending::Pending;

pub(crate) static MCP: Pending = Pending;

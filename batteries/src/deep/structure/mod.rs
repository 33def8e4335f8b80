//! Rules that are learnt on some data and confirmed on fresh data.

use randlab_schema::stats::deep::WordSize;

use super::test::Test;

pub(super) fn tests(_sizes: &[WordSize]) -> Vec<Box<dyn Test>> {
    Vec::new()
}

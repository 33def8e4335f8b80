//! A plain description of some bytes, and of what is wrong with them.

use randlab_schema::diagnostics::Survey;

/// Describes `data`.
pub fn survey(data: &[u8], _bit_width: u32, _look_for_faults: bool) -> Survey {
    let mut byte_counts = vec![0; 256];
    for &byte in data {
        byte_counts[usize::from(byte)] += 1;
    }
    Survey {
        bytes: data.len() as u64,
        byte_counts,
    }
}

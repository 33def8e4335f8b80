//! Bytes that come round again and again.

use randlab_schema::diagnostics::Fault;

/// Fewer repeated bytes than this are no finding.
const LEAST_REPEAT: usize = 16;

/// The cycle that the data ends in, if it covers a good part of it.
pub fn cycle(data: &[u8]) -> Option<Fault> {
    // Knuth, Morris and Pratt's table, read from the end: `borders[i]` is the number of last bytes
    // that also occur at the far end of the last `i + 1`.
    let reversed: Vec<u8> = data.iter().rev().copied().collect();
    let mut borders = vec![0u32; data.len()];
    let (mut matched, mut longest, mut span) = (0, 0, 0);
    for (index, &byte) in reversed.iter().enumerate().skip(1) {
        while matched > 0 && reversed[matched] != byte {
            matched = borders[matched - 1] as usize;
        }
        matched += usize::from(reversed[matched] == byte);
        borders[index] = matched as u32;
        if matched > longest {
            (longest, span) = (matched, index + 1);
        }
    }
    // Data that is merely very biased ends in a short cycle too.
    (longest >= LEAST_REPEAT.max(data.len() / 16)).then(|| Fault::Cycle {
        from_byte: (data.len() - span) as u64,
        period_bytes: (span - longest) as u64,
        first_value: reversed[span - 1],
    })
}

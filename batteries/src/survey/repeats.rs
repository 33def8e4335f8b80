//! Bytes that come again: a cycle, a stalled output, a buffer delivered twice.

use std::collections::HashMap;

use randlab_schema::diagnostics::Fault;

/// Fewer repeated bytes than this are no finding.
const LEAST_REPEAT: usize = 16;
const LEAST_STALL: usize = 64;
const BLOCK: usize = 32;
/// Any value would do.
const ANCHOR: u8 = 0x5a;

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

/// A stall or a copy, which may touch only a small part of the data.
pub fn local(data: &[u8]) -> Option<Fault> {
    stalls(data).or_else(|| copies(data))
}

/// Runs of one byte value that are far longer than the rest of the data would suggest.
fn stalls(data: &[u8]) -> Option<Fault> {
    let (mut long_runs, mut short_runs, mut offset) = (Vec::new(), 0, 0);
    for run in data.chunk_by(u8::eq) {
        if run.len() >= LEAST_STALL {
            long_runs.push((offset, run.len()));
        } else {
            short_runs += 1;
        }
        offset += run.len();
    }
    let &(first_byte, _) = long_runs.first()?;
    let bytes: usize = long_runs.iter().map(|&(_, length)| length).sum();
    // Data that is mostly one value has long runs too, but little that varies between them. Where
    // runs average a byte and a half, one of 64 comes by chance less than once in 10^14 bytes.
    let rest = data.len() - bytes;
    (rest >= LEAST_STALL * long_runs.len() && 3 * short_runs >= 2 * rest).then_some(Fault::Stalls {
        count: long_runs.len() as u64,
        bytes: bytes as u64,
        first_byte: first_byte as u64,
    })
}

/// Stretches that occur more than once, as when a buffer is read twice.
///
/// Blocks are compared that are aligned, which finds short copies, or that start with one byte
/// value, which finds long ones at any distance.
fn copies(data: &[u8]) -> Option<Fault> {
    let mut seen = HashMap::with_capacity(data.len() / BLOCK + data.len() / 128);
    let (mut first, mut bytes, mut end) = (None, 0, 0);
    for (start, block) in data.windows(BLOCK).enumerate() {
        if (start % BLOCK != 0 && block[0] != ANCHOR) || start < end || !is_varied(block) {
            continue;
        }
        let original = *seen.entry(block).or_insert(start);
        if original != start {
            let same = |(a, b): &(&u8, &u8)| a == b;
            let before = data[end..start]
                .iter()
                .rev()
                .zip(data[..original].iter().rev());
            let before = before.take_while(same).count();
            let after = data[start..].iter().zip(&data[original..]);
            end = start + after.take_while(same).count();
            bytes += before + end - start;
            first.get_or_insert((start - before, original - before));
        }
    }
    first.map(|(first_byte, original_byte)| Fault::Copies {
        bytes: bytes as u64,
        first_byte: first_byte as u64,
        original_byte: original_byte as u64,
    })
}

/// Blocks of few values recur in any data of low entropy.
fn is_varied(block: &[u8]) -> bool {
    let mut present = [0u64; 4];
    for &byte in block {
        present[usize::from(byte / 64)] |= 1 << (byte % 64);
    }
    present.iter().map(|word| word.count_ones()).sum::<u32>() as usize > BLOCK / 2
}

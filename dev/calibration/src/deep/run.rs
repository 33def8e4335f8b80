//! One run of the battery.

use std::io::Read;

use anyhow::Result;
use randlab_deep::stats::Stats;
use randlab_deep::{Deep, Options};

/// Bytes handed to the battery at a time.
const CHUNK: u64 = 1 << 16;

/// Runs the battery on `bytes` bytes of `source`, or until it fails.
pub fn run(mut source: impl Read, bytes: u64) -> Result<Stats> {
    let mut deep = Deep::new(Options::default());
    let (mut chunk, mut left) = (vec![0; CHUNK as usize], bytes);
    while left > 0 && !deep.has_seen_enough() {
        let chunk = &mut chunk[..left.min(CHUNK) as usize];
        source.read_exact(chunk)?;
        deep.feed(chunk);
        left -= chunk.len() as u64;
    }
    Ok(deep.finish())
}

/// 2^`log2` bytes, as `64 KiB`.
pub fn size(log2: u32) -> String {
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][log2 as usize / 10];
    format!("{} {unit}", 1 << (log2 % 10))
}

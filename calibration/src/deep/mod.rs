//! The power and the false alarms of `deep`, which runs within this process.

use randlab_batteries::deep::{Deep, Options};
use randlab_schema::stats::deep::Stats;

/// Bytes handed to the battery at a time.
const CHUNK: u64 = 1 << 16;

/// Runs the battery on `bytes` bytes from `fill`, or until it fails.
pub fn run(mut fill: impl FnMut(&mut [u8]), bytes: u64) -> Stats {
    let mut deep = Deep::new(Options::default());
    let (mut chunk, mut left) = (vec![0; CHUNK as usize], bytes);
    while left > 0 && !deep.has_seen_enough() {
        let chunk = &mut chunk[..left.min(CHUNK) as usize];
        fill(chunk);
        deep.feed(chunk);
        left -= chunk.len() as u64;
    }
    deep.finish()
}

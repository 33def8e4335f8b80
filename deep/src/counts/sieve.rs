//! Picks out the few values in which some bits are zero, so that a sample can be dense in a small
//! part of their range.

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};

/// Bytes are sifted this many at a time, and a shorter rest is left out.
const GROUP: usize = 2 * VECTOR_BYTES;

/// Calls `take` with the start of each `stride` bytes whose byte `place` has no bit of `mask`.
/// The stride divides [`GROUP`].
pub fn sift(bytes: &[u8], stride: usize, place: usize, mask: u8, mut take: impl FnMut(usize)) {
    let places = (place..GROUP).step_by(stride);
    let places = places.fold(0u64, |places, at| places | 1 << at);
    vectorized!(|zero| {
        let mask = zero.splat(mask);
        for (index, group) in bytes.as_chunks::<GROUP>().0.iter().enumerate() {
            let first = (zero.load(group, 0) & mask).equal_bytes(zero);
            let second = (zero.load(group, VECTOR_BYTES) & mask).equal_bytes(zero);
            let mut clear = (u64::from(first) | u64::from(second) << VECTOR_BYTES) & places;
            while clear != 0 {
                take(index * GROUP + clear.trailing_zeros() as usize - place);
                clear &= clear - 1;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use randlab_batteries::simd::on_each_instruction_set;
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn it_takes_what_a_plain_filter_takes() {
        let bytes = TestSource::Chacha20.bytes(100 * GROUP + 63, 1);
        for (stride, place, mask) in [(4, 3, 0xff), (8, 0, 0), (16, 14, 0xc0), (64, 63, 1)] {
            let starts = (0..100 * GROUP).step_by(stride);
            let expected = Vec::from_iter(starts.filter(|at| bytes[at + place] & mask == 0));
            on_each_instruction_set(|| {
                let mut taken = Vec::new();
                sift(&bytes, stride, place, mask, |start| taken.push(start));
                assert_eq!(taken, expected);
            });
        }
    }
}

//! Deals values into buckets that fit the cache, and sorts evenly spread ones that way.

/// With more, the ends of the buckets would not stay in the cache while values are dealt.
const MOST_BUCKET_BITS: u32 = 8;
/// So many values and their counts fit the cache.
pub const CACHED: usize = 1 << 15;
/// Up to this many values, moving each to its place is the quickest sort.
const FEW: usize = 24;

/// Fills `out` with `values` in the order of their buckets, of which there are 2^`bits`, and gives
/// the end of each.
pub fn deal<T: Copy>(
    values: impl Iterator<Item = T> + Clone,
    bits: u32,
    bucket: impl Fn(T) -> usize,
    out: &mut [T],
) -> Vec<usize> {
    let mut ends = vec![0; 1 << bits];
    values.clone().for_each(|value| ends[bucket(value)] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += std::mem::replace(end, total);
    }
    for value in values {
        let end = &mut ends[bucket(value)];
        out[*end] = value;
        *end += 1;
    }
    ends
}

/// The bits of the buckets that bring so many values near to [`CACHED`].
pub fn bits_for(count: usize) -> u32 {
    (count.div_ceil(CACHED).next_power_of_two().ilog2()).min(MOST_BUCKET_BITS)
}

/// Sorts `points` of `bits` bits. Evenly spread ones take under half the time of a comparison sort.
pub fn sorted(mut points: Vec<u64>, bits: u32) -> Vec<u64> {
    let mut out = vec![0; points.len()];
    sort_into(&mut points, bits, &mut out);
    out
}

/// All `points` agree above their lowest `bits` bits.
fn sort_into(points: &mut [u64], bits: u32, out: &mut [u64]) {
    let is_cached = points.len() <= 2 * CACHED;
    let top_bits = match is_cached {
        true => points.len().next_power_of_two().ilog2().min(bits),
        false => bits_for(points.len()).min(bits),
    };
    let (rest, mask) = (bits - top_bits, (1 << top_bits) - 1);
    let bucket = |point: u64| point.unbounded_shr(rest) as usize & mask;
    let ends = deal(points.iter().copied(), top_bits, bucket, out);
    let buckets = [0]
        .iter()
        .chain(&ends)
        .zip(&ends)
        .map(|(&start, &end)| start..end);
    if !is_cached && rest > 0 {
        for bucket in buckets {
            sort_into(&mut out[bucket.clone()], rest, &mut points[bucket.clone()]);
            out[bucket.clone()].copy_from_slice(&points[bucket]);
        }
    } else if buckets.map(|bucket| bucket.len()).max() > Some(FEW) {
        out.sort_unstable();
    } else {
        for next in 1..out.len() {
            let (point, mut at) = (out[next], next);
            while at > 0 && out[at - 1] > point {
                (out[at], at) = (out[at - 1], at - 1);
            }
            out[at] = point;
        }
    }
}

#[cfg(test)]
mod tests {
    use randlab_values::filler;

    use super::*;

    #[test]
    fn points_of_any_width_and_spread_are_sorted() {
        for (count, bits) in [
            (0, 16),
            (1, 64),
            (102, 16),
            (5_000, 3),
            (70_000, 1),
            (200_000, 64),
        ] {
            for unused in [0, bits / 2, bits] {
                let point = |index| filler(9, index).unbounded_shr(64 - bits + unused);
                let mut points = Vec::from_iter((0..count).map(point));
                let found = sorted(points.clone(), bits);
                points.sort();
                assert!(found == points, "{count} {bits} {unused}");
            }
        }
    }
}

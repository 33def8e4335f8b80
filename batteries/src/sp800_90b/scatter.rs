//! The steps of a counting sort.

/// Turns the size of each bucket into the place where it starts, and returns the total.
pub fn starts_of(sizes: &mut [u32]) -> u32 {
    (sizes.iter_mut()).fold(0, |start, size| start + std::mem::replace(size, start))
}

/// Appends a value to a bucket for each item in turn. `deal` gives the two, and `ends` says where
/// in `buckets` each bucket goes on.
///
/// A processor may hold back a load until it knows where all earlier stores go. Dealing several items
/// before finding their places, and finding those before filling any, is then far faster.
#[inline(always)]
pub fn scatter<T, V>(
    items: &[T],
    mut deal: impl FnMut(&T) -> (usize, V),
    ends: &mut [u32],
    buckets: &mut [V],
) {
    let mut place = |(bucket, value): (usize, V)| {
        let end = ends[bucket];
        ends[bucket] = end + 1;
        (end as usize, value)
    };
    let (batches, rest) = items.as_chunks();
    for [a, b, c, d] in batches {
        let [a, b, c, d] = [deal(a), deal(b), deal(c), deal(d)];
        for (at, value) in [place(a), place(b), place(c), place(d)] {
            buckets[at] = value;
        }
    }
    for (at, value) in rest.iter().map(deal).map(place) {
        buckets[at] = value;
    }
}

/// Visits each byte. Eight are loaded at once, for the same reason.
#[inline(always)]
pub fn for_each_byte(bytes: &[u8], mut visit: impl FnMut(usize, u8)) {
    let (words, rest) = bytes.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        for at in 0..8 {
            visit(8 * index + at, (word >> (8 * at)) as u8);
        }
    }
    for (at, &byte) in (8 * words.len()..).zip(rest) {
        visit(at, byte);
    }
}

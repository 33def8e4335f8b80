//! The steps of a counting sort.

/// Turns the size of each bucket into the place where it starts, and returns the total.
pub fn starts_of(sizes: &mut [u32]) -> u32 {
    (sizes.iter_mut()).fold(0, |start, size| start + std::mem::replace(size, start))
}

/// Appends a value to a bucket for each item in turn. `deal` gives the two, and `ends` says where
/// in `buckets` each bucket goes on.
///
/// A processor holds back the load of an end until it knows where all earlier stores go. Finding
/// several places before filling any of them is therefore twice as fast.
#[inline(always)]
pub fn scatter<T, V>(
    items: &[T],
    mut deal: impl FnMut(&T) -> (usize, V),
    ends: &mut [u32],
    buckets: &mut [V],
) {
    let mut place = |item| {
        let (bucket, value) = deal(item);
        let end = ends[bucket];
        ends[bucket] = end + 1;
        (end as usize, value)
    };
    let (batches, rest) = items.as_chunks();
    for [a, b, c, d] in batches {
        for (at, value) in [place(a), place(b), place(c), place(d)] {
            buckets[at] = value;
        }
    }
    for (at, value) in rest.iter().map(place) {
        buckets[at] = value;
    }
}

//! A row that was drawn without replacement, as each item's rank among those that were left
//! (Lehmer's code). The ranks of a fair draw are independent and uniform.

use crate::coding::below;

/// Turns items into ranks, or gives an item that comes twice.
pub fn to_ranks(row: &mut [u64]) -> Result<(), u64> {
    let mut taken = Vec::with_capacity(row.len());
    for item in row {
        let Err(less) = taken.binary_search(item) else {
            return Err(*item);
        };
        taken.insert(less, *item);
        *item -= less as u64;
    }
    Ok(())
}

/// The inverse of [`to_ranks`].
pub fn to_items(row: &mut [u64]) {
    // For each item that is taken, in order, the free ones below it.
    let mut free_below: Vec<u64> = Vec::with_capacity(row.len());
    for rank in row {
        let less = free_below.partition_point(|free| free <= rank);
        free_below[less..].iter_mut().for_each(|free| *free -= 1);
        free_below.insert(less, *rank);
        *rank += less as u64;
    }
}

/// Gives a row whose order means nothing a uniform one. `first` is the index of its first item.
pub fn shuffle(row: &mut [u64], first: u64) {
    row.sort_unstable();
    for place in 1..row.len() {
        let other = below(place as u64 + 1, first + place as u64);
        row.swap(place, other as usize);
    }
}

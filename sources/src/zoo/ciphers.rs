//! A cipher with too few rounds, and one that is simply old.

use super::stream::{Seed, Stream};

/// Speck's round on a 128-bit counter, with independent round keys.
pub fn speck<const ROUNDS: usize>(seed: Seed) -> Stream {
    let (keys, mut second) = (seed.wide::<ROUNDS>(), 0);
    let round = |(x, y): (u64, u64), key: &u64| {
        let x = x.rotate_right(8).wrapping_add(y) ^ key;
        (x, y.rotate_left(3) ^ x)
    };
    Stream::of::<8>(move |n| {
        if n % 2 == 1 {
            return second;
        }
        let first;
        (second, first) = keys.iter().fold((0, n as u64 / 2), round);
        first
    })
}

/// RC4, from a uniform permutation.
pub fn rc4(seed: Seed) -> Stream {
    let mut table = [0u8; 256];
    for (last, word) in seed.wide[..256].iter().enumerate() {
        table[last] = last as u8;
        table.swap(last, (word % (last as u64 + 1)) as usize);
    }
    let (mut i, mut j) = (0u8, 0u8);
    Stream::of::<1>(move |_| {
        i = i.wrapping_add(1);
        j = j.wrapping_add(table[usize::from(i)]);
        table.swap(i.into(), j.into());
        let sum = table[usize::from(i)].wrapping_add(table[usize::from(j)]);
        table[usize::from(sum)].into()
    })
}

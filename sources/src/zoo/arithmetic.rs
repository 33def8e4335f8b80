//! Generators built on multiplication and addition: congruential, with carry, and lagged.

use super::stream::{Seed, Stream};

/// `x = multiplier x + increment` modulo a power of two, from bit `shift` up.
pub fn congruential<const BYTES: usize>(
    seed: Seed,
    multiplier: u128,
    increment: u128,
    shift: u32,
) -> Stream {
    let mut x = u128::from(seed.wide[0]);
    Stream::of::<BYTES>(move |_| {
        x = x.wrapping_mul(multiplier).wrapping_add(increment);
        (x >> shift) as u64
    })
}

/// `x = multiplier x` modulo a prime just under a power of two, from bit `shift` up.
pub fn lehmer<const BYTES: usize>(seed: Seed, multiplier: u64, modulus: u64, shift: u32) -> Stream {
    let mut x = seed.wide[0] % (modulus - 1) + 1;
    Stream::of::<BYTES>(move |_| {
        x = (u128::from(x) * u128::from(multiplier) % u128::from(modulus)) as u64;
        x >> shift
    })
}

/// Marsaglia's multiply-with-carry, in the base of its word.
pub fn with_carry<const BYTES: usize>(seed: Seed, multiplier: u64, lag: usize) -> Stream {
    let mask = u64::MAX >> (64 - 8 * BYTES);
    let mut carry = seed.wide[0] >> (8 * BYTES % 64);
    let mut ring = seed.wide[..lag].to_vec();
    Stream::of::<BYTES>(move |n| {
        let slot = &mut ring[n % lag];
        let product = u128::from(multiplier) * u128::from(*slot & mask) + u128::from(carry);
        (*slot, carry) = (product as u64, (product >> (8 * BYTES)) as u64);
        *slot
    })
}

/// Two 16-bit multiply-with-carry generators, one in each half of the word.
pub fn two_with_carry(seed: Seed, multipliers: [u32; 2]) -> Stream {
    let mut halves = seed.narrow::<2>();
    Stream::of::<4>(move |_| {
        for (half, multiplier) in halves.iter_mut().zip(multipliers) {
            *half = multiplier * (*half & 0xffff) + (*half >> 16);
        }
        (halves[0] << 16).wrapping_add(halves[1]).into()
    })
}

/// `x[n] = combine(x[n - lags[0]], x[n - lags[1]], ...)`, from bit `shift` up; the longest lag first.
pub fn lagged<const BYTES: usize, const LAGS: usize, T: Copy + Into<u64> + Send + 'static>(
    mut ring: Vec<T>,
    lags: [usize; LAGS],
    shift: u32,
    mut combine: impl FnMut([T; LAGS]) -> T + Send + 'static,
) -> Stream {
    let mask = lags[0].next_power_of_two() - 1;
    Stream::of::<BYTES>(move |n| {
        let now = n + lags[0];
        let word = combine(lags.map(|lag| ring[(now - lag) & mask]));
        ring[now & mask] = word;
        word.into() >> shift
    })
}

pub fn subtract_with_borrow(seed: Seed, lags: [usize; 2]) -> Stream {
    let mut borrow = false;
    lagged::<4, _, _>(seed.narrow, lags, 0, move |[far, near]| {
        let difference;
        (difference, borrow) = near.borrowing_sub(far, borrow);
        difference
    })
}

/// Fog's RANROT type B: a lagged sum of rotated words.
pub fn ranrot(seed: Seed, lags: [usize; 2], turns: [u32; 2]) -> Stream {
    lagged::<4, _, _>(seed.narrow, lags, 0, move |[far, near]| {
        far.rotate_left(turns[0])
            .wrapping_add(near.rotate_left(turns[1]))
    })
}

/// Multiply-with-carry on 32-bit words, each of which is stored XORed with `flip`.
pub fn far_carry(seed: Seed, multiplier: u64, lag: usize, flip: u32) -> Stream {
    let mut carry = 0;
    lagged::<4, _, _>(seed.narrow, [lag], 0, move |[far]| {
        let product = multiplier * u64::from(far) + carry;
        carry = product >> 32;
        product as u32 ^ flip
    })
}

/// Multiply-with-carry on small words, whose output mixes its state by two XORs and an addition.
pub fn scrambled_carry<const BYTES: usize, const LAG: usize>(
    seed: Seed,
    multiplier: u64,
) -> Stream {
    let (bits, mut carry) = (8 * BYTES, 1);
    let mask = (1 << bits) - 1;
    let mut words = seed.wide::<LAG>().map(|word| word & mask);
    Stream::of::<BYTES>(move |_| {
        let product = multiplier * words[0];
        let out = (words[0] ^ words[1]) + (words[LAG - 1] ^ product >> bits);
        let next = (product + carry) & mask;
        carry = (product + carry) >> bits;
        words = std::array::from_fn(|index| words.get(index + 1).copied().unwrap_or(next));
        out
    })
}

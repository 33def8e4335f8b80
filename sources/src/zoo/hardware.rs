//! A sound stream of 64-bit words with one fault of the kind that devices have.

use super::stream::{Seed, Sfc64, Stream};

/// The words that `next` makes from a sound stream and their index.
pub fn laid_over(
    mut seed: Seed,
    mut next: impl FnMut(&mut Sfc64, usize) -> u64 + Send + 'static,
) -> Stream {
    Stream::of::<8>(move |n| next(&mut seed.sound, n))
}

/// One bit in 4,096 is forced to 1.
pub fn bias(seed: Seed) -> Stream {
    laid_over(seed, |sound, _| sound.word() | sound.sparse(12))
}

/// One bit in 4,096 copies its neighbour.
pub fn sticky(seed: Seed) -> Stream {
    laid_over(seed, |sound, _| {
        let (word, mask) = (sound.word(), sound.sparse(12) & !1);
        word & !mask | word << 1 & mask
    })
}

/// One bit in 256 copies the bit 1,000 words earlier.
pub fn echo(seed: Seed) -> Stream {
    let mut ring = seed.wide::<1024>();
    laid_over(seed, move |sound, n| {
        let mask = sound.sparse(8);
        let word = sound.word() & !mask | ring[n % 1024] & mask;
        ring[(n + 1000) % 1024] = word;
        word
    })
}

/// The bias swings both ways, every 733.1 words.
pub fn hum(seed: Seed) -> Stream {
    laid_over(seed, |sound, n| {
        let (mask, word) = (sound.sparse(9), sound.word());
        let rising = ((n as f64 / 733.1 * 2.0) as u64).is_multiple_of(2);
        if rising { word | mask } else { word & !mask }
    })
}

/// Bit 37 is forced to 1 in one word of 256.
pub fn weak_lane(seed: Seed) -> Stream {
    laid_over(seed, |sound, _| sound.word() | sound.sparse(8) & 1 << 37)
}

/// A counter takes the place of one byte in 4,072.
pub fn frame_byte(seed: Seed) -> Stream {
    laid_over(seed, |sound, n| match n % 509 {
        0 => sound.word() & !255 | (n / 509 % 256) as u64,
        _ => sound.word(),
    })
}

/// 32 zero bytes at 100 MB.
pub fn late_stall(seed: Seed) -> Stream {
    laid_over(seed, |sound, n| match n {
        12_500_000..12_500_004 => 0,
        _ => sound.word(),
    })
}

/// At 150 MB, 4 kB are delivered again, from 80 MB before.
pub fn late_copy(seed: Seed) -> Stream {
    let mut kept = [0; 512];
    laid_over(seed, move |sound, n| {
        if let Some(&word) = kept.get(n.wrapping_sub(18_750_000)) {
            return word;
        }
        let word = sound.word();
        if let Some(slot) = kept.get_mut(n.wrapping_sub(8_750_001)) {
            *slot = word;
        }
        word
    })
}

/// 8 kB of bias at 200 MB.
pub fn late_burst(seed: Seed) -> Stream {
    laid_over(seed, |sound, n| match n {
        25_000_000..25_001_024 => sound.word() | sound.sparse(4),
        _ => sound.word(),
    })
}

/// The last bit of every 32 bytes is the parity of the others.
pub fn checksum(seed: Seed) -> Stream {
    let mut sum = 0;
    laid_over(seed, move |sound, n| {
        let word = sound.word();
        sum ^= word;
        match n % 4 {
            3 => word ^ u64::from(std::mem::take(&mut sum).count_ones() % 2) << 63,
            _ => word,
        }
    })
}

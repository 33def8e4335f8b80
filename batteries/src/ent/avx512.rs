//! ENT's sums with AVX-512.
//!
//! A histogram by increments costs a store a byte. Here bytes are sorted into four queues by their
//! top two bits, each then becomes a 64-bit word with one bit set, and the words are summed by
//! position with carry-save adders.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use randlab_schema::stats::ent::{POINT_BYTES, RADIUS};

use super::Sums;

/// A multiple of a vector (64 bytes) and of eight points (48), small enough that the block and
/// the four queues fit the first-level cache.
const BLOCK_BYTES: usize = 6144;
/// The bytes that one step of the adders takes from a queue.
const GROUP_BYTES: usize = 256;
/// A vector may be read or written this far past the bytes that count.
const SLACK: usize = 64;
/// Counters are stored as bit planes. The lowest five are updated by carry-save adders, and the
/// rest by a ripple carry.
const GROUP_PLANES: usize = 5;
const PLANES: usize = 12;
/// A lane takes 32 words of each group, and must stay below 2^PLANES.
const GROUPS_PER_FLUSH: usize = (1 << (PLANES - GROUP_PLANES)) - 1;

/// Adds as much of `bytes` as this processor can, and returns the rest.
pub(super) fn add<'a>(sums: &mut Sums, bytes: &'a [u8]) -> &'a [u8] {
    let supported = is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vnni")
        && is_x86_feature_detected!("popcnt");
    if !supported {
        return bytes;
    }
    // SAFETY: the features were detected just above.
    unsafe { add_blocks(sums, bytes) }
}

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,avx512vnni,popcnt")]
fn add_blocks<'a>(sums: &mut Sums, mut bytes: &'a [u8]) -> &'a [u8] {
    let mut queues = [(); 4].map(|()| Queue {
        bytes: [0; GROUP_BYTES + BLOCK_BYTES + SLACK],
        length: 0,
        planes: [_mm512_setzero_si512(); PLANES],
        groups: 0,
    });
    while let Some(block) = bytes.first_chunk() {
        add_neighbours_and_sort(sums, &mut queues, block);
        sums.hits += hits(block);
        for (queue, counts) in queues.iter_mut().zip(sums.counts.as_chunks_mut().0) {
            queue.drain(counts);
        }
        bytes = &bytes[BLOCK_BYTES..];
    }
    for (queue, counts) in queues.iter_mut().zip(sums.counts.as_chunks_mut().0) {
        queue.flush(counts);
        for byte in &queue.bytes[..queue.length] {
            counts[usize::from(byte % 64)] += 1;
        }
    }
    bytes
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load(bytes: &[u8], at: usize) -> __m512i {
    let vector = &bytes[at..at + 64];
    // SAFETY: `vector` is 64 bytes long, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(vector.as_ptr().cast()) }
}

#[target_feature(enable = "avx512bw,avx512vbmi2,avx512vnni,popcnt")]
fn add_neighbours_and_sort(
    sums: &mut Sums,
    queues: &mut [Queue; 4],
    block: &[u8; BLOCK_BYTES + SLACK],
) {
    let zero = _mm512_setzero_si512();
    let (mut products, mut total, mut touching) = (zero, zero, zero);
    let (ones, top_bits) = (_mm512_set1_epi8(1), _mm512_set1_epi8(i8::MIN));
    let mut lengths = queues.each_ref().map(|queue| queue.length % GROUP_BYTES);
    for at in (0..BLOCK_BYTES).step_by(64) {
        let (left, right) = (load(block, at), load(block, at + 1));
        // One factor must be signed, so 128 is taken from it here and put back below.
        products = _mm512_dpbusd_epi32(products, left, _mm512_xor_si512(right, top_bits));
        total = _mm512_dpbusd_epi32(total, left, ones);
        // A block has under 256 vectors, so a byte can count them. 0x80 is a three-way and.
        let meeting = _mm512_ternarylogic_epi64::<0x80>(left, _mm512_srli_epi16::<7>(right), ones);
        touching = _mm512_add_epi8(touching, meeting);

        let high = _mm512_movepi8_mask(left);
        let next = _mm512_movepi8_mask(_mm512_add_epi8(left, left));
        let masks = [!high & !next, !high & next, high & !next, high & next];
        for ((queue, length), mask) in queues.iter_mut().zip(&mut lengths).zip(masks) {
            let chosen = _mm512_maskz_compress_epi8(mask, left);
            // SAFETY: a length starts below GROUP_BYTES and grows by at most BLOCK_BYTES, so SLACK
            // bytes of the queue lie beyond it.
            unsafe { _mm512_storeu_si512(queue.bytes.as_mut_ptr().add(*length).cast(), chosen) };
            *length += mask.count_ones() as usize;
        }
    }
    for (queue, length) in queues.iter_mut().zip(lengths) {
        queue.length = length;
    }
    let products = _mm512_reduce_add_epi32(products) + 128 * _mm512_reduce_add_epi32(total);
    sums.products += products as u128;
    sums.touching_ones += _mm512_reduce_add_epi64(_mm512_sad_epu8(touching, zero)) as u64;
}

#[target_feature(enable = "avx512bw,avx512vbmi,popcnt")]
fn hits(block: &[u8; BLOCK_BYTES + SLACK]) -> u64 {
    // Lane i takes bytes 6i + 2, 6i + 1 and 6i for x, and those three further on for y.
    let step = _mm512_mul_epu32(
        _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7),
        _mm512_set1_epi64(0x06_0606),
    );
    let x_places = _mm512_add_epi64(step, _mm512_set1_epi64(0x00_0102));
    let y_places = _mm512_add_epi64(step, _mm512_set1_epi64(0x03_0405));
    let limit = _mm512_set1_epi64((RADIUS * RADIUS) as i64);
    let mut hits = 0;
    for at in (0..BLOCK_BYTES).step_by(8 * POINT_BYTES) {
        let square = |places| {
            let value =
                _mm512_maskz_permutexvar_epi8(0x0707_0707_0707_0707, places, load(block, at));
            _mm512_mul_epu32(value, value)
        };
        let distances = _mm512_add_epi64(square(x_places), square(y_places));
        hits += u64::from(_mm512_cmple_epu64_mask(distances, limit).count_ones());
    }
    hits
}

/// The bytes with the same top two bits that are not yet in the histogram.
struct Queue {
    bytes: [u8; GROUP_BYTES + BLOCK_BYTES + SLACK],
    length: usize,
    /// Bit v of a lane of plane p stands for 2^p bytes whose low six bits are v.
    planes: [__m512i; PLANES],
    /// The groups in `planes`.
    groups: usize,
}

impl Queue {
    /// Leaves less than a group in the queue.
    #[target_feature(enable = "avx512bw")]
    fn drain(&mut self, counts: &mut [u64; 64]) {
        let groups = self.length / GROUP_BYTES;
        if self.groups + groups > GROUPS_PER_FLUSH {
            self.flush(counts);
        }
        let mut planes = self.planes;
        for index in 0..groups {
            let group = &self.bytes[index * GROUP_BYTES..][..GROUP_BYTES + SLACK];
            add_group(&mut planes, group);
        }
        (self.planes, self.groups) = (planes, self.groups + groups);
        self.bytes.copy_within(groups * GROUP_BYTES..self.length, 0);
        self.length %= GROUP_BYTES;
    }

    #[target_feature(enable = "avx512bw")]
    fn flush(&mut self, counts: &mut [u64; 64]) {
        for (weight, plane) in self.planes.iter_mut().enumerate() {
            let lanes: [u64; 8] = pulp::cast(std::mem::replace(plane, _mm512_setzero_si512()));
            let ones = lanes.iter().fold(_mm512_setzero_si512(), |sum, &lane| {
                _mm512_mask_add_epi8(sum, lane, sum, _mm512_set1_epi8(1))
            });
            for (count, ones) in counts.iter_mut().zip(pulp::cast::<_, [u8; 64]>(ones)) {
                *count += u64::from(ones) << weight;
            }
        }
        self.groups = 0;
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn add_group(planes: &mut [__m512i; PLANES], group: &[u8]) {
    // A rotation reads only the low six bits of each lane, so eight loads cover 64 bytes.
    let word = |at| _mm512_rolv_epi64(_mm512_set1_epi64(1), load(group, at));
    let [ones, twos, fours, eights, sixteens, higher @ ..] = planes;
    let mut add_vector = |at: usize| {
        let mut add_four = |at: usize| {
            let first = full_add(ones, word(at), word(at + 1));
            let second = full_add(ones, word(at + 2), word(at + 3));
            full_add(twos, first, second)
        };
        full_add(fours, add_four(at), add_four(at + 4))
    };
    let first = full_add(eights, add_vector(0), add_vector(64));
    let second = full_add(eights, add_vector(128), add_vector(192));
    let mut carry = full_add(sixteens, first, second);
    for plane in higher {
        (*plane, carry) = (
            _mm512_xor_si512(*plane, carry),
            _mm512_and_si512(*plane, carry),
        );
    }
}

/// Adds two bits to each bit of `sum`, and returns the carries.
#[inline]
#[target_feature(enable = "avx512f")]
fn full_add(sum: &mut __m512i, a: __m512i, b: __m512i) -> __m512i {
    const MAJORITY: i32 = 0xe8;
    const PARITY: i32 = 0x96;
    let carries = _mm512_ternarylogic_epi64::<MAJORITY>(*sum, a, b);
    *sum = _mm512_ternarylogic_epi64::<PARITY>(*sum, a, b);
    carries
}

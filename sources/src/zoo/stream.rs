//! What the zoo's generators share: their seeding, and turning their words into bytes.

use std::io::{self, Read};

/// Bytes made at a time; a multiple of every word size.
const CHUNK: usize = 65_536;

/// How many words of each size a [`Seed`] holds.
const SEED_WORDS: usize = 32_768;

/// The output function of SplitMix64.
pub fn mix(mut z: u64) -> u64 {
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// SFC64, which no battery is known to fail: the stream that hardware faults are laid over.
pub struct Sfc64([u64; 4]);

impl Sfc64 {
    #[inline]
    pub fn word(&mut self) -> u64 {
        let [a, b, c, counter] = self.0;
        let out = a.wrapping_add(b).wrapping_add(counter);
        let mixed = c.rotate_left(24).wrapping_add(out);
        self.0 = [
            b ^ b >> 11,
            c.wrapping_mul(9),
            mixed,
            counter.wrapping_add(1),
        ];
        out
    }

    /// A word whose bits are each 1 with chance 2^-`rarity`.
    #[inline]
    pub fn sparse(&mut self, rarity: u32) -> u64 {
        let mut mask = !0;
        for _ in 0..rarity {
            mask &= self.word();
            if mask == 0 {
                break;
            }
        }
        mask
    }
}

/// Random words, from which a generator takes as much state as it needs.
pub struct Seed {
    pub wide: Vec<u64>,
    pub narrow: Vec<u32>,
    pub sound: Sfc64,
}

impl Seed {
    pub fn new(seed: u64) -> Self {
        let mut counter = mix(seed);
        let mut sound = Sfc64([(); 4].map(|()| {
            counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
            mix(counter)
        }));
        let pairs = (0..SEED_WORDS).map(|_| (sound.word(), sound.word() as u32));
        let (wide, narrow) = pairs.unzip();
        Self {
            wide,
            narrow,
            sound,
        }
    }

    pub fn wide<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.wide[index])
    }

    pub fn narrow<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.narrow[index])
    }
}

/// How each word is written.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Layout {
    #[default]
    LittleEndian,
    BigEndian,
    /// The word's bits in reverse order, then little-endian.
    ReversedLittleEndian,
    /// The word's bits in reverse order, then big-endian.
    ReversedBigEndian,
}

type Fill = Box<dyn FnMut(&mut [u8]) + Send>;

/// A generator's endless output.
pub struct Stream {
    fill: Fill,
    word_bytes: usize,
    layout: Layout,
    chunk: Vec<u8>,
    position: usize,
}

impl Stream {
    /// The low `BYTES` bytes of each value of `next`, which is told how many came before.
    pub(super) fn of<const BYTES: usize>(
        mut next: impl FnMut(usize) -> u64 + Send + 'static,
    ) -> Self {
        let mut made = 0;
        let fill = move |chunk: &mut [u8]| {
            let words = chunk.as_chunks_mut::<BYTES>().0;
            for (word, index) in words.iter_mut().zip(made..) {
                word.copy_from_slice(&next(index).to_le_bytes()[..BYTES]);
            }
            made += words.len();
        };
        Self {
            fill: Box::new(fill),
            word_bytes: BYTES,
            layout: Layout::default(),
            chunk: vec![0; CHUNK],
            position: CHUNK,
        }
    }

    pub fn word_bits(&self) -> usize {
        8 * self.word_bytes
    }

    /// The same words, written another way.
    pub fn written(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Overwrites `buffer` with the next bytes.
    pub fn fill(&mut self, mut buffer: &mut [u8]) {
        while !buffer.is_empty() {
            if self.position == CHUNK {
                self.refill();
            }
            let count = buffer.len().min(CHUNK - self.position);
            let (filled, rest) = buffer.split_at_mut(count);
            filled.copy_from_slice(&self.chunk[self.position..][..count]);
            self.position += count;
            buffer = rest;
        }
    }

    /// The next `length` bytes.
    pub fn next_bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.fill(&mut bytes);
        bytes
    }

    fn refill(&mut self) {
        self.position = 0;
        (self.fill)(&mut self.chunk);
        if matches!(
            self.layout,
            Layout::ReversedLittleEndian | Layout::ReversedBigEndian
        ) {
            self.chunk
                .iter_mut()
                .for_each(|byte| *byte = byte.reverse_bits());
        }
        if matches!(
            self.layout,
            Layout::BigEndian | Layout::ReversedLittleEndian
        ) {
            self.chunk
                .chunks_exact_mut(self.word_bytes)
                .for_each(<[u8]>::reverse);
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill(buffer);
        Ok(buffer.len())
    }
}

//! The seed that chooses the matrix.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use randlab_batteries::toeplitz::Toeplitz;
use randlab_schema::extraction::Sizes;
use randlab_schema::text::counted;

pub const SEED_ADVICE: &str =
    "take it from another source, as `head -c 1000000 /dev/urandom > seed.bin` does";

/// The seed, as far as it is used, and its matrix.
pub fn matrix(seed_file: &Path, sizes: Sizes) -> Result<(Seed, Toeplitz)> {
    /// A uniform seed has its ones this many standard deviations from a half once in 500 million.
    const FAR: f64 = 6.0;
    let (mut seed, needed, name) = (Vec::new(), sizes.seed_bits.div_ceil(8), seed_file.display());
    fs_err::File::open(seed_file)?
        .take(needed)
        .read_to_end(&mut seed)?;
    let [input, output] =
        [sizes.block_input_bits, sizes.block_output_bits].map(|it| it as usize / 8);
    let matrix = Toeplitz::new(&seed, input, output).with_context(|| {
        let [held, needed] = [seed.len() as u64, needed].map(|bytes| counted(bytes, "byte"));
        format!("the seed `{name}` is too short: it has {held}, and this claim needs {needed}")
    })?;
    let ones: f64 = seed.iter().map(|byte| f64::from(byte.count_ones())).sum();
    let bits = 8.0 * needed as f64;
    ensure!(
        !seed.is_ascii() && (2.0 * ones - bits).abs() < FAR * bits.sqrt(),
        "the seed `{name}` is text, or is not uniform; {SEED_ADVICE}"
    );
    Ok((Seed::new(&seed), matrix))
}

/// Looks for the seed in the input, of which it must be independent.
pub struct Seed {
    /// Both ends, since the input comes in pieces that may cut one.
    ends: [Finder<'static>; 2],
    is_found: bool,
}

impl Seed {
    fn new(seed: &[u8]) -> Self {
        /// Chance matches this many bytes nowhere.
        const END: usize = 32;
        let ends = [seed.chunks(END).next(), seed.rchunks(END).next()];
        Self {
            ends: ends.map(|end| Finder::new(end.unwrap_or(seed)).into_owned()),
            is_found: false,
        }
    }

    pub fn look_in(&mut self, bytes: &[u8]) {
        self.is_found |= self.ends.iter().any(|end| end.find(bytes).is_some());
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            !self.is_found,
            "the seed is a part of the input; {SEED_ADVICE}"
        );
        Ok(())
    }
}

//! The compression statistic (5.1.11).

use std::io::{self, Write};

use bzip2::Compression;
use bzip2::write::BzEncoder;

use crate::Control;
use crate::sp800_90b::{Error, STRIDE};

/// In hundreds of kilobytes. The standard leaves it open; this is the size in NIST's tool.
const BLOCK_SIZE: u32 = 5;

/// The length under bzip2 of `values` in decimal, with a space between each and the next.
pub fn compressed_length(values: &[u8], control: &dyn Control) -> Result<u64, Error> {
    let failed = |error| Error::library("bzip2", error);
    let words: Vec<String> = (0..=u8::MAX).map(|value| format!(" {value}")).collect();
    let mut encoder = BzEncoder::new(io::sink(), Compression::new(BLOCK_SIZE));
    for (index, chunk) in values.chunks(STRIDE).enumerate() {
        control.check()?;
        let text: String = chunk
            .iter()
            .map(|&v| words[usize::from(v)].as_str())
            .collect();
        let text = &text.as_bytes()[usize::from(index == 0)..];
        encoder.write_all(text).map_err(failed)?;
    }
    encoder.try_finish().map_err(failed)?;
    Ok(encoder.total_out())
}

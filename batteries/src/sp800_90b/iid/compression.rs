//! The compression statistic (5.1.11).

use std::io::{self, Write};

use bzip2::Compression;
use bzip2::write::BzEncoder;

use crate::Control;
use crate::sp800_90b::{Error, STRIDE};

/// In hundreds of kilobytes. The standard leaves it open; this is the size in NIST's tool.
const BLOCK_SIZE: u32 = 5;

const LONGEST_WORD: usize = " 255".len();

/// The length under bzip2 of `values` in decimal, with a space between each and the next.
pub fn compressed_length(values: &[u8], control: &dyn Control) -> Result<u64, Error> {
    let failed = |error| Error::library("bzip2", error);
    let words = Vec::from_iter((0..=u8::MAX).map(|value| {
        let word = format!(" {value}");
        let padded = std::array::from_fn(|i| word.as_bytes().get(i).copied().unwrap_or(0));
        (padded, word.len())
    }));
    let mut encoder = BzEncoder::new(io::sink(), Compression::new(BLOCK_SIZE));
    let mut text = vec![0; LONGEST_WORD * STRIDE];
    for (index, chunk) in values.chunks(STRIDE).enumerate() {
        control.check()?;
        let mut end = 0;
        for &value in chunk {
            let (padded, length): &([u8; LONGEST_WORD], _) = &words[usize::from(value)];
            text[end..][..LONGEST_WORD].copy_from_slice(padded);
            end += length;
        }
        let start = usize::from(index == 0);
        encoder.write_all(&text[start..end]).map_err(failed)?;
    }
    encoder.try_finish().map_err(failed)?;
    Ok(encoder.total_out())
}

#[cfg(test)]
mod tests {
    use randlab_sources::Source;

    use super::*;
    use crate::Unattended;

    #[test]
    fn text_of_several_blocks_has_the_recorded_length() {
        let values = Source::Chacha20.bytes(1_000_000, 1);
        assert_eq!(compressed_length(&values, &Unattended), Ok(1_067_290));
    }
}

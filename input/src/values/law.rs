//! `--distribution`: values of a law as words, whose top bits are also the packed bits.

use anyhow::{Result, bail, ensure};
use randlab_schema::{Family, InputRecord, Law, ValueKind};
use randlab_values::{Sampled, Table};

use crate::options::Decoding;
use crate::packer::Packer;

pub struct LawEncoder {
    law: Law,
    sampled: Sampled,
    width: u32,
    salt: u64,
}

impl LawEncoder {
    pub fn new(
        law: &Law,
        decoding: &Decoding,
        head: &[f64],
        places: Option<u32>,
        salt: u64,
    ) -> Result<Self> {
        let count = law.parameters().len();
        let first = match (law.family(), decoding.range) {
            (Family::Weights, Some(range)) => {
                ensure!(
                    range.size() == count as u128,
                    "`--range {range}` must hold a value for each of the {count} weights"
                );
                range.low
            }
            (Family::Weights, None) => match [0, count].map(|end| head.contains(&(end as f64))) {
                [true, _] => 0,
                [_, true] => 1,
                _ => bail!(
                    "the first values do not show whether the weights are those of 0..{} or of \
                     1..{count}; say which with `--range`",
                    count - 1
                ),
            },
            (_, Some(_)) => {
                bail!("`--distribution {law}` says what the values are; leave out `--range`")
            }
            (_, None) => 0,
        };
        let sampled = Sampled::new(law, first, head, places, decoding.bit_width);
        Ok(Self {
            law: law.clone(),
            width: sampled.bits(),
            sampled,
            salt,
        })
    }

    pub fn kind(&self) -> ValueKind {
        self.sampled.kind()
    }

    /// An error is the rest of a sentence.
    #[inline]
    pub fn push(&self, value: f64, out: &mut Packer) -> Result<(), String> {
        let word = self.sampled.word(value, self.salt + out.words.count);
        let word =
            word.ok_or_else(|| format!("cannot occur under `--distribution {}`", self.law))?;
        out.words
            .push(out.words.plain_double(value).unwrap_or(word), 8);
        out.push_counted(word >> (64 - self.width), self.width);
        Ok(())
    }
}

/// The bits of information in the values of a discrete law. Its packed bits may be mostly filler.
pub fn information(record: &InputRecord) -> Option<f64> {
    let &ValueKind::Law {
        ref law,
        first,
        bits,
        ..
    } = &record.model()?.kind
    else {
        return None;
    };
    Some(Table::of(law, first)?.entropy() * record.bits as f64 / f64::from(bits))
}

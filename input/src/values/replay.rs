//! Plain values, decoded as the input that they came from was. They may have been rearranged, or
//! come from several inputs, and get filler by their new places.

use anyhow::{Result, anyhow};
use randlab_schema::{Family, Format, ValueKind, ValueRange};
use randlab_values::{Coding, Plain};

use super::{Converter, Elias, Number};
use crate::decoder::{Decoder, Log, Samples, ValueType, value_kind};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::Packer;
use crate::reader::Reader;

/// The first values, which show how all were rounded, fill this much.
const HEAD_BYTES: usize = 16 << 10;

/// Whether a grid that is finer than this shows among the first fractions is a matter of chance.
const FINE_BITS: f64 = 32.0;

/// So it is for one near the last decimal, where it adds up to this many bits.
const HIDDEN_BITS: f64 = 6.0;

/// What it takes to decode an input's [`Plain`] values again.
#[derive(Clone)]
pub struct Replay {
    pub kind: ValueKind,
    pub(crate) format: Format,
    /// `--bit-width`.
    pub(crate) bit_width: Option<u32>,
    pub(crate) value_type: ValueType,
    /// Whether there were values enough to show how they were rounded.
    pub(crate) is_rounding_known: bool,
}

impl Replay {
    pub fn plain(&self) -> Plain {
        Plain::of(&self.kind)
    }

    /// Whether the values of both can stand in one stream.
    pub fn is_like(&self, other: &Self) -> bool {
        use ValueKind::{Fractions, Law};
        let may_differ = !(self.is_rounding_known && other.is_rounding_known);
        match (&self.kind, &other.kind) {
            (
                &Fractions {
                    cells: a,
                    grid: of_a,
                },
                &Fractions {
                    cells: b,
                    grid: of_b,
                },
            ) => {
                let [a, b] = [a, b].map(|cells| (cells as f64).log2().min(FINE_BITS));
                let slack = if of_a.is_some() == of_b.is_some() {
                    0.01
                } else {
                    HIDDEN_BITS
                };
                may_differ || (a - b).abs() <= slack
            }
            (
                &Law { first, bits, .. },
                &Law {
                    first: its_first,
                    bits: its_bits,
                    ..
                },
            ) => first == its_first && (may_differ || bits == its_bits),
            (a, b) => a == b,
        }
    }

    /// The words of `values`, and their kind as all of them together show it.
    pub fn words(&self, values: &[u8]) -> Result<(Vec<u8>, ValueKind)> {
        let mut decoder = self.decoder(&values[..values.len().min(HEAD_BYTES)])?;
        let (mut out, mut words) = (Packer::default(), Vec::new());
        for piece in values.chunks(HEAD_BYTES) {
            decoder.push(piece, &mut out)?;
            words.extend_from_slice(out.words.take(u64::MAX));
            out.bytes().clear();
        }
        let mut log = Log::default();
        decoder.describe(&mut log);
        Ok((words, value_kind(log.steps).unwrap_or(self.kind.clone())))
    }

    pub(crate) fn open(&self, reader: &mut Reader) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(self.decoder(reader.peek(HEAD_BYTES)?)?))
    }

    fn decoder(&self, head: &[u8]) -> Result<Replayer> {
        let (plain, mut value_type) = (self.plain(), self.value_type);
        let mut decoding = Decoding {
            bit_width: self.bit_width,
            ..Decoding::default()
        };
        let replayer = |encoder| Replayer { plain, encoder };
        match &self.kind {
            ValueKind::Tokens { .. } | ValueKind::Uuids => {
                let (kind, elias) = (self.kind.clone(), Elias::default());
                return Ok(replayer(Encoder::Characters(kind, elias)));
            }
            ValueKind::Fractions { .. } => {}
            &ValueKind::Range(range) => decoding.range = Some(range),
            &ValueKind::Draws { range, order, .. } => {
                (decoding.range, decoding.draws) = (Some(range), Some(order));
            }
            ValueKind::Law { law, first, .. } => {
                decoding.range = (law.family() == Family::Weights).then(|| ValueRange {
                    low: *first,
                    high: first + (law.parameters().len() as i64 - 1),
                });
                decoding.distribution = Some(law.clone());
            }
        }
        let low = decoding.range.map_or(0, |range| range.low);
        let head = Vec::from_iter(numbers(plain, low, head));
        // A short input may not have shown its usual number of decimals.
        value_type.decimals = value_type.decimals.and_then(|_| usual_decimals(&head));
        (value_type.count, value_type.row) = (None, Some(plain.row() as u64));
        let converter = Converter::new(&decoding, value_type, &head)?;
        Ok(replayer(Encoder::Numbers(Box::new(converter), low)))
    }
}

/// `low` is the number at the first place of a range.
fn numbers(plain: Plain, low: i64, bytes: &[u8]) -> impl Iterator<Item = Number> {
    let number = move |code| match plain.are_doubles {
        true => Number::real(f64::from_bits(code)),
        false => Some((i128::from(low) + i128::from(code)).into()),
    };
    plain.codes(bytes).into_iter().filter_map(number)
}

/// The median number of places that `numbers` need.
fn usual_decimals(numbers: &[Number]) -> Option<u32> {
    let places = |number: &Number| Some(number.to_string().split_once('.')?.1.len() as u32);
    let mut places = Vec::from_iter(numbers.iter().filter_map(places));
    places.sort_unstable();
    places.get(places.len() / 2).copied()
}

struct Replayer {
    plain: Plain,
    encoder: Encoder,
}

enum Encoder {
    /// With the low end of their range.
    Numbers(Box<Converter>, i64),
    Characters(ValueKind, Elias),
}

impl Replayer {
    fn push(&mut self, values: &[u8], out: &mut Packer) -> Result<()> {
        match &mut self.encoder {
            Encoder::Numbers(converter, low) => {
                for number in numbers(self.plain, *low, values) {
                    (converter.push(number, out)).map_err(|why| anyhow!("`{number}` {why}"))?;
                }
            }
            Encoder::Characters(kind, elias) => {
                let coding = Coding::of(kind);
                for place in self.plain.codes(values) {
                    out.words.push_value(place, &coding);
                    elias.push(place, coding.size, coding.size, out);
                }
            }
        }
        Ok(())
    }
}

impl Decoder for Replayer {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let whole = reader.buffer.len() - reader.buffer.len() % self.plain.row_bytes();
        self.push(reader.buffer.drain(..whole).as_slice(), out)?;
        match &mut self.encoder {
            _ if !reader.has_ended => {}
            Encoder::Numbers(converter, _) => converter.finish(out).map_err(anyhow::Error::msg)?,
            Encoder::Characters(_, elias) => elias.flush(out),
        }
        Ok(false)
    }

    fn samples(&self) -> Samples {
        match &self.encoder {
            Encoder::Numbers(converter, _) => converter.samples(),
            Encoder::Characters(..) => Samples {
                width: DEFAULT_WIDTH,
                are_packed: false,
            },
        }
    }

    fn describe(&self, log: &mut Log) {
        match &self.encoder {
            Encoder::Numbers(converter, _) => converter.describe(log),
            // The count serves only to number the lines of a text.
            Encoder::Characters(kind, _) => log.add_model(kind.clone(), 0),
        }
    }
}

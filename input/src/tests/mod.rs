//! Every format against a bit-by-bit definition of what it means, however the input is cut into reads.

mod cases;
mod containers;
mod exports;
mod headers;
mod lines;
mod numbers;
mod words;

use std::io::{self, Read};

use base64::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::decoder::Log;
use super::options::{BitMask, Decoding};
use super::reader::{Kind, Reader};
use super::stream::Stream;

/// Gives at most `step` bytes a read.
struct Trickle {
    bytes: io::Cursor<Vec<u8>>,
    step: usize,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.by_ref().take(self.step as u64).read(buffer)
    }
}

/// The options that these flags stand for.
fn options(flags: &str) -> Decoding {
    let field = |flag: &str| {
        let (name, value) = flag.trim().split_once(' ').unwrap_or((flag.trim(), "true"));
        let value = match name {
            "keep-bits" => json!(value.parse::<BitMask>().unwrap()),
            "range" => json!(value.parse::<randlab_schema::ValueRange>().unwrap()),
            "column" | "one" | "line-prefix" | "alphabet" => json!(value),
            _ => serde_json::from_str(value).unwrap_or(json!(value)),
        };
        (name.replace('-', "_"), value)
    };
    serde_json::from_value(flags.split("--").skip(1).map(field).collect()).unwrap()
}

fn decode(bytes: &[u8], flags: &str, step: usize) -> Result<Vec<bool>, String> {
    decode_and_log(bytes, flags, step).map(|(bits, _)| bits)
}

fn open(bytes: &[u8], flags: &str, step: usize) -> anyhow::Result<Stream> {
    let decoding = options(flags);
    let source = Reader::new(
        Kind::Pipe,
        Trickle {
            bytes: io::Cursor::new(bytes.to_vec()),
            step,
        },
        &Default::default(),
    );
    Stream::open(source, &decoding)
}

fn decode_and_log(bytes: &[u8], flags: &str, step: usize) -> Result<(Vec<bool>, Log), String> {
    let read = || {
        let mut stream = open(bytes, flags, step)?;
        let mut bits = Vec::new();
        while let piece @ [_, ..] = stream.next(step)?.0 {
            bits.extend(bits_of_bytes(piece));
        }
        bits.truncate(stream.bits as usize);
        anyhow::Ok((bits, stream.describe()))
    };
    read().map_err(|error| format!("{error:#}"))
}

fn bits_of(values: impl IntoIterator<Item = u64>, width: u32) -> Vec<bool> {
    let bits = |value: u64| (0..width).rev().map(move |bit| value >> bit & 1 == 1);
    values.into_iter().flat_map(bits).collect()
}

fn bits_of_bytes(bytes: &[u8]) -> Vec<bool> {
    bits_of(bytes.iter().map(|&byte| byte.into()), 8)
}

/// How a person's program might lay values out.
#[derive(Clone, Debug)]
struct Style {
    separator: &'static str,
    per_line: usize,
    line_end: &'static str,
    top: &'static str,
    utf16: bool,
    step: usize,
}

impl Style {
    fn decode(
        &self,
        values: impl Iterator<Item = String>,
        flags: &str,
    ) -> Result<Vec<bool>, String> {
        let values: Vec<String> = values.collect();
        let lines: Vec<String> = values
            .chunks(self.per_line)
            .map(|line| line.join(self.separator))
            .collect();
        let text = format!("{}{}", self.top, lines.join(self.line_end));
        let bytes = match self.utf16 {
            true => format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            false => text.into_bytes(),
        };
        decode(&bytes, flags, self.step)
    }
}

fn style() -> impl Strategy<Value = Style> {
    use prop::sample::select;
    (
        select(vec![" ", ",", ", ", ";", "\t"]),
        prop_oneof![Just(1), 8..40usize, Just(usize::MAX)],
        select(vec![
            "\n",
            "\r\n",
            "\r",
            "\n\n",
            " # note 1\n",
            "\n# 0101\n",
        ]),
        select(vec!["", "# made on 2024-01-05\n", "Output of unit 7\n\n"]),
        any::<bool>(),
        prop_oneof![1..200usize, Just(1 << 20)],
    )
        .prop_map(|(separator, per_line, line_end, top, utf16, step)| Style {
            separator,
            per_line,
            line_end,
            top,
            utf16,
            step,
        })
}

/// Some are long enough to reach past the head that a text is judged by.
fn capture() -> impl Strategy<Value = Vec<u8>> {
    let length = prop_oneof![4 => 48..400usize, 1 => 6000..9000usize];
    (length, any::<u64>())
        .prop_map(|(length, seed)| randlab_sources::TestSource::Chacha20.bytes(length, seed))
}

fn values(bytes: &[u8], width: u32) -> Vec<u64> {
    let (words, _) = bytes.as_chunks();
    words
        .iter()
        .map(|&word| u64::from_be_bytes(word) >> (64 - width))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn bits_round_trip(bytes in capture(), cut in 0..8usize, group in 1..70usize, style in style()) {
        let bits = &bits_of_bytes(&bytes[..bytes.len().min(3000)])[cut..];
        let groups = bits.chunks(group).map(|group| group.iter().map(|&bit| if bit { '1' } else { '0' }).collect());
        prop_assert_eq!(style.decode(groups, ""), Ok(bits.to_vec()));
    }

    #[test]
    fn hex_round_trips(bytes in capture(), group in 1..20usize, prefixed: bool, upper: bool, style in style()) {
        let groups = bytes.chunks(group).map(|group| format!("{}{}", if prefixed { "0x" } else { "" }, hex::encode(group)));
        let groups = groups.map(|group| if upper { group.to_uppercase() } else { group });
        prop_assert_eq!(style.decode(groups, ""), Ok(bits_of_bytes(&bytes)));
    }

    #[test]
    fn base64_round_trips(bytes in capture(), group in 12..60usize, url_safe: bool, style in style()) {
        let engine = if url_safe { BASE64_URL_SAFE } else { BASE64_STANDARD };
        let groups = bytes.chunks(group).map(|group| engine.encode(group));
        prop_assert_eq!(style.decode(groups, ""), Ok(bits_of_bytes(&bytes)));
    }

    #[test]
    fn ints_round_trip(bytes in capture(), width in 1..=64u32, signed: bool, style in style()) {
        let values = values(&bytes, width);
        let texts = values.iter().map(|&value| match signed {
            true => ((value << (64 - width)).cast_signed() >> (64 - width)).to_string(),
            false => value.to_string(),
        });
        let flags = format!("--format ints --bit-width {width} {}", if signed { "--signed" } else { "" });
        prop_assert_eq!(style.decode(texts, &flags), Ok(bits_of(values.clone(), width)));
    }

    #[test]
    fn symbols_round_trip(bytes in capture(), pair in 0..4usize, swapped: bool, style in style()) {
        let symbols = [["H", "T"], ["false", "true"], ["-1", "1"], ["9", "10"]][pair];
        let bits = bits_of_bytes(&bytes[..bytes.len().min(1500)]);
        let texts = bits.iter().map(|&bit| symbols[usize::from(bit != swapped)].to_owned());
        let one = if swapped { format!("--one {}", symbols[0]) } else { String::new() };
        prop_assert_eq!(style.decode(texts, &format!("--format symbols {one}")), Ok(bits.clone()));
    }

    #[test]
    fn words_round_trip(bytes in capture(), size in 0..4u32, width in 0..64u32, big: bool, step in 1..99usize) {
        let (size, order) = (8 << size, if big { "big" } else { "little" });
        let (width, length) = (width % size + 1, size as usize / 8);
        let values = values(&bytes, width);
        let word = |value: &u64| if big { value.to_be_bytes()[8 - length..].to_vec() } else { value.to_le_bytes()[..length].to_vec() };
        let flags = format!("--format samples --word-size {size} --byte-order {order} --bit-width {width}");
        let file = Vec::from_iter(values.iter().flat_map(word));
        prop_assert_eq!(decode(&file, &flags, step), Ok(bits_of(values, width)));
    }

    #[test]
    fn kept_bits_are_the_named_ones(bytes in capture(), width in 1..=64usize, mask: u64, lsb: bool, step in 1..99usize) {
        let mut kept: Vec<usize> = (0..width).filter(|&bit| mask >> bit & 1 == 1 || bit == width / 2).collect();
        let list = Vec::from_iter(kept.iter().map(usize::to_string)).join(",");
        if !lsb {
            kept.reverse();
        }
        let bits = bits_of(bytes.iter().map(|&byte| if lsb { byte.reverse_bits() } else { byte }.into()), 8);
        let expected = bits.chunks_exact(width).flat_map(|sample| kept.iter().map(move |&bit| sample[if lsb { bit } else { width - 1 - bit }]));
        let flags = format!("--bit-width {width} --keep-bits {list} --bit-order {}", if lsb { "lsb" } else { "msb" });
        prop_assert_eq!(decode(&bytes, &flags, step), Ok(expected.collect()));
    }

    #[test]
    fn a_source_with_stuck_bits_is_never_decoded_to_a_better_one(bytes in capture(), free: u8, stuck: u8, start in 0..4usize) {
        let mark = [&b""[..], b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"][start];
        let file = Vec::from_iter(mark.iter().copied().chain(bytes.iter().map(|byte| (byte & free) | (stuck & !free))));
        // The two bytes 0x30 and 0x31 are 0/1 text by any measure.
        prop_assume!(free > 1 || stuck >> 1 != 0x18);
        if let Ok(bits) = decode(&file, "", 4096) {
            let nibbles = std::collections::BTreeSet::from_iter(bits.chunks_exact(4));
            prop_assert!(bits == bits_of_bytes(&file) || nibbles.len() <= 4);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_input_panics_and_no_result_depends_on_how_it_is_read(
        pieces in prop::collection::vec(prop_oneof![
            1 => prop::collection::vec(any::<u8>(), 1..3),
            12 => "0|1|0x|0b|ff|ff:ff|'|-|=|\n|\r|,|;|\t| |  |\"|#|\\*|\\||é|\u{feff}|v|\\.|0000000[01]: |[0-9]{1,22}|type: d\ncount: 3\nnumbit: [0-9]{1,2}\n".prop_map(String::into_bytes),
        ], 0..24),
        step in 1..9usize,
    ) {
        let bytes = pieces.concat();
        for flags in [
            "", "--column v", "--format bits", "--format hex", "--format hex --bit-width 200", "--format base64",
            "--format base64 --column 1", "--format ints", "--format ints --bit-width 64 --signed",
            "--format ints --keep-bits 0 --column 2", "--format symbols", "--format symbols --one 1 --column 1",
            "--format floats", "--format floats --step 0.5 --deltas --bit-width 9", "--range 0..9", "--line-prefix ff: --format hex",
            "--format floats --word-size 16", "--format tokens", "--range 0..9 --draws ordered", "--distribution gamma(2,1)", "--offset 0.5 --format floats",
            "--format npy", "--deltas --keep-bits 0", "--format bit-bytes", "--format samples --word-size 64 --bit-order lsb",
        ] {
            let [cut, whole] = [step, 1 << 20].map(|step| decode(&bytes, flags, step).ok());
            prop_assert_eq!(cut, whole, "{}", flags);
        }
    }
}

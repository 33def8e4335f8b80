//! Compressed files, NumPy arrays and WAV sounds.

use std::io::{self, Read};

use randlab_schema::Compression;

use super::cases::{assert_reads, assert_refuses, capture};
use super::{bits_of, bits_of_bytes, decode};
use crate::container::Expanding;

pub const COMPRESSIONS: [Compression; 4] = [
    Compression::Gzip,
    Compression::Xz,
    Compression::Zstd,
    Compression::Bzip2,
];

pub fn compress(compression: Compression, bytes: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn Read> = match compression {
        Compression::Gzip => Box::new(flate2::read::GzEncoder::new(bytes, Default::default())),
        Compression::Xz => Box::new(liblzma::read::XzEncoder::new(bytes, 0)),
        Compression::Zstd => Box::new(zstd::stream::read::Encoder::new(bytes, 1).unwrap()),
        Compression::Bzip2 => Box::new(bzip2::read::BzEncoder::new(bytes, Default::default())),
    };
    let mut compressed = Vec::new();
    encoder.read_to_end(&mut compressed).unwrap();
    compressed
}

pub fn npy(descr: &str, order: &str, shape: &str, body: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [
        b"\x93NUMPY\x01\0\x76\0",
        format!("{header:<117}\n").as_bytes(),
        body,
    ]
    .concat()
}

#[test]
fn compressed_files_are_read_through_whole_or_not_at_all() {
    let (bytes, bits) = (capture(), bits_of_bytes(&capture()));
    for compression in COMPRESSIONS {
        let file = compress(compression, &bytes);
        assert_reads(&file, "", &bits);
        assert_reads(&file, "--format raw", &bits_of_bytes(&file));
        assert_reads(file.repeat(2), "", &bits.repeat(2));
        assert_reads(
            compress(compression, hex::encode(&bytes).as_bytes()),
            "",
            &bits,
        );
        assert_refuses(&file[..file.len() - 3], "", "cut short");
        assert_refuses([&file[..], &bytes].concat(), "", "followed by other bytes");

        let expand = |limit| {
            let mut reader = Expanding::new(compression, io::Cursor::new(file.clone()), limit)?;
            io::copy(&mut reader, &mut io::sink())
        };
        assert_eq!(expand(4000).unwrap(), 4000);
        assert!(expand(3999).unwrap_err().to_string().contains("the limit"));
    }
}

#[test]
fn zstd_may_have_its_longest_window() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    io::Write::write_all(&mut encoder, &capture()).unwrap();
    let mut file = encoder.finish().unwrap();
    // RFC 8878, section 3.1.1.1.2: the window's exponent, less 10, is in the top five bits.
    file[5] = (31 - 10) << 3;
    assert_reads(file, "", &bits_of_bytes(&capture()));
}

#[test]
fn other_archives_are_refused_even_inside_a_compressed_file() {
    let tar = [&[0; 257][..], b"ustar", &capture()].concat();
    assert_refuses(compress(Compression::Gzip, &tar), "", "a tar archive");
    let zip = [b"PK\x03\x04", &capture()[..]].concat();
    assert_refuses(&zip, "", "a ZIP archive");
    assert_reads(&zip, "--format raw", &bits_of_bytes(&zip));
}

#[test]
fn every_numpy_type_gives_its_values_in_either_byte_order() {
    let values = Vec::from_iter(capture().iter().map(|byte| byte >> 1));
    let expected = bits_of(values.iter().map(|&value| value.into()), 7);
    // Both widths that Rust lacks hold a whole number as its bit length and its digits.
    let float =
        |value: u8, bias: u128, fraction_bits: u32, has_lead: bool| match value.checked_ilog2() {
            None => 0,
            Some(log) => {
                let digits = u128::from(value) << (fraction_bits - log);
                ((bias + u128::from(log)) << (fraction_bits + u32::from(has_lead))) + digits
                    - (u128::from(!has_lead) << fraction_bits)
            }
        };
    for name in [
        "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "f16",
    ] {
        for order in ['<', '>'] {
            let element = |&value: &u8| {
                let word = match name {
                    "f2" => float(value, 15, 10, false),
                    "f4" => f32::from(value).to_bits().into(),
                    "f8" => f64::from(value).to_bits().into(),
                    "f16" => float(value, 16383, 63, true),
                    _ => value.into(),
                };
                let mut bytes = word.to_le_bytes()[..name[1..].parse().unwrap()].to_vec();
                if order == '>' {
                    bytes.reverse();
                }
                bytes
            };
            let body = Vec::from_iter(values.iter().flat_map(element));
            assert_reads(
                npy(&format!("{order}{name}"), "False", "(4000,)", &body),
                "--bit-width 7",
                &expected,
            );
        }
    }
    let booleans = Vec::from_iter(expected.iter().map(|&bit| u8::from(bit)));
    assert_reads(npy("|b1", "False", "(28000,)", &booleans), "", &expected);
    assert_refuses(
        npy("|O", "False", "(3,)", b"\x80\x04"),
        "",
        "Python objects",
    );
    assert_refuses(npy("<c8", "False", "(1,)", &[0; 8]), "", "<c8");
    assert_refuses(
        npy("|u1", "False", "(4000,)", &values),
        "--format samples --bit-width 7",
        "`--format npy`",
    );
}

#[test]
fn a_long_array_of_full_integers_gives_them_top_byte_first() {
    let values = capture().repeat(80);
    let expected = bits_of_bytes(&values);
    for (descr, size) in [("|u1", 1), ("<i2", 2), (">u4", 4), ("<u8", 8)] {
        let mut body = values.clone();
        if descr.starts_with('<') {
            body.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        let shape = format!("({},)", values.len() / size);
        assert_reads(npy(descr, "False", &shape, &body), "", &expected);
    }
}

#[test]
fn a_column_is_the_same_in_either_memory_order() {
    let bytes = capture();
    let by_row = Vec::from_iter(bytes.iter().flat_map(|&byte| [1, byte, 2]));
    let by_column = [&[1; 4000][..], &bytes, &[2; 4000]].concat();
    for (order, body) in [("False", &by_row), ("True", &by_column)] {
        let file = npy("|u1", order, "(4000, 3)", body);
        assert_reads(&file, "--column 2", &bits_of_bytes(&bytes));
        assert_refuses(&file, "", "`--column`");
        assert_refuses(&file, "--column 4", "3 columns");
    }
    assert_reads(
        npy("|u1", "False", "(4000, 3)", &by_row),
        "--column all",
        &bits_of_bytes(&by_row),
    );
}

#[test]
fn a_sound_gives_the_samples_of_one_channel() {
    for bits in [8, 16, 24, 32] {
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: 8000,
            bits_per_sample: bits,
            sample_format: hound::SampleFormat::Int,
        };
        let mut file = io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        for sample in capture().iter().flat_map(|byte| [0, byte.cast_signed()]) {
            writer.write_sample(sample).unwrap();
        }
        writer.finalize().unwrap();
        let file = [file.get_ref(), &b"LIST\x04\0\0\0INFO"[..]].concat();
        // Only 8-bit sound is unsigned, with silence at 128.
        let expected = Vec::from_iter(
            capture()
                .iter()
                .map(|byte| byte ^ if bits == 8 { 128 } else { 0 }),
        );
        assert_reads(&file, "--column 2 --bit-width 8", &bits_of_bytes(&expected));
        assert_eq!(
            decode(&file, "--column 1", 99).unwrap().len(),
            4000 * usize::from(bits)
        );
        assert_refuses(&file, "", "2 channels");
    }
}

//! Every byte of a file with a header is read, known to be a header or a tag, or refused.

use randlab_schema::DecodingStep;

use super::cases::{assert_reads, assert_refuses, capture, rows};
use super::containers::{COMPRESSIONS, compress, npy};
use super::{bits_of, bits_of_bytes, decode_and_log, values};
use crate::decoder::Shortfall;

fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    [name, &length, body, &[0][..body.len() % 2]].concat()
}

/// The `fmt ` chunk of one channel at 48 kHz.
fn format(tag: u16, bytes: u16, bits: u16, more: &[u8]) -> Vec<u8> {
    let fields = [tag, 1, 48_000, 0, 0, 0, bytes, bits].map(u16::to_le_bytes);
    chunk(b"fmt ", &[fields.as_flattened(), more].concat())
}

fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// Samples of 8 bits, with a header that counts `counted` of them.
fn sound(samples: &[u8], counted: u32) -> Vec<u8> {
    let header = riff(&[&format(1, 1, 8, b""), b"data", &counted.to_le_bytes()]);
    let length = counted
        .saturating_add(header.len() as u32 - 8)
        .to_le_bytes();
    [b"RIFF", &length, &header[8..], samples].concat()
}

fn shortfall(file: &[u8], flags: &str) -> Option<Shortfall> {
    let [(bits, cut), (_, whole)] =
        [7, 1 << 20].map(|step| decode_and_log(file, flags, step).unwrap());
    assert!(!bits.is_empty() && cut.shortfall == whole.shortfall);
    whole.shortfall
}

#[test]
fn samples_beyond_a_stale_or_unknown_length_are_read() {
    let mut samples = capture();
    // Neither is padding or a chunk, though each stands where one could.
    samples[1001] = 0;
    samples[2000..2008].copy_from_slice(b"abcd\x10\0\0\0");
    for counted in [0, 1000, 1001, 2000, 0x7fff_ffff, 0x8000_0000, u32::MAX] {
        let file = sound(&samples, counted);
        assert_reads(&file, "", &bits_of_bytes(&samples));
        assert_eq!(shortfall(&file, ""), None);
    }
}

#[test]
fn joined_files_are_read_as_one_unless_their_types_differ() {
    let (bytes, bits) = (capture(), bits_of_bytes(&capture()));
    let (first, second) = bytes.split_at(1001);
    let tagged = |samples| {
        let tag = chunk(b"bext", b"odd");
        riff(&[&format(1, 1, 8, b""), &chunk(b"data", samples), &tag])
    };
    let array = |descr, body: &[u8]| npy(descr, "False", &format!("({},)", body.len()), body);
    let two_chunks = [
        format(1, 1, 8, b""),
        chunk(b"data", first),
        chunk(b"data", second),
    ];
    for file in [
        [tagged(first), tagged(second)].concat(),
        riff(&[&two_chunks.concat()]),
        [array("|u1", first), array("|u1", b""), array("|u1", second)].concat(),
    ] {
        assert_reads(&file, "", &bits);
        assert_reads(compress(COMPRESSIONS[0], &file), "", &bits);
    }
    let wide = riff(&[&format(1, 2, 16, b""), &chunk(b"data", &bytes)]);
    assert_refuses([tagged(first), wide].concat(), "", "another type");
    let mixed = [array("|u1", first), array("|i1", second)].concat();
    assert_refuses(mixed, "", "another type");
    assert_refuses([&array("|u1", first), second].concat(), "", "1,001 values");
    assert_refuses([&tagged(first), second].concat(), "", "neither samples nor");
}

#[test]
fn tags_behind_a_sound_are_no_samples() {
    let id3v1 = [&b"TAG"[..], &[b' '; 125]].concat();
    for tag in [
        &chunk(b"id3 ", b"title")[..],
        &id3v1,
        b"ID3\x03\0\0\0\0\0\x02ab",
    ] {
        let file = [&sound(&capture(), 4000), tag].concat();
        assert_reads(file, "", &bits_of_bytes(&capture()));
    }
    let open = [&sound(&capture(), 4000)[..], b"LIST\0\0\0\x01", &capture()].concat();
    assert_refuses(open, "", "ends within a tag");
}

#[test]
fn a_file_that_holds_less_than_it_promises_says_so() {
    let dieharder = |count| {
        let values = rows(|_, byte| byte.to_string());
        format!("type: d\ncount: {count}\nnumbit: 8\n{values}").into_bytes()
    };
    let (promised, found) = (5000, 4000);
    for (file, flags) in [
        (sound(&capture(), 5000), ""),
        (npy("|u1", "False", "(5000,)", &capture()), ""),
        (npy("|u1", "False", "(2500, 2)", &capture()), "--column 2"),
        (npy("|u1", "True", "(2500, 2)", &capture()), "--column 1"),
        (dieharder(5000), ""),
    ] {
        let expected = Some(Shortfall { promised, found });
        assert_eq!(shortfall(&file, flags), expected);
        for compression in COMPRESSIONS {
            assert_eq!(shortfall(&compress(compression, &file), flags), expected);
        }
    }
    assert_eq!(shortfall(&dieharder(4000), ""), None);
    assert_reads(dieharder(10), "", &bits_of_bytes(&capture()));
}

#[test]
fn a_sound_gives_its_valid_bits_in_any_container() {
    let extensible = |valid: u8| [&[22, 0, valid, 0, 0, 0, 0, 0, 1][..], &[0; 15]].concat();
    for (format, bytes, bits, is_at_top) in [
        (format(1, 2, 12, b""), 2, 12, true),
        (format(1, 3, 20, b"\0\0"), 3, 20, true),
        (format(0xfffe, 4, 32, &extensible(24)), 4, 24, true),
        (format(1, 4, 24, b""), 4, 24, false),
    ] {
        let samples = values(&capture(), bits);
        let shift = if is_at_top { 64 } else { 64 + 8 * bytes - bits } - 8 * bytes;
        let word = |sample: &u64| (sample << (64 - bits)).cast_signed() >> shift;
        let body = |sample| word(sample).to_le_bytes()[..bytes as usize].to_vec();
        let data = chunk(b"data", &Vec::from_iter(samples.iter().flat_map(body)));
        let file = riff(&[&chunk(b"JUNK", b"odd"), &format, &data]);
        assert_reads(&file, "", &bits_of(samples, bits));
        let steps = decode_and_log(&file, "", 99).unwrap().1.steps;
        assert!(matches!(
            steps[2],
            DecodingStep::Sound { hertz: 48_000, .. }
        ));
        assert!(matches!(
            steps[3],
            DecodingStep::Values { signed: true, .. }
        ));
    }
    let late_bit = chunk(b"data", &[&[0; 20_000][..], &[1, 0]].concat());
    let file = riff(&[&format(1, 2, 12, b""), &late_bit]);
    assert_refuses(file, "", "value 10,001 has more bits");
    assert_refuses(riff(&[&format(7, 1, 8, b"")]), "", "compressed");
}

#[test]
fn a_sound_may_be_of_doubles_or_big_endian_or_have_long_lengths() {
    let (bytes, bits) = (capture(), bits_of_bytes(&capture()));
    let doubles = bytes
        .iter()
        .flat_map(|&byte| (f64::from(byte) / 256.0).to_le_bytes());
    let data = chunk(b"data", &Vec::from_iter(doubles));
    let file = riff(&[&format(3, 8, 64, b"\0\0"), &data]);
    assert_reads(file, "--step 0.00390625 --bit-width 8", &bits);

    let fields = [0, 16, 1, 1, 0, 48_000, 0, 0, 2, 16].map(u16::to_be_bytes);
    let start = [b"RIFX\0\0\x0f\xc4WAVEfmt ", fields.as_flattened()].concat();
    assert_reads(
        [&start[..], b"data\0\0\x0f\xa0", &bytes].concat(),
        "",
        &bits,
    );

    let long = |promised: u64, tail: &[u8]| {
        let lengths = [promised + 80, promised, promised].map(u64::to_le_bytes);
        let chunks = [chunk(b"ds64", lengths.as_flattened()), format(1, 1, 8, b"")].concat();
        let (start, data) = (b"RF64\xff\xff\xff\xffWAVE", b"data\xff\xff\xff\xff");
        [&start[..], &chunks, data, &bytes, tail].concat()
    };
    assert_reads(long(4000, &chunk(b"axml", b"ab")), "", &bits);
    assert!(shortfall(&long(5 << 30, b""), "").is_some());
}

#[test]
fn no_damage_to_a_header_panics() {
    let samples = &capture()[..64];
    for file in [sound(samples, 64), npy("<u2", "True", "(16, 2)", samples)] {
        for at in 4..file.len() - samples.len() {
            for byte in [0, 1, b'9', 0xff] {
                let mut damaged = file.clone();
                damaged[at] = byte;
                let [cut, whole] = [3, 999].map(|step| super::decode(&damaged, "--column 1", step));
                assert_eq!(cut.ok(), whole.ok(), "byte {at}");
            }
        }
    }
}

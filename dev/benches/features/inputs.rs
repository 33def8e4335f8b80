//! Files of about so many bytes, or that expand to so many.

use std::io::Write;

use base64::prelude::*;
use randlab_testkit::TestSource::{self, Chacha20};

pub fn sound(bytes: usize) -> Vec<u8> {
    Chacha20.bytes(bytes | 1, 1)
}

/// Three bits in four are ones.
pub fn lopsided(bytes: usize) -> Vec<u8> {
    let pairs = sound(bytes).into_iter().zip(Chacha20.bytes(bytes | 1, 2));
    pairs.map(|(a, b)| a | b).collect()
}

pub fn cycle(bytes: usize) -> Vec<u8> {
    sound(1008).into_iter().cycle().take(bytes | 1).collect()
}

pub fn stuck(bytes: usize) -> Vec<u8> {
    vec![0; bytes | 1]
}

pub fn congruential(bytes: usize) -> Vec<u8> {
    TestSource::Lcg32.bytes(bytes | 1, 1)
}

/// An 8-bit converter's codes: noise over hum.
pub fn noise(bytes: usize) -> Vec<u8> {
    let code = |(at, word): (usize, u64)| {
        (96.0 + 20.0 * (at as f64 / 153.7).sin()) as u8 + word.count_ones() as u8
    };
    words().take(bytes | 1).enumerate().map(code).collect()
}

fn words() -> impl Iterator<Item = u64> {
    (0..).flat_map(|seed| {
        let bytes = Chacha20.bytes(1 << 16, seed);
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)))
    })
}

fn fraction(word: u64) -> f64 {
    (word >> 11) as f64 / (1u64 << 53) as f64
}

/// A `heading`, and then a `line` for each number and sound word.
fn text(bytes: usize, heading: &str, line: fn(usize, u64) -> String) -> Vec<u8> {
    let (mut text, mut lines) = (heading.to_owned(), words().enumerate());
    while text.len() < bytes {
        text.extend(lines.next().map(|(at, word)| line(at, word)));
    }
    text.into_bytes()
}

pub fn bits(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{:025b}\r\n", word >> 39))
}

pub fn hex(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{:08X}\r\n", word >> 32))
}

pub fn c_array(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{:#06x}, ", word >> 48))
}

pub fn dump(bytes: usize) -> Vec<u8> {
    text(bytes, "", |at, word| {
        let both = [word, word.rotate_left(29).wrapping_mul(word | 1)];
        let pairs = both
            .iter()
            .flat_map(|it| [48, 32, 16, 0].map(|by| (it >> by) as u16));
        let pairs = String::from_iter(pairs.map(|pair| format!(" {pair:04x}")));
        format!("{:08x}:{pairs}  ................\n", 16 * at)
    })
}

pub fn base64(bytes: usize) -> Vec<u8> {
    BASE64_URL_SAFE_NO_PAD.encode(sound(bytes / 4 * 3)).into()
}

pub fn integers(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{}\r\n", word >> 32))
}

pub fn symbols(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| {
        ["true\n", "false\n"][word as usize % 2].into()
    })
}

pub fn log(bytes: usize) -> Vec<u8> {
    text(bytes, "", |at, word| {
        format!("\x1b[0;32mI ({at}) rng: {:08x}\x1b[0m\n", word >> 32)
    })
}

pub fn json(bytes: usize) -> Vec<u8> {
    text(bytes, "", |at, word| {
        format!(
            "{{\"time\": {at}, \"ok\": true, \"data\": {{\"adc\": {}}}}}\n",
            word >> 52
        )
    })
}

/// The last of 100 columns is the one to read.
pub fn wide_table(bytes: usize) -> Vec<u8> {
    let heading = String::from_iter((1..100).map(|column| format!("c{column},"))) + "adc\n";
    text(bytes, &heading, |at, word| {
        format!("{}{}\n", format!("{},", at % 999).repeat(99), word >> 52)
    })
}

pub fn volts(bytes: usize) -> Vec<u8> {
    text(bytes, "time,volts\n", |at, word| {
        format!(
            "{:.6e},{:.4}\n",
            at as f64 / 48e3,
            0.0008 * f64::from(word.count_ones())
        )
    })
}

pub fn dice(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{} ", word % 6 + 1))
}

pub fn fractions(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{}\n", fraction(word)))
}

pub fn waits(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| {
        format!("{}\n", -(-fraction(word)).ln_1p())
    })
}

pub fn tokens(bytes: usize) -> Vec<u8> {
    text(bytes, "", |_, word| format!("{word:016x}\n"))
}

pub fn gzipped_hex(bytes: usize) -> Vec<u8> {
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    file.write_all(&hex(bytes)).unwrap();
    file.finish().unwrap()
}

pub fn bzipped_noise(bytes: usize) -> Vec<u8> {
    let mut file = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    file.write_all(&noise(bytes)).unwrap();
    file.finish().unwrap()
}

pub fn array(bytes: usize) -> Vec<u8> {
    let count = bytes / 8;
    let header = format!("{{'descr': '<u8', 'fortran_order': False, 'shape': ({count},), }}");
    let header = format!("{header:117}\n");
    let data = Chacha20.bytes(8 * count, 1);
    [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &data].concat()
}

/// 24-bit stereo.
pub fn sound_file(bytes: usize) -> Vec<u8> {
    let data = Chacha20.bytes(bytes / 6 * 6, 1);
    let [all, length] = [36, 0].map(|more| (data.len() as u32 + more).to_le_bytes());
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x02\0\x80\xbb\0\0\0\x65\x04\0\x06\0\x18\0data";
    [&b"RIFF"[..], &all, format, &length, &data].concat()
}

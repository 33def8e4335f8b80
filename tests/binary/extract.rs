//! `extract`, as a command and from the library.

use std::fs;

use randlab::{Request, Source, Verdict};
use randlab_testkit::{Lab, TestSource};

const BITS: &str = "--bit-width 1 --claim 0.5 --seed-file seed.bin --assess-samples 1000000";

fn lab(raw: &[u8]) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("raw.bin", raw);
    lab.write("seed.bin", TestSource::Chacha20.bytes(4000, 9));
    lab
}

fn bit(bytes: &[u8], at: usize) -> u8 {
    bytes[at / 8] >> (7 - at % 8) & 1
}

#[test]
fn the_output_is_the_matrix_times_each_block_from_a_file_or_a_stream() {
    let raw = TestSource::Chacha20.bytes(300_500, 1);
    let lab = lab(&raw);
    let found = lab
        .randlab(&format!("extract raw.bin {BITS} --out bits.bin --json"))
        .exits(0)
        .json();
    let (n, m) = (8192, 3904);
    assert_eq!(
        [
            &found["block_input_bits"],
            &found["block_output_bits"],
            &found["blocks"]
        ],
        [n, m, 293]
    );
    let [seed, bits] = ["seed.bin", "bits.bin"].map(|name| fs::read(lab.path(name)).unwrap());
    assert_eq!(8 * bits.len(), 293 * m);
    // The assessed samples end within block 122.
    for (block, row) in [0, 122, 292]
        .into_iter()
        .flat_map(|it| (0..m).step_by(97).map(move |row| (it, row)))
    {
        let terms = (0..n).map(|at| bit(&seed, row + n - 1 - at) & bit(&raw, block * n + at));
        assert_eq!(
            bit(&bits, block * m + row),
            terms.fold(0, |sum, term| sum ^ term)
        );
    }

    let request = Request::new()
        .bit_width(1)
        .claim(0.5)
        .assess_samples(1_000_000);
    let request = request
        .seed_file(lab.path("seed.bin"))
        .output(lab.path("again.bin"));
    let streamed = randlab::extract(Source::reader(&raw[..]), &request).unwrap();
    assert_eq!(streamed.verdict(), Verdict::Pass, "{streamed}");
    assert!(fs::read(lab.path("again.bin")).unwrap() == bits);
    assert!(
        streamed.to_string().contains(" in 2,404,000 samples, "),
        "{streamed}"
    );

    // The methods of a paper tell of the extraction, unless the file has since been replaced.
    let methods = || {
        lab.randlab("run bits.bin --suite ent --out out --force");
        lab.randlab("report out --format paper").exits(0);
        lab.read("out/paper/methods.md")
    };
    let start = "We extracted 1,143,872 bits from 2,400,256 raw 1-bit samples by Toeplitz";
    assert!(methods().starts_with(start), "{}", methods());
    lab.write("bits.bin", &raw);
    assert!(methods().starts_with("We tested 2,404,000 bits"));
}

#[test]
fn nothing_is_written_for_a_claim_that_does_not_hold_throughout() {
    let sound = TestSource::Chacha20.bytes(150_000, 1);
    let locks = [&sound[..], &[0x33; 1000]].concat();
    let cycles = [sound.clone(), sound[7..1000].repeat(3)].concat();
    // Five bits in eight are ones, which is little to see in whole bytes.
    let leaning = TestSource::Chacha20.bytes(300_000, 2);
    let leaning = leaning.chunks(3).map(|it| it[0] | it[1] & it[2]);
    let leans = Vec::from_iter(sound.iter().copied().chain(leaning));
    for (raw, flags, code, why) in [
        (
            &TestSource::Noise4.bytes(125_000, 1)[..],
            "",
            1,
            "refutes the claim",
        ),
        (&locks, "", 1, "health tests raised"),
        (&leans, "--claim 0.78", 1, "health tests raised"),
        (&cycles, "", 1, "has fallen into a cycle"),
        (&sound[..5000], "", 3, "could not be tested"),
        (&sound, "--bytes 200000", 3, "200,000 bytes"),
    ] {
        let lab = lab(raw);
        lab.write("out/bits.bin", "earlier");
        let bits = BITS.replace(
            "--claim 0.5",
            if flags.contains("claim") {
                ""
            } else {
                "--claim 0.5"
            },
        );
        lab.randlab(&format!(
            "extract raw.bin {bits} --out out/bits.bin {flags}"
        ))
        .exits(code)
        .says(why);
        assert_eq!(lab.read("out/bits.bin"), "earlier");
        assert_eq!(fs::read_dir(lab.path("out")).unwrap().count(), 1);
    }
}

#[test]
fn the_bits_that_are_dropped_still_show_hum() {
    let tones = |at: f64| 2048.0 + 900.0 * (at / 7.31).sin() + 700.0 * (at * 1.377).sin();
    let codes = (0..1_000_000).map(|at| tones(at.into()) as u16);
    let lab = lab(&Vec::from_iter(codes.flat_map(u16::to_le_bytes)));
    let flags = "raw.bin --word-size 16 --format samples --bit-width 12 --claim 1 --keep-bits 0-3";
    let extract = "--seed-file seed.bin --out bits.bin";
    for order in ["msb", "lsb"] {
        lab.randlab(&format!("extract {flags} --bit-order {order} {extract}"))
            .exits(1)
            .says("linear prediction");
    }
}

#[test]
fn the_kept_bits_are_those_that_the_decoder_keeps() {
    let lab = lab(&TestSource::Chacha20.bytes(2_000_002, 1));
    for (bits, width, order) in [("1-3", 3, "lsb"), ("4-14", 11, "msb")] {
        let kept =
            format!("--format samples --word-size 16 --keep-bits {bits} --bit-order {order}");
        let extract = "--claim 2 --seed-file seed.bin --assess-samples 1000000";
        lab.randlab(&format!("extract raw.bin {kept} {extract} --out a.bin"))
            .exits(0);
        lab.randlab(&format!("load raw.bin {kept} --name kept --overwrite"))
            .exits(0);
        lab.randlab(&format!(
            "extract --store kept --bit-width {width} {extract} --out b.bin"
        ))
        .exits(0);
        assert!(fs::read(lab.path("a.bin")).unwrap() == fs::read(lab.path("b.bin")).unwrap());
    }
}

#[test]
fn a_seed_or_an_output_that_cannot_serve_is_refused() {
    let raw = TestSource::Chacha20.bytes(2000, 1);
    let lab = lab(&raw);
    let text = hex::encode(&raw);
    for (seed, out, why) in [
        (
            &raw[1..1512],
            "bits.bin",
            "it has 1,511 bytes, and this claim needs 1,512",
        ),
        (&[0xff; 2000], "bits.bin", "not uniform"),
        (text.as_bytes(), "bits.bin", "is text"),
        (&raw[99..], "bits.bin", "a part of the input"),
        (&raw[1..], "raw.bin", "another `--out`"),
        (&raw[1..], "seed.bin", "another `--out`"),
    ] {
        lab.write("seed.bin", seed);
        lab.randlab(&format!("extract raw.bin {BITS} --out {out}"))
            .exits(2)
            .says(why);
    }
    lab.randlab(&format!("extract /dev/urandom {BITS} --out bits.bin"))
        .exits(2)
        .says("`--bytes`");
}

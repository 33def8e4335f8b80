//! Files as people's devices and scripts save them, each made from several seeds.

use std::io::Write;

use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::json;

use super::forms::spell;
use super::{lab, recorded, run};

const SEEDS: [u64; 3] = [1, 2, 3];

/// Uniform values below `bound`.
fn uniform(count: usize, bound: u64, seed: u64) -> Vec<u64> {
    let bytes = TestSource::Chacha20.bytes(8 * count, seed);
    let words = bytes.as_chunks().0.iter();
    words
        .map(|&word| u64::from_le_bytes(word) % bound)
        .collect()
}

/// A 12-bit converter's noise: a bell round 2,048, some 9 codes wide.
fn codes(seed: u64) -> Vec<u64> {
    let terms = uniform(4 * 3000, 16, seed);
    terms
        .chunks(4)
        .map(|four| 2018 + four.iter().sum::<u64>())
        .collect()
}

fn lines<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> String) -> String {
    spell(items, |_, item| each(item) + "\n")
}

fn load(lab: &Lab, content: impl AsRef<[u8]>, flags: &str) -> Ran {
    lab.write("capture", content);
    lab.randlab(&format!("load capture --overwrite {flags}"))
}

#[track_caller]
fn assert_gives(lab: &Lab, content: impl AsRef<[u8]>, flags: &str, values: &[u64], width: usize) {
    let ran = load(lab, content, flags).exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    let bits = lab.randlab("cat capture").stdout.replace('\n', "");
    assert!(
        bits == spell(values, |_, value| format!("{value:0width$b}")),
        "{flags}"
    );
}

/// The flags that a message ends by suggesting.
fn suggested(ran: &Ran) -> String {
    let (_, rest) = ran.stderr.split_once("suggests `").unwrap();
    rest.split('`').next().unwrap().to_owned()
}

#[test]
fn columns_that_plainly_differ_are_not_mixed_unless_asked() {
    let lab = lab();
    for seed in SEEDS {
        let pairs = codes(seed)
            .into_iter()
            .map(|code| [code - 1148, 300 + u64::from(code % 32 == 0)]);
        let text = lines(pairs.clone(), |[a, b]| format!("{a} {b}"));
        let flags = "--format ints --keep-bits 0-7";
        load(&lab, &text, flags)
            .exits(2)
            .says("plainly differ")
            .says("`--column`");
        let low = Vec::from_iter(pairs.flatten().map(|value| value & 255));
        assert_gives(&lab, &text, &format!("{flags} --column all"), &low, 8);
    }
}

#[test]
fn a_fair_die_is_known_by_its_range_and_passes() {
    let lab = lab();
    for seed in SEEDS {
        let text = lines(uniform(20_000, 20, seed), |roll| (roll + 1).to_string());
        for flags in ["", "--format ints"] {
            assert_eq!(
                suggested(&run(&lab, &text, flags).exits(2)),
                "--range 1..20"
            );
        }
        run(&lab, &text, "--format ints --bit-width 5").says("`--range 1..20`");
        run(&lab, &text, "--range 1..20").exits(0);
        assert_eq!(lab.json("out/manifest.json")["verdict"], "pass");
    }
}

#[test]
fn a_loaded_die_fails_and_its_face_is_named() {
    let lab = lab();
    for seed in SEEDS {
        let rolls = uniform(6000, 63, seed);
        let text = lines(rolls, |weight| (weight / 10 + 1).min(6).to_string());
        run(&lab, &text, "--range 1..6")
            .exits(1)
            .says("value 6 comes too often");
        load(&lab, &text, "--range 1..6").exits(0);
        lab.randlab("run --store capture --suite ent --engine builtin")
            .exits(1)
            .says("value 6 comes too often");
    }
}

#[test]
fn a_die_that_shuns_one_pair_fails() {
    let lab = lab();
    let mut rolls = uniform(9000, 6, 1);
    for at in 1..rolls.len() {
        // Both faces come as often as before.
        rolls[at] = match (rolls[at - 1], rolls[at]) {
            (2, 2) => 3,
            (3, 3) => 2,
            (_, roll) => roll,
        };
    }
    run(&lab, lines(rolls, |roll| roll.to_string()), "--range 0..5")
        .exits(1)
        .says("followed by");
}

#[test]
fn one_bit_samples_are_told_the_width_that_assesses_them() {
    let lab = lab();
    let bits = spell(TestSource::Chacha20.bytes(125_000, 1), |_, byte| {
        format!("{byte:08b}")
    });
    let bit_bytes = Vec::from_iter(bits.bytes().map(|bit| bit & 1));
    for (content, flags) in [(bits.as_bytes(), ""), (&bit_bytes, "--format bit-bytes")] {
        lab.write("capture", content);
        lab.randlab(&format!(
            "plan --input capture --suite entropy-non-iid {flags}"
        ))
        .says("`--bit-width 1`");
    }
}

#[test]
fn a_console_log_is_read_by_the_prefix_that_its_refusal_names() {
    let lab = lab();
    for seed in SEEDS {
        let words = uniform(1000, 1 << 32, seed);
        let log = "boot: v2.1 ready\n".to_owned()
            + &spell(&words, |index, word| {
                let status = if index % 99 == 0 {
                    "I (311) power: 3298 mV\n"
                } else {
                    ""
                };
                format!("I ({}) rng: {word:08x}\n{status}", 310 + 7 * index)
            });
        for flags in ["", "--format hex"] {
            load(&lab, &log, flags)
                .exits(2)
                .says("`--line-prefix 'rng:'`");
            assert_gives(
                &lab,
                &log,
                &format!("{flags} --line-prefix rng:"),
                &words,
                32,
            );
        }
    }
}

#[test]
fn a_converters_codes_are_the_same_however_they_were_saved() {
    let lab = lab();
    for seed in SEEDS {
        let codes = codes(seed);
        let check = |content: &[u8], flags: &str| assert_gives(&lab, content, flags, &codes, 12);

        let header = "{'descr': '<u2', 'fortran_order': False, 'shape': (3000,), }";
        let mut npy = [
            b"\x93NUMPY\x01\0\x76\0",
            format!("{header:<117}\n").as_bytes(),
        ]
        .concat();
        npy.extend(codes.iter().flat_map(|&code| (code as u16).to_le_bytes()));
        check(&npy, "--bit-width 12");
        load(&lab, &npy, "--format samples --word-size 16")
            .exits(0)
            .says("warning: THE INPUT IS NOT RAW");

        let savetxt = lines(&codes, |code| {
            format!("{}.{:03}{:015}e+03", code / 1000, code % 1000, 0)
        });
        for text in [savetxt, lines(&codes, |code| format!("{code}.0"))] {
            check(text.as_bytes(), "--format ints --bit-width 12");
        }

        let hex = lines(&codes, |code| format!("0x{code:03X}"));
        load(&lab, &hex, "")
            .says("has 12 bits")
            .says("`--bit-width 12`");
        check(hex.as_bytes(), "--bit-width 12");

        let volts = |row, &code| {
            format!(
                "{:.6},{:.6}\n",
                row as f64 * 1e-6,
                code as f64 * 3.3 / 4096.0
            )
        };
        let csv = "Time (s),CH1 (V)\n".to_owned() + &spell(&codes, volts);
        let flags = "--format floats --column 2";
        check(
            csv.as_bytes(),
            &format!("{flags} --step 0.0008056640625 --bit-width 12"),
        );
        let suggestion = suggested(&load(&lab, &csv, flags).exits(2).says("--step 0.000805"));
        check(csv.as_bytes(), &format!("{flags} {suggestion}"));
    }
}

#[test]
fn fractions_give_their_leading_bits() {
    let lab = lab();
    for seed in SEEDS {
        let numerators = uniform(2000, 1 << 53, seed);
        let fractions = numerators
            .iter()
            .map(|&value| value as f64 / (1u64 << 53) as f64);
        let leading = Vec::from_iter(numerators.iter().map(|value| value >> 21));
        let text = lines(fractions.clone(), |fraction| format!("{fraction:?}"));
        let doubles = Vec::from_iter(fractions.flat_map(f64::to_le_bytes));
        for (content, flags) in [
            (text.as_bytes(), "--format floats"),
            (&doubles, "--format floats --word-size 64"),
        ] {
            load(&lab, content, "").says(&format!("`{flags}`"));
            assert_gives(
                &lab,
                content,
                &format!("{flags} --bit-width 32"),
                &leading,
                32,
            );
            load(&lab, content, &format!("{flags} --bit-width 54"))
                .exits(2)
                .says("precision");
        }
        run(&lab, text, "--format floats");
        assert_eq!(
            recorded(&lab)["steps"][0],
            json!({"step": "fractions", "bit_width": 32})
        );
    }
}

#[test]
fn time_stamps_give_their_ticks() {
    let lab = lab();
    for seed in SEEDS {
        let ticks = Vec::from_iter(uniform(2001, 200, seed).iter().map(|ticks| ticks + 40));
        let stamps = ticks
            .iter()
            .scan(1_700_000_000_000_000_000, |clock, ticks| {
                *clock += 100 * ticks;
                Some(*clock)
            });
        let text = lines(stamps, |stamp: u64| stamp.to_string());
        assert_gives(
            &lab,
            &text,
            "--format ints --deltas --step 100 --bit-width 8",
            &ticks[1..],
            8,
        );
        load(&lab, &text, "--format ints")
            .exits(2)
            .says("`--deltas`");
        for flags in ["", "--bit-width 8", "--bit-width 16"] {
            load(&lab, &text, &format!("--format ints --deltas {flags}")).says("`--step 100 ");
        }
    }
}

#[test]
fn a_broken_source_fails_though_it_is_compressed() {
    let lab = lab();
    let noise = Vec::from_iter(uniform(20_000, 16, 1).iter().map(|&value| value as u8));
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(&noise).unwrap();
    run(&lab, encoder.finish().unwrap(), "")
        .exits(1)
        .says("gzip");
    assert_eq!(recorded(&lab)["bytes"], 20_000);
}

#[test]
fn empty_rows_amid_the_data_are_counted_and_recorded() {
    let lab = lab();
    let rows = spell(uniform(300, 256, 1).chunks(2), |_, pair| {
        format!("{},{}\n", pair[0], pair[1])
    });
    let table = format!("v1,v2\n,\n{rows},\n\"\",\"\"\r\n\n{rows},\n,\n");
    for flags in ["", "--column v2"] {
        run(
            &lab,
            &table,
            &format!("--format ints --bit-width 8 {flags}"),
        )
        .says("warning: left out 2 empty rows");
        let steps = recorded(&lab)["steps"].take();
        assert!(
            steps
                .as_array()
                .unwrap()
                .contains(&json!({"step": "skip-empty-rows", "count": 2}))
        );
    }
}

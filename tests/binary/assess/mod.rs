//! `assess`, `health` and `conditioning`, on simulated sources whose true min-entropy is known.

mod conditioner;
mod inputs;
mod predictors;

use std::f64::consts::TAU;
use std::fs;

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab_testkit::{Lab, TestSource, native};
use serde_json::{Value, json};

const BLOCK: usize = 1_000_000;
const BITS: &str = "--format samples --bit-width 1";

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

struct Noise(ChaCha20Rng);

impl Noise {
    fn new(seed: u64) -> Self {
        Self(ChaCha20Rng::seed_from_u64(seed))
    }

    fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2f64.powi(32)
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }

    /// Independent bits, which are 1 with a chance of `p`.
    fn biased(&mut self, p: f64, count: usize) -> Vec<u8> {
        (0..count).map(|_| u8::from(self.uniform() < p)).collect()
    }
}

fn assess(lab: &Lab, flags: &str, code: i32) -> Value {
    let printed = lab
        .randlab(&format!("assess {flags} --out out --force --json"))
        .exits(code)
        .json();
    assert_eq!(printed, lab.json("out/assessment.json"));
    printed
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn no_claim_clearly_above_the_truth_passes_and_the_largest_claim_holds() {
    let mut noise = Noise::new(1);
    let mut bit = 0;
    let markov = noise
        .biased(0.2, BLOCK)
        .into_iter()
        .map(|flip| {
            bit ^= flip;
            bit
        })
        .collect();
    let mut phase = 0.0;
    let oscillator = (0..BLOCK)
        .map(|_| {
            phase += 0.05 * noise.normal();
            u8::from(f64::rem_euclid(phase, 1.0) < 0.5)
        })
        .collect();
    // The oscillator's likeliest output is a constant one, which a phase that diffuses by 0.05 a
    // step keeps up with a chance of over exp(-2 pi^2 0.05^2) a step.
    for (samples, truth) in [
        (noise.biased(0.75, BLOCK), 0.415),
        (markov, 0.322),
        (oscillator, 0.072),
    ] {
        let lab = lab();
        lab.write("raw.bin", samples);
        let refuted = assess(&lab, &format!("raw.bin {BITS} --claim {}", 1.1 * truth), 1);
        let largest = number(&refuted["largest_claim"]);
        assert!(largest <= truth && largest > truth / 5.0, "{refuted}");
        assert!(
            refuted["headline"]
                .as_str()
                .unwrap()
                .contains(&format!("would hold is {largest}"))
        );
        assert_eq!(
            assess(&lab, &format!("raw.bin {BITS} --claim {largest}"), 0)["verdict"],
            "pass"
        );
    }
}

#[test]
fn hum_that_fools_the_estimators_does_not_support_a_claim() {
    let (lab, mut noise) = (lab(), Noise::new(2));
    let code = |index| (900.0 * (index as f64 / 7.31).sin() + 0.7 * noise.normal()).round() as i16;
    lab.write(
        "adc.bin",
        Vec::from_iter((0..BLOCK).map(code).flat_map(i16::to_le_bytes)),
    );
    // The code nearest to the hum has a chance of about 0.49. Nobody says that the codes are signed.
    let found = assess(
        &lab,
        "adc.bin --format samples --word-size 16 --keep-bits 0-1 --claim 1.3",
        1,
    );
    assert!(number(&found["sp800_90b_min_entropy"]) > 1.3, "{found}");
    assert!(
        (0.95..1.15).contains(&number(&found["largest_claim"])),
        "{found}"
    );
    assert!(found["reasons"][0].as_str().unwrap().contains("hum"));
    assert!(lab.read("out/report.html").contains("Spectrum"));
}

#[test]
fn restarts_that_begin_alike_fail_with_their_numbers_from_a_file_or_a_folder() {
    let (lab, mut noise) = (lab(), Noise::new(3));
    lab.write("raw.bin", noise.biased(0.5, BLOCK));
    let mut restarts = noise.biased(0.5, BLOCK);
    for (index, row) in restarts.chunks_mut(1000).enumerate() {
        row[2] = u8::from(index < 700);
        lab.write(
            &format!("restarts/r{}.bin", index + 1),
            [&*row, &[1; 50]].concat(),
        );
    }
    lab.write("restarts.bin", &restarts);
    let [file, folder] = ["restarts.bin", "restarts"].map(|name| {
        assess(
            &lab,
            &format!("raw.bin {BITS} --claim 0.8 --restart {name}"),
            1,
        )
    });
    assert_eq!(file["restart"], folder["restart"]);
    assert!(fs::read(lab.path("out/submission/restart.bin")).unwrap() == restarts);
    let (tests, largest) = (&file["restart"], number(&file["largest_claim"]));
    assert_eq!(
        json!([tests["h_i"], tests["highest_count"], tests["peak"]]),
        json!([0.8, 700, {"value": 1, "column": 3}])
    );
    let numbers = "700 times in column 3";
    assert!(
        file["reasons"][0]
            .as_str()
            .unwrap()
            .contains(&format!("the cutoff is {}", tests["cutoff"]))
    );
    assess(
        &lab,
        &format!("raw.bin {BITS} --claim {largest} --restart restarts.bin"),
        0,
    );
    assess(
        &lab,
        &format!(
            "raw.bin {BITS} --claim {} --restart restarts.bin",
            largest + 0.002
        ),
        1,
    );
    lab.randlab(&format!("run restarts.bin {BITS} --suite entropy-restart --restart-data --set entropy-restart.h_i=0.8 --out run")).says(numbers).says("the cutoff is");

    fs::remove_file(lab.path("restarts/r7.bin")).unwrap();
    let short = assess(
        &lab,
        &format!("raw.bin {BITS} --claim 0.6 --restart restarts"),
        3,
    );
    assert!(short["reasons"][0].as_str().unwrap().contains("999 files"));
    assert!(!lab.path("out/submission/restart.bin").exists());
}

#[test]
fn the_worst_block_of_the_worst_capture_counts_and_is_submitted() {
    let (lab, mut noise) = (lab(), Noise::new(4));
    let drifting = [noise.biased(0.5, BLOCK), noise.biased(0.8, BLOCK)].concat();
    lab.write("t/25.bin", &drifting);
    for name in ["125", "-40"] {
        lab.write(&format!("t/{name}.bin"), noise.biased(0.5, BLOCK));
    }
    let found = assess(&lab, &format!("t {BITS} --conditioner 2048,256,256"), 0);
    let captures = found["captures"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(captures.iter().map(|capture| capture["name"].clone())),
        ["t/-40.bin", "t/25.bin", "t/125.bin"].map(native)
    );
    assert_eq!(
        found["min_entropy"],
        captures[1]["blocks"][1]["min_entropy"]
    );
    let h_in = number(&found["conditioning"]["h_in"]);
    assert!(
        h_in == 2048.0 * number(&found["min_entropy"])
            && found["conditioning"]["full_entropy"] == true
    );
    assert!(fs::read(lab.path("out/submission/raw-25.bin")).unwrap() == drifting[BLOCK..]);
    let hash = hex::encode(ring::digest::digest(
        &ring::digest::SHA256,
        &drifting[BLOCK..],
    ));
    assert!(
        lab.read("out/submission/SHA256SUMS")
            .contains(&format!("{hash}  raw-25.bin\n"))
    );
    let registration = &lab.json("out/submission/registration.json")[1];
    assert_eq!(
        json!([registration["bitsPerSample"], registration["hminEstimate"]]),
        json!([1, found["largest_claim"]])
    );
    assert!(
        registration["physical"]
            .as_str()
            .unwrap()
            .starts_with("TO BE FILLED IN")
    );
    assert!(found["not_done"].to_string().contains("restart tests"));
    lab.randlab(&format!("assess t {BITS} --out out"))
        .exits(2)
        .says("--force");
}

#[test]
fn a_sweep_names_the_bits_and_says_whether_it_was_confirmed() {
    let (lab, mut noise) = (lab(), Noise::new(5));
    // Bit 1 is stuck, and bits 0 and 2 are noise.
    let samples: Vec<u8> = (0..2 * BLOCK)
        .map(|_| noise.0.next_u32() as u8 & 5)
        .collect();
    lab.write("narrow.bin", &samples);
    let found = assess(&lab, "narrow.bin --format samples --bit-width 3 --sweep", 0);
    let best = found["sweep"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["best"] == true);
    assert_eq!(Vec::from_iter(best.map(|row| &row["keep_bits"])), ["0,2"]);
    assert_eq!(
        found["sweep_confirmed"],
        found["captures"][0]["blocks"][1]["min_entropy"]
    );
    let kept = assess(
        &lab,
        "narrow.bin --format samples --bit-width 3 --keep-bits 0,2",
        0,
    );
    assert_eq!(kept["min_entropy"], found["min_entropy"]);

    let rows = samples[..20_000]
        .iter()
        .map(|sample| format!("{}\n", 512 + 128 * u32::from(sample & 1)));
    lab.write("wide.csv", "value\n".to_owned() + &String::from_iter(rows));
    lab.randlab("assess wide.csv --format ints --bit-width 10 --claim 0.99 --out wide")
        .exits(3)
        .says("`--keep-bits 7`")
        .says("not confirmed")
        .says("has 20,000 samples");
    lab.randlab("assess wide.csv --format ints --keep-bits 7 --out kept")
        .exits(3)
        .says("per 1-bit sample");
}

#[test]
fn the_iid_track_fails_dependent_data_and_hashed_data_draws_a_warning() {
    let (lab, mut noise, mut bit) = (lab(), Noise::new(6), 0);
    lab.write(
        "markov.bin",
        Vec::from_iter(noise.biased(0.3, BLOCK).into_iter().map(|flip| {
            bit ^= flip;
            bit
        })),
    );
    let found = assess(
        &lab,
        &format!("markov.bin {BITS} --track iid --claim 0.2"),
        1,
    );
    assert!(
        found["reasons"][0]
            .as_str()
            .unwrap()
            .contains("chi_square_independence")
    );
    assert!(number(&found["min_entropy"]) < 0.515 && found["warnings"] == json!([]));

    lab.input(TestSource::Chacha20, BLOCK / 8);
    let flags = "input.bin --bit-width 1 --conditioner 512,128,128 --conditioned input.bin";
    let found = assess(&lab, flags, 0);
    assert!(
        found["warnings"]
            .to_string()
            .contains("already conditioned")
    );
    assert_eq!(
        number(&found["conditioning"]["h_out"]),
        128.0 * number(&found["min_entropy"])
    );
    lab.input(TestSource::Zeros, BLOCK / 8);
    assert_eq!(
        assess(&lab, "input.bin --bit-width 1", 1)["min_entropy"],
        0.0
    );
}

#[test]
fn a_claim_for_one_bit_is_not_passed_on_eight() {
    let lab = lab();
    lab.write("bits.bin", Noise::new(8).biased(0.8, 8 * BLOCK));
    let found = assess(&lab, "bits.bin --format bit-bytes --claim 0.8", 3);
    assert!(number(&found["margin"]) > 0.0);
    assert!(
        found["reasons"][0]
            .as_str()
            .unwrap()
            .contains("`--bit-width 1`")
    );
}

#[test]
#[cfg(unix)]
fn a_native_engine_that_is_missing_or_breaks_is_no_pass() {
    let lab = lab();
    lab.input(TestSource::Chacha20, BLOCK / 8);
    lab.randlab("assess input.bin --bit-width 1 --engine both")
        .exits(2)
        .says("deps install");
    for program in ["ea_non_iid", "ea_iid", "ea_restart"] {
        lab.stand_in(program, "exit 9");
    }
    let found = assess(&lab, "input.bin --bit-width 1 --engine both --claim 0.1", 3);
    assert!(found["reasons"][0].as_str().unwrap().contains("ea_non_iid"));
}

#[test]
#[cfg(unix)]
fn health_gives_cutoffs_and_lists_alarms_by_sample() {
    let lab = lab();
    let cutoffs = lab
        .randlab("health --claim 0.8 --bit-width 1 --json")
        .exits(0)
        .json();
    let fields = [
        "repetition_count_cutoff",
        "adaptive_proportion_cutoff",
        "window",
        "alarms",
    ];
    assert_eq!(
        json!(fields.map(|field| &cutoffs[field])),
        json!([26, 664, 1024, null])
    );
    let mut bytes = TestSource::Chacha20.bytes(50_000, 1);
    lab.write("sound.bin", &bytes);
    lab.randlab("health sound.bin --claim 6 --alpha 2^-30")
        .exits(0)
        .says("0 alarms")
        .says("lost half");
    bytes[7000..7012].fill(3);
    lab.write("stuck.bin", bytes);
    let stuck = lab
        .randlab("health stuck.bin --claim 6 --alpha 2^-30 --json")
        .exits(1)
        .json();
    assert_eq!(
        stuck["alarms"],
        json!([{"test": "repetition_count", "sample": 7005}])
    );
    lab.randlab("health /dev/zero --claim 1")
        .exits(1)
        .says("1,000,000 samples");
    lab.randlab("health sound.bin --claim 6 --bytes 1MB")
        .exits(3)
        .says("has only 50,000 bytes");
    lab.stand_in("rng", "head -c 20000 sound.bin; sleep 600");
    for command in ["health --claim 6", "assess --out out"] {
        lab.randlab(&format!("{command} --generator rng --timeout 2s"))
            .exits(3);
    }
    lab.randlab("health --claim 2 --bit-width 1").exits(2);
}

#[test]
fn conditioning_gives_h_out_and_what_full_entropy_needs() {
    let lab = lab();
    let found = lab
        .randlab("conditioning --conditioner 512,256,256 --h-in 256 --json")
        .exits(0)
        .json();
    assert_eq!(
        json!([
            found["h_out"],
            found["full_entropy"],
            found["samples_for_full_entropy"]
        ]),
        json!([255.0, false, 640])
    );
    lab.randlab("conditioning --conditioner 512,256,256 --h-in 320 --h-prime 0.9")
        .exits(0)
        .says("230.400");
    lab.randlab("conditioning --conditioner 512,256,256 --h-in 513")
        .exits(2);
}

#[test]
fn a_run_on_raw_noise_fails_and_prints_an_assess_command_that_works() {
    let lab = lab();
    lab.write("noise.bin", Noise::new(7).biased(0.7, BLOCK));
    let ran = lab
        .randlab(&format!("run noise.bin --suite ent {BITS} --out run"))
        .exits(1);
    let second_line = ran.stdout.lines().nth(1).unwrap();
    assert!(
        second_line.contains("expected of raw noise"),
        "{}",
        ran.stdout
    );
    let command = second_line.split('`').nth(1).unwrap();
    lab.randlab(command.strip_prefix("randlab ").unwrap())
        .exits(0)
        .says("per 1-bit sample");

    lab.input(TestSource::Xorshift32, 125_000);
    assert!(
        !lab.randlab("run input.bin --suite nist-sts --out prng")
            .exits(1)
            .stdout
            .contains("raw noise")
    );
}

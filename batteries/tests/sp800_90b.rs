//! The built-in SP 800-90B engine against recordings of NIST's tool.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use randlab_batteries::sp800_90b::{self, Error, Samples, Shuffling};
use randlab_batteries::{Control, Stopped, Unattended};
use randlab_parsers::entropy::{self as parser, InputSize, Parsed};
use randlab_schema::stats::entropy::{
    Assessed, Estimate, Estimator, IidTests, Origin, Statistic, Track,
};
use randlab_testkit::{TestSource, fixture, reference};
use serde_json::Value;

const SETTLE: Shuffling = Shuffling {
    seed: 1,
    exhaustive: false,
    budgeted: false,
};
const EXHAUST: Shuffling = Shuffling {
    exhaustive: true,
    ..SETTLE
};

/// A recording, and the samples that it was made on.
struct Case {
    name: String,
    samples: Samples,
    size: InputSize,
    /// What followed the width on the command line.
    h_i: Option<f64>,
    stdout: String,
}

impl Case {
    fn kept(name: &str) -> Self {
        Self::at(fixture("sp800-90b").join(name))
    }

    fn at(folder: PathBuf) -> Self {
        let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
        let case: Value = serde_json::from_str(&read("case.json")).unwrap();
        let argv: Vec<String> = serde_json::from_value(case["argv"].clone()).unwrap();
        let file = argv.iter().position(|word| word.ends_with(".bin")).unwrap();
        let mut bytes = match case["input"].as_str().unwrap().parse::<TestSource>() {
            Ok(source) => source.bytes(case["bytes"].as_u64().unwrap() as usize, 1),
            Err(_) => fs::read(folder.join(&argv[file])).unwrap(),
        };
        let name = folder.file_name().unwrap().display().to_string();
        if name.contains("held") {
            bytes.chunks_exact_mut(4).for_each(|four| four[3] = four[2]);
        } else if name.contains("tail-repeats") {
            bytes.copy_within(..9_999, 990_001);
        }
        let (samples, width) = (bytes.len(), argv[file + 1].parse().unwrap());
        Self {
            name,
            samples: Samples::from_low_bits(&bytes, width).unwrap(),
            size: InputSize { samples, width },
            h_i: argv.get(file + 2).map(|word| word.parse().unwrap()),
            stdout: read("stdout.txt"),
        }
    }

    fn check_estimates(&self, ours: &[Estimate], theirs: &[Estimate]) {
        let counts = |all: &[Estimate]| Vec::from_iter(all.iter().map(|e| (e.estimator, e.counts)));
        assert_eq!(counts(ours), counts(theirs), "{}", self.name);
        for (ours, theirs) in ours.iter().zip(theirs) {
            let error = (ours.min_entropy - theirs.min_entropy).abs();
            assert!(error < 1e-9, "{}: {ours:?}, not {theirs:?}", self.name);
        }
    }

    fn check_tests(&self, ours: &IidTests, theirs: &IidTests) {
        let figures = |tests: &IidTests| {
            let repeat = tests.longest_repeat;
            let mut all = vec![
                repeat.length as f64,
                repeat.collision_probability,
                repeat.p_value,
            ];
            for test in [tests.independence, tests.goodness_of_fit] {
                all.extend([test.statistic, test.degrees_of_freedom as f64, test.p_value]);
            }
            all.extend(tests.permutations.iter().map(|test| test.value));
            all
        };
        for (index, (ours, theirs)) in figures(ours).into_iter().zip(figures(theirs)).enumerate() {
            let agree = (ours - theirs).abs() < 1e-9 * theirs.abs().clamp(1.0, 1e4);
            assert!(
                agree,
                "{}: figure {index} is {ours}, not {theirs}",
                self.name
            );
        }
        for (ours, theirs) in ours.permutations.iter().zip(&theirs.permutations) {
            assert_eq!(ours.passed(), theirs.passed(), "{}: {ours:?}", self.name);
        }
    }

    fn check_non_iid(&self) {
        let ours = varied(sp800_90b::non_iid(&self.samples, Origin::Raw, &Unattended));
        let theirs = whole(parser::non_iid(&self.stdout, self.size, Origin::Raw));
        self.check_estimates(&ours.symbols, &theirs.symbols);
        self.check_estimates(&ours.bitstring, &theirs.bitstring);
    }

    /// Returns how many permutation tests ran.
    fn check_iid(&self, shuffling: Shuffling) -> usize {
        let ours = varied(sp800_90b::iid(&self.samples, shuffling, &Unattended));
        let theirs = whole(parser::iid(&self.stdout, self.size));
        self.check_estimates(&ours.estimates.symbols, &theirs.estimates.symbols);
        self.check_estimates(&ours.estimates.bitstring, &theirs.estimates.bitstring);
        self.check_tests(&ours.tests, &theirs.tests);
        assert_eq!(ours.tests.rejected(), theirs.tests.rejected());
        ours.tests.permutations.len()
    }

    fn check_restart(&self) {
        let h_i = self.h_i.unwrap();
        let ours = sp800_90b::restart(&self.samples, h_i, Track::NonIid, SETTLE, &Unattended);
        let theirs = parser::restart(&self.stdout, self.size.width, h_i, Track::NonIid);
        let (ours, theirs) = (varied(ours), whole(theirs));
        assert_eq!(ours.sanity.highest_count, theirs.sanity.highest_count);
        assert!(
            ours.sanity.cutoff.abs_diff(theirs.sanity.cutoff) <= 1,
            "{:?}",
            ours.sanity
        );
        assert_eq!(ours.validated(), theirs.validated());
        for (ours, theirs) in ours
            .readings
            .iter()
            .flatten()
            .zip(theirs.readings.iter().flatten())
        {
            self.check_estimates(&ours.estimates, &theirs.estimates);
        }
    }
}

fn varied<T>(result: Result<Assessed<T>, Error>) -> T {
    match result.unwrap() {
        Assessed::Varied(found) => found,
        Assessed::Constant => panic!("the data is not constant"),
    }
}

fn whole<T>(parsed: Parsed<T>) -> T {
    let parsed = parsed.unwrap();
    assert_eq!(parsed.error, None);
    varied(Ok(parsed.finished))
}

fn samples(source: TestSource, count: usize, width: u8) -> Samples {
    Samples::cut(&source.bytes(count, 1), 0, width, count).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

#[test]
fn non_iid_estimates_equal_the_recordings() {
    for name in [
        "short-1000",
        "short-10000",
        "repeat-70000",
        "chacha20",
        "noise4",
    ] {
        Case::kept(&format!("non-iid-{name}")).check_non_iid();
    }
}

/// The tool's estimates for the bit string of bytes are those of a source of 1-bit samples.
#[test]
fn estimates_of_binary_samples_equal_a_recorded_bit_string() {
    let case = Case::kept("non-iid-short-10000");
    let bits = Samples::cut(case.samples.values(), 0, 1, 80_000).unwrap();
    let ours = varied(sp800_90b::non_iid(&bits, Origin::Raw, &Unattended));
    let theirs = whole(parser::non_iid(&case.stdout, case.size, Origin::Raw));
    assert_eq!((ours.symbols.len(), ours.bitstring.len()), (10, 0));
    case.check_estimates(&ours.symbols, &theirs.bitstring);
}

#[test]
#[ignore = "reads the full recordings and NIST's sample files"]
fn non_iid_estimates_equal_every_other_recording() {
    for name in ["biased", "lcg32", "sticky", "repeat-75000", "repeat-90000"] {
        Case::at(reference(&format!("sp800-90b/non-iid-{name}"))).check_non_iid();
    }
    let public = fs::read_dir(reference("sp800-90b/public")).unwrap();
    let public = public.map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = public.filter(|path| Path::is_dir(path)).collect();
    assert_eq!(folders.len(), 6);
    folders
        .into_iter()
        .for_each(|folder| Case::at(folder).check_non_iid());
}

#[test]
fn iid_tests_equal_the_recordings() {
    for name in ["short-1000", "short-10000", "lcg32-20000", "sticky-20000"] {
        assert_eq!(Case::kept(&format!("iid-{name}")).check_iid(EXHAUST), 19);
    }
    assert_eq!(Case::kept("iid-noise4-held-5000").check_iid(SETTLE), 0);
}

#[test]
#[ignore = "makes 10,000 shuffles"]
fn failed_permutation_tests_equal_the_recording() {
    assert_eq!(Case::kept("iid-noise4-held-5000").check_iid(EXHAUST), 19);
}

#[test]
#[ignore = "reads the full recordings"]
fn iid_tests_equal_the_long_recording() {
    let case = Case::at(reference("sp800-90b/iid-noise4"));
    assert_eq!(case.check_iid(EXHAUST), 19);
}

#[test]
fn restart_tests_equal_the_recordings() {
    Case::kept("restart-noise4-pass").check_restart();
    Case::kept("restart-noise4-sanity-fails").check_restart();
    Case::kept("restart-chacha20-tail-repeats-validation-fails").check_restart();
}

#[test]
#[ignore = "reads the full recordings"]
fn restart_tests_equal_every_other_recording() {
    Case::at(reference("sp800-90b/restart-chacha20-pass")).check_restart();
}

#[test]
fn the_cutoff_falls_as_the_claim_rises() {
    let cutoffs = Vec::from_iter((0..=800).map(|h| sp800_90b::sanity_cutoff(f64::from(h) / 100.0)));
    assert_eq!((cutoffs[0], cutoffs[800]), (1000, 19));
    assert!(cutoffs.is_sorted_by(|a, b| a >= b));
}

#[test]
fn shuffles_follow_the_seed_and_not_the_thread_count() {
    for width in [1, 8] {
        let samples = samples(TestSource::Chacha20, 3000, width);
        let run = |threads, seed| {
            let shuffling = Shuffling { seed, ..EXHAUST };
            on_threads(threads, || {
                varied(sp800_90b::iid(&samples, shuffling, &Unattended))
            })
        };
        assert_eq!(run(1, 5), run(3, 5));
        assert_ne!(run(1, 5), run(1, 6));
    }
}

/// The chi-square test sees only neighbours, and so misses a lag of 8.
fn echoing_samples() -> Samples {
    let mut bytes = TestSource::Chacha20.bytes(12_000, 1);
    (8..bytes.len())
        .step_by(41)
        .for_each(|i| bytes[i] = bytes[i - 8]);
    Samples::from_low_bits(&bytes, 5).unwrap()
}

#[test]
fn a_budget_leaves_a_test_open_on_any_number_of_threads() {
    let shuffling = Shuffling {
        budgeted: true,
        ..SETTLE
    };
    let run = || varied(sp800_90b::iid(&echoing_samples(), shuffling, &Unattended)).tests;
    let tests = on_threads(1, run);
    assert_eq!(tests, on_threads(7, run));
    let open = tests
        .open()
        .find(|test| test.statistic == Statistic::Periodicity(8));
    assert_eq!(open.unwrap().below, sp800_90b::SHUFFLE_BUDGETS[0]);
    assert!(!tests.rejected() && tests.permutations.len() == 19);
}

#[test]
fn a_failed_permutation_test_spares_compression() {
    let tests = varied(sp800_90b::iid(&echoing_samples(), SETTLE, &Unattended)).tests;
    let outcome = |wanted| {
        tests
            .permutations
            .iter()
            .find(|test| test.statistic == wanted)
    };
    assert_eq!(outcome(Statistic::Periodicity(8)).unwrap().below, 10_000);
    assert_eq!(outcome(Statistic::Compression), None);
    assert!(tests.rejected());
}

#[test]
fn conditioned_data_is_assessed_as_bits_only() {
    let samples = samples(TestSource::Chacha20, 5000, 8);
    let [raw, conditioned] = [Origin::Raw, Origin::Conditioned]
        .map(|origin| varied(sp800_90b::non_iid(&samples, origin, &Unattended)));
    assert_eq!(
        (conditioned.symbols, conditioned.bitstring),
        (vec![], raw.bitstring)
    );
}

#[test]
fn data_on_which_the_tool_aborts_has_a_result() {
    let zeros = samples(TestSource::Zeros, 1_000_000, 8);
    assert_eq!(
        sp800_90b::non_iid(&zeros, Origin::Raw, &Unattended),
        Ok(Assessed::Constant)
    );
    assert_eq!(
        sp800_90b::iid(&zeros, SETTLE, &Unattended),
        Ok(Assessed::Constant)
    );
    let restart = sp800_90b::restart(&zeros, 7.0, Track::Iid, SETTLE, &Unattended);
    assert_eq!(restart, Ok(Assessed::Constant));

    let periodic = samples(TestSource::Repeat, 1_000_000, 8);
    let tests = varied(sp800_90b::iid(&periodic, SETTLE, &Unattended)).tests;
    assert_eq!(tests.longest_repeat.length, 1_000_000 - 65_536);
    assert!(!tests.longest_repeat_passed());

    let distinct = Samples::from_low_bits(&Vec::from_iter(0..20), 8).unwrap();
    let found = varied(sp800_90b::non_iid(&distinct, Origin::Raw, &Unattended));
    assert!(
        found
            .symbols
            .iter()
            .all(|estimate| estimate.estimator != Estimator::Lrs)
    );
    let tests = varied(sp800_90b::iid(&distinct, EXHAUST, &Unattended)).tests;
    assert_eq!(
        (tests.independence.passed(), tests.longest_repeat.p_value),
        (None, 1.0)
    );
}

#[test]
fn nearly_constant_data_has_finite_estimates() {
    for (length, odd_one, width) in [(20, 0, 1), (20, 19, 8), (7000, 6999, 1), (7000, 3, 8)] {
        let mut bytes = vec![0; length];
        bytes[odd_one] = 1;
        let samples = Samples::from_low_bits(&bytes, width).unwrap();
        for origin in [Origin::Raw, Origin::Conditioned] {
            let found = varied(sp800_90b::non_iid(&samples, origin, &Unattended));
            for estimate in found.symbols.iter().chain(&found.bitstring) {
                assert!((0.0..=1.0).contains(&estimate.min_entropy), "{estimate:?}");
            }
        }
        assert!(
            varied(sp800_90b::iid(&samples, SETTLE, &Unattended))
                .tests
                .rejected()
        );
    }
}

/// Allows so many checks, and then no more.
struct Patience(AtomicUsize);

impl Control for Patience {
    fn check(&self) -> Result<(), Stopped> {
        let spend = |left: usize| left.checked_sub(1);
        let spent = self
            .0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend);
        spent.map(drop).map_err(|_| Stopped)
    }

    fn progress(&self, share: f64) {
        assert!((0.0..=1.0).contains(&share));
    }
}

#[test]
fn a_stop_midway_gives_no_result() {
    let samples = samples(TestSource::Chacha20, 20_000, 8);
    for checks in [0, 3, 40, 100] {
        let patience = || Patience(checks.into());
        let stopped = Some(Error::Stopped(Stopped));
        assert_eq!(
            sp800_90b::non_iid(&samples, Origin::Raw, &patience()).err(),
            stopped
        );
        assert_eq!(
            sp800_90b::iid(&samples, EXHAUST, &patience()).err(),
            stopped
        );
    }
}

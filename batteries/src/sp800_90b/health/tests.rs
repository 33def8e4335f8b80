use randlab_sources::TestSource;

use super::*;

const ALPHA: f64 = 1.0 / (1 << 20) as f64;

fn run(claim: f64, samples: &[u64]) -> HealthRun {
    let mut tests = HealthTests::new(cutoffs(claim, 8, ALPHA));
    samples.chunks(777).for_each(|chunk| _ = tests.feed(chunk));
    tests.finish(None).run.unwrap()
}

fn sound(count: usize) -> Vec<u64> {
    TestSource::Chacha20
        .bytes(count, 1)
        .into_iter()
        .map(u64::from)
        .collect()
}

#[test]
fn cutoffs_are_those_of_the_standard() {
    let proportion = |width| move |claim| cutoffs(claim, width, ALPHA).adaptive_proportion_cutoff;
    assert_eq!(
        [0.2, 0.4, 0.6, 0.8, 1.0].map(proportion(1)),
        [941, 840, 748, 664, 589]
    );
    assert_eq!(
        [0.5, 1.0, 2.0, 4.0, 8.0].map(proportion(8)),
        [410, 311, 177, 62, 13]
    );
    let repetition =
        |(claim, power): (f64, f64)| cutoffs(claim, 8, power.exp2()).repetition_count_cutoff;
    assert_eq!(
        [(2.0, -20.0), (0.8, -20.0), (7.3, -20.0), (0.3, -30.0)].map(repetition),
        [11, 26, 4, 101]
    );
}

#[test]
fn an_alarm_is_at_the_sample_that_reaches_the_cutoff() {
    let mut samples = sound(100_000);
    samples[1000..1006].fill(256);
    // Window 4 starts at sample 2048, and the cutoff is 62.
    (2048..2300)
        .step_by(4)
        .for_each(|index| samples[index] = 257);
    let alarms = run(4.0, &samples).alarms;
    let alarms: Vec<_> = alarms
        .iter()
        .map(|alarm| (alarm.test, alarm.sample))
        .collect();
    assert_eq!(
        alarms,
        [
            (HealthTest::RepetitionCount, 1005),
            (HealthTest::AdaptiveProportion, 2048 + 4 * 61)
        ]
    );
}

#[test]
fn one_slight_alarm_passes_but_many_or_a_gross_one_fail() {
    let verdict = |runs: usize, length: usize| {
        let mut samples = sound(1_000_000);
        (0..runs).for_each(|run| samples[1 + 5000 * run..][..length].fill(256));
        run(4.0, &samples).verdict
    };
    assert_eq!(
        [verdict(0, 0), verdict(1, 6), verdict(12, 6), verdict(1, 12)],
        [Verdict::Pass, Verdict::Pass, Verdict::Fail, Verdict::Fail]
    );
    assert_eq!(run(4.0, &sound(1000)).verdict, Verdict::Inconclusive);
}

#[test]
fn the_promised_waits_hold_for_simulated_sources() {
    // Uniform samples of 2 bits are a sound source for a claim of 2, and a halved one for 4.
    let samples: Vec<u64> = sound(2_000_000).into_iter().map(|byte| byte & 3).collect();
    let wait = |health: &Health, left_out| {
        let mut tests = HealthTests::new(health.clone());
        tests.feed(&samples);
        let alarms = tests.finish(None).run.unwrap().alarms;
        2e6 / alarms.iter().filter(|it| Some(it.test) != left_out).count() as f64
    };
    let (sound, halved) = (cutoffs(2.0, 2, 1.0 / 4096.0), cutoffs(4.0, 2, ALPHA));
    assert!((1.0..2.0).contains(&(wait(&sound, None) / sound.samples_between_false_alarms)));
    // All four values are the likeliest here, and the figure counts one, in the approved tests.
    let wait = wait(&halved, Some(HealthTest::LagPrediction));
    assert!((0.23..0.27).contains(&(wait / halved.samples_to_notice_half_entropy)));
}

#[test]
fn only_the_lag_predictor_notices_a_short_cycle() {
    for period in [4, 7, 8] {
        let mut samples = Vec::from_iter(sound(100_000).into_iter().map(|byte| byte & 1));
        let cycle = (0..100_000).map(|at| u64::from(at % period < period / 2));
        samples.extend(cycle);
        let mut tests = HealthTests::new(cutoffs(0.8, 1, ALPHA));
        assert_eq!(tests.feed(&samples[..100_000]), []);
        let first = tests.feed(&samples[100_000..])[0].clone();
        assert!(first.test == HealthTest::LagPrediction && first.sample < 100_400);
        let run = tests.finish(None).run.unwrap();
        assert!(run.verdict == Verdict::Fail && run.only_lag_prediction_fails);
    }
    assert!(!run(4.0, &[7; 5000]).only_lag_prediction_fails);
}

#[test]
fn a_source_that_has_just_its_claim_passes() {
    // The last bit is repeated 3 times in 4, which is as well as any predictor can do.
    let flip = |last: &mut u64, byte: u64| {
        *last ^= u64::from(byte < 64);
        Some(*last)
    };
    let samples = Vec::from_iter(sound(2_000_000).into_iter().scan(0, flip));
    let mut tests = HealthTests::new(cutoffs(-0.75f64.log2(), 1, ALPHA));
    let alarms = tests.feed(&samples);
    assert!(alarms.iter().all(|it| it.test != HealthTest::LagPrediction));
    assert_eq!(tests.finish(None).run.unwrap().verdict, Verdict::Pass);
}

/// Every alarm, sample by sample.
fn plain(health: &Health, samples: &[u64]) -> Vec<(HealthTest, u64)> {
    use HealthTest::*;
    let (lag, window) = (health.lag.unwrap(), health.window as usize);
    let (mut counts, mut scores, mut leader, mut alarms) = ([0; 4], [0; HISTORY], 0, Vec::new());
    for (at, sample) in samples.iter().enumerate() {
        let is_hit = |index: usize| at > index && samples[at - 1 - index] == *sample;
        if at % STEP == 0 {
            leader = scores
                .iter()
                .position(|it| Some(it) == scores.iter().max())
                .unwrap();
        }
        let is_new_window = at % LAG_WINDOW as usize == 0;
        (0..HISTORY).for_each(|it| {
            scores[it] = scores[it] * u32::from(!is_new_window) + u32::from(is_hit(it))
        });
        let tests = [
            (
                RepetitionCount,
                is_hit(0),
                !is_hit(0),
                health.repetition_count_cutoff - 1,
            ),
            (
                AdaptiveProportion,
                samples[at - at % window] == *sample,
                at % window == 0,
                health.adaptive_proportion_cutoff,
            ),
            (
                LagPrediction,
                is_hit(leader),
                !is_hit(leader),
                lag.lag_prediction_run_cutoff,
            ),
            (
                LagPrediction,
                is_hit(leader),
                is_new_window,
                lag.lag_prediction_cutoff,
            ),
        ];
        for (count, (test, hit, starts_again, cutoff)) in counts.iter_mut().zip(tests) {
            *count = *count * u64::from(!starts_again) + u64::from(hit);
            alarms.extend((hit && *count == cutoff).then_some((test, at as u64)));
        }
    }
    alarms
}

#[test]
fn the_alarms_are_the_plain_ones_however_the_samples_arrive() {
    for (claim, mask, piece) in [
        (3.0, 1, 1),
        (1.0, 1, 63),
        (4.0, 3, 64),
        (6.0, 7, 777),
        (0.2, 0, 9999),
        (4.0, 1 << 63 | 1 << 10, 100),
    ] {
        let in_every_byte = |byte: u64| byte * (u64::MAX / 255);
        let samples = Vec::from_iter(sound(20_000).into_iter().map(|it| in_every_byte(it) & mask));
        let health = cutoffs(claim, 8, 0.001);
        let (expected, mut tests) = (plain(&health, &samples), HealthTests::new(health));
        let found = samples.chunks(piece).flat_map(|it| tests.feed(it).to_vec());
        assert_eq!(
            Vec::from_iter(found.map(|it| (it.test, it.sample))),
            expected
        );
        assert!(!expected.is_empty());
        if mask <= 0xff {
            let mut of_bytes = HealthTests::new(cutoffs(claim, 8, 0.001));
            let bytes = Vec::from_iter(samples.iter().map(|&it| it as u8));
            bytes
                .chunks(piece)
                .for_each(|it| _ = of_bytes.feed_bytes(it));
            let run = of_bytes.finish(None).run;
            assert_eq!(run, tests.finish(None).run);
            let longest = samples
                .chunk_by(|a, b| a == b)
                .map(|it| it.len() as u64)
                .max();
            assert_eq!(run.map(|it| it.longest_repetition), longest);
        }
    }
}

#[test]
fn packed_bits_give_what_single_ones_do() {
    // Five bits in eight are ones.
    let bytes = sound(30_000);
    let packed = Vec::from_iter(bytes.chunks(3).map(|it| (it[0] | it[1] & it[2]) as u8));
    let health = cutoffs(0.9, 1, 0.001);
    crate::simd::on_each_instruction_set(|| {
        for (piece, spare) in [(3, 0), (77, 0), (4096, 0), (50, 3)] {
            let [mut single, mut whole] = [(); 2].map(|()| HealthTests::new(health.clone()));
            for bytes in packed.chunks(piece) {
                let count = 8 * bytes.len() - spare;
                let bits = Vec::from_iter((0..count).map(|at| bytes[at / 8] >> (7 - at % 8) & 1));
                assert_eq!(whole.feed_bits(bytes, count), single.feed_bytes(&bits));
            }
            let run = whole.finish(None).run;
            assert!(run == single.finish(None).run && run.unwrap().alarm_count > 100);
        }
    });
}

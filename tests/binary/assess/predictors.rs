//! What can be predicted caps the figure, wherever in the data it lies.

use super::*;

fn register(count: usize) -> Vec<u8> {
    let mut bits = Noise::new(1).biased(0.5, 31);
    for at in 31..count {
        bits.push(bits[at - 31] ^ bits[at - 28]);
    }
    bits
}

#[track_caller]
fn holds(text: &Value, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| text.to_string().contains(part)),
        "{text}"
    );
}

#[test]
fn a_shift_register_fails_with_the_standards_figure_beside_its_own() {
    let lab = lab();
    lab.write("raw.bin", register(BLOCK));
    let found = assess(&lab, &format!("raw.bin {BITS} --claim 0.99"), 1);
    let standard = number(&found["sp800_90b_min_entropy"]);
    assert!(number(&found["min_entropy"]) < 0.001 && standard > 0.5);
    let predictors = found["predictors"].as_array().unwrap();
    let rule = predictors
        .iter()
        .find(|it| it["name"] == "recurrence")
        .unwrap();
    assert_eq!(
        json!([rule["hit_rate"], rule["min_entropy"]]),
        json!([1.0, found["min_entropy"]])
    );
    holds(
        &found["headline"],
        &[
            "predictor: linear recurrence; SP 800-90B alone gives 0.",
            "No claim",
        ],
    );
    holds(
        &found["reasons"],
        &["of degree 31", "perfect bits score about 0.85"],
    );
    assert_eq!(
        json!([found["ptg2"]["entropy_refuted"], found["seeding"]]),
        json!([true, []])
    );
    lab.randlab("report out --format paper").exits(0);
    let hint = "Look for a waveform";
    assert!(
        lab.read("out/report.html").contains(hint)
            && !lab
                .read("out/paper/figures/first-values.tex")
                .contains(hint)
    );
    assert!(
        lab.read("out/paper/methods.md")
            .contains("was 0.000 bits per 1-bit sample (predictor")
    );
}

#[test]
fn a_weak_stretch_or_a_copied_capture_fails_even_in_short_captures_and_is_placed() {
    let (lab, mut noise) = (lab(), Noise::new(2));
    let sound = noise.biased(0.5, 65_536);
    lab.write(
        "weak.bin",
        [sound.clone(), noise.biased(0.8, 40_000)].concat(),
    );
    let found = assess(&lab, &format!("weak.bin {BITS} --claim 0.4"), 1);
    holds(
        &found["reasons"][0],
        &["In samples 6", " to 10", "`weak.bin`"],
    );
    assert_eq!(found["ptg2"]["bias_refuted"], true);

    lab.write("a.bin", &sound);
    lab.write("b.bin", &sound[777..]);
    let found = assess(&lab, &format!("a.bin b.bin {BITS} --claim 0.4"), 1);
    holds(&found["reasons"][0], &["of `b.bin`, a copy of `a.bin`"]);
}

#[test]
fn honest_noise_keeps_its_figure_and_its_own_samples_are_no_restarts() {
    let (lab, mut noise, mut bit) = (lab(), Noise::new(3), 0);
    let mut sticky = || {
        let mut bits = noise.biased(0.25, BLOCK);
        for flip in &mut bits {
            bit ^= *flip;
            *flip = bit;
        }
        bits
    };
    let raw = sticky();
    let by_column = (0..BLOCK).map(|at| raw[at % 1000 * 1000 + at / 1000]);
    lab.write("turned.bin", Vec::from_iter(by_column));
    lab.write("raw.bin", raw);
    lab.write("more.bin", sticky());
    for (restarts, why) in [
        ("raw.bin", "1,000 of its rows"),
        ("turned.bin", "1,000 of its rows"),
        ("more.bin", "one continuous capture"),
    ] {
        let found = assess(
            &lab,
            &format!("raw.bin {BITS} --claim 0.1 --restart {restarts}"),
            3,
        );
        holds(&found["reasons"], &[why]);
        assert_eq!(found["min_entropy"], found["sp800_90b_min_entropy"]);
        assert!(found["restart"].is_null() && !lab.path("out/submission/restart.bin").exists());
        let seeding = &found["seeding"];
        assert_eq!(
            json!([seeding[0]["samples"], seeding[1]["samples"]]),
            json!([1920, 3840])
        );
    }
}

#[test]
fn restarts_that_can_be_predicted_support_no_claim() {
    let lab = lab();
    lab.write("raw.bin", Noise::new(4).biased(0.5, BLOCK));
    lab.write("rows.bin", register(BLOCK));
    let found = assess(
        &lab,
        &format!("raw.bin {BITS} --claim 0.4 --restart rows.bin"),
        3,
    );
    holds(
        &found["reasons"],
        &["its rows can be predicted", "of degree 31"],
    );
}

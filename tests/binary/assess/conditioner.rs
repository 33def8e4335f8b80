//! What goes into a conditioner, and what NIST's server is told of it.

use super::*;

fn is_open(value: &Value) -> bool {
    (value.as_str()).is_some_and(|text| text.starts_with("TO BE FILLED IN"))
}

#[test]
fn a_conditioner_takes_whole_samples_unless_it_is_said_to_take_the_kept_bits() {
    let lab = lab();
    lab.input(TestSource::Chacha20, BLOCK * 3 / 8);
    let flags = "input.bin --bit-width 3 --keep-bits 0 --conditioner 512,256,256";
    lab.randlab(&format!("assess {flags} --claim 0.66666 --out out"))
        .exits(0)
        .says("not full entropy")
        .says("Whole samples are taken to go in: 170 samples of 3 bits")
        .says("2 bits more");
    let source = &lab.json("out/submission/registration.json")[1];
    let component = &source["conditioningComponent"][0];
    // 170 × 0.66666 is 113.3322.
    assert_eq!(
        json!([source["bitsPerSample"], component["minHin"]]),
        json!([3, 113.332])
    );
    assert!(number(&component["hOut"]) <= 113.332);
    assert!(component["description"].to_string().contains("ACVTS"));
    assert_eq!(
        lab.json("out/submission/uploads.json"),
        json!([{"file": "raw.bin", "dataFileSampleSize": 1}])
    );

    let kept = assess(
        &lab,
        &format!("{flags} --conditioner-input kept --claim 0.99"),
        1,
    );
    assert_eq!(
        number(&kept["conditioning"]["h_in"]),
        512.0 * number(&kept["min_entropy"])
    );
    let source = &lab.json("out/submission/registration.json")[1];
    let component = &source["conditioningComponent"][0];
    assert!(
        [
            &source["hminEstimate"],
            &component["minHin"],
            &component["hOut"]
        ]
        .into_iter()
        .all(is_open)
    );
}

#[test]
fn conditioned_samples_are_no_wider_than_the_sources_and_must_be_iid_on_that_track() {
    let (lab, mut bit) = (lab(), 0);
    lab.input(TestSource::Chacha20, BLOCK / 8);
    let mut output = Noise::new(9).biased(0.3, BLOCK);
    for flip in &mut output {
        bit ^= *flip;
        *flip = bit;
    }
    let byte = |bits: &[u8]| bits.iter().fold(0, |high, low| high << 1 | low);
    lab.write(
        "output.bin",
        Vec::from_iter(output.chunks(8).map(byte)).repeat(8),
    );
    let flags = "input.bin --bit-width 1 --conditioner 512,128,128 --conditioned output.bin";
    let found = assess(&lab, &format!("{flags} --track iid"), 1);
    assert!(
        found["reasons"]
            .to_string()
            .contains("conditioner's output is not IID")
    );
    assert!(fs::read(lab.path("out/submission/conditioned.bin")).unwrap() == output);
}

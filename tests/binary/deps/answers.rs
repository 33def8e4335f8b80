//! The built-in recipes' known answers, against recordings of engines that have no built-in twin.

use randlab_testkit::TestSource;

use super::*;

/// Stands in for an engine that reads stdin, with one recording for good input and one for bad.
fn replay(lab: &Lab, program: &str, good: &str, bad: &str) {
    lab.write("good.bin", TestSource::Chacha20.bytes(4096, 1));
    let script = format!(
        "case=\"$FIXTURES/{bad}\"\n\
         if head -c 4096 | cmp -s - \"$LAB/good.bin\"; then case=\"$FIXTURES/{good}\"; fi\n\
         cat > /dev/null; cat \"$case/stdout\"; cat \"$case/stderr\" >&2"
    );
    lab.stand_in(program, &script);
}

#[test]
fn recorded_engines_are_verified_and_one_that_passes_anything_is_not() {
    let lab = lab();
    replay(
        &lab,
        "RNG_test",
        "practrand/good-quick-all",
        "practrand/xorshift32-quick",
    );
    replay(&lab, "mcp", "gjrand/good-tiny", "gjrand/sticky-tiny");
    lab.write("bin/bin/binr", "");
    lab.write("bin/bin/slicerda", "");
    let alphabit = "testu01/alphabit-good-quick";
    replay(&lab, "randlab-testu01", alphabit, alphabit);
    let inventory = lab.randlab("check --verify --json").exits(0).json();
    let engines = inventory["engines"].as_array().unwrap().iter();
    assert_eq!(
        engines.filter(|engine| engine["verified"] == true).count(),
        3
    );

    replay(&lab, "mcp", "gjrand/good-tiny", "gjrand/good-tiny");
    lab.randlab("check --verify")
        .exits(1)
        .says("it passed this bad input");
}

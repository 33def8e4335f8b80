//! The Java runner, compiled against a mock of the two classes of BSI's program.

use std::process::Command;

use randlab_testkit::{Ran, metric};

use super::ais31::{P2_BYTES, good, log, log_of_all_rounds};
use super::*;

fn lab_with_runner() -> Lab {
    let lab = lab(&good(P2_BYTES));
    let compiled = Command::new("javac")
        .args(["-nowarn", "-encoding", "UTF-8", "-d"])
        .arg(lab.path("classes"))
        .args(["Evaluator", "Tester"].map(|name| fixture(&format!("ais31/mock/{name}.java"))))
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/adapters/runners/RandlabAis31.java"
        ))
        .output();
    Ran::from(compiled.expect("this test needs javac")).exits(0);
    lab.stand_in(
        "randlab-ais31",
        r#"export SCRIPT="$LAB/script"
        exec java -Djava.awt.headless=true -cp "$LAB/classes" RandlabAis31 "$@""#,
    );
    lab
}

#[test]
#[ignore = "needs a JDK"]
fn the_runner_sets_the_engine_up_relays_its_log_and_stems_floods() {
    let lab = lab_with_runner();
    let run = |arguments: &[&str]| {
        let output = Command::new(lab.path("bin/randlab-ais31"))
            .args(arguments)
            .output();
        Ran::from(output.unwrap())
    };
    run(&["input.bin", "t9", "8"]).exits(2).says("usage:");

    let long_run = "    Long Run aufgetreten (Wert: 0). Erste Bitposition: 0.\n";
    lab.write("script", format!("8*{long_run}between\n19967*{long_run}"));
    let ran = run(&["a b.bin", "t0", "13"]).exits(0).says(
        "testart=0 byteformat=false geschwaetzig=true normalertest=true letzteselement=-1 \
         datei=a b.bin bitbreite=13",
    );
    let kept = long_run.repeat(8);
    assert_eq!(
        ran.stdout,
        format!("{kept}between\n{kept}[19959 more such lines left out]\n")
    );

    let whole = log("p2-chacha20");
    lab.write("script", &whole);
    assert_eq!(agreeing(&lab, "p2", "").0, 0);
    assert_eq!(lab.read("out/raw/ais31-p2/stdout.txt"), whole);
    assert!(
        lab.read("out/raw/ais31-p2/stderr.txt")
            .contains("testart=2")
    );

    lab.write("script", whole.replace("  Test T8 zur", "crash\n"));
    let result = broken(&lab, "p2", "told to crash");
    assert_eq!(metric(&result, "T7b")["passed"], true);

    // Unstemmed, this is 100 MB, far past the cap on an engine's output.
    lab.write(
        "script",
        log_of_all_rounds().replace("        Shift:", "20000*        Shift:"),
    );
    assert_eq!(agreeing(&lab, "p1-t1-t5", "").0, 0);
    assert!(lab.read("out/raw/ais31-p1-t1-t5/stdout.txt").len() < 1 << 20);
    assert!(
        lab.read("out/raw/ais31-p1-t1-t5/stderr.txt")
            .contains("testart=1")
    );
}

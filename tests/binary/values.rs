//! Values reach `deep` whole, by whatever way they come.

use std::io::Write;
use std::process::Stdio;

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab::{Request, Source, Verdict};
use randlab_testkit::{Lab, Ran};

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

fn rolls(count: usize, seed: u64) -> String {
    let mut rng = ChaCha20Rng::seed_from_u64(seed);
    String::from_iter((0..count).map(|_| format!("{}\n", rng.next_u64() % 6 + 1)))
}

#[test]
fn a_stall_is_found_in_a_file_a_pipe_and_a_store() {
    let lab = lab();
    let stall = format!("1\n{}1\n", "6\n".repeat(30));
    lab.write(
        "dice.txt",
        format!("roll\n{}{stall}{}", rolls(20_000, 1), rolls(99, 2)),
    );
    let said = "The value 6 comes 30 times in a row from";
    let file = lab.randlab("run dice.txt --range 1..6 --suite deep --out out");
    file.exits(1).says(&format!("{said} line 20,003."));
    let mut piped = lab.command();
    piped.args("run - --range 1..6 --suite deep --bytes all".split(' '));
    let mut child = piped
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let text = lab.read("dice.txt");
    child
        .stdin
        .take()
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
    let piped = Ran::from(child.wait_with_output().unwrap());
    piped.exits(1).says(&format!("{said} position 20,002."));
    lab.randlab("run dice.txt --range 1..6 --suite deep --bytes 6000")
        .exits(0);
    lab.randlab("load dice.txt --range 1..6 --name dice")
        .exits(0);
    lab.randlab("run --store dice --suite deep")
        .exits(1)
        .says(said);
}

#[test]
fn a_few_dozen_values_are_enough() {
    let lab = lab();
    lab.write("fair.txt", rolls(60, 1));
    lab.write("sixes.txt", "6\n".repeat(36));
    lab.randlab("run fair.txt --range 1..6 --suite deep")
        .exits(0);
    lab.randlab("run sixes.txt --range 1..6 --suite deep")
        .exits(1)
        .says("36 times in a row");
    // A source that is stuck at 0 looks the same, though the packed bits are enough.
    lab.write("zeros.txt", "0\n".repeat(300));
    lab.randlab("run zeros.txt --distribution bernoulli(0.001) --suite deep")
        .exits(3)
        .says("too little information");
}

#[test]
fn the_report_maps_items_against_places() {
    let (lab, mut rng) = (lab(), ChaCha20Rng::seed_from_u64(1));
    let row = |_| {
        let mut deck = [1, 2, 3, 4];
        (0..4).for_each(|at| deck.swap(at, rng.next_u32() as usize % 4));
        format!("{deck:?}\n")
    };
    lab.write("decks.txt", String::from_iter((0..5000).map(row)));
    let run = lab.randlab("run decks.txt --range 1..4 --draws ordered --suite deep --out out");
    run.exits(1).says("a swap with any position");
    assert!(
        lab.read("out/report.html")
            .contains("Shaded cells came too often")
    );
}

#[test]
fn iterators_and_closures_are_sources() {
    let mut rng = ChaCha20Rng::seed_from_u64(1);
    let mut wait = || -((rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64).ln();
    let verdict = |source, request: Request| {
        randlab::run(source, &request.suite("deep"))
            .unwrap()
            .verdict()
    };
    let law = || Request::new().distribution("exponential(1)");
    let waits = Vec::from_iter((0..3000).map(|_| wait()));
    assert_eq!(verdict(Source::values(&waits), law()), Verdict::Pass);
    let short = waits.iter().filter(|&&wait| wait < 4.0);
    assert_eq!(verdict(Source::values(short), law()), Verdict::Fail);
    assert_eq!(verdict(Source::calls(3000, wait), law()), Verdict::Pass);
    let hands = Request::new().range("0..51").draws("sorted");
    assert_eq!(
        verdict(Source::values([[1u8, 7, 30]; 99]), hands),
        Verdict::Fail
    );
}

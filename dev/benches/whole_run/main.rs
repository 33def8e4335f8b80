//! The speed and memory targets, measured on the whole `randlab run` process.
//!
//! `cargo bench --bench whole_run [-- PART...]`, where a part is one of those that `main` names. It
//! needs GNU `time`, Debian's `ent` and `rngtest`, TestU01, and 5 GB of temporary space.

mod commands;
mod measure;
mod suites;

use measure::Bench;
use randlab_testkit::bench::yardstick;

type Part = fn(&Bench);

fn main() {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: &[(&str, Part)] = &[
        ("deep", suites::deep),
        ("ent", suites::ent),
        ("fips", suites::fips),
        ("ais31", suites::ais31),
        ("alphabit", suites::alphabit),
        ("streams", suites::streams),
        ("dft", suites::dft),
        ("entropy", suites::entropy),
        ("default", commands::default_run),
        ("assess", commands::assess),
        ("extract", commands::extract),
        ("paper", commands::paper),
        ("plan", commands::plan),
        ("memory", commands::memory),
        ("study", commands::study),
    ];
    for &(name, part) in parts {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            let bench = Bench {
                folder: tempfile::tempdir().unwrap(),
                yardstick: yardstick(),
            };
            println!("\n{name} (one yardstick is {:.2?})", bench.yardstick);
            part(&bench);
        }
    }
}

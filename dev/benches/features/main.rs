//! Times every feature through the command, Rust and Python, on inputs that nothing was tuned to,
//! and ranks the rows by how far they are from what the work needs.
//!
//! `cargo bench --bench features [-- WORD...]`. A word is an interface (`command`, `rust`,
//! `python`), a size (`1kB`, `usual`, `tenfold`), or part of a row's name. `python3`, or the program
//! in `PYTHON`, must be able to import `randlab` and `numpy`.

mod inputs;
mod rows;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use randlab::{Cancel, Request, Source};
use randlab_testkit::bench::{children_cpu_time, cpu_time, yardstick};
use randlab_testkit::{Lab, TestSource};
use rows::{ROWS, Row, START};

/// Gives the CPU time of a row on the lab's `input`, or nothing if the interface lacks the feature.
type Interface = fn(&Lab, &Row) -> Option<Duration>;

const INTERFACES: [(&str, Interface); 3] =
    [("command", command), ("rust", rust), ("python", python)];
const SIZES: [&str; 3] = ["1kB", "usual", "tenfold"];

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let (interfaces, names): (Vec<_>, Vec<_>) =
        (words.iter()).partition(|word| INTERFACES.iter().any(|(name, _)| name == word));
    let (sizes, names): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|it| SIZES.contains(&&***it));
    let is_in = |asked: &[&String], name: &str| {
        asked.is_empty() || asked.iter().any(|word| name.contains(*word))
    };
    let yardstick = yardstick();
    let mut lines = Vec::new();
    for row in ROWS.iter().filter(|row| is_in(&names, row.name)) {
        let all = SIZES.into_iter().zip([1001, row.usual, 10 * row.usual]);
        for (size, bytes) in all.filter(|(size, _)| is_in(&sizes, size)) {
            let lab = prepared(row, bytes);
            let times = INTERFACES.map(|(name, time)| {
                let time = is_in(&interfaces, name).then(|| time(&lab, row))??;
                Some(time.div_duration_f64(yardstick))
            });
            let need = START + row.need.0 + row.need.1 * bytes as f64 / 1e6;
            let ratio = times.into_iter().flatten().fold(0.0, f64::max) / need;
            let cells = times.map(|time| time.map_or("-".to_owned(), |it| format!("{it:.1}")));
            let cells = String::from_iter(cells.map(|cell| format!("{cell:>9}")));
            let line = format!("{:32}{size:8}{cells}{need:9.1}{ratio:8.1}", row.name);
            eprintln!("{line}");
            lines.push((ratio, line));
        }
    }
    assert!(!lines.is_empty(), "no row has such a name");
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("\nCPU time in yardsticks of {yardstick:.2?}, the worst first");
    println!("{:40}  command     rust   python     need   ratio", "");
    lines.iter().for_each(|(_, line)| println!("{line}"));
}

/// A lab with the row's `input`, and with the `earlier` result that it needs.
fn prepared(row: &Row, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("input", (row.input)(bytes));
    lab.write("seed", TestSource::Chacha20.bytes(1 << 16, 2));
    if let Some(words) = row.earlier {
        let ran = lab.randlab(&format!("{words} input --out earlier"));
        assert_ne!(ran.code, 2, "{}: {ran:#?}", row.name);
    }
    lab
}

fn command(lab: &Lab, row: &Row) -> Option<Duration> {
    let before = children_cpu_time();
    let ran = lab.randlab(row.words);
    assert!(matches!(ran.code, 0 | 1 | 3), "{}: {ran:#?}", row.name);
    Some(children_cpu_time() - before)
}

/// The verb and the options of a row that the library has too. Each of its flags has a value.
fn call(row: &Row) -> Option<(&str, Vec<(&str, &str)>)> {
    let words = Vec::from_iter(row.words.split(' '));
    match words[..] {
        ["report", _, "--format", verb @ "paper"] => Some((verb, Vec::new())),
        [
            verb @ ("run" | "assess" | "extract"),
            "input",
            ref flags @ ..,
        ] => {
            // Only the command is kept by its lab from the machine's native engines.
            let builtin = (verb == "run").then_some(("engine", "builtin"));
            let options = flags.chunks(2).map(|it| (&it[0][2..], it[1]));
            Some((verb, options.chain(builtin).collect()))
        }
        _ => None,
    }
}

/// On data in memory, as in Python.
fn rust(lab: &Lab, row: &Row) -> Option<Duration> {
    let (verb, options) = call(row)?;
    let request = (options.into_iter()).fold(Request::new(), |request, (name, value)| match name {
        "seed-file" | "out" => request.option(name, lab.path(value)),
        _ => request.option(name, value),
    });
    let data = fs::read(lab.path("input")).unwrap();
    Some(cpu_time(|| {
        let source = Source::bytes(&data);
        match verb {
            "run" => randlab::run(source, &request).map(drop),
            "assess" => randlab::assess(source, &request, None).map(drop),
            "extract" => randlab::extract(source, &request).map(drop),
            _ => randlab::paper(&lab.path("earlier"), &lab.path("paper"), &Cancel::new()),
        }
        .expect(row.name)
    }))
}

fn python(lab: &Lab, row: &Row) -> Option<Duration> {
    let (verb, options) = call(row).filter(|(verb, _)| *verb != "paper")?;
    let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("dev/benches/features/call.py"));
    command.arg(verb).current_dir(lab.path(""));
    // NumPy's idle threads spin for a while, which would count as ours.
    command.env("OPENBLAS_NUM_THREADS", "1");
    command.args(
        options
            .iter()
            .map(|(name, value)| format!("{name}={value}")),
    );
    let ran = randlab_testkit::Ran::from(command.output().expect("Python")).exits(0);
    Some(Duration::from_secs_f64(ran.stdout.trim().parse().unwrap()))
}

//! How fast text is decoded, and that memory does not grow with it.
//!
//! Both figures are for a whole process: `randlab plan` decodes, and `randlab load` also hashes and
//! saves the bits. The target is for decoding.

use std::fs::File;
use std::io::Write;
use std::process::ExitCode;

use base64::prelude::*;
use randlab_testkit::bench::usage;
use randlab_testkit::{Lab, TestSource};

const FILE_BYTES: usize = 256_000_000;

/// Megabytes of 0/1 or hex text for each second of CPU time.
const TEXT_TARGET: f64 = 500.0;
/// The least that release 0.1 was measured at on base64, and the most on decimal integers.
const BASE64_TARGET: f64 = 460.0;
const INTS_TARGET: f64 = 130.0;
const MEMORY_TARGET: u64 = 50_000_000;

fn main() -> ExitCode {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let bytes = TestSource::Chacha20.bytes(3 << 18, 1);
    let each = |spell: fn(&u8) -> String| bytes.iter().map(spell).collect::<String>();
    let wrapped = |text: &str, length| {
        Vec::from_iter(
            text.as_bytes()
                .chunks(length)
                .flat_map(|line| [line, b"\n"]),
        )
        .concat()
    };
    let (bits, hex) = (each(|byte| format!("{byte:08b}")), hex::encode(&bytes));
    let forms = [
        ("bits, one line", bits.clone().into_bytes(), "", TEXT_TARGET),
        ("bits, 64 a line", wrapped(&bits, 64), "", TEXT_TARGET),
        ("bits, one a line", wrapped(&bits, 1), "", TEXT_TARGET),
        ("hex, one line", hex.clone().into_bytes(), "", TEXT_TARGET),
        ("hex, 60 a line", wrapped(&hex, 60), "", TEXT_TARGET),
        (
            "hex, 0x and commas",
            each(|byte| format!("{byte:#04x}, ")).into_bytes(),
            "",
            TEXT_TARGET,
        ),
        (
            "base64",
            wrapped(&BASE64_STANDARD.encode(&bytes), 76),
            "",
            BASE64_TARGET,
        ),
        (
            "ints",
            each(|byte| format!("{byte}\n")).into_bytes(),
            "--format ints --bit-width 8",
            INTS_TARGET,
        ),
        (
            "CSV with quotes",
            each(|byte| format!("{},{byte},\"a, b\"\n", byte % 7)).into_bytes(),
            "--format ints --bit-width 8 --column 2",
            INTS_TARGET,
        ),
        (
            "CSV",
            each(|&byte| format!("{:.6},{byte},ok\n", f64::from(byte) / 7.0)).into_bytes(),
            "--format ints --bit-width 8 --column 2",
            INTS_TARGET,
        ),
        (
            "fractions",
            each(|&byte| format!("{}\n", f64::from(byte) / 257.0)).into_bytes(),
            "--format floats",
            0.0,
        ),
        (
            "floats",
            each(|&byte| format!("{:.6}\n", f64::from(byte) * 0.0125)).into_bytes(),
            "--format floats --step 0.0125 --bit-width 8",
            0.0,
        ),
        (
            "dice",
            each(|byte| format!("{}\n", byte % 6 + 1)).into_bytes(),
            "--range 1..6",
            0.0,
        ),
        (
            "log",
            each(|byte| format!("I (310) rng: {byte:02x}\n")).into_bytes(),
            "--format hex --line-prefix rng:",
            0.0,
        ),
    ];
    let mut code = ExitCode::SUCCESS;
    for (name, piece, flags, target) in forms {
        let (path, copies) = (lab.path("capture"), FILE_BYTES / piece.len());
        let mut file = File::create(&path).unwrap();
        (0..copies).for_each(|_| file.write_all(&piece).unwrap());
        let [(decoding, _), (loading, peak)] = ["plan --suite ent --input", "load --overwrite"]
            .map(|words| {
                let mut command = lab.command();
                command
                    .args(words.split(' '))
                    .arg(&path)
                    .args(flags.split_whitespace());
                let mut runs = [(); 3].map(|()| usage(&command));
                runs.sort_by_key(|run| run.cpu);
                let [_, run, _] = runs;
                assert_eq!(run.exit_code, 0, "{words}: {name}");
                (
                    (copies * piece.len()) as f64 / 1e6 / run.cpu.as_secs_f64(),
                    run.peak_bytes,
                )
            });
        let missed = decoding < target || peak > MEMORY_TARGET;
        println!(
            "{name:<20} decode{decoding:>6.0} MB/s   load{loading:>6.0} MB/s{:>5} MB at peak{}",
            peak / 1_000_000,
            if missed { "  MISSED" } else { "" }
        );
        if missed {
            code = ExitCode::FAILURE;
        }
    }
    code
}

//! Every kind of LaTeX that randlab writes, as pdfLaTeX sets it.

use std::process::Command;

use randlab_testkit::{Lab, TestSource};

use super::{export, holds, lab_with, with_native_engines};

const ODD_NAME: &str =
    "=größe_量子µ%#&$^~{x}\\input<b>--ąñ😀0123456789012345678901234567890123456789";

fn output(lab: &Lab, folder: &str, command: &str) -> String {
    let words = Vec::from_iter(command.split(' '));
    let mut program = Command::new(words[0]);
    let output = program
        .args(&words[1..])
        .current_dir(lab.path(folder))
        .output();
    let output = output.unwrap_or_else(|_| panic!("this test needs `{}` on PATH", words[0]));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{printed}{output:?}"
    );
    printed
}

/// Compiles `main.tex`, which must fit its pages, and returns its text without white space.
fn compile(lab: &Lab, folder: &str) -> String {
    let log = output(
        lab,
        folder,
        "pdflatex -interaction=nonstopmode -halt-on-error main",
    );
    for complaint in ["Overfull", "too large", "pdfTeX warning", "multiply"] {
        assert!(!log.contains(complaint), "{log}");
    }
    // Publishers refuse fonts that are bitmaps or not embedded.
    let fonts = output(lab, folder, "pdffonts main.pdf");
    let is_sound = |line: &str| line.contains("Type 1") && line.contains("yes yes");
    assert!(fonts.lines().skip(2).all(is_sound), "{fonts}");
    output(lab, folder, "pdftotext -raw main.pdf -")
        .split_whitespace()
        .collect()
}

/// Compiles what a command prints, on a page of one column and on one of two.
fn compile_printed(lab: &Lab, command: &str, [before, after]: [&str; 2]) {
    let latex = lab.randlab(command).exits(0).stdout;
    for columns in ["onecolumn", "twocolumn"] {
        let start = format!("\\documentclass[{columns}]{{article}}\\begin{{document}}Text.");
        lab.write(
            "printed/main.tex",
            format!("{start}\n{before}{latex}{after}\\end{{document}}"),
        );
        assert!(compile(lab, "printed").contains("erdict"));
    }
}

#[test]
#[ignore = "needs pdflatex and poppler"]
fn a_run_of_many_suites_compiles() {
    let lab = lab_with(TestSource::Biased, 10_000_000);
    with_native_engines(&lab);
    lab.randlab("run input.bin --profile quick --out out")
        .exits(1);
    export(&lab, "out");
    let text = compile(&lab, "out/paper");
    let manifest = lab.json("out/manifest.json");
    let hash = manifest["input"]["sha256"].as_str().unwrap();
    for part in [
        hash,
        "(worstof148)",
        "LinearComplexity",
        "Dieharder",
        "Spectrum",
        "T8entropy",
    ] {
        assert!(text.contains(part), "{part}");
    }
    compile_printed(&lab, "report out --format latex", [""; 2]);
}

#[test]
#[ignore = "needs pdflatex and poppler"]
fn a_study_and_an_assessment_compile_whatever_their_files_are_called() {
    let lab = lab_with(TestSource::Noise4, 1_000_000);
    lab.write(ODD_NAME, TestSource::Noise4.bytes(20_000, 2));
    lab.write("restart.bin", TestSource::Noise4.bytes(1_000_000, 3));
    let inputs = format!("{ODD_NAME} input.bin");
    lab.randlab(&format!("run {inputs} --suite ent,nist-sts --out study"))
        .exits(1);
    export(&lab, "study");
    assert!(compile(&lab, "study/paper").contains("[U+91CF][U+5B50]"));
    lab.randlab(&format!(
        "assess {inputs} --claim 1 --restart restart.bin --out assessed"
    ));
    export(&lab, "assessed");
    assert!(compile(&lab, "assessed/paper").contains("Therestartmatrix"));
    holds(
        &lab,
        "assessed/paper/figures/captures.svg",
        &["=größe_量子µ%#&amp;"],
    );
    holds(
        &lab,
        "assessed/paper/figures/captures.csv",
        &["\n'=größe_量子"],
    );

    lab.randlab(&format!("run {ODD_NAME} --out odd")).exits(1);
    compile_printed(&lab, "report odd --format latex", [""; 2]);
    let float = ["\\begin{table*}\\footnotesize", "\\end{table*}"];
    compile_printed(&lab, "compare study --format latex", float);
}

#[test]
#[ignore = "needs pdflatex and poppler"]
fn every_character_of_the_european_alphabets_compiles() {
    let lab = crate::stored_v1::lab();
    let mut manifest = lab.json("run/manifest.json");
    let letters = ('\0'..'\u{460}').chain('\u{2000}'..'\u{2030}');
    manifest["input"]["path"] = String::from_iter(letters).into();
    lab.write("run/manifest.json", manifest.to_string());
    export(&lab, "run");
    assert!(compile(&lab, "run/paper").contains("[U+0416]"));
}

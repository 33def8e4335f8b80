//! `finalAnalysisReport.txt`, in the layout of NIST's release 2.1.2, column for column.

use randlab_schema::SuiteResult;
use randlab_schema::stats::sts::Test;

use super::streams::StoredRow;

pub const FILE: &str = "finalAnalysisReport.txt";

pub fn text(result: &SuiteResult, input: &str) -> String {
    let (rule, dashes) = ("-".repeat(78), ["-"; 41].join(" "));
    let mut text = format!(
        "{rule}\n\
         RESULTS FOR THE UNIFORMITY OF P-VALUES AND THE PROPORTION OF PASSING SEQUENCES\n\
         {rule}\n   generator is <{}>\n{rule}\n \
         C1  C2  C3  C4  C5  C6  C7  C8  C9 C10  P-VALUE  PROPORTION  STATISTICAL TEST\n{rule}\n",
        input.replace(char::is_control, " ")
    );
    let (mut general, mut excursion) = (None, None);
    for &test in Test::ALL {
        for row in test.metrics(&result.metrics).map(StoredRow::of) {
            text += &line(test, &row);
            let bound = Some((row.least_passes, row.counted));
            match test {
                Test::RandomExcursions | Test::RandomExcursionsVariant => excursion = bound,
                _ => general = bound,
            }
        }
    }
    text += &format!("\n\n{dashes}\n");
    if let Some((least, streams)) = general {
        text += &format!(
            "The minimum pass rate for each statistical test with the exception of the\n\
             random excursion (variant) test is approximately = {least} for a\n\
             sample size = {streams} binary sequences.\n\n"
        );
    }
    if let Some((least, streams)) = excursion {
        text += "The minimum pass rate for the random excursion (variant) test";
        text += &match streams {
            0 => " is undefined.\n\n".to_owned(),
            _ => format!(
                "\nis approximately = {least} for a sample size = {streams} binary sequences.\n\n"
            ),
        };
    }
    text + "For further guidelines construct a probability table using the MAPLE program\n\
            provided in the addendum section of the documentation.\n"
        + &dashes
        + "\n"
}

fn line(test: Test, row: &StoredRow) -> String {
    let star = |passed: bool| if passed { ' ' } else { '*' };
    let counts = row.bins.map(|count| format!("{count:3} ")).concat();
    let uniformity = match row.uniformity.zip(row.uniformity_passed) {
        Some((p, passed)) => format!(" {p:8.6} {} ", star(passed)),
        None => "    ----    ".to_owned(),
    };
    let proportion = match row.counted {
        0 => " ------     ".to_owned(),
        all => format!(
            "{:4}/{all:<4} {}  ",
            row.passes,
            star(row.proportion_passed)
        ),
    };
    let name: &str = if test == Test::Dft {
        "FFT"
    } else {
        test.into()
    };
    format!("{counts}{uniformity}{proportion}{name}\n")
}

//! Raw noise fails a run, and that is no fault of it. Its owner is pointed to `assess`.

use randlab_input::Origin;
use randlab_schema::diagnostics::{Fault, Survey};
use randlab_schema::{Judgement, Verdict};
use randlab_system::shell_line;

use crate::request::Request;

/// The chi-square of the byte counts, a byte, from which data is plainly uneven. A bias of 50.6%
/// reaches it, and no generator that is meant to be uniform comes near.
const UNEVEN: f64 = 1e-3;

/// Chance keeps that chi-square, with its 255 degrees of freedom, below this at any length.
const BY_CHANCE: f64 = 450.0;

/// Adds to the words of a failed run whose data looks like raw noise. The verdict stays.
pub fn point_to_assess(
    verdict: Verdict,
    judgement: &mut Judgement,
    survey: &Survey,
    request: &Request,
) {
    if verdict != Verdict::Fail || !looks_like_noise(survey) {
        return;
    }
    let input = match request.inputs.first().map(|origin| request.locate(origin)) {
        Some(Origin::Path(path)) if !path.to_string_lossy().starts_with('-') => {
            vec![path.display().to_string()]
        }
        Some(Origin::Path(path)) => vec![format!("./{}", path.display())],
        Some(Origin::Generator(command)) => vec!["--generator".to_owned(), command],
        Some(Origin::Store(name)) => vec!["--store".to_owned(), name],
        Some(Origin::Stdin) => vec!["-".to_owned()],
        _ => return,
    };
    let words = ["randlab", "assess"].into_iter().chain(
        input
            .iter()
            .chain(&request.decoding_flags)
            .map(String::as_str),
    );
    judgement.headline += &format!(
        " This is expected of raw noise, which need not be uniform. If that is what this is, measure its entropy with `{}`.",
        shell_line(words)
    );
}

/// Uneven, yet neither text, nor constant, nor repeating.
fn looks_like_noise(survey: &Survey) -> bool {
    let (bytes, counts) = (survey.bytes as f64, &survey.byte_counts);
    let expected = bytes / 256.0;
    let chi_square: f64 = counts
        .iter()
        .map(|&count| (count as f64 - expected).powi(2) / expected)
        .sum();
    chi_square > BY_CHANCE + UNEVEN * bytes
        && counts.iter().filter(|&&count| count > 0).count() > 1
        && !survey.faults.iter().any(|fault| {
            matches!(
                fault,
                Fault::Text | Fault::TextMode { .. } | Fault::Cycle { .. }
            )
        })
}

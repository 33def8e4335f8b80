//! What `extract` says.

use randlab_schema::Verdict;
use randlab_schema::extraction::Extraction;
use randlab_schema::text::{counted, grouped, significant};

use crate::assessment::words::health_finding;
use crate::table::Tone;
use crate::{style, text};

/// What was done or why not, and then what was checked, in paragraphs.
pub fn sentences(found: &Extraction) -> Vec<String> {
    let (assessment, sizes) = (&found.assessment, found.sizes);
    let samples = found.input.bits / u64::from(found.input.bit_width);
    let mut lines = vec![match found.verdict {
        Verdict::Pass => format!(
            "Extracted {} from {}, by a Toeplitz matrix that takes {} to {}. If each sample holds {} \
             bits whatever came before it, the whole output is within 2^{} of uniform.",
            counted(found.output_bytes, "byte"),
            counted(found.blocks * sizes.block_samples, "sample"),
            counted(sizes.block_input_bits, "bit"),
            grouped(sizes.block_output_bits),
            found.claim,
            significant(found.epsilon.log2(), 4)
        ),
        Verdict::Fail => "The data refutes the claim, so nothing was written.".to_owned(),
        _ => "The claim could not be tested in full, so nothing was written.".to_owned(),
    }];
    lines.extend(found.errors.iter().cloned());
    let assessed: u64 = assessment.captures.iter().map(|it| it.samples).sum();
    let is_part = assessed < samples || found.health.is_none();
    let part = if is_part { "the first" } else { "all" };
    let assessed = counted(assessed, "sample");
    lines.push(format!(
        "Assessed {part} {assessed}. {}",
        assessment.headline
    ));
    lines.extend(assessment.reasons.iter().cloned());
    if let Some(health) = &found.health
        && let Some(run) = &health.run
    {
        lines.push(health_finding(health, run));
    }
    lines.extend((found.verdict == Verdict::Pass).then(|| {
        "The output of an extractor passes every battery whatever went in, so such a pass is no \
         evidence for the claim."
            .to_owned()
    }));
    lines
}

pub fn terminal(found: &Extraction) -> String {
    let verdict = format!("Verdict: {}\n", found.verdict);
    let paragraphs = text::parts(sentences(found).into_iter().map(text::paragraph));
    style::paint(Tone::from(found.verdict).style(), verdict) + &paragraphs
}

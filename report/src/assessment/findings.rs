//! The verdict of an assessment in sentences.

use randlab_schema::Verdict;
use randlab_schema::assessment::{Assessment, Fact, Finding, NO_ENTROPY};
use randlab_schema::text::{counted, grouped};

use super::predictions;
use super::words::{self, entropy};

/// Perfect bits seldom score below this share of their width.
const NEAR_FULL: f64 = 0.8;

/// Fills in the headline, reasons and remarks of an assessment that has been judged.
pub fn put_in_words(assessment: &mut Assessment) {
    for index in 0..assessment.captures.len() {
        let cap = assessment
            .cap(&assessment.captures[index])
            .map(predictions::label);
        let estimator = &mut assessment.captures[index].estimator;
        *estimator = cap.or(estimator.take());
    }
    assessment.estimator = assessment.worst().and_then(|it| it.estimator.clone());
    let found = &assessment.findings;
    let all = |list: &[Finding]| Vec::from_iter(list.iter().map(|it| sentence(it, assessment)));
    let reasons = [all(&found.failures), all(&found.gaps)].concat();
    (assessment.not_done, assessment.warnings) = (all(&found.not_done), all(&found.warnings));
    (assessment.headline, assessment.reasons) = (headline(assessment), reasons);
}

fn sentence(finding: &Finding, assessment: &Assessment) -> String {
    use Fact::*;
    let data = match (&finding.data, finding.first_sample) {
        (Some(name), Some(first)) => {
            format!("The block of `{name}` from sample {}", grouped(first))
        }
        (Some(name), None) => format!("`{name}`"),
        (None, _) => "The data".to_owned(),
    };
    let claim = assessment.claim.unwrap_or_default();
    let restart = |line: usize| {
        assessment
            .restart
            .iter()
            .flat_map(words::restart)
            .nth(line)
            .unwrap_or_default()
    };
    let restarts = "The restart tests need 1,000 restarts of 1,000 samples";
    match &finding.fact {
        BelowClaim { min_entropy } => {
            let is_near_full = claim > NEAR_FULL * f64::from(assessment.bit_width);
            let caution = " Even perfect bits score about 0.85 each on these estimators, so they cannot show a claim this high.";
            format!("{data} has an estimate of {}, which is below the claim of {claim}.{}", entropy(*min_entropy), if is_near_full { caution } else { "" })
        }
        NoEntropy => format!("{data} is as good as predictable. Check that it is not constant and does not repeat."),
        Predicted { by } => predictions::sentence(by, assessment.bit_width) + predictions::advice(by),
        NotIid { tests } => format!("{data} is not IID: it fails {}. Its figure here is the non-IID one, so use `--track non-iid`. A block that is IID fails some test about one time in 50.", tests.join(", ")),
        ConditionedNotIid { tests } => format!("The conditioner's output is not IID: it fails {}. Use `--track non-iid`.", tests.join(", ")),
        RestartsNotIid { tests } => format!("The restart data is not IID: it fails {}. Use `--track non-iid`.", tests.join(", ")),
        RestartSanity => restart(0),
        RestartValidation => restart(1),
        RestartsBelowClaim => format!("The restart data holds less than the claim of {claim}. {}", restart(2)),
        HealthAlarms => String::from_iter(assessment.health.iter().filter_map(|it| Some(words::health_finding(it, it.run.as_ref()?)))),

        TooFewSamples { samples } => format!("{data} has {}, and SP 800-90B needs 1,000,000. Fewer give a lower and less certain figure.", counted(*samples, "sample")),
        RestartSamples { samples: samples @ 1_000_001.. } => format!("{restarts}, and {data} has {}; if the restarts are longer, give a folder with a file for each.", counted(*samples, "sample")),
        RestartSamples { samples } => format!("{restarts}, and {data} has {}.", counted(*samples, "sample")),
        RestartFiles { files } => format!("{restarts}, and {data} has {}.", counted(*files, "file")),
        ConditionedBits { bits } => format!("{data} has {}, and the conditioner's output needs 1,000,000 or more.", counted(*bits, "bit")),
        Incomplete { error } => format!("{data} is incomplete: {error}."),
        EngineFailed { error } => format!("{data} was not assessed: {error}."),
        BitsGrouped => format!("{data} holds single bits, which were taken eight to a sample. If each is a sample, give `--bit-width 1`, and otherwise `--bit-width 8`."),

        RestartsInCapture { rows, capture } => format!("{data} cannot support a claim: {} of its rows are stretches of `{capture}`. Restart the source 1,000 times, and save the first 1,000 samples of each.", grouped(*rows)),
        RestartsContinue => format!("{data} cannot support a claim: each row goes on from where the one before ends, as in one continuous capture. Restart the source before each row."),
        RestartsPredicted { by } => format!("{data} cannot support a claim, since its rows can be predicted. {}", predictions::sentence(by, assessment.bit_width)),

        NotTested { reason } => format!("In {data}, {reason}."),
        NoRestarts => "The restart tests, which SP 800-90B requires. They take 1,000 restarts of 1,000 samples, with `--restart`.".into(),
        OneCondition => "Other conditions, such as the corners of temperature and voltage. Name a capture for each.".into(),
        NoHealthTests => "The health tests, which need a claim or an estimate above zero.".into(),
        NoConditioner => "The entropy after conditioning, if the source has any. Give `--conditioner N_IN,N_OUT,WIDTH`.".into(),
        ConditionerUnchecked => "A check of the conditioner, which was taken to be a vetted one. If it is not, give its output with `--conditioned`.".into(),
        SweepUnconfirmed => "Confirming the sweep. The bits were chosen on the same samples that gave the figure, which flatters it. Give 2,000,000 samples or a second capture.".into(),
        NoModel => "A model of why the noise has this entropy, and a lab's review of the design. Statistics can refute a claim but cannot prove one, and this is not a certificate.".into(),

        Reading { warning } => format!("{data}: {warning}"),
        SameSamples { other } => format!("{data} holds the very same samples as `{other}`"),
        ExtraRestarts { first_unused } => format!("{data} has more than 1,000 files; `{first_unused}` and those after it are not used"),
        LooksConditioned => "the data is uniform and uncorrelated, so it looks already conditioned. If it has been hashed or whitened, the estimate means nothing: assess the raw noise instead".into(),
    }
}

fn headline(assessment: &Assessment) -> String {
    let Some((estimate, worst)) = assessment.min_entropy.zip(assessment.worst()) else {
        return "No estimate could be made.".to_owned();
    };
    let (figure, width, claim) = (entropy(estimate), assessment.bit_width, assessment.claim);
    let mut headline = format!("The min-entropy is {figure} bits per {width}-bit sample");
    headline += &words::setter(assessment);
    if assessment.captures.len() > 1 {
        headline += &format!(", in the worst capture, `{}`", worst.name);
    }
    if let Some((claim, margin)) = claim.zip(assessment.margin) {
        let side = if margin < 0.0 { "below" } else { "above" };
        let size = entropy(margin).replace('-', "");
        headline += &format!(". That is {size} {side} the claim of {claim}");
    }
    let largest = assessment.largest_claim.filter(|&it| it >= NO_ENTROPY);
    headline
        + &match (assessment.verdict, largest) {
            (Verdict::Fail, Some(_)) if claim.is_some() && claim <= largest => {
                ". Another step fails.".into()
            }
            (Verdict::Fail, Some(it)) => format!(". The largest claim that would hold is {it}."),
            (Verdict::Fail, None) => ". No claim would hold.".into(),
            (Verdict::Inconclusive, _) => ". The assessment is incomplete.".into(),
            (_, Some(it)) if claim.is_none() => format!(". The largest claim that holds is {it}."),
            _ => ". Every step that ran supports the claim.".into(),
        }
}

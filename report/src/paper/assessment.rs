//! The export of an assessment.

use anyhow::Result;
use randlab_schema::assessment::{Assessment, Capture, Pictures};
use randlab_schema::stats::entropy::{STANDARD_SAMPLES, Track};
use randlab_schema::text::counted;
use randlab_schema::{Number, Verdict};

use super::files::{Export, Files, Place};
use super::methods::{self, plain, sentences};
use super::standing::{Outcome, Standing};
use crate::assessment::{charts, words};
use crate::compare::MOST_COLUMNS;
use crate::table::{Cell, Table};

pub fn assessment(assessment: &Assessment, pictures: Option<&Pictures>) -> Result<Files> {
    let mut export = Export::default();
    let captures = &assessment.captures;
    let is_short = captures
        .iter()
        .any(|it| it.samples < STANDARD_SAMPLES as u64);
    let caveat = match (is_short, &assessment.restart) {
        (true, _) => "*Not normative: the standard asks for 1,000,000 samples of each capture",
        (_, None) => "*Not normative: the standard also asks for the restart tests",
        _ => "",
    };
    let standing = match (assessment.verdict, caveat) {
        (Verdict::Inconclusive, _) => Standing::Incomplete,
        (_, "") => Standing::Normative,
        _ => Standing::NotNormative,
    };
    let caption = |text: &str| {
        let verdict = format!("Verdict: {}", standing.verdict(assessment.verdict));
        sentences([text.to_owned(), verdict, caveat.to_owned()])
    };
    let (unit, steps) = steps(assessment, standing);
    let title = format!("NIST SP 800-90B, {} track", track(assessment));
    export.table(
        (Place::Main, "assessment"),
        (&title, &caption(&unit)),
        &steps,
    )?;
    let rounded =
        caption("Min-entropy in bits a sample, in each capture's worst block, rounded down");
    for group in captures.chunks(MOST_COLUMNS) {
        export.table(
            (Place::Main, "estimators"),
            ("The estimators", &rounded),
            &estimators(group),
        )?;
    }

    let stored = pictures.cloned().unwrap_or_default();
    let all = (charts::estimators(assessment).into_iter())
        .chain(charts::breakdown(assessment, &stored))
        .chain(stored.signal.iter().flat_map(charts::signal))
        .chain(stored.restarts.iter().flat_map(charts::restarts));
    export.charts(("", ""), all)?;
    if pictures.is_none() {
        export.lacks(
            "There are no charts of the signal, its autocorrelation, its spectrum or the restarts: \
             an earlier randlab did not store their numbers. Assess the data again to get them.",
        );
    }
    let subject = format!(
        "an assessment of {}",
        counted(captures.len() as u64, "capture")
    );
    Ok(export.finish(&subject, &paragraph(assessment, caveat)))
}

fn track(assessment: &Assessment) -> &'static str {
    match assessment.track {
        Track::NonIid => "non-IID",
        Track::Iid => "IID",
    }
}

/// A row for each estimate and a column for each capture.
fn estimators(captures: &[Capture]) -> Table {
    let mut labels: Vec<&str> = Vec::new();
    for estimate in captures.iter().flat_map(|it| &it.estimates) {
        labels.extend((!labels.contains(&&*estimate.label)).then_some(&*estimate.label));
    }
    let row = |label: &str, bits: &dyn Fn(&Capture) -> Option<f64>| {
        let entry = |capture| match bits(capture) {
            None => Standing::Normative.cell(Outcome::NotRun),
            bits => Cell::entropy(bits),
        };
        let entries = [Cell::text(label)]
            .into_iter()
            .chain(captures.iter().map(entry));
        Vec::from_iter(entries)
    };
    let rows = labels.iter().map(|label| {
        row(label, &|capture| {
            let mut estimates = capture.estimates.iter();
            estimates
                .find(|it| it.label == *label)
                .map(|it| it.bits_per_sample)
        })
    });
    let header = ["Estimator"]
        .into_iter()
        .chain(captures.iter().map(|it| &*it.name));
    Table::new(
        header,
        rows.chain([row("Min-entropy", &|it| it.min_entropy)]),
    )
}

/// Each step's figures and, where it is a test, its result.
fn steps(assessment: &Assessment, standing: Standing) -> (String, Table) {
    let judged = |passed: bool| if passed { Outcome::Pass } else { Outcome::Fail };
    let mut rows = Vec::new();
    let mut add = |name: &str, value: Cell, outcome: Outcome| {
        rows.push(vec![Cell::text(name), value, standing.cell(outcome)]);
    };
    let (bits, none, figure) = (Cell::entropy, || Cell::value(None), Outcome::Figure);
    let Assessment {
        claim, min_entropy, ..
    } = *assessment;
    add(
        "Min-entropy estimate",
        bits(min_entropy),
        min_entropy.map_or(Outcome::NotRun, |_| figure),
    );
    if assessment.track == Track::Iid {
        let blocks = assessment.captures.iter().flat_map(|it| &it.blocks);
        let captures = blocks.map(|it| &it.failed_iid_tests);
        let restarts = assessment.restart.iter().map(|it| &it.failed_iid_tests);
        let failed: usize = captures.chain(restarts).map(Vec::len).sum();
        let (name, outcome) = match failed {
            0 if min_entropy.is_none() => ("IID tests that failed", Outcome::NotRun),
            0 => ("IID tests that failed", Outcome::Pass),
            _ => (
                "IID tests that failed (the estimate is then non-IID)",
                Outcome::Fail,
            ),
        };
        add(name, Cell::count(failed as u64), outcome);
    }
    add(
        "Largest claim that holds",
        bits(assessment.largest_claim),
        figure,
    );
    if claim.is_some() {
        let outcome = match assessment.verdict {
            Verdict::Fail => Outcome::Fail,
            _ => Outcome::Pass,
        };
        add(
            "Claim, by the steps that ran",
            Cell::value(claim.map(Number::Real)),
            outcome,
        );
    }
    match &assessment.restart {
        Some(tests) => {
            let name = format!("Restart sanity check (at most {})", tests.cutoff);
            let count = Cell::count(u64::from(tests.highest_count));
            add(&name, count, judged(tests.is_sane()));
            let (h_r, h_c) = tests.estimates().unzip();
            for (name, estimate) in [("Restart rows", h_r), ("Restart columns", h_c)] {
                let outcome = estimate.map(|it| judged(tests.validates(it)));
                add(name, bits(estimate), outcome.unwrap_or(Outcome::NotRun));
            }
            add(
                "Restart tests",
                bits(tests.min_entropy),
                judged(tests.passed),
            );
        }
        None => add("Restart tests", none(), Outcome::NotRun),
    }
    if let Some(health) = &assessment.health {
        add(
            "Repetition count cutoff",
            Cell::count(health.repetition_count_cutoff),
            figure,
        );
        let name = format!("Adaptive proportion cutoff (of {})", health.window);
        add(
            &name,
            Cell::count(health.adaptive_proportion_cutoff),
            figure,
        );
    }
    let run = assessment.health.as_ref().and_then(|it| it.run.as_ref());
    let outcome = run.map_or(Outcome::NotRun, |run| match run.verdict {
        Verdict::Inconclusive => Outcome::Incomplete,
        verdict => judged(verdict == Verdict::Pass),
    });
    add(
        "Health test alarms",
        Cell::count(run.map(|it| it.alarm_count)),
        outcome,
    );
    if let Some(found) = &assessment.conditioning {
        let name = format!("Conditioned output (of {} bits)", found.conditioner.n_out);
        add(&name, bits(Some(found.h_out)), figure);
    }
    let width = counted(assessment.bit_width.into(), "bit");
    let caption = format!("Entropy is in bits, for samples of {width}");
    (caption, Table::new(["Step", "Value", "Result"], rows))
}

fn paragraph(assessment: &Assessment, caveat: &str) -> String {
    let captures = assessment.captures.iter().map(|capture| {
        let blocks = counted(capture.blocks.len() as u64, "block");
        let samples = counted(capture.samples, "sample");
        format!(
            "{}, as {samples} in {blocks}",
            methods::input(&capture.input)
        )
    });
    let engines = Vec::from_iter(assessment.engines.iter().map(methods::engine));
    let opening = format!(
        "We assessed min-entropy by the {} track of NIST SP 800-90B, with randlab {} on {}, using {}. \
         The data was {}",
        track(assessment),
        assessment.randlab_version,
        crate::overview::day(&assessment.started_at),
        engines.join(" and "),
        Vec::from_iter(captures).join("; ")
    );
    let kept = assessment.keep_bits.iter();
    let kept =
        kept.map(|bits| format!("Of each sample, bits {bits} were kept, where 0 is the lowest"));
    let restart = assessment.restart.iter().map(words::restart);
    let restart = restart.map(|lines| format!("Restart tests: {}", lines.join(" ")));
    let health = assessment.health.iter().map(|health| {
        let found = health
            .run
            .iter()
            .map(|run| words::health_finding(health, run));
        // The first three lines have the settings.
        let lines = words::health(health).into_iter().take(3).chain(found);
        format!("Health tests: {}", sentences(lines))
    });
    let conditioning = assessment.conditioning.iter().map(words::conditioning);
    let verdict = format!("randlab's verdict was: {}", assessment.verdict);
    let findings = [verdict, assessment.headline.clone()]
        .into_iter()
        .chain(assessment.reasons.iter().cloned())
        .chain(restart)
        .chain(health)
        .chain(conditioning.map(|lines| format!("Conditioning: {}", lines.join(" "))))
        .chain(
            assessment
                .warnings
                .iter()
                .map(|it| format!("Warning: {it}")),
        );
    // What follows the first sentence of each is advice.
    let not_done = assessment
        .not_done
        .iter()
        .filter_map(|it| it.split(". ").next());
    let not_done = format!("Not done: {}", Vec::from_iter(not_done).join(". "));
    let said = findings.chain([not_done]).map(|it| plain(&it));
    sentences(
        [opening]
            .into_iter()
            .chain(kept)
            .chain([caveat.replace('*', "")])
            .chain(said),
    )
}

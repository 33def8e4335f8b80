//! The export of an assessment.

use anyhow::Result;
use randlab_schema::assessment::{Assessment, Capture, NO_ENTROPY, Pictures};
use randlab_schema::stats::entropy::{STANDARD_SAMPLES, Track};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Number, Verdict};

use super::files::{Export, Files, Place};
use super::methods::{self, sentences};
use super::standing::{Ruling, Standing};
use crate::assessment::{charts, predictions, words};
use crate::compare::MOST_COLUMNS;
use crate::number::entropy;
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
    let width = counted(assessment.bit_width.into(), "bit");
    let unit = caption(&format!("Entropy is in bits, for samples of {width}"));
    let steps = steps(assessment, standing);
    let title = format!("NIST SP 800-90B, {} track", track(assessment));
    export.table((Place::Main, "assessment"), (&title, &unit), &steps)?;
    let rounded = caption(
        "Min-entropy in bits a sample, rounded down. The standard's estimates are for each capture's worst block, and the predictors' are upper bounds",
    );
    for group in captures.chunks(MOST_COLUMNS) {
        export.table(
            (Place::Main, "estimators"),
            ("The estimators", &rounded),
            &estimators(assessment, group),
        )?;
    }

    export.inputs(captures.iter().map(|it| &it.input))?;

    let stored = pictures.cloned().unwrap_or_default();
    let all = (charts::estimators(assessment).into_iter())
        .chain(charts::breakdown(assessment, &stored))
        .chain(
            stored
                .signal
                .iter()
                .flat_map(|it| charts::signal(it, assessment)),
        )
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
fn estimators(assessment: &Assessment, captures: &[Capture]) -> Table {
    let (estimates, mut labels) = (
        |it: &Capture| predictions::estimates(assessment, it),
        Vec::new(),
    );
    for estimate in captures.iter().flat_map(estimates) {
        labels.extend((!labels.contains(&estimate.label)).then_some(estimate.label));
    }
    let row = |label: &str, bits: &dyn Fn(&Capture) -> Option<f64>| {
        let cells = captures.iter().map(|it| Cell::entropy(bits(it)));
        Vec::from_iter([Cell::text(label)].into_iter().chain(cells))
    };
    let rows = labels.iter().map(|label| {
        row(label, &|capture| {
            let estimate = estimates(capture).into_iter().find(|it| it.label == *label);
            estimate.map(|it| it.bits_per_sample)
        })
    });
    let rows = rows.chain([row("Min-entropy", &|it| it.min_entropy)]);
    let names = captures.iter().map(|it| &*it.name);
    Table::new(["Estimator"].into_iter().chain(names), rows)
}

/// The figures of each step that ran and, where it is a test, its result.
fn steps(assessment: &Assessment, standing: Standing) -> Table {
    let judged = |passed: bool| if passed { Ruling::Pass } else { Ruling::Fail };
    let mut rows = Vec::new();
    let mut add = |name: &str, value: Cell, outcome: Ruling| {
        rows.push([Cell::text(name), value, standing.cell(outcome)]);
    };
    let (bits, figure, it) = (Cell::entropy, Ruling::Figure, assessment);
    add("Min-entropy estimate", bits(it.min_entropy), figure);
    if it.sp800_90b_min_entropy > it.min_entropy {
        add(
            "By SP 800-90B alone",
            bits(it.sp800_90b_min_entropy),
            figure,
        );
    }
    if it.track == Track::Iid && it.min_entropy.is_some() {
        let blocks = it.captures.iter().flat_map(|it| &it.blocks);
        let restarts = it.restart.iter().map(|it| &it.failed_iid_tests);
        let lists = blocks.map(|it| &it.failed_iid_tests).chain(restarts);
        let failed = lists.flatten().count() as u64;
        let name = match failed {
            0 => "IID tests that failed",
            _ => "IID tests that failed (the estimate is then non-IID)",
        };
        add(name, Cell::count(failed), judged(failed == 0));
    }
    add("Largest claim that holds", bits(it.largest_claim), figure);
    if let Some(claim) = it.claim {
        let claim = Cell::value(Some(Number::Real(claim)));
        add("Claim", claim, judged(it.verdict != Verdict::Fail));
    }
    if let Some(tests) = &it.restart {
        let name = format!("Restart sanity check (at most {})", tests.cutoff);
        let count = Cell::count(u64::from(tests.highest_count));
        add(&name, count, judged(tests.is_sane()));
        let (h_r, h_c) = tests.estimates().unzip();
        for (name, estimate) in [("Restart rows", h_r), ("Restart columns", h_c)] {
            let outcome = estimate.map(|it| judged(tests.validates(it)));
            add(name, bits(estimate), outcome.unwrap_or(Ruling::NotRun));
        }
        let outcome = judged(tests.passed);
        add("Restart tests", bits(tests.min_entropy), outcome);
    }
    if let Some(health) = &it.health
        && let Some(run) = &health.run
    {
        let cutoff = Cell::count(health.repetition_count_cutoff);
        add("Repetition count cutoff", cutoff, figure);
        let name = format!("Adaptive proportion cutoff (of {})", health.window);
        let cutoff = Cell::count(health.adaptive_proportion_cutoff);
        add(&name, cutoff, figure);
        let outcome = match run.verdict {
            Verdict::Inconclusive => Ruling::Incomplete,
            verdict => judged(verdict == Verdict::Pass),
        };
        add("Health test alarms", Cell::count(run.alarm_count), outcome);
    }
    if let Some(found) = &it.conditioning {
        let name = format!("Conditioned output (of {} bits)", found.conditioner.n_out);
        add(&name, bits(Some(found.h_out)), figure);
    }
    Table::new(["Step", "Value", "Result"], rows)
}

/// What was done and what came of it, from the figures alone.
fn paragraph(it: &Assessment, caveat: &str) -> String {
    let samples = counted(it.captures.iter().map(|it| it.samples).sum(), "raw sample");
    let captures = it.captures.len();
    let captures = String::from_iter((captures > 1).then(|| format!(" in {captures} captures")));
    let engines = Vec::from_iter(it.engines.iter().map(methods::engine)).join(" and ");
    let mut said = vec![format!(
        "We assessed {samples}{captures} by the {} track of NIST SP 800-90B, using {engines}",
        track(it)
    )];
    said.extend(
        it.keep_bits
            .iter()
            .map(|bits| format!("Of each sample we kept bits {bits}, where 0 is the lowest")),
    );
    if !it.predictors.is_empty() {
        said.push("We also bounded the min-entropy by how often predictors guessed each sample from earlier ones".to_owned());
    }
    said.extend(it.min_entropy.map(|bits| {
        let (bits, width, setter) = (entropy(bits), it.bit_width, words::setter(it));
        format!("The min-entropy was {bits} bits per {width}-bit sample{setter}")
    }));
    let cap = it.worst().and_then(|worst| it.cap(worst));
    said.extend(cap.map(|by| methods::plain(&predictions::sentence(by, it.bit_width))));
    said.extend(it.restart.iter().map(|tests| match tests.estimates() {
        Some((h_r, h_c)) if tests.passed => format!(
            "The restart tests passed, with {} bits by rows and {} by columns",
            entropy(h_r),
            entropy(h_c)
        ),
        _ => "The restart tests failed".to_owned(),
    }));
    said.extend(it.health.iter().filter_map(|health| {
        let (alarms, cutoff) = (health.run.as_ref()?.alarm_count, health.repetition_count_cutoff);
        let (proportion, window) = (health.adaptive_proportion_cutoff, health.window);
        let lag = health.lag.map(|lag| format!(" and a lag predictor ({} hits in {})", lag.lag_prediction_cutoff, lag.lag_prediction_window));
        let lag = lag.unwrap_or_default();
        Some(format!("The standard's health tests (cutoffs of {cutoff} repetitions, and {proportion} in {window} samples){lag} raised {}", counted(alarms, "alarm")))
    }));
    said.extend(it.conditioning.iter().map(|found| {
        let (sizes, h_in, h_out) = (found.conditioner, entropy(found.h_in), entropy(found.h_out));
        let [h_in, h_out] = [&h_in, &h_out].map(|bits| bits.trim_end_matches(".000"));
        let [n_in, n_out] = [sizes.n_in, sizes.n_out].map(|bits| grouped(bits.into()));
        format!("Conditioning turns {n_in} bits that hold {h_in} bits of entropy into {n_out} bits that hold {h_out}")
    }));
    said.push(match (it.verdict, it.claim.or(it.largest_claim)) {
        (Verdict::Pass, Some(claim)) => {
            format!("The data supports a claim of {claim} bits a sample")
        }
        (Verdict::Fail, Some(claim @ NO_ENTROPY..)) => {
            format!("The data does not support a claim of {claim} bits a sample")
        }
        (Verdict::Fail, _) => "The data supports no claim".to_owned(),
        _ => "The assessment was inconclusive".to_owned(),
    });
    let inputs = Vec::from_iter(it.captures.iter().map(|it| methods::input(&it.input)));
    let data = format!("The data was {}", inputs.join("; "));
    let caveat = caveat.replace("*Not normative:", "The assessment is not normative, since");
    sentences(said.into_iter().chain([caveat, data]))
}

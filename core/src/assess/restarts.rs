//! Restart data: reading it, and the largest claim that it allows.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use randlab_adapters::Assessor;
use randlab_batteries::sp800_90b::{Samples, sanity_cutoff};
use randlab_input::{Decoding, Origin};
use randlab_schema::assessment::RestartTests;
use randlab_schema::stats::entropy::{RESTARTS, Track};
use randlab_schema::text::counted;
use randlab_system::{Monitor, Unit};

use super::judge::Remarks;
use super::order::sort_naturally;
use super::samples::{BLOCK, Length, SampleFile};

/// The rows of the restart matrix, one after another.
pub struct RestartData {
    pub values: Vec<u64>,
    pub width: u32,
}

/// Reads a file of all restarts, or a folder with a file for each. Data of the wrong size is not
/// returned but remarked on, so that the assessment is inconclusive.
pub fn read(
    path: &Path,
    decoding: &Decoding,
    scratch: &Path,
    remarks: &mut Remarks,
    monitor: &Monitor,
) -> Result<Option<RestartData>> {
    let shown = path.display();
    let refuse = |remarks: &mut Remarks, why: String| {
        remarks.gaps.push(format!(
            "The restart tests need 1,000 restarts of 1,000 samples, and {why}."
        ));
        Ok(None)
    };
    if !path.is_dir() {
        let length = Length::Usual {
            live_samples: BLOCK,
        };
        let file = SampleFile::open(
            &Origin::Path(path.to_owned()),
            decoding,
            length,
            scratch,
            monitor,
        )?;
        remarks.add_reading(&shown.to_string(), &file);
        if file.count != BLOCK {
            // With longer rows, taking the first million would hide what restarts have in common.
            let advice = if file.count > BLOCK {
                "; if the restarts are longer, give a folder with a file for each"
            } else {
                ""
            };
            return refuse(
                remarks,
                format!("`{shown}` has {}{advice}", counted(file.count, "sample")),
            );
        }
        return Ok(Some(RestartData {
            values: file.read(0..BLOCK)?,
            width: file.width(),
        }));
    }

    let mut files = Vec::new();
    for entry in fs_err::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !entry.path().is_dir() {
            files.push((name, entry.path()));
        }
    }
    if files.len() < RESTARTS {
        return refuse(
            remarks,
            format!("`{shown}` has {}", counted(files.len() as u64, "file")),
        );
    }
    sort_naturally(&mut files, |(name, _)| name);
    // What one file's decoding has to say, a thousand would repeat.
    let quiet = Monitor::new(monitor.cancel.clone(), drop);
    let step = monitor.step("reading restarts", Unit::Items, Some(RESTARTS as u64));
    let mut data = RestartData {
        values: Vec::new(),
        width: 0,
    };
    for (index, (_, path)) in files.iter().take(RESTARTS).enumerate() {
        let (origin, length) = (Origin::Path(path.clone()), Length::Samples(RESTARTS as u64));
        let file = SampleFile::open(
            &origin,
            decoding,
            length,
            scratch,
            if index == 0 { monitor } else { &quiet },
        )
        .context("cannot read the restart data")?;
        if !file.errors.is_empty() {
            remarks.add_reading(&path.display().to_string(), &file);
        }
        if file.count < RESTARTS as u64 {
            return refuse(
                remarks,
                format!("`{}` has {}", path.display(), counted(file.count, "sample")),
            );
        }
        ensure!(
            index == 0 || file.width() == data.width,
            "`{}` is not in the format of the other restarts; give `--format` and `--bit-width`",
            path.display()
        );
        data.width = file.width();
        data.values.extend(file.read(0..RESTARTS as u64)?);
        step.add(1);
    }
    if let Some((first_left, _)) = files.get(RESTARTS) {
        remarks.warnings.push(format!(
            "`{shown}` has more than 1,000 files; `{first_left}` and those after it are not used"
        ));
    }
    Ok(Some(data))
}

/// The largest claim, up to the raw data's `estimate`, that the sanity check and the row and column
/// estimates allow.
pub fn largest_claim(
    tests: &RestartTests,
    estimate: f64,
    rows: &Samples,
    builtin: &Assessor<'_>,
) -> Result<f64, String> {
    let is_sane = |claim: f64| sanity_cutoff(claim) >= tests.highest_count;
    // The cutoff falls as the claim rises, so bisection finds the last claim that passes.
    let (mut sane, mut failing) = (if is_sane(estimate) { estimate } else { 0.0 }, estimate);
    while failing - sane > 1e-6 {
        match f64::midpoint(sane, failing) {
            claim if is_sane(claim) => sane = claim,
            claim => failing = claim,
        }
    }
    let least = |tests: &RestartTests| tests.estimates().map(|(h_r, h_c)| h_r.min(h_c));
    let least = match least(tests) {
        None if sane > 0.0 => least(&builtin.restart(rows, Track::NonIid, sane)?.0),
        least => least,
    };
    Ok(least.map_or(0.0, |least| least.min(sane)))
}

//! Which of Dieharder's steps an input allows, and at what size.

use randlab_schema::Profile;
use randlab_schema::text::counted;
use serde::Serialize;

use super::notes::FULL;
use super::steps::{Reliability, STEPS, Step, Task};
use crate::adapter::Planned;
use crate::external::{TESTS, chosen_tests};
use crate::{Demand, Refusal, SuiteRequest};

const PROFILE_BYTES: [u64; 3] = [1 << 27, 1 << 30, 2_500_000_000];
/// What a plain `-a` reads to time the source before its first test.
const SPEED_MEASUREMENT_BYTES: u64 = 40_000_000;
/// About twice the 17 MiB that a recorded run of every step took.
const MEMORY_BYTES: u64 = 32 << 20;

#[derive(Serialize)]
pub(crate) struct Params {
    pub(super) full: bool,
    /// The numbers of the tests that were asked for.
    tests: Vec<u32>,
    /// The most that any step is given.
    pub(super) bytes: u64,
    #[serde(skip)]
    pub(super) tasks: Vec<Task>,
    #[serde(skip)]
    pub(super) not_tested: Vec<String>,
    /// A test that was asked for by name, none of whose steps fits.
    #[serde(skip)]
    pub(super) left_out: Option<&'static str>,
}

pub(super) fn plan(request: &SuiteRequest) -> Planned<Params> {
    let full = request.setting(FULL)?.unwrap_or(false);
    let chosen = chosen_tests(
        request,
        STEPS.iter().collect(),
        |step| (step.name, step.id),
        None,
    )?;
    if full && chosen.len() < STEPS.len() {
        return Err(request.invalid(
            TESTS,
            "a full run takes every test; set only one of the two",
        ));
    }
    let in_full = |step: &&'static Step| step.with(step.default_psamples);
    let (tasks, mut not_tested) = match full {
        true => (chosen.iter().map(in_full).collect(), Vec::new()),
        false => fit(request, &chosen)?,
    };
    let sizes = tasks.iter().map(|task| task.bytes());
    let bytes = match full {
        true => SPEED_MEASUREMENT_BYTES + sizes.sum::<u64>(),
        false => sizes.max().unwrap_or(0),
    };
    request.require_bytes(bytes)?;
    let reduced = tasks
        .iter()
        .filter(|task| task.psamples < task.step.default_psamples)
        .count();
    if reduced > 0 {
        let steps = counted(reduced as u64, "step");
        let line = format!("the default psamples of {steps}, which had one for want of data");
        not_tested.insert(0, line);
    }
    let steps = format!("{} of {} steps", tasks.len(), STEPS.len());
    let demand = Demand {
        bytes,
        size: match reduced {
            0 => steps,
            _ => format!("{steps}, {reduced} cut to one psample"),
        },
        normative: tasks.len() == STEPS.len() && request.supply.whole_bytes() >= PROFILE_BYTES[1],
        seconds: tasks.iter().map(|task| task.seconds()).sum(),
        memory_bytes: MEMORY_BYTES,
        parallel: !full,
        streamed: full,
        ..Demand::default()
    };
    let mut tests: Vec<u32> = chosen.iter().map(|step| step.id).collect();
    tests.dedup();
    let were_named = request.setting::<String>(TESTS)?.is_some();
    let left_out = (chosen.iter())
        .find(|step| were_named && tasks.iter().all(|task| task.step.id != step.id))
        .map(|step| step.name);
    let params = Params {
        full,
        tests,
        bytes,
        tasks,
        not_tested,
        left_out,
    };
    Ok((params, demand))
}

/// The steps that fit, and a line for each that does not.
fn fit(
    request: &SuiteRequest,
    chosen: &[&'static Step],
) -> Result<(Vec<Task>, Vec<String>), Refusal> {
    let limit = request.size(PROFILE_BYTES, 0, u64::MAX);
    // The input must fit at least one trusted test, if any was chosen.
    let is_distrusted = |step: &Step| step.reliability() != Reliability::Good;
    let rank = |step: &&'static Step| (is_distrusted(step), step.bytes_for_one());
    let least = (chosen.iter().copied().min_by_key(rank)).map_or(0, Step::bytes_for_one);
    if least > limit {
        let (profile, least) = (request.profile, counted(least, "byte"));
        return Err(request.invalid(
            TESTS,
            format!("that needs {least}, more than the `{profile}` profile reads"),
        ));
    }
    let is_paper = request.profile == Profile::Paper;
    request.require_bytes(if is_paper { limit } else { least })?;

    let budget = limit.min(request.supply.whole_bytes());
    let (mut tasks, mut not_tested) = (Vec::new(), Vec::new());
    for step in chosen {
        // Nothing in between: with 2 to 99 psamples, this version fails good data.
        let most = if request.profile == Profile::Quick {
            1
        } else {
            step.default_psamples
        };
        let sizes = [step.with(most), step.with(1)];
        match sizes.into_iter().find(|task| task.bytes() <= budget) {
            Some(task) => tasks.push(task),
            None => not_tested.push(format!(
                "{}: needs {}",
                step.label(),
                counted(step.bytes_for_one(), "byte")
            )),
        }
    }
    Ok((tasks, not_tested))
}

#[cfg(test)]
mod tests {
    use randlab_schema::SuiteId;

    use super::*;
    use crate::Supply;

    fn planned(profile: Profile, bytes: u64, settings: &[(&str, &str)]) -> Planned<Params> {
        let mut request = SuiteRequest::new(SuiteId::Dieharder, profile, Supply::Bits(bytes * 8));
        request.settings.extend(
            settings
                .iter()
                .map(|&(key, value)| (key.into(), value.into())),
        );
        plan(&request)
    }

    #[test]
    fn a_step_gets_its_default_psamples_or_one_or_is_listed() {
        let (paper, demand) = planned(Profile::Paper, 2_500_000_000, &[]).unwrap();
        assert_eq!(demand.size, "80 of 80 steps, 28 cut to one psample");
        assert!(demand.normative);
        assert_eq!(
            paper.not_tested,
            ["the default psamples of 28 steps, which had one for want of data"]
        );
        for bytes in [40_000, 1_250_000, 100_000_000] {
            let (params, demand) = planned(Profile::Auto, bytes, &[]).unwrap();
            assert!(demand.bytes <= bytes && !demand.normative);
            assert_eq!(params.tasks.len() + params.not_tested[1..].len(), 80);
            assert!(
                params
                    .tasks
                    .iter()
                    .all(|task| task.psamples == 1 || task.psamples >= 100)
            );
        }
        let (quick, _) = planned(Profile::Quick, 1 << 40, &[]).unwrap();
        assert!(quick.tasks.iter().all(|task| task.psamples == 1));
        assert_eq!(
            quick.not_tested[1],
            "dab_bytedistrib: needs 614,400,000 bytes"
        );
    }

    #[test]
    fn what_cannot_be_done_is_refused() {
        let refusal =
            |profile, bytes, settings| planned(profile, bytes, settings).err().unwrap().to_string();
        assert_eq!(refusal(Profile::Auto, 39_999, &[]), "needs 40,000 bytes");
        assert_eq!(
            refusal(Profile::Paper, 1 << 30, &[]),
            "needs 2,500,000,000 bytes"
        );
        assert!(refusal(Profile::Auto, 1 << 30, &[(FULL, "true")]).starts_with("needs 246,4"));
        assert!(refusal(Profile::Auto, 1, &[(TESTS, "sts_seriel")]).ends_with("`sts_serial`?"));
        assert!(refusal(Profile::Quick, 1 << 30, &[(TESTS, "205")]).contains("`quick` profile"));
        assert!(refusal(Profile::Auto, 1, &[(TESTS, "0"), (FULL, "true")]).contains("only one"));
    }
}
